//! `onError = "skip"`: every line is a good row or a reject, wherever files are cut.

use fastrand::Rng;
use serde_json::json;

use crate::support::Folder;

fn check(name: &str, reader: &str, header: &str, good: fn(usize) -> String, bad: &[&str]) {
    for (seed, line_end) in ["\n", "\r\n"].into_iter().enumerate() {
        let (folder, mut random) = (Folder::new(), Rng::with_seed(seed as u64));
        let mut lines: Vec<String> = header.lines().map(String::from).collect();
        let (mut ids, mut rejects) = (Vec::new(), Vec::new());
        for id in 0..12_000 {
            if id > 30 && random.u8(..50) == 0 {
                lines.push(bad[random.usize(..bad.len())].into());
                rejects.push(json!([lines.len(), lines.last()]));
            }
            lines.push(good(id));
            ids.push(id);
        }
        folder.write(name, lines.join(line_end));
        let script = format!(
            "t = {reader}(\"{name}\", types = (n = \"Int\"), onError = \"skip\", minPartitions = 3)
             t.map(_.id).collect\nt.rejects.map(r => (r.line, r.text)).collect"
        );
        let ran = folder.run(&["--format", "json"], &script);
        assert!(ran.objects() == [json!({"value": ids}), json!({"value": rejects})], "{}", ran.err);
        let warning = format!("skipped {} bad rows, the first at {name}, line {}", rejects.len(), rejects[0][0]);
        assert_eq!(ran.err.matches(&warning).count(), 1, "{}", ran.err);
    }
}

#[test]
fn bad_csv_rows_are_skipped_and_listed() {
    check("a.csv", "csv", "id,n,note", |id| format!("{id},7,some words"), &["1,x,y", "1,2", "1,2,3,4"]);
}

#[test]
fn bad_json_lines_are_skipped_and_listed() {
    let bad = ["{\"id\": 1, \"n\": \"many\"}", "{\"id\": 1", "timed out", "[1]"];
    check("a.jsonl", "json", "", |id| format!("{{\"id\": {id}, \"n\": 7}}"), &bad);
}

#[test]
fn an_open_quote_takes_only_its_own_line() {
    let folder = Folder::new();
    folder.write("a.csv", "id,note\n1,\"two\nlines\"\n2,\"open\n3,fine\n4,fine\n");
    let script =
        "t = csv(\"a.csv\", onError = \"skip\")\n(t.map(_.id.toString).collect, t.rejects.map(_.line).collect)";
    assert_eq!(folder.value(script), json!([["1", "3", "4"], [4]]));
}
