//! A trace computes rows again, so it is refused if they might not be the same rows.

use crate::data::{Need, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::driver::Driver;
use crate::eval::{Expr, Op, Slot};
use crate::executor::HoldingKind;
use crate::library::Tag;
use crate::lineage::{Compute, Dependency, Lineage, RddId, Shuffle};
use crate::plan::deciding_fields;

pub fn check(driver: &Driver, last: RddId) -> Result<()> {
    let ancestry = driver.lineage.ancestry([last]);
    check_inputs(&driver.lineage, &ancestry)?;
    if driver.lineage[last].is_repeatable {
        return Ok(());
    }
    check_clocks(&driver.lineage, last)?;
    check_draws(driver, &ancestry)
}

/// A cache or a shuffle may still hold rows of a file that is no longer what it was.
fn check_inputs(lineage: &Lineage, ancestry: &[RddId]) -> Result<()> {
    for rdd in ancestry.iter().map(|id| &lineage[*id]) {
        let Compute::Read(input) = &rdd.compute else { continue };
        input.files().into_iter().try_for_each(|file| file.check_unchanged()).map_err(|error| {
            error.at(rdd.site.span, "read here").note("rows are traced by reading their input again")
        })?;
    }
    Ok(())
}

/// A time that rows only carry along does no harm.
fn check_clocks(lineage: &Lineage, last: RddId) -> Result<()> {
    for (id, deciding) in deciding_fields(lineage, last) {
        let rdd = &lineage[id];
        let deciding = if matches!(rdd.compute, Compute::Map(_)) { deciding } else { Need::All };
        let combines = rdd.dependencies.iter().filter_map(Dependency::shuffle).flat_map(Shuffle::functions);
        let mut functions = rdd.compute.all_functions().into_iter().chain(combines);
        if let Some(reader) = functions.find(|f| depends_on_a_clock(&f.body, &deciding, &mut Vec::new())) {
            return Err(Diagnostic::error("these rows cannot be traced, as the time may decide which they are")
                .at(reader.span, "this reads the clock")
                .note("a trace runs each lambda again")
                .help("read the clock once, before the lambda: now = System.currentTimeMillis"));
        }
    }
    Ok(())
}

/// Whether the parts of its value that `need` names do. `timed` has the slots that are known to.
fn depends_on_a_clock(expr: &Expr, need: &Need, timed: &mut Vec<Slot>) -> bool {
    match &expr.op {
        _ if *need == Need::Nothing => false,
        Op::Tuple => expr.args.iter().enumerate().any(|(at, arg)| depends_on_a_clock(arg, need.of_field(at), timed)),
        Op::Block(slots) => {
            for (slot, value) in slots.iter().zip(&expr.args) {
                if depends_on_a_clock(value, &Need::All, timed) {
                    timed.push(*slot);
                }
            }
            depends_on_a_clock(&expr.args[slots.len()], need, timed)
        }
        _ => expr.any(&|part| match &part.op {
            Op::Local(slot, _) => timed.contains(slot),
            Op::Call(called) => called.has(Tag::ReadsClock),
            _ => false,
        }),
    }
}

/// A task starts from where the driver's `Random` is when it runs, so stored rows may come from an earlier state.
fn check_draws(driver: &Driver, ancestry: &[RddId]) -> Result<()> {
    let Driver { lineage, state, .. } = driver;
    let holder = |kind| match kind {
        HoldingKind::Shuffle(shuffle) => lineage.shuffle(shuffle).child,
        HoldingKind::Cache(rdd) | HoldingKind::Checkpoint(rdd) => rdd,
    };
    let holders = state.store.kinds().into_iter().map(holder);
    let last_stored = holders.filter(|rdd| ancestry.binary_search(rdd).is_ok()).max();
    let is_the_drivers = |part: &Expr| part.ty == Type::Random && matches!(part.as_constant(), Some(Value::Opaque(_)));
    for id in ancestry.iter().take_while(|id| Some(**id) <= last_stored) {
        let ran_before_a_draw = state.usage.of(*id).first_job.is_some_and(|job| job < driver.jobs_at_last_draw);
        let drawer = lineage[*id].compute.all_functions().into_iter().find(|f| f.body.any(&is_the_drivers));
        if let Some(drawer) = drawer.filter(|_| ran_before_a_draw) {
            return Err(Diagnostic::error(
                "these rows cannot be traced, as a Random has moved on since they were stored",
            )
            .at(drawer.span, "this would now draw other numbers")
            .help("trace before the driver draws again, or use random(), which always repeats"));
        }
    }
    Ok(())
}
