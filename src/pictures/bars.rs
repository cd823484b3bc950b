//! Labelled bars: for pairs, and for a histogram.

use super::svg::{CHAR, GREY, INK, RED, Svg, TO_THE_LEFT};
use crate::typeset::{self, UnicodeWidthStr, padded, painted};

const LONGEST_LABEL: usize = 28;

#[derive(Clone)]
pub struct Bars {
    /// A label, a value, and the value as text.
    pub bars: Vec<(String, f64, String)>,
    pub caption: String,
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
        labels.iter().zip(&self.bars).map(line).chain([typeset::wrap(&self.caption, width)]).collect()
    }

    pub(super) fn svg(&self) -> String {
        const WIDTH: f64 = 520.0;
        const ROW: f64 = 22.0;
        let (mut svg, (labels, label_width), (zero, share)) =
            (Svg::default(), self.labels(LONGEST_LABEL), self.scale());
        let left = 24.0 + CHAR * label_width as f64;
        let (axis, floor) = (left + WIDTH * zero, 12.0 + ROW * self.bars.len() as f64);
        for (row, (label, (_, value, text))) in labels.iter().zip(&self.bars).enumerate() {
            let (y, length) = (12.0 + ROW * row as f64, WIDTH * share(*value));
            let (start, fill) = if *value < 0.0 { (axis - length, RED) } else { (axis, "#2563eb") };
            svg.text((left - 8.0, y + 14.0), label, INK, TO_THE_LEFT);
            svg.rect((start, y + 1.0), (length, ROW - 4.0), fill, "");
            svg.text((start + length + 6.0, y + 14.0), text, GREY, "");
        }
        svg.line(&[(axis, 10.0), (axis, floor)], GREY, 1.0);
        svg.text((left, floor + 18.0), &self.caption, GREY, "");
        svg.finish((left + WIDTH + 160.0, floor + 30.0), &self.caption)
    }
}
