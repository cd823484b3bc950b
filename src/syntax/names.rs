//! Which names a tree mentions and which it changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ast::{
    CaseKind, CasePattern, Expr, ExprKind, Keyword, Lambda, LinkKind, Name, Pattern, Statement, StatementKind, Type,
};

type Visit<'v> = &'v mut dyn FnMut(&mut String, Role);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Bound,
    Read,
    /// After a dot or `|>`, where it may be a method or a `def`.
    Member,
}

/// The names that have this role somewhere in `lambda`.
pub fn with_role(lambda: &Lambda, wanted: Role) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    in_lambda(&mut lambda.clone(), &mut |name, role| names.extend((role == wanted).then(|| name.clone())));
    names
}

/// Shows `visit` every name. The labels of fields and arguments are not names.
pub fn each_name(statements: &mut [Statement], visit: Visit) {
    for statement in statements {
        match &mut statement.kind {
            StatementKind::Expr(expr) => in_expr(expr, visit),
            StatementKind::Bind(pattern, value, _) => {
                in_pattern(pattern, visit);
                in_expr(value, visit);
            }
            StatementKind::Update(name, value) => {
                visit(&mut name.text, Role::Bound);
                in_expr(value, visit);
            }
            StatementKind::Def(name, lambda) => {
                visit(&mut name.text, Role::Bound);
                in_lambda(Arc::make_mut(lambda), visit);
            }
            StatementKind::For(pattern, items, body) => {
                in_pattern(pattern, visit);
                in_expr(items, visit);
                each_name(body, visit);
            }
            StatementKind::While(condition, body) => {
                in_expr(condition, visit);
                each_name(body, visit);
            }
            StatementKind::Command(command) => command.args.iter_mut().for_each(|arg| in_expr(arg, visit)),
            StatementKind::Object(name, members) => {
                visit(&mut name.text, Role::Bound);
                each_name(members, visit);
            }
        }
    }
}

fn in_expr(expr: &mut Expr, visit: Visit) {
    match &mut expr.kind {
        ExprKind::Literal(_) | ExprKind::Hole => {}
        ExprKind::Name(name) => visit(name, Role::Read),
        ExprKind::Interpolation(parts) | ExprKind::Tuple(parts) => {
            parts.iter_mut().for_each(|part| in_expr(part, visit))
        }
        ExprKind::Record(fields) => fields.iter_mut().for_each(|(_, value)| in_expr(value, visit)),
        ExprKind::Not(operand) | ExprKind::Negate(operand) => in_expr(operand, visit),
        ExprKind::If(condition, then, otherwise) => {
            [condition, then].into_iter().chain(otherwise).for_each(|part| in_expr(part, visit));
        }
        ExprKind::Block(statements) => each_name(statements, visit),
        ExprKind::Lambda(lambda) => in_lambda(Arc::make_mut(lambda), visit),
        ExprKind::Chain(head, links) => {
            in_expr(head, visit);
            links.iter_mut().for_each(|link| in_link(&mut link.kind, visit));
        }
    }
}

fn in_link(link: &mut LinkKind, visit: Visit) {
    match link {
        LinkKind::Member(name) | LinkKind::Pipe(name) => visit(&mut name.text, Role::Member),
        LinkKind::Types(types) => types.iter_mut().for_each(|ty| in_type(ty, visit)),
        LinkKind::Call(arguments) => arguments.iter_mut().for_each(|argument| in_expr(&mut argument.value, visit)),
        LinkKind::Binary(_, right) => in_expr(right, visit),
        LinkKind::Ascribe(ty) => in_type(ty, visit),
        LinkKind::Match(cases) => {
            for case in cases {
                in_case(&mut case.pattern, visit);
                case.guard.iter_mut().chain([&mut case.body]).for_each(|part| in_expr(part, visit));
            }
        }
    }
}

fn in_lambda(lambda: &mut Lambda, visit: Visit) {
    in_pattern(&mut lambda.pattern, visit);
    in_expr(&mut lambda.body, visit);
    for (name, ty) in &mut lambda.written.types {
        visit(&mut name.text, Role::Bound);
        in_type(ty, visit);
    }
    lambda.written.result.iter_mut().for_each(|ty| in_type(ty, visit));
    for (name, value) in &mut lambda.written.defaults {
        visit(&mut name.text, Role::Bound);
        in_expr(value, visit);
    }
}

fn in_pattern(pattern: &mut Pattern, visit: Visit) {
    match pattern {
        Pattern::Name(name) => visit(&mut name.text, Role::Bound),
        Pattern::Ignore(_) => {}
        Pattern::Tuple(parts, _) => parts.iter_mut().for_each(|part| in_pattern(part, visit)),
    }
}

fn in_case(pattern: &mut CasePattern, visit: Visit) {
    if let CaseKind::Bind(name) | CaseKind::Known(name) | CaseKind::Extract(name, _) | CaseKind::Named(name, _) =
        &mut pattern.kind
    {
        visit(&mut name.text, Role::Bound);
    }
    match &mut pattern.kind {
        CaseKind::Equal(value) => in_expr(value, visit),
        CaseKind::Tuple(parts) | CaseKind::Extract(_, parts) | CaseKind::Either(parts) => {
            parts.iter_mut().for_each(|part| in_case(part, visit));
        }
        CaseKind::Named(_, inner) => in_case(inner, visit),
        CaseKind::Typed(inner, ty) => {
            in_case(inner, visit);
            in_type(ty, visit);
        }
        CaseKind::Ignore | CaseKind::Bind(_) | CaseKind::Known(_) | CaseKind::Rest => {}
    }
}

fn in_type(ty: &mut Type, visit: Visit) {
    if let Type::Named(name, _) = ty {
        visit(name, Role::Read);
    }
    let (Type::Named(_, parts) | Type::Tuple(parts) | Type::Function(parts, _)) = ty;
    parts.iter_mut().for_each(|part| in_type(part, visit));
}

/// The names from outside that the statements assign to, each once. Lambdas are not looked into.
pub fn assigned(statements: &[Statement]) -> Vec<&Name> {
    let (mut own, mut changed): (Vec<&Name>, Vec<&Name>) = (Vec::new(), Vec::new());
    for statement in statements {
        let names = match &statement.kind {
            StatementKind::Update(name, _) => vec![name],
            StatementKind::Bind(pattern, _, Keyword::Absent) => pattern.names(),
            StatementKind::Bind(pattern, ..) => {
                own.extend(pattern.names());
                continue;
            }
            StatementKind::For(pattern, _, body) => {
                assigned(body).into_iter().filter(|name| !is_among(name, &pattern.names())).collect()
            }
            StatementKind::While(_, body) => assigned(body),
            StatementKind::Expr(expr) => assigned_in(expr),
            _ => continue,
        };
        for name in names {
            if !is_among(name, &own) && !is_among(name, &changed) {
                changed.push(name);
            }
        }
    }
    changed
}

fn assigned_in(expr: &Expr) -> Vec<&Name> {
    match &expr.kind {
        ExprKind::Block(statements) => assigned(statements),
        ExprKind::If(_, then, otherwise) => {
            [then].into_iter().chain(otherwise).flat_map(|side| assigned_in(side)).collect()
        }
        _ => Vec::new(),
    }
}

fn is_among(name: &Name, names: &[&Name]) -> bool {
    names.iter().any(|other| other.text == name.text)
}

/// Whether it does what only a statement can: gives a command, or changes a name from outside.
/// `x = 1` before a block's result only makes a local name.
pub fn acts(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Block(statements) => statements_act(statements),
        ExprKind::If(_, then, otherwise) => acts(then) || otherwise.as_deref().is_some_and(acts),
        _ => false,
    }
}

fn statements_act(statements: &[Statement]) -> bool {
    let is_own = |name: &&Name| {
        let declares = |statement: &Statement| matches!(&statement.kind, StatementKind::Bind(pattern, _, Keyword::Var) if is_among(name, &pattern.names()));
        statements.iter().any(declares)
    };
    statements.iter().enumerate().any(|(at, statement)| {
        let changes_outside = || !assigned(std::slice::from_ref(statement)).iter().all(is_own);
        match &statement.kind {
            StatementKind::Command(_) => true,
            StatementKind::Update(..) | StatementKind::While(..) => changes_outside(),
            StatementKind::Bind(..) => at + 1 == statements.len() && changes_outside(),
            StatementKind::For(_, _, body) => changes_outside() && statements_act(body),
            StatementKind::Expr(expr) => changes_outside() && acts(expr),
            StatementKind::Def(..) | StatementKind::Object(..) => false,
        }
    })
}
