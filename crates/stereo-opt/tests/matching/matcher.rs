//! Reuse, regions, memory budgets and users' own parts.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use ndarray::s;
use stereo_core::{CoreError, DisparityMap, DisparityRange, Memory, Region, Size, View};
use stereo_cost::{
    AbsoluteDifference, BoxWindow, CensusGradient, CostVolume, MatchingCost, RowFiller, Search,
};
use stereo_eval::Relief;
use stereo_opt::{MatchError, Matcher, Optimizer, Refinement, Sgm, WinnerTakeAll};

use crate::filters::STEPS;
use crate::images::{COURTYARD, dots, white_noise};
use crate::{everywhere, on_threads, presets};

#[test]
fn a_window_wider_than_the_matchable_strip_gives_the_same_bits_every_time() {
    let dots = dots(22, 8, Relief::Shift(3));
    let cost = AbsoluteDifference::default().aggregated(BoxWindow::square(11));
    let makers: [&(dyn Fn() -> Result<Matcher, MatchError> + Sync); 4] = [
        &|| Matcher::new(cost, Sgm::default(), 1..=16),
        &|| Matcher::new(cost, WinnerTakeAll::default(), 1..=16),
        &|| Matcher::fast(1..=16),
        &|| Matcher::balanced(1..=16),
    ];
    for make in makers {
        let (pair, mut reused) = (dots.pair().unwrap(), make().unwrap());
        let map = everywhere(|| {
            let fresh = make().unwrap().compute(&pair).unwrap();
            assert!((0..25).all(|_| reused.compute(&pair).unwrap() == fresh));
            fresh
        });
        assert_eq!(map.get(4, 12).map(f32::round), Some(3.0));
    }
}

#[test]
fn a_used_matcher_and_map_give_what_new_ones_do() {
    let (pair, other) = (COURTYARD.pair().unwrap(), dots(400, 225, Relief::Shift(9)));
    let small = dots(33, 70, Relief::Shift(2));
    for range in [Some(COURTYARD.range), None] {
        for ((name, mut used), (_, mut fresh)) in presets(range).into_iter().zip(presets(range)) {
            let mut map = used.compute_right(&other.pair().unwrap()).unwrap();
            let expected = fresh.compute(&pair).unwrap();
            used.compute_into(&pair, &mut map).unwrap();
            assert!(map == expected && map.view() == View::Left, "{name}");
            used.compute_into(&small.pair().unwrap(), &mut map).unwrap();
            used.compute_into(&pair, &mut map).unwrap();
            assert!(map == expected, "{name}");
        }
    }
}

#[test]
fn one_matcher_gives_the_same_bits_at_every_instruction_set_and_thread_count() {
    for (name, mut matcher) in presets(-3..=66) {
        assert!(
            everywhere(|| matcher.compute(&COURTYARD.pair().unwrap()).unwrap()).density() > 0.8,
            "{name}"
        );
    }
}

#[test]
fn a_matcher_can_move_to_another_thread() {
    let (mut matcher, dots) = (Matcher::default(), dots(80, 40, Relief::Shift(4)));
    let map = std::thread::spawn(move || matcher.compute(&dots.pair().unwrap())).join().unwrap();
    assert_eq!(map.unwrap().get(20, 40).map(f32::round), Some(4.0));
}

/// The presets' cost, with a record of the work that it is asked for.
#[derive(Clone, Default)]
struct Counting {
    cost: CensusGradient,
    cells: Arc<AtomicUsize>,
    threads: Arc<Mutex<HashSet<usize>>>,
}

impl MatchingCost for Counting {
    type Value = u8;

    fn max_cost(&self) -> u8 {
        self.cost.max_cost()
    }

    fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, u8> {
        self.threads.lock().unwrap().insert(search.threads);
        let mut fill = self.cost.rows(search);
        Box::new(move |y, row| {
            self.cells.fetch_add(row.width() * row.range().levels(), Ordering::Relaxed);
            fill(y, row);
        })
    }
}

#[test]
fn a_region_of_a_tenth_costs_under_a_fifth_and_holds_the_same_surfaces() {
    let dots = dots(640, 480, Relief::Square { background: 4, square: 14 });
    let region = Region::new(100..252, 170..372);
    let [(whole, all), (part, some)] = [None, Some(region)].map(|region| {
        let cost = Counting::default();
        let matcher = Matcher::new(cost.clone(), Sgm::default(), 0..=31).unwrap();
        let map =
            region.into_iter().fold(matcher, Matcher::with_region).compute(&dots.pair().unwrap());
        (map.unwrap(), cost.cells.load(Ordering::Relaxed))
    });
    assert!(some < all / 5, "{some} of {all}");
    assert!((0.09..0.1).contains(&part.density()));
    let change = (&whole.values() - &part.values()).slice_move(s![region.rows(), region.columns()]);
    assert!(change.iter().filter(|change| change.abs() < 0.05).count() > change.len() * 95 / 100);
}

#[test]
fn a_region_outside_the_pair_is_refused_and_the_matcher_still_works() {
    let (small, large) = (dots(40, 30, Relief::Shift(2)), dots(80, 60, Relief::Shift(2)));
    let inside_large = Region::new(10..50, 10..70);
    let endless = Region { x: usize::MAX, y: 1, width: usize::MAX, height: usize::MAX };
    for region in [inside_large, endless, Region::new(5..5, 5..9)] {
        for (_, matcher) in [Some(0..=7), None].into_iter().flat_map(presets) {
            let (mut matcher, mut map) = (matcher.with_region(region), small.truth.clone());
            let error = MatchError::from(CoreError::RegionOutside { region, size: map.size() });
            assert_eq!(matcher.compute_into(&small.pair().unwrap(), &mut map), Err(error.clone()));
            assert_eq!(matcher.compute_right(&small.pair().unwrap()), Err(error));
            assert_eq!(map, small.truth);
            assert_eq!(matcher.compute(&large.pair().unwrap()).is_ok(), region == inside_large);
        }
    }
}

#[test]
fn a_tight_budget_uses_fewer_threads_for_the_same_bits() {
    let (pair, cost) = (COURTYARD.pair().unwrap(), Counting::default());
    let matcher = || Matcher::new(cost.clone(), Sgm::default(), COURTYARD.range).unwrap();
    let expected = on_threads(4, || matcher().compute(&pair).unwrap());
    assert_eq!(Vec::from_iter(cost.threads.lock().unwrap().drain()), [4]);
    for threads in [1, 3] {
        let budget = on_threads(threads, || matcher().memory(pair.size()).unwrap());
        let mut matcher = matcher().with_memory_budget(budget);
        assert_eq!(on_threads(4, || matcher.memory(pair.size())), Ok(budget));
        assert!(on_threads(4, || matcher.compute(&pair).unwrap()) == expected);
        assert_eq!(Vec::from_iter(cost.threads.lock().unwrap().drain()), [threads]);
    }
}

#[test]
fn a_job_over_budget_is_refused_clearly_and_a_smaller_one_then_runs() {
    let (pair, small) = (COURTYARD.pair().unwrap(), dots(40, 30, Relief::Shift(2)));
    for (name, matcher) in presets(0..=63) {
        let needed = on_threads(1, || matcher.memory(pair.size()).unwrap());
        let (mut matcher, mut map) = (matcher.with_memory_budget(needed - 1), small.truth.clone());
        let error = MatchError::OverBudget { needed, budget: needed - 1 };
        assert_eq!(matcher.memory(pair.size()), Err(error.clone()));
        assert_eq!(matcher.compute_into(&pair, &mut map), Err(error));
        assert_eq!(map, small.truth);
        assert!(matcher.compute(&small.pair().unwrap()).unwrap().density() > 0.9, "{name}");
    }
    assert_eq!(
        MatchError::OverBudget { needed: 2_500_000_001, budget: 2_000_000_000 }.to_string(),
        "matching needs 2501 MB even on one thread, but the memory budget is 2000 MB"
    );
}

#[test]
fn the_memory_for_a_huge_pair_is_known_beforehand() {
    let size = Size::new(6000, 4000);
    let [fast, balanced] =
        presets(0..=319).map(|(_, matcher)| on_threads(4, || matcher.memory(size).unwrap()));
    assert!((size.pixels() * DisparityMap::BYTES_PER_PIXEL..400_000_000).contains(&fast), "{fast}");
    assert!((fast..Matcher::DEFAULT_MEMORY_BUDGET).contains(&balanced), "{balanced}");

    let whole = Sgm {
        strip_rows: usize::MAX,
        block_rows: usize::MAX,
        warm_up_rows: usize::MAX,
        ..Sgm::default()
    };
    let matcher = Matcher::new(CensusGradient::default(), whole, 0..=319).unwrap();
    assert!(
        matches!(matcher.memory(size), Err(MatchError::OverBudget { needed, .. }) if needed >= u32::MAX as usize)
    );
    for size in [Size::new(0, 5), Size::new(usize::MAX, usize::MAX)] {
        assert!(matches!(Matcher::default().memory(size), Err(MatchError::Core(_))));
    }
}

/// Breaks the contract of an optimiser in every way that a float can.
struct Careless;

impl Optimizer for Careless {
    fn optimize(&self, _: &CostVolume<'_>, map: &mut DisparityMap) -> Result<(), MatchError> {
        let odd = [
            f32::INFINITY,
            f32::NEG_INFINITY,
            f32::MAX,
            f32::MIN,
            -f32::NAN,
            -25_165_824.0,
            3e9,
            40.0,
            2.0,
        ];
        let picks = white_noise(map.size(), 0);
        map.planes_mut().0.assign(&picks.mapv(|pick| odd[usize::from(pick) % odd.len()]));
        Ok(())
    }

    fn memory(&self, _: Size, _: DisparityRange, _: u16) -> Memory {
        Memory::default()
    }
}

struct Borrowed(&'static dyn Refinement);

impl Refinement for Borrowed {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        self.0.refine(search, map);
    }
}

#[test]
fn odd_values_from_an_optimiser_break_no_step() {
    let dots = dots(70, 40, Relief::Shift(2));
    let matcher = || Matcher::new(CensusGradient::default(), Careless, 0..=7).unwrap();
    for step in STEPS {
        let mut matcher = matcher().without_refinement().then(Borrowed(step)).unwrap();
        assert_eq!(
            everywhere(|| matcher.compute(&dots.pair().unwrap()).unwrap()).size(),
            dots.truth.size()
        );
    }
    let checked = matcher().compute(&dots.pair().unwrap()).unwrap();
    assert!(!checked.values().iter().any(|value| value.is_infinite()));
}
