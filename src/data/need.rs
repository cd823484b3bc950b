//! Which parts of a value are ever read. The others need not be parsed, moved or stored.

use std::collections::BTreeMap;

use super::Column;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Need {
    #[default]
    Nothing,
    /// These fields of a tuple or record. Of an option or a list it also means the outline (whether
    /// there is a value, how many items there are), and the fields are those of what it holds.
    Parts(BTreeMap<usize, Need>),
    All,
}

impl Need {
    pub fn outline() -> Need {
        Need::Parts(BTreeMap::new())
    }

    /// `need` of one field, and nothing of the others.
    pub fn field(index: usize, need: Need) -> Need {
        if need == Need::Nothing { need } else { Need::Parts([(index, need)].into()) }
    }

    pub fn pair(first: Need, second: Need) -> Need {
        Need::field(0, first).and(Need::field(1, second))
    }

    pub fn of_field(&self, index: usize) -> &Need {
        match self {
            Need::Parts(fields) => fields.get(&index).unwrap_or(&Need::Nothing),
            whole => whole,
        }
    }

    pub fn reads(&self, index: usize) -> bool {
        *self.of_field(index) != Need::Nothing
    }

    /// The field that it reads, if it reads just one.
    pub fn only_field(&self) -> Option<usize> {
        match self {
            Need::Parts(fields) if fields.len() == 1 => fields.keys().next().copied(),
            _ => None,
        }
    }

    /// Whether it reads some fields, and none before `first`.
    pub fn reads_only_from(&self, first: usize) -> bool {
        matches!(self, Need::Parts(fields) if fields.keys().min().is_some_and(|least| *least >= first))
    }

    pub fn add(&mut self, other: Need) {
        match (&mut *self, other) {
            (Need::All, _) | (_, Need::Nothing) => {}
            (Need::Parts(fields), Need::Parts(more)) => {
                more.into_iter().for_each(|(index, need)| fields.entry(index).or_default().add(need));
            }
            (_, larger) => *self = larger,
        }
    }

    pub fn and(mut self, other: Need) -> Need {
        self.add(other);
        self
    }

    pub fn covers(&self, other: &Need) -> bool {
        match (self, other) {
            (Need::All, _) | (_, Need::Nothing) => true,
            (Need::Parts(_), Need::Parts(fields)) => fields.iter().all(|(at, need)| self.of_field(*at).covers(need)),
            _ => false,
        }
    }

    /// `column` with Units, which cost nothing to move, in place of what is not read. Columns of
    /// one type that are pruned by one need have one shape, so they can be appended.
    pub fn prune(&self, column: &Column) -> Column {
        match (self, column) {
            (Need::All, _) => column.clone(),
            (Need::Parts(_), Column::Struct(len, fields)) => {
                let fields = fields.iter().enumerate().map(|(at, field)| self.of_field(at).prune(field));
                Column::Struct(*len, fields.collect())
            }
            (Need::Parts(_), Column::Option(present, inner)) => {
                Column::Option(present.clone(), Box::new(self.prune(inner)))
            }
            (Need::Parts(_), Column::List(extents, items)) => {
                Column::List(extents.clone(), Box::new(self.prune(items)))
            }
            _ => Column::units(column.len()),
        }
    }

    pub fn pruned(&self, column: Column) -> Column {
        if *self == Need::All { column } else { self.prune(&column) }
    }
}
