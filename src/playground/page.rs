//! The front end that sends everything to a page.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::recording::{Fault, Recording};
use crate::diagnostic::{Diagnostic, Result, Severity, Sources};
use crate::history::Progress;
use crate::output::{Entry, Front, Output, Reply, Setting, StageChange};
use crate::render::{self, Format, Layout, Style, blocks};
use crate::system::{self, now};
use crate::typeset;

/// What one statement may show. A page that had to draw any amount could not hear Stop.
const MAX_BLOCKS: usize = 1000;
const MAX_BYTES: usize = 8 << 20;
const MAX_ROWS: usize = 1000;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// The page wraps prose itself.
const WIDTH: usize = 400;

const FORMATS: [(&str, Format); 5] = [
    ("table", Format::Table),
    ("json", Format::Json),
    ("csv", Format::Csv),
    ("markdown", Format::Markdown),
    ("plain", Format::Plain),
];

pub fn send(message: &Json) {
    (system::host().send)(&message.to_string());
}

/// What lasts for one statement or entry.
#[derive(Default)]
pub struct Turn {
    faults: Vec<Fault>,
    recordings: usize,
    blocks: usize,
    bytes: usize,
    is_cut: bool,
}

impl Turn {
    pub fn new(faults: Vec<Fault>) -> Turn {
        Turn { faults, ..Turn::default() }
    }

    fn send(&mut self, block: &Json) {
        if self.is_cut {
            return;
        }
        let message = block.to_string();
        self.blocks += 1;
        self.bytes += message.len();
        self.is_cut = self.blocks > MAX_BLOCKS || self.bytes > MAX_BYTES;
        if self.is_cut {
            let limits = format!("{MAX_BLOCKS} results or {} MiB", MAX_BYTES >> 20);
            send(&json!({"kind": "remark", "text": format!("The rest is not shown: a statement shows {limits}.")}));
        } else {
            (system::host().send)(&message);
        }
    }
}

pub struct Page {
    style: Style,
    turn: Rc<RefCell<Turn>>,
    recording: Option<Recording>,
    last_progress: Duration,
}

impl Page {
    pub fn new(turn: Rc<RefCell<Turn>>) -> Page {
        let style =
            Style { format: Format::Table, layout: Layout::Rows, has_color: false, terminal: Some(WIDTH), rows: 20 };
        Page { style, turn, recording: None, last_progress: Duration::ZERO }
    }

    fn add(&mut self, block: Json) {
        match self.recording.as_mut().and_then(Recording::fault_blocks) {
            Some(blocks) => blocks.push(block),
            None => self.turn.borrow_mut().send(&block),
        }
    }
}

impl Front for Page {
    fn show(&mut self, output: Output, sources: &Sources) -> Result<()> {
        if self.turn.borrow().is_cut {
            return Ok(());
        }
        let is_result = matches!(output, Output::Submitted(..));
        let blocks = blocks::of_output(output, self.style, sources)?;
        match &mut self.recording {
            Some(recording) if is_result => recording.result = blocks,
            _ => blocks.into_iter().for_each(|block| self.add(block)),
        }
        Ok(())
    }

    fn diagnose(&mut self, diagnostic: &Diagnostic, sources: &Sources) {
        let block = blocks::of_diagnostic(diagnostic, sources);
        // However much has been shown, the reason why a statement ended must be.
        if diagnostic.severity == Severity::Error && self.recording.is_none() {
            send(&block);
        } else {
            self.add(block);
        }
    }

    fn log(&mut self, text: &str) {
        text.lines().for_each(|line| self.remark(line));
    }

    fn remark(&mut self, text: &str) {
        self.add(json!({"kind": "remark", "text": typeset::fit(&typeset::visible(text), WIDTH)}));
    }

    fn row_limit(&self) -> Option<usize> {
        self.style.row_limit()
    }

    fn begin_job(&mut self) {}

    fn progress(&mut self, stages: &dyn Fn() -> Vec<Progress>) {
        if now() - self.last_progress >= PROGRESS_INTERVAL {
            self.last_progress = now();
            let describe = |it: &Progress| format!("stage {}: {} of {} tasks", it.stage, it.done, it.tasks);
            send(&json!({"kind": "progress", "stages": stages().iter().map(describe).collect::<Json>()}));
        }
    }

    fn end_job(&mut self) -> Result<()> {
        Ok(())
    }

    fn page(&self, entries: &[Entry], advice: &[Diagnostic], sources: &Sources) -> String {
        render::page(entries, advice, sources)
    }

    fn can_step(&self) -> bool {
        self.style.format == Format::Table
    }

    fn begin_steps(&mut self, executors: usize) {
        let turn = &mut *self.turn.borrow_mut();
        let faults = turn.faults.extract_if(.., |fault| fault.recording == turn.recordings).collect();
        self.recording = Some(Recording::new(turn.recordings, executors, faults));
        turn.recordings += 1;
    }

    fn change_stage(&mut self, change: StageChange) {
        if let Some(recording) = &mut self.recording {
            recording.add_change(change);
        }
    }

    fn end_turn(&mut self) {
        if let Some(recording) = &mut self.recording {
            recording.end_turn();
        }
    }

    fn step(&mut self, line: Option<&str>, _: bool) -> Reply {
        let line = line.map(typeset::visible);
        self.recording.as_mut().map_or(Reply::RunToTheEnd, |recording| recording.end_frame(line.as_deref()))
    }

    fn end_steps(&mut self) {
        if let Some(recording) = self.recording.take() {
            self.add(json!(recording));
        }
    }

    fn settings(&self) -> Vec<Setting> {
        let format = FORMATS.iter().find(|(_, format)| *format == self.style.format).map_or("", |(name, _)| name);
        vec![
            Setting { name: "format", value: format.into(), takes: "table, json, csv, markdown or plain" },
            Setting { name: "color", value: "auto".into(), takes: "auto, always or never; a page keeps its colours" },
            Setting {
                name: "rows",
                value: self.style.rows.to_string(),
                takes: "how many rows are shown, from 2 to 1000",
            },
        ]
    }

    fn set(&mut self, name: &str, value: &str) -> bool {
        match name {
            "format" => {
                let named = FORMATS.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
                named.map(|(_, format)| self.style.format = *format).is_some()
            }
            "color" => ["auto", "always", "never"].contains(&value),
            _ => {
                let rows = value.parse().ok().filter(|rows| (2..=MAX_ROWS).contains(rows));
                rows.map(|rows| self.style.rows = rows).is_some()
            }
        }
    }
}
