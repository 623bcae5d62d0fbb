//! Text and rectangles, clipped to the picture.

use std::ops::Range;

use image::{Pixel, Rgb, RgbImage};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

pub(super) const BACKGROUND: Rgb<u8> = Rgb([32, 34, 39]);
pub(super) const INK: Rgb<u8> = Rgb([236, 238, 242]);

pub(super) fn fill(picture: &mut RgbImage, xs: Range<u32>, ys: Range<u32>, colour: Rgb<u8>) {
    for y in ys.start..ys.end.min(picture.height()) {
        (xs.start..xs.end.min(picture.width())).for_each(|x| picture[(x, y)] = colour);
    }
}

/// An anti-aliased typeface whose characters are all equally wide.
#[derive(Clone, Copy)]
pub(super) struct Font(RasterHeight);

impl Font {
    /// A size that stays legible when a picture of this width is fitted to a screen.
    pub(super) fn for_picture(width: u32) -> Self {
        Self(match width {
            0..560 => RasterHeight::Size16,
            560..1000 => RasterHeight::Size20,
            1000..1600 => RasterHeight::Size24,
            _ => RasterHeight::Size32,
        })
    }

    pub(super) fn height(self) -> u32 {
        self.0.val() as u32
    }

    pub(super) fn width(self, text: &str) -> u32 {
        (text.chars().count() * get_raster_width(FontWeight::Regular, self.0)) as u32
    }

    pub(super) fn draw(self, picture: &mut RgbImage, left: u32, top: u32, text: &str) {
        let raster = |character| get_raster(character, FontWeight::Regular, self.0);
        let glyphs = text.chars().filter_map(|character| raster(character).or_else(|| raster('?')));
        for (left, glyph) in (left..picture.width()).step_by(self.width(" ") as usize).zip(glyphs) {
            for (y, row) in (top..picture.height()).zip(glyph.rows()) {
                for (x, &cover) in (left..picture.width()).zip(row) {
                    picture[(x, y)].apply2(&INK, |under, ink| {
                        let [under, ink, cover] = [under, ink, cover].map(u32::from);
                        ((ink * cover + under * (255 - cover)) / 255) as u8
                    });
                }
            }
        }
    }
}
