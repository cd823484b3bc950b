//! Caches, checkpoints and storage levels.

use crate::data::{StorageLevel, Value};
use crate::library::table::{fact, plain, storage, written};
use crate::library::{Fact, Storage, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Storage";
    t.add("RDD[T].cache(): RDD[T]", storage(Storage::Persist))
        .doc(
            "Keeps each partition in memory once it is computed. One that does not fit is computed again.",
            "parallelize(1 to 3).cache().count",
            "3",
        )
        .scala("$0.cache()");
    t.add("RDD[T].persist(level?: StorageLevel): RDD[T]", storage(Storage::Persist))
        .doc("As `cache`, at a storage level.", "parallelize(1 to 3).persist(StorageLevel.DISK_ONLY).count", "3")
        .scala("$0.persist({$1})");
    t.add(" StorageLevel.MEMORY_ONLY: StorageLevel", plain(|_, _| Ok("MEMORY_ONLY".into())))
        .scala("StorageLevel.MEMORY_ONLY");
    t.add(" StorageLevel.MEMORY_AND_DISK: StorageLevel", plain(|_, _| Ok("MEMORY_AND_DISK".into())))
        .scala("StorageLevel.MEMORY_AND_DISK");
    t.add(" StorageLevel.DISK_ONLY: StorageLevel", plain(|_, _| Ok("DISK_ONLY".into())))
        .scala("StorageLevel.DISK_ONLY");
    t.add(" StorageLevel.MEMORY_ONLY_2: StorageLevel", plain(|_, _| Ok("MEMORY_ONLY_2".into())))
        .scala("StorageLevel.MEMORY_ONLY_2");
    t.add(" StorageLevel.MEMORY_ONLY_SER: StorageLevel", plain(|_, _| Ok("MEMORY_ONLY_SER".into())))
        .scala("StorageLevel.MEMORY_ONLY_SER");
    t.add(" StorageLevel.MEMORY_ONLY_SER_2: StorageLevel", plain(|_, _| Ok("MEMORY_ONLY_SER_2".into())))
        .scala("StorageLevel.MEMORY_ONLY_SER_2");
    t.add(" StorageLevel.MEMORY_AND_DISK_2: StorageLevel", plain(|_, _| Ok("MEMORY_AND_DISK_2".into())))
        .scala("StorageLevel.MEMORY_AND_DISK_2");
    t.add(" StorageLevel.MEMORY_AND_DISK_SER: StorageLevel", plain(|_, _| Ok("MEMORY_AND_DISK_SER".into())))
        .scala("StorageLevel.MEMORY_AND_DISK_SER");
    t.add(" StorageLevel.MEMORY_AND_DISK_SER_2: StorageLevel", plain(|_, _| Ok("MEMORY_AND_DISK_SER_2".into())))
        .scala("StorageLevel.MEMORY_AND_DISK_SER_2");
    t.add(" StorageLevel.DISK_ONLY_2: StorageLevel", plain(|_, _| Ok("DISK_ONLY_2".into())))
        .scala("StorageLevel.DISK_ONLY_2");
    t.add(" StorageLevel.DISK_ONLY_3: StorageLevel", plain(|_, _| Ok("DISK_ONLY_3".into())))
        .scala("StorageLevel.DISK_ONLY_3");
    t.add(" StorageLevel.OFF_HEAP: StorageLevel", plain(|_, _| Ok("OFF_HEAP".into()))).scala("StorageLevel.OFF_HEAP");
    t.add(" StorageLevel.NONE: StorageLevel", plain(|_, _| Ok("NONE".into()))).scala("StorageLevel.NONE");
    t.add("RDD[T].unpersist(blocking: Boolean = false): RDD[T]", storage(Storage::Unpersist))
        .doc("Forgets the cached partitions, and caches no more.", "parallelize(1 to 3).cache().unpersist().count", "3")
        .scala("$0.unpersist(blocking = $1)");
    t.add("RDD[T].checkpoint(): Unit", storage(Storage::Checkpoint))
        .doc(
            "After the first job that covers it, writes the RDD to disk and cuts its lineage.",
            "a = parallelize(1 to 3); a.checkpoint(); a.count; a.isCheckpointed",
            "true",
        )
        .scala("Rddsh.checkpoint($0)");
    t.add("setCheckpointDir(path: String): Unit", storage(Storage::SetCheckpointDir))
        .doc(
            "Where checkpoints go, in place of a temporary folder. They last as long as the shell.",
            r#"setCheckpointDir("checkpoints"); "set""#,
            r#""set""#,
        )
        .scala("$sc.setCheckpointDir(Rddsh.hadoopPath($0))")
        .tag(Tag::OnContext);
    t.add("RDD[T].setName(name: String): RDD[T]", storage(Storage::SetName))
        .doc(
            "Names it in `toDebugString`.",
            r#"parallelize(1 to 3, 2).setName("few").toDebugString.take(7)"#,
            r#""(2) few""#,
        )
        .scala("$0.setName($1)");
    t.add("RDD[T].localCheckpoint(): RDD[T]", written("{ kept = self; kept.checkpoint(); kept }")).doc(
        "As `checkpoint`, and gives the RDD.",
        "a = parallelize(1 to 3).localCheckpoint(); a.count; a.isCheckpointed",
        "true",
    );
    t.add("RDD[T].getStorageLevel: StorageLevel", fact(Fact::StorageLevel))
        .doc(
            "How it is cached. Replicas, serialising and the other heap change nothing on one machine.",
            "parallelize(1 to 3).cache().getStorageLevel.useMemory",
            "true",
        )
        .scala("$0.getStorageLevel");
    t.add("StorageLevel.useMemory: Boolean", plain(|a, _| Ok(level(a).uses_memory().into()))).scala("$0.useMemory");
    t.add("StorageLevel.useDisk: Boolean", plain(|a, _| Ok(level(a).uses_disk().into()))).scala("$0.useDisk");
    t.add("StorageLevel.useOffHeap: Boolean", plain(|a, _| Ok(level(a).is_off_heap().into()))).scala("$0.useOffHeap");
    t.add("StorageLevel.deserialized: Boolean", plain(|a, _| Ok(level(a).is_deserialized().into())))
        .scala("$0.deserialized");
    t.add("StorageLevel.replication: Int", plain(|a, _| Ok(level(a).replicas().into()))).scala("$0.replication.toLong");
    t.add("StorageLevel.description: String", plain(|a, _| Ok(level(a).description().into()))).scala("$0.description");
}

fn level(args: &[Value]) -> StorageLevel {
    StorageLevel::named(args[0].str())
}
