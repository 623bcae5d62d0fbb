//! The engine that runs a cost, an optimiser and refinement steps.

mod estimate;
mod pipeline;
mod presets;
mod region;

use std::fmt;
use std::ops::{RangeFull, RangeInclusive};

use stereo_core::{
    CoreError, DisparityMap, DisparityRange, Memory, Region, Size, StereoPair, Workspace,
};
use stereo_cost::MatchingCost;

pub use self::estimate::estimate_range;
use self::pipeline::Pipeline;
use crate::{MatchError, Optimizer, Refinement};

/// The disparities for a [`Matcher`] to search: `0..=127`, a [`DisparityRange`], or `..` to have
/// them [estimated](estimate_range) for each pair.
pub trait IntoRange {
    /// The range, or `None` to estimate it.
    ///
    /// # Errors
    /// As [`DisparityRange::new`].
    fn into_range(self) -> Result<Option<DisparityRange>, CoreError>;
}

impl IntoRange for RangeInclusive<i32> {
    fn into_range(self) -> Result<Option<DisparityRange>, CoreError> {
        self.try_into().map(Some)
    }
}

impl IntoRange for DisparityRange {
    fn into_range(self) -> Result<Option<DisparityRange>, CoreError> {
        Ok(Some(self))
    }
}

impl IntoRange for RangeFull {
    fn into_range(self) -> Result<Option<DisparityRange>, CoreError> {
        Ok(None)
    }
}

impl<R: IntoRange> IntoRange for Option<R> {
    fn into_range(self) -> Result<Option<DisparityRange>, CoreError> {
        self.map_or(Ok(None), R::into_range)
    }
}

/// Computes disparity maps, and keeps its buffers from one pair to the next.
///
/// Start from a preset, [`Self::fast`] or [`Self::balanced`], or from parts with [`Self::new`].
/// The default is `balanced(..)`.
///
/// ```
/// use stereo_core::DisparityMap;
/// use stereo_opt::Matcher;
/// # let frame = ndarray::Array2::<u8>::zeros((48, 64));
/// # let video = [stereo_core::StereoPair::new(&frame, &frame)?];
///
/// let mut matcher = Matcher::fast(0..=127)?;
/// let mut map = DisparityMap::default();
/// for pair in &video {
///     matcher.compute_into(pair, &mut map)?; // no large allocation after the first frame
/// }
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
pub struct Matcher {
    pipeline: Pipeline,
    range: Option<DisparityRange>,
    region: Option<Region>,
    memory_budget: usize,
    workspace: Workspace,
    /// What the workspace's buffers are sized for.
    last_job: Option<(Size, DisparityRange, usize)>,
    /// The map of the area around a region.
    cropped: DisparityMap,
}

impl Matcher {
    /// The memory budget of a new matcher: 2 GB.
    pub const DEFAULT_MEMORY_BUDGET: usize = 2_000_000_000;

    /// A matcher of these parts, followed by the steps that [`Self::fast`] lists.
    ///
    /// ```
    /// use stereo_cost::Census;
    /// use stereo_opt::refine::{LeftRightCheck, UniquenessCheck};
    /// use stereo_opt::{Matcher, Sgm};
    ///
    /// let matcher = Matcher::new(Census::default(), Sgm::default(), -8..=63)?
    ///     .without_refinement()
    ///     .then(UniquenessCheck::default())?
    ///     .then(LeftRightCheck::default())?;
    /// # Ok::<(), stereo_opt::MatchError>(())
    /// ```
    ///
    /// # Errors
    /// If the range or an option is not valid, or the optimiser cannot take this cost.
    pub fn new(
        cost: impl MatchingCost + 'static,
        optimizer: impl Optimizer + 'static,
        range: impl IntoRange,
    ) -> Result<Self, MatchError> {
        let matcher = Self {
            pipeline: Pipeline::new(cost, optimizer)?,
            range: range.into_range()?,
            region: None,
            memory_budget: Self::DEFAULT_MEMORY_BUDGET,
            workspace: Workspace::default(),
            last_job: None,
            cropped: DisparityMap::default(),
        };
        matcher.with_standard_checks()
    }

    /// Adds a refinement step after the present ones.
    ///
    /// # Errors
    /// If one of its options is not valid.
    pub fn then(mut self, step: impl Refinement + 'static) -> Result<Self, MatchError> {
        step.check()?;
        self.pipeline.steps.push(Box::new(step));
        Ok(self)
    }

    /// Removes every refinement step. Masked pixels and partners still never match.
    pub fn without_refinement(mut self) -> Self {
        self.pipeline.steps.clear();
        self
    }

    /// Limits the work to a region of interest. Maps keep the pair's size, and are
    /// [masked](stereo_core::Hole::Masked) outside the region.
    pub fn with_region(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Sets the most memory, in bytes, that a call may use, its result included. To stay within
    /// it a matcher uses fewer threads, which does not change the result, or else refuses.
    pub fn with_memory_budget(self, bytes: usize) -> Self {
        Self { memory_budget: bytes, ..self }
    }

    /// The range that it searches, or `None` if it estimates one for each pair.
    pub fn range(&self) -> Option<DisparityRange> {
        self.range
    }

    /// The most memory, in bytes, that matching a pair of this size takes in the current thread
    /// pool, the result included and the images not. With no range set, it is for the widest that
    /// could be estimated.
    ///
    /// # Errors
    /// If the matcher would refuse that size at that range.
    pub fn memory(&self, size: Size) -> Result<usize, MatchError> {
        let range = self.range.unwrap_or_else(|| estimate::widest(size));
        let (memory, threads) = self.plan(size.checked()?, range, self.region)?;
        Ok(memory.total(threads))
    }

    /// The left view's disparities.
    ///
    /// # Errors
    /// If the job does not fit the memory budget, the region is not inside the pair, or no range
    /// was set and none can be estimated. The matcher can still be used afterwards.
    pub fn compute(&mut self, pair: &StereoPair<'_>) -> Result<DisparityMap, MatchError> {
        let mut map = DisparityMap::default();
        self.compute_into(pair, &mut map)?;
        Ok(map)
    }

    /// As [`Self::compute`], into a map of any size whose memory is reused. While the size and the
    /// range stay the same, it allocates only some rows of pixels for each thread.
    ///
    /// # Errors
    /// As [`Self::compute`]. Those errors leave the map unchanged.
    pub fn compute_into(
        &mut self,
        pair: &StereoPair<'_>,
        map: &mut DisparityMap,
    ) -> Result<(), MatchError> {
        self.run(pair, self.region, map)
    }

    /// The right view's disparities. A region of interest is taken to be in the right image.
    ///
    /// # Errors
    /// As [`Self::compute`].
    pub fn compute_right(&mut self, pair: &StereoPair<'_>) -> Result<DisparityMap, MatchError> {
        let size = pair.size();
        let region = self.region.map(|region| region.inside(size)).transpose()?;
        let mirrored =
            region.map(|region| Region { x: size.width - region.columns().end, ..region });
        let mut map = DisparityMap::default();
        self.run(&pair.mirrored(), mirrored, &mut map)?;
        map.mirror();
        Ok(map)
    }

    fn run(
        &mut self,
        pair: &StereoPair<'_>,
        region: Option<Region>,
        map: &mut DisparityMap,
    ) -> Result<(), MatchError> {
        let size = pair.size();
        // Entering the pool once keeps its threads awake from one step to the next.
        rayon::scope(|_| {
            let range = match self.range {
                Some(range) => range,
                None => {
                    // A job that fits at no range is refused before anything is allocated.
                    self.plan(size, DisparityRange::default(), region)?;
                    estimate_range(pair)?
                }
            };
            let (_, threads) = self.plan(size, range, region)?;
            let area = region.map(|region| region::area_around(region, size, range)).transpose()?;
            let job = (area.map_or(size, Region::size), range, threads);
            if self.last_job.replace(job) != Some(job) {
                (self.workspace, self.cropped) = Default::default();
            }
            let Some((region, area)) = region.zip(area) else {
                return self.pipeline.run(pair, range, &self.workspace, threads, map);
            };
            self.pipeline.run(
                &pair.crop(area)?,
                range,
                &self.workspace,
                threads,
                &mut self.cropped,
            )?;
            map.prepare(size, range)?;
            region::paste(&self.cropped, area, region, map);
            Ok(())
        })
    }

    /// What a job needs, and how many threads the budget allows it.
    fn plan(
        &self,
        size: Size,
        range: DisparityRange,
        region: Option<Region>,
    ) -> Result<(Memory, usize), MatchError> {
        let map = |size: Size| Memory::shared(size.pixels() * DisparityMap::BYTES_PER_PIXEL);
        let estimation =
            if self.range.is_none() { estimate::memory(size)? } else { Memory::default() };
        let memory = estimation
            + match region {
                None => map(size) + self.pipeline.memory(size, range),
                Some(region) => {
                    let area = region::area_around(region, size, range)?.size();
                    map(size) + map(area) + self.pipeline.memory(area, range)
                }
            };
        let budget = self.memory_budget;
        match (1..=rayon::current_num_threads()).rfind(|&threads| memory.total(threads) <= budget) {
            Some(threads) => Ok((memory, threads)),
            None => Err(MatchError::OverBudget { needed: memory.total(1), budget }),
        }
    }
}

impl fmt::Debug for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Matcher")
            .field("range", &self.range)
            .field("region", &self.region)
            .field("memory_budget", &self.memory_budget)
            .finish_non_exhaustive()
    }
}
