//! Copies for display.

use ndarray::{Array2, array, s};
use stereo_core::{Image, IntoImage};

use crate::{grey_noise, noise};

fn reds<'a>(image: impl IntoImage<'a>) -> Vec<u8> {
    Image::new(image).unwrap().to_rgb8().pixels().map(|pixel| pixel[0]).collect()
}

#[test]
fn each_usual_white_is_recognised() {
    let scene = noise(50, 90, 3);
    for white in [1.0, 255.0, 1023.0, 4095.0, 16383.0, 65535.0] {
        let floats = scene.mapv(|sample| f32::from(sample) / 255.0 * white);
        assert!(Image::new(&floats).unwrap().to_rgb8().iter().eq(&scene), "{white}");
        let words = Image::new(floats.mapv(|sample| sample.round() as u16)).unwrap();
        assert!(white == 1.0 || words.to_rgb8().iter().eq(&scene), "{white}");
    }
}

#[test]
fn dark_bytes_stay_dark() {
    assert_eq!(reds(array![[0_u8, 1]]), [0, 1]);
}

#[test]
fn one_sample_in_a_thousand_may_exceed_white() {
    let mut words = Array2::from_elem((40, 50), 4095_u16);
    words.slice_mut(s![39, ..2]).fill(9000);
    assert_eq!(reds(&words)[0], 255);
    words[(20, 20)] = 4096;
    assert_eq!(reds(&words)[0], 64);
}

#[test]
fn floats_that_overshoot_are_clipped() {
    assert_eq!(reds(array![[-0.1_f32, 0.2, 1.1]]), [0, 51, 255]);
    assert_eq!(reds(array![[f32::MIN, 257.0, f32::MAX]]), [0, 1, 255]);
}

#[test]
fn unusable_pixels_are_black_and_do_not_set_white() {
    let floats = array![[0.2, f32::INFINITY, f32::NAN, 9999.0, 1.0]];
    let mask = array![[true, true, true, false, true]];
    let image = Image::new(&floats).unwrap().with_mask(&mask).unwrap();
    assert_eq!(reds(&image), [51, 0, 0, 0, 255]);
    assert_eq!(reds(image.mirrored()), [255, 0, 0, 0, 51]);
}

#[test]
fn the_widest_image_is_copied_whole() {
    let scene = grey_noise(1, stereo_core::Size::MAX_SIDE);
    assert!(reds(scene.mapv(|sample| u16::from(sample) * 257)).iter().eq(&scene));
}
