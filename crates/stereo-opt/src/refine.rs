//! Steps that check, clean and sharpen a disparity map.
//!
//! | Step | Does |
//! |---|---|
//! | [`UniquenessCheck`] | removes matches that barely beat their rival |
//! | [`LeftRightCheck`] | removes matches that the right view disputes, and finds occlusions |
//! | [`TextureCheck`] | removes areas that match no better than chance, and all of an unrelated pair |
//! | [`SpeckleFilter`] | removes small islands |
//! | [`Median`] | removes single outliers |
//! | [`BorderFilling`] | restores the outermost columns, where matching is weak |
//! | [`HoleFilling`] | fills occlusions and mismatches from the background |
//! | [`WeightedMedian`] | moves depth edges onto colour edges |
//! | [`SubPixelFit`] | finds fractions of a pixel without bias |
//!
//! Chain them with [`Matcher::then`](crate::Matcher::then), or [apply](Refinement::apply) one to
//! a map from anywhere:
//!
//! ```
//! use ndarray::Array2;
//! use stereo_core::{DisparityMap, StereoPair};
//! use stereo_opt::refine::{Median, Refinement};
//!
//! let image = Array2::<u8>::zeros((5, 5));
//! let spiked = Array2::from_shape_fn((5, 5), |at| if at == (2, 2) { 9.0 } else { 1.0 });
//! let mut map = DisparityMap::from_values(spiked)?;
//! Median.apply(&StereoPair::new(&image, &image)?, &mut map)?;
//! assert_eq!(map.get(2, 2), Some(1.0));
//! # Ok::<(), stereo_opt::MatchError>(())
//! ```

mod border_filling;
mod hole_filling;
mod left_right;
mod median;
mod rows;
mod speckle;
mod sub_pixel;
mod texture;
mod uniqueness;
pub(crate) mod visibility;
mod weighted_median;

use stereo_core::{DisparityMap, Memory, Size, StereoPair, View, Workspace};
use stereo_cost::Search;

pub use self::border_filling::BorderFilling;
pub use self::hole_filling::HoleFilling;
pub use self::left_right::LeftRightCheck;
pub use self::median::Median;
pub use self::speckle::SpeckleFilter;
pub use self::sub_pixel::SubPixelFit;
pub use self::texture::TextureCheck;
pub use self::uniqueness::UniquenessCheck;
pub use self::weighted_median::WeightedMedian;
use crate::MatchError;

/// A step that improves a disparity map in place.
pub trait Refinement: Send + Sync {
    /// Refines `map`, a left-view map of `search.pair`. Call [`Self::apply`] instead unless you
    /// know that the options are valid and the sizes agree: this may panic if they do not.
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap);

    /// The memory that [`Self::refine`] holds, not counting the map's.
    fn memory(&self, _size: Size) -> Memory {
        Memory::default()
    }

    /// Checks the options.
    ///
    /// # Errors
    /// If an option is outside what its documentation allows.
    fn check(&self) -> Result<(), MatchError> {
        Ok(())
    }

    /// Refines a map of either view of `pair`.
    ///
    /// # Errors
    /// If an option is not valid or the sizes differ. The map is then unchanged.
    fn apply(&self, pair: &StereoPair<'_>, map: &mut DisparityMap) -> Result<(), MatchError> {
        self.check()?;
        pair.size().require("map", map.size())?;
        let workspace = Workspace::default();
        if map.view() == View::Left {
            self.refine(Search::new(pair, map.range(), &workspace), map);
        } else {
            map.mirror();
            self.refine(Search::new(&pair.mirrored(), map.range(), &workspace), map);
            map.mirror();
        }
        Ok(())
    }
}
