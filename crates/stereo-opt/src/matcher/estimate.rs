//! Finds the disparities that a pair contains.

use stereo_core::{DisparityRange, Memory, PixelRows, Reach, Size, StereoPair};

use crate::{MatchError, Matcher};

/// The pair is shrunk to at most this many pixels a side.
const COARSE_SIDE: usize = 320;
/// Less confident matches do not widen the range.
const MIN_CONFIDENCE: u8 = 64;

/// A range that covers the surfaces of a pair, with a margin.
///
/// It matches a copy of at most 320 pixels a side over half the width in both directions, and
/// widens what it finds by two coarse pixels at each end, and a further quarter at the near end.
/// A nearer surface that is very steep, or covers under about a thousandth of the image, can be
/// missed, so give the range when you know it.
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
/// [`MatchError::NothingMatches`] if the images are blank, unrelated or only a few pixels wide.
pub fn estimate_range(pair: &StereoPair<'_>) -> Result<DisparityRange, MatchError> {
    let size = pair.size();
    let block = block(size);
    let coarse = pair.shrunk(block)?;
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
    // The nearest surfaces are often steep, and then lost at the coarse scale.
    let (low, high) = (low - 0.05 * (high - low) - 2.0, high + 0.25 * (high - low) + 2.0);
    let limits = widest(size);
    let scaled = |coarse: f32| {
        ((coarse * block.width as f32).round() as i32).clamp(limits.min(), limits.max())
    };
    Ok(DisparityRange::new(scaled(low), scaled(high))?)
}

/// The pixels that become one pixel of the coarse pair.
fn block(size: Size) -> Size {
    let across = size.width.div_ceil(COARSE_SIDE);
    Size::new(across, size.height.div_ceil(COARSE_SIDE).max(across.min(size.height / 64)))
}

/// The memory that [`estimate_range`] takes. It uses every thread of the pool.
pub(super) fn memory(size: Size) -> Result<Memory, MatchError> {
    let block = block(size);
    let coarse = Size::new(size.width / block.width, size.height / block.height);
    let images = 2 * coarse.pixels() * size_of::<f32>();
    let shrinking = PixelRows::bytes(size, Reach::NONE) + size.width * size_of::<f32>();
    let matching = Matcher::fast(widest(coarse))?.memory(coarse)?;
    Ok(Memory::shared(images + shrinking * rayon::current_num_threads() + matching))
}

/// The widest range that can be estimated.
pub(super) fn widest(size: Size) -> DisparityRange {
    let half = (size.width.min(Size::MAX_SIDE) / 2) as i32;
    DisparityRange::new(-half, half).unwrap_or_default()
}
