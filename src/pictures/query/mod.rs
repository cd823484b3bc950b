//! A query's plan: a box for each stage, in the order in which rows flow, with a line for each operator.

mod drawing;
mod terminal;

use crate::typeset::{UnicodeWidthStr, visible};

const COLUMNS: [&str; 4] = ["rows", "bytes", "time", "spill"];
/// Deeper branches are indented no further.
const MAX_DEPTH: usize = 5;

#[derive(Clone)]
pub struct QueryPlan {
    pub title: String,
    /// Each after those that it reads.
    pub boxes: Vec<PlanBox>,
}

#[derive(Clone)]
pub struct PlanBox {
    pub title: String,
    /// Its first stage, if it ran in any.
    pub stage: Option<usize>,
    pub is_costly: bool,
    pub lines: Vec<PlanLine>,
    /// Where its rows go, and why.
    pub exit: Option<String>,
}

/// An operator, or the rows that come from another box.
#[derive(Clone, Default)]
pub struct PlanLine {
    /// A join's second input is indented, above the join.
    pub depth: usize,
    pub starts_a_branch: bool,
    pub name: String,
    pub subject: String,
    /// One for each of the columns.
    pub figures: [String; 4],
    pub is_costly: bool,
    /// The place of the box whose rows these are.
    pub from: Option<usize>,
}

impl PlanLine {
    fn indent(&self) -> String {
        let mark = if self.starts_a_branch { "┌ " } else { "│ " };
        if self.depth == 0 { String::new() } else { "│ ".repeat(self.depth.min(MAX_DEPTH) - 1) + mark }
    }

    fn name(&self) -> String {
        visible(&self.name).into_owned()
    }
}

impl QueryPlan {
    /// The columns that have figures, with their widths.
    fn columns(&self) -> Vec<(usize, usize)> {
        let widest = |at: usize| self.boxes.iter().flat_map(|it| &it.lines).map(|line| line.figures[at].width()).max();
        let column = |at: usize| Some((at, widest(at).filter(|width| *width > 0)?.max(COLUMNS[at].len())));
        (0..COLUMNS.len()).filter_map(column).collect()
    }
}
