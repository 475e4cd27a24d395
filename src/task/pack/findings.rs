//! What packing gives a job: IDs, and no rows.

use std::sync::Arc;

use super::{PackSummary, Packing};
use crate::engine::View;
use crate::error::Result;
use crate::publish::Ids;
use crate::report::{Format, Report};
use crate::table::SourceSummary;
use crate::task::{Deletions, Extras, Figures, Findings, Summary};
use crate::workers::WorkerPool;

impl Findings for Packing {
    fn summary(&self) -> Summary<'_> {
        Summary::Pack(&self.summary)
    }

    fn whole(&self) -> Option<View> {
        None
    }

    fn report<'a>(&'a self, _: &View, _: Format, _: &'a Extras) -> Option<Box<dyn Report + 'a>> {
        None
    }

    fn deletions(&self) -> Option<&dyn Deletions> {
        Some(self)
    }
}

impl Deletions for Packing {
    fn deleted_ids(&self, _: &WorkerPool) -> Result<Arc<Ids>> {
        Ok(Arc::clone(&self.ids))
    }
}

impl Figures for PackSummary {
    fn headline(&self) -> String {
        PackSummary::headline(self)
    }

    fn sources(&self) -> Vec<&SourceSummary> {
        self.sources.iter().collect()
    }

    fn main_figure(&self) -> u64 {
        self.result
    }
}
