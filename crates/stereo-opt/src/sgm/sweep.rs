//! The inner loops: they advance paths through one row.

use std::marker::PhantomData;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::PixelRows;
use stereo_core::simd::{Aligned, level, vector_at};
use stereo_core::with_vector_count;
use stereo_cost::{CostRow, CostValue};

use super::Sgm;
use super::path::{Lines, Path, START, measure_steps};
use crate::registers::{
    Registers, Vector, both_minima, load, padding_mask, shift_in, store, vector_count,
};

/// `[P1, P2]` for each step of intensity, each repeated to fill 32 bits: a processor can spread
/// that over a vector as it loads it, which it cannot do with a byte.
type Penalties = [[u32; 2]; 256];

/// What becomes of the costs of some paths.
pub(super) enum Sums<'a, V> {
    None,
    Start(&'a mut CostRow<V>),
    Add(&'a mut CostRow<V>),
}

/// The same for one path, as a constant parameter so that each gets a loop of its own.
const DISCARD: u8 = 0;
const START_SUMS: u8 = 1;
const ADD_TO_SUMS: u8 = 2;

pub(super) struct Sweeper<'a, V> {
    guide: PixelRows<'a>,
    penalties: Penalties,
    /// The step of intensity before each pixel of the row, and after the last.
    steps: Aligned<u8>,
    value: PhantomData<V>,
}

impl<'a, V: CostValue> Sweeper<'a, V> {
    pub(super) fn new(guide: PixelRows<'a>, sgm: &Sgm, max_cost: u16) -> Self {
        let repeat = u32::MAX / u32::from(V::MAX.into());
        let penalties = std::array::from_fn(|step| match step as u8 {
            START => [0; 2],
            step => sgm.penalties(step, max_cost).map(|penalty| penalty * repeat),
        });
        Self { guide, penalties, steps: Aligned::default(), value: PhantomData }
    }

    /// Advances paths from other rows into row `y`.
    pub(super) fn across(
        &mut self,
        y: usize,
        costs: &CostRow<V>,
        paths: &mut [Path<V>],
        mut sums: Sums<'_, V>,
    ) {
        self.guide.seek(y);
        let penalties = &self.penalties;
        for (index, path) in paths.iter_mut().enumerate() {
            for lines in path.enter_row(&self.guide) {
                dispatch!(level(), simd => with_vector_count!(vector_count(simd, costs), N => match &mut sums {
                    Sums::None => sweep_across::<_, V, N, DISCARD>(simd, costs, lines, penalties, &mut []),
                    Sums::Start(sums) if index == 0 => {
                        sweep_across::<_, V, N, START_SUMS>(simd, costs, lines, penalties, sums.padded_mut());
                    }
                    Sums::Start(sums) | Sums::Add(sums) => {
                        sweep_across::<_, V, N, ADD_TO_SUMS>(simd, costs, lines, penalties, sums.padded_mut());
                    }
                }));
            }
        }
    }

    /// Adds the two paths along row `y` to the sums.
    pub(super) fn along(&mut self, y: usize, costs: &CostRow<V>, sums: &mut CostRow<V>) {
        self.guide.seek(y);
        self.steps.resize(costs.width() + 1);
        self.steps[costs.width()] = START;
        measure_steps(&self.guide, (0, 1), &mut self.steps[..costs.width()]);
        dispatch!(level(), simd => with_vector_count!(vector_count(simd, costs), N => {
            sweep_along::<_, V, N>(simd, costs, &self.steps, &self.penalties, sums.padded_mut());
        }));
    }
}

#[simd]
fn sweep_across<S: Simd, V: CostValue, const N: usize, const USE: u8>(
    simd: S,
    row: &CostRow<V>,
    lines: Lines<'_, V>,
    penalties: &Penalties,
    sums: &mut [V],
) {
    let (padding, count) = (padding_mask(simd, row), vector_count(simd, row));
    let mut path = Registers::<_, N>::new(padding, count);
    let stride = path.len() * Vector::<S, V>::LEN;
    let pixels = row.padded()[lines.column * stride..].chunks_exact(stride);
    let mut sums =
        sums.get_mut(lines.column * stride..).unwrap_or_default().chunks_exact_mut(stride);
    let states = lines.costs.chunks_exact_mut(stride).zip(lines.minima);

    for ((costs, &step), (stored, minimum)) in pixels.zip(lines.steps).zip(states) {
        load(simd, &mut path, stored);
        let [small, large] = &penalties[usize::from(step)];
        allow_small_change::<S, V>(simd, &mut path, Some(stored), small);
        *minimum = add_costs::<S, V>(
            simd,
            &mut path,
            Vector::<S, V>::splat(simd, *minimum),
            large,
            costs,
            padding,
        )
        .reduce_min();
        store(&path, stored);
        match sums.next() {
            Some(sums) if USE == START_SUMS => store(&path, sums),
            Some(sums) if USE == ADD_TO_SUMS => add(simd, &path, sums),
            _ => {}
        }
    }
}

/// A path must wait for its minimum at every pixel. So both directions share one loop and one
/// reduction, and the loop ends with the part of the next step that does not need the minimum.
#[simd]
fn sweep_along<S: Simd, V: CostValue, const N: usize>(
    simd: S,
    row: &CostRow<V>,
    steps: &[u8],
    penalties: &Penalties,
    sums: &mut [V],
) {
    let (padding, count) = (padding_mask(simd, row), vector_count(simd, row));
    let mut rightward = Registers::<_, N>::new(padding, count);
    let mut leftward = Registers::<_, N>::new(padding, count);
    let mut minima = [padding; 2];
    let (width, stride) = (row.width(), rightward.len() * Vector::<S, V>::LEN);
    let (costs, sums, steps) =
        (&row.padded()[..width * stride], &mut sums[..width * stride], &steps[..=width]);
    let penalties = |x: usize| &penalties[usize::from(steps[x])];

    for x in 0..width {
        let mirror = width - 1 - x;
        let (here, there) = (x * stride..(x + 1) * stride, mirror * stride..(mirror + 1) * stride);
        let a = add_costs::<S, V>(
            simd,
            &mut rightward,
            minima[0],
            &penalties(x)[1],
            &costs[here.clone()],
            padding,
        );
        let b = add_costs::<S, V>(
            simd,
            &mut leftward,
            minima[1],
            &penalties(mirror + 1)[1],
            &costs[there.clone()],
            padding,
        );
        minima = both_minima::<S, V>(simd, a, b);
        add(simd, &rightward, &mut sums[here]);
        add(simd, &leftward, &mut sums[there]);
        allow_small_change::<S, V>(simd, &mut rightward, None, &penalties(x + 1)[0]);
        allow_small_change::<S, V>(simd, &mut leftward, None, &penalties(mirror)[0]);
    }
}

#[inline(always)]
fn add<S: Simd, T: SimdInt<S>>(simd: S, path: &[T], sums: &mut [T::Element]) {
    for (&path, sums) in path.iter().zip(sums.chunks_exact_mut(T::LEN)) {
        path.saturating_add(T::from_slice(simd, sums)).store_slice(sums);
    }
}

/// Lets each level of a path take a neighbouring level's cost plus `P1`. If the path is also
/// `stored`, the neighbours are loaded from there, which is cheaper than shuffling.
#[inline(always)]
fn allow_small_change<S: Simd, V: CostValue>(
    simd: S,
    path: &mut [Vector<S, V>],
    stored: Option<&[V]>,
    small: &u32,
) {
    let (lanes, last, worst) =
        (Vector::<S, V>::LEN, path.len() - 1, Vector::<S, V>::splat(simd, V::MAX));
    let small = V::from_bytes(S::u32s::splat(simd, *small).bitcast());
    let mut below = shift_in(worst, path[0]);
    for index in 0..last {
        let (here, next) = (path[index], (index + 1) * lanes);
        let (above, next_below) = match stored {
            Some(stored) => {
                (vector_at(simd, stored, next - lanes + 1), vector_at(simd, stored, next - 1))
            }
            None => (here.slide::<1>(path[index + 1]), shift_in(here, path[index + 1])),
        };
        path[index] = here.min(below.min(above).saturating_add(small));
        below = next_below;
    }
    path[last] = path[last].min(below.min(path[last].slide::<1>(worst)).saturating_add(small));
}

/// Completes a path's step: takes off the last pixel's minimum, allows any change for `P2`, and
/// adds this pixel's costs. Returns the least of the result in each lane.
#[inline(always)]
fn add_costs<S: Simd, V: CostValue>(
    simd: S,
    path: &mut [Vector<S, V>],
    minimum: Vector<S, V>,
    large: &u32,
    costs: &[V],
    padding: Vector<S, V>,
) -> Vector<S, V> {
    let (lanes, last) = (Vector::<S, V>::LEN, path.len() - 1);
    let large = V::from_bytes(S::u32s::splat(simd, *large).bitcast());
    let last_costs = padding | vector_at::<S, Vector<S, V>>(simd, costs, last * lanes);
    path[last] = (path[last] - minimum).min(large).saturating_add(last_costs);
    let mut lowest = path[last];
    for (path, costs) in path[..last].iter_mut().zip(costs.chunks_exact(lanes)) {
        *path =
            (*path - minimum).min(large).saturating_add(Vector::<S, V>::from_slice(simd, costs));
        lowest = lowest.min(*path);
    }
    lowest
}
