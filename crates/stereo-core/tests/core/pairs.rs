//! Cropped, mirrored and shrunk pairs.

use ndarray::{Array2, s};
use proptest::prelude::*;
use stereo_core::{Channels, CoreError, Image, Reach, Region, Size, StereoPair, View};

use crate::{grey_noise, noise, read, read_grey, seeded, twice};

#[test]
fn a_crop_keeps_the_grey_levels_of_the_whole() {
    let left = Array2::from_shape_fn((20, 90), |(y, x)| (x * 100 + y) as u16);
    let pair = StereoPair::new(&left, &left / 2).unwrap();
    let crop = pair.crop(Region::new(3..9, 70..77)).unwrap();
    for view in [View::Left, View::Right] {
        assert_eq!(read_grey(&crop, view), read_grey(&pair, view).slice(s![3..9, 70..77]));
    }
    assert!(matches!(pair.crop(Region::new(0..21, 0..1)), Err(CoreError::RegionOutside { .. })));
}

#[test]
fn mirroring_flips_the_images_and_exchanges_them() {
    let pair = StereoPair::new(noise(5, 70, 3), grey_noise(5, 70)).unwrap();
    for (view, other) in [(View::Left, View::Right), (View::Right, View::Left)] {
        let expected = read(&pair, other, Channels::Colour).slice_move(s![.., ..;-1, ..]);
        assert_eq!(read(&pair.mirrored(), view, Channels::Colour), expected);
    }
}

#[test]
fn neighbours_repeat_the_edges_in_every_plane() {
    let pair = twice(noise(6, 64, 4));
    let whole = read(&pair, View::Left, Channels::Colour);
    let mut rows = pair.rows(View::Left, Channels::Colour, Reach::new(2, 3));
    rows.keep(2);
    for y in [0, 1, 5, 3, 2] {
        rows.seek(y);
        for (x, plane) in (0..64_usize).flat_map(|x| [(x, 0), (x, 1), (x, 2)]) {
            assert_eq!(rows.at(plane, -2, 3)[x], whole[(y.max(2) - 2, (x + 3).min(63), plane)]);
            assert_eq!(rows.at(plane, 2, -3)[x], whole[((y + 2).min(5), x.max(3) - 3, plane)]);
        }
    }
}

#[test]
fn blocks_must_fit_in_the_images() {
    let pair = twice(grey_noise(4, 6));
    for block in [Size::new(0, 1), Size::new(1, 0), Size::new(7, 1), Size::new(1, usize::MAX)] {
        assert!(matches!(pair.shrunk(block), Err(CoreError::RegionOutside { .. })), "{block}");
    }
    assert_eq!(pair.shrunk(pair.size()).unwrap().size(), Size::new(1, 1));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn shrinking_takes_the_mean_of_whole_usable_blocks(
        (height, width) in (5..20_usize, 5..70_usize),
        block in (1..=5_usize, 1..=5_usize),
    ) {
        let mask = grey_noise(height, width).mapv(|value| value % 32 != 5);
        let left = Image::new(noise(height, width, 3)).unwrap().with_mask(&mask).unwrap();
        let pair = StereoPair::new(left, grey_noise(height, width)).unwrap();
        let shrunk = pair.shrunk(Size::from_shape(block)).unwrap();
        prop_assert_eq!(shrunk.size().shape(), (height / block.0, width / block.1));
        for (view, image) in [(View::Left, shrunk.left()), (View::Right, shrunk.right())] {
            let greys = read_grey(&pair, view).mapv(f32::from);
            let blocks = greys.exact_chunks(block).into_iter().zip(mask.exact_chunks(block));
            for ((y, x), (greys, mask)) in ndarray::indices(image.size().shape()).into_iter().zip(blocks) {
                let usable = view == View::Right || mask.iter().all(|&flag| flag);
                prop_assert_eq!(image.rgb(y, x), usable.then(|| [greys.mean().unwrap(); 3]));
            }
        }
    }
}
