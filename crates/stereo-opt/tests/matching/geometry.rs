//! From a matcher's result to points in space.

use ndarray::{Array2, s};
use stereo_core::{DisparityMap, Image, StereoPair};
use stereo_eval::{DisparityPlane, Relief};
use stereo_geometry::{RectifiedParameters, RectifiedRig};

use crate::images::{dots, waves};
use crate::presets;

fn rig() -> RectifiedRig {
    RectifiedRig::new(500.0, [80.0, 30.0], 0.1).unwrap()
}

#[test]
fn a_map_gives_metres_with_no_scale_factor() {
    let dots = dots(160, 60, Relief::Shift(10));
    for (name, mut matcher) in presets(0..=31) {
        let depth = rig().depth_map(&matcher.compute(&dots.pair().unwrap()).unwrap()).unwrap();
        let mean = depth.slice(s![.., 10..]).mean().unwrap();
        assert!((mean - 5.0).abs() < 0.01, "{name}: {mean}");
    }
}

#[test]
fn unequal_principal_points_give_back_the_projected_point() {
    for right_cx in [30.0, 130.0] {
        let rig =
            RectifiedRig::try_from(RectifiedParameters { right_cx, ..rig().parameters() }).unwrap();
        let point = [0.04, -0.02, 2.0].into();
        let [left, right] = rig.project(&point).unwrap();
        let waves = waves(160, 60, DisparityPlane::shift(left.x - right.x));
        let pixel = (left.y.round() as usize, left.x.round() as usize);
        for (name, mut matcher) in presets(rig.disparity_range(1.0..=f64::INFINITY).unwrap()) {
            let cloud = rig.point_cloud(&matcher.compute(&waves.pair().unwrap()).unwrap()).unwrap();
            let index = cloud.pixels().unwrap().iter().position(|at| at.index() == pixel).unwrap();
            let found = cloud.points()[index].cast::<f64>();
            assert!((found - point).norm() < 0.02, "{name}: {found}");
            assert!(cloud.points().iter().all(|point| point.z > 0.0));
        }
    }
}

#[test]
fn holes_and_infinity_give_no_point_but_the_smallest_disparity_does() {
    let mask = Array2::from_shape_fn((60, 160), |(y, _)| y >= 20);
    let (near, far) = (dots(160, 60, Relief::Shift(4)), dots(160, 60, Relief::Shift(0)));
    for (name, mut matcher) in presets(4..=19) {
        let left = Image::new(&near.left).unwrap().with_mask(&mask).unwrap();
        let map = matcher.compute(&StereoPair::new(left, &near.right).unwrap()).unwrap();
        let cloud = rig().point_cloud(&map).unwrap();
        let known = map
            .values()
            .indexed_iter()
            .filter(|(_, value)| !value.is_nan())
            .map(|(at, _)| at)
            .collect::<Vec<_>>();
        assert!(cloud.pixels().unwrap().iter().map(|at| at.index()).eq(known), "{name}");
        // The row that touches the mask may have holes of its own.
        assert!((39 * 156..=40 * 156).contains(&cloud.len()), "{name}");
        let at_smallest = cloud.points().iter().filter(|point| (point.z - 12.5).abs() < 1e-4);
        assert!(at_smallest.count() > cloud.len() / 3, "{name}");
        assert!(cloud.points().iter().all(|point| (11.0..=12.5).contains(&point.z)), "{name}");
    }
    for (name, mut matcher) in presets(0..=15) {
        let map = matcher.compute(&far.pair().unwrap()).unwrap();
        assert!(map.values().iter().all(|&value| value == 0.0), "{name}");
        assert!(rig().point_cloud(&map).unwrap().is_empty());
    }
}

#[test]
fn a_slanted_plane_has_its_true_normal() {
    let waves =
        waves(240, 120, DisparityPlane { offset: 40.0, slope_x: 0.04, slope_y: 0.07 }).into_u8();
    let normals = |map: &DisparityMap| {
        let cloud = rig().coloured_point_cloud(map, &waves.left).unwrap();
        let all = cloud.pixels().unwrap().iter().zip(cloud.normals().unwrap());
        Vec::from_iter(
            all.filter(|(at, _)| (10..110).contains(&at.row) && (70..230).contains(&at.column))
                .map(|(_, normal)| *normal),
        )
    };
    let truth = normals(&waves.truth)[0];
    for (name, mut matcher) in presets(32..=63) {
        let normals = normals(&matcher.compute(&waves.pair().unwrap()).unwrap());
        let mean = normals[1..].iter().fold(normals[0], |sum, normal| sum + normal);
        let mut errors =
            Vec::from_iter(normals.iter().map(|normal| normal.angle(&truth).to_degrees()));
        errors.sort_by(f32::total_cmp);
        let (overall, typical) = (mean.angle(&truth).to_degrees(), errors[errors.len() / 2]);
        assert!(
            normals.len() > 15_900 && overall < 0.2 && typical < 1.0,
            "{name}: {overall}, {typical}"
        );
    }
}
