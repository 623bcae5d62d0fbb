//! The state of one path direction as it advances through a strip.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use stereo_core::simd::{Aligned, level};
use stereo_core::{GREY_LEVEL, RowWindow};
use stereo_cost::{CostRow, CostValue};

/// The `(dy, dx)` from a pixel's predecessor to the pixel.
pub(super) type Direction = (isize, isize);

/// The step that stands for "no predecessor". Its penalties are zero, which makes the path cost
/// equal to the matching cost, so the start of a path needs no special case.
pub(super) const START: u8 = u8::MAX;

/// The latest costs on every line that runs in one direction from row to row.
///
/// A line keeps its slot as it slants across the image, so each step is done in place.
#[derive(Default)]
pub(super) struct Path<V> {
    direction: Direction,
    rows_done: usize,
    /// Each slot's costs, and the least of them.
    costs: Aligned<V>,
    minima: Vec<V>,
    /// For each pixel of this row, the step of intensity from its predecessor.
    steps: Aligned<u8>,
}

/// A path's lines through some neighbouring pixels of a row.
pub(super) struct Lines<'a, V> {
    /// The first pixel.
    pub(super) column: usize,
    pub(super) costs: &'a mut [V],
    pub(super) minima: &'a mut [V],
    pub(super) steps: &'a [u8],
}

impl<V: CostValue> Path<V> {
    /// Forgets the past, ready for rows shaped like `row`.
    pub(super) fn restart(&mut self, direction: Direction, row: &CostRow<V>) {
        (self.direction, self.rows_done) = (direction, 0);
        let slots = direction.0.unsigned_abs() * row.width();
        self.costs.resize(slots * row.stride());
        self.minima.resize(slots, V::default());
        self.steps.resize(row.width());
    }

    /// Moves on to the row at the centre of `guide`, and returns its lines. They come in two
    /// pieces as the slots wrap round; for a vertical path the first is the whole row.
    pub(super) fn enter_row(&mut self, guide: &RowWindow<i16>) -> [Lines<'_, V>; 2] {
        let ((dy, dx), width) = (self.direction, self.steps.len());
        // A path that skips a row is two interleaved paths.
        let (moves, bank) =
            (self.rows_done / dy.unsigned_abs(), self.rows_done % dy.unsigned_abs());
        self.rows_done += 1;
        if moves == 0 {
            self.steps.fill(START);
        } else {
            measure_steps(guide, self.direction, &mut self.steps);
        }

        let first_slot = (-dx * moves as isize).rem_euclid(width as isize) as usize;
        let stride = self.costs.len() / self.minima.len();
        let costs =
            self.costs[bank * width * stride..][..width * stride].split_at_mut(first_slot * stride);
        let minima = self.minima[bank * width..][..width].split_at_mut(first_slot);
        let steps = self.steps.split_at(width - first_slot);
        [
            Lines { column: 0, costs: costs.1, minima: minima.1, steps: steps.0 },
            Lines { column: width - first_slot, costs: costs.0, minima: minima.0, steps: steps.1 },
        ]
    }
}

/// Writes each pixel's step of intensity from its predecessor, or [`START`] if that is beyond the
/// side of the image.
pub(super) fn measure_steps(guide: &RowWindow<i16>, (dy, dx): Direction, steps: &mut [u8]) {
    steps.fill(0);
    for plane in 0..guide.planes() {
        let (here, before) = (guide.at(plane, 0, 0), guide.at(plane, -dy, -dx));
        dispatch!(level(), simd => raise_steps(simd, here, before, steps));
    }
    let (width, outside) = (steps.len(), dx.unsigned_abs().min(steps.len()));
    steps[if dx > 0 { 0..outside } else { width - outside..width }].fill(START);
}

#[simd]
fn raise_steps<S: Simd>(_: S, here: &[i16], before: &[i16], steps: &mut [u8]) {
    for ((step, here), before) in steps.iter_mut().zip(here).zip(before) {
        let levels = ((here - before).abs() >> GREY_LEVEL.ilog2()).min(i16::from(START - 1));
        *step = (*step).max(levels as u8);
    }
}
