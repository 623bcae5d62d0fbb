//! Potted trees, an agave and a climber, leaf by leaf.

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3, vector};
use rand::{Rng, RngExt};

use super::architecture::FRONT;
use super::{Set, along, at, palette, up};
use crate::{Material, Shape};

/// The turn between successive leaves that spreads any number of them evenly.
const GOLDEN_ANGLE: f64 = 2.399_963;

pub(super) fn build(set: &mut Set, random: &mut impl Rng) {
    orange_tree(set, at(-2.25, 0.0, 5.0), random);
    agave(set, at(1.15, 0.0, 3.0), random);
    for x in [-1.6, 2.4] {
        let soil = pot(set, at(x, 0.0, FRONT - 0.95), 0.24, palette::TERRACOTTA);
        bush(set, soil + up(0.26), 0.28, 50, palette::LEAVES, random);
    }
    for (x, height, radius) in [(2.6, 3.15, 0.42), (1.95, 3.35, 0.33), (2.7, 2.55, 0.26)] {
        bush(set, at(x, height, FRONT - 0.12), radius, 60, palette::BLOSSOMS, random);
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
fn bush(
    set: &mut Set,
    centre: Point3<f64>,
    radius: f64,
    leaves: u32,
    materials: [Material; 3],
    random: &mut impl Rng,
) {
    set.add(Shape::sphere(0.86 * radius), materials[0], centre);
    let length = 2.9 * radius / f64::from(leaves).sqrt();
    for index in 0..leaves {
        let outward = spiral(index, leaves);
        let facing = outward + Vector3::from_fn(|_, _| random.random_range(-0.45..0.45));
        let rotation = UnitQuaternion::face_towards(&facing, &Vector3::y())
            * UnitQuaternion::from_scaled_axis(Vector3::z() * random.random_range(-1.2..1.2));
        let position = centre + outward * radius * random.random_range(0.88..1.08);
        let leaf = Shape::Ellipsoid([0.52, 1.0, 0.14].map(|share| share * length));
        let material = materials[random.random_range(0..materials.len())];
        set.add(leaf, material, Isometry3::from_parts(position.into(), rotation));
    }
}

fn orange_tree(set: &mut Set, foot: Point3<f64>, random: &mut impl Rng) {
    let soil = pot(set, foot, 0.33, palette::TERRACOTTA);
    let (crown, radius) = (soil + up(1.3), 0.55);
    set.rod(soil, crown, 0.036, palette::WOOD);
    bush(set, crown, radius, 260, palette::LEAVES, random);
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
