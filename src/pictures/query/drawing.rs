//! The plan as SVG: one column of boxes, with the shuffles between them as wires on the left.

use super::{COLUMNS, MAX_DEPTH, PlanBox, PlanLine, QueryPlan};
use crate::pictures::stage_color;
use crate::pictures::svg::{BOLD, CHAR, GREY, INK, ORANGE, Point, RED, Svg, TO_THE_LEFT};
use crate::typeset::{UnicodeWidthStr, fit, visible};

const WIDTH: f64 = 710.0;
const MARGIN: f64 = 12.0;
const TOP: f64 = 38.0;
const HEADING: f64 = 26.0;
const LINE: f64 = 18.0;
const GAP: f64 = 12.0;
const INDENT: f64 = 16.0;
/// Between wires, which come closer where there are more than fit in the gutter.
const LANE: f64 = 11.0;
const MAX_GUTTER: f64 = 280.0;
const COSTLY: &str = "#fee2e2";

/// From a box's last line to those that read it.
struct Wire {
    start: f64,
    ends: Vec<f64>,
    color: &'static str,
    lane: usize,
}

impl PlanBox {
    fn height(&self) -> f64 {
        HEADING + LINE * (self.lines.len() + usize::from(self.exit.is_some())) as f64 + 6.0
    }

    fn color(&self) -> &'static str {
        self.stage.map_or(GREY, |stage| stage_color(stage).fill)
    }
}

/// From the top of its box.
fn middle_of_line(at: usize) -> f64 {
    HEADING + LINE * (at as f64 + 0.5)
}

impl QueryPlan {
    pub(in crate::pictures) fn svg(&self) -> String {
        let mut tops = vec![TOP];
        self.boxes.iter().for_each(|drawn| tops.push(tops[tops.len() - 1] + drawn.height() + GAP));
        let wires = self.wires(&tops);
        let lanes = wires.iter().map(|wire| wire.lane + 1).max().unwrap_or(0) as f64;
        let lane = LANE.min(MAX_GUTTER / lanes.max(1.0));
        let left = MARGIN + lanes * lane + 10.0;
        let (mut svg, columns) = (Svg::default(), self.columns());
        svg.title(&self.title, left + WIDTH - MARGIN);
        for (drawn, top) in self.boxes.iter().zip(&tops) {
            draw_box(&mut svg, drawn, (left, *top), &columns);
        }
        for wire in &wires {
            let x = left - 10.0 - lane * (wire.lane as f64 + 0.5);
            for end in &wire.ends {
                svg.arrow(&[(left, wire.start), (x, wire.start), (x, *end), (left + 6.0, *end)], wire.color, 1.6);
            }
        }
        let bottom = tops[self.boxes.len()];
        svg.rect((left, bottom), (12.0, 12.0), COSTLY, &format!("stroke=\"{RED}\""));
        svg.text((left + 18.0, bottom + 10.0), "costly · an operator's time is summed over its tasks", GREY, "");
        svg.finish((left + WIDTH + MARGIN, bottom + 12.0 + MARGIN), &self.title)
    }

    /// The shortest run nearest to the boxes.
    fn wires(&self, tops: &[f64]) -> Vec<Wire> {
        let wire = |(drawn, top): (&PlanBox, &f64)| Wire {
            start: top + middle_of_line(drawn.lines.len()),
            ends: Vec::new(),
            color: drawn.color(),
            lane: 0,
        };
        let mut wires: Vec<Wire> = self.boxes.iter().zip(tops).map(wire).collect();
        for (drawn, top) in self.boxes.iter().zip(tops) {
            for (at, from) in drawn.lines.iter().enumerate().filter_map(|(at, line)| Some((at, line.from?))) {
                wires[from].ends.push(top + middle_of_line(at));
            }
        }
        wires.retain(|wire| !wire.ends.is_empty());
        let end = |wire: &Wire| wire.ends[wire.ends.len() - 1];
        wires.sort_by(|a, b| (end(a) - a.start).total_cmp(&(end(b) - b.start)));
        let mut lanes: Vec<Vec<(f64, f64)>> = Vec::new();
        for wire in &mut wires {
            let (from, to) = (wire.start, end(wire));
            let is_clear = |lane: &Vec<(f64, f64)>| lane.iter().all(|(start, end)| *end < from || to < *start);
            wire.lane = lanes.iter().position(is_clear).unwrap_or(lanes.len());
            lanes.resize(lanes.len().max(wire.lane + 1), Vec::new());
            lanes[wire.lane].push((from, to));
        }
        wires
    }
}

fn draw_box(svg: &mut Svg, drawn: &PlanBox, (left, top): Point, columns: &[(usize, usize)]) {
    let (color, weight) = (drawn.color(), if drawn.is_costly { 3.0 } else { 1.2 });
    let style = format!("rx=\"8\" fill-opacity=\"0.05\" stroke=\"{color}\" stroke-width=\"{weight}\"");
    svg.rect((left, top), (WIDTH, drawn.height()), color, &style);
    // Each column's right edge.
    let (mut edges, mut free) = (Vec::new(), left + WIDTH - MARGIN);
    for (column, width) in columns.iter().rev() {
        edges.push((*column, free));
        svg.text((free, top + 18.0), COLUMNS[*column], GREY, TO_THE_LEFT);
        free -= CHAR * (*width + 2) as f64;
    }
    let start = left + MARGIN;
    svg.text((start, top + 18.0), &fit(&drawn.title, ((free - start) / CHAR) as usize), color, BOLD);
    for (at, line) in drawn.lines.iter().enumerate() {
        let middle = top + middle_of_line(at);
        if line.is_costly {
            svg.rect((left + 4.0, middle - LINE / 2.0), (WIDTH - 8.0, LINE), COSTLY, "");
        }
        draw_label(svg, line, (start, middle), free);
        for (column, edge) in edges.iter().filter(|(column, _)| !line.figures[*column].is_empty()) {
            svg.text(
                (*edge, middle + 4.0),
                &line.figures[*column],
                if line.is_costly { RED } else { INK },
                TO_THE_LEFT,
            );
        }
    }
    if let Some(exit) = &drawn.exit {
        let text = fit(&visible(exit).replace('`', ""), (WIDTH / CHAR) as usize - 3).into_owned();
        svg.text((start, top + middle_of_line(drawn.lines.len()) + 4.0), &text, ORANGE, BOLD);
    }
}

fn draw_label(svg: &mut Svg, line: &PlanLine, (start, middle): Point, end: f64) {
    let depth = line.depth.min(MAX_DEPTH);
    for level in 1..=depth {
        let (x, bottom) = (start + INDENT * level as f64 - 10.0, middle + LINE / 2.0);
        if level == depth && line.starts_a_branch {
            svg.line(&[(x + 6.0, middle), (x, middle), (x, bottom)], GREY, 1.0);
        } else {
            svg.line(&[(x, bottom - LINE), (x, bottom)], GREY, 1.0);
        }
    }
    let x = start + INDENT * depth as f64;
    let room = ((end - x) / CHAR) as usize;
    let name = fit(&line.name(), room).into_owned();
    let (color, style) = match line {
        PlanLine { is_costly: true, .. } => (RED, BOLD),
        PlanLine { from: Some(_), .. } => (GREY, ""),
        _ => (INK, ""),
    };
    svg.text((x, middle + 4.0), &name, color, style);
    let taken = name.width() + 1;
    if !line.subject.is_empty() && taken + 3 < room {
        svg.text((x + CHAR * taken as f64, middle + 4.0), &fit(&visible(&line.subject), room - taken), GREY, "");
    }
}
