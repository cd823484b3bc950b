//! `:vars`, `:set`, `:load`, `:save` and `:reset`.

use serde_json::json;

use super::{Kind, Spec, help};
use crate::data::text::{byte_size, counted, parse_byte_size, shorten, to_source};
use crate::data::{Random, Value};
use crate::expr::Binding;
use crate::formats::{local_path, read_script, write_own_file};
use crate::session::{Col, Flow, JobState, Report, Session};
use crate::syntax::ast::Name;
use crate::syntax::{self, Diagnostic, Result, Span, nearest};

const MAX_NESTED_LOADS: usize = 16;

/// A file that starts so was written by `:save`, and may be replaced by it.
const SAVED_HEADER: &str = "// Saved from an rddsh session.\n";

/// A file's name may have spaces in it.
pub(in crate::session) fn joined(words: &[Name], span: Span) -> Name {
    Name {
        text: words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "),
        span: words.first().map_or(span, |first| first.span.to(span)),
    }
}

/// The statements of a script that is loaded from inside `depth` others.
pub(in crate::session) fn load_script(
    file: &Name,
    depth: usize,
    sources: &mut syntax::Sources,
) -> Result<Vec<syntax::ast::Statement>> {
    if depth >= MAX_NESTED_LOADS {
        return Err(Diagnostic::error(format!("scripts load one another more than {MAX_NESTED_LOADS} deep"))
            .at(file.span, "does this load itself?"));
    }
    let text = read_script(&local_path(&file.text)).map_err(|error| error.at(file.span, "this script"))?;
    syntax::parse(&text, sources.add(&file.text, &text, 1))
}

impl Session {
    pub(super) fn run_word_command(&mut self, spec: &Spec, words: &[Name], span: Span) -> Result<Flow> {
        let joined = joined(words, span);
        let report = match (spec.kind, words) {
            (Kind::Help, []) => help::overview(),
            (Kind::Help, _) => help::about(&joined)?,
            (Kind::Load, [_, ..]) => return self.load(&joined),
            (Kind::Export, _) if self.blocks.is_checking() => return Ok(Flow::Continue),
            (Kind::Export, _) => return self.export_session((!words.is_empty()).then_some(&joined)),
            (Kind::Save | Kind::Set | Kind::Report, [_, ..]) if self.blocks.is_checking() => return Ok(Flow::Continue),
            (Kind::Save, [_, ..]) => self.save_script(&joined)?,
            (Kind::Report, [_, ..]) => self.write_report(&joined)?,
            (Kind::Set, []) => self.settings_report(),
            (Kind::Set, [name, value]) => {
                self.set(name, value)?;
                Report::new("set", json!({&name.text: value.text}))
            }
            _ => {
                return Err(spec.usage(
                    format!(
                        ":{} needs {}",
                        spec.name,
                        if spec.kind == Kind::Set { "a name and a value" } else { "a file" }
                    ),
                    span,
                ));
            }
        };
        self.show_report(report)
    }

    pub(super) fn vars_report(&self) -> Report {
        let describe = |(name, binding): (&String, &Binding)| {
            let (ty, value) = match binding {
                Binding::Value(ty, Some(Value::Rdd(id))) => {
                    (ty.to_string(), format!("RDD {id}, {}", counted(self.lineage[*id].partitions, "partition")))
                }
                Binding::Value(_, Some(args)) if name == "args" && args.items().is_empty() => return None,
                Binding::Value(ty, value) => (ty.to_string(), to_source(value.as_ref()?, ty, 40)),
                Binding::Function(lambda, _) => {
                    ("function".into(), shorten(self.sources.text(lambda.body.span).lines().next().unwrap_or(""), 40))
                }
                Binding::Variable(..) | Binding::Unchecked => return None,
            };
            Some(json!({"name": name, "type": ty, "value": value}))
        };
        Report::of_rows(
            "vars",
            &["name", "type", "value"].map(Col::plain),
            self.scope.iter().filter_map(describe).collect(),
            "No names are bound yet.",
        )
    }

    pub(in crate::session) fn settings(&self) -> Vec<[String; 3]> {
        let own = [
            ["memory".into(), byte_size(self.space.budget), "a size, such as 512M or 4G".into()],
            ["seed".into(), self.lineage.seed.to_string(), "a number; it decides random() and unseeded samples".into()],
        ];
        self.front.settings().into_iter().chain(own).collect()
    }

    fn settings_report(&self) -> Report {
        let rows = self
            .settings()
            .into_iter()
            .map(|[name, value, takes]| json!({"name": name, "value": value, "takes": takes}))
            .collect();
        Report::of_rows("set", &["name", "value", "takes"].map(Col::plain), rows, "")
    }

    fn set(&mut self, name: &Name, value: &Name) -> Result<()> {
        let settings = self.settings();
        let Some([_, _, takes]) = settings.iter().find(|setting| setting[0] == name.text) else {
            let names: Vec<&str> = settings.iter().map(|setting| setting[0].as_str()).collect();
            let help = nearest(&name.text, &names).unwrap_or(format!("the settings are {}", names.join(", ")));
            return Err(Diagnostic::error(format!("there is no setting `{}`", name.text))
                .at(name.span, "unknown")
                .help(help));
        };
        let is_set = match name.text.as_str() {
            "memory" => parse_byte_size(&value.text).map(|bytes| self.space.budget = bytes).is_ok(),
            // Partitions that are computed again must draw what they drew before.
            "seed" if self.lineage.len() > 0 => {
                return Err(Diagnostic::error("the seed can only be set before the first RDD is made")
                    .at(name.span, "too late")
                    .help("use :reset first"));
            }
            "seed" => value
                .text
                .parse()
                .map(|seed| (self.lineage.seed, self.random) = (seed, Random::new(seed, u64::MAX)))
                .is_ok(),
            other => self.front.set(other, &value.text),
        };
        if is_set {
            Ok(())
        } else {
            Err(Diagnostic::error(format!("{} cannot be {}", name.text, value.text))
                .at(value.span, "here")
                .help(format!("it takes {takes}")))
        }
    }

    fn load(&mut self, file: &Name) -> Result<Flow> {
        let statements = load_script(file, self.loads, &mut self.sources)?;
        self.loads += 1;
        let flow = self.run_all(&statements);
        self.loads -= 1;
        flow
    }

    fn save_script(&mut self, file: &Name) -> Result<Report> {
        let script = self.replay.iter().fold(SAVED_HEADER.to_string(), |script, statement| script + statement + "\n");
        write_own_file(file, SAVED_HEADER, &script)?;
        let text = format!("Saved {} to {}.", counted(self.replay.len(), "statement"), file.text);
        Ok(Report::new("save", json!({"file": file.text, "statements": self.replay.len()})).text(text))
    }

    pub(super) fn reset(&mut self, span: Span) -> Result<Report> {
        if !self.blocks.is_empty() {
            return Err(Diagnostic::error(":reset cannot be inside a loop or branch").at(span, "here"));
        }
        self.scope = self.config.first_scope();
        (self.lineage, self.calls, self.state, self.latest) =
            (Default::default(), Default::default(), JobState::default(), None);
        (self.random, self.replay, self.subject) = (Random::new(0, u64::MAX), Vec::new(), "it".into());
        self.journal = Default::default();
        Ok(Report::new("reset", true).text("All names, RDDs and jobs are forgotten."))
    }
}
