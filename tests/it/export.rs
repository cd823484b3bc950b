//! `--export`, `:export`, and what `--spark` says before it needs a JVM. `spark.rs` runs the programs.

use crate::support::{Folder, Ran, files, finish, snapshot};

fn exported(script: &str) -> String {
    let ran = Folder::new().run(&["--export"], script);
    assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""));
    ran.out
}

#[test]
fn programs_are_written_as_they_were() {
    for name in ["wordcount", "kmeans", "files"] {
        let program = Folder::new().run(&["--export", &format!("examples/{name}.rddsh")], "").out;
        let (own, _helpers) = program.split_once("object Rddsh {").unwrap();
        snapshot(format!("tests/spark/{name}.scala.txt"), own);
    }
}

#[test]
fn every_example_exports_and_no_job_runs() {
    for script in [files("examples/*.rddsh"), files("tests/spark/*.rddsh")].concat() {
        let folder = Folder::new();
        let ran = folder.run(&["--export", script.to_str().unwrap()], "");
        assert_eq!(ran.code, Some(0), "{}", ran.err);
        // The edge cases have some of what Scala means otherwise.
        assert!(ran.err.is_empty() || script.starts_with("tests"), "{}", ran.err);
        assert!(!folder.path("rows.csv").exists());
    }
}

#[test]
fn only_the_helpers_that_are_used_are_written() {
    assert!(!exported("parallelize(1 to 3).map(_ + 1).count()").contains("Rddsh"));
    let program = exported("\"tide\".take(2)");
    let helpers: Vec<&str> = program.split("\n  def ").skip(3).map(|rest| rest.split('(').next().unwrap()).collect();
    assert_eq!(helpers, ["length", "offsetOf", "take"]);
}

#[test]
fn text_stays_text() {
    let program =
        exported("x = (`a\"); sys.exit(1); (\"` = s\"$${sys.exit(2)} \\\" \\n \\u202e\") /* a\nsys.exit(3) */");
    assert!(program.contains(r#"Seq("a\"); sys.exit(1); (\"")"#), "{program}");
    assert!(
        program.contains(r#"s"$${sys.exit(2)} ${'"'} \n \u202e""#) && program.contains("// sys.exit(3)"),
        "{program}"
    );
}

#[test]
fn a_session_exports_what_succeeded_and_replaces_only_its_own_file() {
    let folder = Folder::new();
    folder.write("mine.scala", "object Mine");
    let script = "tides = parallelize(1 to 3)\n:export out.scala\nmore = tides.map(_ * 2)\n:export out.scala\n:export";
    let printed = folder.objects(&[], script).pop().unwrap();
    assert_eq!(printed["export"]["scala"], folder.read("out.scala"));
    assert!(folder.read("out.scala").contains("val more: RDD[Long] = tides.map("));
    folder.fails(&[], ":export mine.scala", &["did not write it"]);
    assert_eq!(folder.read("mine.scala"), "object Mine");
}

#[test]
fn what_cannot_be_exported_says_why() {
    let folder = Folder::new();
    for (script, parts) in [
        ("csv(\"hdfs://name/a.csv\")", ["cannot be sampled", "types = "]),
        ("json(parallelize(List(\"a\")).first)", ["only known when the script runs", "types = "]),
        ("parallelize(1 to 3); rdd(0)", ["numbers its RDDs differently", "bind the RDD"]),
        ("parallelize(1 to 3).count()\n:submit", ["must be told which RDD", ":submit [X]"]),
        ("def f(x) = 1\nif (true) { def f(x) = 2; println(1) }", ["cannot change what the function", "new name"]),
        ("n = 1\nfor (i <- 1 to 2) { n = \"a\" }", ["must stay so", "String"]),
        (
            "csv(\"hdfs://tides/a.csv\", types = (at = \"Timestamp(9)\")).saveAsParquet(\"out\")",
            ["cannot save `at` as Parquet", "cuts it to milliseconds"],
        ),
        ("xs = List()\nfor (i <- 1 to 2) { xs = List(xs) }", ["deeper type", "append"]),
    ] {
        folder.fails(&["--export"], script, &parts);
    }
}

#[test]
fn a_remote_file_goes_to_spark_as_it_is() {
    let program = exported(
        "csv(\"hdfs://tides/2026/*.csv\", sep = \";\", types = (port = \"String\", height = \"Double\")).map(_.height)",
    );
    let parts = ["\"hdfs://tides/2026/*.csv\"", "separator = ';'", "(port: Option[String], height: Option[Double])"];
    assert!(parts.iter().all(|part| program.contains(part)), "{program}");
}

#[test]
fn what_spark_lacks_is_named() {
    let folder = Folder::new();
    folder.write("spark/jars/scala-compiler-2.13.0.jar", "").write("jdk/bin/java", "");
    // Nothing listens on a port that has just been given back.
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let master = format!("spark://127.0.0.1:{port}");
    for (variables, parts) in [
        (&[][..], ["Spark is not installed", "pip install pyspark"]),
        (&[("SPARK_HOME", "jdk")], ["holds no Spark", "SPARK_HOME"]),
        (&[("SPARK_HOME", "spark")], ["no java on the PATH", "Java 17"]),
        (&[("SPARK_HOME", "spark"), ("JAVA_HOME", "spark")], ["JAVA_HOME, spark, holds none", "Java 17"]),
        (&[("SPARK_HOME", "spark"), ("JAVA_HOME", "jdk")], ["cannot reach the Spark master", "start the master"]),
    ] {
        let mut command = folder.command(&["--spark", &master]);
        command.env("PATH", "").env_remove("SPARK_HOME").env_remove("JAVA_HOME").envs(variables.iter().copied());
        let Ran { code, err, .. } = finish(command, "1 + 1");
        assert!(code == Some(1) && parts.iter().all(|part| err.contains(part)), "{err}");
    }
    assert_eq!(folder.run(&["--conf", "a=b"], "1").code, Some(2));
    let in_the_cluster = ["--spark", "yarn", "--conf", "spark.submit.deployMode=cluster"];
    folder.fails(&in_the_cluster, "1", &["deployMode cannot be cluster", "--export"]);
    folder.fails(&[], ":rebind", &["a session on Spark"]);
}
