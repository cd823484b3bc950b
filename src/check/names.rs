//! From the words at the start of a chain to one name: members of objects, packages, and `res0`.

use super::Checker;
use super::arg::Callee;
use super::scope::{Binding, Scope};
use crate::eval::Expr;
use crate::library;
use crate::syntax::ast::{Link, LinkKind, Name};

/// Words that Spark and Scala programs put before a name, and that mean nothing here.
const PACKAGES: [&str; 20] = [
    "org",
    "scala",
    "java",
    "math",
    "Math",
    "StrictMath",
    "util",
    "collection",
    "immutable",
    "Predef",
    "Console",
    "apache",
    "spark",
    "rdd",
    "storage",
    "sql",
    "lang",
    "log4j",
    "logging",
    "out",
];

/// So many of those can come first.
const ROOTS: usize = 11;

/// What `res3` is kept under. A name that the user binds goes before it.
pub fn result_name(number: usize) -> String {
    format!("`res{number}")
}

fn next_member(links: &[Link]) -> Option<&Name> {
    if let LinkKind::Member(name) = &links.first()?.kind { Some(name) } else { None }
}

fn joined(first: &Name, second: &Name) -> Name {
    Name { text: format!("{}.{}", first.text, second.text), span: first.span.to(second.span) }
}

/// `name`, and as many of the links as it takes to reach a member of an object.
pub fn member_of_object(scope: &Scope, mut name: Name, links: &mut &[Link]) -> Name {
    while !scope.contains_key(&name.text)
        && let Some(member) = next_member(links)
    {
        let start = format!("{}.", name.text);
        if !scope.range(start.clone()..).next().is_some_and(|(known, _)| known.starts_with(&start)) {
            break;
        }
        name = joined(&name, member);
        *links = &links[1..];
    }
    name
}

/// What a name stands for.
pub(super) enum Meaning {
    Value(Expr),
    Function(Callee),
    Unchecked,
}

pub(super) struct Resolved {
    pub name: Name,
    /// Nothing if it is not the user's, so that only the table may have it.
    pub meaning: Option<Meaning>,
}

impl Checker<'_> {
    pub(super) fn resolved(&self, name: Name, links: &mut &[Link]) -> Resolved {
        let name = if self.look_up(&name).is_some() { name } else { member_of_object(self.top_level(), name, links) };
        if let Some(meaning) = self.look_up(&name) {
            return Resolved { name, meaning: Some(meaning) };
        }
        let name = without_packages(name, links);
        if let Some(member) = next_member(links)
            && (library::named(&joined(&name, member).text).next().is_some() || name.text == "StorageLevel")
        {
            *links = &links[1..];
            return Resolved { name: with_own_method(joined(&name, member), links), meaning: None };
        }
        // Imports are passed over, so a member's own name will do where only one object has it.
        let (result, member) = (format!("`{}", name.text), format!(".{}", name.text));
        let is_function = library::named(&name.text).any(library::Signature::is_function);
        let is_called = matches!(links.first(), Some(Link { kind: LinkKind::Call(_) | LinkKind::Types(_), .. }));
        if is_function && is_called {
            return Resolved { name, meaning: None };
        }
        let mut found = self.top_level().iter().filter(|(known, _)| **known == result || known.ends_with(&member));
        match (found.next(), found.next()) {
            // A value may be called `date`, though a function of the table is too.
            (Some((only, binding)), None) if !is_function || !matches!(binding, Binding::Function(..)) => {
                let name = Name { text: only.clone(), ..name };
                Resolved { meaning: self.look_up(&name), name }
            }
            _ => Resolved { name, meaning: None },
        }
    }
}

/// `sys.env.get` and `sys.env(…)` are functions of their own.
fn with_own_method(name: Name, links: &mut &[Link]) -> Name {
    let (method, rest) = match links.split_first() {
        Some((Link { kind: LinkKind::Member(member), .. }, rest)) => (joined(&name, member), rest),
        Some((Link { kind: LinkKind::Call(arguments), .. }, _)) if !arguments.is_empty() => {
            (Name { text: format!("{}.apply", name.text), span: name.span }, *links)
        }
        _ => return name,
    };
    if library::named(&method.text).next().is_none() {
        return name;
    }
    *links = rest;
    method
}

fn without_packages(mut name: Name, links: &mut &[Link]) -> Name {
    let mut is_package = PACKAGES[..ROOTS].contains(&name.text.as_str());
    while let Some(member) = next_member(links) {
        let is_context = ["sc", "sparkContext"].contains(&name.text.as_str())
            && (library::named(&member.text).any(library::Signature::is_function)
                || PACKAGES[..ROOTS].contains(&member.text.as_str()));
        let is_stream = name.text == "System" && ["out", "err"].contains(&member.text.as_str());
        let is_enclosing = name.text == "BigDecimal" && member.text == "RoundingMode";
        if !is_package && !is_context && !is_stream && !is_enclosing {
            break;
        }
        (name, *links) = (member.clone(), &links[1..]);
        is_package = PACKAGES.contains(&name.text.as_str());
    }
    name
}
