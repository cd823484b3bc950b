//! Expressions: literals, fields, blocks, lambdas and calls of the user's functions.

use super::Writer;
use super::code::{Code, LONG_LINE, Tightness, braces, function_of, indent, listed, string};
use super::convert::{self, converted};
use super::functions::call_of_def;
use super::marks::marked_receiver;
use super::statement::input;
use super::types::{assembled, constructed, field_name, is_class};
use crate::check::Origin;
use crate::data::{Type, Value};
use crate::eval::{Expr, Op, Slot};

/// A chain that the checker cut more often than this stays cut, as the Scala compiler recurses on it.
const MAX_JOINED_LINKS: usize = 4;

fn literal(value: &Value, ty: &Type) -> Code {
    let text = match value {
        Value::Int(n) => format!("{n}L"),
        Value::Double(x) if x.is_infinite() => format!("{}.PositiveInfinity", ty.required()),
        Value::Double(x) if *ty.required() == Type::Float => format!("{:?}f", *x as f32),
        Value::Decimal(number) => format!("BigDecimal(\"{number}\")"),
        Value::Double(x) => format!("{x:?}"),
        Value::Bool(flag) => flag.to_string(),
        Value::Str(text) => string(text),
        Value::None => "None".into(),
        _ => "()".into(),
    };
    Code::new(&text, if text.starts_with('-') { Tightness::Prefix } else { Tightness::Call })
}

/// Whether it is the value of a name, which a running driver is sent apart from the code.
pub(super) fn is_named(expr: &Expr) -> bool {
    matches!(&expr.op, Op::Const(constant) if constant.is_named)
}

fn reads(exprs: &[Expr], slot: Slot) -> bool {
    exprs.iter().any(|expr| expr.any(&|part| matches!(part.op, Op::Local(read, _) if read == slot)))
}

impl Writer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Code {
        match &expr.op {
            Op::Const(constant) if constant.is_named && expr.ty != Type::Unit => input(self, &constant.value, &expr.ty),
            Op::Const(constant) => literal(&constant.value, &expr.ty),
            Op::Variable(id) => self.variable(*id),
            Op::Local(slot, _) => self.statement.slots[slot].clone(),
            Op::Tuple => self.tuple(expr),
            Op::Field(index) => self.field(&expr.args[0], *index),
            Op::If => self.conditional(&expr.args[0], &expr.args[1], &expr.args[2]),
            Op::Block(_) => match self.scoped(|writer| writer.body(expr)) {
                (lines, result) if lines.is_empty() => result,
                (lines, result) => Code::new(braces(&[lines, vec![result.as_statement()]].concat()), Tightness::Loose),
            },
            Op::Convert { .. } => self.conversion(&expr.args[0], expr),
            Op::Call(signature) => self.call(signature, expr),
            Op::Lambda(slots) => self.scoped(|writer| writer.lambda(slots, expr)),
            Op::Unknown => unreachable!("only a variable has an unknown value"),
        }
    }

    /// The same for a value whose members are used. Scala would take a `None` or a `Nil` to hold Nothing.
    pub(super) fn fully_typed(&mut self, expr: &Expr) -> Code {
        let (code, lacks_a_type) = (self.expr(expr), |ty: &Type| ty.contains(&|part| *part == Type::Nothing));
        let is_bare = code.text == "None" || lacks_a_type(&expr.unconverted().ty) && !matches!(expr.ty, Type::Rdd(_));
        if is_bare && !lacks_a_type(&expr.ty) { convert::ascribed(self, &code, &expr.ty) } else { code }
    }

    /// Runs `write`, and then frees the local names that it took.
    pub(super) fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.names.locals.len();
        let written = write(self);
        self.names.locals.truncate(outer);
        written
    }

    fn conversion(&mut self, value: &Expr, whole: &Expr) -> Code {
        if let Some(parts) = convert::of_parts(value, &whole.ty) {
            return self.expr(&parts);
        }
        let mut code = self.expr(value);
        if value.ty.is_optional() && !whole.ty.is_optional() {
            code = marked_receiver(self, code, whole.span);
        }
        converted(self, code, &value.ty, &whole.ty)
    }

    fn tuple(&mut self, tuple: &Expr) -> Code {
        let kept_from = |at: usize| match (&tuple.args[at].op, tuple.args[at].args.first()) {
            (Op::Field(index), Some(old @ Expr { op: Op::Local(slot, _), .. }))
                if *index == at && old.ty == tuple.ty =>
            {
                Some(*slot)
            }
            _ => None,
        };
        let original = if is_class(&tuple.ty) { (0..tuple.args.len()).find_map(kept_from) } else { None };
        let Some(slot) = original else {
            let parts: Vec<String> = tuple.args.iter().map(|part| self.expr(part).text).collect();
            return Code::call(if is_class(&tuple.ty) {
                constructed(self, &tuple.ty, parts)
            } else {
                format!("({})", listed(&parts))
            });
        };
        let changed = (0..tuple.args.len()).filter(|at| kept_from(*at) != original);
        let changed: Vec<_> = changed
            .map(|at| format!("{} = {}", field_name(self, &tuple.ty, at), self.expr(&tuple.args[at]).text))
            .collect();
        self.statement.slots[&slot].then(&format!(".copy({})", listed(&changed)))
    }

    fn field(&mut self, whole: &Expr, index: usize) -> Code {
        let code = self.expr(whole);
        let Some(ty) = whole.ty.required().fields().get(index) else { return code };
        let name = field_name(self, whole.ty.required(), index);
        match (whole.ty.is_optional(), ty.is_optional()) {
            (false, _) if code.tightness == Tightness::Path => Code::path(format!("{}.{name}", code.text)),
            (false, _) => code.then(&format!(".{name}")),
            (true, false) => code.then(&format!(".map(_.{name})")),
            (true, true) => code.then(&format!(".flatMap(_.{name})")),
        }
    }

    fn conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Code {
        let [test, yes, no] = [condition, then, otherwise].map(|part| self.expr(part));
        let joined = |symbol: &str, right: &Code| {
            let tightness = Tightness::of(symbol);
            Code::new(format!("{} {symbol} {}", test.left_of(tightness), right.right_of(tightness)), tightness)
        };
        match (then.as_constant(), otherwise.as_constant()) {
            (_, Some(Value::Bool(false))) => joined("&&", &yes),
            (Some(Value::Bool(true)), _) => joined("||", &no),
            _ => Code::new(format!("if ({}) {} else {}", test.text, yes.text, no.text), Tightness::Loose),
        }
    }

    /// The lines that come before an expression's result, and that result.
    pub(super) fn body(&mut self, mut expr: &Expr) -> (Vec<String>, Code) {
        let mut lines = Vec::new();
        while let Op::Block(slots) = &expr.op {
            if let Some((name, body)) = self.statement.notes().calls.get(&slots[0]) {
                return (lines, call_of_def(self, name, *body, slots, &expr.args));
            }
            for (at, slot) in slots.iter().enumerate() {
                // A pattern may have named it already.
                if !self.statement.slots.contains_key(slot) {
                    lines.extend(self.binding(*slot, &expr.args[at..], slots.len()));
                }
            }
            expr = &expr.args[slots.len()];
        }
        (lines, self.expr(expr))
    }

    /// The line, if one is needed, that gives `slot` the first of `rest` in a block of so many `steps`.
    fn binding(&mut self, slot: Slot, rest: &[Expr], steps: usize) -> Option<String> {
        let value = self.fully_typed(&rest[0]);
        let can_stand_in = match self.statement.notes().slots.get(&slot) {
            Some(Origin::Link) => steps <= MAX_JOINED_LINKS,
            Some(_) => false,
            None if !reads(&rest[1..], slot) => return Some(value.as_statement()),
            None => value.tightness == Tightness::Path,
        };
        if can_stand_in {
            self.statement.slots.insert(slot, value);
            return None;
        }
        Some(format!("val {} = {}", self.pattern(slot, &rest[0].ty, "value"), value.text))
    }

    /// Names `slot`, or its parts if the user took it apart.
    pub(super) fn pattern(&mut self, slot: Slot, ty: &Type, otherwise: &str) -> String {
        let name = match self.statement.notes().slots.get(&slot) {
            Some(Origin::Parts(parts)) => {
                let part = |(at, part): (usize, &Option<Slot>)| {
                    let ty = ty.required().fields().get(at).unwrap_or(&Type::Nothing);
                    part.map_or("_".into(), |part| self.pattern(part, ty, otherwise))
                };
                let parts: Vec<String> = parts.iter().enumerate().map(part).collect();
                let options =
                    std::iter::successors(Some(ty), |ty| Some(ty.element())).take_while(|ty| ty.is_optional());
                options.fold(assembled(self, ty.required(), &parts), |held, _| format!("Some({held})"))
            }
            // The names that stand for underscores start with a backtick.
            Some(Origin::Name(name)) if !name.starts_with('`') => self.names.local(name),
            _ => self.names.local(otherwise),
        };
        self.statement.slots.insert(slot, Code::path(&name));
        name
    }

    pub(super) fn is_taken_apart(&self, slot: Slot) -> bool {
        matches!(self.statement.notes().slots.get(&slot), Some(Origin::Parts(_)))
    }

    fn lambda(&mut self, slots: &[Slot], lambda: &Expr) -> Code {
        if slots.is_empty() {
            return self.expr(&lambda.args[0]);
        }
        let usual = if slots.len() == 1 { ["x", "x"] } else { ["a", "b"] };
        let parameter = |((slot, ty), usual): ((&Slot, &Type), &str)| {
            let is_used = self.statement.notes().slots.contains_key(slot) || reads(&lambda.args, *slot);
            if is_used { self.pattern(*slot, ty, usual) } else { "_".into() }
        };
        let parameters: Vec<String> = slots.iter().zip(lambda.ty.fields()).zip(usual).map(parameter).collect();
        let head = if let [only] = &parameters[..] { only.clone() } else { format!("({})", parameters.join(", ")) };
        let case = if slots.iter().any(|slot| self.is_taken_apart(*slot)) { "case " } else { "" };
        let (mut lines, result) = self.body(&lambda.args[0]);
        let is_short = lines.is_empty() && !result.text.contains('\n') && head.len() + result.text.len() <= LONG_LINE;
        match case {
            "" if is_short && slots.len() == 1 => function_of(&head, &result),
            "" if is_short => Code::new(format!("{head} => {}", result.text), Tightness::Loose),
            _ if is_short => Code::new(format!("{{ case {head} => {} }}", result.text), Tightness::Braced),
            _ => {
                lines.push(result.as_statement());
                Code::new(format!("{{ {case}{head} =>\n{}\n}}", indent(&lines.join("\n"))), Tightness::Braced)
            }
        }
    }
}
