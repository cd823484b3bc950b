//! Taking the links of a chain one at a time.

use crate::diagnostic::Span;
use crate::syntax::ast::{Argument, Link, LinkKind, Name, Type};

/// The links of a chain that are still to be checked.
pub(super) type Links<'l> = &'l [Link];

/// Takes the argument list that comes next, if one does.
pub(super) fn take_call<'l>(links: &mut Links<'l>) -> Option<(&'l [Argument], Span)> {
    let Link { kind: LinkKind::Call(arguments), span } = links.first()? else { return None };
    *links = &links[1..];
    Some((arguments, *span))
}

pub(super) fn take_member<'l>(links: &mut Links<'l>) -> Option<&'l Name> {
    let LinkKind::Member(name) = &links.first()?.kind else { return None };
    *links = &links[1..];
    Some(name)
}

pub(super) fn take_types<'l>(links: &mut Links<'l>) -> Option<&'l [Type]> {
    let LinkKind::Types(types) = &links.first()?.kind else { return None };
    *links = &links[1..];
    Some(types)
}
