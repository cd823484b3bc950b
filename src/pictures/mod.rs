//! Pictures of plain data, for a terminal and as SVG. Graphs can also be DOT or Mermaid.

mod axis;
mod bars;
mod dag;
mod flow;
mod heat;
mod languages;
mod legend;
mod load;
mod partitions;
mod query;
mod regions;
mod svg;
mod timeline;
mod wires;

pub use axis::round_step;
pub use bars::Bars;
pub use dag::{Dag, Link, Node, StageBox};
pub use flow::{Crossing, Flow, FlowLayer, Inflow, Links, Read};
pub use heat::Heat;
pub use languages::Language;
pub use load::{Layer, Load};
pub use partitions::{PartitionGraph, PartitionRow};
pub use query::{PlanBox, PlanLine, QueryPlan};
pub use regions::Stages;
pub use timeline::{Lane, TaskBar, Timeline};

/// Stands in a comment at the top of each file drawn, so that it is known as one that may be replaced.
pub const MARKER: &str = "Drawn by rddsh.";

#[derive(Clone)]
pub enum Picture {
    Dag(Dag),
    Partitions(PartitionGraph),
    Flow(Flow),
    Query(QueryPlan),
    Timeline(Timeline),
    Load(Load),
    Heat(Heat),
    Bars(Bars),
}

impl Picture {
    pub fn text(&self, width: usize, has_color: bool) -> String {
        let width = width.clamp(40, 120);
        let lines = match self {
            Picture::Dag(dag) => dag.lines(width, has_color),
            Picture::Partitions(graph) => graph.lines(width, has_color),
            Picture::Flow(flow) => flow.lines(width, has_color),
            Picture::Query(plan) => plan.lines(width, has_color),
            Picture::Timeline(timeline) => timeline.lines(width, has_color),
            Picture::Load(load) => load.lines(width, has_color),
            Picture::Heat(heat) => heat.lines(width, has_color),
            Picture::Bars(bars) => bars.lines(width, has_color),
        };
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }

    pub fn svg(&self) -> String {
        match self {
            Picture::Dag(dag) => dag.svg(),
            Picture::Partitions(graph) => graph.svg(),
            Picture::Flow(flow) => flow.svg(),
            Picture::Query(plan) => plan.svg(),
            Picture::Timeline(timeline) => timeline.svg(),
            Picture::Load(load) => load.svg(),
            Picture::Heat(heat) => heat.svg(),
            Picture::Bars(bars) => bars.svg(),
        }
    }

    /// Nothing, if it is not a graph.
    pub fn written_in(&self, language: Language) -> Option<String> {
        match self {
            Picture::Dag(dag) => Some(language.write(&dag.outline())),
            Picture::Partitions(graph) => Some(language.write(&graph.outline())),
            _ => None,
        }
    }
}

/// In a terminal, and in SVG.
#[derive(Clone, Copy)]
struct Color {
    rendition: &'static str,
    fill: &'static str,
}

/// Neighbours differ in both hue and lightness, white text can be read on each, and none is a failure's red.
const COLORS: [Color; 10] = [
    Color { rendition: "34", fill: "#2563eb" },
    Color { rendition: "33", fill: "#b7791f" },
    Color { rendition: "32", fill: "#15803d" },
    Color { rendition: "35", fill: "#a21caf" },
    Color { rendition: "36", fill: "#0891b2" },
    Color { rendition: "93", fill: "#713f12" },
    Color { rendition: "95", fill: "#db5a9b" },
    Color { rendition: "94", fill: "#1e2a78" },
    Color { rendition: "92", fill: "#6b8e12" },
    Color { rendition: "96", fill: "#8b6cf0" },
];

/// A stage has the same colour in every picture, unless a timeline needs it for another.
fn stage_color(stage: usize) -> Color {
    COLORS[stage % COLORS.len()]
}
