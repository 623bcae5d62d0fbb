//! A tree of bounding boxes with eight children a node, all tested at once in vector lanes.
//!
//! The tree only rules objects out. Its `f32` boxes are padded past their rounding error, so hits
//! keep the precision of the `f64` tests that follow.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use fearless_simd_macros::simd;
use nalgebra::Vector3;
use stereo_core::simd::level;

use super::shape::Ray;

const WIDTH: usize = 8;
const SLACK: f32 = 1e-5;

/// An axis-aligned box.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds {
    pub min: Vector3<f64>,
    pub max: Vector3<f64>,
}

impl Bounds {
    fn join(self, other: Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    fn area(&self) -> f64 {
        let side = self.max - self.min;
        side.dot(&side.yzx())
    }
}

/// The points within `radius + spread * t` of a ray at some distance `t` up to `length`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Beam {
    pub ray: Ray,
    pub length: f64,
    pub radius: f64,
    pub spread: f64,
}

impl From<Ray> for Beam {
    fn from(ray: Ray) -> Self {
        Self { ray, length: f64::INFINITY, radius: 0.0, spread: 0.0 }
    }
}

#[derive(Debug, Default)]
struct Node {
    min: [[f32; WIDTH]; 3],
    max: [[f32; WIDTH]; 3],
    /// An object's index in a lane whose bit is set in `leaves`, or else a node's.
    children: [usize; WIDTH],
    leaves: u64,
    used: u64,
}

#[derive(Debug)]
pub(super) struct Bvh {
    nodes: Vec<Node>,
}

type Item = (usize, Bounds);

impl Bvh {
    /// The depth below which groups are cut in half, however badly that fits, to bound recursion.
    const FITTED_DEPTH: usize = 16;

    pub(super) fn new(mut items: Vec<Item>) -> Self {
        let mut tree = Self { nodes: Vec::new() };
        tree.add_node(&mut items, 0);
        tree
    }

    fn add_node(&mut self, items: &mut [Item], depth: usize) -> usize {
        let index = self.nodes.len();
        self.nodes.push(Node::default());
        for (lane, group) in groups(items, depth < Self::FITTED_DEPTH).into_iter().enumerate() {
            let Some(bounds) = around(&items[group.clone()]) else { continue };
            let (child, leaf) = match &mut items[group] {
                [(object, _)] => (*object, true),
                several => (self.add_node(several, depth + 1), false),
            };
            let node = &mut self.nodes[index];
            for axis in 0..3 {
                let (min, max) = (bounds.min[axis] as f32, bounds.max[axis] as f32);
                let padding = SLACK * (1.0 + min.abs().max(max.abs()));
                (node.min[axis][lane], node.max[axis][lane]) = (min - padding, max + padding);
            }
            node.children[lane] = child;
            node.leaves |= u64::from(leaf) << lane;
            node.used |= 1 << lane;
        }
        index
    }

    /// Calls `visit` with every object that the beam may touch, in an order that depends on the
    /// tree alone. It returns the length of beam still of interest; a negative one ends the search.
    #[inline]
    pub(super) fn search(&self, beam: Beam, mut visit: impl FnMut(usize) -> f64) {
        let probe = Probe {
            origin: beam.ray.origin.cast().into(),
            inverse: beam.ray.direction.map(|d| (d as f32).recip().clamp(-1e20, 1e20)).into(),
            radius: beam.radius as f32,
            spread: beam.spread as f32,
        };
        let mut length = beam.length as f32;
        dispatch!(level(), simd => descend(simd, &self.nodes, 0, &probe, &mut length, &mut visit));
    }
}

struct Probe {
    origin: [f32; 3],
    inverse: [f32; 3],
    radius: f32,
    spread: f32,
}

#[simd]
fn descend<S: Simd>(
    simd: S,
    nodes: &[Node],
    index: usize,
    probe: &Probe,
    length: &mut f32,
    visit: &mut dyn FnMut(usize) -> f64,
) {
    let (node, zero) = (&nodes[index], f32x8::splat(simd, 0.0));
    let (mut min, mut max, mut farthest) = ([zero; 3], [zero; 3], zero);
    for axis in 0..3 {
        min[axis] = f32x8::load_array(simd, node.min[axis]) - probe.origin[axis];
        max[axis] = f32x8::load_array(simd, node.max[axis]) - probe.origin[axis];
        farthest += max[axis].max(-min[axis]);
    }
    let margin = farthest * probe.spread + probe.radius;
    let (mut enter, mut exit) = (zero, f32x8::splat(simd, *length));
    for axis in 0..3 {
        let low = (min[axis] - margin) * probe.inverse[axis];
        let high = (max[axis] + margin) * probe.inverse[axis];
        (enter, exit) = (enter.max(low.min(high)), exit.min(low.max(high)));
    }
    enter *= 1.0 - SLACK;
    let (mut touched, enter) = (enter.simd_le(exit).to_bitmask() & node.used, enter.to_array());
    while touched != 0 {
        let lane = touched.trailing_zeros() as usize % WIDTH;
        touched &= touched - 1;
        match (enter[lane] <= *length, node.leaves >> lane & 1 == 1) {
            (false, _) => {}
            (true, true) => *length = visit(node.children[lane]) as f32,
            (true, false) => descend(simd, nodes, node.children[lane], probe, length, visit),
        }
    }
}

fn around(items: &[Item]) -> Option<Bounds> {
    items.iter().map(|item| item.1).reduce(Bounds::join)
}

/// Sorts the items into at most eight groups, by cutting the costliest group again and again.
fn groups(items: &mut [Item], fitted: bool) -> Vec<Range<usize>> {
    let mut groups = Vec::from_iter([0..items.len(); 1]);
    while groups.len() < WIDTH {
        let cost = |group: &Range<usize>| match around(&items[group.clone()]) {
            Some(bounds) if fitted => bounds.area() * group.len() as f64,
            _ => group.len() as f64,
        };
        let divisible = groups.iter_mut().filter(|group| group.len() > 1);
        let Some(group) = divisible.max_by(|a, b| cost(a).total_cmp(&cost(b))) else { break };
        let cut = if fitted { best_cut(&mut items[group.clone()]) } else { group.len() / 2 };
        let rest = group.start + cut..group.end;
        group.end = rest.start;
        groups.push(rest);
    }
    groups
}

/// Orders two or more items and says where to cut them, by the surface area heuristic.
fn best_cut(items: &mut [Item]) -> usize {
    fn costs<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<f64> {
        let grown = items.scan(None, |all: &mut Option<Bounds>, item| {
            Some(all.insert(all.unwrap_or(item.1).join(item.1)).area())
        });
        grown.zip(1..).map(|(area, count)| area * f64::from(count)).collect()
    }
    let sort = |items: &mut [Item], axis: usize| {
        let centre = |item: &Item| item.1.min[axis] + item.1.max[axis];
        items.sort_by(|a, b| centre(a).total_cmp(&centre(b)));
    };
    let mut best = (f64::INFINITY, 0, 1);
    for axis in 0..3 {
        sort(items, axis);
        let (before, after) = (costs(items.iter()), costs(items.iter().rev()));
        for cut in 1..items.len() {
            let cost = before[cut - 1] + after[items.len() - cut - 1];
            if cost < best.0 {
                best = (cost, axis, cut);
            }
        }
    }
    sort(items, best.1);
    best.2
}
