//! Makes a partitioner of an instance of the user's class, and finds out which instances are equal.

use std::sync::Arc;

use super::host::DriverHost;
use crate::data::{Type, Value};
use crate::diagnostic::Result;
use crate::eval::OperatorCall;
use crate::lineage::{OwnPartitioner, Partitioner};

/// The first of some instances that their class's `equals` takes for the same.
#[derive(Clone)]
pub struct Instance {
    value: Value,
    ty: Type,
    number: i64,
    text: String,
}

pub fn own_partitioner(host: &mut DriverHost, call: &OperatorCall) -> Result<Arc<Partitioner>> {
    let Instance { number, text, .. } = first_equal(host, call)?;
    let (class, partitions) = (call.value("class").str().into(), call.count("partitions")?.unwrap_or(1));
    let function = call.function("getPartition");
    Ok(Arc::new(Partitioner::Own(OwnPartitioner { class, text, partitions, number, function })))
}

fn first_equal(host: &mut DriverHost, call: &OperatorCall) -> Result<Instance> {
    let equals = call.function("equals");
    let (value, ty) = (call.value("instance").clone(), equals.parameters[0].clone());
    let new = Instance { value, ty, number: call.value("number").int(), text: call.value("text").str().into() };
    if equals.body.as_constant() == Some(&false.into()) {
        return Ok(new);
    }
    for old in host.driver.instances.clone().into_iter().filter(|old| old.ty == new.ty) {
        if old.number == new.number || equals.call(&mut [old.value.clone(), new.value.clone()], host)?.is_true() {
            return Ok(old);
        }
    }
    host.driver.instances.push(new.clone());
    Ok(new)
}
