//! Layers go from left to right by their depth, each with its partitions one under another.

use super::{Flow, FlowLayer, Links};
use crate::pictures::regions::{self, Direction, Patch};
use crate::pictures::stage_color;
use crate::pictures::svg::{BOLD, CENTRED, CHAR, GREY, INK, PAPER, Point, Svg};
use crate::typeset::{UnicodeWidthStr, fit, visible};

const MARGIN: f64 = 14.0;
/// Between a layer and the edge of its stage.
const PADDING: f64 = 8.0;
/// Room for the stage, the name and the operator.
const TITLE: f64 = 54.0;
const ROW: f64 = 17.0;
/// A partition's number stands in a band above its rows.
const BAND: f64 = 16.0;
const BETWEEN_PARTITIONS: f64 = 8.0;
const BETWEEN_LAYERS: f64 = 26.0;
const NARROW_GAP: f64 = 28.0;
const SHUFFLE_GAP: f64 = 120.0;
const MOST_CHARACTERS: usize = 34;

/// Where a layer is drawn.
#[derive(Clone, Default)]
struct Frame {
    left: f64,
    width: f64,
    top: f64,
    /// The top of each partition, and one more for the end of the last.
    edges: Vec<f64>,
}

impl Frame {
    fn row(&self, partition: usize, row: usize) -> f64 {
        self.edges[partition] + BAND + ROW * (row as f64 + 0.5) + 2.0
    }

    fn band(&self, partition: usize) -> f64 {
        self.edges[partition] + BAND / 2.0
    }

    fn right(&self) -> f64 {
        self.left + self.width
    }

    fn bottom(&self) -> f64 {
        self.edges.last().copied().unwrap_or(self.top)
    }
}

fn width_of(layer: &FlowLayer) -> f64 {
    let stages = layer.stages.title();
    let texts = layer.partitions.iter().flatten().chain([&layer.name, &layer.operator, &stages]);
    texts.map(|text| visible(text).width()).max().unwrap_or(0).clamp("partition 0".len(), MOST_CHARACTERS) as f64 * CHAR
        + 14.0
}

fn is_shuffled(layer: &FlowLayer) -> bool {
    layer.inputs.iter().any(|input| matches!(input.links, Links::Shuffled(_)))
}

/// An S-shaped line, level at both ends.
fn curve((x0, y0): Point, (x1, y1): Point) -> Vec<Point> {
    const PIECES: u8 = 20;
    let point = |piece: u8| {
        let along = f64::from(piece) / f64::from(PIECES);
        (x0 + (x1 - x0) * along, y0 + (y1 - y0) * along * along * (3.0 - 2.0 * along))
    };
    (0..=PIECES).map(point).collect()
}

impl Flow {
    /// Each layer stands as late as it can, so that few lines pass another layer.
    fn columns(&self) -> Vec<Vec<usize>> {
        let mut from_the_end = vec![0; self.0.len()];
        for (at, layer) in self.0.iter().enumerate().rev() {
            for input in &layer.inputs {
                from_the_end[input.layer] = from_the_end[input.layer].max(from_the_end[at] + 1);
            }
        }
        let column = |depth: usize| (0..self.0.len()).filter(|layer| from_the_end[*layer] == depth).collect();
        (0..=from_the_end.iter().copied().max().unwrap_or(0)).rev().map(column).collect()
    }

    fn frames(&self) -> Vec<Frame> {
        let (mut frames, mut right) = (vec![Frame::default(); self.0.len()], MARGIN - NARROW_GAP);
        let columns = self.columns();
        // The first layers of all columns start level, and so do the second.
        let mut tops = vec![MARGIN; self.0.len() + 1];
        for place in 0..self.0.len() {
            let layers = columns.iter().filter_map(|column| column.get(place));
            let tallest =
                layers.map(|layer| edges(&self.0[*layer], 0.0).last().copied().unwrap_or(0.0)).fold(0.0, f64::max);
            tops[place + 1] = tops[place] + tallest + BETWEEN_LAYERS;
        }
        for column in columns {
            let has_shuffle = column.iter().any(|layer| is_shuffled(&self.0[*layer]));
            let left = right + if has_shuffle { SHUFFLE_GAP } else { NARROW_GAP };
            let width = column.iter().map(|layer| width_of(&self.0[*layer])).fold(0.0, f64::max);
            for (layer, top) in column.into_iter().zip(&tops) {
                frames[layer] = Frame { left, width, top: *top, edges: edges(&self.0[layer], *top) };
            }
            right = left + width;
        }
        frames
    }

    pub(in crate::pictures) fn svg(&self) -> String {
        let (frames, mut svg) = (self.frames(), Svg::default());
        let bottom = frames.iter().map(Frame::bottom).fold(0.0, f64::max) + MARGIN / 2.0;
        let patches: Vec<Patch> = self.0.iter().zip(&frames).map(|(layer, frame)| patch(layer, frame)).collect();
        regions::draw(&mut svg, &patches, Direction::Rightwards);
        for (patch, frame) in patches.iter().zip(&frames).filter(|(patch, _)| patch.is_titled(&patches)) {
            svg.text((frame.left, frame.top + 10.0), &patch.stages.title(), patch.stages.color().fill, BOLD);
        }
        for (layer, frame) in self.0.iter().zip(&frames) {
            for input in &layer.inputs {
                let from = &frames[input.layer];
                draw_links(&mut svg, &input.links, from, frame);
                if matches!(input.links, Links::Shuffled(_)) {
                    // The lines of a lower layer rise, so its caption stands under them.
                    let y = if from.top > frame.top { from.bottom() - 28.0 } else { from.top + 24.0 };
                    let x = from.right() + SHUFFLE_GAP * if from.top > frame.top { 0.7 } else { 0.5 };
                    svg.text((x, y), "shuffle", INK, &format!("{CENTRED} {BOLD}"));
                    let records = crate::data::text::counted(self.0[input.layer].rows(), "record");
                    svg.text((x, y + 16.0), &records, INK, CENTRED);
                }
            }
        }
        for (layer, frame) in self.0.iter().zip(&frames) {
            draw_layer(&mut svg, layer, frame);
        }
        let width = frames.iter().map(Frame::right).fold(0.0, f64::max) + MARGIN;
        svg.finish((width, bottom), "the rows of a job, in their partitions")
    }
}

fn patch<'a>(layer: &'a FlowLayer, frame: &Frame) -> Patch<'a> {
    let narrow = layer.inputs.iter().filter(|input| matches!(input.links, Links::Narrow(_)));
    Patch {
        stages: &layer.stages,
        top_left: (frame.left - PADDING, frame.top - PADDING),
        bottom_right: (frame.right() + PADDING, frame.bottom()),
        parents: narrow.map(|input| input.layer).collect(),
    }
}

fn edges(layer: &FlowLayer, top: f64) -> Vec<f64> {
    let mut edges = vec![top + TITLE];
    for rows in &layer.partitions {
        edges.push(edges[edges.len() - 1] + BAND + ROW * rows.len() as f64 + 4.0 + BETWEEN_PARTITIONS);
    }
    edges
}

fn draw_links(svg: &mut Svg, links: &Links, from: &Frame, to: &Frame) {
    match links {
        Links::Narrow(reads) => {
            for read in reads {
                svg.arrow(&curve((from.right(), from.band(read.from)), (to.left, to.band(read.to))), GREY, 1.2);
            }
        }
        Links::Shuffled(crossings) => {
            for crossing in crossings {
                let start = (from.right(), from.row(crossing.from, crossing.from_row));
                let end = crossing.to_row.map_or(to.band(crossing.to), |row| to.row(crossing.to, row));
                svg.line(&curve(start, (to.left, end)), stage_color(crossing.to).fill, 1.4);
            }
        }
    }
}

fn draw_layer(svg: &mut Svg, layer: &FlowLayer, frame: &Frame) {
    let fitted = |text: &str| fit(&visible(text), MOST_CHARACTERS).into_owned();
    svg.text((frame.left, frame.top + 28.0), &fitted(&layer.name), INK, BOLD);
    svg.text((frame.left, frame.top + 44.0), &fitted(&layer.operator), GREY, "");
    for (partition, rows) in layer.partitions.iter().enumerate() {
        let (top, color) =
            (frame.edges[partition], if is_shuffled(layer) { stage_color(partition).fill } else { GREY });
        let height = frame.edges[partition + 1] - top - BETWEEN_PARTITIONS;
        let dashes = if layer.is_combined { " stroke-dasharray=\"4 3\"" } else { "" };
        svg.rect((frame.left, top), (frame.width, height), PAPER, &format!("stroke=\"{color}\"{dashes}"));
        svg.rect((frame.left, top), (frame.width, BAND), color, "");
        svg.text((frame.left + 7.0, top + 12.0), &format!("partition {partition}"), PAPER, "");
        for (row, text) in rows.iter().enumerate() {
            svg.text((frame.left + 7.0, frame.row(partition, row) + 4.0), &fitted(text), INK, "");
        }
    }
}
