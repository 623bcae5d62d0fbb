//! The rig, one point at a time.

use approx::assert_relative_eq;
use nalgebra::{Matrix3, Point2, Point3, Vector3, Vector4};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stereo_core::{Region, Size, View};
use stereo_geometry::{GeometryError, RectifiedParameters, RectifiedRig};

fn any_rig() -> impl Strategy<Value = RectifiedRig> {
    let numbers = (100.0..3000.0, 0.8..1.2, 0.0..900.0, -80.0..80.0, 0.0..500.0, 0.02..2.0);
    numbers.prop_map(|(fx, aspect, left_cx, offset, cy, baseline): (f64, f64, f64, f64, _, _)| {
        let (fy, right_cx) = (fx * aspect, left_cx + offset);
        RectifiedParameters { fx, fy, left_cx, right_cx, cy, baseline, size: None }
            .try_into()
            .unwrap()
    })
}

fn any_point() -> impl Strategy<Value = Point3<f64>> {
    (-1.0..1.0, -1.0..1.0, 0.5..100.0).prop_map(|(x, y, z)| Point3::new(x * z, y * z, z))
}

fn plain_rig() -> RectifiedRig {
    RectifiedRig::new(500.0, [320.0, 240.0], 0.1).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn both_views_and_q_undo_projection(rig in any_rig(), point in any_point()) {
        let [left, right] = rig.project(&point).unwrap();
        let d = left.x - right.x;
        assert_eq!(left.y, right.y);
        assert_relative_eq!(rig.disparity(point.z).unwrap(), d, epsilon = 1e-9);
        assert_relative_eq!(rig.point(View::Left, left, d).unwrap(), point, epsilon = 1e-6);
        assert_relative_eq!(rig.point(View::Right, right, d).unwrap(), point, epsilon = 1e-6);
        let homogeneous = rig.reprojection_matrix() * Vector4::new(left.x, left.y, d, 1.0);
        assert!(homogeneous.w > 0.0);
        assert_relative_eq!(Point3::from_homogeneous(homogeneous).unwrap(), point, epsilon = 1e-6);
    }

    #[test]
    fn covariance_matches_finite_differences(rig in any_rig(), point in any_point()) {
        let pixels = rig.project(&point).unwrap();
        let d = pixels[0].x - pixels[1].x;
        for (view, pixel) in [View::Left, View::Right].into_iter().zip(pixels) {
            let moved = |by: Vector3<f64>| rig.point(view, pixel + by.xy(), d + by.z).unwrap();
            let sigmas = [Vector3::x() * 0.5, Vector3::y() * 0.5, Vector3::z() * 0.2];
            let errors = sigmas.map(|sigma| (moved(sigma * 1e-5) - moved(sigma * -1e-5)) / 2e-5);
            let errors = Matrix3::from_columns(&errors);
            let actual = rig.point_covariance(view, pixel, d, 0.5, 0.2).unwrap();
            assert!((actual - errors * errors.transpose()).norm() < 1e-5 * actual.norm());
            assert_relative_eq!(actual.m33.sqrt(), rig.depth_sigma(d, 0.2).unwrap(), max_relative = 1e-9);
        }
    }

    #[test]
    fn the_range_is_the_tightest_cover(rig in any_rig(), near in 0.5..9.0, span in 0.0..90.0) {
        let range = rig.disparity_range(near..=near + span).unwrap();
        assert!((0.0..1.0).contains(&(f64::from(range.max()) - rig.disparity(near).unwrap())));
        assert!((0.0..1.0).contains(&(rig.disparity(near + span).unwrap() - f64::from(range.min()))));
    }

    #[test]
    fn cropping_and_resizing_move_projections_with_the_pixels(rig in any_rig(), point in any_point()) {
        let cropped = rig.cropped(Region::new(10..110, 30..230)).unwrap();
        let small = cropped.resized(Size::new(200, 100), Size::new(100, 25)).unwrap();
        assert_eq!(small.parameters().size, Some(Size::new(100, 25)));
        for (before, after) in rig.project(&point).unwrap().into_iter().zip(small.project(&point).unwrap()) {
            let expected = Point2::new((before.x - 29.5) / 2.0 - 0.5, (before.y - 9.5) / 4.0 - 0.5);
            assert_relative_eq!(after, expected, epsilon = 1e-9);
        }
    }
}

#[test]
fn unequal_principal_points_are_applied_once() {
    for (right_cx, disparity) in [(370.0, -40.0), (270.0, 60.0)] {
        let parameters = RectifiedParameters { right_cx, ..plain_rig().parameters() };
        let rig = RectifiedRig::try_from(parameters).unwrap();
        let (point, left) = (Point3::new(1.0, 0.5, 5.0), Point2::new(420.0, 290.0));
        assert_eq!(rig.project(&point), Some([left, Point2::new(420.0 - disparity, 290.0)]));
        assert_eq!(rig.point(View::Left, left, disparity), Some(point));
        let range = rig.disparity_range(5.0..=f64::INFINITY).unwrap();
        assert_eq!((range.min(), range.max()), (disparity as i32 - 10, disparity as i32));
    }
}

#[test]
fn nothing_lies_behind_the_cameras_or_at_infinity() {
    let rig = plain_rig();
    for value in [0.0, -1.0, f64::NAN] {
        assert_eq!(rig.depth(value), None);
        assert_eq!(rig.depth_sigma(value, 1.0), None);
        assert_eq!(rig.disparity(value), None);
        assert_eq!(rig.project(&Point3::new(0.0, 0.0, value)), None);
        assert!(rig.disparity_range(value..=5.0).is_err());
        assert!(rig.disparity_range(5.0..=value).is_err());
    }
    assert!(rig.disparity_range(1e-6..=5.0).is_err());
}

#[test]
fn bad_numbers_are_named() {
    for value in [0.0, -0.1, f64::NAN, f64::INFINITY] {
        let error = RectifiedRig::new(500.0, [0.0; 2], value).unwrap_err();
        assert!(
            matches!(error, GeometryError::InvalidOption(option) if option.name == "the baseline")
        );
        assert!(RectifiedRig::new(value, [0.0; 2], 0.1).is_err());
    }
    assert!(RectifiedRig::new(500.0, [0.0, f64::NAN], 0.1).is_err());
    assert!(plain_rig().with_size(Size::new(0, 4)).is_err());
    let sized = plain_rig().with_size(Size::new(8, 8)).unwrap();
    assert!(sized.cropped(Region::new(0..9, 0..8)).is_err());
    assert!(sized.resized(Size::new(9, 8), Size::new(4, 4)).is_err());
}

#[cfg(feature = "serde")]
#[test]
fn deserialising_validates() {
    let json = serde_json::to_string(&plain_rig()).unwrap();
    assert_eq!(serde_json::from_str::<RectifiedRig>(&json).unwrap(), plain_rig());
    let error = serde_json::from_str::<RectifiedRig>(&json.replace("0.1", "-0.1")).unwrap_err();
    assert!(error.to_string().contains("baseline is -0.1"));
}
