//! What optimisers see of a cost: rows on demand, in either width, with masks applied.

use std::any::Any;
use std::fmt;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::{Aligned, level};
use stereo_core::{DisparityRange, Size};

use crate::{CostError, CostRow, CostValue, MatchingCost, Search};

/// The costs of every pixel at every level. Rows are computed when read, and never stored.
///
/// Where either pixel is masked or out of view, the cost is half of [`Self::max_cost`]: about
/// that of a chance match, so it neither draws a neighbour's disparity nor repels it.
#[derive(Clone, Copy)]
pub struct CostVolume<'a> {
    cost: &'a dyn Source,
    search: Search<'a>,
    max_cost: u16,
}

impl<'a> CostVolume<'a> {
    /// The volume of `cost` over `search`.
    ///
    /// # Errors
    /// If the cost's options are not valid.
    pub fn new(cost: &'a impl MatchingCost, search: Search<'a>) -> Result<Self, CostError> {
        cost.check()?;
        Ok(Self::of_checked(cost, search))
    }

    pub(crate) fn of_checked(cost: &'a impl MatchingCost, search: Search<'a>) -> Self {
        Self { cost, search, max_cost: cost.max_cost().into() }
    }

    /// The job that the costs are for.
    pub fn search(&self) -> Search<'a> {
        self.search
    }

    /// The size of the images.
    pub fn size(&self) -> Size {
        self.search.pair.size()
    }

    /// The disparities that the levels stand for.
    pub fn range(&self) -> DisparityRange {
        self.search.range
    }

    /// No cost is above this.
    pub fn max_cost(&self) -> u16 {
        self.max_cost
    }

    /// A reader for one thread.
    pub fn reader(&self) -> CostReader<'a> {
        let usable = std::array::from_fn(|_| vec![true; self.size().width]);
        CostReader { volume: *self, fill: self.cost.open(self.search), usable }
    }
}

impl fmt::Debug for CostVolume<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CostVolume({} x {})", self.size(), self.range())
    }
}

/// Computes the rows of a [`CostVolume`]: in any order, and fastest from top to bottom.
pub struct CostReader<'a> {
    volume: CostVolume<'a>,
    fill: AnyFiller<'a>,
    usable: [Vec<bool>; 2],
}

impl CostReader<'_> {
    /// Reshapes `row` and fills it with the costs of image row `y`. A cost that is too large for
    /// `V` saturates.
    ///
    /// # Panics
    /// If `y` is outside the image.
    pub fn read<V: CostValue>(&mut self, y: usize, row: &mut CostRow<V>) {
        let (size, pair) = (self.volume.size(), self.volume.search.pair);
        assert!(y < size.height, "row {y} of a {size} image");
        row.reshape(size.width, self.volume.range());
        (self.fill)(y, row);

        let neutral = V::saturating_from(self.volume.max_cost / 2);
        let mut has_gaps = false;
        for (image, usable) in [pair.left(), pair.right()].into_iter().zip(&mut self.usable) {
            has_gaps |= image.may_have_gaps() && !image.usable_row(y, usable);
        }
        dispatch!(level(), simd => {
            fill_out_of_view(simd, row, neutral);
            if has_gaps {
                fill_unusable(simd, row, &self.usable, neutral);
            }
        });
    }
}

impl fmt::Debug for CostReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CostReader").field(&self.volume).finish()
    }
}

#[simd]
fn fill_out_of_view<S: Simd, V: CostValue>(_: S, row: &mut CostRow<V>, neutral: V) {
    let clamp = |x: isize| x.clamp(0, row.width() as isize) as usize;
    let left_edge = 0..clamp(row.range().max() as isize);
    let right_edge = clamp(row.width() as isize + row.range().min() as isize)..row.width();
    for x in left_edge {
        let end = row.levels_in_view(x).end;
        row.pixel_mut(x)[end..].fill(neutral);
    }
    for x in right_edge {
        let start = row.levels_in_view(x).start;
        row.pixel_mut(x)[..start].fill(neutral);
    }
}

#[simd]
fn fill_unusable<S: Simd, V: CostValue>(
    simd: S,
    row: &mut CostRow<V>,
    [left, right]: &[Vec<bool>; 2],
    neutral: V,
) {
    let (stride, lanes) = (row.stride(), V::Native::<S>::LEN);
    let gaps: Vec<V> = right.iter().map(|&usable| V::from(!usable)).collect();
    let mut partners = Aligned::default();
    row.order_by_level(&gaps, &mut partners);

    // Masks are mostly borders, so most pixels have no gap among their partners and are skipped.
    let mut gaps = (0..partners.len()).filter(|&at| partners[at] != V::default()).peekable();
    let pixels = row.padded_mut().rchunks_exact_mut(stride).zip(left.iter().rev());
    for (first, (costs, &usable)) in pixels.enumerate() {
        gaps.next_if(|&gap| gap < first);
        if !usable {
            costs.fill(neutral);
        } else if gaps.peek().is_some_and(|&gap| gap < first + stride) {
            for (costs, gaps) in
                costs.chunks_exact_mut(lanes).zip(partners[first..].chunks_exact(lanes))
            {
                let is_usable = V::Native::<S>::from_slice(simd, gaps).simd_eq(V::default());
                let old = V::Native::<S>::from_slice(simd, costs);
                is_usable.select(old, V::Native::<S>::splat(simd, neutral)).store_slice(costs);
            }
        }
    }
}

/// Fills a `CostRow<u8>` or a `CostRow<u16>`.
type AnyFiller<'a> = Box<dyn FnMut(usize, &mut dyn Any) + 'a>;

/// A [`MatchingCost`] with its value type hidden.
trait Source: Sync {
    fn open<'a>(&'a self, search: Search<'a>) -> AnyFiller<'a>;
}

impl<C: MatchingCost> Source for C {
    fn open<'a>(&'a self, search: Search<'a>) -> AnyFiller<'a> {
        let mut fill = self.rows(search);
        let mut own = search.workspace.lend::<Unconverted<C::Value>>();
        Box::new(move |y, row| {
            if let Some(row) = row.downcast_mut() {
                return fill(y, row);
            }
            own.0.reshape(search.pair.size().width, search.range);
            fill(y, &mut own.0);
            if let Some(row) = row.downcast_mut::<CostRow<u16>>() {
                dispatch!(level(), simd => convert(simd, &own.0, row));
            } else if let Some(row) = row.downcast_mut::<CostRow<u8>>() {
                dispatch!(level(), simd => convert(simd, &own.0, row));
            }
        })
    }
}

/// A row in the cost's own type. It has a type of its own so that, being mostly unused, it does
/// not take another borrower's buffer out of the workspace.
#[derive(Default)]
struct Unconverted<V>(CostRow<V>);

#[simd]
fn convert<S: Simd, A: CostValue, B: CostValue>(_: S, from: &CostRow<A>, to: &mut CostRow<B>) {
    // Rows of equal stride convert as one long run.
    let (from_run, to_run) = match from.stride() == to.stride() {
        true => (from.padded().len(), from.padded().len()),
        false => (from.stride(), to.stride()),
    };
    for (from, to) in
        from.padded().chunks_exact(from_run).zip(to.padded_mut().chunks_exact_mut(to_run))
    {
        for (to, &from) in to.iter_mut().zip(from) {
            *to = B::saturating_from(from.into());
        }
    }
}
