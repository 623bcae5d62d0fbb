//! Command-line plumbing that the examples share.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::error::ErrorKind;
use clap::{Args, Parser, ValueEnum};
use stereomotion::image::DynamicImage;
use stereomotion::prelude::*;

/// `println!` that carries on if nobody is reading, as in `example | head`.
#[macro_export]
macro_rules! say {
    ($($arguments:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stdout(), $($arguments)*);
    }};
}

/// Parses the arguments, runs `program`, and reports any failure in one line.
pub fn run<A: Parser>(program: impl FnOnce(A) -> Result<()>) -> ExitCode {
    let failure = match A::try_parse().map(program) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => format!("error: {error:#}"),
        Err(help) if help.kind() == ErrorKind::DisplayHelp => help.exit(),
        Err(usage) => {
            let message = usage.to_string();
            let cause: Vec<_> =
                message.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
            format!("{}; see --help", cause.join(" "))
        }
    };
    eprintln!("{failure}");
    ExitCode::FAILURE
}

/// Creates a folder and its parents.
///
/// # Errors
/// If that fails.
pub fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// The median milliseconds of `repeat` calls after a warm-up, or those of one cold call if 0.
///
/// # Errors
/// The first that `call` returns.
pub fn median_ms(repeat: u16, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..=repeat {
        let start = Instant::now();
        call()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    let times = &mut times[usize::from(repeat > 0)..];
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

/// The choice of a matcher.
#[derive(Debug, Args)]
pub struct Choice {
    /// A ready-made matcher
    #[arg(long, value_enum, default_value_t = Preset::Balanced, ignore_case = true)]
    preset: Preset,
    /// A classic method, in place of a preset
    #[arg(long, value_enum, conflicts_with = "preset", ignore_case = true)]
    method: Option<Method>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Preset {
    /// For real time; given grey images
    Fast,
    /// Cleaner edges, filled occlusions and unbiased fractions of a pixel
    Balanced,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Method {
    /// Absolute differences over 9x9 blocks, winner takes all
    Block,
    /// Semi-global matching of 9x7 census along eight paths
    Sgm,
}

impl Choice {
    /// The chosen matcher. With no range, it estimates one.
    ///
    /// # Errors
    /// As [`Matcher::new`].
    pub fn matcher(&self, range: Option<DisparityRange>) -> Result<Matcher> {
        Ok(match (self.method, self.preset) {
            (None, Preset::Fast) => Matcher::fast(range),
            (None, Preset::Balanced) => Matcher::balanced(range),
            (Some(Method::Block), _) => {
                let cost = AbsoluteDifference::default().aggregated(BoxWindow::square(9));
                Matcher::new(cost, WinnerTakeAll::default(), range)
            }
            (Some(Method::Sgm), _) => {
                let sgm = Sgm { paths: Paths::Eight, ..Sgm::default() };
                Matcher::new(Census { window: CensusWindow::Full9x7 }, sgm, range)
            }
        }?)
    }

    /// An image as the chosen matcher is given it.
    pub fn input(&self, image: &DynamicImage) -> DynamicImage {
        if self.preset == Preset::Fast { image.grayscale() } else { image.clone() }
    }
}
