//! How samples become grey levels.

use ndarray::{Array2, Zip, array, s};
use proptest::prelude::*;
use stereo_core::{GREY_LEVEL, Image, IntoImage, StereoPair, View};

use crate::{WHITE, grey_noise, read_grey, seeded, twice};

fn levels<'a>(image: impl IntoImage<'a>) -> Array2<i16> {
    read_grey(&twice(image), View::Left)
}

fn one_level_a_step(scene: &Array2<u8>) -> Array2<i16> {
    scene.mapv(|sample| i16::from(sample) * GREY_LEVEL)
}

#[test]
fn gain_and_offset_change_nothing() {
    let scene = grey_noise(30, 50);
    for (gain, offset) in [(1.0, -500.0), (1e-30, 0.0), (1e36, 0.0), (16.0, 60_000.0)] {
        let floats = scene.mapv(|sample| f32::from(sample) * gain + offset);
        assert_eq!(levels(&floats), one_level_a_step(&scene), "gain {gain}");
    }
}

#[test]
fn the_extreme_floats_keep_their_order() {
    for (low, high) in [(f32::MIN, f32::MAX), (0.0, 1e-37)] {
        let read = levels(array![[low, low / 2.0 + high / 2.0, high]]);
        assert!(read[(0, 0)] < read[(0, 1)] && read[(0, 1)] < read[(0, 2)], "{read}");
    }
}

#[test]
fn every_contrast_reads_alike_in_every_sample_type() {
    for contrast in 1..=255_u8 {
        let scene = grey_noise(8, 40).mapv(|sample| sample.max(255 - contrast));
        let bytes = levels(&scene);
        assert_eq!(levels(scene.mapv(|sample| u16::from(sample) * 257)), bytes, "{contrast}");
        // Floats hold the scene only to within rounding.
        let floats = levels(scene.mapv(|sample| f32::from(sample) / 255.0));
        assert!(Zip::from(&floats).and(&bytes).all(|a, b| a.abs_diff(*b) <= 1), "{contrast}");
    }
}

#[test]
fn the_images_of_a_pair_share_a_scale() {
    let left = grey_noise(30, 50);
    let right = &left / 2;
    let pair = StereoPair::new(&left, &right).unwrap();
    assert_eq!(read_grey(&pair, View::Right), one_level_a_step(&right));
}

#[test]
fn images_of_different_sample_types_read_alike() {
    let scene = grey_noise(30, 50);
    let words = Image::new(scene.mapv(|sample| u16::from(sample) * 257)).unwrap();
    let floats = Image::new(scene.mapv(|sample| f32::from(sample) / 255.0)).unwrap();
    let expected = one_level_a_step(&scene);
    for right in [words, floats] {
        let pair = StereoPair::new(&scene, right).unwrap();
        for view in [View::Left, View::Right] {
            assert_eq!(read_grey(&pair, view), expected);
            assert_eq!(read_grey(&pair.mirrored(), view).slice(s![.., ..;-1]), expected);
        }
    }
}

#[test]
fn a_hot_pixel_clips_and_leaves_the_rest_alone() {
    let scene = grey_noise(60, 80);
    let (mut floats, mut expected) = (scene.mapv(f32::from), one_level_a_step(&scene));
    (floats[(0, 0)], expected[(0, 0)]) = (f32::MAX, 4 * WHITE);
    (floats[(31, 7)], expected[(31, 7)]) = (-1e9, -4 * WHITE);
    assert_eq!(levels(&floats), expected);
}

#[test]
fn a_small_object_on_a_dim_background_does_not_clip() {
    let mut scene = grey_noise(200, 200).mapv(|sample| sample % 3);
    scene.slice_mut(s![90..105, 90..105]).assign(&grey_noise(15, 15).mapv(|v| 100 + v / 2));
    let read = levels(&scene);
    assert!(read.iter().filter(|&&value| value == 4 * WHITE).count() <= 200 * 200 / 500);
}

#[test]
fn a_lamp_does_not_flatten_the_scene() {
    let mut scene = grey_noise(200, 200).mapv(f32::from);
    scene.slice_mut(s![90..105, 90..105]).fill(1e7);
    let read = levels(&scene);
    assert_eq!(read[(100, 100)], 4 * WHITE);
    assert_eq!(read.slice(s![..90, ..]).iter().max(), Some(&128));
}

#[test]
fn masked_pixels_do_not_set_the_scale() {
    let scene = grey_noise(30, 50);
    let mask = Array2::from_shape_fn(scene.dim(), |(_, x)| x < 25);
    let mut words = scene.mapv(u16::from);
    words.slice_mut(s![.., 25..]).fill(u16::MAX);
    let read = levels(Image::new(words).unwrap().with_mask(&mask).unwrap());
    assert_eq!(read, one_level_a_step(&scene) * mask.mapv(i16::from));
}

#[test]
fn images_without_contrast_read_as_zero() {
    for value in [0.0, -7.0, f32::MAX, f32::MIN, f32::NAN, f32::INFINITY] {
        for shape in [(1, 1), (5, 70)] {
            assert_eq!(
                levels(Array2::from_elem(shape, value)),
                Array2::<i16>::zeros(shape),
                "{value}"
            );
        }
    }
}

#[test]
fn a_single_dot_is_not_lost() {
    let mut scene = Array2::from_elem((200, 300), 40_u8);
    scene[(123, 45)] = 41;
    assert_eq!(levels(&scene), scene.mapv(|sample| i16::from(sample - 40) * WHITE));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_floats_read_in_order_and_within_the_limit(bits in prop::collection::vec(any::<u32>(), 1..80)) {
        let floats = Array2::from_shape_fn((1, bits.len()), |(_, x)| f32::from_bits(bits[x]));
        let mut read: Vec<_> = floats.iter().copied().zip(levels(&floats)).collect();
        prop_assert!(read.iter().all(|(_, level)| level.unsigned_abs() <= 16320));
        prop_assert!(read.iter().all(|(sample, level)| sample.is_finite() || *level == 0));
        read.retain(|(sample, _)| sample.is_finite());
        read.sort_by(|a, b| a.0.total_cmp(&b.0));
        prop_assert!(read.is_sorted_by_key(|(_, level)| level));
    }
}
