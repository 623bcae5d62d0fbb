//! Turns a disparity map into a point cloud.
//!
//! One pass counts each row's points, so that the next can write strips of rows in parallel
//! straight to their place in the cloud.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use nalgebra::Point3;
use rayon::prelude::*;
use stereo_core::simd::level;
use stereo_core::{DisparityMap, IntoImage};

use super::maps::DenseCamera;
use crate::{GeometryError, NormalFit, Pixel, PointCloud, RectifiedRig};

impl RectifiedRig {
    /// A point for each pixel that has a disparity short of infinity.
    ///
    /// # Errors
    /// If the rig is for another image size.
    pub fn point_cloud(&self, disparity: &DisparityMap) -> Result<PointCloud, GeometryError> {
        let mut cloud = PointCloud::default();
        self.point_cloud_into(disparity, &mut cloud)?;
        Ok(cloud)
    }

    /// [`Self::point_cloud`] into a cloud, whose memory is kept.
    ///
    /// # Errors
    /// If the rig is for another image size. The cloud is then unchanged.
    pub fn point_cloud_into(
        &self,
        disparity: &DisparityMap,
        cloud: &mut PointCloud,
    ) -> Result<(), GeometryError> {
        place_points(DenseCamera::of(self, disparity)?, disparity, cloud);
        (cloud.colours, cloud.normals) = (None, None);
        Ok(())
    }

    /// [`Self::point_cloud`] with colours from `image`, which is the view that the map describes,
    /// and with unit normals that face that camera, by the default [`NormalFit`].
    ///
    /// ```
    /// use ndarray::Array2;
    /// use stereo_core::DisparityMap;
    /// use stereo_geometry::RectifiedRig;
    ///
    /// let rig = RectifiedRig::new(500.0, [32.0, 24.0], 0.1)?;
    /// let wall = DisparityMap::from_values(Array2::from_elem((48, 64), 10.0))?;
    /// let image = Array2::from_elem((48, 64), 200_u8);
    /// let cloud = rig.coloured_point_cloud(&wall, &image)?;
    /// assert_eq!(cloud.colours().unwrap()[0], [200, 200, 200]);
    /// assert!(cloud.normals().unwrap()[0].z < -0.999);
    /// # Ok::<(), stereo_geometry::GeometryError>(())
    /// ```
    ///
    /// # Errors
    /// If the rig or the image is of another size than the map.
    pub fn coloured_point_cloud<'a>(
        &self,
        disparity: &DisparityMap,
        image: impl IntoImage<'a>,
    ) -> Result<PointCloud, GeometryError> {
        let mut cloud = PointCloud::default();
        self.coloured_point_cloud_into(disparity, image, NormalFit::default(), &mut cloud)?;
        Ok(cloud)
    }

    /// [`Self::coloured_point_cloud`] with any `fit`, into a cloud whose memory is kept.
    ///
    /// # Errors
    /// As [`Self::coloured_point_cloud`], and if an option of `fit` is out of range. The cloud is
    /// then unchanged.
    pub fn coloured_point_cloud_into<'a>(
        &self,
        disparity: &DisparityMap,
        image: impl IntoImage<'a>,
        fit: NormalFit,
        cloud: &mut PointCloud,
    ) -> Result<(), GeometryError> {
        let (camera, image) = (DenseCamera::of(self, disparity)?, image.into_image()?);
        disparity.size().require("image", image.size())?;
        fit.check()?;
        let layout = place_points(camera, disparity, cloud);

        let normals = layout.split(cloud.normals.get_or_insert_default());
        layout.strips().zip(normals).for_each(|(rows, normals)| {
            fit.fit_strip(camera, disparity, rows.clone(), &layout.counts[rows], normals);
        });

        let rgb = image.to_rgb8();
        let colour = |pixel: &Pixel| rgb.get_pixel(pixel.column.into(), pixel.row.into()).0;
        let pixels = cloud.pixels.as_deref().unwrap_or_default();
        pixels.par_iter().map(colour).collect_into_vec(cloud.colours.get_or_insert_default());
        Ok(())
    }
}

/// Where each row's points go in a cloud.
struct Layout {
    counts: Vec<usize>,
}

impl Layout {
    const STRIP_ROWS: usize = 64;

    fn strips(&self) -> impl IndexedParallelIterator<Item = Range<usize>> {
        let height = self.counts.len();
        let firsts = (0..height).into_par_iter().step_by(Self::STRIP_ROWS);
        firsts.map(move |first| first..height.min(first + Self::STRIP_ROWS))
    }

    /// Makes `values` as long as the cloud, and cuts it into a part for each strip.
    fn split<'a, T: Clone + Default + Send>(&self, values: &'a mut Vec<T>) -> Vec<&'a mut [T]> {
        let length: usize = self.counts.iter().sum();
        values.truncate(length);
        // In parallel, because touching fresh memory costs more than computing the points.
        values.par_extend(rayon::iter::repeat_n(T::default(), length - values.len()));
        let mut rest = values.as_mut_slice();
        let lengths = self.counts.chunks(Self::STRIP_ROWS).map(|counts| counts.iter().sum());
        lengths.filter_map(|length: usize| rest.split_off_mut(..length)).collect()
    }
}

/// Sets the cloud's points and pixels.
fn place_points(camera: DenseCamera, map: &DisparityMap, cloud: &mut PointCloud) -> Layout {
    let rows = map.slices().0.par_chunks(map.size().width.max(1)).with_min_len(Layout::STRIP_ROWS);
    let counts = rows.map(|row| dispatch!(level(), simd => count_points(simd, camera, row)));
    let layout = Layout { counts: counts.collect() };
    let points = layout.split(&mut cloud.points);
    let pixels = layout.split(cloud.pixels.get_or_insert_default());
    layout.strips().zip(points).zip(pixels).for_each(|((rows, points), pixels)| {
        dispatch!(level(), simd => place_strip(simd, camera, map, rows, points, pixels));
    });
    layout
}

#[simd]
fn count_points<S: Simd>(_: S, camera: DenseCamera, row: &[f32]) -> usize {
    row.iter().map(|&value| u32::from(camera.has_point(value))).sum::<u32>() as usize
}

#[simd]
fn place_strip<S: Simd>(
    _: S,
    camera: DenseCamera,
    map: &DisparityMap,
    rows: Range<usize>,
    mut points: &mut [Point3<f32>],
    mut pixels: &mut [Pixel],
) {
    let ([fx, fy], [cx, cy], width) = (camera.focal, camera.principal_point, map.size().width);
    let rays_x: Vec<f32> = (0..width).map(|column| (column as f32 - cx) / fx).collect();
    for row in rows {
        let values = &map.slices().0[row * width..][..width];
        let ray_y = (row as f32 - cy) / fy;
        // A run of pixels between holes fills a run of the cloud, so its loops vectorise.
        let mut first = 0;
        while first < width {
            let length = run_length(camera, &values[first..]);
            let run = first..first + length;
            let (run_points, run_pixels);
            (run_points, points) = points.split_at_mut(length);
            (run_pixels, pixels) = pixels.split_at_mut(length);
            let sources = values[run.clone()].iter().zip(&rays_x[run.clone()]);
            for (point, (&value, ray_x)) in run_points.iter_mut().zip(sources) {
                let z = camera.depth(value);
                *point = Point3::new(camera.centre_x + ray_x * z, ray_y * z, z);
            }
            for (pixel, column) in run_pixels.iter_mut().zip(run) {
                *pixel = Pixel { row: row as u16, column: column as u16 };
            }
            first += length;
            first += values[first..].iter().take_while(|&&value| !camera.has_point(value)).count();
        }
    }
}

/// How many of the first values give a point.
#[inline(always)]
fn run_length(camera: DenseCamera, values: &[f32]) -> usize {
    const BLOCK: usize = 8;
    let is_whole =
        |block: &&[f32; BLOCK]| block.iter().fold(true, |all, &v| all & camera.has_point(v));
    let whole = BLOCK * values.as_chunks().0.iter().take_while(is_whole).count();
    whole + values[whole..].iter().take_while(|&&value| camera.has_point(value)).count()
}
