//! A fast path for regexes that never need to backtrack: text, runs of one class, and groups,
//! where no run can swallow the start of what follows it. Most patterns for logs and words are so.

use std::ops::Range;

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::data::simd::ByteRanges;

pub struct Straight {
    steps: Vec<Step>,
    /// The bytes that a match can start with.
    first: Bytes,
    first_byte: Option<u8>,
}

type Bytes = Box<[bool; 256]>;

enum Step {
    Byte(u8),
    /// As many bytes of the class as there are, up to the end of the range, and at least its start.
    Run(Bytes, Range<usize>, Option<Box<ByteRanges>>),
    Open(usize),
    Close(usize),
    Start,
    End,
}

impl Straight {
    pub fn new(regex: &str) -> Option<Straight> {
        let mut steps = Vec::new();
        flatten(&regex_syntax::parse(regex).ok()?, &mut steps)?;
        for (at, step) in steps.iter().enumerate() {
            if let Step::Run(class, count, _) = step
                && !count.is_empty()
                && class.iter().zip(first_bytes(&steps[at + 1..]).0.iter()).any(|(a, b)| a & b)
            {
                return None;
            }
        }
        let (first, may_be_empty) = first_bytes(&steps);
        let starts: Vec<u8> = (0..=255).filter(|byte| first[*byte as usize]).collect();
        let first_byte = if let [only] = starts[..] { Some(only) } else { None };
        let start_late = steps.iter().skip(1).any(|step| matches!(step, Step::Start));
        (!may_be_empty && !start_late).then_some(Straight { steps, first, first_byte })
    }

    pub fn single_byte(&self) -> Option<u8> {
        if let [Step::Byte(byte)] = self.steps[..] { Some(byte) } else { None }
    }

    /// Whether there is a match at or after `from`. Gives up, with nothing, if false starts would
    /// make the search slower than linear.
    pub fn search(&self, text: &str, mut from: usize, groups: &mut [Option<Range<usize>>]) -> Option<bool> {
        let bytes = text.as_bytes();
        let mut budget = 4 * (bytes.len() - from) + 16;
        loop {
            let skipped = match self.first_byte {
                Some(byte) => memchr::memchr(byte, &bytes[from..]),
                None => bytes[from..].iter().position(|byte| self.first[*byte as usize]),
            };
            let Some(start) = skipped.map(|skipped| from + skipped) else { return Some(false) };
            if text.is_char_boundary(start) {
                match self.match_at(bytes, start, groups) {
                    Ok(end) => {
                        groups[0] = Some(start..end);
                        return Some(true);
                    }
                    Err(_) if matches!(self.steps[0], Step::Start) => return Some(false),
                    Err(reached) => budget = budget.checked_sub(reached - start)?,
                }
            }
            from = start + 1;
        }
    }

    /// Where the match ends, or where it failed.
    #[inline]
    fn match_at(&self, bytes: &[u8], mut at: usize, groups: &mut [Option<Range<usize>>]) -> Result<usize, usize> {
        for step in &self.steps {
            match step {
                Step::Byte(byte) if bytes.get(at) == Some(byte) => at += 1,
                Step::Run(class, count, ranges) => {
                    let run = match ranges {
                        Some(ranges) if bytes.len() >= 16 => run_by_blocks(bytes, at, ranges),
                        _ => bytes[at..].iter().take(count.end).take_while(|byte| class[**byte as usize]).count(),
                    };
                    at += run;
                    if run < count.start {
                        return Err(at);
                    }
                }
                Step::Open(group) => groups[*group] = Some(at..at),
                Step::Close(group) => groups[*group].iter_mut().for_each(|span| span.end = at),
                Step::Start if at == 0 => {}
                Step::End if at == bytes.len() => {}
                _ => return Err(at),
            }
        }
        Ok(at)
    }
}

/// How long the run at `start` is. Sixteen bytes at a time leave no branch to guess its end.
#[inline(always)]
fn run_by_blocks(bytes: &[u8], start: usize, ranges: &ByteRanges) -> usize {
    let mut at = start;
    loop {
        let from = at.min(bytes.len() - 16);
        let block = bytes[from..].first_chunk().expect("there are sixteen bytes");
        let run = (ranges.members(block) >> (at - from)).trailing_ones() as usize;
        at += run;
        if run < 16 {
            return at - start;
        }
    }
}

/// The bytes that `steps` can start with, and whether they can match no text at all.
fn first_bytes(steps: &[Step]) -> (Bytes, bool) {
    let mut first = Box::new([false; 256]);
    for step in steps {
        match step {
            Step::Byte(byte) => {
                first[*byte as usize] = true;
                return (first, false);
            }
            Step::Run(class, count, _) => {
                first.iter_mut().zip(class.iter()).for_each(|(first, member)| *first |= member);
                if count.start > 0 {
                    return (first, false);
                }
            }
            _ => {}
        }
    }
    (first, true)
}

fn flatten(hir: &Hir, steps: &mut Vec<Step>) -> Option<()> {
    match hir.kind() {
        HirKind::Literal(literal) => steps.extend(literal.0.iter().map(|byte| Step::Byte(*byte))),
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| flatten(part, steps))?,
        HirKind::Look(Look::Start) => steps.push(Step::Start),
        HirKind::Look(Look::End) => steps.push(Step::End),
        HirKind::Class(_) => steps.push(run(hir, 1..1)?),
        HirKind::Repetition(repeat) if repeat.greedy => {
            steps.push(run(&repeat.sub, repeat.min as usize..repeat.max.map_or(usize::MAX, |max| max as usize))?);
        }
        HirKind::Capture(group) => {
            steps.push(Step::Open(group.index as usize));
            flatten(&group.sub, steps)?;
            steps.push(Step::Close(group.index as usize));
        }
        _ => return None,
    }
    Some(())
}

/// A class that holds every non-ASCII character can be run over bytes, as long as they go uncounted.
fn run(hir: &Hir, count: Range<usize>) -> Option<Step> {
    let mut class = Box::new([false; 256]);
    match hir.kind() {
        HirKind::Literal(literal) if literal.0.len() == 1 => class[literal.0[0] as usize] = true,
        HirKind::Class(Class::Unicode(ranges)) => {
            for range in ranges.iter() {
                let holds_all_the_rest = range.start() <= '\u{80}' && range.end() == char::MAX;
                let is_open_run = count.start <= 1 && count.end == usize::MAX;
                if !(range.end().is_ascii() || holds_all_the_rest && is_open_run) {
                    return None;
                }
                class[range.start() as usize..=(range.end() as usize).min(255)].fill(true);
            }
        }
        _ => return None,
    }
    let ranges = if count.end == usize::MAX { ByteRanges::new(&class).map(Box::new) } else { None };
    Some(Step::Run(class, count, ranges))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Straight;

    fn regex() -> impl Strategy<Value = String> {
        let atom = prop::sample::select(vec!["a", "b", " ", "é", "[ab]", "[^a]", "[^ ]", "[0-9]", "^", "$"]);
        let part = (atom, prop::sample::select(vec!["", "", "+", "*", "?", "{2}"]), any::<bool>());
        let part = part
            .prop_map(|(atom, count, group)| if group { format!("({atom}{count})") } else { format!("{atom}{count}") });
        prop::collection::vec(part, 1..5).prop_map(|parts| parts.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_the_general_engine(source in regex(), text in "[ab é1]{0,8}[b1]{0,20}[ab é1]{0,8}") {
            let general = regex::Regex::new(&source).unwrap();
            let mut groups = vec![None; general.captures_len()];
            if let Some(found) = Straight::new(&source).and_then(|straight| straight.search(&text, 0, &mut groups)) {
                let expected = general.captures(&text).map(|all| all.iter().map(|group| group.map(|g| g.range())).collect());
                prop_assert_eq!(found.then_some(groups), expected);
            }
        }
    }
}
