//! Removes small connected regions.
//!
//! Regions are labelled by union-find over runs of pixels, and runs and the links between them
//! are found 64 pixels at a time. Strips are labelled in parallel. A small region that touches a
//! strip's edge may go on beyond it, so the few rows around each seam are then labelled again.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use stereo_core::simd::level;
use stereo_core::{DisparityMap, Hole, InvalidOption, Memory, Reach, RowWindow, Size};
use stereo_cost::Search;

use super::rows::{floats_at, set_bits};
use crate::strips::{divide, in_parallel};
use crate::{MatchError, Refinement, Strip};

const REACH: Reach = Reach::new(1, 1);
/// Keeps the worst case of a huge map near 100 MB however many threads there are.
const MAX_RUNS_AT_ONCE: usize = 6_000_000;

/// Marks as [mismatched](Hole::Mismatched) each small island of similar disparity.
///
/// This is the peak filter of Hirschmüller, "Stereo Processing by Semiglobal Matching and Mutual
/// Information", PAMI 2008, on the four-connected grid.
///
/// ```
/// use stereo_opt::{Matcher, refine::SpeckleFilter};
///
/// let large_things_only = Matcher::fast(0..=63)?.then(SpeckleFilter { max_pixels: 1000, max_step: 1.0 })?;
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct SpeckleFilter {
    /// The largest island that is removed, in pixels, though never more than a sixteenth of the
    /// map. Default 100.
    pub max_pixels: usize,
    /// The largest difference between neighbours of one island, in pixels; at least 0. Default 1.
    pub max_step: f32,
}

impl Default for SpeckleFilter {
    fn default() -> Self {
        Self { max_pixels: 100, max_step: 1.0 }
    }
}

impl SpeckleFilter {
    fn largest(&self, size: Size) -> usize {
        self.max_pixels.min(size.pixels() / 16)
    }

    /// Strips of half this height keep the rows around two seams apart.
    fn tallest_strip(&self, size: Size) -> usize {
        4 * (self.largest(size) + 2)
    }

    /// The most runs in a strip, which is one for each pixel, and how many strips may be labelled
    /// at once.
    fn runs_and_threads(&self, size: Size) -> (usize, usize) {
        let runs = self.tallest_strip(size).min(size.height) * size.width;
        (runs, (MAX_RUNS_AT_ONCE / runs.max(1)).max(2))
    }

    /// Removes the small regions that lie wholly inside the strip. Returns the rows that must be
    /// labelled together to decide the others.
    fn clean(&self, search: Search<'_>, mut strip: Strip<'_>) -> Vec<Range<usize>> {
        let (size, rows) = (search.pair.size(), strip.rows());
        let mut runs = search.workspace.lend::<Runs>();
        dispatch!(level(), simd => runs.label(simd, &mut strip, size.width, self.max_step));

        // The rows whose regions may go on outside, each with the rows that its small ones span.
        let first_and_last = [(rows.start, rows.start > 0), (rows.end - 1, rows.end < size.height)];
        let mut seams = first_and_last.map(|(y, _)| y..y);
        for (side, (y, is_seam)) in first_and_last.into_iter().enumerate() {
            for run in runs.of_row(y - rows.start).filter(|_| is_seam) {
                let root = runs.root(run);
                runs.runs[root].open_sides |= 1 << side;
            }
        }

        let largest = self.largest(size) as u32;
        for (y, values, _) in strip.rows_mut() {
            for run in runs.of_row(y - rows.start) {
                // Parents come before their children, so this parent already points at its root.
                let root = runs.runs[runs.runs[run].parent as usize].parent;
                runs.runs[run].parent = root;
                let (Run { start, len, .. }, region) = (runs.runs[run], runs.runs[root as usize]);
                if region.pixels > largest || values[usize::from(start)].is_nan() {
                    continue;
                }
                if region.open_sides == 0 {
                    values[usize::from(start)..][..usize::from(len)]
                        .fill(Hole::Mismatched.marker());
                }
                for (_, seam) in seams
                    .iter_mut()
                    .enumerate()
                    .filter(|(side, _)| region.open_sides >> side & 1 == 1)
                {
                    *seam = seam.start.min(y)..seam.end.max(y + 1);
                }
            }
        }
        let with_border =
            |seam: Range<usize>| seam.start.saturating_sub(1)..(seam.end + 1).min(size.height);
        seams.into_iter().filter(|seam| !seam.is_empty()).map(with_border).collect()
    }
}

impl Refinement for SpeckleFilter {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        let size = map.size();
        let threads = search.threads.min(self.runs_and_threads(size).1);
        let strip_rows = size.height.div_ceil(threads.max(1)).max(32).min(self.tallest_strip(size));
        let strips = Strip::split(map, divide(size.height, strip_rows));
        let mut seams = in_parallel(strips, threads, |strip| self.clean(search, strip)).concat();

        seams.sort_by_key(|rows| rows.start);
        seams.dedup_by(|next, merged| {
            let overlaps = next.start < merged.end;
            merged.end = if overlaps { merged.end.max(next.end) } else { merged.end };
            overlaps
        });
        in_parallel(Strip::split(map, seams.into_iter()), threads, |strip| {
            self.clean(search, strip)
        });
    }

    fn memory(&self, size: Size) -> Memory {
        let (runs, threads) = self.runs_and_threads(size);
        // The strips cover the map once, and the rows around the seams at most once more.
        let runs = (runs * threads).min(2 * size.pixels());
        Memory::shared(runs * size_of::<Run>())
            + Memory::per_thread(2 * RowWindow::<f32>::bytes(size, 1, REACH))
    }

    fn check(&self) -> Result<(), MatchError> {
        Ok(InvalidOption::check("SpeckleFilter::max_step", self.max_step, 0.0..=f32::MAX)?)
    }
}

/// Neighbours in a row that are all joined, or all holes.
#[derive(Clone, Copy)]
struct Run {
    start: u16,
    len: u16,
    parent: u32,
    /// At a root, the size of the region.
    pixels: u32,
    /// At a root, a bit each for whether the region touches the strip's top and bottom seam.
    open_sides: u8,
}

/// 64 pixels of a row.
#[derive(Clone, Copy, Default)]
struct Word {
    /// A bit for each pixel that starts a run.
    starts: u64,
    /// How many runs start before this word.
    runs_before: usize,
}

impl Word {
    #[inline(always)]
    fn run_at(self, bit: usize) -> usize {
        self.runs_before + (self.starts << (63 - bit)).count_ones() as usize - 1
    }
}

#[derive(Default)]
struct Runs {
    runs: Vec<Run>,
    /// The first run of each row, and then the number of runs.
    row_starts: Vec<usize>,
}

impl Runs {
    fn of_row(&self, row: usize) -> Range<usize> {
        self.row_starts[row]..self.row_starts[row + 1]
    }

    #[simd]
    fn label<S: Simd>(&mut self, simd: S, strip: &mut Strip<'_>, width: usize, max_step: f32) {
        let (rows, size) = (strip.rows(), Size::new(width, strip.rows().len()));
        let mut window = RowWindow::new(size, 1, REACH);
        let mut words = vec![Word::default(); size.padded_width() / 64];
        if self.runs.capacity() < size.pixels() {
            // Room for the worst case, as a vector that doubled could outgrow the stated memory.
            self.runs = Vec::new();
            self.runs.reserve_exact(size.pixels());
        }
        self.runs.clear();
        self.row_starts.clear();
        for y in 0..size.height {
            window.seek(y, |y, planes| {
                planes.for_each(|plane| {
                    plane[..width].copy_from_slice(strip.row_mut(rows.start + y).0)
                })
            });
            let [here, left, above] =
                [(0, 0), (0, -1), (-1, 0)].map(|(dy, dx)| window.at(0, dy, dx).as_chunks::<64>().0);
            self.row_starts.push(self.runs.len());
            let mut linked_before = 0;
            for (index, word) in words.iter_mut().enumerate() {
                let (mut joined, mut linked) = (0, 0);
                for x in (0..64).step_by(S::f32s::LEN) {
                    let (here, left) =
                        (floats_at(simd, &here[index], x), floats_at(simd, &left[index], x));
                    joined |= ((here - left).abs().simd_le(max_step)
                        | (here.is_nan() & left.is_nan()))
                    .to_bitmask()
                        << x;
                    linked |= (here - floats_at(simd, &above[index], x))
                        .abs()
                        .simd_le(max_step)
                        .to_bitmask()
                        << x;
                }
                let inside = u64::MAX >> (64 * (index + 1)).saturating_sub(width);
                let starts = (!joined | u64::from(index == 0)) & inside;
                let upper = std::mem::replace(word, Word { starts, runs_before: self.runs.len() });
                for bit in set_bits(starts) {
                    let (start, parent) = ((index * 64 + bit) as u16, self.runs.len() as u32);
                    self.runs.push(Run { start, len: 0, parent, pixels: 0, open_sides: 0 });
                }
                // A link is news only where the pixel before has none, or is in other runs.
                let repeated = (linked << 1 | linked_before) & !starts & !upper.starts;
                linked_before = linked >> 63;
                for bit in set_bits(if y > 0 { linked & !repeated } else { 0 }) {
                    self.unite(upper.run_at(bit), word.run_at(bit));
                }
            }
            let mut end = width as u16;
            for run in self.runs[self.row_starts[y]..].iter_mut().rev() {
                run.len = std::mem::replace(&mut end, run.start) - run.start;
            }
        }
        self.row_starts.push(self.runs.len());
        // Children come after their parents, so one backward pass totals every tree.
        for index in (0..self.runs.len()).rev() {
            let run = &mut self.runs[index];
            run.pixels += u32::from(run.len);
            let (parent, pixels) = (run.parent as usize, run.pixels);
            self.runs[parent].pixels += if parent == index { 0 } else { pixels };
        }
    }

    #[inline(always)]
    fn root(&mut self, mut run: usize) -> usize {
        while self.runs[run].parent as usize != run {
            let grandparent = self.runs[self.runs[run].parent as usize].parent;
            self.runs[run].parent = grandparent;
            run = grandparent as usize;
        }
        run
    }

    #[inline(always)]
    fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.runs[a.max(b)].parent = a.min(b) as u32;
    }
}
