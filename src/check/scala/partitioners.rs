//! A class that extends Partitioner.
//!
//! An instance is a record of its parameters, its vals and the outer values that it reads, and its type holds
//! the class. It becomes a Partitioner where an operator takes it, as only there the type of the keys is known.

use std::rc::Rc;
use std::sync::Arc;

use crate::check::arg::{Arg, Callee};
use crate::check::links::Links;
use crate::check::names::Meaning;
use crate::check::records::{Fields, fields_of};
use crate::check::scope::{END_OF_MEMBERS, Env, Local};
use crate::check::verbs::all_of;
use crate::check::{Checker, expect, record, tuple};
use crate::data::{Methods, Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op, Slot};
use crate::library;
use crate::syntax::ast::{ExprKind, Lambda, LambdaForm, Name, Pattern, Statement, StatementKind, unqualified};
use crate::syntax::build;
use crate::syntax::names::{Role, with_role};

/// The fields that every instance starts with.
const PARTITIONS_FIELD: usize = 0;
pub const TEXT_FIELD: usize = 1;
const NUMBER_FIELD: usize = 2;

fn class_of(ty: &Type) -> Option<Arc<Lambda>> {
    ty.methods()?.0.clone().downcast().ok()
}

fn as_method(member: &Statement) -> Option<(&Name, &Arc<Lambda>)> {
    match &member.kind {
        StatementKind::Def(name, lambda) => Some((name, lambda)),
        StatementKind::Bind(Pattern::Name(name), value, _) if let ExprKind::Lambda(lambda) = &value.kind => {
            Some((name, lambda))
        }
        _ => None,
    }
}

/// Inside an object, a member's name may have become `Object.name`.
fn method_named<'c>(class: &'c Lambda, wanted: &str) -> Option<(&'c Name, &'c Arc<Lambda>)> {
    class.members().iter().filter_map(as_method).find(|(name, _)| unqualified(&name.text) == wanted)
}

fn with_methods(env: Env, class: &Lambda) -> Env {
    let methods = class.members().iter().filter_map(as_method);
    methods.fold(env, |env, (name, lambda)| env.with(&name.text, Local::Method(lambda.clone())))
}

fn closed(env: &Env, span: Span) -> Env {
    env.with(END_OF_MEMBERS, Local::Spliced(tuple(Vec::new(), span)))
}

fn text(text: &str, span: Span) -> Expr {
    Expr::constant(text.into(), Type::Str, span)
}

impl Checker<'_> {
    /// `new Class(args)`: runs its vals and its checks in order.
    pub(in crate::check) fn instantiate(&mut self, class: &Arc<Lambda>, args: Vec<Arg>, span: Span) -> Result<Expr> {
        let LambdaForm::Partitioner { name, .. } = &class.form else { unreachable!("it is a class") };
        let mut fields = self.outer_values(class, span);
        let mut steps = self.bind_parameters(class, args, span)?;
        self.env = closed(&with_methods(self.env.clone(), class), span);
        let mut names = class.pattern.names();
        for member in class.members().iter().filter(|member| as_method(member).is_none()) {
            let (pattern, value) = match &member.kind {
                StatementKind::Bind(pattern, value, _) => (pattern, value),
                StatementKind::Expr(check) => (&Pattern::Ignore(member.span), check),
                _ => unreachable!("the parser allows no other members"),
            };
            let value = self.expr(value)?;
            self.bind(pattern, value, &mut steps)?;
            self.env = closed(&self.env, span);
            if let StatementKind::Bind(pattern, ..) = &member.kind {
                names.extend(pattern.names());
            }
        }
        let count = names.iter().copied().find(|name| unqualified(&name.text) == "numPartitions");
        let count = count.or(method_named(class, "numPartitions").map(|(name, _)| name)).expect("the parser saw it");
        let partitions = self.expr_of(&build::read(count), &Type::Int, "numPartitions")?;
        for name in names.into_iter().filter(|name| name.text != "numPartitions") {
            fields.push((name.text.clone(), self.expr(&build::read(name))?));
        }
        let first = vec![
            ("numPartitions".into(), partitions),
            ("as text".into(), self.text_of_instance(name, class, span)?),
            ("instance number".into(), self.builtin("new instance", Vec::new(), span)?),
        ];
        let mut instance = record([first, fields].concat(), span);
        instance.ty = instance.ty.of_class(name);
        if let Type::Record(labels, _) = &mut instance.ty {
            labels.methods = Some(Methods(class.clone()));
        }
        Ok(Expr::block(steps, instance))
    }

    /// The values from around a class that it reads. As a lambda does, an instance keeps those that it saw.
    fn outer_values(&self, class: &Lambda, span: Span) -> Fields {
        let own = with_role(class, Role::Bound);
        let outer = |text: String| match self.look_up(&Name { text: text.clone(), span })? {
            Meaning::Value(value) if value.ty.can_be_a_key() => Some((text, value)),
            _ => None,
        };
        with_role(class, Role::Read).into_iter().filter(|name| !own.contains(name)).filter_map(outer).collect()
    }

    /// Its own `toString`; or its class and its arguments, as for a case class.
    fn text_of_instance(&mut self, name: &str, class: &Lambda, span: Span) -> Result<Expr> {
        if let Some((own, _)) = method_named(class, "toString") {
            return self.expr_of(&build::read(own), &Type::Str, "toString");
        }
        let is_case_class = matches!(class.form, LambdaForm::Partitioner { is_case_class: true, .. });
        let mut parts = vec![text(name, span)];
        for parameter in class.pattern.names() {
            let value = self.expr(&build::read(parameter))?;
            // A table of keys may be long, and is written out only where Scala would.
            let shown =
                if is_case_class || value.ty.parts().is_empty() { self.as_text(value)? } else { text("…", span) };
            parts.extend([text(if parts.len() == 1 { "(" } else { "," }, span), shown]);
        }
        parts.extend((parts.len() > 1).then(|| text(")", span)));
        self.builtin("s\"\"", parts, span)
    }

    /// A method of `instance`, which is cheap to repeat.
    fn method_of(instance: &Expr, class: &Lambda, name: &str) -> Option<Callee> {
        let (name, lambda) = method_named(class, name)?;
        let env = with_methods(Env::top_level(None), class).with("this", Local::Spliced(instance.clone()));
        let env =
            fields_of(instance).into_iter().fold(env, |env, (name, value)| env.with(&name, Local::Spliced(value)));
        Some(Callee::Lambda(lambda.clone(), closed(&env, instance.span), Some(name.clone())))
    }

    /// Nothing if `value` is no instance, or if its class has no such member.
    pub(super) fn member_of_instance(&mut self, value: &Expr, name: &Name, links: &mut Links) -> Result<Option<Expr>> {
        let Some(class) = class_of(&value.ty) else { return Ok(None) };
        if name.text == "toString" {
            return self.as_text(value.clone()).map(Some);
        }
        if name.text == "equals" {
            let partitioner = self.comparable(value.clone())?;
            return self.call_with_links(name, Some(partitioner), links).map(Some);
        }
        if let Some(at) = value.ty.field_names().iter().position(|field| unqualified(field) == name.text) {
            return Ok(Some(value.clone().field(at, name.span)));
        }
        let mut steps = Vec::new();
        let instance = self.named(value.clone(), &mut steps);
        let Some(method) = Checker::method_of(&instance, &class, &name.text) else { return Ok(None) };
        let (args, span) = self.next_arguments(name.span, links)?;
        Ok(Some(Expr::block(steps, self.apply(&method, args, span)?)))
    }

    /// An instance, alone or in an Option, as a Partitioner that can be compared. Any other value stays as it is.
    pub(in crate::check) fn comparable(&mut self, value: Expr) -> Result<Expr> {
        let span = value.span;
        match &value.ty {
            ty if ty.methods().is_some() => self.as_partitioner(value, None),
            ty if ty.present().methods().is_some() => {
                let convert = |checker: &mut Checker, mut held: Vec<Expr>| checker.comparable(held.remove(0));
                let names = vec![("option", Local::Spliced(value)), ("convert", Local::Native(Rc::new(convert)))];
                self.template("option.map(convert)", names, span)
            }
            _ => Ok(value),
        }
    }

    /// Without a type of `keys`, it is only good for comparing.
    pub(in crate::check) fn as_partitioner(&mut self, value: Expr, keys: Option<&Type>) -> Result<Expr> {
        let (class, span) = (class_of(&value.ty).expect("it is an instance"), value.span);
        let mut steps = Vec::new();
        let instance = self.named(value, &mut steps);
        let outer = (self.task.replace(("a partitioner", span)), std::mem::take(&mut self.lifts_none));
        let functions =
            self.get_partition(&instance, &class, keys).and_then(|get| Ok([get, self.equals(&instance, &class)?]));
        (self.task, self.lifts_none) = outer;
        let field = |at: usize| instance.clone().field(at, span);
        let no_keys =
            self.builtin("no items", Vec::new(), span)?.converted(&keys.cloned().unwrap_or(Type::Nothing).list());
        let name = text(instance.ty.class().unwrap_or(""), span);
        let mut args =
            vec![instance.clone(), name, field(TEXT_FIELD), field(PARTITIONS_FIELD), field(NUMBER_FIELD), no_keys];
        args.extend(functions?);
        let signature = library::named("own partitioner").next().expect("it is in the table");
        Ok(Expr::block(steps, Expr::new(Op::Call(signature), args, Type::Partitioner, span)))
    }

    fn get_partition(&mut self, instance: &Expr, class: &Lambda, keys: Option<&Type>) -> Result<Expr> {
        let method = Checker::method_of(instance, class, "getPartition").expect("the parser saw it");
        let span = method_named(class, "getPartition").map_or(instance.span, |(_, lambda)| lambda.body.span);
        let key = Expr::local(self.new_slot(), keys.cloned().unwrap_or(Type::Nothing), span);
        let body = match keys {
            Some(_) => self
                .apply(&method, vec![Arg::checked(key.clone())], span)
                .map_err(|error| error.at(instance.span, format!("it is given keys of type {} here", key.ty)))?,
            None => Expr::constant(Value::Int(0), Type::Int, span),
        };
        without_effects(&[key], expect(body, &Type::Int, "the result of getPartition")?, span)
    }

    /// Whether two different instances are equal: by the class's `equals`, or by a case class's parameters.
    fn equals(&mut self, instance: &Expr, class: &Lambda) -> Result<Expr> {
        let span = instance.span;
        let [this, other] = [(); 2].map(|()| Expr::local(self.new_slot(), instance.ty.clone(), span));
        let body = if let Some(method) = Checker::method_of(&this, class, "equals") {
            expect(self.apply(&method, vec![Arg::checked(other.clone())], span)?, &Type::Bool, "the result of equals")?
        } else if matches!(class.form, LambdaForm::Partitioner { is_case_class: true, .. }) {
            let is_parameter = |field: &String| class.pattern.names().iter().any(|name| name.text == *field);
            let pairs = fields_of(&this).into_iter().zip(fields_of(&other)).filter(|((name, _), _)| is_parameter(name));
            let tests = pairs.map(|((_, own), (_, theirs))| self.builtin("==", vec![own, theirs], span));
            all_of(tests.collect::<Result<_>>()?).unwrap_or(Expr::constant(true.into(), Type::Bool, span))
        } else {
            Expr::constant(false.into(), Type::Bool, span)
        };
        without_effects(&[this, other], body, span)
    }
}

fn first_effect(expr: &Expr) -> Option<Span> {
    expr.args.iter().find_map(first_effect).or(expr.has_effects().then_some(expr.span))
}

/// A lambda of `parameters`, which are locals.
fn without_effects(parameters: &[Expr], body: Expr, span: Span) -> Result<Expr> {
    if body.has_effects() {
        let error = Diagnostic::error("a partitioner cannot print, count, draw numbers or read a clock");
        return Err(error.at(first_effect(&body).unwrap_or(span), "this does").help(
            "a key must always go to the same partition; to spread a heavy key, add a random part to it with map",
        ));
    }
    let slots: Vec<Slot> = parameters.iter().filter_map(Expr::place).map(|(slot, _)| slot).collect();
    let types = Type::Tuple(parameters.iter().map(|parameter| parameter.ty.clone()).collect());
    Ok(Expr::new(Op::Lambda(slots), vec![body], types, span))
}
