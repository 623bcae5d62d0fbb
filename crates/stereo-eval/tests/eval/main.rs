//! Checks the crate against known answers, through its public interface.

mod courtyard;
mod images;
mod measures;
mod scenes;
mod stereograms;
mod truth;

use proptest::test_runner::{Config, RngSeed};
use stereo_eval::EvalError;

/// Quick, repeatable property tests.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The results of `work` on one thread and on three.
fn on_one_and_three_threads<T: Send>(work: impl Fn() -> T + Sync) -> [T; 2] {
    [1, 3].map(|count| {
        rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(&work)
    })
}

/// The name of the option that was refused.
#[track_caller]
fn refused<T>(result: Result<T, EvalError>) -> &'static str {
    match result.err() {
        Some(EvalError::InvalidOption(option)) => option.name,
        other => panic!("expected an invalid option, got {other:?}"),
    }
}
