//! One stage as an SVG box, with its RDDs one under another.

use super::{Node, StageBox};
use crate::data::text::counted;
use crate::pictures::stage_color;
use crate::pictures::svg::{BOLD, CACHED, CENTRED, CHAR, GREY, INK, PAPER, Point, RED, Svg};
use crate::typeset::{fit, fit_name, visible, wrap};

pub const WIDTH: f64 = 224.0;
/// Between a box's side and its nodes'.
pub const INSET: f64 = 17.0;
const HEADING: f64 = 32.0;
const LINE: f64 = 15.0;
/// Between nodes, for an arrow.
const SPACE: f64 = 16.0;
const NOTE_COLUMNS: usize = ((WIDTH - 16.0) / CHAR) as usize;
const NODE_COLUMNS: usize = ((WIDTH - 2.0 * INSET - 6.0) / CHAR) as usize;
const GREEN: &str = "#15803d";

/// Each with its colour, unless that is the stage's ink.
fn node_lines(node: &Node) -> Vec<(String, Option<&'static str>)> {
    let name = visible(&node.name);
    if node.rdds.is_empty() || node.operator == "⋮" {
        return wrap(&name, NODE_COLUMNS).lines().map(|line| (line.into(), None)).collect();
    }
    let (ids, size) = (format!(" [{}]", node.ids()), counted(node.partitions, "part"));
    let operator = fit(&visible(&node.operator), NODE_COLUMNS.saturating_sub(ids.len())).into_owned();
    let mut lines = vec![(operator + &ids, None)];
    let together = if name.is_empty() { size.clone() } else { format!("{name} · {size}") };
    if fit(&together, NODE_COLUMNS) == together {
        lines.push((together, Some(GREY)));
    } else {
        lines.extend([(fit_name(&name, NODE_COLUMNS).into(), Some(GREY)), (size, Some(GREY))]);
    }
    lines.extend(node.cached.clone().map(|cached| (cached, Some(GREEN))));
    lines.extend(node.lost.clone().map(|lost| (lost, Some(RED))));
    lines
}

fn node_height(node: &Node) -> f64 {
    8.0 + LINE * node_lines(node).len() as f64
}

fn draw_node(svg: &mut Svg, node: &Node, (x, y): Point, ink: &str) {
    let (edge, weight) = if node.lost.is_some() { (RED, 2) } else { (GREY, 1) };
    let fill = if node.cached.is_some() { CACHED } else { PAPER };
    let size = (WIDTH - 2.0 * INSET, node_height(node));
    svg.rect((x, y), size, fill, &format!("rx=\"6\" stroke=\"{edge}\" stroke-width=\"{weight}\""));
    for (at, (line, color)) in node_lines(node).iter().enumerate() {
        svg.text(
            (x + size.0 / 2.0, y + 15.5 + at as f64 * LINE),
            &fit(line, NODE_COLUMNS),
            color.unwrap_or(ink),
            CENTRED,
        );
    }
}

impl StageBox {
    fn note_lines(&self) -> Vec<String> {
        let wrapped: Vec<String> =
            self.notes.iter().map(|note| wrap(&visible(note).replace('`', ""), NOTE_COLUMNS)).collect();
        wrapped.iter().flat_map(|note| note.lines()).map(|line| fit_name(line, NOTE_COLUMNS).into()).collect()
    }

    /// From the top of the box.
    fn row_top(&self, row: usize) -> f64 {
        HEADING + self.nodes[..row].iter().map(|node| node_height(node) + SPACE).sum::<f64>()
    }

    pub(super) fn row_middle(&self, row: usize) -> f64 {
        self.row_top(row) + node_height(&self.nodes[row]) / 2.0
    }

    pub(super) fn height(&self) -> f64 {
        self.row_top(self.nodes.len()) + self.note_lines().len() as f64 * LINE - 2.0
    }

    pub(super) fn draw(&self, svg: &mut Svg, (left, top): Point) {
        let (color, ink, dashes) =
            if self.is_skipped { (GREY, GREY, "6 4") } else { (stage_color(self.id).fill, INK, "none") };
        let edge = format!("rx=\"10\" stroke=\"{color}\" stroke-width=\"1.5\" stroke-dasharray=\"{dashes}\"");
        let size = (WIDTH, self.height());
        // A box that stands for several is the top of a pile.
        if self.last_id > self.id {
            [8.0, 4.0, 0.0].into_iter().for_each(|by| svg.rect((left + by, top + by), size, PAPER, &edge));
        }
        svg.rect((left, top), size, color, &format!("fill-opacity=\"0.06\" {edge}"));
        svg.text((left + 10.0, top + 21.0), &fit(&self.title, NOTE_COLUMNS), color, BOLD);
        for (row, node) in self.nodes.iter().enumerate() {
            let y = top + self.row_top(row);
            draw_node(svg, node, (left + INSET, y), ink);
            for parent in self.parent_rows(row) {
                let (middle, right) = (left + WIDTH / 2.0, left + WIDTH - INSET);
                let (above, side) = (top + self.row_middle(parent), right + 9.0 + 2.5 * (parent % 3) as f64);
                if parent + 1 == row {
                    svg.arrow(&[(middle, y - SPACE), (middle, y)], GREY, 1.2);
                } else {
                    svg.arrow(&[(right, above), (side, above), (side, y + 9.0), (right, y + 9.0)], GREY, 1.2);
                }
            }
        }
        for (line, note) in self.note_lines().iter().enumerate() {
            svg.text((left + 10.0, top + self.row_top(self.nodes.len()) + 2.0 + line as f64 * LINE), note, GREY, "");
        }
    }
}
