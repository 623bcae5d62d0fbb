//! Optimisers, refinement steps and matchers, through the public interface.

mod accuracy;
mod costs;
mod estimation;
mod filters;
mod geometry;
mod images;
mod inputs;
mod maps;
mod matcher;
mod no_evidence;
mod options;
mod removal;
#[cfg(feature = "serde")]
mod serialization;
mod sgm;
mod winners;

use std::ops::RangeInclusive;

use proptest::test_runner::{Config, RngSeed};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use stereo_core::simd::InstructionSet;
use stereo_opt::{IntoRange, Matcher};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

fn presets(range: impl IntoRange + Clone) -> [(&'static str, Matcher); 2] {
    let (fast, balanced) = (Matcher::fast(range.clone()), Matcher::balanced(range));
    [("fast", fast.unwrap()), ("balanced", balanced.unwrap())]
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Runs `work` at every instruction set and at several thread counts, and returns the result that
/// they must all give.
#[track_caller]
fn everywhere<T: PartialEq + Send>(mut work: impl FnMut() -> T + Send) -> T {
    const THREADS: [usize; 3] = [3, 2, 7];
    let expected = on_threads(1, &mut work);
    let sets = InstructionSet::available();
    let runs = sets.iter().cycle().zip(THREADS.into_iter().cycle());
    for (set, threads) in runs.take(sets.len().max(THREADS.len())) {
        let actual = on_threads(threads, || set.run(&mut work).unwrap());
        assert!(actual == expected, "the result differs with {set} on {threads} threads");
    }
    expected
}

/// Numbers of levels on both sides of each multiple of a vector's length.
fn boundary_levels() -> Vec<usize> {
    let around = |levels: usize| -> RangeInclusive<usize> { levels - 1..=levels + 1 };
    [2, 8, 16, 24, 32, 48, 64, 96, 128, 160, 192, 256, 320].into_iter().flat_map(around).collect()
}
