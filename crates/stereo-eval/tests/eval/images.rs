use approx::assert_abs_diff_eq;
use nalgebra::{Isometry3, Point3, point};
use ndarray::{Array2, ArrayView2, Axis, s};
use stereo_core::Size;
use stereo_eval::{
    Lighting, Material, Object, Pattern, Pinhole, Scene, Sensor, Shape, Shot, Trajectory, look_at,
};

use crate::scenes::{FOCAL, SIZE, object, scene, shoot, still};

const WHITE: Material = Material::plain([255; 3]);
/// So dark that the roll-off toward white is negligible.
const DIM: Sensor = Sensor { edge_samples: 4, exposure: 0.01, noise: 0.0, seed: 0 };

/// The green light that reached each pixel.
fn light(shot: &Shot, sensor: Sensor) -> Array2<f32> {
    shot.image_f32(&sensor).unwrap().index_axis(Axis(2), 1).mapv(|v| v.powf(2.2) / sensor.exposure)
}

#[test]
fn an_edge_pixel_holds_the_share_that_is_covered() {
    for covered in [0.125, 0.3125, 0.75] {
        let centre = point![(covered - 0.5) / FOCAL - 1.0, 0.0, 1.0];
        let shot = still(&scene([Object::new(Shape::Cuboid([2.0, 2.0, 1e-6]), WHITE, centre)]));
        let row = light(&shot, DIM).slice_move(s![10, 31..34]);
        assert_abs_diff_eq!(
            row.as_slice().unwrap(),
            &[1.0, covered as f32, 0.0][..],
            epsilon = 1e-4
        );
        assert_eq!(
            light(&shot, Sensor { edge_samples: 1, ..DIM })[(10, 32)].round(),
            covered.round() as f32
        );
    }
}

#[test]
fn filtered_textures_are_nearer_to_supersampling_than_point_samples_are() {
    let bricks = Pattern::Bricks { length: 0.6, height: 0.3, joint: 0.05 };
    for pattern in [Pattern::Mottled, Pattern::Marble, Pattern::Wood, Pattern::Checker(0.4), bricks]
    {
        let floor = Object::new(
            Shape::Plane,
            Material { pattern, ..Material::default() },
            Point3::origin(),
        );
        let snapshot = scene([floor]).at(0.0).unwrap();
        let [coarse, fine] = [1, 7].map(|zoom| {
            let camera = Pinhole::centred(Size::new(40 * zoom, 30 * zoom), 60.0 * zoom as f64);
            let pose = look_at(point![0.0, -1.0, 0.0], point![1.0, 0.0, 3.4]);
            light(&snapshot.seen_by(camera.unwrap(), pose).unwrap(), DIM)
        });
        let means =
            ndarray::Zip::from(fine.exact_chunks((7, 7))).map_collect(|c| c.mean().unwrap());
        let error = |image: ArrayView2<f32>| (&image - &means).pow2().mean().unwrap().sqrt();
        let (filtered, aliased) = (error(coarse.view()), error(fine.slice(s![3..;7, 3..;7])));
        assert!(filtered < 0.6 * aliased, "{pattern:?}: {filtered} against {aliased}");
        assert!(coarse.row(0).std(0.0) < 0.03, "{pattern:?} shimmers in the distance");
    }
}

#[test]
fn a_texture_moves_with_its_object_and_looks_the_same_from_any_view() {
    let velocity = nalgebra::vector![0.15, -0.1, 0.0];
    let path = Trajectory::steady(point![0.0, 0.0, 5.0].into(), velocity, Default::default());
    let wall = object(Shape::Cuboid([20.0, 20.0, 2.0]), path);
    let scene = Scene::new(vec![wall], Lighting::default(), 0).unwrap();
    // At 4 m the wall moves by (3, -2) pixels, and the camera's step adds (2, 0).
    let next = light(&shoot(&scene, 1.0, Isometry3::translation(-0.1, 0.0, 0.0)), DIM);
    let now = light(&still(&scene), DIM);
    assert!(now.std(0.0) > 0.03);
    assert!(
        (&now.slice(s![2.., ..-5]) - &next.slice(s![..-2, 5..])).iter().all(|d| d.abs() < 1e-4)
    );
}

#[test]
fn a_sphere_casts_its_shadow_where_geometry_says() {
    let floor = Object::new(Shape::Plane, WHITE, Point3::origin());
    let ball = object(Shape::sphere(0.5), point![-3.0, -4.0, 0.0]);
    let dark = Lighting { sky: [0.0; 3], ground: [0.0; 3], ..Lighting::uniform() };
    let render = |shadow_softness, casts_shadow| {
        let lighting =
            Lighting { toward_sun: [-3.0, -4.0, 0.0], sun: [1.0; 3], shadow_softness, ..dark };
        let objects = vec![floor.clone(), Object { casts_shadow, ..ball.clone() }];
        let pose = look_at(point![0.0, -3.0, -2.0], Point3::origin());
        let shot = shoot(&Scene::new(objects, lighting, 0).unwrap(), 0.0, pose);
        (light(&shot, DIM), shot.surfaces().mapv(|found| pose * found.unwrap().position))
    };
    let ((hard, points), soft, none) =
        (render(0.0, true), render(0.05, true).0, render(0.0, false).0);
    for (at, point) in points.indexed_iter() {
        let miss = (0.8 * point.x).hypot(point.z) - 0.5;
        let share = (miss / (5.0 + 0.6 * point.x) / 0.05).clamp(0.0, 1.0) as f32;
        assert_abs_diff_eq!(hard[at], if miss < 0.0 { 0.0 } else { 0.8 }, epsilon = 1e-4);
        assert_abs_diff_eq!(soft[at], 0.8 * share * share * (3.0 - 2.0 * share), epsilon = 1e-3);
        assert_abs_diff_eq!(none[at], 0.8, epsilon = 1e-4);
    }
}

#[test]
fn skylight_dims_toward_a_corner_and_only_within_reach() {
    let floor = Object::new(Shape::Plane, WHITE, point![0.0, 1.0, 0.0]);
    let wall = object(Shape::Cuboid([20.0, 20.0, 2.0]), point![0.0, 0.0, 7.0]);
    let lighting = Lighting { occlusion_reach: 1.5, ..Lighting::uniform() };
    let shot = still(&Scene::new(vec![floor, wall], lighting, 0).unwrap());
    let toward_camera = light(&shot, DIM).slice(s![38.., 32]).to_vec();
    assert!(toward_camera.is_sorted() && toward_camera[0] < 0.8);
    assert_abs_diff_eq!(toward_camera[4], 1.0, epsilon = 1e-4);
}

#[test]
fn noise_has_its_strength_and_is_fresh_for_each_seed_time_and_view() {
    let room = Object::new(Shape::sphere(9.0), Material::plain([128; 3]), Point3::origin());
    let scene = scene([room]);
    let image = |seed, time, x| {
        let shot = shoot(&scene, time, Isometry3::translation(x, 0.0, 0.0));
        shot.image_f32(&Sensor { noise: 4.0, seed, ..Sensor::default() }).unwrap() * 255.0
    };
    let first = image(0, 0.0, 0.0);
    assert_eq!(first.dim(), (SIZE.height, SIZE.width, 3));
    assert_abs_diff_eq!(first.mean().unwrap(), 128.0, epsilon = 0.2);
    for other in [image(1, 0.0, 0.0), image(0, 0.1, 0.0), image(0, 0.0, 0.1)] {
        assert_abs_diff_eq!((other - &first).std(0.0), 4.0 * 2_f32.sqrt(), epsilon = 0.15);
    }
}

#[cfg(feature = "serde")]
#[test]
fn options_are_read_with_defaults() {
    let sensor: Sensor = serde_json::from_str(r#"{"noise": 2}"#).unwrap();
    assert_eq!(sensor, Sensor { noise: 2.0, ..Sensor::default() });
    let all = (Lighting::default(), WHITE, Shape::sphere(1.0), stereo_eval::RandomDots::binary());
    assert_eq!(all, serde_json::from_str(&serde_json::to_string(&all).unwrap()).unwrap());
}
