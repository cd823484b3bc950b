//! `--spark`: one Spark application for the session, in the place of the local engine.
//!
//! Each expression that touches an RDD is written as Scala, and compiled and run in the driver. Its value comes back,
//! with any RDD in it as an id.

mod application;
mod calls;
mod events;
mod failure;
mod graph;
mod install;
mod link;
mod log;
mod messages;
mod rebind;
mod tether;
mod usage;
mod values;

use std::collections::HashMap;
use std::mem::take;

use regex::Regex;
use serde::de::DeserializeOwned;

pub use application::Cluster;

use super::export::{Fetched, Inputs, refuse_local_only};
use super::program::Checked;
use super::scala::{Announcement, Declared, translate_statement};
use crate::check::{Binding, Notes, Scope};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::driver::{Driver, DriverHost, Look, Notice, Parts, Profile, Remote, Slice};
use crate::eval::{Expr, Op, OperatorCall, cheap_value};
use crate::library::{Operator, Source};
use crate::lineage::{RddId, Site};
use install::Spark;
use link::Link;
use messages::Request;
use rebind::{Recipes, Successors};
use values::{Thing, decode, encode, holds_things, with_things};

const REBIND: &str = ":rebind starts another, and binds the names again without repeating a save";
const DEPLOY_MODE: &str = r"(?m)^\s*spark\.submit\.deployMode[\s=:]+cluster\s*$";

pub struct OnSpark {
    spark: Spark,
    cluster: Cluster,
    link: Link,
    inputs: Inputs,
    compiled: Compiled,
    recipes: Recipes,
}

/// What the driver has compiled.
#[derive(Default)]
struct Compiled {
    /// The package of each statement, by its text. One whose lambdas outlive it is known by their lines too.
    packages: HashMap<(String, Vec<Option<Span>>), String>,
    declared: Declared,
    count: usize,
}

impl OnSpark {
    /// Spark starts in the background. Also gives what the user should be warned of.
    pub fn start(cluster: Cluster) -> Result<(OnSpark, Option<Diagnostic>)> {
        let asks_for_cluster_mode = |text: &str| Regex::new(DEPLOY_MODE).expect("it is well formed").is_match(text);
        let way_out =
            "to have the driver run in the cluster, compile what --export prints, and give it to spark-submit";
        if cluster.settings.iter().any(|setting| asks_for_cluster_mode(setting)) {
            let error = "--spark runs the driver on this machine, so spark.submit.deployMode cannot be cluster";
            return Err(Diagnostic::error(error).help(way_out));
        }
        let spark = Spark::find()?;
        let (file, defaults) = spark.defaults();
        let is_overridden = cluster.settings.iter().any(|setting| setting.starts_with("spark.submit.deployMode="));
        let warning = (asks_for_cluster_mode(&defaults) && !is_overridden).then(|| {
            let warning =
                format!("{} asks for cluster mode, but --spark runs the driver on this machine", file.display());
            Diagnostic::warning(warning).help(way_out)
        });
        let link = Link::start(&spark, &cluster)?;
        let (inputs, compiled, recipes) = Default::default();
        Ok((OnSpark { spark, cluster, link, inputs, compiled, recipes }, warning))
    }

    /// After `:reset` the old driver holds nothing that is wanted, so another takes its place if it has died.
    fn finish_reset(&mut self, host: &mut DriverHost) -> Result<()> {
        if !self.link.is_outdated {
            return Ok(());
        }
        let outcome = self.link.get_ready(host);
        if self.link.is_alive() { outcome } else { self.start_again() }
    }

    fn start_again(&mut self) -> Result<()> {
        self.link.close();
        (self.link, self.compiled) = (Link::start(&self.spark, &self.cluster)?, Compiled::default());
        Ok(())
    }

    fn run(&mut self, host: &mut DriverHost, checked: &Checked, seed: i64) -> Result<Value> {
        self.finish_reset(host)?;
        let Checked { expr, .. } = checked;
        let new = format!("statement{}", self.compiled.count);
        let (sources, cores) = (host.observer.sources(), host.driver.fixed_parallelism());
        let scala = translate_statement(checked, &new, &self.compiled.declared, sources, cores)?;
        let is_stdin =
            |part: &Expr| matches!(part.op, Op::Call(f) if f.operator() == Some(Operator::Source(Source::Stdin)));
        let piped = expr.any(&is_stdin).then(|| piped_lines(host.driver)).transpose()?;
        self.link.get_ready(host)?;
        host.driver.check_interrupted()?;

        let key = (scala.text, if holds_things(&expr.ty) { scala.lines.clone() } else { Vec::new() });
        let known = self.compiled.packages.get(&key).filter(|name| self.link.lines.contains_key(*name)).cloned();
        let (name, code) = known.map_or((new, Some(key.0.clone())), |name| (name, None));
        self.link.lines.insert(name.clone(), scala.lines);
        let is_new = code.is_some();
        let inputs = scala.inputs.iter().map(|input| encode(&input.value, &input.ty)).collect();
        let request = Request::Run { name: name.clone(), code, inputs, seed, piped };
        let first_new = host.driver.lineage.len();
        let answer = self.link.ask(host, &request, scala.announcements);
        self.compiled.count += usize::from(is_new);
        // After a failure it may not have been compiled, and then its classes are not there.
        if answer.is_ok() && is_new {
            self.compiled.packages.insert(key, name);
            self.compiled.declared = scala.declared;
        }
        let value = decode(&answer?, &expr.ty);
        with_things(&value, &expr.ty, &mut |thing, value, ty| {
            if let Thing::Rdd(id) = thing {
                graph::learn_type(&mut host.driver.lineage, id, ty);
                host.latest = Some(id);
            }
            value.clone()
        });
        calls::note_calls(host.driver, expr, first_new, host.statement);
        Ok(value)
    }

    /// For a request that runs no statement. A job of its own has a `site`.
    fn ask<T: DeserializeOwned>(&mut self, host: &mut DriverHost, request: Request, site: Option<Site>) -> Result<T> {
        self.finish_reset(host)?;
        self.link.get_ready(host)?;
        let announcements = Vec::from_iter(site.map(|site| Announcement { site, given: Type::Nothing }));
        let answer = self.link.ask(host, &request, announcements)?;
        Ok(serde_json::from_value(answer).map_err(|error| format!("rddsh cannot read the driver's answer: {error}"))?)
    }

    /// Has the driver copy the starts of the files at `path` to a folder here.
    fn fetch(&mut self, host: &mut DriverHost, source: Source, path: &str) -> Result<Fetched> {
        let folder = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let to = folder.path().to_string_lossy().into_owned();
        let request = Request::Sample { path: path.into(), is_parquet: source == Source::Parquet, to };
        self.ask::<serde_json::Value>(host, request, None)?;
        Ok(Box::new(folder))
    }

    fn make_again(&mut self, host: &mut DriverHost, old: &Recipes, scope: &Scope) -> Result<Successors> {
        self.link.get_ready(host)?;
        let mut successors = Successors::default();
        for recipe in old.needed_by(scope) {
            let outcome = successors.expression(recipe).and_then(|checked| {
                let value = self.run(host, &checked, recipe.seed)?;
                self.recipes.note(&checked, recipe.seed, &value);
                Ok(value)
            });
            match outcome {
                Err(error) if error.severity != Severity::Error || !self.link.is_alive() => return Err(error),
                outcome => successors.note(recipe, outcome),
            }
        }
        Ok(successors)
    }
}

fn piped_lines(driver: &mut Driver) -> Result<Vec<String>> {
    let (bytes, _) = driver.stdin()?.head(usize::MAX)?;
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").split_terminator(['\n', '\r']).map(String::from).collect())
}

/// Variables are read here, so that tasks see what they would locally, and reports know which values to hide.
fn with_environment(expr: &Expr) -> Expr {
    let mut expr = expr.clone();
    expr.rewrite(&mut |part| {
        if matches!(part.op, Op::Call(function) if function.name.starts_with("sys.env"))
            && !part.any(&|inner| matches!(inner.op, Op::Local(..)))
            && let Some(value) = cheap_value(part)
        {
            *part = Expr::named(value, part.ty.clone(), part.span);
        }
    });
    expr
}

fn slices(slices: Vec<messages::Slice>, row: &Type) -> Vec<Slice> {
    let rows = |rows: &[serde_json::Value]| rows.iter().map(|json| decode(json, row)).collect();
    slices.iter().map(|slice| Slice { size: slice.size, rows: rows(&slice.rows) }).collect()
}

impl Remote for OnSpark {
    fn master(&self) -> &str {
        &self.cluster.master
    }

    fn wait_for_start(&mut self, host: &mut DriverHost) -> Result<()> {
        self.link.get_ready(host)
    }

    fn forget_inputs(&mut self) {
        self.inputs.readings.clear();
    }

    fn row_type(&mut self, host: &mut DriverHost, source: Source, call: &OperatorCall) -> Result<Type> {
        let mut inputs = take(&mut self.inputs);
        let row = inputs.row_type(source, call, Some(&mut |path| self.fetch(host, source, path)));
        self.inputs = inputs;
        row
    }

    fn evaluate(&mut self, host: &mut DriverHost, expr: &Expr, notes: &Notes) -> Result<Value> {
        refuse_local_only(expr)?;
        let checked =
            Checked { expr: with_environment(expr), notes: notes.clone(), readings: self.inputs.readings.clone() };
        for reading in checked.readings.iter().filter(|reading| expr.any(&|part| part.span == reading.span)) {
            reading.doubts.iter().try_for_each(|doubt| host.warn(doubt.clone()))?;
            let (inferred, row) = (reading.inferred.clone(), reading.row.clone());
            host.observer.notify(Notice::Read { path: &reading.path, inferred, row })?;
        }
        let seed = host.driver.next_seed();
        let value = self.run(host, &checked, seed)?;
        self.recipes.note(&checked, seed, &value);
        Ok(value)
    }

    fn submit(&mut self, host: &mut DriverHost, rdd: RddId, site: Site, limit: Option<usize>) -> Result<Vec<Slice>> {
        let partitions = self.ask(host, Request::Submit { rdd, limit }, Some(site))?;
        Ok(slices(partitions, &host.driver.lineage[rdd].row))
    }

    fn look(&mut self, host: &mut DriverHost, rdd: RddId, site: Site, parts: Parts) -> Result<Look> {
        let look: messages::Look = self.ask(host, Request::Look { rdd, parts }, Some(site))?;
        let row = &host.driver.lineage[rdd].row;
        let types = if let Parts::Whole = parts { std::slice::from_ref(row) } else { row.fields() };
        let profile = |(profile, ty): (messages::Profile, &Type)| Profile {
            empties: profile.empties,
            sum: decode(&profile.sum, &Type::Double).double(),
            range: profile.range.map(|(least, most)| (decode(&least, ty), decode(&most, ty))),
            distinct: profile.distinct,
            is_estimated: !profile.is_exact,
            commonest: profile.commonest.iter().map(|(value, rows)| (decode(value, ty), *rows)).collect(),
        };
        let profiles = look.profiles.into_iter().zip(types).map(profile).collect();
        Ok(Look { partitions: slices(look.partitions, row), profiles })
    }

    fn refresh(&mut self, host: &mut DriverHost) -> Result<()> {
        let holdings =
            if self.link.is_alive() { self.ask(host, Request::Holdings {}, None)? } else { Default::default() };
        graph::set_holdings(host.driver, holdings);
        Ok(())
    }

    fn keep_only(&mut self, rdds: Vec<RddId>) {
        self.link.keep = Some(rdds);
    }

    fn reset(&mut self) {
        self.recipes = Recipes::default();
        self.link.reset();
    }

    fn rebind(&mut self, host: &mut DriverHost, scope: &mut Scope) -> Result<Vec<(String, Diagnostic)>> {
        self.start_again()?;
        let (recipes, lineage, state) =
            (take(&mut self.recipes), take(&mut host.driver.lineage), take(&mut host.driver.state));
        let calls = take(&mut host.driver.calls);
        (host.driver.lineage.seed, host.driver.lineage.parallelism) = (lineage.seed, lineage.parallelism);
        let successors = match self.make_again(host, &recipes, scope) {
            Ok(successors) => successors,
            Err(error) => {
                // The names still hold the old driver's ids, so the new one must not be used.
                self.link.close();
                (self.recipes, host.driver.lineage, host.driver.state) = (recipes, lineage, state);
                host.driver.calls = calls;
                return Err(error);
            }
        };
        let old: Vec<_> = scope.iter().map(|(name, binding)| (name.clone(), binding.rdd())).collect();
        let lost = successors.bind(scope);
        for (name, old) in old {
            if let Some((old, new)) = old.zip(scope.get(&name).and_then(Binding::rdd)) {
                host.driver.lineage.marks.get_mut(new).variable = lineage.mark(old).variable.clone();
            }
        }
        Ok(lost)
    }
}
