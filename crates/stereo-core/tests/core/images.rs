//! Making images, and the errors for buffers that are not images.

use image::{ColorType, DynamicImage, RgbImage};
use ndarray::{Array2, Array3, array};
use stereo_core::{CoreError, Image, Region, Size};

use crate::noise;

#[test]
fn every_buffer_of_the_image_crate_is_accepted() {
    use ColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgb32F, Rgba8, Rgba16, Rgba32F};
    let scene = RgbImage::from_raw(9, 5, noise(5, 9, 3).into_iter().collect()).unwrap();
    let scene = DynamicImage::from(scene);
    let grey = DynamicImage::from(scene.to_luma8());
    for (format, buffer) in [
        (L8, grey.clone()),
        (La8, grey.to_luma_alpha8().into()),
        (L16, grey.to_luma16().into()),
        (La16, grey.to_luma_alpha16().into()),
        (Rgb8, scene.clone()),
        (Rgba8, scene.to_rgba8().into()),
        (Rgb16, scene.to_rgb16().into()),
        (Rgba16, scene.to_rgba16().into()),
        (Rgb32F, scene.to_rgb32f().into()),
        (Rgba32F, scene.to_rgba32f().into()),
    ] {
        let image = Image::new(&buffer).unwrap();
        assert_eq!((image.size(), image.is_colour()), (Size::new(9, 5), format.has_color()));
        assert_eq!(image.to_rgb8(), buffer.to_rgb8(), "{format:?}");
    }
}

#[test]
fn slices_must_fit_their_size() {
    let size = Size::new(4, 3);
    for actual in [0, 1, 35, 37] {
        let error = Image::from_slice(&vec![0_u8; actual], size, 3).unwrap_err();
        assert_eq!(error, CoreError::BufferLength { expected: 36, actual });
    }
    let strided = |len, stride| Image::from_strided_slice(&vec![0_u16; len], size, 1, stride).err();
    assert_eq!(strided(16, 6), None, "the last row needs no padding");
    assert_eq!(strided(15, 6), Some(CoreError::BufferLength { expected: 16, actual: 15 }));
    assert_eq!(strided(16, 3), Some(CoreError::RowStride { expected: 4, actual: 3 }));
    let error = CoreError::BufferLength { expected: usize::MAX, actual: 16 };
    assert_eq!(strided(16, -4_isize as usize), Some(error));
}

#[test]
fn impossible_shapes_are_named() {
    for actual in [0, 5] {
        let error = Image::new(Array3::<u8>::zeros((2, 2, actual))).unwrap_err();
        assert_eq!(error, CoreError::Channels { actual });
    }
    let error = Image::from_slice(&[0_u8], Size::new(2, 1), usize::MAX).unwrap_err();
    assert_eq!(error, CoreError::Channels { actual: usize::MAX });
    let error = Image::new(Array2::<f32>::zeros((0, 3))).unwrap_err();
    assert_eq!(error, CoreError::EmptyImage { size: Size::new(3, 0) });
    let size = Size::new(usize::MAX, usize::MAX);
    assert_eq!(Image::from_slice(&[0_u8], size, 4).unwrap_err(), CoreError::ImageTooLarge { size });
    let error = Image::new(array![[0_u8]].broadcast((1 << 20, 1 << 20)).unwrap()).unwrap_err();
    assert_eq!(error, CoreError::ImageTooLarge { size: Size::new(1 << 20, 1 << 20) });
}

#[test]
fn a_mask_must_match_its_image() {
    let error = Image::new(noise(2, 3, 1)).unwrap().with_mask(Array2::from_elem((3, 2), true));
    assert_eq!(error.unwrap_err().to_string(), "the mask is 2x3, but must be 3x2 to match");
}

#[test]
fn black_is_usable_and_the_outside_is_not() {
    let image = Image::new(array![[0_u8, 9]]).unwrap();
    assert!(image.is_usable(0, 0) && !image.may_have_gaps());
    let image = image.with_mask(array![[true, false]]).unwrap();
    assert!(image.is_usable(0, 0) && image.may_have_gaps());
    for (row, column) in [(0, 1), (0, 2), (1, 0), (usize::MAX, usize::MAX)] {
        assert_eq!(image.rgb(row, column), None);
    }
}

#[test]
fn a_crop_takes_its_part_of_the_mask_and_keeps_the_channel_order() {
    let (scene, mask) = (noise(4, 6, 4), Array2::from_shape_fn((4, 6), |at| at != (2, 3)));
    let image = Image::new(&scene).unwrap().swap_red_and_blue().with_mask(&mask).unwrap();
    let crop = image.crop(Region::new(1..3, 2..5)).unwrap();
    assert_eq!(crop.mask().unwrap(), array![[true, true, true], [true, false, true]]);
    assert_eq!(crop.rgb(0, 1), Some([2, 1, 0].map(|c| f32::from(scene[(1, 3, c)]))));
}
