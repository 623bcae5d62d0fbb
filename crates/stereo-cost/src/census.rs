//! The census cost, alone or with a gradient term.
//!
//! A pixel's descriptor has one bit for each comparison in its window, and the cost is the number
//! of bits that differ. Descriptors are kept as planes of bytes, so that a vector compares one
//! left pixel with 16 to 64 candidates, and only one row of them exists at a time.

mod compare;
mod describe;

use stereo_core::simd::Aligned;
use stereo_core::{
    Channels, DisparityRange, InvalidOption, Memory, PixelRows, Reach, RowWindow, Size, View,
};

use self::describe::Comparison;
use crate::{CostError, MatchingCost, RowFiller, Search};

const PLANE_BITS: usize = 8;

/// The comparisons that make up a census descriptor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum CensusWindow {
    /// The centre against the pixels 1 and 3 steps away along its row, column and diagonals:
    /// 16 bits.
    Star7x7,
    /// The centre against every other pixel of a 5x5 window: 24 bits.
    #[default]
    Full5x5,
    /// The centre against every other pixel of a window 9 wide and 7 high: 62 bits.
    Full9x7,
    /// Each pixel of a 9x7 window against the one opposite it: 31 bits. A noisy centre does no
    /// harm. From Spangenberg, Langner and Rojas, "Weighted Semi-Global Matching and
    /// Center-Symmetric Census Transform for Robust Driver Assistance", CAIP 2013.
    CentreSymmetric9x7,
}

impl CensusWindow {
    fn reach(self) -> Reach {
        match self {
            Self::Full5x5 => Reach::new(2, 2),
            Self::Star7x7 => Reach::new(3, 3),
            Self::Full9x7 | Self::CentreSymmetric9x7 => Reach::new(3, 4),
        }
    }

    fn comparisons(self) -> impl Iterator<Item = Comparison> {
        let (rows, columns) = (self.reach().rows as isize, self.reach().columns as isize);
        let offsets =
            (-rows..=rows).flat_map(move |dy| (-columns..=columns).map(move |dx| (dy, dx)));
        offsets.filter(|&offset| offset != (0, 0)).filter_map(move |(dy, dx)| match self {
            Self::Full5x5 | Self::Full9x7 => Some([(dy, dx), (0, 0)]),
            Self::Star7x7 => {
                let on_ray = dy == 0 || dx == 0 || dy.abs() == dx.abs();
                (on_ray && dy.abs().max(dx.abs()) != 2).then_some([(dy, dx), (0, 0)])
            }
            Self::CentreSymmetric9x7 => ((dy, dx) < (0, 0)).then_some([(dy, dx), (-dy, -dx)]),
        })
    }

    fn bits(self) -> u8 {
        self.comparisons().count() as u8
    }

    fn bit_planes(self) -> usize {
        usize::from(self.bits()).div_ceil(PLANE_BITS)
    }

    /// With a cap, fills rows as [`CensusGradient`] does; without, as [`Census`].
    fn rows(self, search: Search<'_>, gradient_cap: Option<u8>) -> RowFiller<'_, u8> {
        let mut comparisons: Vec<_> = self.comparisons().collect();
        // The centre against itself sets no bit.
        comparisons.resize(self.bit_planes() * PLANE_BITS, [(0, 0); 2]);
        let planes = self.bit_planes() + usize::from(gradient_cap.is_some());
        let new_planes = |len| (0..planes).map(|_| Aligned::new(len)).collect::<Vec<_>>();
        let (size, smooth) = (search.pair.size(), gradient_cap.is_some());
        let mut views = [View::Left, View::Right].map(|view| {
            let pixels = search.pair.rows(view, Channels::Grey, Reach::new(0, 1));
            (new_planes(size.padded_width()), pixels, RowWindow::new(size, 1, self.reach()))
        });
        let mut partners = new_planes(0);
        Box::new(move |y, row| {
            for (descriptors, pixels, window) in &mut views {
                window.seek(y, |y, mut planes| {
                    pixels.seek(y);
                    describe::pair_means(pixels, smooth, planes.next().unwrap_or_default());
                });
                describe::describe(window, &comparisons, descriptors);
            }
            compare::compare(&views[0].0, &views[1].0, &mut partners, gradient_cap, row);
        })
    }

    fn memory(self, size: Size, range: DisparityRange) -> Memory {
        let planes = self.bit_planes() + 1;
        let descriptors = planes * (4 * size.padded_width() + range.levels());
        Memory::per_thread(2 * PixelRows::bytes(size, self.reach()) + descriptors)
    }
}

/// The Hamming distance between census descriptors: the number of comparisons in the window that
/// come out differently in the two images.
///
/// From Zabih and Woodfill, "Non-parametric Local Transforms for Computing Visual
/// Correspondence", ECCV 1994. Only the order of intensities matters, so differences of gain,
/// offset or gamma between the cameras do not, as long as [`PixelRows`] still tells the
/// intensities apart. Time grows with the number of bits.
///
/// ```
/// use stereo_cost::{Census, CensusWindow, MatchingCost};
///
/// assert_eq!(Census { window: CensusWindow::Full9x7 }.max_cost(), 62);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Census {
    /// Which pixels are compared. Default [`CensusWindow::Full5x5`].
    pub window: CensusWindow,
}

impl MatchingCost for Census {
    type Value = u8;

    fn max_cost(&self) -> u8 {
        self.window.bits()
    }

    fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, u8> {
        self.window.rows(search, None)
    }

    fn memory(&self, size: Size, range: DisparityRange) -> Memory {
        self.window.memory(size, range)
    }
}

/// [`Census`] plus `min(|Gl(x) - Gr(x - d)|, gradient_cap)`, where `G` is the horizontal Sobel
/// response divided by 4, in grey levels, rounded and limited to a signed byte.
///
/// Both terms see each pixel averaged with the one to its right. That calms noise, and hides a
/// dither or sensor pattern that both images share, which would otherwise match at disparity 0.
///
/// Census sees only the order of intensities; the gradient adds their size, which tells apart
/// neighbourhoods of the same order. Yamaguchi, McAllester and Urtasun use this sum in "Efficient
/// Joint Segmentation, Occlusion Labeling, Stereo and Flow Estimation", ECCV 2014, there with a
/// window around each term.
///
/// ```
/// use stereo_cost::{CensusGradient, MatchingCost};
///
/// assert_eq!(CensusGradient { gradient_cap: 10, ..Default::default() }.max_cost(), 16 + 10);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct CensusGradient {
    /// Which pixels are compared. Default [`CensusWindow::Star7x7`].
    pub window: CensusWindow,
    /// Larger gradient differences count as this, in grey levels: 1 to 127. Default 5.
    pub gradient_cap: u8,
}

impl Default for CensusGradient {
    fn default() -> Self {
        Self { window: CensusWindow::Star7x7, gradient_cap: 5 }
    }
}

impl MatchingCost for CensusGradient {
    type Value = u8;

    fn max_cost(&self) -> u8 {
        self.window.bits().saturating_add(self.gradient_cap)
    }

    fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, u8> {
        self.window.rows(search, Some(self.gradient_cap))
    }

    fn check(&self) -> Result<(), CostError> {
        Ok(InvalidOption::check("CensusGradient::gradient_cap", self.gradient_cap, 1..=127)?)
    }

    fn memory(&self, size: Size, range: DisparityRange) -> Memory {
        self.window.memory(size, range)
    }
}
