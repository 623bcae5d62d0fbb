//! Removes matches that the right view disputes, and tells occlusions from mismatches.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use stereo_core::simd::{Aligned, level, round};
use stereo_core::{DisparityMap, Hole, InvalidOption, Memory, Size, View};
use stereo_cost::Search;

use super::rows::{edit_rows, for_each_gap, partner_columns, remove_flagged};
use crate::{MatchError, Refinement};

/// Keeps a left pixel only if its partner in the right view points back at it.
///
/// The check is Fua's, in "A Parallel Stereo Algorithm that Produces Dense Depth Maps and
/// Preserves Image Features", MVA 1993. As a [`Refinement`] it does not match a second time: each
/// right pixel points at the most confident of the left pixels that chose it, much as in Di
/// Stefano, Marchionni and Mattoccia, "A Fast Area-Based Stereo Matching Algorithm", IVC 2004.
/// [`Self::against`] uses a right-view map that was matched on its own.
///
/// A pixel that fails is [occluded](Hole::Occluded) if, at the disparity of its nearest neighbour
/// on the left, it would be hidden behind its nearest neighbour on the right. Otherwise it is
/// [mismatched](Hole::Mismatched).
///
/// ```
/// use ndarray::array;
/// use stereo_core::{DisparityMap, Hole, View};
/// use stereo_opt::refine::LeftRightCheck;
///
/// // A near object hides columns 2 and 3 from the right camera.
/// let mut left = DisparityMap::from_values(array![[0., 0., 0., 0., 2., 2., 0.]])?;
/// let right = DisparityMap::from_values(array![[0., 0., 2., 2., 0., 0., 0.]])?.with_view(View::Right);
/// LeftRightCheck::default().against(&mut left, &right)?;
/// assert_eq!(left.hole(0, 2), Some(Hole::Occluded));
/// assert_eq!(left.get(0, 4), Some(2.0));
/// # Ok::<(), stereo_opt::MatchError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct LeftRightCheck {
    /// How far the round trip may miss, in whole pixels, up to 255. Default 1.
    pub tolerance: u32,
}

impl Default for LeftRightCheck {
    fn default() -> Self {
        Self { tolerance: 1 }
    }
}

/// The column that a right pixel points at when it points at none.
const NOWHERE: u32 = 0xffff;

impl LeftRightCheck {
    /// Checks `left` against a map of the right view, such as one from
    /// [`Matcher::compute_right`](crate::Matcher::compute_right).
    ///
    /// # Errors
    /// If the tolerance is not valid, or the maps differ in size or are not of those views.
    pub fn against(&self, left: &mut DisparityMap, right: &DisparityMap) -> Result<(), MatchError> {
        self.check()?;
        left.size().require("right map", right.size())?;
        for (expected, actual) in [(View::Left, left.view()), (View::Right, right.view())] {
            if expected != actual {
                return Err(MatchError::WrongView { expected, actual });
            }
        }
        self.run(left, rayon::current_num_threads(), |y, _, confidences, claims| {
            let row = &right.slices().0[y * confidences.len()..][..confidences.len()];
            for ((x, claim), &value) in (0_i32..).zip(claims).zip(row) {
                *claim = x.wrapping_add(round(value)).cast_unsigned().min(NOWHERE);
            }
        });
        Ok(())
    }

    /// `claim` gets a row's index, partners and confidences, and writes in the low 16 bits of each
    /// claim the left column that this right pixel points at.
    fn run(
        &self,
        map: &mut DisparityMap,
        threads: usize,
        claim: impl Fn(usize, &[u32], &[u8], &mut [u32]) + Sync,
    ) {
        let (width, claim) = (map.size().width, &claim);
        edit_rows(map, threads, || {
            let (mut partners, mut claims) = (Aligned::new(width), Aligned::new(width + 1));
            move |y, values: &mut [f32], confidences: &mut [u8]| {
                dispatch!(level(), _ => partner_columns(values, 0..width, &mut partners));
                claim(y, &partners, confidences, &mut claims);
                dispatch!(level(), simd => {
                    remove_disputed(simd, values, &mut partners, &mut claims, self.tolerance);
                });
            }
        });
    }
}

impl Refinement for LeftRightCheck {
    fn refine(&self, search: Search<'_>, map: &mut DisparityMap) {
        self.run(map, search.threads, |_, partners, confidences, claims| {
            claims.fill(0);
            // Of equally confident pixels the last wins, which is the nearest.
            for (x, (&partner, &confidence)) in partners.iter().zip(confidences).enumerate() {
                let claim = &mut claims[partner as usize];
                *claim = (*claim).max(u32::from(confidence) << 16 | x as u32);
            }
        });
    }

    fn memory(&self, size: Size) -> Memory {
        Memory::per_thread(2 * size_of::<u32>() * (size.width + 1))
    }

    fn check(&self) -> Result<(), MatchError> {
        Ok(InvalidOption::check("LeftRightCheck::tolerance", self.tolerance, 0..=255)?)
    }
}

#[simd]
fn remove_disputed<S: Simd>(
    simd: S,
    values: &mut [f32],
    partners: &mut [u32],
    claims: &mut [u32],
    tolerance: u32,
) {
    let width = values.len();
    let (claims, flags) = (&mut claims[..=width], partners);
    claims[width] = NOWHERE;
    flags.iter_mut().for_each(|partner| *partner = claims[*partner as usize]);
    for (x, claim) in flags.iter_mut().enumerate() {
        *claim = (*claim & NOWHERE).abs_diff(x as u32).saturating_sub(tolerance);
    }
    remove_flagged(simd, values, flags, Hole::Mismatched);
    for_each_gap(simd, values, |values, gap| {
        if gap.start > 0 && gap.end < width {
            let jump = round(values[gap.end] - values[gap.start - 1]);
            if jump > tolerance as i32 {
                // Matching blurs the edge, so the shadow is given the tolerance as well.
                let shadow =
                    gap.end.saturating_sub((jump as u32 + tolerance) as usize).max(gap.start)
                        ..gap.end;
                for value in values[shadow].iter_mut().filter(|value| Hole::Mismatched.is(**value))
                {
                    *value = Hole::Occluded.marker();
                }
            }
        }
    });
}
