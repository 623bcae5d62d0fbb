//! Depth and its uncertainty for every pixel of a disparity map.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::Array2;
use rayon::prelude::*;
use stereo_core::simd::level;
use stereo_core::{DisparityMap, InvalidOption};

use crate::{GeometryError, RectifiedRig};

/// One camera of a rig in `f32`, for work on whole maps.
#[derive(Debug, Clone, Copy)]
pub(super) struct DenseCamera {
    pub(super) focal: [f32; 2],
    pub(super) principal_point: [f32; 2],
    pub(super) centre_x: f32,
    pub(super) disparity_offset: f32,
    depth_times_parallax: f32,
}

impl DenseCamera {
    /// The camera that `map` describes, if the rig holds for a map of its size.
    pub(super) fn of(rig: &RectifiedRig, map: &DisparityMap) -> Result<Self, GeometryError> {
        rig.check_size(map.size())?;
        let view = map.view();
        Ok(Self {
            focal: [rig.0.fx as f32, rig.0.fy as f32],
            principal_point: rig.principal_point(view).cast().into(),
            centre_x: rig.centre(view).x as f32,
            disparity_offset: rig.disparity_offset() as f32,
            depth_times_parallax: rig.depth_times_parallax() as f32,
        })
    }

    #[inline(always)]
    pub(super) fn has_point(self, disparity: f32) -> bool {
        let parallax = disparity + self.disparity_offset;
        (parallax >= RectifiedRig::MIN_PARALLAX as f32) & (parallax < f32::INFINITY)
    }

    /// NaN where there is no point.
    #[inline(always)]
    pub(super) fn depth(self, disparity: f32) -> f32 {
        let depth = self.depth_times_parallax / (disparity + self.disparity_offset);
        if self.has_point(disparity) { depth } else { f32::NAN }
    }
}

impl RectifiedRig {
    /// The [depth](Self::depth) of each pixel in metres, with NaN where there is no point.
    ///
    /// # Errors
    /// If the rig is for another image size.
    pub fn depth_map(&self, disparity: &DisparityMap) -> Result<Array2<f32>, GeometryError> {
        let mut depth = Array2::default((0, 0));
        self.depth_map_into(disparity, &mut depth)?;
        Ok(depth)
    }

    /// [`Self::depth_map`] into an array, whose memory is kept if its shape is right.
    ///
    /// # Errors
    /// If the rig is for another image size.
    pub fn depth_map_into(
        &self,
        disparity: &DisparityMap,
        depth: &mut Array2<f32>,
    ) -> Result<(), GeometryError> {
        let camera = DenseCamera::of(self, disparity)?;
        map_pixels(disparity, depth, move |value| camera.depth(value));
        Ok(())
    }

    /// The [standard deviation of depth](Self::depth_sigma) at each pixel in metres, with NaN
    /// where there is no point.
    ///
    /// # Errors
    /// If the rig is for another image size, or `disparity_sigma` is negative or NaN.
    pub fn depth_sigma_map(
        &self,
        disparity: &DisparityMap,
        disparity_sigma: f64,
    ) -> Result<Array2<f32>, GeometryError> {
        let mut sigma = Array2::default((0, 0));
        self.depth_sigma_map_into(disparity, disparity_sigma, &mut sigma)?;
        Ok(sigma)
    }

    /// [`Self::depth_sigma_map`] into an array, whose memory is kept if its shape is right.
    ///
    /// # Errors
    /// As [`Self::depth_sigma_map`].
    pub fn depth_sigma_map_into(
        &self,
        disparity: &DisparityMap,
        disparity_sigma: f64,
        sigma: &mut Array2<f32>,
    ) -> Result<(), GeometryError> {
        InvalidOption::check(
            "the disparity's standard deviation",
            disparity_sigma,
            0.0..=f64::INFINITY,
        )?;
        let camera = DenseCamera::of(self, disparity)?;
        let scale = (disparity_sigma / self.depth_times_parallax()) as f32;
        map_pixels(disparity, sigma, move |value| {
            camera.depth(value) * scale * camera.depth(value)
        });
        Ok(())
    }
}

fn map_pixels(map: &DisparityMap, out: &mut Array2<f32>, f: impl Fn(f32) -> f32 + Copy + Sync) {
    const PIXELS_PER_TASK: usize = 1 << 15;
    if out.dim() != map.size().shape() || !out.is_standard_layout() {
        *out = Array2::zeros(map.size().shape());
    }
    let out = out.as_slice_mut().expect("the array is row-major");
    let chunks =
        map.slices().0.par_chunks(PIXELS_PER_TASK).zip(out.par_chunks_mut(PIXELS_PER_TASK));
    chunks.for_each(|(values, out)| dispatch!(level(), simd => map_slice(simd, values, out, f)));
}

#[simd]
fn map_slice<S: Simd>(_: S, values: &[f32], out: &mut [f32], f: impl Fn(f32) -> f32) {
    for (out, &value) in out.iter_mut().zip(values) {
        *out = f(value);
    }
}
