//! Tasks as bars, in a row for each worker or core.

use std::collections::BTreeMap;
use std::ops::Range;

use super::axis::{draw_times, time_lines};
use super::legend::{Key, draw_keys, key_lines};
use super::svg::{ABSENT, CENTRED, CHAR, INK, PAPER, RED, Svg, TO_THE_LEFT};
use super::{COLORS, Color};
use crate::typeset::{UnicodeWidthStr, fit, padded, painted, visible, wrap};

const MAX_LEGEND: usize = 20;
const LONGEST_LANE: usize = 18;

/// Times are milliseconds from its start.
#[derive(Clone)]
pub struct Timeline {
    pub title: String,
    pub end: f64,
    pub lanes: Vec<Lane>,
    /// Each stage's operator or call site.
    pub stages: BTreeMap<usize, String>,
    /// In order of start.
    pub tasks: Vec<TaskBar>,
}

#[derive(Clone)]
pub struct Lane {
    pub label: String,
    /// When its executor was there.
    pub present: Range<f64>,
}

#[derive(Clone)]
pub struct TaskBar {
    pub lane: usize,
    pub stage: usize,
    pub partition: usize,
    pub start: f64,
    pub end: f64,
    pub has_failed: bool,
    pub is_retry: bool,
}

/// How a stage is told from the others. The glyph does so where there is no colour.
#[derive(Clone, Copy)]
struct Look {
    color: Color,
    glyph: char,
}

impl Timeline {
    /// A stage has the colour and the last digit of its id, unless one of those just before it has taken them.
    fn looks(&self) -> BTreeMap<usize, Look> {
        let (mut colors, mut glyphs): (Vec<usize>, Vec<char>) = (Vec::new(), Vec::new());
        let mut look = |id: usize| {
            let recent = &colors[colors.len().saturating_sub(COLORS.len() - 1)..];
            let color = (id..).map(|n| n % COLORS.len()).find(|color| !recent.contains(color)).unwrap_or(0);
            let digit = char::from(b'0' + (id % 10) as u8);
            let glyph = [digit].into_iter().chain('a'..='z').find(|glyph| !glyphs.contains(glyph)).unwrap_or(digit);
            colors.push(color);
            glyphs.push(glyph);
            Look { color: COLORS[color], glyph }
        };
        self.stages.keys().map(|id| (*id, look(*id))).collect()
    }

    fn legend(&self) -> impl Iterator<Item = (usize, String)> {
        self.stages.iter().take(MAX_LEGEND).map(|(id, operator)| (*id, format!("stage {id} {operator}")))
    }

    fn more_stages(&self) -> Option<String> {
        (self.stages.len() > MAX_LEGEND).then(|| format!("and {} more", self.stages.len() - MAX_LEGEND))
    }

    fn labels(&self) -> (Vec<String>, usize) {
        let labels: Vec<String> =
            self.lanes.iter().map(|lane| fit(&visible(&lane.label), LONGEST_LANE).into()).collect();
        let width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
        (labels, width)
    }

    fn has_absences(&self) -> bool {
        self.lanes.iter().any(|lane| lane.present.start > 0.0 || lane.present.end < self.end)
    }

    pub(super) fn lines(&self, width: usize, has_color: bool) -> Vec<String> {
        const MARK: &str = "1;31";
        let ((labels, label_width), looks) = (self.labels(), self.looks());
        let (margin, columns) = (label_width + 1, width - label_width - 3);
        let column = |time: f64| ((time / self.end * columns as f64) as usize).min(columns - 1);
        let empty = |lane: &Lane| {
            let present = column(lane.present.start)..=column(lane.present.end);
            (0..columns).map(|at| (if present.contains(&at) { ' ' } else { '░' }, "")).collect::<Vec<_>>()
        };
        let mut rows: Vec<_> = self.lanes.iter().map(empty).collect();
        for task in &self.tasks {
            let (cells, look) = (&mut rows[task.lane][column(task.start)..=column(task.end)], looks[&task.stage]);
            cells.fill((look.glyph, look.color.rendition));
            if cells.len() > 2 {
                cells[0].0 = '[';
            }
        }
        // Marks go on last, so that a short task's is not drawn over; and a retry's beside its failure's.
        for task in self.tasks.iter().filter(|task| task.has_failed || task.is_retry) {
            let cells = &mut rows[task.lane][column(task.start)..];
            let free = cells.iter().take(4).position(|cell| cell.1 != MARK).unwrap_or(0);
            cells[free] = (if task.has_failed { '✗' } else { '↻' }, MARK);
        }
        let mut lines = vec![wrap(&visible(&self.title), width)];
        for (label, cells) in labels.iter().zip(&rows) {
            let run = |run: &[(char, &str)]| {
                let text: String = run.iter().map(|cell| cell.0).collect();
                painted(&text, &format!("7;{}", run[0].1), has_color && !run[0].1.is_empty())
            };
            let bars: String = cells.chunk_by(|a, b| a.1 == b.1).map(run).collect();
            lines.push(format!("{}│{bars}│", padded(label, margin)));
        }
        lines.extend(time_lines(self.end, margin, columns));
        let mut keys: Vec<String> = self.legend().map(|(id, label)| format!("{} {label}", looks[&id].glyph)).collect();
        keys.extend(self.more_stages());
        keys.push("[ a task starts".into());
        keys.extend(self.tasks.iter().any(|task| task.has_failed).then(|| "✗ failed".into()));
        keys.extend(self.tasks.iter().any(|task| task.is_retry).then(|| "↻ retry".into()));
        keys.extend(self.has_absences().then(|| "░ no executor".into()));
        lines.extend(key_lines(&keys, width));
        lines
    }

    pub(super) fn svg(&self) -> String {
        const TOP: f64 = 40.0;
        const WIDTH: f64 = 620.0;
        let (mut svg, (labels, label_width), looks) = (Svg::default(), self.labels(), self.looks());
        let (left, row) = (24.0 + CHAR * label_width as f64, if self.lanes.len() > 12 { 18.0 } else { 28.0 });
        let (height, floor) =
            (row - if self.lanes.len() > 12 { 3.0 } else { 6.0 }, TOP + row * self.lanes.len() as f64);
        let x = |time: f64| left + WIDTH * (time / self.end).clamp(0.0, 1.0);
        svg.title(&self.title, left + WIDTH);
        draw_times(&mut svg, self.end, (left, WIDTH), (TOP - 4.0, floor));
        for (at, (lane, label)) in self.lanes.iter().zip(&labels).enumerate() {
            let y = TOP + row * at as f64;
            svg.text((left - 8.0, y + height / 2.0 + 4.0), label, INK, TO_THE_LEFT);
            for absent in [0.0..lane.present.start, lane.present.end..self.end].into_iter().filter(|it| !it.is_empty())
            {
                svg.rect((x(absent.start), y), (x(absent.end) - x(absent.start), height), ABSENT, "");
            }
        }
        let retry = format!("stroke=\"{INK}\" stroke-width=\"2\"");
        let parted = format!("stroke=\"{PAPER}\" stroke-width=\"0.7\"");
        // Tasks narrower than a pixel would only be drawn over one another.
        let mut reached = vec![0.0; self.lanes.len()];
        for task in &self.tasks {
            let (start, y) = (x(task.start), TOP + row * task.lane as f64);
            let width = (x(task.end) - start).max(1.5);
            if start + width < reached[task.lane] + 1.0
                && start < reached[task.lane]
                && !task.has_failed
                && !task.is_retry
            {
                continue;
            }
            reached[task.lane] = start + width;
            let fill = if task.has_failed { RED } else { looks[&task.stage].color.fill };
            let edge = if task.is_retry {
                &retry
            } else if width > 3.0 {
                &parted
            } else {
                ""
            };
            svg.rect((start, y), (width, height), fill, edge);
            let labels = [format!("{}.{}", task.stage, task.partition), task.stage.to_string()];
            if let Some(label) = labels.iter().find(|label| width > CHAR * label.len() as f64 + 4.0) {
                svg.text((start + width / 2.0, y + height / 2.0 + 4.0), label, PAPER, CENTRED);
            }
        }
        let mut keys: Vec<Key> = self.legend().map(|(id, label)| Key::new(label, looks[&id].color.fill)).collect();
        keys.extend(self.more_stages().map(|more| Key::new(more, PAPER)));
        keys.extend(self.tasks.iter().any(|task| task.has_failed).then(|| Key::new("failed", RED)));
        keys.extend(
            self.tasks.iter().any(|task| task.is_retry).then(|| Key { style: retry, ..Key::new("retry", PAPER) }),
        );
        keys.extend(self.has_absences().then(|| Key::new("no executor", ABSENT)));
        let bottom = draw_keys(&mut svg, &keys, (left, floor + 42.0), WIDTH);
        svg.finish((left + WIDTH + 32.0, bottom + 14.0), &self.title)
    }
}
