//! What Spark's listener says, as the history's events.

use std::time::Duration;

use super::messages::{Message, Stage};
use crate::diagnostic::Sources;
use crate::history::{Event, JobInfo, RddInfo, ShuffleInfo, StageInfo, Status, TaskInfo, TaskStatus};
use crate::spark::Scala;

/// Nothing for a message that is not about jobs.
pub fn event(message: Message, scala: &Scala, sources: &Sources) -> Option<Event> {
    Some(match message {
        Message::JobStarted { id, site, time, stages } => {
            let site = site.and_then(|number| scala.sites.get_index(number));
            let (action, line) = site.map_or(("", 0), |(operator, span)| (*operator, sources.line(*span)));
            let job = JobInfo {
                id,
                time: Duration::from_millis(time),
                action: action.into(),
                line,
                reason: reason(action),
                ..JobInfo::default()
            };
            Event::JobStarted(job, stages.iter().map(|stage| describe(stage, &stages)).collect())
        }
        Message::StageSubmitted { id, tasks } => Event::StageSubmitted { stage: id, tasks },
        Message::TaskEnded { stage, partition, succeeded, records, bytes, start, end } => Event::TaskEnded(TaskInfo {
            stage,
            partition,
            status: if succeeded { TaskStatus::Succeeded } else { TaskStatus::Failed },
            start: Duration::from_millis(start),
            elapsed: Duration::from_millis(end.saturating_sub(start)),
            shuffle_records: records as u64,
            shuffle_bytes: bytes as u64,
            ..TaskInfo::default()
        }),
        Message::JobEnded { id, time, succeeded } => {
            let status = if succeeded { Status::Succeeded } else { Status::Failed };
            Event::JobEnded { job: id, time: Duration::from_millis(time), status }
        }
        _ => return None,
    })
}

/// Why an operator that is no action ran a job.
fn reason(operator: &str) -> Option<&'static str> {
    match operator {
        "sortBy" | "sortByKey" | "RangePartitioner" => Some("samples keys for the sort's ranges"),
        "zipWithIndex" => Some("counts rows, to know where each partition starts"),
        "parquet" => Some("reads the files' columns"),
        _ => None,
    }
}

fn describe(stage: &Stage, all: &[Stage]) -> StageInfo {
    let (last, operator) = stage.rdds.last().map_or((0, ""), |rdd| (rdd.id, &rdd.operator));
    let mut later = all.iter().filter(|other| other.parents.contains(&stage.id)).flat_map(|other| &other.rdds);
    let reader = later.rfind(|rdd| rdd.parents.contains(&last));
    let shuffle = stage.shuffle.map(|id| ShuffleInfo {
        id,
        reader: reader.map_or(last, |reader| reader.id),
        existing: None,
        needless_as: Some("what reads it is cached, or is skipped too".into()),
    });
    let rdds = stage.rdds.iter().map(|rdd| RddInfo {
        id: rdd.id,
        operator: rdd.operator.clone().into(),
        parents: rdd.parents.clone(),
        ..RddInfo::default()
    });
    StageInfo {
        id: stage.id,
        shuffle,
        parents: stage.parents.clone(),
        partitions: stage.partitions,
        rdds: rdds.collect(),
        rdd: last,
        site: None,
        boundary: match reader {
            Some(reader) => format!("{}: it shuffles RDD {last} ({operator})", reader.operator),
            None => format!("the job's result, RDD {last} ({operator})"),
        },
    }
}
