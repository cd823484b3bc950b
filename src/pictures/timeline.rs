//! A job's tasks as bars, in a row for each worker.

use std::collections::BTreeMap;

use super::stage_color;
use super::svg::{BOLD, CENTRED, CHAR, GREY, INK, PAPER, RED, Svg, TO_THE_LEFT};
use crate::data::text::duration;
use crate::typeset::{painted, wrap};

const MAX_LEGEND: usize = 12;

#[derive(Clone)]
pub struct Timeline {
    pub title: String,
    /// Each stage's operator.
    pub stages: BTreeMap<usize, String>,
    pub tasks: Vec<TaskBar>,
}

#[derive(Clone)]
pub struct TaskBar {
    pub worker: usize,
    pub stage: usize,
    pub partition: usize,
    /// Milliseconds from the start of the job.
    pub start: f64,
    pub end: f64,
    pub has_failed: bool,
    pub is_retry: bool,
}

/// Stands for a stage where there is no colour.
fn glyph(stage: usize) -> char {
    char::from_digit((stage % 10) as u32, 10).unwrap_or('?')
}

impl Timeline {
    fn end(&self) -> f64 {
        self.tasks.iter().map(|task| task.end).fold(0.001, f64::max)
    }

    fn workers(&self) -> usize {
        self.tasks.iter().map(|task| task.worker + 1).max().unwrap_or(0)
    }

    fn legend(&self) -> impl Iterator<Item = (usize, String)> {
        self.stages.iter().take(MAX_LEGEND).map(|(id, operator)| (*id, format!("stage {id} {operator}")))
    }

    pub(super) fn lines(&self, width: usize, has_color: bool) -> Vec<String> {
        let margin = format!("worker {} ", self.workers()).len();
        let (columns, end) = (width - margin - 2, self.end());
        let column = |time: f64| ((time / end * columns as f64) as usize).min(columns - 1);
        let mut rows = vec![vec![(' ', ""); columns]; self.workers()];
        for task in &self.tasks {
            let (cells, color) =
                (&mut rows[task.worker][column(task.start)..=column(task.end)], stage_color(task.stage).0);
            cells.fill((glyph(task.stage), color));
            if cells.len() > 2 {
                cells[0].0 = '[';
            }
        }
        // Marks go on last, so that a short task's is not drawn over; and a retry's beside its failure's.
        for task in self.tasks.iter().filter(|task| task.has_failed || task.is_retry) {
            let cells = &mut rows[task.worker][column(task.start)..];
            let free = cells.iter().take(4).position(|cell| cell.1 != "1;31").unwrap_or(0);
            cells[free] = (if task.has_failed { '✗' } else { '↻' }, "1;31");
        }
        let mut lines = vec![self.title.clone()];
        for (worker, cells) in rows.iter().enumerate() {
            let run = |run: &[(char, &str)]| {
                painted(
                    &run.iter().map(|cell| cell.0).collect::<String>(),
                    &format!("7;{}", run[0].1),
                    has_color && !run[0].1.is_empty(),
                )
            };
            let bars: String = cells.chunk_by(|a, b| a.1 == b.1).map(run).collect();
            lines.push(format!("{:margin$}│{bars}│", format!("worker {worker}")));
        }
        lines.push(format!("{:margin$}0{:>2$}", "", duration(end), columns + 1));
        let mut keys: Vec<String> = self.legend().map(|(id, label)| format!("{} {label}", glyph(id))).collect();
        keys.extend((self.stages.len() > MAX_LEGEND).then(|| "…".into()));
        keys.push("[ a task starts".into());
        keys.extend(self.tasks.iter().any(|task| task.has_failed).then(|| "✗ failed".into()));
        keys.extend(self.tasks.iter().any(|task| task.is_retry).then(|| "↻ retry".into()));
        let keys: Vec<String> = keys.iter().map(|key| key.replace(' ', "\u{a0}")).collect();
        lines.push(wrap(&keys.join(" · "), width).replace('\u{a0}', " "));
        lines
    }

    pub(super) fn svg(&self) -> String {
        const LEFT: f64 = 92.0;
        const WIDTH: f64 = 760.0;
        const ROW: f64 = 28.0;
        let (mut svg, end) = (Svg::default(), self.end());
        let floor = 36.0 + ROW * self.workers() as f64;
        svg.text((12.0, 20.0), &self.title, INK, BOLD);
        for quarter in 0..=4 {
            let x = LEFT + WIDTH * f64::from(quarter) / 4.0;
            svg.line(&[(x, 32.0), (x, floor)], "#d5dbe3", 1.0);
            svg.text((x, floor + 15.0), &duration(end * f64::from(quarter) / 4.0), GREY, CENTRED);
        }
        for worker in 0..self.workers() {
            svg.text((LEFT - 8.0, 52.0 + ROW * worker as f64), &format!("worker {worker}"), INK, TO_THE_LEFT);
        }
        // Tasks narrower than a pixel would only be drawn over one another.
        let mut reached = vec![0.0; self.workers()];
        for task in &self.tasks {
            let (x, y) = (LEFT + WIDTH * task.start / end, 36.0 + ROW * task.worker as f64);
            let width = (WIDTH * (task.end - task.start) / end).max(2.0);
            if x + width < reached[task.worker] + 1.0 && x < reached[task.worker] && !task.has_failed && !task.is_retry
            {
                continue;
            }
            reached[task.worker] = x + width;
            let edge = if task.is_retry {
                format!("stroke=\"{RED}\" stroke-width=\"2\"")
            } else {
                format!("stroke=\"{PAPER}\" stroke-width=\"0.5\"")
            };
            svg.rect((x, y), (width, ROW - 6.0), if task.has_failed { RED } else { stage_color(task.stage).1 }, &edge);
            let label = format!("{}.{}", task.stage, task.partition);
            if width > CHAR * label.len() as f64 + 4.0 {
                svg.text((x + width / 2.0, y + 15.0), &label, PAPER, CENTRED);
            }
        }
        let mut keys: Vec<_> = self.legend().map(|(id, label)| (label, stage_color(id).1, String::new())).collect();
        keys.extend(self.tasks.iter().any(|task| task.has_failed).then(|| ("failed".into(), RED, String::new())));
        keys.extend(
            self.tasks
                .iter()
                .any(|task| task.is_retry)
                .then(|| ("retry".into(), PAPER, format!("stroke=\"{RED}\" stroke-width=\"2\""))),
        );
        let (mut x, mut y) = (LEFT, floor + 38.0);
        for (label, fill, edge) in keys {
            let width = 34.0 + CHAR * label.len() as f64;
            if x + width > LEFT + WIDTH {
                (x, y) = (LEFT, y + 18.0);
            }
            svg.rect((x, y - 10.0), (12.0, 12.0), fill, &edge);
            svg.text((x + 17.0, y), &label, INK, "");
            x += width;
        }
        svg.finish((LEFT + WIDTH + 40.0, y + 14.0), &self.title)
    }
}
