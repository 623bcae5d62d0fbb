//! The floor, the walls, the arcade and the stairs.

use std::f64::consts::FRAC_PI_4;

use nalgebra::{Isometry3, Vector3};

use super::{Set, at, palette};
use crate::{Object, Shape};

/// The z of the arcade's front, and the x of the wall on the right.
pub(super) const FRONT: f64 = 9.0;
pub(super) const SIDE: f64 = 4.7;
const BAY: f64 = 2.0;
const EAVES: f64 = 6.0;

pub(super) fn build(set: &mut Set) {
    set.add(Shape::Plane, palette::FLOOR, Isometry3::rotation(Vector3::y() * FRAC_PI_4));
    let sky = Object::new(Shape::Cuboid([24.0, 24.0, 30.0]), palette::SKY, at(0.0, 0.0, 4.0));
    set.0.push(Object { casts_shadow: false, ..sky });
    set.block(at(SIDE, 0.0, -2.0), at(SIDE + 0.4, EAVES, FRONT + 2.0), palette::OCHRE);
    arcade(set);
    stairs(set);
}

fn arcade(set: &mut Set) {
    let (left, right, back) = (-9.6, 2.4, FRONT + 1.7);
    let (floor, spring, cornice) = (0.24, 2.05, 3.25);
    set.block(at(left, 0.0, FRONT - 0.55), at(right, floor / 2.0, back), palette::MASONRY);
    set.block(at(left, floor / 2.0, FRONT - 0.2), at(right, floor, back), palette::MASONRY);
    set.block(at(left, 0.0, back), at(right, cornice, back + 0.3), palette::TEAL);
    set.block(at(left, cornice, FRONT), at(right, EAVES, back), palette::CORAL);
    set.block(at(right, 0.0, FRONT), at(SIDE, EAVES, back), palette::CORAL);
    set.block(at(left, cornice, FRONT - 0.03), at(right, cornice + 0.18, FRONT), palette::MOSAIC);
    let ledge = cornice + 0.18;
    set.block(at(left, ledge, FRONT - 0.14), at(right, ledge + 0.08, FRONT), palette::LIMESTONE);

    let middle = FRONT + 0.18;
    for bay in 0..6 {
        let x = right - BAY * f64::from(bay);
        let height = cornice - spring;
        let arch = Shape::Arch { size: [BAY, height, 0.36], radius: 0.82 };
        set.add(arch, palette::CORAL, at(x - BAY / 2.0, spring + height / 2.0, middle));
        let shaft = spring - floor - 0.42;
        let column = [[0.2, 0.2, 0.1], [0.19, 0.14, 0.08], [0.14, 0.115, shaft], [0.12, 0.2, 0.16]];
        let top = set.turned(at(x, floor, middle), &column, palette::LIMESTONE);
        set.add(Shape::Cuboid([0.46, 0.08, 0.46]), palette::LIMESTONE, top + super::up(0.04));
        window(set, x - BAY / 2.0, 3.85, 1.2);
    }
    window(set, 3.85, 1.8, 1.75);
}

/// Closed blue shutters in a stone frame.
fn window(set: &mut Set, x: f64, sill: f64, height: f64) {
    let frame = [at(x - 0.5, sill - 0.08, FRONT - 0.04), at(x + 0.5, sill + height + 0.08, FRONT)];
    set.block(frame[0], frame[1], palette::LIMESTONE);
    for side in [-1.0, 1.0] {
        let corner = at(x + 0.41 * side, sill + height, FRONT - 0.04);
        set.block(at(x + 0.012 * side, sill, FRONT - 0.07), corner, palette::PAINTED_WOOD);
    }
}

fn stairs(set: &mut Set) {
    let (edge, start, rise, run) = (3.1, 5.3, 0.17, 0.29);
    let corner = |step: f64| at(edge, rise * (step + 1.0), start + run * step);
    for step in (0..10).map(f64::from) {
        set.block(corner(step), at(SIDE, rise * step, FRONT), palette::LIMESTONE);
        let riser = at(SIDE, rise * step, start + run * step);
        set.block(corner(step) + Vector3::new(0.05, 0.035, -0.008), riser, palette::MOSAIC);
    }
    let foot = |step: f64| corner(step) + Vector3::new(0.07, 0.0, run / 2.0);
    let hand = |step: f64| foot(step) + super::up(0.85);
    for step in (0..10).map(f64::from) {
        set.rod(foot(step), hand(step), 0.014, palette::IRON);
    }
    set.rod(hand(-0.4), hand(9.0), 0.026, palette::WOOD);
    set.rod(hand(9.0), hand(9.0) + Vector3::z() * 0.95, 0.026, palette::WOOD);
}
