//! The plan as text.

use super::{COLUMNS, PlanLine, QueryPlan};
use crate::pictures::stage_color;
use crate::typeset::{UnicodeWidthStr, fit, padded, painted, visible, wrap};

const COSTLY: &str = "1;31";
const DIM: &str = "2";

impl QueryPlan {
    pub(in crate::pictures) fn lines(&self, width: usize, has_color: bool) -> Vec<String> {
        let columns = self.columns();
        let figures = |cells: [&str; 4]| -> String {
            columns.iter().map(|(at, width)| format!("  {:>width$}", cells[*at])).collect()
        };
        let heads = figures(COLUMNS);
        let room = width.saturating_sub(heads.len() + 3).max(12);
        let mut lines: Vec<String> = wrap(&visible(&self.title), width).lines().map(String::from).collect();
        for drawn in &self.boxes {
            let rendition = drawn.stage.map_or(DIM, |stage| stage_color(stage).rendition);
            let edge = |text: &str| painted(text, rendition, has_color);
            let mark = |is_costly: bool| if is_costly { painted("◆", COSTLY, has_color) } else { " ".into() };
            let title = fit(&drawn.title, room - 2).into_owned();
            let rule = "─".repeat((room - 1).saturating_sub(title.width()));
            let corner = if drawn.is_costly { edge("╭") + &mark(true) } else { edge("╭─") };
            lines.push(corner + &edge(&format!(" {title} {rule}")) + &painted(&heads, DIM, has_color));
            for line in &drawn.lines {
                let text = padded(&label(line, room), room) + &figures(line.figures.each_ref().map(String::as_str));
                let text = match line {
                    PlanLine { is_costly: true, .. } => painted(text.trim_end(), COSTLY, has_color),
                    PlanLine { from: Some(_), .. } => painted(text.trim_end(), DIM, has_color),
                    _ => text,
                };
                lines.push(format!("{}{} {text}", edge("│"), mark(line.is_costly)));
            }
            let exit = wrap(&visible(drawn.exit.as_deref().unwrap_or("the result")), width - 4);
            for (at, text) in exit.lines().enumerate() {
                lines.push(format!("{} {}", edge(if at == 0 { "╰─▶" } else { "   " }), fit(text, width - 4)));
            }
        }
        if self.boxes.iter().any(|drawn| drawn.is_costly) {
            lines.push(format!(
                "{} costly · an operator's time is summed over its tasks",
                painted("◆", COSTLY, has_color)
            ));
        }
        lines
    }
}

fn label(line: &PlanLine, room: usize) -> String {
    fit(format!("{}{} {}", line.indent(), line.name(), visible(&line.subject)).trim_end(), room).into_owned()
}
