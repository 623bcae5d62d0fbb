//! The inner loop: advances paths through one row.
//!
//! A path along the row must wait for its own minimum at every pixel. The paths from other rows
//! and the choice of winners share its loop, and fill that wait.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::PixelRows;
use stereo_core::simd::level;
use stereo_cost::{CostRow, CostValue};

use super::path::{Path, measure_steps};
use crate::Winners;
use crate::registers::{
    Registers, Vector, load, padding_mask, store, vector_count, with_vector_count,
};

/// `[P1, P2]` for each step of intensity.
type Penalties<V> = [[V; 2]; 256];

/// What a sweep through a row does, besides advancing the paths from other rows.
pub(super) enum Pass<'a, V> {
    /// Nothing.
    WarmUp,
    /// Adds the path from the left, and starts the sums.
    Rightward(&'a mut CostRow<V>),
    /// Adds the path from the right, completes the sums, and writes disparities and confidences.
    Leftward(&'a mut CostRow<V>, (&'a mut [f32], &'a mut [u8])),
}

const WARM_UP: u8 = 0;
const RIGHTWARD: u8 = 1;
const LEFTWARD: u8 = 2;

pub(super) struct Sweeper<'a, V> {
    guide: PixelRows<'a>,
    penalties: Penalties<V>,
    /// The steps of intensity along the row.
    steps: Vec<u8>,
    winners: Winners<V>,
}

impl<'a, V: CostValue> Sweeper<'a, V> {
    pub(super) fn new(guide: PixelRows<'a>, penalties: Penalties<V>, winners: Winners<V>) -> Self {
        Self { guide, penalties, steps: Vec::new(), winners }
    }

    pub(super) fn sweep(
        &mut self,
        y: usize,
        costs: &CostRow<V>,
        paths: &mut [Path<V>],
        pass: Pass<'_, V>,
    ) {
        self.guide.seek(y);
        paths.iter_mut().for_each(|path| path.enter_row(&self.guide));
        self.steps.resize(costs.width(), 0);
        match pass {
            Pass::WarmUp => self.run::<WARM_UP>(costs, paths, &mut []),
            Pass::Rightward(sums) => {
                measure_steps(&self.guide, (0, 1), &mut self.steps);
                sums.reshape(costs.width(), costs.range());
                self.run::<RIGHTWARD>(costs, paths, sums.padded_mut());
            }
            Pass::Leftward(sums, (values, confidences)) => {
                measure_steps(&self.guide, (0, -1), &mut self.steps);
                self.run::<LEFTWARD>(costs, paths, sums.padded_mut());
                dispatch!(level(), simd => self.winners.finish(simd, costs, values, confidences));
            }
        }
    }

    fn run<const PASS: u8>(&mut self, costs: &CostRow<V>, paths: &mut [Path<V>], sums: &mut [V]) {
        let Self { penalties, steps, winners, .. } = self;
        dispatch!(level(), simd => with_vector_count!(vector_count(simd, costs), N => {
            sweep_row::<_, V, N, PASS>(simd, costs, paths, steps, penalties, sums, winners);
        }));
    }
}

#[simd]
fn sweep_row<S: Simd, V: CostValue, const N: usize, const PASS: u8>(
    simd: S,
    row: &CostRow<V>,
    paths: &mut [Path<V>],
    steps: &[u8],
    penalties: &Penalties<V>,
    sums: &mut [V],
    winners: &mut Winners<V>,
) {
    let zero = Vector::<S, V>::splat(simd, V::default());
    let count = vector_count(simd, row);
    let mut costs = Registers::<_, N>::new(zero, count);
    let mut sum = Registers::<_, N>::new(zero, count);
    let mut along = Registers::<_, N>::new(zero, count);
    let mut across = Registers::<_, N>::new(zero, count);
    let mut along_minimum = V::default();

    let (width, stride, last) = (row.width(), costs.len() * Vector::<S, V>::LEN, costs.len() - 1);
    let (all_costs, steps, padding) = (row.padded(), &steps[..width], padding_mask(simd, row));
    let mut recorder = winners.recorder(row);
    let mut paths: Vec<_> = paths
        .iter_mut()
        .map(|path| {
            (
                &mut path.costs[path.bank * stride..][..width * stride],
                &mut path.minima[path.bank..][..width],
                &path.steps[..width],
                path.shift,
            )
        })
        .collect();

    for index in 0..width {
        let x = if PASS == LEFTWARD { width - 1 - index } else { index };
        let pixel = x * stride..(x + 1) * stride;
        load(simd, &mut costs, &all_costs[pixel.clone()]);
        costs[last] |= padding;

        if PASS != WARM_UP {
            along_minimum =
                advance(simd, &mut along, along_minimum, &costs, penalties[usize::from(steps[x])]);
            if PASS == LEFTWARD {
                load(simd, &mut sum, &sums[pixel.clone()]);
                add(&mut sum, &along);
            } else {
                sum.copy_from_slice(&along);
            }
        }
        for (lines, minima, steps, shift) in &mut paths {
            let slot = if x + *shift < width { x + *shift } else { x + *shift - width };
            let line = &mut lines[slot * stride..(slot + 1) * stride];
            load(simd, &mut across, line);
            minima[slot] =
                advance(simd, &mut across, minima[slot], &costs, penalties[usize::from(steps[x])]);
            store(&across, line);
            add(&mut sum, &across);
        }
        if PASS != WARM_UP {
            store(&sum, &mut sums[pixel.clone()]);
        }
        if PASS == LEFTWARD {
            recorder.record(simd, x, &sum, &sums[pixel]);
        }
    }
}

/// Takes a path's costs from one pixel to the next, and returns their new minimum.
#[inline(always)]
fn advance<S: Simd, V: CostValue>(
    simd: S,
    path: &mut [Vector<S, V>],
    minimum: V,
    costs: &[Vector<S, V>],
    [small, large]: [V; 2],
) -> V {
    let worst = Vector::<S, V>::splat(simd, V::MAX);
    let (mut before, mut lowest) = (worst, worst);
    let costs = &costs[..path.len()];
    for index in 0..path.len() {
        let (here, after) = (path[index], path.get(index + 1).copied().unwrap_or(worst));
        let neighbour = level_below(before, here).min(here.slide::<1>(after));
        let carried = (here.min(neighbour.saturating_add(small)) - minimum).min(large);
        path[index] = costs[index].saturating_add(carried);
        lowest = lowest.min(path[index]);
        before = here;
    }
    lowest.reduce_min()
}

/// `here` moved up a lane, with the last lane of `before` moved in.
#[inline(always)]
fn level_below<S: Simd, T: SimdBase<S>>(before: T, here: T) -> T {
    match T::LEN {
        8 => before.slide::<7>(here),
        16 => before.slide::<15>(here),
        32 => before.slide::<31>(here),
        64 => before.slide::<63>(here),
        lanes => unreachable!("no vector of costs has {lanes} lanes"),
    }
}

#[inline(always)]
fn add<S: Simd, T: SimdInt<S>>(sum: &mut [T], path: &[T]) {
    for (sum, &path) in sum.iter_mut().zip(path) {
        *sum = sum.saturating_add(path);
    }
}
