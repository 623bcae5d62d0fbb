//! Maps samples of any type and range to one fixed-point scale.

use crate::{GREY_LEVEL, Image};

/// Pixels read from each image to judge its contrast.
const PROBES: usize = 1024;
/// How many times the usual contrast fits on either side of black before values clip.
const HEADROOM: f32 = 4.0;
const WHITE: f32 = 255.0 * GREY_LEVEL as f32;

/// The gain and offset that put a pair's 1st percentile at grey level 0 and its 99th at 255.
///
/// Percentiles rather than extremes, so that hot pixels do not flatten the rest. The gain is
/// lowered if that would clip more than about a thousandth of the pixels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tone {
    black: f32,
    gain: f32,
}

impl Tone {
    pub(crate) fn measure(images: [&Image<'_>; 2]) -> Self {
        let mut probes: Vec<f32> = images.into_iter().flat_map(probe).collect();
        let mut percentile = |percent: f32| {
            let rank = (percent / 100.0 * probes.len() as f32) as usize;
            (!probes.is_empty()).then(|| *probes.select_nth_unstable_by(rank, f32::total_cmp).1)
        };
        let [darkest, black, white, brightest] =
            [0.1, 1.0, 99.0, 99.9].map(|p| percentile(p).unwrap_or(0.0));
        let contrast = (white - black).max((brightest - darkest) / HEADROOM);
        if contrast > 0.0 {
            return Self::spanning(black, contrast);
        }
        // The probes missed whatever detail there is.
        let (darkest, brightest) = images
            .into_iter()
            .flat_map(|image| {
                let width = image.size().width;
                (0..image.size().pixels()).filter_map(move |at| image.rgb(at / width, at % width))
            })
            .flatten()
            .fold((f32::MAX, f32::MIN), |(low, high), sample| (low.min(sample), high.max(sample)));
        Self::spanning(darkest, brightest - darkest)
    }

    fn spanning(black: f32, contrast: f32) -> Self {
        let gain = WHITE / contrast;
        Self { black, gain: if gain.is_finite() { gain } else { 0.0 } }
    }

    /// A sample in sixteenths of a grey level.
    #[inline(always)]
    pub(crate) fn apply(self, sample: f32) -> i16 {
        // Moves exact halves off the tie, so that they round alike in every sample type.
        const TIE_BREAK: f32 = 1.0 / 1024.0;
        // Adding this leaves the rounded integer in the low bits; unlike `as`, that vectorises.
        const ROUNDER: f32 = (3 << 22) as f32;
        const LIMIT: f32 = WHITE * HEADROOM;
        let scaled = (sample - self.black) * self.gain + TIE_BREAK;
        (scaled.clamp(-LIMIT, LIMIT) + ROUNDER).to_bits() as i16
    }
}

/// Samples spread evenly over an image, along Roberts' R2 sequence so that no pattern aliases.
fn probe<'a>(image: &'a Image<'_>) -> impl Iterator<Item = f32> + 'a {
    const STEPS: [u32; 2] = [0x91e1_0da5, 0xc13f_a9a9];
    let size = image.size();
    (0..PROBES).filter_map(move |index| {
        let along = |axis: usize, len: usize| {
            ((u64::from(STEPS[axis].wrapping_mul(index as u32)) * len as u64) >> 32) as usize
        };
        Some(image.rgb(along(0, size.height), along(1, size.width))?[index % 3])
    })
}
