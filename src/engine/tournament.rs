//! Merges sorted runs with a tournament tree, or tree of losers.
//!
//! Each node holds the run that lost the comparison there. When the winning run moves on to its
//! next record, only the comparisons on its own way to the root are made again.

use std::hint::select_unpredictable;

use super::record_list::Cursor;
use crate::error::Result;
use crate::value::text::digits;

/// Stands in a node that no run has reached yet.
const NO_RUN: usize = usize::MAX;
/// The key sample of a run that has no more records in the range. It is above all others.
const ENDED: u128 = u128::MAX;

pub struct Tournament<'a> {
    cursors: Vec<Cursor<'a>>,
    /// Sixteen bytes of each run's current key, which decide most comparisons.
    key_samples: Vec<u128>,
    /// The samples start after the bytes that all keys in the range share.
    shared_bytes: usize,
    to: Option<&'a [u8]>,
    /// Node 0 holds the winner. The parent of node `n` is `n / 2`, and the runs are the leaves.
    nodes: Vec<usize>,
}

impl<'a> Tournament<'a> {
    /// The cursors stand on keys that are not below `from`. The merge ends before the key `to`.
    pub fn new(cursors: Vec<Cursor<'a>>, from: Option<&[u8]>, to: Option<&'a [u8]>) -> Self {
        let shared_bytes = match (from, to) {
            (Some(from), Some(to)) => from.iter().zip(to).take_while(|(a, b)| a == b).count(),
            _ => 0,
        };
        let runs = cursors.len();
        let mut tournament = Tournament {
            cursors,
            key_samples: vec![ENDED; runs],
            shared_bytes,
            to,
            nodes: vec![NO_RUN; runs],
        };
        for run in 0..runs {
            tournament.key_samples[run] = tournament.key_sample(run);
            tournament.replay(run);
        }
        tournament
    }

    /// Returns the key and the value of the least record that is left.
    #[inline]
    pub fn least(&self) -> Option<(&[u8], &[u8])> {
        let winner = *self.nodes.first()?;
        if self.key_samples[winner] == ENDED {
            return None;
        }
        self.cursors[winner].current()
    }

    /// Moves on from the least record, of which there must be one.
    #[inline]
    pub fn advance(&mut self) -> Result<()> {
        let winner = self.nodes[0];
        self.cursors[winner].advance()?;
        self.key_samples[winner] = self.key_sample(winner);
        self.replay(winner);
        Ok(())
    }

    #[inline]
    fn key_sample(&self, run: usize) -> u128 {
        let Some((key, _)) = self.cursors[run].current() else {
            return ENDED;
        };
        if self.to.is_some_and(|to| key >= to) {
            return ENDED;
        }
        let high = u128::from(digits(key, self.shared_bytes));
        let low = u128::from(digits(key, self.shared_bytes + size_of::<u64>()));
        (high << 64 | low).min(ENDED - 1)
    }

    /// Takes a run from its leaf to the root.
    ///
    /// While the tree is being filled, the run waits in the first empty node for its rival.
    #[inline]
    fn replay(&mut self, run: usize) {
        let mut winner = run;
        let mut node = (run + self.nodes.len()) / 2;
        while node > 0 {
            let rival = self.nodes[node];
            if rival == NO_RUN {
                self.nodes[node] = winner;
                return;
            }
            let rival_wins = self.is_less(rival, winner);
            self.nodes[node] = select_unpredictable(rival_wins, winner, rival);
            winner = select_unpredictable(rival_wins, rival, winner);
            node /= 2;
        }
        self.nodes[0] = winner;
    }

    #[inline]
    fn is_less(&self, run: usize, other: usize) -> bool {
        if self.key_samples[run] == self.key_samples[other] {
            self.cursors[run].current() < self.cursors[other].current()
        } else {
            self.key_samples[run] < self.key_samples[other]
        }
    }
}
