//! The truncated absolute difference of intensities.

use stereo_core::{
    Channels, DisparityRange, GREY_LEVEL, InvalidOption, Memory, PixelRows, Reach, Size, View,
};

use crate::{CostError, MatchingCost, RowFiller, Search};

/// `min(|L(x) - R(x - d)|, cap)` in whole grey levels, rounded; in colour, the largest of the
/// three channels' differences.
///
/// This is the truncated AD cost of Scharstein and Szeliski, "A Taxonomy and Evaluation of Dense
/// Two-Frame Stereo Correspondence Algorithms", IJCV 2002, which sums the channels instead. It
/// assumes equal exposures. It takes a few rows of the images as memory.
///
/// ```
/// use stereo_cost::{AbsoluteDifference, BoxWindow, MatchingCost};
///
/// let sum_of_absolute_differences = AbsoluteDifference::default().aggregated(BoxWindow::square(5));
/// assert_eq!(sum_of_absolute_differences.max_cost(), 5 * 5 * 24);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct AbsoluteDifference {
    /// Larger differences count as this, in grey levels; at least 1. Default 24.
    pub cap: u8,
    /// Whether to compare colours when both images have them. Default grey.
    pub channels: Channels,
}

impl Default for AbsoluteDifference {
    fn default() -> Self {
        Self { cap: 24, channels: Channels::Grey }
    }
}

impl MatchingCost for AbsoluteDifference {
    type Value = u8;

    fn max_cost(&self) -> u8 {
        self.cap
    }

    fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, u8> {
        let pair = search.pair;
        let both_colour = pair.left().is_colour() && pair.right().is_colour();
        let channels = if both_colour { self.channels } else { Channels::Grey };
        let [mut left, mut right] =
            [View::Left, View::Right].map(|view| pair.rows(view, channels, Reach::NONE));
        let cap = i16::from(self.cap);
        let difference = move |a: i16, b: i16| {
            (((a - b).abs() + GREY_LEVEL / 2) >> GREY_LEVEL.ilog2()).min(cap) as u8
        };
        Box::new(move |y, row| {
            left.seek(y);
            right.seek(y);
            row.fill_with(left.at(0, 0, 0), right.at(0, 0, 0), difference);
            for plane in 1..left.planes() {
                row.update_with(left.at(plane, 0, 0), right.at(plane, 0, 0), |cost, a, b| {
                    cost.max(difference(a, b))
                });
            }
        })
    }

    fn check(&self) -> Result<(), CostError> {
        Ok(InvalidOption::check("AbsoluteDifference::cap", self.cap, 1..=u8::MAX)?)
    }

    fn memory(&self, size: Size, range: DisparityRange) -> Memory {
        let partners = size_of::<i16>() * (size.padded_width() + range.levels());
        Memory::per_thread(2 * PixelRows::bytes(size, Reach::NONE) + partners)
    }
}
