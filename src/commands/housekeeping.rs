//! `:type`, `:vars`, `:set`, `:load`, `:save`, `:export` and `:reset`.

use serde_json::json;

use super::COMMANDS;
use crate::check::Binding;
use crate::data::Value;
use crate::data::text::{byte_size, counted, parse_byte_size, shorten, to_source};
use crate::diagnostic::{Diagnostic, Result, masked, nearest};
use crate::formats::write_own_file;
use crate::interpreter::{Arguments, Context, Flow, Names, load_script, run_all};
use crate::output::{Col, Output, Report, Setting};
use crate::spark::{self, Purpose, Script};
use crate::syntax::ast::Name;

/// A file that starts so was written by `:save`, and may be replaced by it.
const SAVED_HEADER: &str = "// Saved from an rddsh session.\n";

pub fn type_of(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let Some(expr) = arguments.written.args.first() else {
        return Err(arguments.command.usage(":type needs an expression", arguments.span));
    };
    let ty = context.check(|checker| checker.expr(expr))?.ty.to_string();
    Ok(Report::new("type", ty.clone()).text(ty))
}

pub fn vars(context: &mut Context, _: &Arguments) -> Result<Report> {
    let describe = |(name, binding): (&String, &Binding)| {
        let (ty, value) = match binding {
            _ if name.starts_with('`') => return None,
            Binding::Value(ty, Some(Value::Rdd(id))) => {
                let partitions = counted(context.driver.lineage[*id].partitions, "partition");
                (ty.to_string(), format!("RDD {id}, {partitions}"))
            }
            Binding::Value(_, Some(args)) if name == "args" && args.items().is_empty() => return None,
            Binding::Value(ty, value) => (ty.to_string(), masked(&to_source(value.as_ref()?, ty, 40)).into_owned()),
            Binding::Function(lambda, _) => {
                let body = context.screen.sources.text(lambda.body.span);
                ("function".into(), shorten(body.lines().next().unwrap_or(""), 40))
            }
            Binding::Variable(..) | Binding::Unchecked => return None,
        };
        Some(json!({"name": name, "type": ty, "value": value}))
    };
    let rows = context.interpreter.names.scope.iter().filter_map(describe).collect();
    Ok(Report::of_rows("vars", &["name", "type", "value"].map(Col::plain), rows, "No names are bound yet."))
}

pub fn settings(context: &Context) -> Vec<Setting> {
    let driver = &context.driver;
    let own = [
        Setting { name: "memory", value: byte_size(driver.space.budget), takes: "a size, such as 512M or 4G" },
        Setting {
            name: "optimize",
            value: driver.optimizes.to_string(),
            takes: "true, or false to read every column and row",
        },
        Setting {
            name: "seed",
            value: driver.lineage.seed.to_string(),
            takes: "a number; it decides random() and unseeded samples",
        },
    ];
    context.screen.front.settings().into_iter().chain(own).collect()
}

pub fn set(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    match &arguments.written.words[..] {
        [] => {
            let row = |Setting { name, value, takes }| json!({"name": name, "value": value, "takes": takes});
            let rows = settings(context).into_iter().map(row).collect();
            Ok(Report::of_rows("set", &["name", "value", "takes"].map(Col::plain), rows, ""))
        }
        [name, value] => change(context, name, value).map(|()| Report::new("set", json!({&name.text: value.text}))),
        _ => Err(arguments.command.usage(":set needs a name and a value", arguments.span)),
    }
}

fn change(context: &mut Context, name: &Name, value: &Name) -> Result<()> {
    let settings = settings(context);
    let Some(setting) = settings.iter().find(|setting| setting.name == name.text) else {
        let names: Vec<&str> = settings.iter().map(|setting| setting.name).collect();
        let help = nearest(&name.text, &names).unwrap_or(format!("the settings are {}", names.join(", ")));
        return Err(Diagnostic::error(format!("there is no setting `{}`", name.text))
            .at(name.span, "unknown")
            .help(help));
    };
    let is_set = match setting.name {
        "memory" => parse_byte_size(&value.text).map(|bytes| context.driver.set_memory(bytes)).is_ok(),
        "optimize" => value.text.parse().map(|optimizes| context.driver.optimizes = optimizes).is_ok(),
        // Partitions that are computed again must draw what they drew before.
        "seed" if context.driver.lineage.len() > 0 => {
            return Err(Diagnostic::error("the seed can only be set before the first RDD is made")
                .at(name.span, "too late")
                .help("use :reset first"));
        }
        "seed" => value.text.parse().map(|seed| context.driver.set_seed(seed)).is_ok(),
        other => context.screen.front.set(other, &value.text),
    };
    if is_set {
        return Ok(());
    }
    Err(Diagnostic::error(format!("{} cannot be {}", name.text, value.text))
        .at(value.span, "here")
        .help(format!("it takes {}", setting.takes)))
}

pub fn load(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    let statements = load_script(&arguments.text(), context.interpreter.loads, &mut context.screen.sources)?;
    context.interpreter.loads += 1;
    let flow = run_all(context, &statements);
    context.interpreter.loads -= 1;
    flow
}

pub fn save(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let (file, replay) = (arguments.text(), &context.screen.journal.replay);
    let script = replay.iter().fold(SAVED_HEADER.to_string(), |script, statement| script + statement + "\n");
    write_own_file(&file, SAVED_HEADER, &script)?;
    let text = format!("Saved {} to {}.", counted(replay.len(), "statement"), file.text);
    Ok(Report::new("save", json!({"file": file.text, "statements": replay.len()})).text(text))
}

pub fn export(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    let text = context.screen.journal.replay.join("\n");
    let script = Script { name: "session", text: &text, cores: None, commands: COMMANDS };
    let scala = spark::export(context, &script, Purpose::Review)?;
    let output = if arguments.written.words.is_empty() {
        Output::Scala(scala.text)
    } else {
        let file = arguments.text();
        write_own_file(&file, spark::HEADER, &scala.text)?;
        let text = format!("Wrote the object {} to {}.", scala.main, file.text);
        Output::Report(Report::new("export", json!({"file": file.text})).text(text))
    };
    context.screen.show(output).map(|()| Flow::Continue)
}

pub fn reset(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    if context.interpreter.is_in_block() {
        return Err(Diagnostic::error(":reset cannot be inside a loop or branch").at(arguments.span, "here"));
    }
    context.interpreter.names = Names::new(&context.interpreter.args);
    context.driver.reset();
    context.screen.journal = Default::default();
    Ok(Report::new("reset", true).text("All names, RDDs and jobs are forgotten."))
}
