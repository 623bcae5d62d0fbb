use image::{Rgb, RgbImage};
use ndarray::{Array2, array};
use stereo_core::{DisparityMap, DisparityRange, Size, StereoPair};
use stereo_io::{
    ColourScale, Palette, anaglyph, captioned, disparity_picture, side_by_side, stacked,
};

#[test]
fn a_disparity_keeps_its_colour_whatever_else_is_in_the_frame() {
    let pictures = [1.0, 60.0].map(|other| {
        let mut map = DisparityMap::default();
        map.prepare(Size::new(2, 1), DisparityRange::new(0, 63).unwrap()).unwrap();
        map.slices_mut().0.copy_from_slice(&[20.0, other]);
        disparity_picture(&map)
    });
    assert_eq!(pictures[0][(0, 0)], pictures[1][(0, 0)]);
    assert_ne!(pictures[0][(1, 0)], pictures[1][(1, 0)]);
}

#[test]
fn holes_are_unlike_any_value_and_ends_are_clamped() {
    let ramp = Array2::from_shape_fn((1, 101), |(_, x)| x as f32);
    for palette in [Palette::Turbo, Palette::Viridis, Palette::Inferno, Palette::BlueRed] {
        let scale = ColourScale::new(0.0..=100.0).unwrap().with_palette(palette);
        let colours = scale.paint(&ramp);
        assert!(colours.pixels().all(|pixel| pixel.0.iter().any(|&channel| channel > 80)));
        let odd = scale.clone().reversed().paint(&array![[f32::NAN, -5.0, 1e30]]);
        assert_eq!(*odd, [ColourScale::HOLE.0, colours[(100, 0)].0, colours[(0, 0)].0].concat());
    }
    assert!(ColourScale::new(1.0..=1.0).is_err() && ColourScale::new(0.0..=f32::NAN).is_err());
}

#[test]
fn a_legend_shows_both_ends_for_any_range_and_width() {
    for range in [0.0..=1.0, f32::MIN..=f32::MAX, 0.0..=1e-44, 1e7..=1e7 + 1.0] {
        let scale = ColourScale::new(range.clone()).unwrap().with_label("σ (m)");
        let ends = scale.paint(&array![[*range.start(), *range.end()]]);
        for width in [0, 300, 1700] {
            let legend = scale.legend(width);
            assert!(legend.width() >= width);
            assert!(ends.pixels().all(|end| legend.pixels().any(|pixel| pixel == end)));
        }
    }
}

#[test]
fn an_anaglyph_has_the_left_view_in_red() {
    let (left, right) = (array![[0_u8, 0, 200]], array![[200_u8, 0, 0]]);
    let pair = StereoPair::new(&left, &right).unwrap();
    assert_eq!(*anaglyph(&pair, 0), [0, 200, 200, 0, 0, 0, 200, 0, 0]);
    assert_eq!(anaglyph(&pair, 2)[(2, 0)], Rgb([200; 3]));
}

#[test]
fn pictures_are_laid_out_whole() {
    let red = RgbImage::from_pixel(3, 5, Rgb([255, 0, 0]));
    let blue = RgbImage::from_pixel(40, 2, Rgb([0, 0, 255]));
    let (row, column) = (side_by_side([&red, &blue]), stacked([&red, &blue]));
    assert_eq!((row.dimensions(), column.dimensions()), ((47, 5), (40, 11)));
    assert_eq!(
        (row[(2, 4)], row[(46, 1)], column[(39, 10)]),
        (red[(0, 0)], blue[(0, 0)], blue[(0, 0)])
    );
    assert_ne!(captioned(&blue, "a caption too long to fit"), captioned(&blue, ""));
}
