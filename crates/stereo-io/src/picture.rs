//! Pictures of results, for people to look at.

mod canvas;
mod legend;
mod scale;

use image::{Rgb, RgbImage, imageops};
use stereo_core::{DisparityMap, StereoPair};

use self::canvas::{BACKGROUND, Font};
pub use self::scale::{ColourScale, Palette};

/// A disparity map in colour, above a legend. Near is red, far is blue, and holes are black.
///
/// The colours span the map's [range](DisparityMap::range), not its values, so all frames from
/// a matcher with a given range share them. If it estimates a range for each frame, paint the
/// frames with one [`ColourScale`] instead.
pub fn disparity_picture(map: &DisparityMap) -> RgbImage {
    ColourScale::for_disparity(map.range()).paint_with_legend(map.values())
}

/// A half-colour anaglyph for glasses with red on the left and cyan on the right.
///
/// Points whose disparity is `screen_disparity` appear on the screen, and nearer ones before it.
pub fn anaglyph(pair: &StereoPair, screen_disparity: i32) -> RgbImage {
    let (left, right) = (pair.left().to_rgb8(), pair.right().to_rgb8());
    RgbImage::from_par_fn(left.width(), left.height(), |x, y| {
        let [r, g, b] = left[(x, y)].0.map(u32::from);
        let partner =
            x.checked_sub_signed(screen_disparity).and_then(|x| right.get_pixel_checked(x, y));
        let [_, green, blue] = partner.unwrap_or(&left[(x, y)]).0;
        // Brightness rather than red, so that the left eye sees blue and green things too.
        Rgb([((77 * r + 150 * g + 29 * b + 128) >> 8) as u8, green, blue])
    })
}

/// Pictures from left to right, aligned at the top, with a thin gap between them.
pub fn side_by_side<'a>(pictures: impl IntoIterator<Item = &'a RgbImage>) -> RgbImage {
    arrange(pictures, 0, GAP)
}

/// Pictures from top to bottom, aligned at the left, with a thin gap between them.
pub fn stacked<'a>(pictures: impl IntoIterator<Item = &'a RgbImage>) -> RgbImage {
    arrange(pictures, 1, GAP)
}

/// The picture below a line of text. Characters outside ASCII are drawn as `?`.
pub fn captioned(picture: &RgbImage, caption: &str) -> RgbImage {
    let font = Font::for_picture(picture.width());
    let mut strip = RgbImage::from_pixel(picture.width(), font.height() * 3 / 2, BACKGROUND);
    font.draw(&mut strip, font.height() / 2, font.height() / 4, caption);
    arrange([&strip, picture], 1, 0)
}

const GAP: u32 = 4;

/// Lays pictures out along `axis`, which is 0 for x and 1 for y.
fn arrange<'a>(
    pictures: impl IntoIterator<Item = &'a RgbImage>,
    axis: usize,
    gap: u32,
) -> RgbImage {
    let (mut size, mut corner, mut placed) = ([0; 2], [0; 2], Vec::new());
    for picture in pictures {
        let end = [corner[0] + picture.width(), corner[1] + picture.height()];
        size = [size[0].max(end[0]), size[1].max(end[1])];
        placed.push((picture, corner));
        corner[axis] = end[axis] + gap;
    }
    let mut sheet = RgbImage::from_pixel(size[0], size[1], BACKGROUND);
    for (picture, [x, y]) in placed {
        imageops::replace(&mut sheet, picture, x.into(), y.into());
    }
    sheet
}
