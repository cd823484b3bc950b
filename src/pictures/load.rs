//! How many tasks ran over time, stacked by call site: a timeline for more tasks or cores than can be told apart.

use super::axis::{draw_times, multiples, round_step, time_lines};
use super::legend::{Key, draw_keys, key_lines};
use super::svg::{ABSENT, GREY, PAPER, RED, RULE, Svg, TO_THE_LEFT};
use super::{COLORS, Color};
use crate::typeset::{painted, visible, wrap};

const OTHERS: Color = Color { rendition: "90", fill: GREY };

/// Each list has a figure for each of [`Load::SLICES`] equal slices of the time.
#[derive(Clone)]
pub struct Load {
    pub title: String,
    /// In milliseconds.
    pub end: f64,
    /// Past [`Load::COLORED`] of them, one more may stand for all the others.
    pub layers: Vec<Layer>,
    /// How many tasks there was room for.
    pub room: Vec<f64>,
    pub has_failures: Vec<bool>,
}

#[derive(Clone)]
pub struct Layer {
    pub label: String,
    /// How many of its tasks ran, on average.
    pub running: Vec<f64>,
}

fn color(layer: usize) -> Color {
    if layer < Load::COLORED { COLORS[layer] } else { OTHERS }
}

fn glyph(layer: usize) -> char {
    char::from(b'a' + layer as u8)
}

impl Load {
    pub const SLICES: usize = 380;
    pub const COLORED: usize = 8;

    fn top(&self) -> f64 {
        self.room.iter().copied().fold(1.0, f64::max).round()
    }

    pub(super) fn lines(&self, width: usize, has_color: bool) -> Vec<String> {
        const ROWS: usize = 8;
        let top = self.top();
        let margin = format!("{top} tasks ").len();
        let columns = width - margin - 2;
        let slices = |column: usize| column * Load::SLICES / columns..(column + 1) * Load::SLICES / columns;
        let mean =
            |values: &[f64], column: usize| values[slices(column)].iter().sum::<f64>() / slices(column).len() as f64;
        let cell = |row: usize, column: usize| {
            // The lowest row shows any task at all.
            let level = if row == 0 { 0.01 } else { top * (row as f64 + 0.5) / ROWS as f64 };
            let running: Vec<f64> = self.layers.iter().map(|layer| mean(&layer.running, column)).collect();
            if running.iter().sum::<f64>() < level {
                return if mean(&self.room, column) < level { "░".into() } else { " ".into() };
            }
            let mut below = 0.0;
            let middle = (top * (row as f64 + 0.5) / ROWS as f64).min(running.iter().sum::<f64>() * 0.999);
            let layer = running.iter().position(|running| {
                below += running;
                below > middle
            });
            let layer = layer.unwrap_or(0);
            painted(&glyph(layer).to_string(), &format!("7;{}", color(layer).rendition), has_color)
        };
        let mut lines = vec![wrap(&visible(&self.title), width)];
        for row in (0..ROWS).rev() {
            let label = if row == ROWS - 1 { format!("{top} tasks") } else { String::new() };
            lines
                .push(format!("{label:margin$}│{}│", (0..columns).map(|column| cell(row, column)).collect::<String>()));
        }
        if self.has_failures.contains(&true) {
            let mark = |column: usize| if self.has_failures[slices(column)].contains(&true) { '✗' } else { ' ' };
            let marks: String = (0..columns).map(mark).collect();
            lines.push(format!("{:margin$}│{}│", "failed", painted(&marks, "1;31", has_color)));
        }
        lines.extend(time_lines(self.end, margin, columns));
        let mut keys: Vec<String> =
            self.layers.iter().enumerate().map(|(at, layer)| format!("{} {}", glyph(at), layer.label)).collect();
        keys.extend(self.has_absences().then(|| "░ no executor".into()));
        lines.extend(key_lines(&keys, width));
        lines
    }

    fn has_absences(&self) -> bool {
        let top = self.top();
        self.room.iter().any(|room| *room < top - 0.5)
    }

    pub(super) fn svg(&self) -> String {
        const LEFT: f64 = 72.0;
        const TOP: f64 = 60.0;
        const WIDTH: f64 = 670.0;
        const FLOOR: f64 = TOP + 200.0;
        let (mut svg, top) = (Svg::default(), self.top());
        let x = |slice: usize| LEFT + WIDTH * slice as f64 / Load::SLICES as f64;
        let y = |tasks: f64| FLOOR - (FLOOR - TOP) * (tasks / top).min(1.0);
        let under = |values: &[f64]| {
            let steps = values.iter().enumerate().flat_map(|(at, value)| [(x(at), y(*value)), (x(at + 1), y(*value))]);
            [(LEFT, FLOOR)].into_iter().chain(steps).chain([(LEFT + WIDTH, FLOOR)]).collect::<Vec<_>>()
        };
        svg.title(&self.title, LEFT + WIDTH);
        svg.text((12.0, TOP - 16.0), "tasks running", GREY, "");
        svg.rect((LEFT, TOP), (WIDTH, FLOOR - TOP), ABSENT, "");
        svg.area(&under(&self.room), PAPER);
        draw_times(&mut svg, self.end, (LEFT, WIDTH), (TOP, FLOOR));
        for tasks in multiples(round_step((top / 5.0).max(1.0)), 0.0, top) {
            svg.line(&[(LEFT - 4.0, y(tasks)), (LEFT + WIDTH, y(tasks))], RULE, 1.0);
            svg.text((LEFT - 8.0, y(tasks) + 4.0), &tasks.to_string(), GREY, TO_THE_LEFT);
        }
        // From the top of the stack down, each over the last.
        for count in (1..=self.layers.len()).rev() {
            let height = |slice: usize| self.layers[..count].iter().map(|layer| layer.running[slice]).sum();
            svg.area(&under(&(0..Load::SLICES).map(height).collect::<Vec<f64>>()), color(count - 1).fill);
        }
        svg.line(&under(&self.room)[1..=2 * Load::SLICES], GREY, 1.0);
        for slice in (0..Load::SLICES).filter(|slice| self.has_failures[*slice]) {
            svg.rect((x(slice), TOP - 10.0), (3.0, 7.0), RED, "");
        }
        let mut keys: Vec<Key> =
            self.layers.iter().enumerate().map(|(at, it)| Key::new(&it.label, color(at).fill)).collect();
        keys.extend(self.has_failures.contains(&true).then(|| Key::new("a task failed", RED)));
        keys.extend(self.has_absences().then(|| Key::new("no executor", ABSENT)));
        let bottom = draw_keys(&mut svg, &keys, (LEFT, FLOOR + 42.0), WIDTH);
        svg.finish((LEFT + WIDTH + 32.0, bottom + 14.0), &self.title)
    }
}
