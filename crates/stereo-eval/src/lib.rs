//! Error measures, and test images with exact truth.

mod dots;
mod error;
mod measures;
mod sensor;
mod stereogram;
mod waves;

pub use crate::dots::{RandomDots, Relief};
pub use crate::error::EvalError;
pub use crate::measures::{DisparityErrors, Holes};
pub use crate::stereogram::Stereogram;
pub use crate::waves::{DisparityPlane, RandomWaves};
