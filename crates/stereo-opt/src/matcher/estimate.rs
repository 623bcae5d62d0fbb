//! Finds the disparities that a pair contains.

use stereo_core::{DisparityRange, Size, StereoPair};

use crate::{MatchError, Matcher};

/// The pair is shrunk to at most this many pixels a side.
const COARSE_SIDE: usize = 320;
/// Less confident matches do not widen the range.
const MIN_CONFIDENCE: u8 = 64;

/// A range that covers the surfaces of a pair, with a margin.
///
/// It matches a copy of at most 320 pixels a side over half the width in both directions, and
/// widens what it finds by a tenth and two coarse pixels at each end. A nearer object that covers
/// under about a thousandth of the image can be missed, so give the range when you know it.
///
/// ```
/// use ndarray::{Array2, s};
/// use stereo_core::StereoPair;
///
/// let wall = Array2::from_shape_fn((60, 230), |(y, x)| ((x * x * 31 + y * y * 17 + x * y) % 251) as u8);
/// let pair = StereoPair::new(wall.slice(s![.., ..200]), wall.slice(s![.., 30..]))?;
/// let range = stereo_opt::estimate_range(&pair)?;
/// assert!(range.contains(30.0) && range.levels() < 16);
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
///
/// # Errors
/// [`MatchError::NothingMatches`] if the images are blank or unrelated.
pub fn estimate_range(pair: &StereoPair<'_>) -> Result<DisparityRange, MatchError> {
    let size = pair.size();
    let across = size.width.div_ceil(COARSE_SIDE);
    let down = size.height.div_ceil(COARSE_SIDE).max(across.min(size.height / 64));
    let coarse = pair.shrunk(Size::new(across, down))?;
    let map = Matcher::fast(widest(coarse.size()))?.compute(&coarse)?;

    let (values, confidences) = map.slices();
    let (low, high) = values
        .iter()
        .zip(confidences)
        .filter(|&(_, &confidence)| confidence >= MIN_CONFIDENCE)
        .fold((f32::NAN, f32::NAN), |(low, high), (&value, _)| (low.min(value), high.max(value)));
    if low.is_nan() {
        return Err(MatchError::NothingMatches);
    }
    let margin = 0.1 * (high - low) + 2.0;
    let limits = widest(size);
    let scaled =
        |coarse: f32| ((coarse * across as f32).round() as i32).clamp(limits.min(), limits.max());
    Ok(DisparityRange::new(scaled(low - margin), scaled(high + margin))?)
}

/// The widest range that can be estimated.
pub(super) fn widest(size: Size) -> DisparityRange {
    let half = (size.width.min(Size::MAX_SIDE) / 2) as i32;
    DisparityRange::new(-half, half).unwrap_or_default()
}
