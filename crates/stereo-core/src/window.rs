//! A few rows around the current one, padded so that kernels need no border cases.

use std::slice::ChunksMut;

use crate::Size;
use crate::simd::{Aligned, MAX_VECTOR_BYTES};

/// How far from a pixel a kernel reads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reach {
    /// Rows above, and as many below.
    pub rows: usize,
    /// Columns to the left, and as many to the right.
    pub columns: usize,
}

impl Reach {
    /// The pixel itself.
    pub const NONE: Self = Self::new(0, 0);

    /// A reach of `rows` up and down and `columns` left and right.
    pub const fn new(rows: usize, columns: usize) -> Self {
        Self { rows, columns }
    }
}

/// The rows within [`Reach`] of one row of an image with one or more planes.
///
/// Beyond the image's edges, the nearest pixel repeats. Moving by a row loads only one row.
///
/// ```
/// use stereo_core::{Reach, RowWindow, Size};
///
/// let image = [[1, 2, 3], [4, 5, 6]];
/// let mut window = RowWindow::new(Size::new(3, 2), 1, Reach::new(1, 1));
/// window.seek(1, |y, planes| planes.for_each(|plane| plane[..3].copy_from_slice(&image[y])));
/// assert_eq!(window.at(0, -1, 1)[..3], [2, 3, 3]); // up and to the right
/// ```
#[derive(Debug)]
pub struct RowWindow<T> {
    size: Size,
    planes: usize,
    reach: Reach,
    data: Aligned<T>,
    /// The length of a plane's row in `data`, and the index of column 0 in it.
    stride: usize,
    origin: usize,
    /// The image row in each slot. Row `y` goes in slot `y % slots`.
    held: Vec<Option<usize>>,
    /// Where each row of the window starts in `data`, from the top.
    starts: Vec<usize>,
}

impl<T: Copy + Default> RowWindow<T> {
    /// A window with nothing loaded yet.
    pub fn new(size: Size, planes: usize, reach: Reach) -> Self {
        let slots = 2 * reach.rows + 1;
        let (origin, stride) = Self::layout(size, reach);
        let data = Aligned::new(slots * planes * stride);
        Self {
            size,
            planes,
            reach,
            data,
            stride,
            origin,
            held: vec![None; slots],
            starts: vec![0; slots],
        }
    }

    /// Keeps `rows` more rows loaded, so that going back over them loads nothing.
    /// It forgets what is loaded: [`Self::seek`] before reading again.
    pub fn keep(&mut self, rows: usize) {
        self.held = vec![None; self.starts.len() + rows.min(self.size.height)];
        self.data.resize(self.held.len() * self.planes * self.stride);
    }

    /// The memory that such a window takes, without the rows of [`Self::keep`].
    pub fn bytes(size: Size, planes: usize, reach: Reach) -> usize {
        (2 * reach.rows + 1)
            * (planes * Self::layout(size, reach).1 * size_of::<T>() + MAX_VECTOR_BYTES)
    }

    /// Margins are whole vectors, so that column 0 is aligned.
    fn layout(size: Size, reach: Reach) -> (usize, usize) {
        let margin = reach.columns.next_multiple_of(MAX_VECTOR_BYTES.div_ceil(size_of::<T>()));
        (margin, size.padded_width() + 2 * margin)
    }

    /// The number of planes.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// Centres the window on row `y`. For each row that it lacks, `load` gets the row's index and
    /// its planes, each at least [`Size::padded_width`] long, and writes the image's columns.
    ///
    /// # Panics
    /// If the image has no pixels or no planes.
    pub fn seek(&mut self, y: usize, mut load: impl FnMut(usize, ChunksMut<'_, T>)) {
        assert!(self.size.pixels() > 0 && self.planes > 0, "the image is empty");
        let (stride, slots) = (self.stride, self.held.len());
        let (first, end) = (self.origin, self.origin + self.size.width);
        for (offset, start) in self.starts.iter_mut().enumerate() {
            let row = (y + offset).saturating_sub(self.reach.rows).min(self.size.height - 1);
            let slot = row % slots;
            *start = slot * self.planes * stride;
            if self.held[slot].replace(row) != Some(row) {
                let planes = &mut self.data[*start..][..self.planes * stride];
                load(row, planes[first..].chunks_mut(stride));
                for plane in planes.chunks_exact_mut(stride) {
                    let (left, right) = (plane[first], plane[end - 1]);
                    plane[..first].fill(left);
                    plane[end..].fill(right);
                }
            }
        }
    }

    /// For each `x` below [`Size::padded_width`], the value `dy` rows below and `dx` columns to the
    /// right of column `x` of the centre row.
    ///
    /// # Panics
    /// If the plane does not exist or the offset is beyond the window's reach.
    #[inline]
    pub fn at(&self, plane: usize, dy: isize, dx: isize) -> &[T] {
        let row = self.padded_row(plane, dy);
        &row[self.reach.columns.wrapping_add_signed(dx)..][..self.size.padded_width()]
    }

    /// A whole row with its padding: column `x` is at `x + reach.columns`.
    ///
    /// # Panics
    /// As [`Self::at`].
    #[inline]
    pub fn padded_row(&self, plane: usize, dy: isize) -> &[T] {
        assert!(plane < self.planes, "plane {plane} of {}", self.planes);
        let start = self.starts[self.reach.rows.wrapping_add_signed(dy)] + plane * self.stride;
        &self.data[start + self.origin - self.reach.columns..]
            [..self.size.padded_width() + 2 * self.reach.columns]
    }
}

impl Size {
    /// The width rounded up to whole vectors of any type at any instruction level.
    pub const fn padded_width(self) -> usize {
        self.width.next_multiple_of(MAX_VECTOR_BYTES)
    }
}
