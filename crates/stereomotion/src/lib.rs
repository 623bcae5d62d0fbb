//! 3D structure from stereo images: a rectified pair in, a sub-pixel disparity map and a metric
//! point cloud out.
//!
//! ```no_run
//! use stereomotion::prelude::*;
//!
//! let (left, right) = (read_image("im0.png")?, read_image("im1.png")?);
//! let disparity = Matcher::balanced(0..=127)?.compute(&StereoPair::new(&left, &right)?)?;
//! write_image("disparity.png", &disparity_picture(&disparity))?;
//!
//! let rig = read_rectified_rig("calib.txt")?;
//! write_ply("cloud.ply", &rig.coloured_point_cloud(&disparity, &left)?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start with the [guide]. This crate only re-exports the others, each behind a Cargo feature of
//! the module's name that is on by default:
//!
//! | Module | Holds |
//! |---|---|
//! | the root | [`Image`], [`StereoPair`], [`DisparityMap`] and the other shared types |
//! | [`opt`] | the matcher and its presets, optimisers and refinement steps |
//! | [`cost`] | matching costs and their aggregation |
//! | [`geometry`] | the rectified rig, depth and point clouds |
//! | [`io`] | file formats and pictures |
//! | [`eval`] | error measures, and rendered scenes with exact truth |
//!
//! The feature `serde`, off by default, lets options and rigs be serialised.

pub use stereo_core::*;
#[cfg(feature = "cost")]
#[doc(inline)]
pub use stereo_cost as cost;
#[cfg(feature = "eval")]
#[doc(inline)]
pub use stereo_eval as eval;
#[cfg(feature = "geometry")]
#[doc(inline)]
pub use stereo_geometry as geometry;
#[cfg(feature = "io")]
#[doc(inline)]
pub use stereo_io as io;
#[cfg(feature = "opt")]
#[doc(inline)]
pub use stereo_opt as opt;
// The versions whose types appear in this API.
#[cfg(feature = "geometry")]
pub use nalgebra;
pub use {image, ndarray};

#[doc = include_str!("guide.md")]
pub mod guide {}

/// What most programs need: `use stereomotion::prelude::*`.
pub mod prelude {
    pub use stereo_core::{
        DisparityMap, DisparityRange, Hole, Image, Region, Size, StereoPair, View,
    };
    #[cfg(feature = "cost")]
    pub use stereo_cost::{
        AbsoluteDifference, BoxWindow, Census, CensusGradient, CensusWindow, MatchingCost,
    };
    #[cfg(feature = "eval")]
    pub use stereo_eval::{DisparityErrors, Holes, StereoFrame};
    #[cfg(feature = "geometry")]
    pub use stereo_geometry::{PointCloud, RectifiedRig};
    #[cfg(feature = "io")]
    pub use stereo_io::{
        ColourScale, disparity_picture, read_disparity, read_image, read_ply, read_rectified_rig,
        write_disparity, write_image, write_ply,
    };
    #[cfg(feature = "opt")]
    pub use stereo_opt::{Matcher, Optimizer, Paths, Refinement, Sgm, WinnerTakeAll, refine};
}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct ReadmeExamples;
