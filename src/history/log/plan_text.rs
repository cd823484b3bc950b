//! A plan's JSON as a flat list. A plan can be deeper than a parser that recurses may go.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Default)]
pub struct Node<'a> {
    pub name: String,
    pub line: String,
    pub location: Option<String>,
    pub metrics: Vec<Metric<'a>>,
    /// Places in the list.
    pub children: Vec<usize>,
    /// The same for nodes that Spark takes to be the same: a hash of the name, the line and the children.
    pub likeness: u64,
}

#[derive(Deserialize)]
pub struct Metric<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(rename = "accumulatorId")]
    pub id: u64,
    #[serde(rename = "metricType", default, borrow)]
    pub kind: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "Location")]
    location: Option<String>,
}

/// The root comes first. Nothing, if the JSON is no plan.
pub fn nodes(mut rest: &str) -> Option<Vec<Node<'_>>> {
    let (mut nodes, mut open): (Vec<Node>, Vec<usize>) = Default::default();
    let hasher = RandomState::default();
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', ',', ']']);
        if let Some(inside) = rest.strip_prefix('{') {
            let at = nodes.len();
            if let Some(parent) = open.last() {
                nodes[*parent].children.push(at);
            }
            nodes.push(Node::default());
            open.push(at);
            rest = inside;
        } else if let Some(after) = rest.strip_prefix('}') {
            let at = open.pop()?;
            let children: Vec<u64> = nodes[at].children.iter().map(|child| nodes[*child].likeness).collect();
            nodes[at].likeness = hasher.hash_one((&nodes[at].name, &nodes[at].line, children));
            if open.is_empty() {
                return Some(nodes);
            }
            rest = after;
        } else {
            read_field(&mut nodes[*open.last()?], &mut rest)?;
        }
    }
}

/// Of the children, it reads only the bracket before the first.
fn read_field<'a>(node: &mut Node<'a>, rest: &mut &'a str) -> Option<()> {
    let key: &str = value(rest)?;
    *rest = rest.trim_start().strip_prefix(':')?.trim_start();
    match key {
        "children" if rest.starts_with('[') => *rest = &rest[1..],
        "nodeName" => node.name = value(rest)?,
        "simpleString" => node.line = value(rest)?,
        "metrics" => node.metrics = value::<Option<_>>(rest)?.unwrap_or_default(),
        "metadata" => node.location = value::<Option<Metadata>>(rest)?.and_then(|metadata| metadata.location),
        _ => _ = value::<IgnoredAny>(rest)?,
    }
    Some(())
}

fn value<'a, T: Deserialize<'a>>(rest: &mut &'a str) -> Option<T> {
    let mut values = serde_json::Deserializer::from_str(rest).into_iter();
    let value = values.next()?.ok()?;
    *rest = &rest[values.byte_offset()..];
    Some(value)
}
