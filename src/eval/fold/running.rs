//! Merges of neighbouring states, for windows.

use super::machine::{Link, Machine};
use super::parts::merge_of;
use crate::data::{Column, Value};
use crate::diagnostic::Result;
use crate::eval::{Function, Host, on_columns};
use crate::library::{Merge, replaces};

/// Each of `states` merged into all those since the last that `starts`.
pub fn prefixes(step: &Function, states: &Column, starts: &[bool], host: &mut dyn Host) -> Result<Column> {
    let links = (1..starts.len()).filter(|row| !starts[*row]).map(|row| Link { first: row - 1, into: row });
    follow(step, states, links, host)
}

/// Each of `states` merged with all those before the next that `starts`.
pub fn suffixes(step: &Function, states: &Column, starts: &[bool], host: &mut dyn Host) -> Result<Column> {
    let links = (1..starts.len()).rev().filter(|row| !starts[*row]).map(|row| Link { first: row - 1, into: row - 1 });
    follow(step, states, links, host)
}

fn follow(
    step: &Function,
    states: &Column,
    links: impl Iterator<Item = Link> + Clone,
    host: &mut dyn Host,
) -> Result<Column> {
    if let Some(Merge::Best(better)) = merge_of(step) {
        let mut picks: Vec<u32> = (0..states.len() as u32).collect();
        for Link { first, into } in links {
            let second_wins = replaces(states, picks[first] as usize, states, picks[first + 1] as usize, better);
            picks[into] = picks[first + usize::from(second_wins)];
        }
        return Ok(states.take(&picks));
    }
    if let Some(mut machine) = Machine::compile(step) {
        machine.adopt(states);
        if machine.follow(links.clone()).is_some() {
            return Ok(machine.states(0..states.len(), step.result()));
        }
    }
    let mut merged: Vec<Value> = states.values().collect();
    for Link { first, into } in links {
        merged[into] = step.call(&mut [merged[first].clone(), merged[first + 1].clone()], host)?;
    }
    Ok(Column::from_values(step.result(), &merged))
}

/// Each of `firsts` merged with its row of `seconds`.
pub fn side_by_side(step: &Function, firsts: Column, seconds: Column, host: &mut dyn Host) -> Result<Column> {
    let both = [firsts, seconds];
    if let Some(merged) = on_columns(step, &both, host) {
        return Ok(merged.results);
    }
    let merged = both[0].values().zip(both[1].values()).map(|(first, second)| step.call(&mut [first, second], host));
    Ok(Column::from_values(step.result(), &merged.collect::<Result<Vec<_>>>()?))
}
