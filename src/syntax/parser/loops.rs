//! `while`, `do` and `for`. Guards, definitions and `yield` become plain loops and calls of list functions.

use nom::combinator::{cut, opt};
use nom::sequence::preceded;
use nom::{Err, Parser};

use super::definitions::unpacking;
use super::expressions::{condition, expression};
use super::types::annotation;
use super::{branch, patterns};
use crate::diagnostic::Span;
use crate::syntax::ast::{
    Case, CasePattern, Expr, ExprKind, Keyword, LambdaForm, Link, LinkKind, Literal, Name, Operator, Pattern,
    Statement, StatementKind,
};
use crate::syntax::lexer::too_deep;
use crate::syntax::tokens::{Failure, Parsed, Spacing, Tokens, expected, nested, refuse, token};
use crate::syntax::{MAX_NESTING, build, names};

enum Clause {
    Generator(Generator),
    Guard(Expr),
    Definition(Statement),
}

struct Generator {
    pattern: Pattern,
    items: Expr,
}

pub fn while_loop(input: Tokens) -> Parsed<StatementKind> {
    (condition, body).map(|(condition, body)| StatementKind::While(condition, body)).parse(input)
}

/// `do body while (test)`, as a `while` loop whose first round needs no test.
pub fn do_loop(start: Tokens) -> Parsed<StatementKind> {
    let (input, mut statements) = body(start.advance())?;
    let input = opt(token("`;`")).parse(input)?.0;
    let (rest, test) = preceded(token("`while`"), condition).parse(input)?;
    let span = rest.since(start);
    let (again, yes) = (build::hidden("again", span), || build::literal(Literal::Bool(true), span));
    // A branch is a scope that may change outer variables.
    let scope = |statements| build::conditional(yes(), build::block(statements, span), None, span);
    statements.push(build::statement(build::unit(span)));
    let retest = Statement { span: test.span, kind: StatementKind::Update(again.clone(), test) };
    let rounds = StatementKind::While(build::read(&again), vec![build::statement(scope(statements)), retest]);
    let first = build::binding(Pattern::Name(again), yes(), Keyword::Var);
    Ok((rest, StatementKind::Expr(scope(vec![first, Statement { kind: rounds, span }]))))
}

fn body(input: Tokens) -> Parsed<Vec<Statement>> {
    if input.is("{") {
        return super::expressions::block.map(build::statements_of).parse(input);
    }
    nested(input, input.spacing, branch).map(|(rest, body)| (rest, build::statements_of(body)))
}

/// With `yield` it is an expression, and without it a block that holds a loop.
pub fn for_loop(start: Tokens) -> Parsed<Expr> {
    let (input, clauses) = clauses(start.advance())?;
    let head = input.since(start);
    if input.is("yield") {
        let (rest, result) = expression(input.advance())?;
        return Ok((rest, Expr { span: rest.since(start), ..yielded(clauses, result, head) }));
    }
    let (rest, mut statements) = body(input)?;
    let span = rest.since(start);
    for clause in clauses.into_iter().rev() {
        statements = match clause {
            Clause::Generator(Generator { pattern, items }) => {
                vec![Statement { kind: StatementKind::For(pattern, items, statements), span }]
            }
            Clause::Guard(test) => {
                vec![build::statement(build::conditional(test, build::block(statements, span), None, span))]
            }
            Clause::Definition(definition) => [vec![definition], statements].concat(),
        };
    }
    Ok((rest, build::block(statements, span)))
}

fn clauses(start: Tokens) -> Parsed<Vec<Clause>> {
    let (spacing, close, quoted) = match start.peek().text {
        "(" => (Spacing::Free, ")", "`)`"),
        "{" => (Spacing::Lines, "}", "`}`"),
        _ => return expected("`(`", start),
    };
    nested(start.advance(), spacing, |mut input| {
        let mut clauses = Vec::new();
        while !input.is(close) || clauses.is_empty() {
            if input.depth + clauses.len() >= MAX_NESTING {
                return refuse(too_deep().at(input.peek().span, "each clause is inside the one before"));
            }
            if input.at_end() {
                return Err(Err::Failure(Failure::Expected(quoted, input, Some(start.peek().span))));
            }
            let (rest, clause) = clause(input, clauses.is_empty())?;
            clauses.push(clause);
            input = opt(token("`;`")).parse(rest)?.0;
        }
        Ok((input.advance(), clauses))
    })
}

fn clause(start: Tokens, is_first: bool) -> Parsed<Clause> {
    if start.is("if") && !is_first {
        return expression.map(Clause::Guard).parse(start.advance());
    }
    let (input, pattern) = preceded(opt(token("`case`")), patterns::binding_pattern).parse(start)?;
    let (input, ty) = annotation(input, false)?;
    if input.is("=") && !is_first {
        let (rest, value) = expression(input.advance())?;
        let kind = unpacking(pattern, super::definitions::with_type(value, ty), Keyword::Val);
        return Ok((rest, Clause::Definition(Statement { kind, span: rest.since(start) })));
    }
    let (rest, items) = preceded(token("`<-`"), cut(expression)).parse(input)?;
    Ok((rest, Clause::Generator(generator(pattern, items))))
}

/// A generator passes over the items that do not fit its pattern.
fn generator(pattern: CasePattern, items: Expr) -> Generator {
    if let Some(plain) = patterns::plain(&pattern) {
        return Generator { pattern: plain.pattern, items };
    }
    let span = pattern.span;
    let names = build::bundle(&pattern.names(), span);
    let fitting = build::by_cases(vec![Case { pattern, guard: None, body: names.value }], span);
    Generator { pattern: names.pattern, items: build::method(items, "collect", [fitting], span) }
}

fn yielded(clauses: Vec<Clause>, result: Expr, span: Span) -> Expr {
    let mut generators: Vec<Generator> = Vec::new();
    for clause in clauses {
        let next = match clause {
            Clause::Generator(generator) => generator,
            Clause::Guard(test) => {
                let last = generators.pop().expect("the first clause is a generator");
                Generator { pattern: last.pattern.clone(), items: last.through("filter", test, span) }
            }
            Clause::Definition(definition) => {
                generators.pop().expect("the first clause is a generator").with(definition)
            }
        };
        generators.push(next);
    }
    let methods = std::iter::once("map").chain(std::iter::repeat("flatMap"));
    generators
        .into_iter()
        .rev()
        .zip(methods)
        .fold(result, |body, (generator, method)| generator.through(method, body, span))
}

impl Generator {
    fn through(self, method: &str, body: Expr, span: Span) -> Expr {
        let at = body.span;
        build::method(self.items, method, [build::lambda(self.pattern, body, at)], span)
    }

    /// One whose items also hold the names that `definition` binds.
    fn with(self, definition: Statement) -> Generator {
        let span = definition.span;
        let new = if let StatementKind::Bind(pattern, ..) = &definition.kind { pattern.names() } else { Vec::new() };
        let is_hidden = |old: &&Name| new.iter().any(|name| name.text == old.text);
        let kept: Vec<&Name> = self.pattern.names().into_iter().filter(|old| !is_hidden(old)).collect();
        let all = build::bundle(&[kept, new].concat(), span);
        let body = build::block(vec![definition, build::statement(all.value)], span);
        Generator { pattern: all.pattern, items: self.through("map", body, span) }
    }
}

/// An expression as a statement. A `foreach` or a `match` that changes a variable becomes a loop, which may.
pub fn as_statement(expr: Expr) -> StatementKind {
    let loop_of = match &expr.kind {
        ExprKind::Block(statements) => match &statements[..] {
            [Statement { kind: only @ StatementKind::For(..), span }] if *span == expr.span => Some(only.clone()),
            _ => None,
        },
        ExprKind::Chain(head, links) => acting_call(head, links, expr.span),
        _ => None,
    };
    loop_of.unwrap_or(StatementKind::Expr(expr))
}

fn acting_call(head: &Expr, links: &[Link], span: Span) -> Option<StatementKind> {
    let acts = |cases: &[Case]| cases.iter().any(|case| names::acts(&case.body));
    let before = |links: &[Link]| build::chain(head.clone(), links.to_vec(), span);
    match links {
        [start @ .., Link { kind: LinkKind::Match(cases), .. }] if acts(cases) => {
            Some(loop_over_cases(build::list_of(before(start)), cases, span))
        }
        [
            start @ ..,
            Link { kind: LinkKind::Member(method) | LinkKind::Pipe(method), .. },
            Link { kind: LinkKind::Call(arguments), .. },
        ] if method.text == "foreach" && arguments.len() == 1 => {
            let ExprKind::Lambda(lambda) = &arguments[0].value.kind else { return None };
            match lambda.cases() {
                Some(cases) if acts(cases) => Some(loop_over_cases(before(start), cases, span)),
                _ if lambda.form == LambdaForm::Arrow && names::acts(&lambda.body) => Some(StatementKind::For(
                    lambda.pattern.clone(),
                    before(start),
                    build::statements_of(lambda.body.clone()),
                )),
                _ => None,
            }
        }
        _ => None,
    }
}

/// For each item: finds the number of the case that fits, and then runs that case's body with its names.
fn loop_over_cases(items: Expr, cases: &[Case], span: Span) -> StatementKind {
    let (item, chosen) = (build::hidden("item", span), build::hidden("chosen", span));
    let number = |at: usize| build::literal(Literal::Int(at as i64), span);
    let numbered = cases.iter().enumerate().map(|(at, case)| Case { body: number(at), ..case.clone() });
    let choice = build::matched(build::read(&item), numbered.collect(), span);
    let mut body = vec![build::binding(Pattern::Name(chosen.clone()), choice, Keyword::Val)];
    for (at, case) in cases.iter().enumerate() {
        let test = build::chain(
            build::read(&chosen),
            vec![Link { kind: LinkKind::Binary(Operator::Equal, number(at)), span }],
            span,
        );
        let names = Statement { kind: unpacking(case.pattern.clone(), build::read(&item), Keyword::Val), span };
        let then = build::block([vec![names], build::statements_of(case.body.clone())].concat(), span);
        body.push(build::statement(build::conditional(test, then, None, span)));
    }
    StatementKind::For(Pattern::Name(item), items, body)
}
