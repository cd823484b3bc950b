//! What is saved reads back equal, and appears whole or not at all.

use crate::support::{BINARY, Folder, eventually, finish};
use serde_json::json;

#[test]
fn what_is_saved_reads_back_equal() {
    let flat = r#"List("", " a ", "007", "12", "true", "x,\"y\"\r\nz", "語😀", "2026-03-04", "NULL").zipWithIndex.map((s, i) => (
        text = if (i == 8) None else s, n = if (i == 1) None else Long.MaxValue - i, x = pow(10, i * 5 - 20) / 3,
        flag = i > 3, day = "2026-02-27".toDate.plusDays(i), time = "2026-03-04T10:30:00.25Z".toTimestamp))"#;
    let nested = "List((a = List(1, None), b = (c = \"x\", d = List((e = 1.5)))), (a = List(), b = None))";
    let cases = [("Csv", flat), ("Json", flat), ("Parquet", flat), ("Json", nested), ("Parquet", nested)];
    for (format, rows) in cases {
        let reader = format.to_lowercase();
        for path in ["out".into(), format!("out.{reader}")] {
            let script = format!(
                "rows = {rows}\nparallelize(rows, 3).saveAs{format}(\"{path}\")\nrows\n{reader}(\"{path}\").collect"
            );
            let shown = Folder::new().values(&[], &script);
            assert_eq!(shown[0], shown[1], "{path}");
        }
    }
}

#[test]
fn a_folder_is_laid_out_as_sparks_is() {
    let folder = Folder::new();
    folder.objects(&[], "parallelize(List((1, \"a\"), (2, \"b\")), 2).saveAsTextFile(\"out\")");
    assert_eq!(
        ["_SUCCESS", "part-00000", "part-00001"].map(|name| folder.read(&format!("out/{name}"))),
        ["", "(1,a)\n", "(2,b)\n"]
    );
}

#[test]
fn a_job_may_replace_its_own_input_and_a_failed_one_leaves_it() {
    for path in ["out", "out.txt"] {
        let folder = Folder::new();
        let replace = |step: &str| {
            format!("textFile(\"{path}\").map(_.toInt).map({step}).saveAsTextFile(\"{path}\", overwrite = true)")
        };
        folder.objects(&[], &format!("parallelize(1 to 3).saveAsTextFile(\"{path}\")\n{}", replace("_ * 2")));
        folder.fails(&[], &replace("n => 1 / (n - 6)"), &["zero"]);
        assert_eq!(folder.value(&format!("textFile(\"{path}\").collect")), json!(["2", "4", "6"]));
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3, "nothing else is left");
    }
}

#[test]
fn overwrite_spares_a_folder_that_no_job_saved() {
    let folder = Folder::new();
    folder.write("photos/cat.jpg", "cat").write("photos/_SUCCESS", "");
    folder.fails(
        &[],
        "parallelize(1 to 3).saveAsTextFile(\"photos\", overwrite = true)",
        &["not a folder that a job saved"],
    );
    assert_eq!(folder.read("photos/cat.jpg"), "cat");
}

const ENDLESS: &str = "parallelize(1 to 1000000000000).saveAsTextFile(\"out.txt\", overwrite = true)";

#[test]
fn a_save_that_is_killed_midway_leaves_what_was_there() {
    let folder = Folder::new();
    let mut child = folder.write("out.txt", "before\n").command(&["-e", ENDLESS]).spawn().unwrap();
    let parts = folder.path(".rddsh-saving-*/parts/*");
    let has_begun = eventually(|| {
        glob::glob(parts.to_str().unwrap()).unwrap().flatten().any(|part| part.metadata().unwrap().len() > 0)
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(has_begun && folder.read("out.txt") == "before\n");
}

#[test]
fn a_full_disk_leaves_what_was_there() {
    let folder = Folder::new();
    // With the signal ignored, a write past the limit fails as one on a full disk does.
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$0\" -e \"$1\"", BINARY, ENDLESS])
        .current_dir(folder.write("out.txt", "before\n").path(""));
    limited.stdin(std::process::Stdio::piped()).stderr(std::process::Stdio::piped());
    let ran = finish(limited, "");
    assert!(
        ran.code == Some(1) && ran.err.contains("nothing was saved") && folder.read("out.txt") == "before\n",
        "{}",
        ran.err
    );
}

#[test]
fn formulas_are_warned_of_or_guarded() {
    let folder = Folder::new();
    let save =
        |arguments: &str| folder.run(&[], &format!("parallelize(List(\"=1+1\", \"-5\")).saveAsCsv({arguments})")).err;
    assert!(save("\"a.csv\"").contains("formula") && save("\"b.csv\", guardFormulas = true").is_empty());
    assert_eq!([folder.read("a.csv"), folder.read("b.csv")], ["value\n=1+1\n\"-5\"\n", "value\n\"'=1+1\"\n\"-5\"\n"]);
}
