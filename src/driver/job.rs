//! What a job is asked to compute.

use crate::data::Need;
use crate::diagnostic::Sources;
use crate::history::JobInfo;
use crate::lineage::{Lineage, RddId, Site};
use crate::scheduler::{Input, JobId};
use crate::system::now;

pub struct Job {
    pub rdd: RddId,
    pub site: Site,
    /// All of them, if none are named.
    pub partitions: Option<Vec<usize>>,
    /// Why it runs, if nobody asked for it.
    pub reason: Option<&'static str>,
    /// What its tasks read of the rows.
    pub need: Need,
    /// Its tasks may stop early.
    pub is_lazy: bool,
}

impl Job {
    pub fn new(rdd: RddId, site: Site) -> Job {
        Job { rdd, site, partitions: None, reason: None, need: Need::All, is_lazy: false }
    }

    pub(super) fn info(&self, id: JobId, sources: &Sources) -> JobInfo {
        let line = sources.line(self.site.span);
        JobInfo { id, time: now(), action: self.site.operator.into(), line, reason: self.reason, ..JobInfo::default() }
    }

    pub(super) fn submission(&self, lineage: &Lineage) -> Input {
        let partitions = self.partitions.clone().unwrap_or_else(|| (0..lineage[self.rdd].partitions).collect());
        Input::JobSubmitted { rdd: self.rdd, partitions }
    }
}
