//! `:help`, and the reference page. Both come from the tables of commands and signatures.

use super::{offered, pyspark};
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::interpreter::{Arguments, Context};
use crate::library::{self, INTERNAL, Signature};
use crate::output::Report;
use crate::syntax::ast::Name;

const TOUR: &str = r#"words = parallelize(List("to", "be", "or", "not", "to", "be"))
counts = words |> map((_, 1)) |> reduceByKey(_ + _)   // nothing runs yet
:stages counts                                        // the plan, and why
:submit counts                                        // run it
counts |> top(2, by = _._2)                           // or use an action"#;

fn report(text: String) -> Report {
    Report::new("help", text.clone()).text(text)
}

pub fn help(_: &mut Context, arguments: &Arguments) -> Result<Report> {
    if arguments.written.words.is_empty() { Ok(overview()) } else { about(&arguments.text()) }
}

fn overview() -> Report {
    const USAGE_WIDTH: usize = 29;
    let commands = offered().map(|command| {
        let usage = format!(":{} {}", command.name, command.arguments);
        let gap = if usage.len() > USAGE_WIDTH { format!("\n{:USAGE_WIDTH$}", "") } else { String::new() };
        format!("{usage:<USAGE_WIDTH$}{gap} {}\n", command.about)
    });
    let topics = "X is an RDD; without one, a command takes the latest.\n:help reduceByKey explains a function, and :help functions lists them all.\n:help pyspark has a table from PySpark to rddsh.";
    report(format!("{TOUR}\n\n{}\n{topics}", commands.collect::<String>()))
}

/// Each documented function, with the other forms that share its text.
fn entries() -> impl Iterator<Item = &'static [Signature]> {
    library::all()
        .chunk_by(|a, b| b.about.is_empty() && a.section == b.section)
        .filter(|forms| forms[0].section != INTERNAL)
}

pub fn sections() -> Vec<(&'static str, Vec<&'static [Signature]>)> {
    let entries: Vec<_> = entries().collect();
    entries.chunk_by(|a, b| a[0].section == b[0].section).map(|same| (same[0][0].section, same.to_vec())).collect()
}

fn about(topic: &Name) -> Result<Report> {
    let name = topic.text.as_str();
    if ["pyspark", "python"].contains(&name.to_lowercase().as_str()) {
        return Ok(pyspark::table());
    }
    if name == "functions" {
        let section = |(title, entries): (&str, Vec<&[Signature]>)| {
            let names: indexmap::IndexSet<_> =
                entries.iter().flat_map(|forms| forms.iter().map(|form| form.name)).collect();
            format!("{title}: {}", names.into_iter().collect::<Vec<_>>().join(" "))
        };
        return Ok(report(sections().into_iter().map(section).collect::<Vec<_>>().join("\n\n")));
    }
    let commands = offered()
        .filter(|command| command.name == name.trim_start_matches(':'))
        .map(|command| format!(":{} {}\n  {}", command.name, command.arguments, command.about));
    let functions =
        entries().filter(|forms| forms.iter().any(|form| form.names().any(|known| known == name))).map(|forms| {
            let (signatures, (example, gives)) =
                (forms.iter().map(|form| form.text.trim()).collect::<Vec<_>>().join("\n"), forms[0].example);
            format!("{signatures}\n  {}\n  > {example}\n  {gives}", forms[0].about)
        });
    match functions.chain(commands).collect::<Vec<_>>() {
        found if found.is_empty() => {
            let known = library::all()
                .iter()
                .filter(|form| form.is_word())
                .flat_map(Signature::names)
                .chain(offered().map(|command| command.name));
            let help = nearest(name, known).unwrap_or(":help functions lists them all".into());
            Err(Diagnostic::error(format!("there is no function or command `{name}`"))
                .at(topic.span, "unknown")
                .help(help))
        }
        found => Ok(report(found.join("\n\n"))),
    }
}
