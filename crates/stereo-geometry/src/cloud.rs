//! A set of 3D points and what is known about each.

use nalgebra::{Point3, Vector3};

use crate::GeometryError;

/// The pixel that a point came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pixel {
    /// Its row, or y.
    pub row: u16,
    /// Its column, or x.
    pub column: u16,
}

impl Pixel {
    /// `(row, column)`, for indexing an array.
    pub fn index(self) -> (usize, usize) {
        (self.row.into(), self.column.into())
    }
}

/// Points in metres. Either all of them or none have a colour, a normal or a source pixel.
///
/// ```
/// use nalgebra::Point3;
/// use stereo_geometry::PointCloud;
///
/// let cloud = PointCloud::new(vec![Point3::new(0.0, 0.0, 2.0)]).with_colours(vec![[255, 0, 0]])?;
/// assert_eq!(cloud.len(), 1);
/// assert!(cloud.normals().is_none());
/// # Ok::<(), stereo_geometry::GeometryError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PointCloud {
    pub(crate) points: Vec<Point3<f32>>,
    pub(crate) colours: Option<Vec<[u8; 3]>>,
    pub(crate) normals: Option<Vec<Vector3<f32>>>,
    pub(crate) pixels: Option<Vec<Pixel>>,
}

impl PointCloud {
    /// A cloud of bare points.
    pub fn new(points: Vec<Point3<f32>>) -> Self {
        Self { points, ..Self::default() }
    }

    /// Gives each point a red, green and blue.
    ///
    /// # Errors
    /// If there is not one colour for each point.
    pub fn with_colours(self, colours: Vec<[u8; 3]>) -> Result<Self, GeometryError> {
        Ok(Self { colours: Some(self.one_each("colours", colours)?), ..self })
    }

    /// Gives each point a normal.
    ///
    /// # Errors
    /// If there is not one normal for each point.
    pub fn with_normals(self, normals: Vec<Vector3<f32>>) -> Result<Self, GeometryError> {
        Ok(Self { normals: Some(self.one_each("normals", normals)?), ..self })
    }

    fn one_each<T>(&self, what: &'static str, values: Vec<T>) -> Result<Vec<T>, GeometryError> {
        match (self.len(), values.len()) {
            (expected, actual) if expected == actual => Ok(values),
            (expected, actual) => Err(GeometryError::AttributeCount { what, expected, actual }),
        }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether it has no points.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// The points. Those from a disparity map are in the order of their pixels, row after row.
    pub fn points(&self) -> &[Point3<f32>] {
        &self.points
    }

    /// Each point's red, green and blue.
    pub fn colours(&self) -> Option<&[[u8; 3]]> {
        self.colours.as_deref()
    }

    /// Each point's surface normal.
    pub fn normals(&self) -> Option<&[Vector3<f32>]> {
        self.normals.as_deref()
    }

    /// Each point's pixel, if the cloud was made from a disparity map.
    pub fn pixels(&self) -> Option<&[Pixel]> {
        self.pixels.as_deref()
    }

    /// Keeps the points for which `keep` is true, with their attributes: to drop far ones, say.
    pub fn retain(&mut self, keep: impl FnMut(&Point3<f32>) -> bool) {
        fn filter<T>(values: Option<&mut Vec<T>>, kept: &[bool]) {
            let mut kept = kept.iter();
            if let Some(values) = values {
                values.retain(|_| kept.next() == Some(&true));
            }
        }
        let kept: Vec<bool> = self.points.iter().map(keep).collect();
        filter(Some(&mut self.points), &kept);
        filter(self.colours.as_mut(), &kept);
        filter(self.normals.as_mut(), &kept);
        filter(self.pixels.as_mut(), &kept);
    }
}
