//! Turns an image of any type into 8-bit RGB.

use image::RgbImage;
use rayon::prelude::*;

use crate::sample::Samples;
use crate::simd::round;
use crate::{Image, Size};

/// The values that white usually has.
const WHITES: [f32; 6] = [1.0, 255.0, 1023.0, 4095.0, 16383.0, 65535.0];
/// How far noise and resampling may take floats past white.
const OVERSHOOT: f32 = 1.5;
/// The fewest rows that are worth a task and its buffers.
const ROWS_PER_TASK: usize = 16;

impl Image<'_> {
    /// A copy for display, with unusable pixels black.
    ///
    /// `u8` is kept as it is. Other types are scaled so that white is the smallest of 1, 255,
    /// 1023, 4095, 16383 and 65535 that at most 1 in 1000 samples exceed. Unusable pixels do not
    /// count, nor do floats that overshoot by up to a half.
    pub fn to_rgb8(&self) -> RgbImage {
        let scale = 255.0 / self.nominal_white();
        let to_byte = move |sample: f32| round((sample * scale).clamp(0.0, 255.0)) as u8;
        let Size { width, height } = self.size();
        let mut picture = RgbImage::new(width as u32, height as u32);
        let rows = picture.par_chunks_exact_mut(3 * width).enumerate().with_min_len(ROWS_PER_TASK);
        rows.for_each_init(|| self.rgb_rows(0, to_byte), |read, (y, row)| read(y, row));
        picture
    }

    fn nominal_white(&self) -> f32 {
        let limits = match self.samples {
            Samples::U8(_) => return 255.0,
            Samples::U16(_) => WHITES,
            Samples::F32(_) => WHITES.map(|white| white * OVERSHOOT),
        };
        // A sample's rank is the number of limits that it exceeds.
        let rank = move |sample: f32| limits.iter().map(|&limit| u8::from(sample > limit)).sum();
        let Size { width, height } = self.size();
        let exceeding = (0..height)
            .into_par_iter()
            .with_min_len(ROWS_PER_TASK)
            .map_init(
                || (self.rgb_rows(0, rank), vec![0_u8; 3 * width]),
                |(read, ranks), y| {
                    read(y, ranks);
                    std::array::from_fn(|index| count_above(ranks, index as u8))
                },
            )
            .reduce(|| [0; WHITES.len()], |a, b| std::array::from_fn(|index| a[index] + b[index]));
        let holds = exceeding.iter().position(|&count| count <= 3 * width * height / 1000);
        WHITES[holds.unwrap_or(WHITES.len() - 1)]
    }
}

fn count_above(values: &[u8], limit: u8) -> usize {
    // Runs short enough to be counted in bytes, which vectorises best.
    let count = |run: &[u8]| run.iter().fold(0, |n: u8, &value| n + u8::from(value > limit));
    values.chunks(224).map(|run| usize::from(count(run))).sum()
}
