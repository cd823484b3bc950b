//! Names, and the fields, calls and operators that follow a value.

use super::arg::{Arg, Callee};
use super::collapse::{Holds, without_repeats};
use super::lambda::Meaning;
use super::{AtCursor, CURSOR, Checker, expect, hints, required, tuple, within_limits};
use crate::data::{Type, Value};
use crate::expr::tree::{Expr, Slot};
use crate::expr::{pattern, table};
use crate::syntax::ast::{self, Argument, ExprKind, Link, LinkKind, Name, Operator};
use crate::syntax::{Diagnostic, Result, Span};

/// A long chain is cut into steps of this many links, so that its tree stays shallow.
const LINKS_PER_STEP: usize = 8;

/// Words that Spark and Scala programs put before a function, and that mean nothing here.
const PREFIXES: [&str; 6] = ["sc", "math", "Math", "scala", "spark", "sparkContext"];

/// The links of a chain that are still to be checked.
type Links<'l> = &'l [Link];

/// Takes the argument list that comes next, if one does.
fn take_call<'l>(links: &mut Links<'l>) -> Option<(&'l [Argument], Span)> {
    let Link { kind: LinkKind::Call(arguments), span } = links.first()? else { return None };
    *links = &links[1..];
    Some((arguments, *span))
}

/// The first argument of the call that comes next, if it is such as `'|'`.
fn first_character<'l>(links: &Links<'l>) -> Option<&'l str> {
    let first = &take_call(&mut &**links)?.0.first()?.value;
    if let ExprKind::Literal(ast::Literal::Char(text)) = &first.kind { Some(text) } else { None }
}

fn take_member<'l>(links: &mut Links<'l>) -> Option<&'l Name> {
    let LinkKind::Member(name) = &links.first()?.kind else { return None };
    *links = &links[1..];
    Some(name)
}

impl Checker<'_> {
    pub(super) fn chain(&mut self, head: &ast::Expr, mut links: Links) -> Result<Expr> {
        let mut value = match &head.kind {
            ExprKind::Name(text) => self.name(Name { text: text.clone(), span: head.span }, &mut links)?,
            _ => self.expr(head)?,
        };
        let mut steps: Vec<(Slot, Expr)> = Vec::new();
        let mut linked = 0;
        let mut holds = Holds::Items;
        while let Some(link) = links.split_off_first() {
            linked += 1;
            if linked % LINKS_PER_STEP == 0 {
                let (slot, ty, span) = (self.new_slot(), value.ty.clone(), value.span);
                self.note(slot, || super::Origin::Link);
                steps.push((slot, std::mem::replace(&mut value, Expr::local(slot, ty, span))));
            }
            let held = std::mem::take(&mut holds).or_of(&value.ty);
            value = within_limits(match &link.kind {
                LinkKind::Member(name) | LinkKind::Pipe(name) => {
                    let result = self.member(value, name, matches!(link.kind, LinkKind::Pipe(_)), &mut links)?;
                    holds = held.after(&name.text, &result.ty);
                    without_repeats(self, result, holds, &name.text)?
                }
                LinkKind::Call(arguments) => self.index(value, arguments, link.span)?,
                LinkKind::Binary(operator, right) => self.binary(value, *operator, right, link.span, &mut links)?,
            })?;
        }
        Ok(Expr::block(steps, value))
    }

    pub(super) fn is_prefix(&self, text: &str) -> bool {
        PREFIXES.contains(&text) && self.look_up(&Name { text: text.into(), span: Span::default() }).is_none()
    }

    fn name(&mut self, mut name: Name, links: &mut Links) -> Result<Expr> {
        let is_called = matches!(links.first(), Some(Link { kind: LinkKind::Call(_), .. }));
        match self.look_up(&name) {
            Some(Meaning::Value(value)) => {
                let is_indexed = matches!(value.ty.required(), Type::List(_) | Type::Map(..));
                if !is_called || is_indexed || !table::named(&name.text).any(table::Signature::is_function) {
                    return self.usable_here(value, &name);
                }
            }
            Some(Meaning::Function(callee)) => {
                let (args, span) = self.next_arguments(name.span, links)?;
                return self.apply(&callee, args, span);
            }
            Some(Meaning::Unchecked) => {
                return Err(Diagnostic::warning(format!("it uses `{}`", name.text)).at(name.span, "not checked"));
            }
            None => {}
        }
        while self.is_prefix(&name.text)
            && let Some(member) = take_member(links)
        {
            hints::check_dataframe_habit(&name, member)?;
            name = member.clone();
        }
        if let Some(Link { kind: LinkKind::Member(member), .. }) = links.first() {
            let text = format!("{}.{}", name.text, member.text);
            if table::named(&text).next().is_some() || name.text == "StorageLevel" {
                name = Name { text, span: name.span.to(member.span) };
                take_member(links);
            }
        }
        if name.text == CURSOR {
            self.cursor = Some(AtCursor::Name { locals: self.env.locals().map(|(name, _)| name.into()).collect() });
        }
        if !table::named(&name.text).any(table::Signature::is_function) {
            return Err(hints::unknown_name(&name, self.names_in_scope()));
        }
        self.call_with_links(&name, None, links)
    }

    fn names_in_scope(&self) -> Vec<String> {
        self.env.locals().map(|(name, _)| name.to_string()).chain(self.globals.keys().cloned()).collect()
    }

    /// A task has only its own rows: it cannot reach an RDD.
    fn usable_here(&self, value: Expr, name: &Name) -> Result<Expr> {
        match self.task {
            Some(task) if value.ty.contains(&|ty| matches!(ty, Type::Rdd(_))) => Err(hints::rdd_in_task(name, task)),
            _ => Ok(value),
        }
    }

    /// The arguments that come next, if any do, and the span from `start` to their end.
    fn next_arguments(&mut self, start: Span, links: &mut Links) -> Result<(Vec<Arg>, Span)> {
        let (arguments, span) = take_call(links).unwrap_or((&[], start));
        Ok((self.arguments(arguments)?, start.to(span)))
    }

    fn member(&mut self, value: Expr, name: &Name, is_piped: bool, links: &mut Links) -> Result<Expr> {
        if name.text == CURSOR {
            self.cursor = Some(AtCursor::Member { of: value.ty.clone(), is_piped });
        }
        let whole = value.ty.required();
        let field = whole.field_names().iter().position(|field| *field == name.text);
        if let Some(index) =
            field.or((*whole == Type::Nothing && table::named(&name.text).next().is_none()).then_some(0))
        {
            let span = if value.span.source == name.span.source { value.span.to(name.span) } else { name.span };
            return Ok(value.field(index, span));
        }
        if let (Type::Record(..), "copy") = (whole, name.text.as_str()) {
            return self.copy(required(value), take_call(links).unwrap_or((&[], name.span)), name.span);
        }
        // `rdd.partitions.size` is how Scala programs count partitions.
        if let (Type::Rdd(_), "partitions") = (whole, name.text.as_str())
            && take_member(links).is_some_and(|next| ["size", "length"].contains(&next.text.as_str()))
        {
            return self.builtin("getNumPartitions", vec![value], name.span);
        }
        let has_method = self.has_method(&name.text, &value.ty);
        if let Some(Meaning::Function(callee)) = self.look_up(name) {
            let is_expanding = matches!(&callee, Callee::Lambda(lambda, ..) if self.expanding.iter().any(|active| std::sync::Arc::ptr_eq(active, lambda)));
            let yields = self.methods(&name.text, &value.ty).all(|form| form.yields);
            if !has_method || (is_piped || yields) && !is_expanding {
                let (mut args, span) = self.next_arguments(name.span, links)?;
                args.insert(0, Arg::checked(value));
                return self.apply(&callee, args, span);
            }
        }
        let as_pairs = matches!(whole, Type::Map(..)) && self.has_method(&name.text, &Type::Nothing.list());
        let as_characters =
            *whole == Type::Str && ["count", "exists", "forall", "foreach"].contains(&name.text.as_str());
        let is_function = table::named(&name.text).any(|f| !f.is_method && !f.parameters.is_empty());
        if has_method || is_function && is_piped {
            self.call_with_links(name, Some(value), links)
        } else if as_pairs || as_characters {
            let list = self.builtin("toList", vec![value], name.span)?;
            self.call_with_links(name, Some(list), links)
        } else {
            Err(hints::unknown_member(name, &value, self.globals))
        }
    }

    /// Calls a function of the table with as many of the argument lists that follow as it takes.
    fn call_with_links(&mut self, name: &Name, receiver: Option<Expr>, links: &mut Links) -> Result<Expr> {
        let has_no_parameters = receiver.as_ref().is_some_and(|receiver| {
            self.methods(&name.text, &receiver.ty).next().is_some()
                && self.methods(&name.text, &receiver.ty).all(|f| f.parameters.len() == 1)
        });
        // `line.words(0)`: the arguments index the result.
        let indexes = has_no_parameters
            && matches!(links.first(), Some(Link { kind: LinkKind::Call(arguments), .. }) if !arguments.is_empty());
        let separator = if name.text == "split" { first_character(links) } else { None };
        let (mut args, span) = if indexes { (Vec::new(), name.span) } else { self.next_arguments(name.span, links)? };
        if let Some(separator) = separator {
            args[0] = Arg::checked(Expr::constant(pattern::escape(separator).into(), Type::Str, args[0].span()));
        }
        let second = if !indexes { take_call(&mut &**links) } else { None };
        let (call, took_second) = match receiver {
            Some(receiver) => {
                args.insert(0, Arg::checked(receiver));
                self.call_method(name, args, second, span)?
            }
            None => self.call_function(name, args, second, span)?,
        };
        if took_second {
            take_call(links);
        }
        Ok(call)
    }

    fn index(&mut self, value: Expr, arguments: &[Argument], span: Span) -> Result<Expr> {
        if arguments.is_empty() {
            return Ok(value);
        }
        if !self.has_method("apply", &value.ty) {
            return Err(hints::not_indexable(&value, span));
        }
        let whole = if value.span.source == span.source { value.span.to(span) } else { span };
        let mut args = self.arguments(arguments)?;
        args.insert(0, Arg::checked(value));
        self.call_method(&Name { text: "apply".into(), span }, args, None, whole).map(|(call, _)| call)
    }

    fn binary(
        &mut self,
        left: Expr,
        operator: Operator,
        right: &ast::Expr,
        link: Span,
        links: &mut Links,
    ) -> Result<Expr> {
        let mut span = if left.span.source == link.source { left.span.to(link) } else { link };
        let mut operands = vec![left, self.expr(right)?];
        match operator {
            Operator::Arrow => return Ok(tuple(operands, span)),
            Operator::And | Operator::Or => {
                let what = format!("each side of {}", operator.symbol());
                let mut args =
                    operands.into_iter().map(|side| expect(side, &Type::Bool, &what)).collect::<Result<Vec<_>>>()?;
                let (right, left) = (self.without_unwrapping(args.remove(1)), args.remove(0));
                let is_or = operator == Operator::Or;
                let (decided, ty) = (Expr::constant(Value::Bool(is_or), Type::Bool, span), right.ty.clone());
                let (then, otherwise) = if is_or { (decided, right) } else { (right, decided) };
                return Ok(self.choice(left, then, otherwise, &ty, span));
            }
            Operator::By => {
                return Err(Diagnostic::error("`by` only follows a range").at(link, "here").help("write 1 to 10 by 2"));
            }
            Operator::To | Operator::Until => {
                if let Some(Link { kind: LinkKind::Binary(Operator::By, step), span: by }) = links.first() {
                    operands.push(self.expr(step)?);
                    span = span.to(*by);
                    *links = &links[1..];
                }
            }
            Operator::Add
                if *operands[0].ty.required() == Type::Str
                    || *operands[1].ty.required() == Type::Str && operands[0].ty.is_number() =>
            {
                // A None would otherwise slip into the text unseen.
                let text =
                    |side: Expr| self.as_text(if *side.ty.required() == Type::Nothing { side } else { required(side) });
                operands = operands.into_iter().map(text).collect::<Result<_>>()?;
            }
            _ => {}
        }
        let sides: Vec<(Type, Span)> = operands.iter().map(|side| (side.ty.clone(), side.span)).collect();
        if !self.accepts(operator.symbol(), &operands) {
            return Err(hints::bad_operands(operator, &sides));
        }
        self.builtin(operator.symbol(), operands, span)
    }

    pub(super) fn as_text(&mut self, value: Expr) -> Result<Expr> {
        let span = value.span;
        match value.ty {
            Type::Str => Ok(value),
            Type::Int => self.builtin("as text", vec![value], span),
            _ => self.builtin("toString", vec![value], span),
        }
    }

    /// A map as its list of pairs; anything else as it is.
    pub(super) fn as_list(&mut self, value: Expr) -> Result<Expr> {
        let span = value.span;
        if matches!(value.ty, Type::Map(..)) { self.builtin("toList", vec![value], span) } else { Ok(value) }
    }
}
