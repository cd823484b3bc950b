//! Every `console` block in the manual is what a terminal shows. A page is one session.

use crate::support::{Folder, files, snapshot};
use crate::terminal::Terminal;
use regex::{Captures, Regex};

#[test]
fn the_manual_shows_real_exchanges() {
    let block = Regex::new(r"(?s)```console\n(.*?)```").unwrap();
    for page in [files("README.md"), files("docs/*.md")].concat() {
        let (text, folder) = (std::fs::read_to_string(&page).unwrap(), Folder::new());
        let shell = Terminal::start(&folder, &[], &[]);
        let replay = |found: &Captures| {
            let start = shell.screen().len() - "rddsh>".len();
            for line in found[1].lines().filter_map(|line| line.strip_prefix("rddsh> ")) {
                shell.enter(line);
            }
            format!("```console\n{}```", shell.screen()[start..].trim_end_matches("rddsh>"))
        };
        snapshot(page, &block.replace_all(&text, replay));
    }
}

#[test]
fn links_in_the_manual_lead_somewhere() {
    let link = Regex::new(r"\]\(([^)#:]+)[)#]").unwrap();
    for page in [files("README.md"), files("docs/*.md")].concat() {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()).filter(|found| found[1].contains('.'))
        {
            assert!(page.with_file_name(&found[1]).exists(), "{} links to {}", page.display(), &found[1]);
        }
    }
}
