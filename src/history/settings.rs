//! The few of an application's settings that are kept. The others can hold secrets.

use std::collections::BTreeMap;

use crate::data::text::parse_byte_size;

const SAFE: [&str; 21] = [
    "spark.default.parallelism",
    "spark.driver.memory",
    "spark.dynamicAllocation.enabled",
    "spark.dynamicAllocation.maxExecutors",
    "spark.dynamicAllocation.minExecutors",
    "spark.executor.cores",
    "spark.executor.instances",
    "spark.executor.memory",
    "spark.executor.memoryOverhead",
    "spark.memory.fraction",
    "spark.shuffle.service.enabled",
    "spark.speculation",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes",
    "spark.sql.adaptive.coalescePartitions.enabled",
    "spark.sql.adaptive.enabled",
    "spark.sql.adaptive.skewJoin.enabled",
    "spark.sql.autoBroadcastJoinThreshold",
    "spark.sql.files.maxPartitionBytes",
    "spark.sql.files.minPartitionNum",
    "spark.sql.shuffle.partitions",
    "spark.task.cpus",
];

/// Those that were set. The others have Spark's defaults.
#[derive(Clone, Default, PartialEq)]
pub struct Settings(BTreeMap<&'static str, String>);

impl Settings {
    pub fn safe_key(key: &str) -> Option<&'static str> {
        SAFE.into_iter().find(|safe| *safe == key)
    }

    /// Only a number, a size or a switch is kept, whatever the key.
    pub fn set(&mut self, key: &'static str, value: &str) {
        let value = value.trim().to_lowercase();
        let is_number = value.trim_end_matches(['k', 'm', 'g', 't', 'i', 'b']).parse::<f64>().is_ok();
        if is_number && value.len() <= 20 || ["true", "false", "auto"].contains(&value.as_str()) {
            self.0.insert(key, value);
        }
    }

    /// These, and for the keys that they lack, `defaults`.
    pub fn over(self, defaults: &Settings) -> Settings {
        Settings(defaults.0.clone().into_iter().chain(self.0).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(key, value)| (*key, value.as_str()))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn is_on(&self, key: &str) -> Option<bool> {
        self.get(key)?.parse().ok()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn bytes(&self, key: &str) -> Option<u64> {
        parse_byte_size(self.get(key)?).ok().map(|bytes| bytes as u64)
    }
}
