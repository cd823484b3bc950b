//! The steps of making a SparkContext that decide the default number of partitions.

use crate::library::table::fact;
use crate::library::{Fact, INTERNAL, Setup, Table};

pub fn add(t: &mut Table) {
    t.section = INTERNAL;
    t.add("master of context(): String", fact(Fact::Master)).scala("$sc.master");
    let steps = [
        ("new conf(): Unit", Setup::NewConf),
        ("set master(value: String): Unit", Setup::SetMaster),
        ("set parallelism(value: String): Unit", Setup::SetParallelism),
        ("new context(): Unit", Setup::NewContext),
        ("get or create context(): Unit", Setup::GetOrCreate),
        ("stop context(): Unit", Setup::Stop),
    ];
    for (text, step) in steps {
        // An export works these out beforehand, as its program has a context already.
        t.add(text, fact(Fact::Setup(step))).scala("()");
    }
}
