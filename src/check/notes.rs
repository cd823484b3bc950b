//! What checking throws away and an export needs: the user's names, patterns and calls of `def`s.

use std::collections::HashMap;

use crate::diagnostic::Span;
use crate::eval::Slot;

#[derive(Clone, Default)]
pub struct Notes {
    /// The statement runs as soon as it is checked, so what has run ahead of it need not run again.
    pub runs_now: bool,
    pub slots: HashMap<Slot, Origin>,
    /// The blocks that are calls of a named function, by their first slot: its name and its body.
    /// Such a block's slots are the arguments, and its result reads no other slot from outside.
    pub calls: HashMap<Slot, (String, Span)>,
}

#[derive(Clone)]
pub enum Origin {
    Name(String),
    /// A pattern takes it apart, into these slots. `_` has none.
    Parts(Vec<Option<Slot>>),
    /// The start of a long chain, which only the next link reads.
    Link,
}
