//! Depth maps, clouds and normals.

use approx::assert_relative_eq;
use nalgebra::{Matrix3, Point2, Vector3};
use ndarray::{Array2, Array3, array};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use stereo_core::simd::InstructionSet;
use stereo_core::{DisparityMap, Size, View};
use stereo_geometry::{GeometryError, NormalFit, PointCloud, RectifiedParameters, RectifiedRig};

fn offset_rig() -> RectifiedRig {
    let (fx, fy, left_cx, right_cx, cy) = (500.0, 520.0, 70.0, 81.3, 45.0);
    RectifiedParameters { fx, fy, left_cx, right_cx, cy, baseline: 0.2, size: None }
        .try_into()
        .unwrap()
}

fn map_of(size: Size, mut value: impl FnMut(f64, f64) -> f64) -> DisparityMap {
    let values = Array2::from_shape_fn(size.shape(), |(y, x)| value(x as f64, y as f64) as f32);
    DisparityMap::from_values(values).unwrap()
}

/// Noisy blocks at several depths, with holes and values beyond infinity.
fn rough_map(size: Size) -> DisparityMap {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(size.pixels() as u64);
    map_of(size, |x, y| match rng.random_range(0..20) {
        0 => f64::NAN,
        1 => -20.0,
        _ => 9.0 + 4.0 * (((x / 11.0).floor() + (y / 17.0).floor()) % 3.0) + rng.random::<f64>(),
    })
}

/// The disparity of the plane with this normal that crosses the left optical axis at `depth`.
fn plane(view: View, normal: Vector3<f64>, depth: f64) -> impl Fn(f64, f64) -> f64 {
    let rig = offset_rig();
    move |x, y| {
        let ray = rig.point(view, Point2::new(x, y), 1.0).unwrap() - rig.centre(view);
        let distance = normal.z * depth - normal.x * rig.centre(view).x;
        rig.disparity(ray.z * distance / normal.dot(&ray)).unwrap()
    }
}

fn cloud_with_normals(map: &DisparityMap, fit: NormalFit) -> PointCloud {
    let (image, mut cloud) = (Array2::<u8>::zeros(map.size().shape()), PointCloud::default());
    offset_rig().coloured_point_cloud_into(map, &image, fit, &mut cloud).unwrap();
    cloud
}

fn degrees_between(actual: &Vector3<f32>, expected: &Vector3<f64>) -> f64 {
    actual.cast::<f64>().angle(expected).to_degrees()
}

#[test]
fn disparity_is_in_plain_pixels() {
    let rig = RectifiedRig::new(500.0, [0.0, 0.0], 0.1).unwrap();
    let map = DisparityMap::from_values(array![[10.0]]).unwrap();
    assert_eq!(rig.depth_map(&map).unwrap(), array![[5.0]]);
    assert_eq!(rig.point_cloud(&map).unwrap().points()[0].z, 5.0);
}

#[test]
fn holes_and_infinity_give_no_point_but_the_least_disparity_does() {
    let rig = RectifiedRig::new(500.0, [0.0, 0.0], 0.1).unwrap();
    let columns = |rig: RectifiedRig, values| {
        let cloud = rig.point_cloud(&DisparityMap::from_values(values).unwrap()).unwrap();
        cloud.pixels().unwrap().iter().map(|pixel| pixel.column).collect::<Vec<_>>()
    };
    assert_eq!(columns(rig, array![[f32::NAN, 2.0, 8.0]]), [1, 2]);
    assert_eq!(columns(rig, array![[0.0, -3.0, 0.01]]), [2]);
    assert_eq!(columns(offset_rig(), array![[0.0, -11.3, -11.0, -12.0]]), [0, 2]);
    assert!(rig.point_cloud(&DisparityMap::default()).unwrap().is_empty());
}

#[test]
fn maps_and_clouds_equal_the_rig_point_by_point() {
    let (rig, mut cloud) = (offset_rig(), PointCloud::default());
    for (width, height, view) in [(131, 70, View::Left), (1, 1, View::Left), (9, 130, View::Right)]
    {
        let map = rough_map(Size::new(width, height)).with_view(view);
        let image = Array3::from_shape_fn((height, width, 3), |(y, x, c)| [y, x, 7][c] as u8);
        rig.coloured_point_cloud_into(&map, &image, NormalFit::default(), &mut cloud).unwrap();
        let (depths, sigmas) =
            (rig.depth_map(&map).unwrap(), rig.depth_sigma_map(&map, 0.3).unwrap());
        let mut index = 0;
        for ((y, x), &d) in map.values().indexed_iter() {
            let Some(point) = rig.point(view, Point2::new(x as f64, y as f64), d.into()) else {
                assert!(depths[(y, x)].is_nan() && sigmas[(y, x)].is_nan());
                continue;
            };
            assert_relative_eq!(cloud.points()[index].cast(), point, epsilon = 1e-5);
            assert_eq!(cloud.pixels().unwrap()[index].index(), (y, x));
            assert_eq!(cloud.colours().unwrap()[index], [y as u8, x as u8, 7]);
            assert_eq!(depths[(y, x)], cloud.points()[index].z);
            let sigma = rig.depth_sigma(d.into(), 0.3).unwrap();
            assert_relative_eq!(sigmas[(y, x)], sigma as f32, max_relative = 1e-5);
            let normal = cloud.normals().unwrap()[index].cast::<f64>();
            assert_relative_eq!(normal.norm(), 1.0, epsilon = 1e-5);
            assert!(normal.dot(&(rig.centre(view) - point)) > 0.0);
            index += 1;
        }
        assert_eq!(cloud.len(), index);
        rig.point_cloud_into(&map, &mut cloud).unwrap();
        assert_eq!(cloud, rig.point_cloud(&map).unwrap());
    }
}

/// The steps from `(y, x)` along one axis that its two arms hold, itself included.
fn arms(
    map: &DisparityMap,
    fit: NormalFit,
    from: (isize, isize),
    along: (isize, isize),
) -> Vec<isize> {
    let at = |k: isize| map.get((from.0 + k * along.0) as usize, (from.1 + k * along.1) as usize);
    let mut held = vec![0];
    for sign in [-1, 1] {
        let mut last = at(0).unwrap();
        for (k, value) in (1..=fit.radius as isize).filter_map(|k| Some((k * sign, at(k * sign)?)))
        {
            if (value - std::mem::replace(&mut last, value)).abs() > fit.max_step {
                break;
            }
            held.push(k);
        }
    }
    held
}

#[test]
fn normals_equal_a_plain_fit_with_every_instruction_set() {
    let (map, fit) = (rough_map(Size::new(83, 70)), NormalFit { radius: 5, max_step: 0.9 });
    let cloud = cloud_with_normals(&map, fit);
    let RectifiedParameters { fx, fy, left_cx, right_cx, cy, .. } = offset_rig().parameters();
    for (pixel, normal) in cloud.pixels().unwrap().iter().zip(cloud.normals().unwrap()) {
        let (y, x) = (pixel.row as isize, pixel.column as isize);
        let mut system = Matrix3::from_diagonal(&Vector3::new(1e-4, 1e-4, 0.0));
        let mut target = Vector3::zeros();
        for dy in arms(&map, fit, (y, x), (1, 0)) {
            for dx in arms(&map, fit, (y + dy, x), (0, 1)) {
                let terms = Vector3::new(dx as f64, dy as f64, 1.0);
                system += terms * terms.transpose();
                target += terms * f64::from(map.get((y + dy) as usize, (x + dx) as usize).unwrap());
            }
        }
        let [a, b, d] = system.lu().solve(&target).unwrap().into();
        let c = d + right_cx - left_cx - a * (x as f64 - left_cx) - b * (y as f64 - cy);
        assert!(degrees_between(normal, &-Vector3::new(a * fx, b * fy, c)) < 0.05);
    }
    for set in InstructionSet::available() {
        assert!(set.run(|| cloud_with_normals(&map, fit)).unwrap() == cloud, "{set}");
    }
}

#[test]
fn a_noisy_slanted_plane_gives_its_normal_within_a_degree() {
    let truth = Vector3::new(0.5, -0.4, -0.75);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    for view in [View::Left, View::Right] {
        // Noise of 0.15 px rms on a parallax of 50 px, and a hole at one pixel in twenty.
        let exact = plane(view, truth, 2.0);
        let map = map_of(Size::new(200, 150), |x, y| match rng.random_bool(0.05) {
            true => f64::NAN,
            false => exact(x, y) + rng.random_range(-0.26..0.26),
        });
        let cloud = cloud_with_normals(&map.with_view(view), NormalFit::default());
        let errors = cloud.normals().unwrap().iter().map(|normal| degrees_between(normal, &truth));
        let mean = errors.sum::<f64>() / cloud.len() as f64;
        assert!(mean < 1.0, "{mean}");
    }
}

#[test]
fn normals_stop_at_depth_edges() {
    let truths = [Vector3::new(0.3, 0.5, -0.8), Vector3::new(-0.4, 0.1, -0.9)];
    let surfaces = [plane(View::Left, truths[0], 4.0), plane(View::Left, truths[1], 2.5)];
    let in_disc = |x: f64, y: f64| usize::from((x - 60.5).hypot(y - 50.5) < 30.0);
    let map = map_of(Size::new(128, 100), |x, y| surfaces[in_disc(x, y)](x, y));
    let worst = |fit| {
        let cloud = cloud_with_normals(&map, fit);
        let truths =
            cloud.pixels().unwrap().iter().map(|p| truths[in_disc(p.column.into(), p.row.into())]);
        truths
            .zip(cloud.normals().unwrap())
            .map(|(t, n)| degrees_between(n, &t))
            .fold(0.0, f64::max)
    };
    assert!(worst(NormalFit::default()) < 0.1);
    assert!(worst(NormalFit { max_step: f32::INFINITY, ..NormalFit::default() }) > 20.0);
}

#[test]
fn mismatched_input_is_refused_and_the_cloud_is_kept() {
    let (map, image) = (rough_map(Size::new(12, 9)), Array2::<u8>::zeros((9, 12)));
    let mut cloud = offset_rig().point_cloud(&map).unwrap();
    let before = cloud.clone();
    let other = offset_rig().with_size(Size::new(13, 9)).unwrap();
    let refusal = other.point_cloud_into(&map, &mut cloud);
    assert!(matches!(refusal, Err(GeometryError::CalibratedSize { .. })));
    assert!(other.depth_map(&map).is_err());
    assert!(offset_rig().depth_sigma_map(&map, f64::NAN).is_err());
    assert!(offset_rig().coloured_point_cloud(&map, image.t()).is_err());
    let fit = NormalFit { radius: usize::MAX, ..NormalFit::default() };
    assert!(offset_rig().coloured_point_cloud_into(&map, &image, fit, &mut cloud).is_err());
    assert_eq!(cloud, before);
    assert!(cloud.with_colours(vec![[0; 3]]).is_err());
}

#[test]
fn retaining_keeps_attributes_with_their_points() {
    let map = DisparityMap::from_values(array![[1.0, 90.0, 2.0]]).unwrap();
    let mut cloud = offset_rig().coloured_point_cloud(&map, array![[1_u8, 2, 3]]).unwrap();
    cloud.retain(|point| point.z < 2.0);
    assert_eq!(cloud.colours().unwrap(), [[2; 3]]);
    assert_eq!((cloud.pixels().unwrap()[0].column, cloud.normals().unwrap().len()), (1, 1));
}
