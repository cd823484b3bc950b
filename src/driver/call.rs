//! What every operator asks of its call.

use std::sync::Arc;

use crate::data::text::to_source;
use crate::data::{Column, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Argument, OperatorCall};
use crate::lineage::{Partitioner, RddId, Side, Site, partition_count};

pub fn rdd_id(value: &Value) -> RddId {
    if let Value::Rdd(id) = value { *id } else { unreachable!("the checker saw an RDD here") }
}

impl OperatorCall {
    pub fn site(&self) -> Site {
        Site { operator: self.signature.spark_name, span: self.span }
    }

    pub fn rdd(&self, name: &str) -> RddId {
        rdd_id(self.value(name))
    }

    /// The type that the operator reads the rows of the RDD `name` as.
    pub fn rows(&self, name: &str) -> &Type {
        self.given(name).map_or(&Type::Nothing, |(_, ty, _)| ty.element())
    }

    /// Every RDD among the arguments, the receiver first.
    pub fn sides(&self) -> Vec<Side> {
        let side = |argument: &Argument| match argument {
            Argument::Value(Value::Rdd(id), ty, _) => Some((*id, ty.element().clone())),
            _ => None,
        };
        self.args.iter().filter_map(side).collect()
    }

    /// A number of partitions, if one was given.
    pub fn count(&self, name: &str) -> Result<Option<usize>> {
        self.given(name)
            .map(|(count, _, span)| {
                partition_count(count.int()).map_err(|error| error.at(span, "this many partitions"))
            })
            .transpose()
    }

    pub fn partitioner(&self) -> Result<Option<Arc<Partitioner>>> {
        let name = if self.takes("partitioner") { "partitioner" } else { "numPartitions" };
        Ok(match Partitioner::from_value(self.value(name)) {
            Some(partitioner) => Some(partitioner),
            None => self.count(name)?.map(|count| Arc::new(Partitioner::Hash(count))),
        })
    }

    pub fn refuse<T>(&self, name: &str, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic::error(message).at(self.span_of(name), format!("the `{name}` given here")))
    }
}

/// A batch as the type that an action's signature reads it as: Doubles for Ints, and no Nones.
pub fn read_as(batch: Column, call: &OperatorCall) -> Result<Column> {
    let ty = call.rows("self");
    batch.convert(ty).ok_or_else(|| {
        let row = batch.values().find(|row| row.convert(ty).is_none()).unwrap_or(Value::None);
        Diagnostic::error(format!("a None arrived where {ty} is needed"))
            .at(call.span, "this needs a value in every row")
            .note(format!("the row is {}", to_source(&row, ty, 200)))
            .help("drop the Nones first with dropNone(), or give a default with getOrElse(…)")
    })
}
