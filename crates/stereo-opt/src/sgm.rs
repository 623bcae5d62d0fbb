//! Semi-global matching: its options, and the choice of arithmetic.

mod path;
mod step;
mod strip;
mod sweep;

use stereo_core::{DisparityMap, DisparityRange, InvalidOption, Memory, Size};
use stereo_cost::CostVolume;

use self::path::Direction;
use crate::{Interpolation, MatchError, Optimizer, for_each_strip};

/// The directions along which costs are smoothed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Paths {
    /// From the left, the right and above, in one sweep.
    Three,
    /// Those three and the two upper diagonals, in one sweep.
    Five,
    /// Along rows and columns, in two sweeps.
    #[default]
    Four,
    /// Along rows, columns and diagonals, in two sweeps.
    Eight,
    /// Those eight and the eight knight's moves, in two sweeps.
    Sixteen,
}

impl Paths {
    /// The number of paths.
    pub const fn count(self) -> usize {
        2 + self.downward().len() * if self.has_upward_sweep() { 2 } else { 1 }
    }

    /// The paths that come from rows above. The upward sweep takes their opposites.
    const fn downward(self) -> &'static [Direction] {
        match self {
            Self::Three | Self::Four => &[(1, 0)],
            Self::Five | Self::Eight => &[(1, 0), (1, -1), (1, 1)],
            Self::Sixteen => &[(1, 0), (1, -1), (1, 1), (1, -2), (1, 2), (2, -1), (2, 1)],
        }
    }

    const fn has_upward_sweep(self) -> bool {
        !matches!(self, Self::Three | Self::Five)
    }
}

/// The price of a change of disparity between neighbours, which falls at edges of the left image:
/// `weight * max_cost / (1 + step / edge)`, rounded.
///
/// `step` is the neighbours' largest difference in any channel, in whole grey levels up to 254.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Penalty {
    /// The price where the image is flat, as a multiple of the cost's maximum; at least 0.
    pub weight: f32,
    /// The step, in grey levels, that halves the price; at least 0.1. To ignore edges, give
    /// `f32::MAX`, or infinity if it need not be stored as JSON.
    pub edge: f32,
}

impl Penalty {
    fn at(self, step: u8, max_cost: u16) -> u32 {
        (self.weight * f32::from(max_cost) / (1.0 + f32::from(step) / self.edge)).round() as u32
    }
}

/// Semi-global matching, from Hirschmüller, "Stereo Processing by Semiglobal Matching and Mutual
/// Information", PAMI 2008.
///
/// Along each path `r`, with `m` the least of `L(p - r, ·)`,
///
/// ```text
/// L(p, d) = C(p, d) + min(L(p - r, d), L(p - r, d ± 1) + P1, m + P2) - m
/// ```
///
/// and each pixel takes the level at which the sum over paths is least.
///
/// It departs from the paper in three ways. `P1` as well as `P2` falls at edges. Sums are bytes
/// where possible: see [`Self::exact_sums`]. And paths start [`Self::warm_up_rows`] outside a strip
/// or a block, not at the image's edge; set [`Self::strip_rows`] and [`Self::block_rows`] to
/// `usize::MAX` for whole paths, on one thread and with the whole volume in memory.
///
/// Time is proportional to pixels × levels × paths. A thread holds 3 to 5 rows of costs in one
/// sweep, and `2 × block_rows + warm_up_rows` more in two.
///
/// ```
/// use stereo_cost::{Census, CensusWindow};
/// use stereo_opt::{Matcher, Paths, Sgm};
///
/// let cost = Census { window: CensusWindow::CentreSymmetric9x7 };
/// let matcher = Matcher::new(cost, Sgm { paths: Paths::Eight, ..Sgm::default() }, -8..=63)?;
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Sgm {
    /// The directions of smoothing. Default [`Paths::Four`].
    pub paths: Paths,
    /// `P1`, for a change of one level. Default weight 0.8 and edge 32.
    pub small_change: Penalty,
    /// `P2`, for any larger change. It is never taken below `P1`. Default weight 3.5 and edge 16.
    pub large_change: Penalty,
    /// How fractions of a pixel are found. Default [`Interpolation::Cubic`].
    pub interpolation: Interpolation,
    /// The most rows in a strip; at least 1. Default 96.
    pub strip_rows: usize,
    /// The upward sweep starts afresh for each block of this many rows of a strip, so that the
    /// rows between the sweeps stay in the cache; at least 1. Default 16.
    pub block_rows: usize,
    /// How many rows above a strip, and below a block, its paths start. Default 16.
    pub warm_up_rows: usize,
    /// Whether to always add in 16 bits, where sums are exact. Default `false`.
    ///
    /// Otherwise, if `paths × max_cost + P2` is below 255, sums are bytes that stop at 255, which
    /// halves the work. A winner is then still the exact one, but its confidence may be lower and
    /// its fraction differ, and a pixel whose every sum reaches 255 becomes a hole.
    pub exact_sums: bool,
}

impl Default for Sgm {
    fn default() -> Self {
        Self {
            paths: Paths::Four,
            small_change: Penalty { weight: 0.8, edge: 32.0 },
            large_change: Penalty { weight: 3.5, edge: 16.0 },
            interpolation: Interpolation::Cubic,
            strip_rows: 96,
            block_rows: 16,
            warm_up_rows: 16,
            exact_sums: false,
        }
    }
}

impl Sgm {
    /// `P1` and `P2` across a step of intensity.
    fn penalties(&self, step: u8, max_cost: u16) -> [u32; 2] {
        let small = self.small_change.at(step, max_cost);
        [small, self.large_change.at(step, max_cost).max(small)]
    }

    fn adds_in_bytes(&self, max_cost: u16) -> bool {
        let largest_penalty = u64::from(self.penalties(0, max_cost)[1]);
        !self.exact_sums && self.paths.count() as u64 * u64::from(max_cost) + largest_penalty < 255
    }
}

impl Optimizer for Sgm {
    fn optimize(&self, costs: &CostVolume<'_>, map: &mut DisparityMap) -> Result<(), MatchError> {
        self.check(costs.max_cost())?;
        costs.size().require("map", map.size())?;
        let match_strip = match self.adds_in_bytes(costs.max_cost()) {
            true => strip::match_strip::<u8>,
            false => strip::match_strip::<u16>,
        };
        for_each_strip(map, self.strip_rows, costs.search().threads, |strip| {
            match_strip(self, costs, strip)
        });
        Ok(())
    }

    fn memory(&self, size: Size, range: DisparityRange, max_cost: u16) -> Memory {
        Memory::per_thread(match self.adds_in_bytes(max_cost) {
            true => strip::bytes::<u8>(self, size, range),
            false => strip::bytes::<u16>(self, size, range),
        })
    }

    fn check(&self, max_cost: u16) -> Result<(), MatchError> {
        InvalidOption::check("Sgm::small_change.weight", self.small_change.weight, 0.0..=f32::MAX)?;
        InvalidOption::check("Sgm::large_change.weight", self.large_change.weight, 0.0..=f32::MAX)?;
        InvalidOption::check(
            "Sgm::small_change.edge",
            self.small_change.edge,
            0.1..=f32::INFINITY,
        )?;
        InvalidOption::check(
            "Sgm::large_change.edge",
            self.large_change.edge,
            0.1..=f32::INFINITY,
        )?;
        InvalidOption::check("Sgm::strip_rows", self.strip_rows, 1..=usize::MAX)?;
        InvalidOption::check("Sgm::block_rows", self.block_rows, 1..=usize::MAX)?;
        let worst_path = u64::from(max_cost) + u64::from(self.penalties(0, max_cost)[1]);
        let (actual, limit) = (self.paths.count() as u64 * worst_path, u64::from(u16::MAX - 1));
        if actual > limit {
            return Err(MatchError::SumOverflow { limit, actual });
        }
        Ok(())
    }
}
