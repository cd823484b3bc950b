//! A bar for each running stage of a long job, on standard error if that is a terminal.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::terminal;
use crate::history::Progress;

/// A job that ends sooner shows no bars.
const QUIET_TIME: Duration = Duration::from_millis(300);
const FRAME: Duration = Duration::from_millis(80);
const MAX_BARS: usize = 6;

#[derive(Default)]
pub struct Bars {
    next_frame: Option<Instant>,
    group: Option<MultiProgress>,
    bars: BTreeMap<usize, ProgressBar>,
}

impl Bars {
    pub fn update(&mut self, stages: &dyn Fn() -> Vec<Progress>) {
        let now = Instant::now();
        if now < *self.next_frame.get_or_insert(now + QUIET_TIME) {
            return;
        }
        self.next_frame = Some(now + FRAME);
        if !std::io::stderr().is_terminal() || terminal::is_dumb() {
            return;
        }
        let mut stages = stages();
        stages.sort_by_key(|stage| (stage.done == stage.tasks, std::cmp::Reverse(stage.stage)));
        stages.truncate(MAX_BARS);
        stages.sort_by_key(|stage| stage.stage);
        self.bars.retain(|id, _| stages.iter().any(|stage| stage.stage == *id));
        let group = self.group.get_or_insert_with(MultiProgress::new);
        for stage in stages {
            let bar = self.bars.entry(stage.stage).or_insert_with(|| {
                let style = ProgressStyle::with_template("{spinner} {prefix:28!} {bar:24} {pos}/{len} tasks");
                let bar = ProgressBar::new(0).with_style(style.expect("the template is well formed"));
                group.add(bar.with_prefix(format!("stage {} {}", stage.stage, stage.label)))
            });
            bar.set_length(stage.tasks as u64);
            bar.set_position(stage.done as u64);
            bar.tick();
        }
    }

    /// Takes the bars off the screen. The next update draws them again.
    pub fn clear(&mut self) {
        self.bars.clear();
        self.group.take().map(|group| group.clear());
    }
}

impl Drop for Bars {
    fn drop(&mut self) {
        self.clear();
    }
}
