//! The way that every job goes: it is planned, it runs, and then the checkpoints that it covers are written.

use std::collections::VecDeque;

use super::Driver;
use super::events::{Translator, describe_task};
use super::host::DriverHost;
pub use super::job::Job;
use super::planning::prepare;
use super::running::run_planned;
use crate::data::Need;
use crate::diagnostic::{Result, Sources};
use crate::executor::{Buffer, Place, Stream, TaskContext};
use crate::history::{self, JobRecord};
use crate::lineage::{RddId, Site};
use crate::scheduler::{Input, Outcome};

/// Spark's `runJob`: runs `task` on the rows of each partition, and gives the results in order.
pub fn run_job<T: Send>(
    host: &mut DriverHost,
    job: Job,
    task: impl for<'t> Fn(&mut Stream<'t>, &'t TaskContext<'t>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let plan = prepare(host, &job)?;
    let results = run_planned(host, &job, &plan, task)?;
    if !host.driver.state.is_a_copy {
        write_checkpoints(host, job.rdd, job.site)?;
    }
    Ok(results)
}

/// How many rows each partition has.
pub fn count_rows(host: &mut DriverHost, job: Job) -> Result<Vec<usize>> {
    run_job(host, Job { need: Need::Nothing, ..job }, |rows, _| rows.map(|batch| Ok(batch?.len())).sum())
}

fn write_checkpoints(host: &mut DriverHost, covered: RddId, site: Site) -> Result<()> {
    for rdd in host.driver.lineage.due_checkpoints(covered) {
        let disk = host.driver.checkpoint_disk.take();
        let job = Job { reason: Some("writes a checkpoint"), ..Job::new(rdd, site) };
        let written = run_job(host, job, |rows, context| {
            Buffer::all(context.space, Place::Disk(disk.as_ref().unwrap_or(&context.space.disk)), rows)
        });
        let Driver { checkpoint_disk, lineage, state, .. } = host.driver;
        *checkpoint_disk = disk;
        let written = written?;
        state.store.put_checkpoint(lineage.cut_at_checkpoint(site, rdd), written);
    }
    Ok(())
}

/// The job that would run now, from a copy of the scheduler whose tasks all succeed.
pub fn preview(driver: &Driver, job: &Job, sources: &Sources) -> JobRecord {
    let Driver { lineage, state, config, .. } = driver;
    let mut scheduler = state.scheduler.clone();
    let mut history = state.history.without_jobs();
    let mut translator = Translator::new(job.info(scheduler.next_job(), sources));
    let mut inputs = VecDeque::from([job.submission(lineage)]);
    while let Some(input) = inputs.pop_front() {
        let tasks = scheduler.handle(input, driver, &mut |event| translator.hear(&event));
        translator.finish_turn(lineage, &scheduler.outputs).for_each(|event| history.hear(event));
        for task in tasks {
            history.hear(history::Event::TaskEnded(describe_task(task, config.cores)));
            inputs.push_back(Input::TaskEnded(task, Outcome::Succeeded));
        }
    }
    history.latest().expect("a job was submitted").clone()
}
