//! How a script ends, what it reads of its environment, and what it finds on the disk.

use crate::support::{Folder, Ran, finish};
use serde_json::json;

const TOKEN: &str = "s3cr3t<&>\"Zq9-tail-of-a-long-token-0123456789abcdefghijklmnopqrstuvwxyz";

fn with_variables(folder: &Folder, args: &[&str], script: &str) -> Ran {
    let mut command = folder.command(args);
    command.env("TOKEN", TOKEN).env("INPUT", "hush-hush.csv");
    finish(command, script)
}

#[test]
fn exit_gives_its_code_and_prints_nothing() {
    let exits = [
        ("sys.exit(0)", 0),
        ("sys.exit()", 0),
        ("System.exit(3)", 3),
        ("for (n <- 1 to 9) if (n == 7) sys.exit(n)", 7),
        ("x = Try(List(1).map(n => sys.exit(4)))", 4),
        ("sys.exit(-1)", 255),
    ];
    for (exit, code) in exits {
        let ran = Folder::new().run(&[], &format!("print(\"before\")\n{exit}\nprintln(\"after\")"));
        assert_eq!((ran.code, ran.out.as_str(), ran.err.as_str()), (Some(code), "before\n", ""), "{exit}");
    }
    Folder::new().fails(&[], "parallelize(1 to 2).foreach(n => sys.exit(0))", &["only the driver"]);
}

#[test]
fn the_environment_is_a_map_whose_values_may_name_files() {
    let script = r#"(sys.env("INPUT"), sys.env.get("NONE"), sys.env.getOrElse("NONE", "no"), sys.env.contains("TOKEN"),
        System.getenv("NONE"), sys.env.keys.contains("INPUT"), csv(sys.env("INPUT")).map(_.n + sys.env("INPUT").size).sum)"#;
    let folder = Folder::new();
    let ran = with_variables(folder.write("hush-hush.csv", "n\n1\n"), &["--format", "json"], script);
    assert_eq!(ran.objects(), [json!({"value": ["hush-hush.csv", null, "no", true, null, true, 14.0]})], "{}", ran.err);
    folder.fails(&[], "sys.env(\"NO_SUCH_VARIABLE\")", &["no variable", "getOrElse"]);
}

#[test]
fn values_from_the_environment_stay_out_of_reports_pictures_and_exports() {
    for read in ["sys.env(\"TOKEN\")", "sys.env.toList.toMap.apply(\"TOKEN\")"] {
        let script = format!(
            r#"token = {read}
            rows = csv(sys.env("INPUT")).map(r => (token, r.n)).setName(token)
            println("it is " + token); (token, 1); rows.collect; rows.toDebugString
            :describe rows
            :lineage rows
            :plot rows "plot.svg"
            :dag rows "dag.dot"
            :export "job.scala"
            :save "job.rddsh"
            :report "page.html"
            "#
        );
        let folder = Folder::new();
        let ran = with_variables(folder.write("hush-hush.csv", "n\n1\n"), &[], &script);
        assert!(ran.code == Some(0) && ran.out.contains(TOKEN), "{}", ran.err);
        for file in ["plot.svg", "dag.dot", "job.scala", "job.rddsh", "page.html"] {
            let text = folder.read(file).to_lowercase();
            assert!(["s3cr3t", "zq9", "long-token", "hush"].iter().all(|part| !text.contains(part)), "{file}: {text}");
        }
        assert!(folder.read("page.html").contains("it is $TOKEN<"));
    }
}

#[test]
fn a_path_exists_if_it_or_a_match_of_it_is_there_now() {
    let script = r#"before = pathExists("out")
        parallelize(1 to 2).saveAsTextFile("out")
        before :: List("out", "out/_SUCCESS", "out/part-*", "out/*.csv", "out/_SUCCESS/x", "").map(pathExists)"#;
    assert_eq!(Folder::new().value(script), json!([false, true, true, true, false, false, false]));
}
