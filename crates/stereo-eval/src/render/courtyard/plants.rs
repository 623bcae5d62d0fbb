//! Potted trees, an agave and a climber, leaf by leaf.

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3, vector};
use rand::{Rng, RngExt};

use super::architecture::FRONT;
use super::{Set, along, at, palette, up};
use crate::{Material, Shape};

/// The turn between successive leaves that spreads any number of them evenly.
const GOLDEN_ANGLE: f64 = 2.399_963;

pub(super) fn build(set: &mut Set, random: &mut impl Rng) {
    orange_tree(set, at(-2.1, 0.0, 5.2), random);
    agave(set, at(1.2, 0.0, 3.25), random);
    let soil = pot(set, at(2.45, 0.0, FRONT - 1.0), 0.24, palette::TERRACOTTA);
    bush(set, soil + up(0.26), 0.28, 60, random);
    climber(set, soil, random);
}

/// Sprays of blossom that spread over the arches from a stem.
fn climber(set: &mut Set, root: Point3<f64>, random: &mut impl Rng) {
    let fork = at(2.75, 2.3, FRONT - 0.05);
    set.rod(root, at(2.8, 1.2, FRONT - 0.1), 0.025, palette::WOOD);
    set.rod(at(2.8, 1.2, FRONT - 0.1), fork, 0.022, palette::WOOD);
    for index in 0..300 {
        let share = f64::from(index) / 300.0;
        let (sin, cos) = (1.6 * share).sin_cos();
        let spine = fork + vector![-1.1 * (1.0 - cos) - 0.9 * share.powi(4), -0.95 * sin, -0.14];
        let spread = 0.08 + 0.24 * (3.0 * share).sin();
        let offset = spiral(index * 113 % 300, 300) * random.random_range(0.3..1.2);
        let position = spine + offset.component_mul(&vector![spread, spread, 0.08]);
        leaf(set, position, -Vector3::z(), 0.07, palette::BLOSSOMS, random);
    }
}

/// A flowerpot. Returns the middle of its soil.
fn pot(set: &mut Set, foot: Point3<f64>, radius: f64, material: Material) -> Point3<f64> {
    let tiers = [[0.68, 0.95, 1.35], [1.04, 1.06, 0.25]].map(|tier| tier.map(|v| v * radius));
    let rim = set.turned(foot, &tiers, material);
    set.turned(rim, &[[0.9 * radius, 0.7 * radius, 0.01]], palette::SOIL)
}

/// The `index`th of `count` directions that spiral from straight up to straight down.
fn spiral(index: u32, count: u32) -> Vector3<f64> {
    let y = (2.0 * f64::from(index) + 1.0) / f64::from(count) - 1.0;
    let (sin, cos) = (GOLDEN_ANGLE * f64::from(index)).sin_cos();
    vector![cos, 0.0, sin] * (1.0 - y * y).sqrt() + Vector3::y() * y
}

/// A ball of overlapping leaves around a solid core.
fn bush(set: &mut Set, centre: Point3<f64>, radius: f64, leaves: u32, random: &mut impl Rng) {
    set.add(Shape::sphere(0.86 * radius), palette::LEAVES[0], centre);
    let length = 2.9 * radius / f64::from(leaves).sqrt();
    for index in 0..leaves {
        let outward = spiral(index, leaves);
        let position = centre + outward * radius * random.random_range(0.88..1.08);
        leaf(set, position, outward, length, palette::LEAVES, random);
    }
}

/// A leaf of one of the materials, turned at random but roughly `facing` one way.
fn leaf(
    set: &mut Set,
    position: Point3<f64>,
    facing: Vector3<f64>,
    length: f64,
    materials: [Material; 3],
    random: &mut impl Rng,
) {
    let facing = facing + Vector3::from_fn(|_, _| random.random_range(-0.45..0.45));
    let rotation = UnitQuaternion::face_towards(&facing, &Vector3::y())
        * UnitQuaternion::from_scaled_axis(Vector3::z() * random.random_range(-1.2..1.2));
    let shape = Shape::Ellipsoid([0.52, 1.0, 0.14].map(|share| share * length));
    let material = materials[random.random_range(0..materials.len())];
    set.add(shape, material, Isometry3::from_parts(position.into(), rotation));
}

fn orange_tree(set: &mut Set, foot: Point3<f64>, random: &mut impl Rng) {
    let soil = pot(set, foot, 0.33, palette::TERRACOTTA);
    let (crown, radius) = (soil + up(1.2), 0.48);
    set.rod(soil, crown, 0.036, palette::WOOD);
    bush(set, crown, radius, 220, random);
    for index in 0..26 {
        let outward = spiral(index, 26).yzx();
        set.add(Shape::sphere(0.048), palette::ORANGE, crown + outward * 1.06 * radius);
    }
}

fn agave(set: &mut Set, foot: Point3<f64>, random: &mut impl Rng) {
    let soil = pot(set, foot, 0.25, palette::COBALT);
    for index in 0..24 {
        let (outward, length) = (spiral(index, 60), random.random_range(0.46..0.6));
        // Each blade turns its flat side to the sky.
        let blade = along(soil, soil + outward * length).translation
            * UnitQuaternion::face_towards(&outward, &Vector3::y());
        set.add(Shape::Ellipsoid([0.036, 0.011, length / 2.0]), palette::AGAVE, blade);
    }
}
