//! What the driver knows of an RDD without a job, and partitioners.

use crate::library::table::{fact, plain, written};
use crate::library::{Fact, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Facts and partitioners";
    t.add("RDD[T].id: Int", fact(Fact::Id))
        .doc("Its number in the lineage.", "parallelize(1 to 3).id", "0")
        .scala("$0.id.toLong");
    t.add("RDD[T].getNumPartitions: Int", fact(Fact::Partitions))
        .doc("How many partitions it has.", "parallelize(1 to 3, 5).getNumPartitions", "5")
        .scala("$0.getNumPartitions.toLong");
    t.add("RDD[T].partitioner: Option[Partitioner]", fact(Fact::Partitioner))
        .doc(
            "How its keys are placed, if that is known.",
            "parallelize(1 to 3).groupBy(_ % 2, 2).partitioner",
            "Some(HashPartitioner(2))",
        )
        .scala("$0.partitioner");
    t.add("RDD[T].isCheckpointed: Boolean", fact(Fact::IsCheckpointed))
        .doc("Whether its checkpoint is written.", "parallelize(1 to 3).isCheckpointed", "false")
        .scala("$0.isCheckpointed");
    t.add("RDD[T].toDebugString: String", fact(Fact::DebugString))
        .doc(
            "Its lineage, as Spark prints it.",
            "parallelize(1 to 3, 2).toDebugString.take(28)",
            r#""(2) ParallelCollectionRDD[0]""#,
        )
        .scala("$0.toDebugString");
    t.add("RDD[T].jobStats(): JobStats", fact(Fact::JobStats)).doc(
        "The `stages`, `tasks` and `shuffleRecords` of a job on it, were nothing cached or shuffled yet. \
         It runs that job apart, so no later job sees it. It does not run on Spark.",
        "parallelize(1 to 9, 3).groupBy(_ % 2, 2).jobStats()",
        "(stages = 2, skippedStages = 0, tasks = 5, shuffleRecords = 9)",
    );
    t.add("lastJobStats(): JobStats", fact(Fact::LastJobStats)).doc(
        "The same of the latest job, as it ran: `stages` leaves out the `skippedStages`, and `tasks` counts \
         every attempt. It does not run on Spark.",
        "a = parallelize(1 to 9, 3).distinct(2); a.count; a.count; lastJobStats().skippedStages",
        "1",
    );
    t.add("defaultParallelism: Int", fact(Fact::DefaultParallelism))
        .doc("The number of cores.", "sc.defaultParallelism > 0", "true")
        .scala("$sc.defaultParallelism.toLong")
        .tag(Tag::OnContext);
    t.add("HashPartitioner(partitions: Int): Partitioner", fact(Fact::HashPartitioner))
        .doc("Places a key by its hash code.", "HashPartitioner(2) == HashPartitioner(2)", "true")
        .scala("new HashPartitioner(#0)");
    t.add(
        "RangePartitioner(partitions: Int, rdd: RDD[(K, V)], ascending: Boolean = true): Partitioner",
        fact(Fact::RangePartitioner),
    )
    .doc(
        "Places keys in ranges, from a sample that a job takes at once.",
        "RangePartitioner(2, parallelize(1 to 9).keyBy(identity)).numPartitions",
        "2",
    )
    .scala("new RangePartitioner(#0, $1, ascending = $2)")
    .tag(Tag::Sorts);
    t.add("Partitioner.numPartitions: Int", plain(|a, _| Ok(a[0].field(2).clone())))
        .doc("How many partitions it makes.", "HashPartitioner(3).numPartitions", "3")
        .scala("$0.numPartitions.toLong");
    t.add("RDD[T].toString: String", fact(Fact::Description))
        .doc(
            "Its class, its id and where it was made, as Spark prints them.",
            "parallelize(1 to 3).toString.take(24)",
            r#""ParallelCollectionRDD[0]""#,
        )
        .scala("$0.toString");
    t.add("RDD[T].name: String?", fact(Fact::Name))
        .doc("From `setName`, or a file's path.", r#"parallelize(1 to 3).setName("few").name"#, r#""few""#)
        .scala("$0.through(rdd => Option(rdd.name))");
    t.add("RDD[T].partitions: List[Record]", written("(0 until self.getNumPartitions).map(n => (index = n))")).doc(
        "A record with the `index` of each partition.",
        "parallelize(1 to 3, 2).partitions.map(_.index)",
        "List(0, 1)",
    );
    t.add("defaultMinPartitions: Int", written("min(defaultParallelism, 2)"))
        .doc("The fewest partitions that a text file gets.", "sc.defaultMinPartitions <= 2", "true")
        .tag(Tag::OnContext);
}
