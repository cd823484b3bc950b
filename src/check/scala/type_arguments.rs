//! `[A, B]` after a function's name. They stand for the variables of its signature that its receiver leaves open.

use std::rc::Rc;

use crate::check::Checker;
use crate::check::arg::{Arg, Callee, Given};
use crate::check::links::{Links, take_types};
use crate::data::{Type, Value};
use crate::diagnostic::{Result, Span};
use crate::eval::Expr;
use crate::library::{Shape, Signature};
use crate::syntax::ast::{self, Name};

pub(in crate::check) struct TypeArguments<'t> {
    signature: &'static Signature,
    variables: Vec<char>,
    types: &'t [ast::Type],
}

fn add_variables(shape: &Shape, found: &mut Vec<char>) {
    match shape {
        Shape::Variable(variable) if !found.contains(variable) => found.push(*variable),
        Shape::Tuple(parts) => parts.iter().for_each(|part| add_variables(part, found)),
        Shape::Map(parts) => parts.iter().for_each(|part| add_variables(part, found)),
        Shape::List(inner)
        | Shape::Set(inner)
        | Shape::Cell(inner)
        | Shape::Option(inner)
        | Shape::Rdd(inner)
        | Shape::Broadcast(inner)
        | Shape::Try(inner)
        | Shape::Many(inner)
        | Shape::Function(_, inner) => add_variables(inner, found),
        _ => {}
    }
}

impl<'t> TypeArguments<'t> {
    /// Nothing unless there is a type for each variable. Scala's own signature may have others, which decide nothing here.
    pub fn of(signature: &'static Signature, types: &'t [ast::Type]) -> Option<TypeArguments<'t>> {
        types.first()?;
        let (mut variables, mut of_receiver) = (Vec::new(), 0);
        for (at, parameter) in signature.parameters.iter().enumerate() {
            add_variables(&parameter.shape, &mut variables);
            if at == 0 && signature.is_method {
                of_receiver = variables.len();
            }
        }
        add_variables(&signature.result, &mut variables);
        variables.drain(..of_receiver);
        (variables.len() == types.len()).then_some(TypeArguments { signature, variables, types })
    }

    pub fn result(&self) -> ast::Type {
        self.written(&self.signature.result)
    }

    /// `shape` as a written type, with `_` for all that the type arguments do not say.
    fn written(&self, shape: &Shape) -> ast::Type {
        let holder = |name: &str, inner: &Shape| ast::Type::of(name, [self.written(inner)]);
        match shape {
            Shape::Variable(variable) if let Some(at) = self.variables.iter().position(|own| own == variable) => {
                self.types[at].clone()
            }
            Shape::Tuple(parts) => ast::Type::Tuple(parts.iter().map(|part| self.written(part)).collect()),
            Shape::Map(parts) => ast::Type::of("Map", [self.written(&parts[0]), self.written(&parts[1])]),
            Shape::List(inner) => holder("Iterable", inner),
            Shape::Set(inner) => holder("Set", inner),
            Shape::Option(inner) => holder("Option", inner),
            Shape::Rdd(inner) => holder("RDD", inner),
            Shape::Try(inner) => holder("Try", inner),
            Shape::Cell(inner) | Shape::Function(_, inner) => self.written(inner),
            _ => ast::Type::of("_", []),
        }
    }
}

impl Checker<'_> {
    /// Takes the type arguments that follow `name`, if any do, and keeps them for its call.
    pub(in crate::check) fn take_type_arguments(&mut self, name: &Name, links: &mut Links) {
        if let Some(types) = take_types(links) {
            self.written.arguments.insert(name.span, types.to_vec());
        }
    }

    pub(in crate::check) fn type_arguments(&self, name: &Name) -> Vec<ast::Type> {
        self.written.arguments.get(&name.span).cloned().unwrap_or_default()
    }

    /// Each argument with the type of its parameter, and each function with that of its result.
    pub(in crate::check) fn with_types(
        &mut self,
        given: &TypeArguments,
        args: Vec<Arg>,
        parameters: &[usize],
    ) -> Result<Vec<Arg>> {
        let typed = |(arg, at): (Arg, &usize)| {
            let ty = given.written(&given.signature.parameters[*at].shape);
            let given = match arg.given {
                receiver if *at == 0 && given.signature.is_method => receiver,
                Given::Value(value) => Given::Value(self.ascribe(value, &ty)?),
                Given::Function(callee, span) => {
                    let call = move |checker: &mut Checker, values: Vec<Expr>| {
                        let result = checker.apply(&callee, values.into_iter().map(Arg::checked).collect(), span)?;
                        checker.ascribe(result, &ty)
                    };
                    Given::Function(Callee::Native(Rc::new(call)), span)
                }
            };
            Ok(Arg { name: arg.name, given })
        };
        args.into_iter().zip(parameters).map(typed).collect()
    }

    /// What a new array holds.
    pub(in crate::check) fn zero_of(&mut self, written: &ast::Type, span: Span) -> Result<Expr> {
        let (zero, ty) = match self.meaning_for(&Type::Nothing, written) {
            Type::Bool => (false.into(), Type::Bool),
            Type::Char => ("\0".into(), Type::Char),
            number if number.is_number() => (Value::Int(0), Type::Int),
            _ => (Value::None, Type::Nothing.optional()),
        };
        self.ascribe(Expr::constant(zero, ty, span), written)
    }
}
