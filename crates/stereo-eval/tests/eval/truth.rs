use approx::assert_abs_diff_eq;
use nalgebra::{Isometry3, Point3, Vector3, point, vector};
use proptest::prelude::*;
use stereo_core::simd::InstructionSet;
use stereo_core::{Size, View};
use stereo_eval::{
    Camera, EvalError, Lighting, Material, Object, Pattern, Pinhole, Scene, Sensor, Shape,
    StereoVideo, Trajectory, Visibility, look_at,
};
use stereo_geometry::{RectifiedParameters, RectifiedRig};

use crate::scenes::{FOCAL, Fisheye, SIZE, object, pixel, scene, shoot, still};
use crate::{refused, seeded};

/// How far along a unit ray a sphere begins, by Pythagoras.
fn sphere_distance(to_centre: Vector3<f64>, radius: f64, ray: &Vector3<f64>) -> Option<f64> {
    let along = to_centre.dot(ray);
    let half_chord = (radius * radius - (to_centre - ray * along).norm_squared()).sqrt();
    Some(along - half_chord).filter(|distance| *distance > 0.0)
}

#[test]
fn a_sphere_on_a_floor_has_its_analytic_depth_normals_and_ids() {
    let centre = point![0.3, 0.0, 5.0];
    let objects = [object(Shape::Plane, point![0.0, 1.5, 0.0]), object(Shape::sphere(1.0), centre)];
    let shot = still(&scene(objects));
    let depth = shot.depth();
    for ((y, x), found) in shot.surfaces().indexed_iter() {
        let ray = vector![x as f64 - 32.0, y as f64 - 24.0, FOCAL].normalize();
        let (id, position, normal) = match sphere_distance(centre.coords, 1.0, &ray) {
            Some(distance) => (1, ray * distance, ray * distance - centre.coords),
            None if y > 24 => (0, ray * 1.5 / ray.y, -Vector3::y()),
            None => {
                assert!(found.is_none() && depth[(y, x)].is_nan());
                continue;
            }
        };
        assert_eq!(found.unwrap().object, id);
        assert_abs_diff_eq!(depth[(y, x)], position.z, epsilon = 1e-10);
        assert_abs_diff_eq!(found.unwrap().position.coords, position, epsilon = 1e-10);
        assert_abs_diff_eq!(*found.unwrap().normal, normal, epsilon = 1e-10);
    }
}

#[test]
fn a_fisheye_inside_a_room_sees_behind_itself() {
    let room = scene([object(Shape::Cuboid([4.0; 3]), Point3::origin())]).at(0.0).unwrap();
    let shot = room.seen_by(Fisheye, Isometry3::identity()).unwrap();
    let image = shot.image(&Sensor::default()).unwrap();
    for (at, found) in shot.surfaces().indexed_iter() {
        let expected = Fisheye.ray(pixel(at)).map(|ray| *ray * 2.0 / ray.amax());
        assert_eq!(found.is_some(), expected.is_some());
        if let Some(expected) = expected {
            assert_abs_diff_eq!(found.unwrap().position.coords, expected, epsilon = 1e-12);
            assert!(image[(at.1 as u32, at.0 as u32)][0] > 50);
        }
    }
    assert!(shot.depth()[(20, 0)] < 0.0);
    assert_eq!(image[(0, 0)].0, [0; 3]);
}

#[test]
fn flow_is_the_projection_of_the_rigid_motion() {
    let start = Isometry3::new(vector![0.2, 0.0, 4.0], vector![0.3, 0.5, 0.1]);
    let motion = Trajectory::steady(start, vector![0.4, -0.2, -1.0], vector![0.2, 0.9, -0.3]);
    let floor = object(Shape::Plane, point![0.0, 1.5, 0.0]);
    let scene = scene([floor, object(Shape::Cuboid([1.5; 3]), motion.clone())]);
    let pose = look_at(point![0.5, -0.3, 0.2], point![0.0, 0.0, 4.0]);
    let now = shoot(&scene, 0.5, Isometry3::identity());
    let next = scene.at(1.0).unwrap().seen_by(Fisheye, pose).unwrap();
    assert_abs_diff_eq!(
        next.snapshot().world_from_object(1).unwrap(),
        motion.at(1.0),
        epsilon = 1e-12
    );

    let (surfaces, mut moving) = (now.surfaces(), 0);
    for (at, found) in now.correspondences(&next).unwrap().indexed_iter() {
        let Some(surface) = surfaces[at] else { continue };
        let moved = match surface.object {
            0 => surface.position,
            _ => motion.at(1.0) * motion.at(0.5).inverse() * surface.position,
        };
        let (found, seen) = (found.unwrap(), pose.inverse() * moved);
        let flow = Fisheye.project(&seen).unwrap() - pixel(at);
        assert_abs_diff_eq!(found.motion, moved - surface.position, epsilon = 1e-10);
        assert_abs_diff_eq!(found.position, seen, epsilon = 1e-10);
        assert_abs_diff_eq!(found.flow.unwrap(), flow, epsilon = 1e-9);
        moving += usize::from(found.motion != Vector3::zeros());
    }
    assert_eq!(moving, surfaces.iter().flatten().filter(|point| point.object == 1).count());
    assert!(moving > 500);
}

#[test]
fn a_plane_hides_its_own_other_side() {
    let scene = scene([object(Shape::Plane, point![0.0, 1.0, 0.0])]);
    let [above, below] = [-1.0, 3.0]
        .map(|y| shoot(&scene, 0.0, look_at(point![0.0, y, 0.0], point![0.0, 1.0, 2.0])));
    let found = above.correspondence(point![32.0, 24.0], &below).unwrap().unwrap();
    assert_eq!(found.visibility, Visibility::Occluded);
}

#[test]
fn disparity_follows_a_rig_with_unequal_principal_points() {
    let rig = RectifiedRig::new(FOCAL, [30.0, 20.0], 0.2).unwrap().parameters();
    let rig = RectifiedParameters { fy: 70.0, right_cx: 37.0, ..rig }.try_into().unwrap();
    let scene = scene([
        object(Shape::Cuboid([40.0, 40.0, 2.0]), point![0.0, 0.0, 9.0]),
        object(Shape::sphere(0.5), point![0.0, 0.0, 3.0]),
    ]);
    let trajectory = Point3::origin().into();
    let video = StereoVideo { scene, rig, size: SIZE, trajectory, sensor: Sensor::default() };
    let (frame, [left, _]) = (video.frame(0.0).unwrap(), video.shots(0.0).unwrap());
    assert_eq!(frame.truth.get(0, 0), Some(2.0 - 7.0));
    assert_eq!(frame.range.to_string(), "-7..=1");
    assert!(frame.visible[(0, 59)] && !frame.visible[(0, 60)]);
    for (at, surface) in left.surfaces().indexed_iter() {
        let disparity = frame.truth.values()[at].into();
        let point = frame.rig.point(View::Left, pixel(at), disparity).unwrap();
        assert_abs_diff_eq!(point, surface.unwrap().position, epsilon = 1e-5);
    }
    let rig = frame.rig.with_size(Size::new(8, 8)).unwrap();
    assert!(matches!(StereoVideo { rig, ..video }.frame(0.0), Err(EvalError::Geometry(_))));
}

#[test]
fn bad_scenes_and_cameras_are_named() {
    let ball = object(Shape::sphere(1.0), Point3::origin());
    let second =
        |second: Object| match Scene::new(vec![ball.clone(), second], Lighting::default(), 0)
            .and_then(|s| s.at(1.0))
        {
            Err(EvalError::Object { id: 1, cause }) => refused::<()>(Err(*cause)),
            other => panic!("{other:?}"),
        };
    assert_eq!(second(Object { shape: Shape::sphere(-1.0), ..ball.clone() }), "size");
    assert_eq!(second(Object { shape: Shape::cylinder(f64::NAN, 1.0), ..ball.clone() }), "radius");
    let material = Material { pattern: Pattern::Checker(0.0), ..Material::default() };
    assert_eq!(second(Object { material, ..ball.clone() }), "cell");
    assert_eq!(second(object(ball.shape, point![f64::INFINITY, 0.0, 0.0])), "pose");
    let sunless = Lighting { toward_sun: [0.0; 3], ..Lighting::default() };
    assert_eq!(refused(Scene::new(vec![], sunless, 0)), "the length of toward_sun");

    let empty = scene([]);
    assert_eq!(refused(empty.at(f64::NAN)), "time");
    assert_eq!(refused(Pinhole::centred(SIZE, 0.0)), "focal length");
    let nowhere = look_at(Point3::origin(), Point3::origin());
    assert_eq!(refused(empty.at(0.0).unwrap().seen_by(Fisheye, nowhere)), "camera pose");
    let shot = still(&empty);
    assert_eq!(
        refused(shot.image(&Sensor { edge_samples: 0, ..Sensor::default() })),
        "edge_samples"
    );
    assert_eq!(shot.visible_in(&still(&scene([]))), Err(EvalError::DifferentScenes));
    assert!(shot.image(&Sensor::default()).unwrap().iter().all(|&value| value == 0));
}

/// Whether a point in a shape's frame is inside it, straight from the definition.
fn contains(shape: Shape, p: Point3<f64>) -> bool {
    let in_box = |size: [f64; 3]| (0..3).all(|i| p[i].abs() < size[i] / 2.0);
    match shape {
        Shape::Cuboid(size) => in_box(size),
        Shape::Ellipsoid(radii) => (0..3).map(|i| (p[i] / radii[i]).powi(2)).sum::<f64>() < 1.0,
        Shape::Cone { top, bottom, height } => {
            let down = p.y / height + 0.5;
            (0.0..1.0).contains(&down) && p.x.hypot(p.z) < top + (bottom - top) * down
        }
        Shape::Arch { size, radius } => in_box(size) && p.x.hypot(p.y - size[1] / 2.0) > radius,
        _ => p.y > 0.0,
    }
}

fn any_vector(reach: f64) -> impl Strategy<Value = Vector3<f64>> {
    prop::array::uniform3(-reach..reach).prop_map(Vector3::from)
}

fn any_shape() -> impl Strategy<Value = Shape> {
    prop::array::uniform3(0.4..2.0).prop_flat_map(|size @ [a, b, height]| {
        prop::sample::select(vec![
            Shape::Cuboid(size),
            Shape::Ellipsoid(size),
            Shape::cylinder(a, height),
            Shape::Cone { top: a, bottom: b, height },
            Shape::Cone { top: 0.0, bottom: b, height },
            Shape::Arch { size, radius: 0.4 * a },
        ])
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn rays_stop_where_marching_first_crosses_a_shape(
        shape in any_shape(),
        place in any_vector(1.0),
        distance in -1.0..4.0,
        turn in prop_oneof![Just(Vector3::zeros()), any_vector(3.0)],
    ) {
        let pose = Isometry3::new(place + Vector3::z() * distance, turn);
        let shot = scene([object(shape, pose)]).at(0.0)?.seen_by(Fisheye, Isometry3::identity())?;
        let inside = |point: Vector3<f64>| contains(shape, pose.inverse() * Point3::from(point));
        let start = inside(Vector3::zeros());
        for (at, found) in shot.surfaces().indexed_iter().step_by(5) {
            let Some(ray) = Fisheye.ray(pixel(at)) else { continue };
            let end = found.map_or(8.0, |found| found.position.coords.norm());
            let stride = *ray * end / 100.0;
            prop_assert!((0..100).all(|step| inside(stride * f64::from(step)) == start));
            if let Some(found) = found {
                // Stepping off along the normal, even at a shallow angle, changes sides.
                let tangent = found.normal.cross(&vector![0.3, 0.5, 0.7]);
                let off = (*found.normal + tangent * 20.0) * 1e-8;
                prop_assert_eq!(inside(found.position.coords + off), start);
                prop_assert_ne!(inside(found.position.coords - off), start);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn hits_and_occlusion_equal_brute_force_at_every_instruction_set(
        balls in prop::collection::vec((any_vector(2.0), any_vector(0.5), 0.05..0.6), 1..150),
        eye in any_vector(1.0),
        time in prop_oneof![Just(0.0), 0.0..1.0],
    ) {
        let centre = |id: usize, time: f64| balls[id].0 + Vector3::z() * 6.0 + balls[id].1 * time;
        let nearest = |eye: Vector3<f64>, ray: Vector3<f64>, time| {
            let distance = |id| sphere_distance(centre(id, time) - eye, balls[id].2, &ray);
            let hits = (0..balls.len()).filter_map(|id| Some((id, distance(id)?)));
            hits.min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let scene = scene(Vec::from_iter(balls.iter().enumerate().map(|(id, ball)| {
            let path = Trajectory::steady(centre(id, 0.0).into(), ball.1, Vector3::zeros());
            object(Shape::sphere(ball.2), path)
        })));
        let (now, next) = (still(&scene), shoot(&scene, time, eye.into()));
        let expected = ndarray::Array2::from_shape_fn(SIZE.shape(), |at| {
            let ray = *now.camera().ray(pixel(at))?;
            let (id, distance) = nearest(Vector3::zeros(), ray, 0.0)?;
            let seen = ray * distance + balls[id].1 * time - eye;
            let offset = seen / seen.z * FOCAL;
            let framed = offset.x.abs() < 32.5 && offset.y.abs() < 24.5;
            Some(match nearest(eye, seen.normalize(), time) {
                _ if !framed => Visibility::OutOfView,
                Some((_, first)) if first < seen.norm() - 1e-6 => Visibility::Occluded,
                _ => Visibility::Visible,
            })
        });
        for set in InstructionSet::available() {
            let found = set.run(|| now.correspondences(&next))??;
            prop_assert_eq!(&found.mapv(|found| Some(found?.visibility)), &expected, "{}", set);
        }
        prop_assert_eq!(now.visible_in(&next)?, expected.mapv(|v| v == Some(Visibility::Visible)));
    }
}
