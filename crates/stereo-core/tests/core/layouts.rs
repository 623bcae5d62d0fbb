//! One scene reads the same in every sample type and memory layout, at every instruction set.

use ndarray::{Array2, Array3, Axis, ShapeBuilder, concatenate, s};
use stereo_core::simd::InstructionSet;
use stereo_core::{Channels, GREY_LEVEL, Image, Region, Sample, Size, View};

use crate::{noise, read, twice};

/// Calls `check` with `scene` stored in each layout.
fn for_each_layout<T: Sample>(scene: &Array3<T>, filler: T, check: impl Fn(&str, Image)) {
    let (height, width, channels) = scene.dim();
    let size = Size::new(width, height);
    let packed = |array: ndarray::ArrayView3<T>| array.as_standard_layout().into_owned();
    let with_alpha = |array: &Array3<T>| {
        let alpha = Array3::from_elem((height, width, 1), filler);
        packed(concatenate![Axis(2), *array, alpha].view())
    };
    let bgr = packed(scene.slice(s![.., .., ..;-1]));
    for (order, stored, swap) in [
        ("plain", scene.clone(), false),
        ("alpha", with_alpha(scene), false),
        ("blue first, alpha", with_alpha(&bgr), true),
        ("blue first", bgr, true),
    ] {
        let check = |layout: &str, image: Image| {
            let image = if swap { image.swap_red_and_blue() } else { image };
            check(&format!("{size}x{channels}, {order}, {layout}"), image);
        };
        let depth = stored.dim().2;
        check("packed", Image::from_slice(stored.as_slice().unwrap(), size, depth).unwrap());
        for axis in (0..3).map(Axis) {
            let mut reversed = stored.view();
            reversed.invert_axis(axis);
            let mut reversed = packed(reversed);
            reversed.invert_axis(axis);
            check(&format!("{axis:?} reversed"), Image::new(reversed).unwrap());
        }
        let flipped = packed(stored.slice(s![.., ..;-1, ..]));
        check("mirrored", Image::new(&flipped).unwrap().mirrored());

        let mut by_columns = Array3::from_elem(stored.dim().f(), filler);
        by_columns.assign(&stored);
        check("column-major", Image::new(by_columns).unwrap());
        let planar = packed(stored.view().permuted_axes([2, 0, 1]));
        check("planar", Image::new(planar.permuted_axes([1, 2, 0])).unwrap());

        let mut wide = Array3::from_elem((height, 2 * width + 1, depth), filler);
        wide.slice_mut(s![.., 1..;2, ..]).assign(&stored);
        check("every other column", Image::new(wide.slice(s![.., 1..;2, ..])).unwrap());
        wide.slice_mut(s![.., 1..=width, ..]).assign(&stored);
        let region = Region::new(0..height, 1..width + 1);
        check("cropped", Image::new(&wide).unwrap().crop(region).unwrap());
        let (samples, stride) = (&wide.as_slice().unwrap()[depth..], (2 * width + 1) * depth);
        check("padded rows", Image::from_strided_slice(samples, size, depth, stride).unwrap());
    }
}

/// The colour and the grey rows of a scene that spans 0 to 255.
fn expected_rows(scene: &Array3<u8>) -> [Array3<i16>; 2] {
    let colour = scene.mapv(|sample| i16::from(sample) * GREY_LEVEL);
    let luma = colour.map_axis(Axis(2), |pixel| {
        let [r, g, b] = [0, 1, 2].map(|channel| f64::from(pixel[channel % pixel.len()]));
        ((306.0 * r + 601.0 * g + 117.0 * b) / 1024.0).round() as i16
    });
    [colour, luma.insert_axis(Axis(2))]
}

fn check_sample_type<T: Sample>(convert: impl Fn(u8) -> T + Sync, filler: T) {
    for set in InstructionSet::available() {
        for (width, channels) in [1, 7, 33, 70].into_iter().flat_map(|w| [(w, 1), (w, 3)]) {
            let mut scene = noise(3, width, channels);
            scene.slice_mut(s![0, 0, ..]).fill(0);
            scene.slice_mut(s![1, ..width.div_ceil(4), ..]).fill(255);
            scene.slice_mut(s![2, ..width / 4, ..]).fill(0);
            let [colour, grey] = expected_rows(&scene);
            let rgb = scene.broadcast((3, width, 3)).unwrap();
            let check = |layout: &str, image: Image| {
                let pair = twice(&image);
                assert_eq!(read(&pair, View::Left, Channels::Colour), colour, "{layout}, {set}");
                assert_eq!(read(&pair, View::Right, Channels::Grey), grey, "{layout}, {set}");
                assert!(image.to_rgb8().iter().eq(rgb), "{layout}, {set}");
                let last = [0, 1, 2].map(|channel| convert(rgb[(2, width - 1, channel)]).into());
                assert_eq!(image.rgb(2, width - 1), Some(last), "{layout}");
            };
            set.run(|| for_each_layout(&scene.mapv(&convert), filler, check)).unwrap();
        }
    }
}

#[test]
fn bytes_read_alike_in_every_layout() {
    check_sample_type(|sample| sample, 77);
}

#[test]
fn sixteen_bits_read_alike_in_every_layout() {
    check_sample_type(|sample| u16::from(sample) * 257, 77);
}

#[test]
fn twelve_bits_read_alike_in_every_layout() {
    check_sample_type(|sample| (f32::from(sample) * 4095.0 / 255.0).round() as u16, u16::MAX);
}

#[test]
fn floats_read_alike_in_every_layout_whatever_their_alpha() {
    check_sample_type(|sample| f32::from(sample) / 255.0, f32::NAN);
}

#[test]
fn gaps_read_as_zero_in_every_layout() {
    for channels in [1, 3] {
        let scene = noise(12, 45, channels);
        let mut floats = scene.mapv(f32::from);
        let mask = Array2::from_shape_fn((12, 45), |(y, x)| y % 3 == 0 || (x + y) % 7 != 0);
        let mut usable = mask.clone();
        let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::from_bits(0xffc0_8000)];
        for (index, value) in odd.into_iter().enumerate() {
            floats[(index, 11 * index, index % channels)] = value;
            usable[(index, 11 * index)] = false;
        }
        let keep = usable.mapv(i16::from).insert_axis(Axis(2));
        let [colour, grey] = expected_rows(&scene).map(|rows| rows * &keep);
        for_each_layout(&floats, f32::NAN, |layout, image| {
            let pair = twice(image.with_mask(&mask).unwrap());
            assert_eq!(read(&pair, View::Left, Channels::Colour), colour, "{layout}");
            let mirrored = read(&pair.mirrored(), View::Left, Channels::Grey);
            assert_eq!(mirrored.slice(s![.., ..;-1, ..]), grey, "{layout}");
            for (y, usable) in usable.outer_iter().enumerate() {
                let mut flags = [false; 45];
                assert_eq!(pair.left().usable_row(y, &mut flags), usable.iter().all(|&u| u));
                assert!(flags.iter().eq(usable), "{layout}");
                assert!((0..45).all(|x| pair.left().is_usable(y, x) == usable[x]), "{layout}");
            }
        });
    }
}

#[test]
fn broadcast_views_read_as_their_copies() {
    for (height, width, channels) in [(1, 40, 3), (9, 1, 3), (9, 40, 1), (1, 1, 1)] {
        let (small, small_mask) = (noise(height, width, channels), noise(height, width, 1));
        let small_mask = small_mask.remove_axis(Axis(2)).mapv(|value| value % 4 != 1);
        let view = small.broadcast((9, 40, 3)).unwrap();
        let mask = small_mask.broadcast((9, 40)).unwrap();
        let copy = Image::new(view.to_owned()).unwrap().with_mask(mask.to_owned()).unwrap();
        let view = Image::new(view).unwrap().with_mask(mask).unwrap();
        assert_eq!(view.to_rgb8(), copy.to_rgb8());
        let [view, copy] = [view, copy].map(|i| read(&twice(i), View::Left, Channels::Colour));
        assert_eq!(view, copy);
    }
}
