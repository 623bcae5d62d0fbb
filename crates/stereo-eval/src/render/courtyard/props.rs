//! The fountain, the ladder, and the things that move.

use nalgebra::{Isometry3, Point3, Vector3, vector};

use super::architecture::{FRONT, SIDE};
use super::palette::{self, BLUE, GOLD, RED, TURQUOISE};
use super::{Set, at, up};
use crate::{Shape, Trajectory};

pub(super) fn build(set: &mut Set) {
    fountain(set, at(0.55, 0.0, 6.0));
    ladder(set, -0.65);
    lanterns(set, at(-3.6, 3.15, 6.6), at(SIDE, 3.3, 5.4));
    ball(set, at(-0.8, 0.0, 4.1));
}

fn fountain(set: &mut Set, foot: Point3<f64>) {
    // Eight walls make the basin.
    for side in 0..8 {
        let turn = Vector3::y() * (f64::from(side) + 0.2) * std::f64::consts::FRAC_PI_4;
        let wall =
            |height| Isometry3::new(foot.coords, turn) * Isometry3::from(at(0.0, height, 0.95));
        set.add(Shape::Cuboid([0.845, 0.36, 0.14]), palette::MOSAIC, wall(0.18));
        // Neighbours differ in thickness so that their tops, which overlap, do not coincide.
        let coping = Shape::Cuboid([0.878, 0.06 + 0.002 * f64::from(side % 2), 0.22]);
        set.add(coping, palette::LIMESTONE, wall(0.39));
    }
    let water = set.turned(foot, &[[0.96, 0.96, 0.33]], palette::WATER);
    let stem = [[0.22, 0.1, 0.14], [0.1, 0.08, 0.26], [0.08, 0.44, 0.16], [0.46, 0.46, 0.04]];
    let bowl = set.turned(water, &stem, palette::LIMESTONE);
    let spin =
        Trajectory::steady((bowl + up(0.3)).into(), Vector3::zeros(), vector![0.1, 0.7, 0.0]);
    set.add(Shape::sphere(0.32), palette::MARBLE, spin);
}

fn ladder(set: &mut Set, x: f64) {
    let rail = |side: f64, share: f64| {
        at(x + 0.27 * side, 0.0, FRONT - 1.3).lerp(&at(x + 0.2 * side, 3.15, FRONT - 0.03), share)
    };
    for side in [-1.0, 1.0] {
        set.rod(rail(side, 0.0), rail(side, 1.0), 0.03, palette::WOOD);
    }
    for share in (1..11).map(|rung| f64::from(rung) / 11.0) {
        set.rod(rail(-1.0, share), rail(1.0, share), 0.02, palette::WOOD);
    }
}

/// Paper lanterns that swing from a sagging cord.
fn lanterns(set: &mut Set, from: Point3<f64>, to: Point3<f64>) {
    const SPANS: u32 = 11;
    let knot = |index: u32| {
        let share = f64::from(index) / f64::from(SPANS);
        from.lerp(&to, share) + up(-2.6 * share * (1.0 - share))
    };
    for index in 0..SPANS {
        set.rod(knot(index), knot(index + 1), 0.009, palette::IRON);
    }
    for (index, color) in (1..SPANS).zip([GOLD, TURQUOISE, RED, BLUE].into_iter().cycle()) {
        let (hook, phase) = (knot(index).coords, 1.7 * f64::from(index));
        let swing = Trajectory::new(move |time| {
            Isometry3::new(hook, vector![0.1, 0.0, 0.16] * (2.4 * time + phase).sin())
        });
        let hanging = |drop: f64| swing.carrying(at(0.0, -drop, 0.0));
        set.add(Shape::cylinder(0.007, 0.1), palette::IRON, hanging(0.05));
        set.add(Shape::cylinder(0.04, 0.27), palette::WOOD, hanging(0.22));
        set.add(
            Shape::Ellipsoid([0.14, 0.125, 0.14]),
            palette::striped(color, 0.03),
            hanging(0.22),
        );
    }
}

/// A ball that rolls to and fro without slipping.
fn ball(set: &mut Set, rest: Point3<f64>) {
    const RADIUS: f64 = 0.23;
    let rolling = Trajectory::new(move |time| {
        let travel = 0.7 * (0.9 * time).sin();
        let centre = rest + up(RADIUS) + Vector3::x() * travel;
        Isometry3::new(centre.coords, Vector3::z() * travel / RADIUS)
    });
    let tilted = rolling.carrying(Isometry3::rotation(vector![0.5, 0.0, 0.6]));
    set.add(Shape::sphere(RADIUS), palette::striped(RED, 0.075), tilted);
}
