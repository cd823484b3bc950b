//! `:step` in a page. A worker cannot wait for a click, so the job runs to its end and the page plays
//! back what was recorded. For a fault, the page has it all run again, with the fault at its step.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::output::{Reply, StageChange};

#[derive(Deserialize)]
pub struct Fault {
    /// Which of the statement's recordings it is for, and the frame that it follows.
    pub recording: usize,
    frame: usize,
    command: String,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "recording")]
pub struct Recording {
    number: usize,
    executors: usize,
    frames: Vec<Frame>,
    /// The job's rows, unless it failed.
    pub result: Vec<Json>,
    #[serde(skip)]
    faults: Vec<Fault>,
    #[serde(skip)]
    next: Frame,
}

/// An event of the scheduler, or a fault.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    text: String,
    changes: Vec<StageChange>,
    /// A fault can follow only such a frame.
    ends_turn: bool,
    /// Only a fault has these: what its command showed.
    fault: Option<Vec<Json>>,
}

impl Recording {
    pub fn new(number: usize, executors: usize, faults: Vec<Fault>) -> Recording {
        Recording { number, executors, frames: Vec::new(), result: Vec::new(), faults, next: Frame::default() }
    }

    pub fn add_change(&mut self, change: StageChange) {
        self.next.changes.push(change);
    }

    pub fn end_turn(&mut self) {
        self.next.ends_turn = true;
    }

    /// Where blocks go while a fault's command runs.
    pub fn fault_blocks(&mut self) -> Option<&mut Vec<Json>> {
        self.next.fault.as_mut()
    }

    /// With no line, the frame is that of the fault which was last asked for.
    pub fn end_frame(&mut self, line: Option<&str>) -> Reply {
        self.next.text += line.unwrap_or("");
        let ends_turn = self.frames.push_mut(std::mem::take(&mut self.next)).ends_turn;
        let is_due = self.faults.first().is_some_and(|fault| fault.frame < self.frames.len());
        if !(ends_turn && is_due) {
            return Reply::Next;
        }
        let command = self.faults.remove(0).command;
        self.next = Frame { text: command.clone(), changes: Vec::new(), ends_turn, fault: Some(Vec::new()) };
        Reply::Command(command)
    }
}
