//! The few SVG shapes that the pictures use.

use super::MARKER;
use crate::typeset::{fit, markup, visible};

pub const INK: &str = "#1f2933";
pub const GREY: &str = "#6b7280";
pub const RED: &str = "#dc2626";
pub const ORANGE: &str = "#c2410c";
pub const PAPER: &str = "#ffffff";
pub const RULE: &str = "#d5dbe3";
/// Where there was no executor.
pub const ABSENT: &str = "#e5e7eb";
pub const CACHED: &str = "#dcfce7";
/// The width of one column of text, which is monospaced so that it can be fitted without a font.
pub const CHAR: f64 = 7.3;

#[derive(Default)]
pub struct Svg(String);

pub type Point = (f64, f64);

impl Svg {
    /// `style` is more attributes.
    pub fn rect(&mut self, (x, y): Point, (width, height): Point, fill: &str, style: &str) {
        self.0 += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{fill}\" {style}/>\n"
        );
    }

    pub fn text(&mut self, (x, y): Point, text: &str, color: &str, style: &str) {
        self.0 +=
            &format!("<text x=\"{x:.1}\" y=\"{y:.1}\" fill=\"{color}\" {style}>{}</text>\n", markup(&visible(text)));
    }

    /// At the top left of a picture that is `width` wide.
    pub fn title(&mut self, title: &str, width: f64) {
        self.text((12.0, 22.0), &fit(&visible(title), (width / CHAR) as usize), INK, BOLD);
    }

    pub fn area(&mut self, points: &[Point], fill: &str) {
        self.0 += &format!("<polygon points=\"{}\" fill=\"{fill}\"/>\n", listed(points));
    }

    /// Shapes that make one pale area, which is no darker where they overlap.
    pub fn pale(&mut self, draw: impl FnOnce(&mut Svg)) {
        self.0 += "<g opacity=\"0.13\">\n";
        draw(self);
        self.0 += "</g>\n";
    }

    pub fn line(&mut self, points: &[Point], color: &str, width: f64) {
        self.0 += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{color}\" stroke-width=\"{width}\" stroke-linejoin=\"round\"/>\n",
            listed(points)
        );
    }

    /// A line with a head at its end.
    pub fn arrow(&mut self, points: &[Point], color: &str, width: f64) {
        let [.., (x0, y0), (x, y)] = *points else { return };
        let length = (x - x0).hypot(y - y0).max(0.1);
        let (dx, dy) = (4.0 * (x - x0) / length, 4.0 * (y - y0) / length);
        self.line(&[&points[..points.len() - 1], &[(x - dx, y - dy)]].concat(), color, width);
        let head = [(x, y), (x - 2.0 * dx - dy, y - 2.0 * dy + dx), (x - 2.0 * dx + dy, y - 2.0 * dy - dx)];
        self.area(&head, color);
    }

    pub fn finish(self, (width, height): Point, title: &str) -> String {
        format!(
            "<!-- {MARKER} -->\n<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\" font-size=\"12\">\n\
             <title>{}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"{PAPER}\"/>\n{}</svg>\n",
            markup(&visible(title)),
            self.0
        )
    }
}

fn listed(points: &[Point]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

pub const BOLD: &str = "font-weight=\"bold\"";
pub const CENTRED: &str = "text-anchor=\"middle\"";
pub const TO_THE_LEFT: &str = "text-anchor=\"end\"";
