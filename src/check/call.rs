//! Calls of the table's functions: which form fits, which argument is which, and what comes out.

use super::arg::{Arg, Callee, Given};
use super::scala::TypeArguments;
use super::{Checker, hints};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{self, OperatorCall, Pure, evaluate};
use crate::eval::{Expr, Op};
use crate::library::{self, Body, Narrow, Operator, Parameter, Shape, Signature, Source, Tag, Variables};
use crate::syntax::ast::{self, Argument, Name};

/// How often a fold's zero may widen before its function's type must be stable.
const MAX_WIDENINGS: usize = 8;

/// A form of a function that the arguments fit, before its lambdas are checked.
struct Match {
    signature: &'static Signature,
    /// For each argument, its parameter.
    parameters: Vec<usize>,
    variables: Variables,
}

/// Why the arguments do not fit a form, and how many of them did.
struct Mismatch(usize, Diagnostic);

type SecondList<'l> = Option<(&'l [Argument], Span)>;

impl Checker<'_> {
    pub(super) fn arguments(&mut self, arguments: &[Argument]) -> Result<Vec<Arg>> {
        let check = |argument: &Argument| {
            let given = match self.callee(&argument.value).or_else(|| self.method_as_function(&argument.value)) {
                Some(callee) => Given::Function(callee, argument.value.span),
                None => Given::Value(self.expr(&argument.value)?),
            };
            Ok(Arg { name: argument.name.clone(), given })
        };
        arguments.iter().map(check).collect()
    }

    /// The forms of the method `name` that a value of type `ty` has.
    pub(super) fn methods(&self, name: &str, ty: &Type) -> impl Iterator<Item = &'static Signature> {
        library::named(name).filter(move |signature| signature.takes_receiver(ty))
    }

    pub(super) fn has_method(&self, name: &str, ty: &Type) -> bool {
        self.methods(name, ty).next().is_some()
    }

    /// Whether some form of the operator `symbol` takes these operands.
    pub(super) fn accepts(&self, symbol: &str, operands: &[Expr]) -> bool {
        library::named(symbol).any(|signature| {
            let mut variables = Variables::default();
            let mut pairs = signature.parameters.iter().zip(operands).enumerate();
            pairs.all(|(at, (parameter, operand))| binds(&mut variables, &parameter.shape, &operand.ty, at == 0))
        })
    }

    /// A call that the checker makes for a piece of syntax.
    pub(super) fn builtin(&mut self, name: &str, args: Vec<Expr>, span: Span) -> Result<Expr> {
        self.call_of_forms(library::named(name).collect(), args, span)
    }

    pub(super) fn call_of_forms(
        &mut self,
        forms: Vec<&'static Signature>,
        args: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        self.call(forms, &[], args.into_iter().map(Arg::checked).collect(), None, span).map(|(call, _)| call)
    }

    /// `args` start with the receiver. Also says whether the second list was taken.
    pub(super) fn call_method(
        &mut self,
        name: &Name,
        args: Vec<Arg>,
        second: SecondList,
        span: Span,
    ) -> Result<(Expr, bool)> {
        let Given::Value(receiver) = &args[0].given else { unreachable!("a receiver is a value") };
        let mut forms: Vec<_> = self.methods(&name.text, &receiver.ty).collect();
        if forms.is_empty() {
            forms = library::named(&name.text).filter(|signature| !signature.is_method).collect();
        }
        if forms.is_empty() {
            let error = Diagnostic::error(format!("{} has no method `{}`", receiver.ty, name.text));
            return Err(error.at(name.span, "here"));
        }
        self.call(forms, &self.type_arguments(name), args, second, span)
    }

    pub(super) fn call_function(
        &mut self,
        name: &Name,
        args: Vec<Arg>,
        second: SecondList,
        span: Span,
    ) -> Result<(Expr, bool)> {
        let forms = library::named(&name.text).filter(|signature| signature.is_function()).collect();
        self.call(forms, &self.type_arguments(name), args, second, span)
    }

    fn call(
        &mut self,
        forms: Vec<&'static Signature>,
        types: &[ast::Type],
        mut args: Vec<Arg>,
        second: SecondList,
        mut span: Span,
    ) -> Result<(Expr, bool)> {
        let takes_two_lists = forms.iter().any(|form| form.parameters.iter().any(|parameter| parameter.in_second_list));
        let second = if takes_two_lists { second } else { None };
        let first_list = args.len();
        if let Some((arguments, end)) = second {
            args.extend(self.arguments(arguments)?);
            span = span.to(end);
        } else if let ([item], true) = (types, forms.iter().any(|form| form.has(Tag::FillsWithZeros))) {
            args.push(Arg::checked(self.zero_of(item, span)?));
        }
        let second_list = if second.is_some() { first_list } else { usize::MAX };
        let steps = self.adapt_arguments(&forms, &mut args)?;
        self.match_literals(&forms, &mut args)?;
        let mut best: Option<Mismatch> = None;
        for signature in forms {
            match fit(signature, &args, second_list, span) {
                Ok(found) if let Some(given) = TypeArguments::of(signature, types) => {
                    let args = self.with_types(&given, args, &found.parameters)?;
                    let found = fit(signature, &args, second_list, span).map_err(|mismatch| mismatch.1)?;
                    let call = self.finish(found, args, span)?;
                    return Ok((Expr::block(steps, self.ascribe(call, &given.result())?), second.is_some()));
                }
                Ok(found) => return Ok((Expr::block(steps, self.finish(found, args, span)?), second.is_some())),
                Err(mismatch) if best.as_ref().is_none_or(|best| mismatch.0 > best.0) => best = Some(mismatch),
                Err(_) => {}
            }
        }
        Err(best.expect("a function has at least one form").1)
    }

    fn finish(
        &mut self,
        Match { signature, parameters, mut variables }: Match,
        args: Vec<Arg>,
        span: Span,
    ) -> Result<Expr> {
        if let Body::Recipe(recipe) = signature.body {
            return self.recipe(recipe, signature, args.into_iter().zip(parameters).collect(), span);
        }
        if let Body::Written(text) = signature.body {
            return self.written_call(signature, text, args.into_iter().zip(parameters).collect(), &variables, span);
        }
        let is_operator = matches!(signature.body, Body::Operator(_));
        if let (true, Some(task)) = (is_operator, self.task) {
            return Err(hints::operator_in_task(signature, span, task));
        }
        let outer_task = self.task;
        self.task = outer_task.or(is_operator.then_some((signature.name, span)));
        let lambdas = self.lambdas(signature, &parameters, &args, &mut variables);
        self.task = outer_task;
        let mut lambdas = lambdas?.into_iter();

        let mut slots: Vec<Vec<Expr>> = signature.parameters.iter().map(|_| Vec::new()).collect();
        for (arg, at) in args.into_iter().zip(parameters) {
            let shape = &signature.parameters[at].shape;
            slots[at].push(match (arg.given, shape) {
                (Given::Function(..), Shape::Function(_, result)) => {
                    let mut lambda = lambdas.next().expect("each function was checked");
                    let body = lambda.args.remove(0);
                    let ty = variables.resolve(result, &body.ty);
                    lambda.args.push(body.converted(&ty));
                    lambda
                }
                (Given::Value(value), Shape::Function(_, result)) => {
                    Checker::deferred(value.converted(&variables.resolve(result, &Type::Nothing)))
                }
                (Given::Value(value), _) => self.convert_argument(value, signature, shape, &variables)?,
                (Given::Function(..), _) => unreachable!("a function only fits a function's parameter"),
            });
        }
        for (slot, parameter) in slots.iter_mut().zip(&signature.parameters).filter(|(slot, _)| slot.is_empty()) {
            slot.extend(parameter.default.clone().map(|(value, ty)| Expr::constant(value, ty, span)));
        }
        let mut args: Vec<Expr> = slots.into_iter().flatten().collect();
        let compares = |(name, ty): &(char, Type)| {
            if *name == 'R' || signature.has(Tag::Sorts) { ty.is_ordered() } else { ty.can_be_a_key() }
        };
        if let Some((_, variable)) =
            ['K', 'R'].map(|name| (name, variables.get(name))).iter().find(|bound| !compares(bound))
        {
            let error = Diagnostic::error(format!(
                "{} needs to compare values, and {variable} does not compare",
                signature.name
            ));
            return Err(error.at(span, "here").help("turn a map or a set into a list with toList.sorted"));
        }
        let ty = match signature.body {
            Body::Operator(Operator::Source(
                source @ (Source::Csv | Source::Json | Source::Parquet | Source::Delta | Source::ById),
            )) => self.row_type(source, signature, &args, span)?.rdd(),
            _ => variables.resolve(&signature.result, &Type::Nothing),
        };
        hints::check_rows(&ty, span)?;
        let steps = self.direct_sort(signature, &mut args, span)?;
        // A method's span starts at its name, but what it stands for starts at its receiver.
        let start = args
            .first()
            .map(|receiver| receiver.span)
            .filter(|start| !is_operator && start.source == span.source && start.start < span.start);
        let mut call = Expr::new(Op::Call(signature), args, ty, start.map_or(span, |start| start.to(span)));
        if let Some(typing) = signature.typing {
            call.ty = typing(&call);
        }
        Ok(Expr::block(steps, self.lifted(call)))
    }

    /// Checks the function arguments, again and again while their results widen a zero.
    fn lambdas(
        &mut self,
        signature: &Signature,
        parameters: &[usize],
        args: &[Arg],
        variables: &mut Variables,
    ) -> Result<Vec<Expr>> {
        let functions: Vec<_> = (args.iter().zip(parameters))
            .filter_map(|(arg, at)| match (&arg.given, &signature.parameters[*at].shape) {
                (Given::Function(callee, span), Shape::Function(inputs, result)) => {
                    Some((callee, *span, inputs, result))
                }
                _ => None,
            })
            .collect();
        let resolve = |variables: &Variables, inputs: &[Shape]| {
            inputs.iter().map(|input| variables.resolve(input, &Type::Nothing)).collect::<Vec<_>>()
        };
        for round in 0..MAX_WIDENINGS {
            let mut lambdas = Vec::new();
            for (callee, span, inputs, result) in &functions {
                let types = resolve(variables, inputs);
                let check = |checker: &mut Self| checker.lambda_for(signature, result, callee, &types, *span);
                let mut lambda = if round == 0 { check(self)? } else { self.again(check)? };
                let body = self.beside(lambda.args.remove(0), &variables.resolve(result, &Type::Nothing))?;
                if !variables.bind_result(result, &body.ty) {
                    return Err(hints::wrong_result(signature, &body, result, variables));
                }
                lambda.args.push(body);
                lambdas.push(lambda);
            }
            if lambdas
                .iter()
                .zip(&functions)
                .all(|(lambda, function)| lambda.ty.fields() == resolve(variables, function.2))
            {
                return Ok(lambdas);
            }
        }
        let error =
            Diagnostic::error(format!("the state of this {} has a deeper type after every step", signature.name));
        Err(error
            .at(functions[0].1, "this must give the type that it takes")
            .help("append with :+ or ++ in place of nesting"))
    }

    /// `callee` as a lambda of `signature`, with its body as the items or the test that `result` may ask for.
    fn lambda_for(
        &mut self,
        signature: &Signature,
        result: &Shape,
        callee: &Callee,
        types: &[Type],
        span: Span,
    ) -> Result<Expr> {
        let is_test = signature.has(Tag::Test) || signature.has(Tag::TestToFail);
        let outer = self.is_in_test;
        self.is_in_test |= is_test;
        let lambda = self.lambda(callee, types, span);
        self.is_in_test = outer;
        let mut lambda = lambda?;
        let mut body = lambda.args.remove(0);
        let meets_none = is_test && body.any(&Expr::unwraps) || body.ty.is_optional() && (is_test || self.lifts_none);
        if let Shape::Many(_) = result {
            body = self.items(body)?;
        } else if matches!(result, Shape::Exact(Type::Bool)) && body.ty.fits(&Type::Bool) && meets_none {
            let wanted = !signature.has(Tag::TestToFail);
            body = self.known_to_be(body, wanted)?;
            if !wanted {
                body = self.builtin("!", vec![body], span)?;
            }
        }
        lambda.args.push(body);
        Ok(lambda)
    }

    pub(super) fn convert_argument(
        &mut self,
        value: Expr,
        signature: &Signature,
        shape: &Shape,
        variables: &Variables,
    ) -> Result<Expr> {
        if value.ty.methods().is_some() && takes_partitioner(shape) {
            return self.as_partitioner(value, Some(&variables.get('K')));
        }
        let value = if matches!(shape, Shape::List(_)) { self.as_list(value)? } else { value };
        let ty = variables.resolve(shape, &value.ty);
        if let (Type::Rdd(have), Type::Rdd(want)) = (value.ty.required(), &ty) {
            let is_union = matches!(signature.body, Body::Operator(Operator::Narrow(Narrow::Union)));
            let keys = |rows: &Type| {
                if is_union || matches!(shape, Shape::Rdd(rows) if matches!(**rows, Shape::Tuple(_))) {
                    rows.fields().first().cloned()
                } else {
                    Some(rows.clone())
                }
            };
            let is_numeric_action = matches!(shape, Shape::Rdd(rows) if matches!(**rows, Shape::Exact(_)));
            if !is_numeric_action && keys(have).zip(keys(want)).is_some_and(|(have, want)| have.widens_to(&want)) {
                let error =
                    Diagnostic::error("an RDD's keys never widen to Doubles, as different ones might then be equal");
                return Err(error
                    .at(value.span, format!("this is {}, where {ty} is needed", value.ty))
                    .help("convert the keys of one side with map first"));
            }
            return Ok(super::required(value).converted(&ty));
        }
        let converted = value.converted(&ty);
        // A regex that is written out is compiled now, so that a mistake in it stops no job halfway.
        if ty == Type::Regex
            && converted.args.first().is_some_and(|text| text.as_constant().is_some_and(|text| !text.is_none()))
        {
            let compiled = Expr::constant(evaluate(&converted, &mut Pure(None))?, ty, converted.span);
            return Ok(if self.notes.is_some() { converted } else { compiled });
        }
        Ok(converted)
    }

    /// Asks the catalog for a type that depends on the arguments' values.
    fn row_type(&mut self, source: Source, signature: &'static Signature, args: &[Expr], span: Span) -> Result<Type> {
        let known = |arg: &Expr| match self.known_value(arg) {
            Some(value) => Ok(eval::Argument::Value(value?, arg.ty.clone(), arg.span)),
            // An export may do without the path, if it is told the types.
            None if self.notes.is_some() && std::ptr::eq(arg, &args[0]) => {
                Ok(eval::Argument::Value(crate::data::Value::Unit, Type::Unit, arg.span))
            }
            None => Err(Diagnostic::unchecked(format!(
                "the type of this {} depends on a value that is not known yet",
                signature.name
            ))
            .at(arg.span, "this is only known once it has run")
            .help("bind it to a name in a statement of its own, or use a for loop")),
        };
        let args = args.iter().map(known).collect::<Result<_>>()?;
        let call = OperatorCall { operator: Operator::Source(source), signature, args, result: Type::Nothing, span };
        let catalog = self.catalog.as_mut().expect("what rddsh writes itself reads no files");
        let span = if call.takes("path") { call.span_of("path") } else { span };
        catalog.row_type(source, &call).map_err(|error| error.or_at(span, "while reading this"))
    }
}

fn takes_partitioner(shape: &Shape) -> bool {
    matches!(shape, Shape::Split | Shape::Exact(Type::Partitioner))
}

/// Where a list is wanted, a map or a set will do, except as the receiver.
fn binds(variables: &mut Variables, shape: &Shape, ty: &Type, is_receiver: bool) -> bool {
    match ty.listed() {
        Some(list) if matches!(shape, Shape::List(_)) && !is_receiver => variables.bind(shape, &list),
        _ if is_receiver => variables.bind_receiver(shape, ty),
        _ if ty.methods().is_some() && takes_partitioner(shape) => true,
        _ => variables.bind(shape, ty),
    }
}

/// Gives each argument its parameter. Those from `second_list` on belong to Scala's second list.
fn fit(
    signature: &'static Signature,
    args: &[Arg],
    second_list: usize,
    span: Span,
) -> std::result::Result<Match, Mismatch> {
    let all = &signature.parameters;
    let mut found = Match { signature, parameters: Vec::new(), variables: Variables::default() };
    let mut next = 0;
    for (index, arg) in args.iter().enumerate() {
        let fail = |error: Diagnostic| Mismatch(2 * index, hints::with_signature(error, signature));
        let is_function = matches!(arg.given, Given::Function(..));
        let starts_second = index == second_list
            || is_function && second_list == usize::MAX && all.get(next).is_some_and(|p| p.default.is_some());
        if starts_second && let Some(second) = all.iter().position(|parameter| parameter.in_second_list) {
            next = second;
        }
        let at = match &arg.name {
            Some(name) => all
                .iter()
                .position(|parameter| parameter.is_called(&name.text))
                .ok_or_else(|| fail(hints::unknown_parameter(name, signature)))?,
            None if next < all.len() => next,
            None => {
                return Err(fail(
                    Diagnostic::error(format!("too many arguments for {}", signature.name))
                        .at(arg.span(), "one too many"),
                ));
            }
        };
        let parameter = &all[at];
        if !parameter.repeats && found.parameters.contains(&at) {
            return Err(fail(
                Diagnostic::error(format!("`{}` is given twice", parameter.name)).at(arg.span(), "again here"),
            ));
        }
        next = at + usize::from(!parameter.repeats);
        found.parameters.push(at);
        let before = found.variables.clone();
        let fits = match (&arg.given, &parameter.shape) {
            (Given::Function(..), shape) => matches!(shape, Shape::Function(inputs, _) if !inputs.is_empty()),
            (Given::Value(value), Shape::Function(inputs, result)) => {
                inputs.is_empty() && found.variables.bind(result, &value.ty)
            }
            (Given::Value(value), shape) => {
                binds(&mut found.variables, shape, &value.ty, index == 0 && signature.is_method)
            }
        };
        if !fits {
            return Err(Mismatch(2 * index + 1, hints::wrong_argument(signature, parameter, arg, &before)));
        }
        if index == 0 && matches!(parameter.shape, Shape::Rdd(_)) {
            found.variables.fix();
        }
    }
    let is_missing = |(at, parameter): &(usize, &Parameter)| {
        parameter.default.is_none() && !parameter.repeats && !found.parameters.contains(at)
    };
    match all.iter().enumerate().find(is_missing) {
        Some((_, parameter)) => {
            let error = Diagnostic::error(format!("{} needs its argument `{}`", signature.name, parameter.name));
            Err(Mismatch(
                2 * args.len(),
                hints::with_signature(error.at(span, format!("`{}` is missing", parameter.name)), signature),
            ))
        }
        None => Ok(found),
    }
}

impl Parameter {
    /// Spark has one overload for a count and one for a partitioner, so either name will do.
    fn is_called(&self, name: &str) -> bool {
        self.name == name || matches!(self.shape, Shape::Split) && ["numPartitions", "partitioner"].contains(&name)
    }
}
