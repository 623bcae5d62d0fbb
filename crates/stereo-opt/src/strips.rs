//! Shares the rows of a map among threads.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use stereo_core::DisparityMap;

/// Consecutive rows of a map, for one thread to write.
#[derive(Debug)]
pub struct Strip<'a> {
    rows: Range<usize>,
    width: usize,
    values: &'a mut [f32],
    confidences: &'a mut [u8],
}

impl<'a> Strip<'a> {
    /// Splits a map into these ranges of rows, which must ascend without overlap.
    pub(crate) fn split(
        map: &'a mut DisparityMap,
        ranges: impl Iterator<Item = Range<usize>>,
    ) -> Vec<Self> {
        fn take<'a, T>(rest: &mut &'a mut [T], skip: usize, len: usize) -> &'a mut [T] {
            let (taken, after) = std::mem::take(rest)[skip..].split_at_mut(len);
            *rest = after;
            taken
        }
        let width = map.size().width;
        let (mut values, mut confidences) = map.slices_mut();
        let mut done = 0;
        ranges
            .map(|rows| {
                let (skip, len) = ((rows.start - done) * width, rows.len() * width);
                done = rows.end;
                Self {
                    rows,
                    width,
                    values: take(&mut values, skip, len),
                    confidences: take(&mut confidences, skip, len),
                }
            })
            .collect()
    }

    /// The rows of the map that it covers.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// The disparities and confidences of map row `y`.
    ///
    /// # Panics
    /// If `y` is not one of [`Self::rows`].
    pub fn row_mut(&mut self, y: usize) -> (&mut [f32], &mut [u8]) {
        let start = (y - self.rows.start) * self.width;
        (&mut self.values[start..][..self.width], &mut self.confidences[start..][..self.width])
    }

    /// Each row's index in the map, its disparities and its confidences.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = (usize, &mut [f32], &mut [u8])> {
        let planes = self
            .values
            .chunks_exact_mut(self.width)
            .zip(self.confidences.chunks_exact_mut(self.width));
        self.rows.clone().zip(planes).map(|(y, (values, confidences))| (y, values, confidences))
    }
}

/// Runs `work` on strips of at most `max_rows` rows, on at most `threads` threads at once.
///
/// The strips depend on the map's height alone, so results do not depend on the thread count.
pub fn for_each_strip(
    map: &mut DisparityMap,
    max_rows: usize,
    threads: usize,
    work: impl Fn(Strip<'_>) + Sync,
) {
    let height = map.size().height;
    in_parallel(Strip::split(map, divide(height, max_rows)), threads, work);
}

/// Divides rows into nearly equal ranges, whose number suits 2 and 4 threads.
pub(crate) fn divide(height: usize, max_rows: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let count = match height.div_ceil(max_rows.max(1)) {
        few @ 0..=2 => few,
        many => many.next_multiple_of(4).min(height),
    };
    (0..count).map(move |strip| height * strip / count..height * (strip + 1) / count)
}

/// A parallel `map` that has at most `threads` jobs under way, as each holds buffers.
/// The results are in no particular order.
pub(crate) fn in_parallel<T: Send, R: Send>(
    jobs: Vec<T>,
    threads: usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let workers = threads.max(1).min(jobs.len());
    let queue = Mutex::new(jobs.into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    (0..workers)
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(|_| std::iter::from_fn(next).map(&work))
        .collect()
}
