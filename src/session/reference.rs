//! The signature table's examples, and the reference page that is made from it.

use std::path::Path;

use super::tests::Harness;
use crate::commands::sections;

fn reference_page() -> String {
    let mut page = String::from(
        "# Reference\n\nEvery operator and function, as `:help NAME` shows it. This page is generated from the signature\n\
         table, and its examples run as tests.\n\n\
         A capital letter stands for any type; `K` for one that can be a key, `R` for one that compares and is no\n\
         cell, `I` for an Int or a Long, and `D` for a Decimal. A narrower number may stand for a wider one.\n\
         `Split` is a partition count or a partitioner, `Many[U]` a list or an option, and `Regex`\n\
         a String. `name?` may be left out, `T*` repeats, `=> T` is evaluated only when needed, and `a|b` are\n\
         two names for one function.\n",
    );
    for (title, entries) in sections() {
        page += &format!("\n## {title}\n");
        for forms in entries {
            let (signatures, (example, gives)) = (
                forms.iter().map(|form| format!("`{}`", form.text.trim())).collect::<Vec<_>>().join("<br>\n"),
                forms[0].example,
            );
            page += &format!("\n{signatures}<br>\n{} `{example}` gives `{gives}`.\n", forms[0].about);
        }
    }
    page
}

#[test]
fn the_reference_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference.md");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, reference_page()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == reference_page(), "run the tests with UPDATE_SNAPSHOTS=1");
}

#[test]
fn every_example_gives_what_it_says() {
    let mut wrong = Vec::new();
    for form in sections().into_iter().flat_map(|(_, entries)| entries).map(|forms| &forms[0]) {
        assert!(!form.about.is_empty() && !form.example.0.is_empty(), "{} is not documented", form.text);
        // This test has no say in what its standard input is; tests/it/cli.rs pipes to `stdin()`.
        if form.name == "stdin" {
            continue;
        }
        let folder = tempfile::tempdir().unwrap();
        let inside = |name: &str| format!("\"{}/{name}", folder.path().display());
        let script = form.example.0.replace("\"out", &inside("out")).replace("\"checkpoints", &inside("checkpoints"));
        let given = Harness::new(2).run(&script).unwrap_or_else(|error| error.message.clone());
        wrong.extend(
            (given != form.example.1).then(|| format!("{} gave {given}, not {}", form.example.0, form.example.1)),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
