//! `name=value` folders, and saving to one compressed file or to standard output.

use serde_json::json;

use crate::support::Folder;

const ROWS: &str = r#"rows = parallelize(1 to 60, 3).map(i =>
  (id = i, place = List("a/b", "50% é", None)(i % 3), day = "2026-03-01".toDate.plusDays(i % 2)))
"#;

#[test]
fn folders_read_back_as_they_were_saved() {
    for (save, read) in [("saveAsCsv", "csv"), ("saveAsJson", "json"), ("saveAsParquet", "parquet")] {
        let folder = Folder::new();
        let save = format!("rows.{save}(\"out\", overwrite = true, partitionBy = List(\"place\", \"day\"))\n");
        let script = format!("{ROWS}{save}{save}rows.collect\n{read}(\"out\").sortBy(_.id).collect");
        let values = folder.values(&["--memory", "1K"], &script);
        assert_eq!(values[0], values[1]);
        assert!(folder.path("out/place=a%2Fb/day=2026-03-01").is_dir());
        assert!(folder.path("out/place=__HIVE_DEFAULT_PARTITION__").is_dir());

        folder.write("out/place=a%2Fb/day=2026-03-01/notes.txt", "mine");
        folder.fails(&[], &format!("{ROWS}{save}"), &["will not be replaced"]);
    }
}

#[test]
fn a_filter_spares_the_other_folders() {
    let folder = Folder::new();
    folder.values(&[], &format!("{ROWS}rows.saveAsParquet(\"out\", partitionBy = List(\"day\"))"));
    folder.write("out/day=2026-03-09/part-00000.parquet", "damaged");
    assert_eq!(folder.value("parquet(\"out\").filter(r => r.id > 10 && r.day.day < 2).count"), json!(25));
    folder.fails(&[], "parquet(\"out\").count", &["day=2026-03-09", "as Parquet"]);
}

#[test]
fn folders_of_different_columns_are_refused() {
    let folder = Folder::new();
    folder.write("in/a=1/x.csv", "id\n1\n").write("in/b=1/x.csv", "id\n2\n");
    folder.fails(&[], "csv(\"in\").count", &["folders of different columns"]);
}

#[test]
fn a_compressed_name_is_one_file() {
    for (name, magic) in [("out.tsv.gz", 0x1f), ("out.csv.zst", 0x28)] {
        let folder = Folder::new();
        let values =
            folder.values(&[], &format!("{ROWS}rows.saveAsCsv(\"{name}\")\nrows.collect\ncsv(\"{name}\").collect"));
        assert_eq!(values[0], values[1]);
        assert_eq!(std::fs::read(folder.path(name)).unwrap()[0], magic);
    }
}

#[test]
fn a_dash_is_standard_output() {
    let ran = Folder::new().run(&[], "parallelize(1 to 3, 5).map(i => (n = i, half = i / 2)).saveAsCsv(\"-\")");
    assert_eq!(ran.out, "n,half\n1,0\n2,1\n3,1\n");
}
