//! Each partition, and a line to each that it reads: the textbook picture of narrow against wide.

use std::collections::{BTreeMap, BTreeSet};

use super::languages::{Cluster, Outline, OutlineNode};
use super::regions::{self, Direction, Patch, Stages};
use super::svg::{BOLD, CACHED, CENTRED, GREY, INK, ORANGE, PAPER, Svg};
use super::wires::Wires;
use crate::typeset::{self, UnicodeWidthStr, painted};

/// In columns of a terminal. SVG uses the same layout.
const CELL: usize = 4;
const LONGEST_LABEL: usize = 38;

/// Each row comes after those that it reads, and the last is the RDD asked for.
#[derive(Clone)]
pub struct PartitionGraph(pub Vec<PartitionRow>);

#[derive(Clone)]
pub struct PartitionRow {
    pub label: String,
    pub stages: Stages,
    pub is_cached: bool,
    /// For each partition: the row and partition of each that it reads, and whether by a shuffle.
    pub reads: Vec<Vec<(usize, usize, bool)>>,
}

struct Placed {
    layer: usize,
    left: usize,
    /// Where the room for its label ends.
    right: usize,
    label: String,
}

struct Edge {
    /// A column and a layer.
    from: [usize; 2],
    to: [usize; 2],
    rows: [usize; 2],
    is_wide: bool,
}

impl PartitionRow {
    /// For a terminal. If there is little room, the stage is kept and the rest is cut.
    fn label_with_stages(&self, room: usize) -> String {
        let stages = format!(" · {}", self.stages.title());
        let label = typeset::visible(&self.label);
        let label = typeset::fit(&label, room.saturating_sub(stages.width()).max(1));
        typeset::fit(&format!("{label}{stages}"), room).into()
    }

    /// For SVG, where it is as wide as the stages' title that may stand over it.
    fn plain_label(&self, room: usize) -> String {
        let label = typeset::visible(&self.label);
        typeset::padded(&label, label.width().min(room).max(self.stages.title().len()))
    }
}

impl PartitionGraph {
    /// A row stands in the layer above the highest one that reads it.
    fn place(&self, width: usize, label: fn(&PartitionRow, usize) -> String) -> Vec<Placed> {
        let mut heights = vec![0; self.0.len()];
        for (at, row) in self.0.iter().enumerate().rev() {
            row.reads
                .iter()
                .flatten()
                .for_each(|(parent, ..)| heights[*parent] = heights[*parent].max(heights[at] + 1));
        }
        let top = heights.iter().copied().max().unwrap_or(0);
        let in_layer = |height: usize| self.0.iter().zip(&heights).filter(move |row| *row.1 == height).map(|row| row.0);
        let room = |height| {
            width.saturating_sub(in_layer(height).map(|row| CELL * row.reads.len() + 1).sum())
                / in_layer(height).count()
        };
        let longest = (0..=top).map(room).min().unwrap_or(0).clamp(1, LONGEST_LABEL);
        let longest = self.0.iter().map(|row| label(row, longest).width()).max().unwrap_or(0);
        let mut ends = vec![0; top + 1];
        let mut placed: Vec<Placed> = Vec::new();
        for (row, height) in self.0.iter().zip(&heights) {
            let (layer, under) = (top - height, row.reads.iter().flatten().map(|read| placed[read.0].left).min());
            let left = ends[layer].max(under.unwrap_or(0));
            ends[layer] = left + CELL * row.reads.len() + longest + 1;
            placed.push(Placed { layer, left, right: ends[layer], label: label(row, longest) });
        }
        placed
    }

    fn edges(&self, placed: &[Placed]) -> Vec<Edge> {
        let at = |row: usize, partition: usize| [placed[row].left + CELL * partition + 1, placed[row].layer];
        let mut edges = Vec::new();
        for (to, row) in self.0.iter().enumerate() {
            for (partition, reads) in row.reads.iter().enumerate() {
                let edge = |&(from, read, is_wide): &(usize, usize, bool)| Edge {
                    from: at(from, read),
                    to: at(to, partition),
                    rows: [from, to],
                    is_wide,
                };
                edges.extend(reads.iter().map(edge));
            }
        }
        edges
    }

    pub(super) fn lines(&self, width: usize, has_color: bool) -> Vec<String> {
        let placed = self.place(width, PartitionRow::label_with_stages);
        let layers = placed.iter().map(|row| row.layer + 1).max().unwrap_or(0);
        let columns = placed
            .iter()
            .zip(&self.0)
            .map(|(at, row)| at.left + CELL * row.reads.len() + at.label.width())
            .max()
            .unwrap_or(0);
        // Each track joins some partitions to others. A shuffle's joins all of one row to all of another.
        let mut tracks: BTreeMap<(usize, bool, [usize; 2]), Vec<Edge>> = BTreeMap::new();
        for edge in self.edges(&placed) {
            let group = if edge.is_wide { edge.rows } else { [edge.to[0], 0] };
            tracks.entry((edge.to[1], edge.is_wide, group)).or_default().push(edge);
        }
        let is_slanted = |edges: &Vec<Edge>| edges.iter().any(|edge| edge.is_wide || edge.from[0] != edge.to[0]);
        let (mut tops, mut track_lines) = (vec![0], Vec::new());
        for layer in 1..layers {
            let mut line = tops[layer - 1] + 1;
            for (_, edges) in tracks.iter().filter(|(key, _)| key.0 == layer) {
                track_lines.push((line, edges));
                line += usize::from(is_slanted(edges));
            }
            tops.push(line.max(tops[layer - 1] + 2));
        }
        let mut wires = Wires::new(tops[layers - 1] + 1, columns + "shuffle".len() + 2);
        for (line, edges) in &track_lines {
            for Edge { from, to, is_wide, .. } in edges.iter() {
                let bend = if from[0] == to[0] && !is_wide { tops[to[1]] } else { *line };
                wires.down(from[0], tops[from[1]], bend);
                wires.across(bend, from[0], to[0]);
                wires.down(to[0], bend, tops[to[1]]);
            }
        }
        let mut lines: Vec<Vec<String>> =
            wires.glyphs().map(|line| line.into_iter().map(String::from).collect()).collect();
        for (line, edges) in track_lines.iter().filter(|(_, edges)| edges[0].is_wide) {
            let ends = || edges.iter().flat_map(|edge| [edge.from[0], edge.to[0]]);
            for cell in &mut lines[*line][ends().min().unwrap_or(0)..=ends().max().unwrap_or(0)] {
                *cell = painted(&cell.chars().map(doubled).collect::<String>(), "33", has_color);
            }
            let end = lines[*line].iter().rposition(|cell| cell != " ").unwrap_or(0);
            lines[*line].splice(end + 2.., [painted("shuffle: each reads from all", "33", has_color)]);
        }
        for (row, Placed { layer, left, label, .. }) in self.0.iter().zip(&placed) {
            let text = (0..row.reads.len()).map(|partition| format!("[{partition}] ")).collect::<String>() + label;
            let covered = &mut lines[tops[*layer]][*left..left + text.width()];
            covered.fill(String::new());
            covered[0] = painted(&text, "32", has_color && row.is_cached);
        }
        lines.iter().map(|line| line.concat()).collect()
    }

    pub(super) fn svg<'a>(&'a self) -> String {
        const COLUMN: f64 = 10.0;
        let (mut svg, placed) = (Svg::default(), self.place(usize::MAX, PartitionRow::plain_label));
        let point = |[column, layer]: [usize; 2]| (22.0 + column as f64 * COLUMN, 16.0 + layer as f64 * 84.0);
        let patch = |(row, at): (&'a PartitionRow, &Placed)| {
            let ((left, top), (right, _)) = (point([at.left, at.layer]), point([at.right, at.layer]));
            let narrow = row.reads.iter().flatten().filter(|read| !read.2).map(|read| read.0);
            let parents = narrow.collect::<BTreeSet<_>>().into_iter().collect();
            Patch {
                stages: &row.stages,
                top_left: (left - 13.0, top - 9.0),
                bottom_right: (right - 19.0, top + 35.0),
                parents,
            }
        };
        let patches: Vec<Patch> = self.0.iter().zip(&placed).map(patch).collect();
        regions::draw(&mut svg, &patches, Direction::Downwards);
        for Edge { from, to, is_wide, .. } in self.edges(&placed) {
            let ((x, y), (_, bend)) = (point(from), point([from[0], to[1] - 1]));
            svg.line(&[(x, y + 26.0), (x, bend + 26.0), point(to)], if is_wide { ORANGE } else { GREY }, 1.3);
        }
        let (mut right, mut bottom) = (230.0f64, 0.0f64);
        for ((row, Placed { layer, left, label, .. }), patch) in self.0.iter().zip(&placed).zip(&patches) {
            for partition in 0..row.reads.len() {
                let (x, y) = point([left + CELL * partition + 1, *layer]);
                svg.rect(
                    (x - 15.0, y),
                    (30.0, 26.0),
                    if row.is_cached { CACHED } else { PAPER },
                    &format!("rx=\"5\" stroke=\"{INK}\""),
                );
                svg.text((x, y + 17.0), &partition.to_string(), INK, CENTRED);
            }
            let (x, y) = point([left + CELL * row.reads.len(), *layer]);
            if patch.is_titled(&patches) {
                svg.text((x - 4.0, y + 9.0), &row.stages.title(), row.stages.color().fill, BOLD);
                svg.text((x - 4.0, y + 25.0), label.trim_end(), INK, "");
            } else {
                svg.text((x - 4.0, y + 17.0), label.trim_end(), INK, "");
            }
            (right, bottom) = (right.max(patch.bottom_right.0 + 9.0), bottom.max(y + 56.0));
        }
        for (x, color, label) in [(16.0, GREY, "narrow"), (120.0, ORANGE, "wide")] {
            svg.line(&[(x, bottom), (x + 26.0, bottom)], color, 1.3);
            svg.text((x + 32.0, bottom + 4.0), label, color, "");
        }
        svg.finish((right, bottom + 18.0), "Partitions and what each reads")
    }

    pub(super) fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        for (at, row) in self.0.iter().enumerate() {
            let node = |p: usize| OutlineNode {
                id: format!("r{at}_{p}"),
                lines: vec![p.to_string()],
                is_cached: row.is_cached,
                is_lost: false,
            };
            let nodes = (0..row.reads.len()).map(node).collect();
            outline.clusters.push(Cluster {
                title: vec![row.label.clone(), row.stages.title()],
                is_dashed: false,
                nodes,
            });
            for (p, reads) in row.reads.iter().enumerate() {
                outline.edges.extend(
                    reads.iter().map(|(from, read, wide)| (format!("r{from}_{read}"), format!("r{at}_{p}"), *wide)),
                );
            }
        }
        outline
    }
}

fn doubled(glyph: char) -> char {
    "─╭╮╰╯├┤┬┴┼".chars().zip("═╒╕╘╛╞╡╤╧╪".chars()).find(|pair| pair.0 == glyph).map_or(glyph, |pair| pair.1)
}
