//! The environment as scripts see it. It remembers what they have read, as that may be secret.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Values by their names.
pub type Variables = BTreeMap<String, String>;

fn read() -> MutexGuard<'static, Variables> {
    static READ: Mutex<Variables> = Mutex::new(Variables::new());
    READ.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A page has none.
fn all() -> Variables {
    if cfg!(not(feature = "native")) {
        return Variables::new();
    }
    std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into())).collect()
}

pub fn variable(name: &str) -> Option<String> {
    let value = all().remove(name)?;
    read().insert(name.into(), value.clone());
    Some(value)
}

pub fn variables() -> Variables {
    read().extend(all());
    all()
}

pub fn variables_read() -> Variables {
    read().clone()
}
