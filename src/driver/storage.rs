//! `cache`, `persist`, `checkpoint` and `setName`: what may be said of an RDD after it is made.

use super::host::DriverHost;
use crate::data::text::byte_size;
use crate::data::{StorageLevel, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::OperatorCall;
use crate::executor::{Disk, Holding, HoldingKind};
use crate::library::Storage;
use crate::lineage::{self, Lineage, Persisted, RddId};

pub fn storage(host: &mut DriverHost, storage: Storage, call: &OperatorCall) -> Result<Value> {
    let lineage = &mut host.driver.lineage;
    match storage {
        // Only a cluster needs them in a store.
        Storage::SetCheckpointDir if crate::stores::is_url(call.value("path").str()) => {
            host.driver.checkpoint_disk = None;
            return Ok(Value::Unit);
        }
        Storage::SetCheckpointDir => {
            let folder = crate::formats::local_path(call.value("path").str());
            crate::system::fs::create_dir_all(&folder)
                .or_else(|error| call.refuse("path", format!("cannot make {}: {error}", folder.display())))?;
            host.driver.checkpoint_disk = Some(Disk::new(folder));
            return Ok(Value::Unit);
        }
        Storage::Checkpoint => return checkpoint(host, call).map(|()| Value::Unit),
        Storage::Persist => persist(lineage, call)?,
        Storage::Unpersist => {
            lineage.marks.get_mut(call.rdd("self")).unpersist();
            host.driver.state.store.uncache(call.rdd("self"));
        }
        Storage::SetName => lineage.marks.get_mut(call.rdd("self")).name = Some(call.value("name").str().into()),
    }
    Ok(Value::Rdd(call.rdd("self")))
}

fn storable(lineage: &Lineage, call: &OperatorCall) -> Result<RddId> {
    let id = call.rdd("self");
    if lineage.is_inside_a_join(id) {
        return Err(Diagnostic::error(format!("{} is a step inside a join, which runs as one", lineage.mention(id)))
            .help("store the join's result instead"));
    }
    Ok(id)
}

fn persist(lineage: &mut Lineage, call: &OperatorCall) -> Result<()> {
    let id = storable(lineage, call)?;
    let name = if call.takes("level") { call.value("level").str() } else { "" };
    let level = StorageLevel::named(name);
    if level == StorageLevel::NONE && lineage.mark(id).storage.is_none() {
        return Ok(());
    }
    let kept = lineage.marks.get_mut(id).storage.get_or_insert(Persisted { level, span: call.span }).level;
    if kept != level {
        let error =
            format!("{} is persisted as {} already, and a level cannot be changed", lineage.mention(id), kept.name());
        return Err(Diagnostic::error(error).help("call unpersist() first"));
    }
    Ok(())
}

fn checkpoint(host: &mut DriverHost, call: &OperatorCall) -> Result<()> {
    let lineage = &mut host.driver.lineage;
    let id = storable(lineage, call)?;
    if !lineage[id].is_covered || lineage[id].is_checkpointed || lineage.mark(id).wants_checkpoint {
        lineage.marks.get_mut(id).wants_checkpoint = true;
        return Ok(());
    }
    let warning = Diagnostic::warning("this checkpoint will never be written")
        .at(call.span, "a job has already run on this RDD")
        .help(
            "as in Spark, call checkpoint() before the first action; or checkpoint a new RDD, such as x.map(identity)",
        );
    host.warn(warning)
}

pub fn debug_string(host: &DriverHost, id: RddId) -> String {
    let holdings = host.driver.state.store.holdings();
    let cached = |rdd: RddId| {
        // The holdings are in order of kind.
        let start = holdings.partition_point(|holding| holding.kind < HoldingKind::Cache(rdd));
        let blocks: Vec<&Holding> =
            holdings[start..].iter().take_while(|held| held.kind == HoldingKind::Cache(rdd)).collect();
        let memory = byte_size(blocks.iter().map(|block| block.memory_bytes).sum());
        let disk = byte_size(blocks.iter().map(|block| block.disk_bytes).sum());
        (!blocks.is_empty())
            .then(|| format!("CachedPartitions: {}; MemorySize: {memory}; DiskSize: {disk}", blocks.len()))
    };
    lineage::debug_string(&host.driver.lineage, id, host.observer.sources(), cached)
}
