//! The user's `def`s. Each is typed where it is used, so one may become several in Scala.

use super::Writer;
use super::code::{Code, LONG_LINE, braces, indent, listed};
use super::types::type_name;
use crate::data::Type;
use crate::diagnostic::Span;
use crate::eval::{Expr, Op, Slot};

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

/// `parts` are the arguments, and then the function's body, which reads them from `slots`.
pub(super) fn call_of_def(writer: &mut Writer, name: &str, body: Span, slots: &[Slot], parts: &[Expr]) -> Code {
    let is_given = |(_, arg): &(&Slot, &Expr)| !matches!(arg.op, Op::Tuple) || arg.ty != Type::Unit || slots.len() > 1;
    let given: Vec<_> = slots.iter().zip(parts).filter(is_given).collect();
    let arguments: Vec<String> = given.iter().map(|(_, arg)| writer.expr(arg).text).collect();
    writer.statement.slots.insert(slots[0], Code::path("()"));

    let outer = (writer.names.first_visible, std::mem::take(&mut writer.statement.newest));
    writer.names.first_visible = writer.names.locals.len();
    let text = writer.scoped(|writer| def_text(writer, &given, &parts[slots.len()]));
    let (name, order) = write_def(writer, name, body, text);
    (writer.names.first_visible, writer.statement.newest) = (outer.0, outer.1.max(order));
    Code::call(format!("{name}({})", listed(&arguments)))
}

fn def_text(writer: &mut Writer, given: &[(&Slot, &Expr)], body: &Expr) -> String {
    let (mut parameters, mut lines) = (Vec::new(), Vec::new());
    for (slot, arg) in given {
        let mut name = writer.pattern(**slot, &arg.ty, "x");
        if writer.is_taken_apart(**slot) {
            let whole = writer.names.local("parts");
            lines.push(format!("val {name} = {whole}"));
            name = whole;
        }
        parameters.push(format!("{name}: {}", type_name(writer, &arg.ty)));
    }
    let head = format!("({}): {} =", listed(&parameters), type_name(writer, &body.ty));
    let (more, result) = writer.body(body);
    lines.extend(more);
    if !lines.is_empty() {
        format!("{head} {}", braces(&[lines, vec![result.as_statement()]].concat()))
    } else if head.len() + result.text.len() > LONG_LINE {
        format!("{head}\n{}", indent(&result.text))
    } else {
        format!("{head} {}", result.text)
    }
}

/// Writes it where the user did, unless it reads something that is declared later than that.
fn write_def(writer: &mut Writer, name: &str, body: Span, text: String) -> (String, usize) {
    if let Some(same) =
        writer.blocks.iter().flat_map(|block| &block.defs).find(|(of, def)| *of == body && def.text == text)
    {
        return (same.1.name.clone(), same.1.order);
    }
    let name = writer.names.outer(name);
    let (line, newest) = (format!("def {name}{text}"), writer.statement.newest);
    let place = writer.blocks.iter().enumerate().find_map(|(depth, block)| {
        let place = block.places.iter().rfind(|place| place.body == body && place.order >= newest)?;
        Some((depth, place.line, place.order))
    });
    let (depth, order) = match place {
        Some((depth, at, order)) => {
            let kept = writer.blocks[depth].lines[at].take();
            writer.blocks[depth].lines[at] = Some(kept.map_or(line.clone(), |kept| format!("{kept}\n{line}")));
            (depth, order)
        }
        None => (writer.blocks.len() - 1, writer.declare_line(line)),
    };
    writer.blocks[depth].defs.push((body, Def { name: name.clone(), text, order }));
    (name, order)
}
