//! Divides the memory budget. Whatever holds memory in proportion to the budget gets its size here.
//!
//! If a job's rows may fit in memory, most of the budget is left to them, and the buffers share the
//! rest: the *working memory*. Otherwise nearly all of the budget is working memory.
//!
//! A job goes through phases, and each phase uses a few shares at once. The test at the end lists
//! the phases and adds their shares up, so a new share belongs in that list too.
//!
//! Some shares have a floor or a fixed extra, so that ordinary files work under the smallest
//! budget. Those come out of the 32 MiB that the process may take beyond its budget.

use super::row_memory::RowLimits;
use super::{KIB, MIB};

/// The sizes, in bytes, of everything that one job may hold in memory.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shares {
    memory_bytes: usize,
    threads: usize,
    working_bytes: usize,
}

impl Shares {
    pub fn new(memory_bytes: usize, threads: usize, rows_may_fit: bool) -> Shares {
        let mut working_bytes = memory_bytes / 16 * 15;
        if rows_may_fit {
            working_bytes = working_bytes.min(memory_bytes / 5 + 4 * MIB + threads * 6 * MIB);
        }
        Shares {
            memory_bytes,
            threads,
            working_bytes,
        }
    }

    /// Returns a part of the working memory.
    fn percent(self, percent: usize) -> usize {
        self.working_bytes / 100 * percent
    }

    fn percent_per_worker(self, percent: usize) -> usize {
        self.percent(percent) / self.threads
    }

    // Units of reading and storing.

    /// How much of a source is read at once: little enough to stay in a core's cache.
    pub fn block(self) -> usize {
        (self.memory_bytes / self.threads / 128).clamp(32 * KIB, 256 * KIB)
    }

    /// The unit in which results and sorted runs are stored.
    pub fn page(self) -> usize {
        (self.working_bytes / self.threads / 256).clamp(16 * KIB, 128 * KIB)
    }

    /// The longest record. Every worker may hold several copies of one.
    pub fn longest_record(self) -> usize {
        (self.memory_bytes / 64).clamp(MIB, 256 * MIB)
    }

    /// The unit in which rows take memory: a huge page, if the budget has room for many.
    pub fn slab(self) -> usize {
        if self.memory_bytes >= 128 * MIB {
            2 * MIB
        } else {
            64 * KIB
        }
    }

    /// What all work files keep in memory. The floor keeps a small job off the disk.
    pub fn rows_in_memory(self) -> RowLimits {
        let floor = (self.memory_bytes / 4).min(MIB);
        let rest = self.memory_bytes - self.working_bytes;
        RowLimits {
            alone: rest + floor,
            beside_large_share: rest
                .saturating_sub(self.large())
                .clamp(self.memory_bytes / 16, self.memory_bytes / 5)
                + floor,
        }
    }

    /// What may be taken while a [`super::LargeShare`] is held. The shares below that are a part
    /// of the whole budget, and not of the working memory, need one.
    fn large(self) -> usize {
        self.memory_bytes / 2 + 16 * MIB
    }

    // Formats.

    /// An open workbook: the shared strings and styles of an `.xlsx`, or all of another kind.
    pub fn workbook(self) -> usize {
        self.memory_bytes / 2 + 8 * MIB
    }

    /// The tables that one pass over a source translates by, together. They are gone before the
    /// task starts.
    pub fn translations(self) -> usize {
        self.memory_bytes / 100 * 30 + 4 * MIB
    }

    /// The window of one zstd stream. Every standard compression level fits in 8 MiB.
    pub fn zstd_window(self) -> usize {
        (self.memory_bytes / 8).max(8 * MIB)
    }

    // The engine.

    /// The blocks that the merge of sorted sources has read and not yet merged.
    ///
    /// The merge gives up when this is full, so it has room for many blocks of each source.
    pub fn merge_window(self, sources: usize) -> usize {
        let many_blocks = (20 * sources * self.block()).min(self.percent(33) + 8 * MIB);
        self.percent_per_worker(12).max(many_blocks)
    }

    /// One worker's buffers for a grouping that fills alone.
    pub fn grouping_buffers(self) -> usize {
        self.percent_per_worker(20)
    }

    /// The bucket of rows that one worker is grouping. The cap keeps its offsets within 32 bits.
    pub fn bucket(self) -> usize {
        self.percent_per_worker(24).min(256 * MIB)
    }

    /// One worker's means to rank and judge a key in memory. A larger key is sorted on disk.
    pub fn key_in_memory(self) -> usize {
        self.bucket() / 2
    }

    /// One worker's buffer for a sorter that fills alone, or beside the engine's buckets.
    pub fn sort_buffer(self) -> usize {
        self.percent_per_worker(14)
    }

    /// The pages that one worker holds while it merges sorted runs: one of each run.
    pub fn sort_merge_pages(self) -> usize {
        self.percent_per_worker(16)
    }

    // Tasks.

    /// What every key of a roll-forward nets to. The keys that do not net to zero stay while the
    /// engine runs. The cap keeps its offsets within 32 bits.
    pub fn nets(self) -> usize {
        self.percent(24).min(2047 * MIB)
    }

    /// The same for the rows that one worker has read since it last handed its nets in.
    pub fn nets_per_worker(self) -> usize {
        self.nets() / self.threads
    }

    /// One worker's buffers for each of a match's sorters. Four fill at a time.
    pub fn match_buffers(self) -> usize {
        self.percent_per_worker(4)
    }

    /// The table of which rows are linked by a reference.
    pub fn match_links(self) -> usize {
        self.large()
    }

    /// What a match learns from and has learned. Its size is fixed, so that every budget gives the
    /// same result.
    #[cfg(test)]
    fn match_evidence(self) -> usize {
        10 * MIB
    }

    /// The rows of one amount or reference that every worker may hold at the same time.
    pub fn match_usual_group(self) -> usize {
        self.percent_per_worker(5)
    }

    /// The rows of one amount or reference. Workers take turns with groups beyond the usual size.
    pub fn match_largest_group(self) -> usize {
        self.large()
    }

    /// One worker's sort buffer for a delete list's counts by host, folder or prefix.
    pub fn area_counts(self) -> usize {
        self.percent_per_worker(3)
    }

    /// What one worker notes beside a delete list: the hashes that rule out near misses, or else a
    /// sort buffer for the listed column.
    pub fn delete_list_notes(self) -> usize {
        self.percent_per_worker(8)
    }

    /// The entries of a reviewed workbook, or the IDs that deleted and kept rows have in common.
    pub fn reviewed_entries(self) -> usize {
        self.memory_bytes / 10 + MIB
    }

    /// The part of a packed set's filter that is built in one pass.
    pub fn set_filter(self) -> usize {
        self.percent(50)
    }

    /// The cells of a workbook that is being written.
    pub fn workbook_to_write(self) -> usize {
        self.percent(80)
    }

    /// The same beside a large share. A larger one yet goes through temporary files.
    pub fn large_workbook_to_write(self) -> usize {
        self.large().max(self.workbook_to_write())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns each phase's name, and the bytes of all shares that it can use at the same time.
    fn phases(shares: Shares, sources: usize) -> Vec<(&'static str, usize)> {
        let on_all_workers = |bytes: usize| bytes * shares.threads;
        let rows = shares.rows_in_memory();
        // Two long zstd windows are provided for. Further ones are rare, and come on top.
        let windows = 2 * shares.zstd_window();
        let blocks = on_all_workers(2 * shares.block());
        let delete_list = on_all_workers(shares.area_counts() + shares.delete_list_notes());
        let reviewed = 2 * shares.reviewed_entries();
        let key = on_all_workers(shares.key_in_memory());
        let sorting = on_all_workers(shares.sort_buffer());
        let bucket = on_all_workers(shares.bucket());
        let buffers = on_all_workers(shares.grouping_buffers());
        let merging_runs = on_all_workers(shares.sort_merge_pages());
        let merging = blocks + shares.merge_window(sources) + key;
        let netting = blocks + shares.nets() + on_all_workers(shares.nets_per_worker());
        let matching =
            on_all_workers(4 * shares.match_buffers() + shares.match_usual_group()) + merging_runs;
        let judging = sorting + key + bucket.max(buffers).max(merging_runs);
        let beside_rows = [
            ("merging sorted sources", merging + delete_list),
            ("filling a grouping", blocks + buffers),
            ("judging a delete list", judging + delete_list),
            ("cancelling the rows of large keys", judging + sorting),
            ("netting a roll-forward", netting),
            (
                "judging a roll-forward",
                merging.max(judging) + shares.nets(),
            ),
            ("matching", matching + shares.match_evidence()),
            ("packing a set", shares.set_filter() + merging_runs),
            ("writing a workbook", shares.workbook_to_write()),
        ];
        let with_large_share = [
            ("opening a workbook", shares.workbook() + windows + blocks),
            ("translating", shares.translations() + windows + blocks),
            (
                "merging for a review",
                merging + delete_list + reviewed + windows,
            ),
            ("judging for a review", judging + delete_list + reviewed),
            (
                "netting from zstd",
                netting.max(merging + shares.nets()) + windows,
            ),
            ("writing a large workbook", shares.large_workbook_to_write()),
            ("linking references", matching + shares.match_links()),
            (
                "matching the largest group",
                matching + shares.match_largest_group() + shares.match_evidence(),
            ),
        ];
        let mut phases = Vec::new();
        for (phase, bytes) in beside_rows {
            phases.push((phase, bytes + rows.alone));
        }
        for (phase, bytes) in with_large_share {
            phases.push((phase, bytes + rows.beside_large_share));
        }
        phases
    }

    fn assert_phases_fit(memory_bytes: usize, allowance_bytes: usize) {
        for threads in [1, 2, 8, 64, 256] {
            // As in `Budget::thread_count`.
            let threads = threads.min(memory_bytes / (2 * MIB));
            let most = crate::MOST_SOURCES;
            for (sources, rows_may_fit) in [(2, true), (2, false), (most, true), (most, false)] {
                let shares = Shares::new(memory_bytes, threads, rows_may_fit);
                for (phase, bytes) in phases(shares, sources) {
                    assert!(
                        bytes <= memory_bytes + allowance_bytes,
                        "{phase} takes {bytes} of {memory_bytes} bytes on {threads} threads"
                    );
                }
            }
        }
    }

    #[test]
    fn the_shares_of_each_phase_add_up_to_no_more_than_the_budget() {
        for memory_mib in [1024, 1500, 3000] {
            assert_phases_fit(memory_mib * MIB, MIB);
        }
    }

    #[test]
    fn under_a_small_budget_the_floors_stay_within_the_allowance() {
        for memory_mib in [4, 5, 16, 64, 100, 256, 512] {
            assert_phases_fit(memory_mib * MIB, 32 * MIB);
        }
    }
}
