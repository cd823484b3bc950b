//! Pictures of plain data, for a terminal and as SVG. Graphs can also be DOT or Mermaid.

mod bars;
mod dag;
mod heat;
mod languages;
mod partitions;
mod svg;
mod timeline;
mod wires;

pub use bars::Bars;
pub use dag::{Dag, Link, Node, StageBox};
pub use heat::Heat;
pub use languages::Language;
pub use partitions::{PartitionGraph, PartitionRow};
pub use timeline::{TaskBar, Timeline};

/// Stands in a comment at the top of each file drawn, so that it is known as one that may be replaced.
pub const MARKER: &str = "Drawn by rddsh.";

#[derive(Clone)]
pub enum Picture {
    Dag(Dag),
    Partitions(PartitionGraph),
    Timeline(Timeline),
    Heat(Heat),
    Bars(Bars),
}

impl Picture {
    pub fn text(&self, width: usize, has_color: bool) -> String {
        let width = width.clamp(40, 120);
        let lines = match self {
            Picture::Dag(dag) => dag.lines(width, has_color),
            Picture::Partitions(graph) => graph.lines(width, has_color),
            Picture::Timeline(timeline) => timeline.lines(width, has_color),
            Picture::Heat(heat) => heat.lines(width, has_color),
            Picture::Bars(bars) => bars.lines(width, has_color),
        };
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }

    pub fn svg(&self) -> String {
        match self {
            Picture::Dag(dag) => dag.svg(),
            Picture::Partitions(graph) => graph.svg(),
            Picture::Timeline(timeline) => timeline.svg(),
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

/// A stage has the same colour in every picture: in a terminal, and in SVG.
fn stage_color(stage: usize) -> (&'static str, &'static str) {
    [("34", "#2563eb"), ("32", "#15803d"), ("35", "#a21caf"), ("36", "#0e7490"), ("33", "#a16207")][stage % 5]
}
