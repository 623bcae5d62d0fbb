//! Surface normals by a least-squares plane fit in disparity space.
//!
//! A plane in the scene is a plane in parallax, `p = a (x - cx) + b (y - cy) + c`, and its normal
//! towards the camera is along `-(a fx, b fy, c)`. Stereo's noise is even in disparity and not in
//! depth, so this is the space in which least squares is unbiased.
//!
//! The fit's support is cross-based (Zhang, Lu and Lafruit, "Cross-Based Local Stereo Matching
//! Using Orthogonal Integral Images", 2009): the horizontal arms of the pixels on a vertical arm.
//! Here an arm ends at a step in disparity rather than in colour, and passes over holes. The sums
//! are separable, so a pixel takes time in proportion to the radius; scratch memory is one tile.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use nalgebra::Vector3;
use stereo_core::simd::level;
use stereo_core::{DisparityMap, InvalidOption};

use super::maps::DenseCamera;
use crate::{GeometryError, RectifiedRig};

/// How normals are estimated: a plane is fitted to the disparities around each pixel, up to the
/// nearest depth edges.
///
/// Independent disparity noise of σ tilts a normal by about `3.5 σ Z / (B (2 radius + 1)²)`
/// radians about each axis, at depth Z with baseline B. Along an axis on which a pixel has no
/// neighbour, the surface is taken to be parallel to the image.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct NormalFit {
    /// How far the fit reaches each way, from 1 to 64 pixels. More is smoother and slower, and
    /// rounds off creases. The default is 12.
    pub radius: usize,
    /// The largest difference between neighbouring disparities, in pixels, that is not a depth
    /// edge. The default is 1.
    pub max_step: f32,
}

impl Default for NormalFit {
    fn default() -> Self {
        Self { radius: 12, max_step: 1.0 }
    }
}

/// A multiple of every vector's length.
const TILE_WIDTH: usize = 64;

impl NormalFit {
    pub(super) fn check(self) -> Result<(), GeometryError> {
        InvalidOption::check("NormalFit::radius", self.radius, 1..=64)?;
        Ok(InvalidOption::check("NormalFit::max_step", self.max_step, 0.0..=f32::INFINITY)?)
    }

    /// Writes the normals of `rows`, which hold `counts` points, in row-major order.
    pub(super) fn fit_strip(
        self,
        camera: DenseCamera,
        map: &DisparityMap,
        rows: Range<usize>,
        counts: &[usize],
        mut normals: &mut [Vector3<f32>],
    ) {
        let mut outputs: Vec<_> =
            counts.iter().filter_map(|&count| normals.split_off_mut(..count)).collect();
        let mut tile = Tile::new(rows, self.radius);
        for first_column in (0..map.size().width).step_by(TILE_WIDTH) {
            tile.load(map, first_column);
            dispatch!(level(), simd => fit_tile(simd, self, camera, &tile, &mut outputs));
        }
    }
}

/// A rectangle of disparities and a margin all round, with holes outside the map.
struct Tile {
    values: Vec<f32>,
    rows: Range<usize>,
    columns: Range<usize>,
    margin: usize,
    stride: usize,
}

impl Tile {
    fn new(rows: Range<usize>, margin: usize) -> Self {
        let stride = TILE_WIDTH + 2 * margin;
        let values = vec![f32::NAN; stride * (rows.len() + 2 * margin)];
        Self { values, rows, columns: 0..0, margin, stride }
    }

    fn load(&mut self, map: &DisparityMap, first_column: usize) {
        let (size, margin) = (map.size(), self.margin);
        self.columns = first_column..size.width.min(first_column + TILE_WIDTH);
        let columns =
            first_column.saturating_sub(margin)..size.width.min(self.columns.end + margin);
        self.values.fill(f32::NAN);
        for row in self.rows.start.saturating_sub(margin)..size.height.min(self.rows.end + margin) {
            let source = &map.slices().0[row * size.width..][columns.clone()];
            let (y, x) = (row + margin - self.rows.start, columns.start + margin - first_column);
            self.values[y * self.stride + x..][..source.len()].copy_from_slice(source);
        }
    }
}

#[simd]
fn fit_tile<S: Simd>(
    simd: S,
    fit: NormalFit,
    camera: DenseCamera,
    tile: &Tile,
    outputs: &mut [&mut [Vector3<f32>]],
) {
    let lanes = S::f32s::LEN;
    let mut row_sums = Vec::with_capacity(tile.values.len() / tile.stride);
    for column in tile.columns.clone().step_by(lanes) {
        row_sums.clear();
        for row in tile.values.chunks_exact(tile.stride) {
            row_sums.push(RowSums::along(simd, fit, &row[column - tile.columns.start..]));
        }
        let x = S::f32s::from_fn(simd, |lane| (column + lane) as f32);
        let windows = row_sums.windows(2 * fit.radius + 1).zip(tile.rows.clone());
        for ((window, row), output) in windows.zip(&mut *outputs) {
            let disparity = window[fit.radius].centre;
            let plane = fit_plane(simd, fit, window);
            let [nx, ny, nz] = normal::<S>(camera, plane, disparity, x, row as f32);
            let mut written = 0;
            for lane in (0..lanes).filter(|&lane| camera.has_point(disparity[lane])) {
                output[written] = Vector3::new(nx[lane], ny[lane], nz[lane]);
                written += 1;
            }
            *output = &mut std::mem::take(output)[written..];
        }
    }
}

/// A walk away from a pixel that passes over holes and ends at the first depth edge.
struct Arm<S: Simd> {
    last: S::f32s,
    alive: S::mask32s,
}

impl<S: Simd> Arm<S> {
    #[inline(always)]
    fn new(centre: S::f32s) -> Self {
        Self { last: centre, alive: centre.simd_eq(centre) }
    }

    /// Steps on to `next`, and tells whether it belongs to the surface.
    #[inline(always)]
    fn reaches(&mut self, next: S::f32s, max_step: f32) -> S::mask32s {
        self.alive &= !(next - self.last).abs().simd_gt(max_step);
        let known = next.simd_eq(next);
        self.last = known.select(next, self.last);
        self.alive & known
    }
}

/// Sums of 1, x, x², d and x d over a pixel's horizontal arms, with x counted from the pixel.
struct RowSums<S: Simd> {
    centre: S::f32s,
    sums: [S::f32s; 5],
}

impl<S: Simd> RowSums<S> {
    /// The pixels start at `row[fit.radius]`.
    #[inline(always)]
    fn along(simd: S, fit: NormalFit, row: &[f32]) -> Self {
        let load = |at: usize| S::f32s::from_slice(simd, &row[at..at + S::f32s::LEN]);
        let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
        let centre = load(fit.radius);
        let [mut n, mut x, mut xx, mut d, mut xd] = [one, zero, zero, centre, zero];
        let (mut before, mut after, mut k) = (Arm::<S>::new(centre), Arm::<S>::new(centre), zero);
        for step in 1..fit.radius + 1 {
            let (d0, d1) = (load(fit.radius - step), load(fit.radius + step));
            let (in0, in1) = (before.reaches(d0, fit.max_step), after.reaches(d1, fit.max_step));
            let (n0, n1) = (in0.select(one, zero), in1.select(one, zero));
            let (d0, d1) = (in0.select(d0, zero), in1.select(d1, zero));
            k += one;
            n += n1 + n0;
            x += (n1 - n0) * k;
            xx += (n1 + n0) * (k * k);
            d += d1 + d0;
            xd += (d1 - d0) * k;
        }
        Self { centre, sums: [n, x, xx, d, xd] }
    }

    #[inline(always)]
    fn if_reached(&self, arm: &mut Arm<S>, max_step: f32, zero: S::f32s) -> [S::f32s; 5] {
        let (reached, [n, x, xx, d, xd]) = (arm.reaches(self.centre, max_step), self.sums);
        let keep = |sum| reached.select(sum, zero);
        [keep(n), keep(x), keep(xx), keep(d), keep(xd)]
    }
}

/// The slopes along x and y of the best plane, and its disparity at the middle of `window`.
#[inline(always)]
fn fit_plane<S: Simd>(simd: S, fit: NormalFit, window: &[RowSums<S>]) -> [S::f32s; 3] {
    /// Makes a slope zero where the support has no extent to measure it by.
    const RIDGE: f32 = 1e-4;
    let (zero, middle) = (S::f32s::splat(simd, 0.0), &window[fit.radius]);
    let [mut n, mut x, mut xx, mut d, mut xd] = middle.sums;
    let [mut y, mut xy, mut yy, mut yd, mut k] = [zero; 5];
    let (mut up, mut down) = (Arm::new(middle.centre), Arm::new(middle.centre));
    for (above, below) in window[..fit.radius].iter().rev().zip(&window[fit.radius + 1..]) {
        let [n0, x0, xx0, d0, xd0] = above.if_reached(&mut up, fit.max_step, zero);
        let [n1, x1, xx1, d1, xd1] = below.if_reached(&mut down, fit.max_step, zero);
        k += 1.0;
        n += n1 + n0;
        x += x1 + x0;
        xx += xx1 + xx0;
        d += d1 + d0;
        xd += xd1 + xd0;
        y += (n1 - n0) * k;
        xy += (x1 - x0) * k;
        yy += (n1 + n0) * (k * k);
        yd += (d1 - d0) * k;
    }
    let (mean_x, mean_y) = (x / n, y / n);
    let (xx, xy, yy) = (xx - x * mean_x + RIDGE, xy - x * mean_y, yy - y * mean_y + RIDGE);
    let (xd, yd) = (xd - d * mean_x, yd - d * mean_y);
    let determinant = xx * yy - xy * xy;
    let (a, b) = ((xd * yy - yd * xy) / determinant, (yd * xx - xd * xy) / determinant);
    [a, b, d / n - a * mean_x - b * mean_y]
}

#[inline(always)]
fn normal<S: Simd>(
    camera: DenseCamera,
    [a, b, fitted]: [S::f32s; 3],
    measured: S::f32s,
    x: S::f32s,
    y: f32,
) -> [S::f32s; 3] {
    let ([fx, fy], [cx, cy]) = (camera.focal, camera.principal_point);
    // A fit that passes beyond infinity would face away; the pixel's own parallax never does.
    let in_front = (fitted + camera.disparity_offset).simd_ge(RectifiedRig::MIN_PARALLAX as f32);
    let parallax = in_front.select(fitted, measured) + camera.disparity_offset;
    let (nx, ny, nz) = (a * fx, b * fy, parallax - a * (x - cx) - b * (y - cy));
    let length = -(nx * nx + ny * ny + nz * nz).sqrt();
    [nx / length, ny / length, nz / length]
}
