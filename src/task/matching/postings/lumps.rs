//! Finds the carried items that one ledger row posts in one sum.

use std::collections::BTreeMap;

use super::posted_amount;
use super::wording::Wording;
use crate::error::Result;
use crate::task::matching::item::Item;
use crate::task::matching::leftovers::subsets_with_sum;
use crate::value::Amount;

/// Among more items than this, some few would make almost any sum.
const MOST_ITEMS_FOR_SUBSETS: usize = 12;

/// What items may have in common that are posted together. The most telling comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind<'a> {
    Category(&'a str),
    Description(&'a [u8]),
    Differences,
    Tolerated,
    Rows,
    All,
}

/// The carried items that no posting of their own has cleared.
pub struct Lumps<'a> {
    /// `None` once it is taken.
    items: Vec<Option<Item<'a>>>,
    /// The positions of the items of each kind, by their book and total.
    by_total: BTreeMap<(&'a [u8], Amount), Vec<Vec<usize>>>,
    /// The positions of the bank rows, by their book and whether they are money out.
    rows_by_sign: BTreeMap<(&'a [u8], bool), Vec<usize>>,
    wording: Wording<'a>,
}

impl<'a> Lumps<'a> {
    pub fn new(items: Vec<Item<'a>>, tolerance: Amount, wording: Wording<'a>) -> Result<Lumps<'a>> {
        let mut by_kind = BTreeMap::<_, Vec<usize>>::new();
        let mut rows_by_sign = BTreeMap::<_, Vec<usize>>::new();
        for (position, item) in items.iter().enumerate() {
            let mut kinds = vec![Kind::All];
            kinds.extend(wording.category_of(item).map(Kind::Category));
            if item.is_difference() {
                kinds.push(Kind::Differences);
                kinds.extend((item.amount.abs() <= tolerance).then_some(Kind::Tolerated));
            } else {
                kinds.extend([Kind::Rows, Kind::Description(item.description())]);
                let sign = (item.book(), item.amount.is_negative());
                rows_by_sign.entry(sign).or_default().push(position);
            }
            for kind in kinds {
                let key = (item.book(), kind);
                by_kind.entry(key).or_default().push(position);
            }
        }
        let mut by_total = BTreeMap::<_, Vec<_>>::new();
        for ((book, _), positions) in by_kind.into_iter().filter(|(_, all)| all.len() > 1) {
            let mut total = Amount::ZERO;
            for &position in &positions {
                total = total.plus(posted_amount(&items[position]))?;
            }
            by_total.entry((book, total)).or_default().push(positions);
        }
        rows_by_sign.retain(|_, rows| (2..=MOST_ITEMS_FOR_SUBSETS).contains(&rows.len()));
        Ok(Lumps {
            items: items.into_iter().map(Some).collect(),
            by_total,
            rows_by_sign,
            wording,
        })
    }

    /// Takes out the items whose total a posting has. If `must_be_sure`, its words must agree too.
    pub fn take(&mut self, posting: &Item, must_be_sure: bool) -> Option<Vec<Item<'a>>> {
        let of_kinds = self.by_total.get(&(posting.book(), posting.amount));
        let of_kinds = of_kinds.into_iter().flatten().cloned();
        let mut lumps = of_kinds.chain(self.only_subset(posting));
        let (positions, items) = lumps.find_map(|positions| {
            let items = positions.iter().map(|&position| self.items[position]);
            let items: Vec<Item> = items.collect::<Option<_>>()?;
            (!must_be_sure || self.is_sure(posting, &items)).then_some((positions, items))
        })?;
        for position in positions {
            self.items[position] = None;
        }
        Some(items)
    }

    pub fn into_rest(self) -> impl Iterator<Item = Item<'a>> {
        self.items.into_iter().flatten()
    }

    fn is_sure(&self, posting: &Item, items: &[Item]) -> bool {
        items.iter().all(|item| match item.is_difference() {
            true => self.wording.explains(posting, item),
            false => self.wording.names_category(posting, item),
        })
    }

    /// Returns the few bank rows that make a posting's amount, unless others make it too.
    fn only_subset(&self, posting: &Item) -> Option<Vec<usize>> {
        let sign = (posting.book(), posting.amount.is_negative());
        let positions = self.rows_by_sign.get(&sign)?.iter();
        let rows = positions.filter_map(|&at| Some((at, self.items[at]?.amount)));
        let (positions, amounts): (Vec<usize>, Vec<Amount>) = rows.unzip();
        let scales = amounts.iter().map(|amount| amount.scale());
        let scale = scales.max()?.max(posting.amount.scale());
        // Sums of sizes that fit in 64 bits cannot overflow.
        let size = |amount: &Amount| {
            let units = amount.abs().units_at(scale)?;
            i64::try_from(units).is_ok().then_some(units)
        };
        let sizes: Vec<i128> = amounts.iter().map(size).collect::<Option<_>>()?;
        match &subsets_with_sum(&sizes, size(&posting.amount)?)[..] {
            [only] => Some(only.iter().map(|&part| positions[part]).collect()),
            _ => None,
        }
    }
}
