//! `:rebind`: a new driver for a session on Spark.

use serde_json::json;

use crate::check::Binding;
use crate::diagnostic::{Diagnostic, Result};
use crate::driver::DriverHost;
use crate::interpreter::{Arguments, Context};
use crate::output::Report;

pub fn rebind(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let refuse = |message: &str| Err(Diagnostic::error(message).at(arguments.span, "here"));
    // If such a statement failed later, it would give the names back the old driver's RDDs.
    if context.interpreter.is_in_block() || context.interpreter.loads > 0 {
        return refuse(":rebind cannot be inside a loop, a branch or a loaded script");
    }
    let names = &mut context.interpreter.names;
    let was_muted = std::mem::replace(&mut context.screen.is_muted, true);
    let mut host = DriverHost::new(context.driver, context.screen, arguments.span);
    let lost = host.on_remote(|remote, host| remote.rebind(host, &mut names.scope));
    context.screen.is_muted = was_muted;
    let Some(mut lost) = lost? else { return refuse(":rebind is for a session on Spark, and this one runs here") };
    names.latest =
        names.scope.get(&names.subject).and_then(Binding::rdd).or(names.scope.values().filter_map(Binding::rdd).max());
    context.screen.journal.entries.iter_mut().for_each(|entry| entry.first_job = 0);
    lost.retain(|(name, _)| !name.starts_with('`'));
    for (name, reason) in &lost {
        context.screen.diagnose(&Diagnostic::warning(format!("`{name}` could not be bound again: {}", reason.message)));
    }
    let report = Report::new("rebind", json!({"lost": lost.iter().map(|(name, _)| name).collect::<Vec<_>>()}));
    let which = if lost.is_empty() { "The" } else { "The other" };
    Ok(report.text(format!("{which} names are bound in a new driver, to the files as they are now. Its caches and accumulators started empty.")))
}
