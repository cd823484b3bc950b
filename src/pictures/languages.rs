//! Graphs as DOT and as Mermaid.

use super::MARKER;
use super::svg::{CACHED, ORANGE, RED};
use crate::typeset::visible;

#[derive(Clone, Copy)]
pub enum Language {
    Dot,
    Mermaid,
}

/// Boxes of nodes, and edges between nodes by id.
#[derive(Default)]
pub struct Outline {
    pub clusters: Vec<Cluster>,
    /// From, to, and whether it crosses a shuffle.
    pub edges: Vec<(String, String, bool)>,
    pub labels_shuffles: bool,
}

pub struct Cluster {
    pub title: Vec<String>,
    pub is_dashed: bool,
    pub nodes: Vec<OutlineNode>,
}

#[derive(Default)]
pub struct OutlineNode {
    pub id: String,
    pub lines: Vec<String>,
    pub is_cached: bool,
    pub is_lost: bool,
}

impl Language {
    pub fn write(self, outline: &Outline) -> String {
        match self {
            Language::Dot => dot(outline),
            Language::Mermaid => mermaid(outline),
        }
    }
}

fn dot(outline: &Outline) -> String {
    let label = |lines: &[String]| {
        let escape = |line: &String| visible(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        lines.iter().map(escape).collect::<Vec<_>>().join("\\n")
    };
    let mut out =
        format!("// {MARKER}\ndigraph rddsh {{\n  node [shape=box, style=\"rounded,filled\", fillcolor=white];\n");
    for (at, cluster) in outline.clusters.iter().enumerate() {
        let style = if cluster.is_dashed { "dashed" } else { "solid" };
        out += &format!("  subgraph cluster_{at} {{\n    label=\"{}\"; style={style};\n", label(&cluster.title));
        for node in &cluster.nodes {
            let fill = if node.is_cached { format!(", fillcolor=\"{CACHED}\"") } else { String::new() };
            let edge = if node.is_lost { format!(", color=\"{RED}\", penwidth=2") } else { String::new() };
            out += &format!("    {} [label=\"{}\"{fill}{edge}];\n", node.id, label(&node.lines));
        }
        out += "  }\n";
    }
    for (from, to, is_wide) in &outline.edges {
        let label = if outline.labels_shuffles { ", label=\" shuffle\", penwidth=2" } else { "" };
        out += &format!(
            "  {from} -> {to}{};\n",
            if *is_wide { format!(" [color=\"{ORANGE}\"{label}]") } else { String::new() }
        );
    }
    out + "}\n"
}

fn mermaid(outline: &Outline) -> String {
    let label = |lines: &[String]| {
        let escape = |c: char| {
            if c.is_ascii_punctuation() && !",.()/-".contains(c) { format!("#{};", c as u32) } else { c.into() }
        };
        lines.iter().map(|line| visible(line).chars().map(escape).collect::<String>()).collect::<Vec<_>>().join("<br>")
    };
    let mut out = format!("%% {MARKER}\nflowchart TB\n");
    for (at, cluster) in outline.clusters.iter().enumerate() {
        out += &format!("  subgraph box{at} [\"{}\"]\n", label(&[cluster.title.join(" · ")]));
        for node in &cluster.nodes {
            let class = if node.is_lost {
                ":::lost"
            } else if node.is_cached {
                ":::cached"
            } else {
                ""
            };
            out += &format!("    {}[\"{}\"]{class}\n", node.id, label(&node.lines));
        }
        out += "  end\n";
        if cluster.is_dashed {
            out += &format!("  style box{at} stroke-dasharray: 5 5\n");
        }
    }
    let wide = if outline.labels_shuffles { "== shuffle ==>" } else { "==>" };
    for (from, to, is_wide) in &outline.edges {
        out += &format!("  {from} {} {to}\n", if *is_wide { wide } else { "-->" });
    }
    out + &format!("  classDef cached fill:{CACHED}\n  classDef lost stroke:{RED},stroke-width:2px\n")
}
