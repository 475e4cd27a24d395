//! Correlates the caller's own sorted iterators, lazily.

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

/// One input, and its next item with that item's key.
struct Side<I, F, K, T> {
    input: usize,
    items: std::iter::Fuse<I>,
    key_of: F,
    head: Option<(K, T)>,
    taken: u64,
}

impl<I: Iterator<Item = Result<T, E>>, F: FnMut(&T) -> K, K: Ord, T, E> Side<I, F, K, T> {
    fn new(input: usize, items: I, key_of: F) -> Self {
        Side {
            input,
            items: items.fuse(),
            key_of,
            head: None,
            taken: 0,
        }
    }

    fn peek(&mut self) -> Result<Option<&K>, CorrelateError<E>> {
        if self.head.is_none()
            && let Some(item) = self.items.next()
        {
            let item = item.map_err(|error| CorrelateError::Input {
                input: self.input,
                error,
            })?;
            self.head = Some(((self.key_of)(&item), item));
        }
        Ok(self.head.as_ref().map(|(key, _)| key))
    }

    /// Takes the items of `key`, which no earlier item of any input was above.
    fn take(&mut self, key: &K) -> Result<Vec<T>, CorrelateError<E>> {
        let mut items = Vec::new();
        while let Some(order) = self
            .peek()?
            .map(|next| next.cmp(key))
            .filter(|order| order.is_le())
        {
            if order.is_lt() {
                return Err(CorrelateError::Disorder {
                    input: self.input,
                    item: self.taken,
                });
            }
            items.extend(self.head.take().map(|(_, item)| item));
            self.taken += 1;
        }
        Ok(items)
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
/// let mut keys = Correlator::new([(words("ant ape cat"), initial), (words("bee cow"), initial)]);
/// assert_eq!(keys.next(), Some(Ok((b'a', vec![vec!["ant", "ape"], vec![]]))));
/// assert_eq!(keys.last(), Some(Ok((b'c', vec![vec!["cat"], vec!["cow"]]))));
///
/// let mut unsorted = Correlator::new([(words("bee ant"), initial)]);
/// assert_eq!(unsorted.next(), Some(Err(CorrelateError::Disorder { input: 0, item: 1 })));
/// assert_eq!(unsorted.next(), None);
/// ```
pub struct Correlator<I, F, K, T> {
    sides: Vec<Side<I, F, K, T>>,
}

impl<I: Iterator<Item = Result<T, E>>, F: FnMut(&T) -> K, K: Ord + Clone, T, E>
    Correlator<I, F, K, T>
{
    /// Takes each iterator with the function that gives its items' keys. Box them if their types differ.
    pub fn new(inputs: impl IntoIterator<Item = (impl IntoIterator<IntoIter = I>, F)>) -> Self {
        let side = |(input, (items, key_of)): (usize, (_, F))| {
            Side::new(input, IntoIterator::into_iter(items), key_of)
        };
        Correlator {
            sides: inputs.into_iter().enumerate().map(side).collect(),
        }
    }

    fn step(&mut self) -> Result<Option<KeyItems<K, T>>, CorrelateError<E>> {
        let heads = self
            .sides
            .iter_mut()
            .map(Side::peek)
            .collect::<Result<Vec<_>, _>>()?;
        let Some(key) = heads.into_iter().flatten().min().cloned() else {
            return Ok(None);
        };
        let items = self
            .sides
            .iter_mut()
            .map(|side| side.take(&key))
            .collect::<Result<_, _>>()?;
        Ok(Some((key, items)))
    }
}

impl<I: Iterator<Item = Result<T, E>>, F: FnMut(&T) -> K, K: Ord + Clone, T, E> Iterator
    for Correlator<I, F, K, T>
{
    type Item = Result<(K, Vec<Vec<T>>), CorrelateError<E>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.step().inspect_err(|_| self.sides.clear()).transpose()
    }
}

/// A [`Correlator`] for two iterators whose items have different types.
///
/// ```
/// let positions = [(1, "bonds"), (2, "cash")].map(Ok::<_, std::io::Error>);
/// let trades = [Ok([2, 50]), Ok([2, -20])];
/// let accounts = tieout::PairCorrelator::new(positions, |position| position.0, trades, |trade| trade[0]);
/// let accounts: Vec<_> = accounts.collect::<Result<_, _>>()?;
/// assert_eq!(accounts, [(1, vec![(1, "bonds")], vec![]), (2, vec![(2, "cash")], vec![[2, 50], [2, -20]])]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PairCorrelator<I, F, T, J, G, U, K> {
    left: Side<I, F, K, T>,
    right: Side<J, G, K, U>,
    failed: bool,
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
            left: Side::new(0, left.into_iter(), left_key),
            right: Side::new(1, right.into_iter(), right_key),
            failed: false,
        }
    }

    fn step(&mut self) -> Result<Option<Pair<K, T, U>>, CorrelateError<E>> {
        let Some(key) = self
            .left
            .peek()?
            .into_iter()
            .chain(self.right.peek()?)
            .min()
            .cloned()
        else {
            return Ok(None);
        };
        let (left, right) = (self.left.take(&key)?, self.right.take(&key)?);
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
        (!self.failed).then(|| self.step().inspect_err(|_| self.failed = true).transpose())?
    }
}
