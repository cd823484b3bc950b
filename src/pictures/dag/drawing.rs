//! The graph as SVG, from left to right. A deep one goes on in further bands, as text does in lines.

use super::Dag;
use super::boxes::{INSET, WIDTH};
use super::layout::{Layout, Occupant, Shape};
use crate::pictures::svg::{GREY, ORANGE, Point, RULE, Svg, TO_THE_LEFT};

const MARGIN: f64 = 16.0;
const GAP: f64 = 38.0;
/// So many columns can still be read on a slide.
const BAND_COLUMNS: usize = 5;
const BAND_SPACE: f64 = 44.0;
/// Beside the bands, for the names of the shuffles that go on from one to the next.
const LABEL_WIDTH: f64 = 84.0;

struct Page<'a> {
    dag: &'a Dag,
    shapes: Vec<Shape>,
    layout: Layout,
    band_columns: usize,
    /// What to add to a height in the layout, in each band.
    shifts: Vec<f64>,
    left: f64,
    floor: f64,
}

impl Dag {
    pub(in crate::pictures) fn svg(&self) -> String {
        let (mut svg, page) = (Svg::default(), Page::new(self));
        for (at, stage) in self.stages.iter().enumerate() {
            stage.draw(&mut svg, page.point(page.layout.depths[at], 0.0, page.layout.top(at)));
        }
        (1..page.layout.columns.len()).for_each(|column| page.draw_shuffles_into(&mut svg, column));
        let bottom = page.floor + 26.0;
        for (x, color, weight, label) in [(MARGIN, GREY, 1.2, "narrow"), (MARGIN + 110.0, ORANGE, 2.0, "shuffle")] {
            svg.arrow(&[(x, bottom), (x + 30.0, bottom)], color, weight);
            svg.text((x + 36.0, bottom + 4.0), label, color, "");
        }
        let width = 2.0 * page.left + page.band_columns as f64 * (WIDTH + GAP) - GAP;
        svg.finish((width, bottom + MARGIN), "Stages and their RDDs")
    }

    fn shapes(&self) -> Vec<Shape> {
        let mut shapes: Vec<Shape> = (self.stages.iter())
            .map(|stage| Shape {
                height: stage.height(),
                exit: stage.row_middle(stage.nodes.len() - 1),
                entries: Vec::new(),
            })
            .collect();
        for (from, readers) in self.shuffles() {
            for (to, row) in readers {
                shapes[to].entries.push((from, self.stages[to].row_middle(row)));
            }
        }
        shapes
    }
}

impl Page<'_> {
    fn new(dag: &Dag) -> Page<'_> {
        let shapes = dag.shapes();
        let layout = Layout::new(&shapes);
        let depth = layout.columns.len().max(1);
        let bands = depth.div_ceil(BAND_COLUMNS);
        // Labels take room, so bands are narrower than a graph that needs none.
        let band_columns = if bands == 1 { depth } else { depth.div_ceil(depth.div_ceil(BAND_COLUMNS - 1)) };
        let (mut shifts, mut floor) = (Vec::new(), MARGIN - BAND_SPACE);
        for band in layout.columns.chunks(band_columns) {
            let top = band.iter().flatten().map(|slot| slot.top).fold(f64::MAX, f64::min);
            let bottom = band.iter().flatten().map(|slot| slot.top + slot.height).fold(0.0, f64::max);
            shifts.push(floor + BAND_SPACE - top);
            floor += BAND_SPACE + bottom - top;
        }
        let left = if bands == 1 { MARGIN } else { MARGIN + LABEL_WIDTH + GAP / 2.0 };
        Page { dag, shapes, layout, band_columns, shifts, left, floor: floor.max(MARGIN) }
    }

    /// A place in a column, on the page.
    fn point(&self, column: usize, x: f64, y: f64) -> Point {
        (
            self.left + (column % self.band_columns) as f64 * (WIDTH + GAP) + x,
            self.shifts[column / self.band_columns] + y,
        )
    }

    fn draw_shuffles_into(&self, svg: &mut Svg, column: usize) {
        let starts_a_band = column.is_multiple_of(self.band_columns);
        let mut ends: Vec<End> = Vec::new();
        for slot in &self.layout.columns[column] {
            match slot.occupant {
                Occupant::Passing(writer) => ends.push(End { writer, y: slot.top, is_read: false }),
                Occupant::Box(at) => {
                    let entries = self.shapes[at].entries.iter();
                    ends.extend(entries.map(|(writer, entry)| End {
                        writer: *writer,
                        y: slot.top + entry,
                        is_read: true,
                    }));
                }
            }
        }
        // At a band's start each shuffle has a label, and those must not cover one another.
        let mut labels: Vec<(usize, f64)> = Vec::new();
        for End { writer, y, is_read } in ends {
            let from = self.layout.level(&self.shapes, writer, column - 1);
            let inset = if self.layout.depths[writer] + 1 == column { INSET } else { 0.0 };
            let (start, edge) = (self.point(column - 1, WIDTH - inset, from), self.point(column - 1, WIDTH, from));
            let mut line = vec![start, edge];
            if starts_a_band {
                if labels.iter().all(|label| label.0 != writer) {
                    labels.push((writer, labels.last().map_or(y, |last| y.max(last.1 + 15.0))));
                    let label_at = self.point(column, -GAP / 2.0 - 4.0, labels[labels.len() - 1].1 + 4.0);
                    let stub = (edge.0 + GAP / 2.0, edge.1);
                    svg.arrow(&[start, stub], ORANGE, 2.0);
                    svg.text((stub.0 + 4.0, stub.1 + 4.0), &format!("from {}", self.name(writer)), ORANGE, "");
                    svg.text(label_at, &format!("from {}", self.name(writer)), ORANGE, TO_THE_LEFT);
                }
                let level = labels.iter().find(|label| label.0 == writer).map_or(y, |label| label.1);
                line = vec![self.point(column, -GAP / 2.0, level)];
            }
            line.extend(bend(line[line.len() - 1], self.point(column, 0.0, y)));
            line.push(self.point(column, if is_read { INSET } else { WIDTH }, y));
            if is_read { svg.arrow(&line, ORANGE, 2.0) } else { svg.line(&line, ORANGE, 2.0) }
        }
        if starts_a_band {
            let top = self.layout.columns[column..].iter().take(self.band_columns).flatten().map(|slot| slot.top);
            let (left, y) = self.point(column, 0.0, top.fold(f64::MAX, f64::min) - BAND_SPACE / 2.0);
            svg.line(&[(left, y), (left + self.band_columns as f64 * (WIDTH + GAP) - GAP, y)], RULE, 1.0);
        }
    }

    fn name(&self, at: usize) -> usize {
        self.dag.stages[at].id
    }
}

/// Where a shuffle comes into a column: to be read there, or to pass.
struct End {
    writer: usize,
    y: f64,
    is_read: bool,
}

/// The points of a curve that leaves and arrives level.
fn bend(from: Point, to: Point) -> Vec<Point> {
    const STEPS: usize = 14;
    if (from.1 - to.1).abs() < 0.05 {
        return vec![to];
    }
    let point = |step: usize| {
        let t = step as f64 / STEPS as f64;
        let (across, down) = (t * (1.5 - 1.5 * t + t * t), t * t * (3.0 - 2.0 * t));
        (from.0 + (to.0 - from.0) * across, from.1 + (to.1 - from.1) * down)
    };
    (1..=STEPS).map(point).collect()
}
