//! Layers go down the screen, with their partitions side by side. A record's line runs right, to
//! the lane that drops into its partition.

use super::{Crossing, Flow, FlowLayer, Links};
use crate::pictures::{Stages, stage_color};
use crate::typeset::{UnicodeWidthStr, fit, padded, painted, visible};

/// The most and the least that the left margin takes. It holds titles and shuffled records.
const WIDEST_MARGIN: usize = 28;
const NARROWEST_MARGIN: usize = 14;
const NARROWEST_COLUMN: usize = 4;
/// A record's partition, and the start of its line.
const AROUND_A_RECORD: usize = 7;

struct Layout {
    margin: usize,
    /// Of each partition of one layer, with its left border.
    columns: Vec<usize>,
    has_color: bool,
}

impl Flow {
    pub(in crate::pictures) fn lines(&self, width: usize, has_color: bool) -> Vec<String> {
        let (mut lines, mut last_drawn) = (Vec::new(), None);
        for (at, layer) in self.0.iter().enumerate().filter(|(_, layer)| !layer.is_combined) {
            let layout = self.layout(layer, width, has_color);
            let mut lanes = vec![false; layer.partitions.len()];
            let mut sources = Vec::new();
            for input in &layer.inputs {
                match &input.links {
                    Links::Shuffled(crossings) => {
                        lines.extend(self.shuffle(input.layer, crossings, &mut lanes, &layout, width));
                    }
                    Links::Narrow(_) if last_drawn == Some(input.layer) && layer.inputs.len() == 1 => {}
                    Links::Narrow(_) => sources.push(self.title(input.layer)),
                }
            }
            if lanes.contains(&true) || last_drawn.is_none_or(|last: usize| self.0[last].stages != layer.stages) {
                lines.push(layout.lanes(&layout.rule(&layer.stages), &lanes, '▼'));
            }
            lines.extend(layout.table(layer, &sources));
            last_drawn = Some(at);
        }
        lines
    }

    fn title(&self, layer: usize) -> &str {
        let layer = &self.0[layer];
        match layer.inputs.first() {
            Some(input) if layer.is_combined => self.title(input.layer),
            _ if layer.name.is_empty() => &layer.operator,
            _ => &layer.name,
        }
    }

    fn layout(&self, layer: &FlowLayer, width: usize, has_color: bool) -> Layout {
        let widest = |layer: &FlowLayer| layer.partitions.iter().flatten().map(|row| row.width()).max().unwrap_or(0);
        let inputs = self.0.iter().flat_map(|layer| &layer.inputs);
        let shuffled = inputs.filter(|input| matches!(input.links, Links::Shuffled(_)));
        let records = shuffled.map(|input| widest(&self.0[input.layer]) + AROUND_A_RECORD);
        let titles = self.0.iter().map(|layer| layer.name.width().max(layer.operator.width()) + 1);
        let margin = records.chain(titles).max().unwrap_or(0).clamp(NARROWEST_MARGIN, WIDEST_MARGIN).min(width / 3);
        let partitions = self.0.iter().map(|layer| layer.partitions.len()).max().unwrap_or(1).max(1);
        let (room, even) = (width - margin - 1, self.0.iter().map(widest).max().unwrap_or(0).max(4) + 3);
        if even * partitions <= room {
            return Layout { margin, columns: vec![even; layer.partitions.len()], has_color };
        }
        // With too little room to line the layers up, each partition takes what it needs, and the widest are cut.
        let needed =
            |rows: &Vec<String>| (rows.iter().map(|row| row.width()).max().unwrap_or(0) + 3).max(NARROWEST_COLUMN);
        let within = |most: usize| layer.partitions.iter().map(|rows| needed(rows).min(most)).collect::<Vec<_>>();
        let most = (NARROWEST_COLUMN..=room).rfind(|most| within(*most).iter().sum::<usize>() <= room);
        Layout { margin, columns: within(most.unwrap_or(NARROWEST_COLUMN)), has_color }
    }

    fn shuffle(
        &self,
        from: usize,
        crossings: &[Crossing],
        lanes: &mut [bool],
        layout: &Layout,
        width: usize,
    ) -> Vec<String> {
        let heading = format!("shuffle of {}: {}", visible(self.title(from)), self.traffic(from));
        let heading = painted(&fit(&heading, width), "1", layout.has_color);
        let mut lines = vec![layout.lanes("", lanes, '│'), heading];
        for crossing in crossings {
            let partition = if crossing.from_row == 0 { crossing.from.to_string() } else { String::new() };
            let record = visible(&self.0[from].partitions[crossing.from][crossing.from_row]);
            let record = format!(" {partition:1}  {} ", fit(&record, layout.margin - AROUND_A_RECORD + 1));
            lines.push(layout.crossing(&record, crossing.to, lanes));
            lanes[crossing.to] = true;
        }
        lines
    }
}

impl Layout {
    fn lane(&self, partition: usize) -> usize {
        self.margin + self.columns[..partition].iter().sum::<usize>() + 2
    }

    /// The line that starts a stage. It ends before the first lane.
    fn rule(&self, stages: &Stages) -> String {
        let (title, width) = (format!("━━ {} ", stages.title()), self.margin);
        painted(&format!("{:━<width$}", fit(&title, width)), stages.color().rendition, self.has_color)
    }

    fn paint(&self, text: &str, partition: usize) -> String {
        painted(text, stage_color(partition).rendition, self.has_color)
    }

    /// `start`, and then a mark in each open lane that lies right of it.
    fn lanes(&self, start: &str, lanes: &[bool], mark: char) -> String {
        let (mut line, mut used) = (start.to_string(), crate::typeset::unpainted(start).width());
        for partition in (0..lanes.len()).filter(|partition| lanes[*partition]) {
            if let Some(gap) = self.lane(partition).checked_sub(used) {
                line += &format!("{:gap$}{}", "", self.paint(&mark.to_string(), partition));
                used += gap + 1;
            }
        }
        line
    }

    /// The line goes over the lanes on its way, so only its end joins one.
    fn crossing(&self, record: &str, to: usize, lanes: &[bool]) -> String {
        let wire = "─".repeat(self.lane(to) - record.width()) + if lanes[to] { "┤" } else { "┐" };
        self.lanes(&format!("{record}{}", self.paint(&wire, to)), lanes, '│')
    }

    fn table(&self, layer: &FlowLayer, sources: &[&str]) -> Vec<String> {
        let mut titles: Vec<String> =
            [&layer.name, &layer.operator].into_iter().filter(|title| !title.is_empty()).cloned().collect();
        if !sources.is_empty() {
            titles.push(format!("of {}", sources.join(", ")));
        }
        let across = |between: &str, cell: &dyn Fn(usize, usize) -> String| {
            let cells = self.columns.iter().enumerate().map(|(partition, width)| cell(partition, width - 1));
            cells.collect::<Vec<_>>().join(between)
        };
        let mut rows = vec![format!("┌{}┐", across("┬", &|at, width| format!("{:─<width$}", format!(" {at} "))))];
        for row in 0..layer.partitions.iter().map(Vec::len).max().unwrap_or(0).max(1) {
            let cell = |partition: usize, width: usize| {
                let text = visible(layer.partitions[partition].get(row).map_or("", String::as_str));
                padded(&format!(" {}", fit(&text, width - 1)), width)
            };
            rows.push(format!("│{}│", across("│", &cell)));
        }
        rows.push(format!("└{}┘", across("┴", &|_, width| "─".repeat(width))));
        let line = |(at, row): (usize, String)| {
            let title = visible(titles.get(at).map_or("", String::as_str));
            let title = padded(&fit(&title, self.margin - 1), self.margin);
            painted(&title, if at == 0 { "1" } else { "2" }, self.has_color) + &row
        };
        rows.into_iter().enumerate().map(line).collect()
    }
}
