//! Correlates the caller's own sorted iterators, lazily.

use std::cmp::Ordering;

/// Why a correlator stopped. It yields nothing after an error.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CorrelateError<E> {
    /// An input gave an error.
    #[error("input {input} failed: {error}")]
    Input {
        /// Its position, from 0.
        input: usize,
        /// The error.
        #[source]
        error: E,
    },
    /// An item's key is below the one before it.
    #[error("input {input} is not sorted: item {item} belongs earlier")]
    Disorder {
        /// The input's position, from 0.
        input: usize,
        /// The item's position in it, from 0.
        item: u64,
    },
}

/// One sorted input, with its next item read ahead.
struct Input<I, F, K, T> {
    /// Its position among the inputs.
    position: usize,
    items: std::iter::Fuse<I>,
    key_of: F,
    next: Option<(K, T)>,
    items_taken: u64,
}

impl<I, F, K, T, E> Input<I, F, K, T>
where
    I: Iterator<Item = Result<T, E>>,
    F: FnMut(&T) -> K,
    K: Ord,
{
    fn new(position: usize, items: I, key_of: F) -> Self {
        Input {
            position,
            items: items.fuse(),
            key_of,
            next: None,
            items_taken: 0,
        }
    }

    /// Returns the key of the next item, without taking the item.
    fn peek(&mut self) -> Result<Option<&K>, CorrelateError<E>> {
        if self.next.is_none()
            && let Some(item) = self.items.next()
        {
            let item = item.map_err(|error| CorrelateError::Input {
                input: self.position,
                error,
            })?;
            self.next = Some(((self.key_of)(&item), item));
        }
        Ok(self.next.as_ref().map(|(key, _)| key))
    }

    /// Takes the items of `key`, which is the least next key of all inputs.
    fn take(&mut self, key: &K) -> Result<Vec<T>, CorrelateError<E>> {
        let mut items = Vec::new();
        while let Some(next_key) = self.peek()? {
            match next_key.cmp(key) {
                Ordering::Greater => break,
                Ordering::Less => {
                    return Err(CorrelateError::Disorder {
                        input: self.position,
                        item: self.items_taken,
                    });
                }
                Ordering::Equal => {
                    let (_, item) = self.next.take().expect("the item has just been read");
                    items.push(item);
                    self.items_taken += 1;
                }
            }
        }
        Ok(items)
    }
}

/// Returns the lesser of two next keys, where `None` stands for an input that has ended.
fn lesser<'k, K: Ord>(a: Option<&'k K>, b: Option<&'k K>) -> Option<&'k K> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.min(b)),
        _ => a.or(b),
    }
}

/// A key, and each input's items.
type KeyItems<K, T> = (K, Vec<Vec<T>>);

/// Yields each key of any number of sorted iterators, with a list of items from each.
///
/// It holds one key's items at a time. Disorder is found only when it is reached, so the keys
/// yielded before that error may have been incomplete.
///
/// ```
/// use tieout::{CorrelateError, Correlator};
///
/// let words = |text: &'static str| text.split(' ').map(Ok::<_, std::convert::Infallible>);
/// let initial = |word: &&str| word.as_bytes()[0];
/// let inputs = [(words("ant ape cat"), initial), (words("bee cow"), initial)];
/// let mut keys = Correlator::new(inputs);
/// assert_eq!(keys.next(), Some(Ok((b'a', vec![vec!["ant", "ape"], vec![]]))));
/// assert_eq!(keys.last(), Some(Ok((b'c', vec![vec!["cat"], vec!["cow"]]))));
///
/// let mut unsorted = Correlator::new([(words("bee ant"), initial)]);
/// assert_eq!(unsorted.next(), Some(Err(CorrelateError::Disorder { input: 0, item: 1 })));
/// assert_eq!(unsorted.next(), None);
/// ```
pub struct Correlator<I, F, K, T> {
    inputs: Vec<Input<I, F, K, T>>,
}

impl<I, F, K, T, E> Correlator<I, F, K, T>
where
    I: Iterator<Item = Result<T, E>>,
    F: FnMut(&T) -> K,
    K: Ord + Clone,
{
    /// Takes each iterator with the function that gives its items' keys.
    ///
    /// Box them if their types differ.
    pub fn new(inputs: impl IntoIterator<Item = (impl IntoIterator<IntoIter = I>, F)>) -> Self {
        let mut correlator = Correlator { inputs: Vec::new() };
        for (position, (items, key_of)) in inputs.into_iter().enumerate() {
            let input = Input::new(position, items.into_iter(), key_of);
            correlator.inputs.push(input);
        }
        correlator
    }

    fn next_key(&mut self) -> Result<Option<KeyItems<K, T>>, CorrelateError<E>> {
        let mut least = None;
        for input in &mut self.inputs {
            least = lesser(least, input.peek()?);
        }
        let Some(key) = least.cloned() else {
            return Ok(None);
        };
        let mut items = Vec::with_capacity(self.inputs.len());
        for input in &mut self.inputs {
            items.push(input.take(&key)?);
        }
        Ok(Some((key, items)))
    }
}

impl<I, F, K, T, E> Iterator for Correlator<I, F, K, T>
where
    I: Iterator<Item = Result<T, E>>,
    F: FnMut(&T) -> K,
    K: Ord + Clone,
{
    type Item = Result<(K, Vec<Vec<T>>), CorrelateError<E>>;

    fn next(&mut self) -> Option<Self::Item> {
        let result = self.next_key();
        if result.is_err() {
            self.inputs.clear();
        }
        result.transpose()
    }
}

/// A [`Correlator`] for two iterators whose items have different types.
///
/// ```
/// let positions = [(1, "bonds"), (2, "cash")].map(Ok::<_, std::io::Error>);
/// let trades = [Ok([2, 50]), Ok([2, -20])];
/// let accounts =
///     tieout::PairCorrelator::new(positions, |position| position.0, trades, |trade| trade[0]);
/// let accounts: Vec<_> = accounts.collect::<Result<_, _>>()?;
/// let bonds = (1, vec![(1, "bonds")], vec![]);
/// let cash = (2, vec![(2, "cash")], vec![[2, 50], [2, -20]]);
/// assert_eq!(accounts, [bonds, cash]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PairCorrelator<I, F, T, J, G, U, K> {
    left: Input<I, F, K, T>,
    right: Input<J, G, K, U>,
    has_failed: bool,
}

/// A key, and its items from the left and from the right.
type Pair<K, T, U> = (K, Vec<T>, Vec<U>);

impl<I, F, T, J, G, U, K, E> PairCorrelator<I, F, T, J, G, U, K>
where
    I: Iterator<Item = Result<T, E>>,
    J: Iterator<Item = Result<U, E>>,
    F: FnMut(&T) -> K,
    G: FnMut(&U) -> K,
    K: Ord + Clone,
{
    /// Takes each iterator with the function that gives its items' keys.
    pub fn new(
        left: impl IntoIterator<IntoIter = I>,
        left_key: F,
        right: impl IntoIterator<IntoIter = J>,
        right_key: G,
    ) -> Self {
        PairCorrelator {
            left: Input::new(0, left.into_iter(), left_key),
            right: Input::new(1, right.into_iter(), right_key),
            has_failed: false,
        }
    }

    fn next_key(&mut self) -> Result<Option<Pair<K, T, U>>, CorrelateError<E>> {
        let Some(key) = lesser(self.left.peek()?, self.right.peek()?).cloned() else {
            return Ok(None);
        };
        let left = self.left.take(&key)?;
        let right = self.right.take(&key)?;
        Ok(Some((key, left, right)))
    }
}

impl<I, F, T, J, G, U, K, E> Iterator for PairCorrelator<I, F, T, J, G, U, K>
where
    I: Iterator<Item = Result<T, E>>,
    J: Iterator<Item = Result<U, E>>,
    F: FnMut(&T) -> K,
    G: FnMut(&U) -> K,
    K: Ord + Clone,
{
    type Item = Result<Pair<K, T, U>, CorrelateError<E>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let result = self.next_key();
        self.has_failed = result.is_err();
        result.transpose()
    }
}
