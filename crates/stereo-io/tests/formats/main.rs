//! Each format, through the public interface.

mod calibration;
mod damage;
mod files;
mod images;
mod maps;
mod pictures;
mod ply;

use std::fmt::Debug;
use std::path::Path;

use proptest::test_runner::{Config, RngSeed};
use stereo_io::{FileProblem, IoError};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The bytes that `write` puts in a file called `name`.
fn written(
    name: &str,
    write: impl FnOnce(&Path) -> Result<(), IoError>,
) -> Result<Vec<u8>, FileProblem> {
    let folder = tempfile::tempdir()?;
    match write(&folder.path().join(name)) {
        Err(IoError::Write { problem, .. }) => Err(problem),
        _ => Ok(std::fs::read(folder.path().join(name))?),
    }
}

#[track_caller]
fn assert_refused(result: Result<impl Debug, FileProblem>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not name {cause:?}");
}
