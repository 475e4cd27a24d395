//! Some classes of a store's groups, reachable by position.

use std::sync::Arc;

use super::pages::Classes;
use super::store::Store;

/// The groups of some classes, numbered from 0.
#[derive(Clone)]
pub struct View {
    pub store: Arc<Store>,
    pub classes: Classes,
    /// For each page, the position that follows its last group.
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    pub(super) page_ends: Arc<[u64]>,
}

impl View {
    pub fn new(store: Arc<Store>, classes: Classes) -> View {
        let mut page_ends = Vec::with_capacity(store.page_count());
        let mut end = 0;
        for count in store.counts_by_page(classes) {
            end += count;
            page_ends.push(end);
        }
        View {
            store,
            classes,
            page_ends: page_ends.into(),
        }
    }
}
