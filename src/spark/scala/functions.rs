//! The user's `def`s. Each is typed where it is used, so one may become several in Scala.

use super::Writer;
use super::code::{Code, LONG_LINE, braces, indent, listed};
use crate::data::Type;
use crate::expr::{Expr, Op, Slot};
use crate::syntax::Span;

/// A function that has been written.
pub struct Def {
    name: String,
    /// All that follows its name.
    text: String,
    order: usize,
}

/// The line that was left free where the user wrote a function.
pub struct Place {
    pub body: Span,
    pub line: usize,
    pub order: usize,
}

impl Writer<'_> {
    /// `parts` are the arguments, and then the function's body, which reads them from `slots`.
    pub(super) fn call_of_def(&mut self, name: &str, body: Span, slots: &[Slot], parts: &[Expr]) -> Code {
        let is_given =
            |(_, arg): &(&Slot, &Expr)| !matches!(arg.op, Op::Tuple) || arg.ty != Type::Unit || slots.len() > 1;
        let given: Vec<_> = slots.iter().zip(parts).filter(is_given).collect();
        let arguments: Vec<String> = given.iter().map(|(_, arg)| self.expr(arg).text).collect();
        self.statement.slots.insert(slots[0], Code::path("()"));

        let outer = (self.names.first_visible, std::mem::take(&mut self.statement.newest));
        self.names.first_visible = self.names.locals.len();
        let text = self.scoped(|writer| writer.def_text(&given, &parts[slots.len()]));
        let (name, order) = self.write_def(name, body, text);
        (self.names.first_visible, self.statement.newest) = (outer.0, outer.1.max(order));
        Code::call(format!("{name}({})", listed(&arguments)))
    }

    fn def_text(&mut self, given: &[(&Slot, &Expr)], body: &Expr) -> String {
        let (mut parameters, mut lines) = (Vec::new(), Vec::new());
        for (slot, arg) in given {
            let mut name = self.pattern(**slot, &arg.ty, "x");
            if self.is_taken_apart(**slot) {
                let whole = self.names.local("parts");
                lines.push(format!("val {name} = {whole}"));
                name = whole;
            }
            parameters.push(format!("{name}: {}", self.ty(&arg.ty)));
        }
        let head = format!("({}): {} =", listed(&parameters), self.ty(&body.ty));
        let (more, result) = self.body(body);
        lines.extend(more);
        match () {
            () if !lines.is_empty() => format!("{head} {}", braces(&[lines, vec![result.as_statement()]].concat())),
            () if head.len() + result.text.len() > LONG_LINE => format!("{head}\n{}", indent(&result.text)),
            () => format!("{head} {}", result.text),
        }
    }

    /// Writes it where the user did, unless it reads something that is declared later than that.
    fn write_def(&mut self, name: &str, body: Span, text: String) -> (String, usize) {
        if let Some(same) =
            self.blocks.iter().flat_map(|block| &block.defs).find(|(of, def)| *of == body && def.text == text)
        {
            return (same.1.name.clone(), same.1.order);
        }
        let name = self.names.outer(name);
        let (line, newest) = (format!("def {name}{text}"), self.statement.newest);
        let place = self.blocks.iter().enumerate().find_map(|(depth, block)| {
            let place = block.places.iter().rfind(|place| place.body == body && place.order >= newest)?;
            Some((depth, place.line, place.order))
        });
        let (depth, order) = match place {
            Some((depth, at, order)) => {
                let kept = self.blocks[depth].lines[at].take();
                self.blocks[depth].lines[at] = Some(kept.map_or(line.clone(), |kept| format!("{kept}\n{line}")));
                (depth, order)
            }
            None => (self.blocks.len() - 1, self.declare_line(line)),
        };
        self.blocks[depth].defs.push((body, Def { name: name.clone(), text, order }));
        (name, order)
    }
}
