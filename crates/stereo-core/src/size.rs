//! Image sizes and rectangles of pixels.

use std::fmt;
use std::ops::Range;

use crate::CoreError;

/// The width and height of an image, in pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Size {
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
}

impl Size {
    /// The longest side that an image may have.
    pub const MAX_SIDE: usize = 1 << 15;
    /// The most pixels that an image may have (268 million).
    pub const MAX_PIXELS: usize = 1 << 28;

    /// A size of `width` columns by `height` rows.
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    /// The size of an array whose shape is `(rows, columns)`.
    pub const fn from_shape((height, width): (usize, usize)) -> Self {
        Self { width, height }
    }

    /// The shape `(rows, columns)` of an array of this size.
    pub const fn shape(self) -> (usize, usize) {
        (self.height, self.width)
    }

    /// The number of pixels.
    pub const fn pixels(self) -> usize {
        self.width.saturating_mul(self.height)
    }

    /// This size, if an image may have it.
    ///
    /// # Errors
    /// If it is empty, or past [`Self::MAX_SIDE`] or [`Self::MAX_PIXELS`].
    pub fn checked(self) -> Result<Self, CoreError> {
        if self.pixels() == 0 {
            Err(CoreError::EmptyImage { size: self })
        } else if self.width.max(self.height) > Self::MAX_SIDE || self.pixels() > Self::MAX_PIXELS {
            Err(CoreError::ImageTooLarge { size: self })
        } else {
            Ok(self)
        }
    }

    /// Checks that `actual`, the size of the thing called `what`, equals this size.
    ///
    /// # Errors
    /// [`CoreError::SizeMismatch`] if it does not.
    pub fn require(self, what: &'static str, actual: Size) -> Result<(), CoreError> {
        if self == actual {
            Ok(())
        } else {
            Err(CoreError::SizeMismatch { what, expected: self, actual })
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A rectangle of pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Region {
    /// The first column.
    pub x: usize,
    /// The first row.
    pub y: usize,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
}

impl Region {
    /// The rectangle that these rows and columns span.
    pub fn new(rows: Range<usize>, columns: Range<usize>) -> Self {
        Self { x: columns.start, y: rows.start, width: columns.len(), height: rows.len() }
    }

    /// Its rows.
    pub const fn rows(self) -> Range<usize> {
        self.y..self.y.saturating_add(self.height)
    }

    /// Its columns.
    pub const fn columns(self) -> Range<usize> {
        self.x..self.x.saturating_add(self.width)
    }

    /// Its width and height.
    pub const fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// This region, if it holds a pixel and lies inside an image of `size`.
    ///
    /// # Errors
    /// [`CoreError::RegionOutside`] if not.
    pub fn inside(self, size: Size) -> Result<Self, CoreError> {
        let fits = self.columns().end <= size.width && self.rows().end <= size.height;
        if fits && self.size().pixels() > 0 {
            Ok(self)
        } else {
            Err(CoreError::RegionOutside { region: self, size })
        }
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at ({}, {})", self.size(), self.x, self.y)
    }
}
