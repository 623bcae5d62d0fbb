//! The inner loops: they advance paths through one row.

use std::marker::PhantomData;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::PixelRows;
use stereo_core::simd::{Aligned, level};
use stereo_core::with_vector_count;
use stereo_cost::{CostRow, CostValue};

use super::Sgm;
use super::path::{Lines, Path, START, measure_steps};
use super::step::{add_costs, allow_small_change};
use crate::registers::{Registers, Vector, both_minima, load, padding_mask, store, vector_count};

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
        for (index, path) in paths.iter_mut().enumerate() {
            for lines in path.enter_row(&self.guide) {
                match &mut sums {
                    Sums::None => self.advance::<DISCARD>(costs, lines, &mut []),
                    Sums::Start(sums) if index == 0 => {
                        self.advance::<START_SUMS>(costs, lines, sums.padded_mut())
                    }
                    Sums::Start(sums) | Sums::Add(sums) => {
                        self.advance::<ADD_TO_SUMS>(costs, lines, sums.padded_mut())
                    }
                }
            }
        }
    }

    fn advance<const USE: u8>(&self, costs: &CostRow<V>, lines: Lines<'_, V>, sums: &mut [V]) {
        dispatch!(level(), simd => with_vector_count!(vector_count(simd, costs), N => {
            sweep_across::<_, V, N, USE>(simd, costs, lines, &self.penalties, sums);
        }));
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
        let before = Vector::<S, V>::splat(simd, *minimum);
        *minimum = add_costs::<S, V>(simd, &mut path, before, large, costs, padding).reduce_min();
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
        let (from_left, from_right) = (&costs[here.clone()], &costs[there.clone()]);
        let large = [&penalties(x)[1], &penalties(mirror + 1)[1]];
        let a = add_costs::<S, V>(simd, &mut rightward, minima[0], large[0], from_left, padding);
        let b = add_costs::<S, V>(simd, &mut leftward, minima[1], large[1], from_right, padding);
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
