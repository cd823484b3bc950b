//! The settings of an application or a job, of which all but a few are passed over unread.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::history::{QueryId, Settings};

#[derive(Default)]
pub struct Properties {
    pub settings: Settings,
    pub description: Option<String>,
    pub query: Option<QueryId>,
    pub is_of_a_stream: bool,
    /// Scala's shell and the notebooks built on it serve their classes to the executors.
    pub is_of_a_repl: bool,
}

impl<'de> Deserialize<'de> for Properties {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Properties, D::Error> {
        deserializer.deserialize_map(Properties::default())
    }
}

impl<'de> Visitor<'de> for Properties {
    type Value = Properties;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("settings")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Properties, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let mut text = || map.next_value::<Option<String>>();
            match (key.as_str(), Settings::safe_key(&key)) {
                (_, Some(safe)) => self.settings.set(safe, &text()?.unwrap_or_default()),
                ("spark.job.description", _) => self.description = text()?,
                ("spark.sql.execution.id", _) => self.query = text()?.and_then(|id| id.parse().ok()),
                (key, _) => {
                    self.is_of_a_stream |=
                        ["streaming.sql.batchId", "spark.streaming.internal.batchTime"].contains(&key);
                    self.is_of_a_repl |= key.starts_with("spark.repl.class.");
                    map.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(self)
    }
}
