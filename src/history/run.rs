//! Some jobs and the cores that they had, which is what advice and prediction look at.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use super::{Application, Curve, Executor, History, JobRecord, StageRecord, TaskInfo};
use crate::scheduler::JobId;

pub struct Run<'a> {
    pub history: &'a History,
    /// In order of start.
    pub jobs: Vec<&'a JobRecord>,
    /// The time before these is not the program's: a person was typing, or jobs ran that are left out.
    pub resumed: BTreeSet<JobId>,
    /// How many tasks could run at once.
    pub slots: Curve,
    /// The same for each resource profile, if there are several.
    slots_by_profile: BTreeMap<u32, Curve>,
    pub cores: Curve,
    /// The application's start and end, if this is the whole of one.
    pub lifetime: Option<Range<Duration>>,
}

/// A stage that ran tasks.
pub struct RanStage<'a> {
    pub job: &'a JobRecord,
    pub stage: &'a StageRecord,
    /// From its first task's start to its last one's end.
    pub span: Range<Duration>,
}

/// A stage's time, split into its own and that in which other stages had the cores.
pub struct Worked<'a> {
    pub ran: RanStage<'a>,
    pub own: Duration,
    pub queued: Duration,
}

/// Time in which a job was running, and had no executor to run on.
pub struct Wait<'a> {
    pub job: &'a JobRecord,
    pub seconds: f64,
}

impl<'a> Run<'a> {
    pub fn of_application(application: &'a Application) -> Run<'a> {
        // A log that lacks its first part does not say when it began.
        let lifetime = (!application.name.is_empty()).then_some(application.start..application.end);
        Run { lifetime, ..Run::on_executors(&application.history, application.end) }
    }

    /// Those that were not removed last until `end`.
    pub fn on_executors(history: &'a History, end: Duration) -> Run<'a> {
        let life = |executor: &Executor| executor.added..executor.removed.unwrap_or(end.max(executor.added));
        let executors = history.executors.iter();
        let slots = Curve::new(executors.clone().map(|it| (life(it), it.slots(it.cores_per_task))));
        let mut run = Run::new(history, slots, Curve::new(executors.clone().map(|it| (life(it), it.cores))));
        let stages = history.jobs().flat_map(|job| &job.stages).filter(|stage| !stage.tasks.is_empty());
        let profiles: BTreeMap<u32, f64> = stages.map(|stage| (stage.profile, stage.cores_per_task)).collect();
        if profiles.keys().any(|profile| *profile != 0) {
            for (profile, cores_per_task) in profiles {
                // A profile that asks nothing of executors runs on the default ones.
                let pool = if executors.clone().any(|executor| executor.profile == profile) { profile } else { 0 };
                let own = executors.clone().filter(|executor| executor.profile == pool);
                run.slots_by_profile.insert(profile, Curve::new(own.map(|it| (life(it), it.slots(cores_per_task)))));
            }
        }
        run
    }

    pub fn on_cores(history: &'a History, cores: usize) -> Run<'a> {
        let always = Duration::ZERO..history.jobs().map(JobRecord::end).max().unwrap_or_default();
        let curve = || Curve::new([(always.clone(), cores)].into_iter());
        Run::new(history, curve(), curve())
    }

    fn new(history: &'a History, slots: Curve, cores: Curve) -> Run<'a> {
        let mut jobs: Vec<&JobRecord> = history.jobs().collect();
        jobs.sort_by_key(|job| job.info.time);
        let (resumed, slots_by_profile) = Default::default();
        Run { history, jobs, resumed, slots, slots_by_profile, cores, lifetime: None }
    }

    /// How many of a stage's tasks could run at once.
    pub fn slots_for(&self, stage: &StageRecord) -> &Curve {
        self.slots_by_profile.get(&stage.profile).unwrap_or(&self.slots)
    }

    pub fn keep(&mut self, is_kept: impl Fn(&JobRecord) -> bool) {
        let resumed = self.jobs.windows(2).filter(|pair| !is_kept(pair[0])).map(|pair| pair[1].info.id);
        self.resumed.extend(resumed);
        self.jobs.retain(|job| is_kept(job));
        self.lifetime = None;
    }

    /// From the first job's start to the last one's end.
    pub fn span(&self) -> Range<Duration> {
        let start = self.jobs.first().map(|job| job.info.time).unwrap_or_default();
        start..self.jobs.iter().map(|job| job.end()).max().unwrap_or(start)
    }

    /// Each job that began when none was running, with the time since one last was.
    pub fn gaps(&self) -> Vec<(&'a JobRecord, Duration)> {
        let mut busy_until = self.span().start;
        let mut gaps = Vec::new();
        for job in &self.jobs {
            if job.info.time > busy_until {
                gaps.push((*job, job.info.time - busy_until));
            }
            busy_until = busy_until.max(job.end());
        }
        gaps
    }

    /// A wait that jobs share is the earliest one's.
    pub fn waits_for_executors(&self) -> Vec<Wait<'a>> {
        let has_any = self.slots.at_all();
        let mut counted_until = Duration::ZERO;
        let mut waits = Vec::new();
        for job in &self.jobs {
            let own = job.info.time.max(counted_until)..job.end().max(counted_until);
            let seconds = (own.end - own.start).as_secs_f64() - has_any.seconds(&own);
            // Less is only rounding.
            if seconds >= 0.001 {
                waits.push(Wait { job, seconds });
            }
            counted_until = own.end;
        }
        waits
    }

    /// The length of its span, without the time that is not the program's.
    pub fn seconds(&self) -> f64 {
        let pauses = self.gaps().into_iter().filter(|(job, _)| self.resumed.contains(&job.info.id));
        let span = self.span();
        (span.end - span.start - pauses.map(|(_, gap)| gap).sum()).as_secs_f64()
    }

    /// In order of start.
    pub fn stages(&self) -> Vec<RanStage<'a>> {
        let stages = self.jobs.iter().flat_map(|job| job.stages.iter().map(move |stage| (*job, stage)));
        let mut ran: Vec<_> =
            stages.filter_map(|(job, stage)| Some(RanStage { job, stage, span: stage.span()? })).collect();
        ran.sort_by_key(|ran| ran.span.start);
        ran
    }

    /// The longest first. One that overlapped others counts for as long as it would have taken with the cores to itself.
    pub fn longest_stages(&self) -> Vec<Worked<'a>> {
        let stages = self.stages();
        let running = Curve::new(stages.iter().flat_map(|ran| ran.stage.attempt_spans()).map(|span| (span, 1)));
        let worked = |ran: RanStage<'a>| {
            let elapsed = ran.stage.elapsed().unwrap_or_default();
            let mut own = elapsed;
            if ran.stage.attempt_spans().iter().any(|span| running.mean(span) > 1.01) {
                let longest = ran.stage.tasks.iter().map(|task| task.elapsed).max().unwrap_or_default();
                let shared = ran.stage.task_seconds() / self.slots_for(ran.stage).mean(&ran.span).max(1.0);
                let alone = longest.max(Duration::from_millis((1000.0 * shared) as u64));
                // No stage packs its tasks perfectly.
                if alone < elapsed.mul_f64(0.9) {
                    own = alone;
                }
            }
            Worked { ran, own, queued: elapsed - own }
        };
        let mut longest: Vec<Worked> = stages.into_iter().map(worked).collect();
        longest.sort_by_key(|worked| Reverse(worked.own));
        longest
    }

    pub fn tasks(&self) -> impl Iterator<Item = &'a TaskInfo> {
        self.jobs.iter().flat_map(|job| &job.stages).flat_map(|stage| &stage.tasks)
    }

    /// The share of its cores' time that went on tasks, within its span.
    pub fn busy(&self) -> f64 {
        let stages = self.jobs.iter().flat_map(|job| &job.stages);
        let worked: f64 = stages.map(|stage| stage.task_seconds() * stage.cores_per_task).sum();
        (worked / self.cores.seconds(&self.span()).max(1e-9)).clamp(0.0, 1.0)
    }
}

impl RanStage<'_> {
    pub fn seconds(&self) -> f64 {
        (self.span.end - self.span.start).as_secs_f64()
    }
}
