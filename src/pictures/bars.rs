//! Labelled bars: for pairs, and for a histogram.

use super::axis::number_ticks;
use super::svg::{CENTRED, CHAR, GREY, INK, PAPER, RED, RULE, Svg, TO_THE_LEFT};
use crate::typeset::{self, UnicodeWidthStr, padded, painted};

const LONGEST_LABEL: usize = 28;
const BLUE: &str = "#2563eb";
/// Under the title and the caption.
const TOP: f64 = 76.0;

#[derive(Clone, Default)]
pub struct Bars {
    /// A label, a value, and the value as text.
    pub bars: Vec<(String, f64, String)>,
    pub caption: String,
    /// What is plotted.
    pub title: String,
    /// What the labels are, and what the values are.
    pub axes: [String; 2],
    /// In a histogram, where each bar begins, and where the last one ends.
    pub edges: Vec<String>,
}

impl Bars {
    fn labels(&self, longest: usize) -> (Vec<String>, usize) {
        let labels: Vec<String> =
            self.bars.iter().map(|bar| typeset::fit(&typeset::visible(&bar.0), longest).into()).collect();
        let width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
        (labels, width)
    }

    /// Where zero lies on an axis from 0 to 1, and how much of that axis each value takes.
    fn scale(&self) -> (f64, impl Fn(f64) -> f64) {
        // Halved, so that the distance between the greatest Doubles is still one.
        let (low, high) =
            self.bars.iter().fold((0.0, 0.0), |(low, high), bar| ((bar.1 / 2.0).min(low), (bar.1 / 2.0).max(high)));
        let span = (high - low).max(f64::MIN_POSITIVE);
        (-low / span, move |value: f64| (value / 2.0).abs() / span)
    }

    pub(super) fn lines(&self, width: usize, has_color: bool) -> Vec<String> {
        let ((labels, label_width), (zero, share)) = (self.labels(LONGEST_LABEL.min(width / 3)), self.scale());
        let value_width = self.bars.iter().map(|bar| bar.2.width()).max().unwrap_or(0);
        let room = width.saturating_sub(label_width + value_width + 4).max(2);
        let left = (zero * room as f64).ceil() as usize;
        let line = |(label, (_, value, text)): (&String, &(String, f64, String))| {
            let below = if *value < 0.0 { ((share(*value) * room as f64).ceil() as usize).min(left) } else { 0 };
            let above = if *value > 0.0 { typeset::bar(share(*value), room) } else { String::new() };
            let (below, above) = (
                " ".repeat(left - below) + &painted(&"█".repeat(below), "31", has_color),
                painted(&above, "34", has_color),
            );
            format!("{} {text:>value_width$} {below}│{above}", padded(label, label_width))
        };
        let [of, values] = &self.axes;
        let title = typeset::fit(&typeset::visible(&format!("{}: {values} by {of}", self.title)), width).into_owned();
        let bars = labels.iter().zip(&self.bars).map(line);
        [painted(&title, "1", has_color)].into_iter().chain(bars).chain([typeset::wrap(&self.caption, width)]).collect()
    }

    pub(super) fn svg(&self) -> String {
        let mut svg = Svg::default();
        let size = if self.edges.is_empty() { self.draw_rows(&mut svg) } else { self.draw_columns(&mut svg) };
        svg.title(&self.title, size.0 - 24.0);
        svg.text((12.0, 40.0), &self.caption, GREY, "");
        svg.finish(size, &self.title)
    }

    /// Round values, each with its place on an axis from 0 to 1.
    fn ticks(&self) -> Vec<(f64, String)> {
        let (low, high) = self.bars.iter().fold((0.0, 0.0), |(low, high), bar| (bar.1.min(low), bar.1.max(high)));
        let (is_whole, (zero, share)) = (self.bars.iter().all(|bar| bar.1.fract() == 0.0), self.scale());
        let ticks = number_ticks(low, high, is_whole).into_iter();
        ticks.map(|(value, label)| (zero + share(value).copysign(value), label)).collect()
    }

    /// Gives the picture's size.
    fn draw_rows(&self, svg: &mut Svg) -> (f64, f64) {
        const WIDTH: f64 = 440.0;
        const ROW: f64 = 22.0;
        let ((labels, label_width), (zero, share)) = (self.labels(LONGEST_LABEL), self.scale());
        let heading = typeset::fit(&self.axes[0], LONGEST_LABEL);
        let left = 24.0 + CHAR * label_width.max(heading.width()) as f64;
        let (axis, floor) = (left + WIDTH * zero, TOP + ROW * self.bars.len() as f64);
        svg.text((left - 8.0, TOP - 8.0), &heading, GREY, TO_THE_LEFT);
        for (place, label) in self.ticks() {
            svg.line(&[(left + WIDTH * place, TOP - 2.0), (left + WIDTH * place, floor + 4.0)], RULE, 1.0);
            svg.text((left + WIDTH * place, floor + 17.0), &label, GREY, CENTRED);
        }
        for (row, (label, (_, value, text))) in labels.iter().zip(&self.bars).enumerate() {
            let (y, length) = (TOP + ROW * row as f64, WIDTH * share(*value));
            let (start, fill) = if *value < 0.0 { (axis - length, RED) } else { (axis, BLUE) };
            svg.text((left - 8.0, y + 14.0), label, INK, TO_THE_LEFT);
            svg.rect((start, y + 1.0), (length, ROW - 4.0), fill, "");
            svg.text((start + length + 6.0, y + 14.0), text, INK, "");
        }
        svg.line(&[(axis, TOP - 2.0), (axis, floor)], GREY, 1.0);
        svg.line(&[(left, floor), (left + WIDTH, floor)], GREY, 1.0);
        svg.text((left + WIDTH / 2.0, floor + 36.0), &typeset::fit(&self.axes[1], 60), GREY, CENTRED);
        (left + WIDTH + 160.0, floor + 50.0)
    }

    fn draw_columns(&self, svg: &mut Svg) -> (f64, f64) {
        const LEFT: f64 = 84.0;
        const WIDTH: f64 = 630.0;
        const FLOOR: f64 = TOP + 240.0;
        let (column, (_, share)) = (WIDTH / self.bars.len().max(1) as f64, self.scale());
        let y = |place: f64| FLOOR - (FLOOR - TOP - 8.0) * place;
        svg.text((LEFT - 8.0, TOP - 8.0), &self.axes[1], GREY, TO_THE_LEFT);
        for (place, label) in self.ticks() {
            svg.line(&[(LEFT - 4.0, y(place)), (LEFT + WIDTH, y(place))], RULE, 1.0);
            svg.text((LEFT - 8.0, y(place) + 4.0), &label, GREY, TO_THE_LEFT);
        }
        let has_values = self.bars.iter().all(|bar| CHAR * (bar.2.len() as f64) < column);
        for (at, (_, value, text)) in self.bars.iter().enumerate() {
            let (x, top) = (LEFT + column * at as f64, y(share(*value)));
            svg.rect((x, top), (column, FLOOR - top), BLUE, &format!("stroke=\"{PAPER}\""));
            if has_values && *value > 0.0 {
                svg.text((x + column / 2.0, top - 5.0), text, INK, CENTRED);
            }
        }
        let widest = self.edges.iter().map(String::len).max().unwrap_or(0);
        for (at, edge) in self.edges.iter().enumerate().step_by((CHAR * (widest + 2) as f64 / column).ceil() as usize) {
            let x = LEFT + column * at as f64;
            svg.line(&[(x, FLOOR), (x, FLOOR + 4.0)], GREY, 1.0);
            svg.text((x, FLOOR + 17.0), edge, GREY, CENTRED);
        }
        svg.line(&[(LEFT, TOP), (LEFT, FLOOR), (LEFT + WIDTH, FLOOR)], GREY, 1.0);
        svg.text((LEFT + WIDTH / 2.0, FLOOR + 36.0), &self.axes[0], GREY, CENTRED);
        (LEFT + WIDTH + 60.0, FLOOR + 50.0)
    }
}
