//! Stated memory against what is allocated. The counts are of the whole process, so this is a
//! program of its own with a single test.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::{Array3, Axis};
use peak_alloc::PeakAlloc;
use stereo_core::{DisparityMap, Region, Size, StereoPair};
use stereo_cost::{AbsoluteDifference, BoxWindow, Census, MatchingCost, Search};
use stereo_eval::{RandomDots, Relief};
use stereo_opt::refine::{SpeckleFilter, SubPixelFit, WeightedMedian};
use stereo_opt::{MatchError, Matcher, Paths, Refinement, Sgm, WinnerTakeAll};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// The most that `work` adds to the heap at any moment.
fn peak_of(work: impl FnOnce()) -> usize {
    let before = ALLOCATOR.current_usage();
    ALLOCATOR.reset_peak_usage();
    work();
    ALLOCATOR.peak_usage().saturating_sub(before)
}

/// Masked colour images, which take the most memory to read.
fn pair(size: Size) -> StereoPair<'static> {
    let dots =
        RandomDots::default().generate(size, Relief::Square { background: 0, square: 6 }).unwrap();
    let [left, right] = [dots.left, dots.right].map(|grey| {
        let mut colour = Array3::<f32>::zeros((size.height, size.width, 3));
        colour.assign(&grey.mapv(f32::from).insert_axis(Axis(2)));
        colour[(size.height - 1, 0, 0)] = f32::NAN;
        colour
    });
    StereoPair::new(left, right).unwrap()
}

fn matchers(size: Size) -> Result<Vec<(&'static str, Matcher)>, MatchError> {
    let sixteen = Sgm { paths: Paths::Sixteen, ..Sgm::default() };
    let whole = Sgm { strip_rows: usize::MAX, block_rows: usize::MAX, ..Sgm::default() };
    let boxed = Census::default().aggregated(BoxWindow::square(9));
    let bare = || {
        Matcher::new(AbsoluteDifference::default(), WinnerTakeAll::default(), 0..=15)
            .map(Matcher::without_refinement)
    };
    let region = Region::new(0..size.height.div_ceil(2), size.width / 2..size.width);
    Ok(vec![
        ("fast", Matcher::fast(0..=63)?),
        ("balanced", Matcher::balanced(0..=63)?),
        ("estimated", Matcher::fast(..)?),
        ("region", Matcher::balanced(0..=63)?.with_region(region)),
        ("sixteen paths", Matcher::new(Census::default(), sixteen, 0..=32)?.without_refinement()),
        ("whole paths", Matcher::new(Census::default(), whole, 0..=32)?.without_refinement()),
        ("box and paths", Matcher::new(boxed, Sgm::default(), 0..=32)?.without_refinement()),
        ("box", Matcher::new(boxed, WinnerTakeAll::default(), 0..=32)?.without_refinement()),
        ("bare", bare()?),
        (
            "all speckles",
            Matcher::new(Census::default(), WinnerTakeAll::default(), 20..=35)?
                .without_refinement()
                .then(SpeckleFilter { max_pixels: 20, max_step: 0.0 })?,
        ),
        ("wide median", bare()?.then(WeightedMedian { spacing: 8, ..WeightedMedian::default() })?),
        ("wide fit", bare()?.then(SubPixelFit { radius: 16, ..SubPixelFit::default() })?),
    ])
}

fn peaks_stay_under_the_stated_memory(size: Size) {
    let pair = pair(size);
    for (name, mut matcher) in matchers(size).unwrap() {
        let stated = matcher.memory(size).unwrap();
        let peak = peak_of(|| {
            let mut map = DisparityMap::default();
            for _ in 0..2 {
                let result = matcher.compute_into(&pair, &mut map);
                assert!(matches!(result, Ok(()) | Err(MatchError::NothingMatches)), "{result:?}");
            }
        });
        assert!(peak <= stated, "{name} at {size}: {peak} bytes, but {stated} stated");
    }
}

/// Counts its calls in a buffer from the workspace.
struct Tally(Arc<AtomicUsize>);

impl Refinement for Tally {
    fn refine(&self, search: Search<'_>, _: &mut DisparityMap) {
        let mut calls = search.workspace.lend::<usize>();
        *calls += 1;
        self.0.store(*calls, Ordering::Relaxed);
    }
}

fn a_second_call_allocates_only_rows_of_pixels() {
    let (pair, calls) = (pair(Size::new(256, 900)), Arc::new(AtomicUsize::new(0)));
    for matcher in [Matcher::fast(0..=255), Matcher::balanced(0..=255)] {
        let mut matcher = matcher.unwrap().then(Tally(calls.clone())).unwrap();
        let mut map = matcher.compute(&pair).unwrap();
        let values = map.values().as_ptr();
        let peak = peak_of(|| matcher.compute_into(&pair, &mut map).unwrap());
        // Under a quarter of the map, so neither it nor more than four rows of costs.
        assert!(peak < pair.size().pixels() * DisparityMap::BYTES_PER_PIXEL / 4, "{peak}");
        // Nor were buffers freed and then allocated again.
        assert_eq!((map.values().as_ptr(), calls.load(Ordering::Relaxed)), (values, 2));
    }
}

fn a_refusal_comes_before_any_large_allocation() {
    let pair = pair(Size::new(300, 200));
    for matcher in [Matcher::balanced(0..=63).unwrap(), Matcher::default()] {
        let mut matcher = matcher.with_memory_budget(500_000);
        let peak = peak_of(|| {
            assert!(matches!(matcher.compute(&pair), Err(MatchError::OverBudget { .. })))
        });
        assert!(peak < 10_000, "{peak}");
    }
}

#[test]
fn matchers_keep_their_word_on_memory() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let (one, three) = (pool(1), pool(3));
    for pool in [&one, &three] {
        pool.broadcast(|_| ());
        for size in [
            Size::new(1, 1),
            Size::new(40, 30),
            Size::new(9, 700),
            Size::new(300, 210),
            Size::new(1300, 20),
        ] {
            pool.install(|| peaks_stay_under_the_stated_memory(size));
        }
    }
    one.install(a_second_call_allocates_only_rows_of_pixels);
    one.install(a_refusal_comes_before_any_large_allocation);
}
