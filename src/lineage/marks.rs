//! What has been said of RDDs since they were made. A statement that fails takes it back.

use std::collections::BTreeMap;

use super::RddId;
use crate::data::StorageLevel;
use crate::diagnostic::Span;

#[derive(Clone, Default)]
pub struct Mark {
    /// From `setName`.
    pub name: Option<String>,
    /// The name that the user last bound it to.
    pub variable: Option<String>,
    /// That name has since been bound to something else.
    pub has_lost_name: bool,
    pub storage: Option<Persisted>,
    pub was_unpersisted: bool,
    pub wants_checkpoint: bool,
}

/// How an RDD is cached, and where that was asked for.
#[derive(Clone, Copy)]
pub struct Persisted {
    pub level: StorageLevel,
    pub span: Span,
}

/// Most RDDs have none.
#[derive(Clone, Default)]
pub struct Marks(BTreeMap<RddId, Mark>);

impl Marks {
    pub fn get(&self, id: RddId) -> &Mark {
        static NONE: Mark = Mark {
            name: None,
            variable: None,
            has_lost_name: false,
            storage: None,
            was_unpersisted: false,
            wants_checkpoint: false,
        };
        self.0.get(&id).unwrap_or(&NONE)
    }

    pub fn get_mut(&mut self, id: RddId) -> &mut Mark {
        self.0.entry(id).or_default()
    }

    pub fn cached(&self) -> impl Iterator<Item = RddId> {
        self.0.iter().filter(|(_, mark)| mark.storage.is_some()).map(|(id, _)| *id)
    }
}

impl Mark {
    pub fn unpersist(&mut self) {
        self.was_unpersisted |= self.storage.take().is_some();
    }

    /// The name that stands for it now.
    pub fn bound_name(&self) -> Option<&str> {
        if self.has_lost_name { None } else { self.variable.as_deref() }
    }
}
