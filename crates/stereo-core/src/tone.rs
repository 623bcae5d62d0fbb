//! Maps samples of any type and range to one fixed-point scale.

use crate::simd::round;
use crate::{GREY_LEVEL, Image};

/// Pixels read from each image to judge its contrast.
const PROBES: usize = 1024;
/// How many times the usual contrast fits on either side of black before values clip.
const HEADROOM: f32 = 4.0;
/// The most that the gain is lowered for the sake of the brightest and darkest pixels.
const MAX_DIMMING: f64 = 32.0;
const WHITE: f32 = 255.0 * GREY_LEVEL as f32;

/// The gain and offset that put a pair's 1st percentile at grey level 0 and its 99th at 255.
///
/// Percentiles rather than extremes, so that hot pixels do not flatten the rest. The gain is
/// lowered if that would clip more than about a thousandth of the pixels, but only so far: a
/// lamp in a high-dynamic-range image clips rather than flatten the scene.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tone {
    black: f32,
    gain: f32,
}

impl Tone {
    /// The tones of the left and the right image. They are one and the same, unless the images
    /// differ in sample type and so in units.
    pub(crate) fn of_pair<'a>(left: &Image<'a>, right: &Image<'a>) -> [Self; 2] {
        match left.has_sample_type_of(right) {
            true => [Self::measure(&[left, right]); 2],
            false => [Self::measure(&[left]), Self::measure(&[right])],
        }
    }

    fn measure(images: &[&Image<'_>]) -> Self {
        let mut probes: Vec<f32> = images.iter().copied().flat_map(probe).collect();
        let mut percentile = |percent: f32| {
            let rank = (percent / 100.0 * probes.len() as f32) as usize;
            (!probes.is_empty()).then(|| *probes.select_nth_unstable_by(rank, f32::total_cmp).1)
        };
        let [darkest, black, white, brightest] =
            [0.1, 1.0, 99.0, 99.9].map(|p| f64::from(percentile(p).unwrap_or(0.0)));
        let (usual, unclipped) = (white - black, (brightest - darkest) / f64::from(HEADROOM));
        let contrast = match usual > 0.0 {
            true => unclipped.clamp(usual, usual * MAX_DIMMING),
            false => unclipped,
        };
        if contrast > 0.0 {
            return Self::spanning(black, contrast);
        }
        // The probes missed whatever detail there is.
        let [darkest, brightest] = extremes(images).map(f64::from);
        Self::spanning(darkest, brightest - darkest)
    }

    /// In `f64`, as the contrast between two finite floats can overflow.
    fn spanning(black: f64, contrast: f64) -> Self {
        let gain = if contrast > 0.0 { f64::from(WHITE) / contrast } else { 0.0 };
        Self { black: black as f32, gain: (gain as f32).min(f32::MAX) }
    }

    /// A sample in sixteenths of a grey level.
    #[inline(always)]
    pub(crate) fn apply(self, sample: f32) -> i16 {
        // Moves exact halves off the tie, so that they round alike in every sample type.
        const TIE_BREAK: f32 = 1.0 / 1024.0;
        const LIMIT: f32 = WHITE * HEADROOM;
        let scaled = (sample - self.black) * self.gain + TIE_BREAK;
        round(scaled.clamp(-LIMIT, LIMIT)) as i16
    }
}

/// The least and the greatest usable sample.
fn extremes(images: &[&Image<'_>]) -> [f32; 2] {
    let (mut low, mut high) = (f32::MAX, f32::MIN);
    for image in images {
        let mut read = image.rgb_rows(f32::NAN, |sample| sample);
        let mut row = vec![0.0; 3 * image.size().width];
        for y in 0..image.size().height {
            read(y, &mut row);
            // This test vectorises, and in a nearly flat image few rows pass it.
            if row.iter().fold(false, |any, &sample| any | (sample < low) | (sample > high)) {
                for &sample in &row {
                    (low, high) = (low.min(sample), high.max(sample));
                }
            }
        }
    }
    [low, high]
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
