//! What is saved reads back equal, and appears whole or not at all.

use crate::support::{BINARY, Folder, eventually, finish};
use serde_json::json;
use std::io::{BufRead, BufReader};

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
fn a_formula_stops_a_save_unless_it_is_guarded_or_allowed() {
    for formula in ["=1+1", "\\t=A1", "@SUM(A1)", "+1+LOG10(5)", "-2+3+cmd|' /C calc'!A0"] {
        let folder = Folder::new();
        let save = |arguments: &str| format!("parallelize(List(\"a\", \"{formula}\"), 2).saveAsCsv({arguments})");
        for arguments in ["\"a.csv\"", "\"a\"", "\"a.csv.gz\"", "\"-\""] {
            folder.fails(&[], &save(arguments), &["formula", "guardFormulas"]);
        }
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2, "nothing is saved");
        let formula = formula.replace("\\t", "\t");
        for (guards, saved) in [(true, format!("'{formula}")), (false, formula.clone())] {
            let script = save(&format!("\"{guards}.csv\", guardFormulas = {guards}"));
            assert_eq!(folder.run(&[], &script).err, "");
            assert_eq!(folder.value(&format!("csv(\"{guards}.csv\", header = true).collect"))[1]["value"], saved);
        }
    }
}

#[test]
fn text_that_only_starts_like_a_formula_is_saved_untouched() {
    for arguments in ["", ", guardFormulas = true"] {
        let folder = Folder::new();
        let script = format!(
            r#"parallelize(List("-5", "+44 20 7946", "@skua (away)", "+1(555)0100")).saveAsCsv("a.csv"{arguments})"#
        );
        assert_eq!(folder.run(&[], &script).err, "");
        assert_eq!(folder.read("a.csv").replace('"', ""), "value\n-5\n+44 20 7946\n@skua (away)\n+1(555)0100\n");
    }
}

#[test]
fn a_header_may_be_a_formula_too() {
    let folder = Folder::new();
    folder.write("in.csv", "=A1,n\n1,2\n").fails(&[], "csv(\"in.csv\").saveAsCsv(\"a.csv\")", &["formula"]);
    folder.objects(&[], "csv(\"in.csv\").saveAsCsv(\"a.csv\", guardFormulas = true)");
    assert_eq!(folder.read("a.csv"), "'=A1,n\n1,2\n");
}

#[test]
fn a_map_is_saved_as_an_object_or_a_parquet_map() {
    let folder = Folder::new();
    folder.write("in.csv", "k,n\na,1\n,2\n");
    let maps = |test: &str| format!("csv(\"in.csv\").filter(r => {test}).map(r => (m = Map(r.k -> Map(r.n -> true))))");
    for (save, path) in [("Json", "a.json"), ("Csv", "a.csv"), ("Parquet", "a.parquet")] {
        folder.objects(&[], &format!("{}.saveAs{save}(\"{path}\")", maps("r.n == 1")));
    }
    assert_eq!(folder.read("a.json"), "{\"m\":{\"a\":{\"1\":true}}}\n");
    assert_eq!(folder.read("a.csv"), "m\n\"{\"\"a\"\":{\"\"1\"\":true}}\"\n");
    assert_eq!(folder.value("parquet(\"a.parquet\").first.m.get(\"a\")(1)"), true);
    for save in ["Json", "Parquet"] {
        folder.fails(&[], &format!("{}.saveAs{save}(\"b\")", maps("true")), &["the key None"]);
    }
}

#[test]
fn of_many_saves_to_one_new_path_only_one_succeeds() {
    for (path, first_file) in [("out.txt", "out.txt"), ("out", "out/part-00000")] {
        let folder = Folder::new();
        let start = |n| {
            let script = format!("parallelize(1 to 50000, 40).map(_ => {n}).saveAsTextFile(\"{path}\")");
            folder.command(&["-e", &script]).spawn().unwrap()
        };
        let saves: Vec<_> = (0..4).map(start).collect();
        let ends: Vec<_> = saves.into_iter().map(|save| save.wait_with_output().unwrap()).collect();
        let winner: usize = folder.read(first_file).lines().next().unwrap().parse().unwrap();
        for (n, end) in ends.iter().enumerate() {
            assert_eq!(end.status.success(), n == winner);
            assert_eq!(String::from_utf8_lossy(&end.stderr).contains("already exists"), n != winner);
        }
    }
}

#[test]
fn a_closed_pipe_does_not_keep_later_saves_from_running() {
    let folder = Folder::new();
    let script = "for (n <- 1 to 30000) println(n)\nparallelize(1 to 2).saveAsTextFile(\"out.txt\")";
    let mut child = folder.command(&["-e", script]).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.read("out.txt"), "1\n2\n");
}

#[test]
fn a_flipped_bit_in_a_compressed_file_never_reads_as_other_rows() {
    for name in ["a.txt.zst", "a.txt.gz"] {
        let folder = Folder::new();
        folder.objects(&[], &format!("parallelize(1 to 300, 2).saveAsTextFile(\"{name}\")"));
        let whole = std::fs::read(folder.path(name)).unwrap();
        for at in (0..4).chain((4..whole.len()).step_by(19)) {
            let mut bytes = whole.clone();
            bytes[at] ^= 1 << (at % 8);
            let ran = folder.write(name, bytes).run(&["--format", "plain"], &format!("textFile(\"{name}\").collect"));
            let is_right = ran.out == (1..=300).map(|n| format!("{n}\n")).collect::<String>();
            assert!(is_right || ran.code == Some(1) && ran.err.contains("cannot read"), "{name}, byte {at}");
        }
    }
}

#[test]
fn one_parquet_file_keeps_the_order_of_large_and_small_partitions() {
    let script = r#"rows = parallelize(0 until 5, 5).flatMap(p => (0 until (if (p % 3 == 1) 60000 else 7)).map(i => (p = p, i = i, l = List(i))))
      rows.saveAsParquet("all.parquet")
      back = parquet("all.parquet").map(r => (r.p.get, r.l.get.head.get)).collect
      (back.size, back == back.sorted, back.distinct.size)"#;
    assert_eq!(Folder::new().value(script), serde_json::json!([120_021, true, 120_021]));
}
