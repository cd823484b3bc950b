//! A small job with its rows in their partitions, and a line for each record that is shuffled.

mod drawing;
mod terminal;

use super::Stages;

/// Parents come before their children.
#[derive(Clone)]
pub struct Flow(pub Vec<FlowLayer>);

/// The rows of an RDD, or the records that its partitions were combined into.
#[derive(Clone)]
pub struct FlowLayer {
    pub name: String,
    pub operator: String,
    pub stages: Stages,
    /// The rows of each, as text.
    pub partitions: Vec<Vec<String>>,
    pub inputs: Vec<Inflow>,
    /// It is what a map side makes of its rows before it writes them.
    pub is_combined: bool,
}

#[derive(Clone)]
pub struct Inflow {
    pub layer: usize,
    pub links: Links,
}

#[derive(Clone)]
pub enum Links {
    Narrow(Vec<Read>),
    Shuffled(Vec<Crossing>),
}

/// A partition that reads a whole partition of its parent.
#[derive(Clone, Copy)]
pub struct Read {
    pub from: usize,
    pub to: usize,
}

/// One record on its way across a shuffle.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub from: usize,
    pub from_row: usize,
    pub to: usize,
    /// The first row that it leads to there, if it leads to any.
    pub to_row: Option<usize>,
}

impl FlowLayer {
    fn rows(&self) -> usize {
        self.partitions.iter().map(Vec::len).sum()
    }
}

impl Flow {
    /// "12 records", and what they were made from if they were combined.
    fn traffic(&self, from: usize) -> String {
        let layer = &self.0[from];
        let records = crate::data::text::counted(layer.rows(), "record");
        match layer.inputs.first().filter(|_| layer.is_combined) {
            Some(input) => format!("{records}, combined from {}", self.0[input.layer].rows()),
            None => records,
        }
    }
}
