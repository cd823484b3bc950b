//! The stages of a picture of RDDs, each as a tinted region behind its own.

use std::collections::BTreeSet;

use super::stage_color;
use super::svg::{Point, Svg};

/// The stages that compute an RDD. There are several if shuffles branch off after it.
#[derive(Clone, Default, PartialEq)]
pub struct Stages(pub Vec<usize>);

/// The ground under one RDD.
pub struct Patch<'a> {
    pub stages: &'a Stages,
    pub top_left: Point,
    pub bottom_right: Point,
    /// The patches that it reads with no shuffle.
    pub parents: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Rightwards,
    Downwards,
}

impl Stages {
    pub(super) fn title(&self) -> String {
        let ids: Vec<String> = self.0.iter().map(usize::to_string).collect();
        format!("{} {}", if ids.len() == 1 { "stage" } else { "stages" }, ids.join(", "))
    }

    pub(super) fn color(&self) -> super::Color {
        stage_color(self.0.first().copied().unwrap_or(0))
    }
}

impl Patch<'_> {
    /// Whether it is the first of its stages on some path, and so bears their name.
    pub fn is_titled(&self, all: &[Patch]) -> bool {
        self.parents.iter().all(|parent| all[*parent].stages != self.stages)
    }

    fn bridge_to(&self, child: &Patch, direction: Direction) -> [Point; 4] {
        let ((left, top), (right, bottom)) = (self.top_left, self.bottom_right);
        let ((child_left, child_top), (child_right, child_bottom)) = (child.top_left, child.bottom_right);
        match direction {
            Direction::Rightwards => [(right, top), child.top_left, (child_left, child_bottom), (right, bottom)],
            Direction::Downwards => [(left, bottom), child.top_left, (child_right, child_top), (right, bottom)],
        }
    }
}

pub fn draw(svg: &mut Svg, patches: &[Patch], direction: Direction) {
    let stages: BTreeSet<usize> = patches.iter().flat_map(|patch| &patch.stages.0).copied().collect();
    for stage in stages {
        let (fill, is_in) = (stage_color(stage).fill, |patch: &&Patch| patch.stages.0.contains(&stage));
        svg.pale(|svg| {
            for patch in patches.iter().filter(is_in) {
                let ((left, top), (right, bottom)) = (patch.top_left, patch.bottom_right);
                // The stroke closes the seams between the shapes.
                svg.rect((left, top), (right - left, bottom - top), fill, &format!("stroke=\"{fill}\""));
                for parent in patch.parents.iter().map(|parent| &patches[*parent]).filter(is_in) {
                    svg.area(&parent.bridge_to(patch, direction), fill);
                }
            }
        });
    }
}
