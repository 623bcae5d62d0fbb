//! Disparity maps and their holes.

use ndarray::{Array2, array, s};
use stereo_core::{CoreError, DisparityMap, DisparityRange, Hole, Size, View};

const HOLES: [Hole; 6] = [
    Hole::Unknown,
    Hole::Masked,
    Hole::OutOfView,
    Hole::Occluded,
    Hole::Mismatched,
    Hole::Textureless,
];

#[test]
fn a_hole_is_a_nan_that_keeps_its_reason() {
    let map = DisparityMap::from_values(array![HOLES.map(Hole::marker)]).unwrap();
    for (x, hole) in HOLES.into_iter().enumerate() {
        assert!(hole.marker().is_nan());
        assert_eq!((map.hole(0, x), map.get(0, x), map.confidence(0, x)), (Some(hole), None, None));
    }
    assert_eq!((map.density(), map.range()), (0.0, DisparityRange::default()));
    assert_eq!(Hole::of(-f32::NAN), Some(Hole::Unknown));
    assert_eq!(Hole::of(0.0), None);
}

#[test]
fn values_get_the_tightest_range_and_infinities_become_holes() {
    let values = array![[f32::INFINITY, 2.25], [7.5, f32::NEG_INFINITY]];
    let map = DisparityMap::from_values(values).unwrap();
    assert_eq!((map.range(), map.density()), (DisparityRange::new(2, 8).unwrap(), 0.5));
    assert_eq!((map.hole(0, 0), map.hole(1, 1)), (Some(Hole::Unknown), Some(Hole::Unknown)));
    assert_eq!((map.get(1, 0), map.confidence(1, 0)), (Some(7.5), Some(1.0)));
    assert_eq!((map.get(2, 0), map.hole(0, 2), map.confidence(2, 2)), (None, None, None));
}

#[test]
fn impossible_values_are_refused() {
    for actual in [32767.5, f32::MIN] {
        let error = DisparityMap::from_values(array![[0.0, actual]]).unwrap_err();
        assert_eq!(error, CoreError::DisparityTooLarge { actual });
    }
    let error = DisparityMap::from_values(Array2::zeros((0, 2))).unwrap_err();
    assert_eq!(error, CoreError::EmptyImage { size: Size::new(2, 0) });
}

#[test]
fn values_of_any_layout_become_row_major() {
    let values = Array2::from_shape_fn((3, 4), |(y, x)| (4 * y + x) as f32);
    let parts = [s![..;-1, ..], s![.., ..;-1], s![1.., ..], s![.., 1..2], s![1..2;-1, ..]];
    let parts = parts.map(|part| values.clone().slice_move(part));
    for values in parts.into_iter().chain([values.clone().reversed_axes()]) {
        let map = DisparityMap::from_values(values.clone()).unwrap();
        assert!(map.slices().0.iter().eq(&values));
        assert_eq!(map.slices().1, vec![255; values.len()]);
    }
}

#[test]
fn mirroring_flips_both_planes_and_the_view() {
    let mut map = DisparityMap::from_values(array![[1.0, 2.0, Hole::Occluded.marker()]]).unwrap();
    map.planes_mut().1[(0, 0)] = 51;
    let original = map.clone();
    map.mirror();
    assert_eq!((map.view(), map.hole(0, 0)), (View::Right, Some(Hole::Occluded)));
    assert_eq!((map.get(0, 2), map.confidence(0, 2)), (Some(1.0), Some(0.2)));
    map.mirror();
    assert_eq!(map, original);
}

#[test]
fn discarding_keeps_earlier_holes_and_the_threshold_itself() {
    let mut map = DisparityMap::from_values(array![[1.0, 2.0, Hole::Masked.marker()]]).unwrap();
    map.slices_mut().1.copy_from_slice(&[50, 51, 0]);
    map.discard_below(0.2);
    assert_eq!(
        [0, 1, 2].map(|x| map.hole(0, x)),
        [Some(Hole::Mismatched), None, Some(Hole::Masked)]
    );
}

#[test]
fn preparing_reuses_memory_and_a_refusal_changes_nothing() {
    let range = DisparityRange::new(-3, 9).unwrap();
    let mut map = DisparityMap::from_values(array![[1.0, 2.0]]).unwrap().with_view(View::Right);
    let (original, address) = (map.clone(), map.values().as_ptr());
    assert!(matches!(
        map.prepare(Size::new(1 << 20, 9), range),
        Err(CoreError::ImageTooLarge { .. })
    ));
    assert_eq!(map, original);
    map.prepare(Size::new(2, 1), range).unwrap();
    assert_eq!((map.values().as_ptr(), map.range(), map.view()), (address, range, View::Left));
    map.prepare(Size::new(3, 4), range).unwrap();
    assert_eq!((map.values().dim(), map.confidences().dim()), ((4, 3), (4, 3)));
}

#[test]
fn equality_sees_reasons_and_confidences_but_not_confidences_at_holes() {
    let map = DisparityMap::from_values(array![[1.0, Hole::Masked.marker()]]).unwrap();
    let changed = |change: fn(&mut [f32], &mut [u8])| {
        let mut other = map.clone();
        let (values, confidences) = other.slices_mut();
        change(values, confidences);
        other != map
    };
    assert!(changed(|values, _| values[1] = Hole::Occluded.marker()));
    assert!(changed(|_, confidences| confidences[0] = 3));
    assert!(!changed(|_, confidences| confidences[1] = 3));
    assert_ne!(map, DisparityMap::default());
}

#[test]
fn the_default_map_is_empty_and_harmless() {
    let mut map = DisparityMap::default();
    map.mirror();
    map.discard_below(0.5);
    assert_eq!((map.size(), map.density(), map.get(0, 0)), (Size::default(), 0.0, None));
}
