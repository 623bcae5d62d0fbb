//! Point clouds in Stanford's PLY format.

mod body;
mod header;

use std::io::Write;
use std::path::Path;

use nalgebra::{Point3, Vector3};
use stereo_geometry::PointCloud;

use self::body::Body;
use self::header::{Element, Header, Scalar};
use crate::file::{self, MAX_DATA_BYTES};
use crate::{FileProblem, IoError};

/// Reads the vertices of an ASCII or binary PLY file, with their colours and normals.
///
/// Other elements and properties are skipped, and so are vertices whose position is not finite.
///
/// ```
/// use nalgebra::Point3;
/// use stereo_geometry::PointCloud;
/// use stereo_io::{read_ply, write_ply};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("cloud.ply");
/// let cloud = PointCloud::new(vec![Point3::new(0.5, -1.0, 4.0)]).with_colours(vec![[9, 99, 199]])?;
/// write_ply(&path, &cloud)?;
/// assert_eq!(read_ply(&path)?, cloud);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the file is unreadable, of another format or damaged, or has a coordinate so large that
/// `f32` would move it by more than 0.01.
pub fn read_ply(path: impl AsRef<Path>) -> Result<PointCloud, IoError> {
    file::read(path.as_ref(), MAX_DATA_BYTES, decode_ply)
}

/// Writes a cloud's points, normals and colours as binary PLY.
///
/// # Errors
/// If the file cannot be written.
pub fn write_ply(path: impl AsRef<Path>, cloud: &PointCloud) -> Result<(), IoError> {
    file::write(path.as_ref(), |out| Ok(encode(out, cloud)?))
}

const POSITION: [&str; 3] = ["x", "y", "z"];
const NORMAL: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const COLOUR: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];

fn encode(out: &mut dyn Write, cloud: &PointCloud) -> std::io::Result<()> {
    const POINTS_PER_WRITE: usize = 1 << 14;
    let (normals, colours) = (cloud.normals(), cloud.colours());
    writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", cloud.len())?;
    let groups = [
        Some(("float", POSITION)),
        normals.map(|_| ("float", NORMAL[0])),
        colours.map(|_| ("uchar", COLOUR[0])),
    ];
    for (scalar, names) in groups.into_iter().flatten() {
        names.iter().try_for_each(|name| writeln!(out, "property {scalar} {name}"))?;
    }
    writeln!(out, "end_header")?;

    let floats = |vector: Vector3<f32>| <[f32; 3]>::from(vector).map(f32::to_le_bytes);
    let mut bytes = Vec::new();
    for first in (0..cloud.len()).step_by(POINTS_PER_WRITE) {
        bytes.clear();
        for (index, point) in (first..).zip(cloud.points()[first..].iter().take(POINTS_PER_WRITE)) {
            bytes.extend_from_slice(floats(point.coords).as_flattened());
            if let Some(normals) = normals {
                bytes.extend_from_slice(floats(normals[index]).as_flattened());
            }
            if let Some(colours) = colours {
                bytes.extend_from_slice(&colours[index]);
            }
        }
        out.write_all(&bytes)?;
    }
    Ok(())
}

/// Decodes what [`read_ply`] reads.
///
/// # Errors
/// As [`read_ply`].
pub fn decode_ply(bytes: &[u8]) -> Result<PointCloud, FileProblem> {
    let (Header { encoding, elements }, lines) = Header::parse(file::without_bom(bytes))?;
    let position = elements.iter().position(|element| element.name == "vertex");
    let position = position.ok_or_else(|| FileProblem::missing("vertex element"))?;
    let mut body = Body::new(encoding, lines);
    for element in &elements[..position] {
        body.read(element, |_| Ok(()))?;
    }
    let cloud = read_vertices(&mut body, &elements[position])?;
    if elements[position + 1..].iter().all(|element| element.count == 0) && !body.is_finished() {
        return Err(malformed("it has more data than its header declares"));
    }
    Ok(cloud)
}

fn read_vertices(body: &mut Body, vertex: &Element) -> Result<PointCloud, FileProblem> {
    const MAX_ROUNDING: f64 = 0.01;
    let position = vertex.find(&[POSITION]).ok_or_else(|| FileProblem::missing("x, y and z"))?;
    let (normal, colour) = (vertex.find(&NORMAL), vertex.find(&COLOUR));
    let (mut points, mut normals, mut colours) = (Vec::new(), Vec::new(), Vec::new());
    body.read(vertex, |values| {
        let exact = position.map(|index| values[index]);
        if exact.iter().all(|value| value.is_finite()) {
            if let Some(far) =
                exact.iter().find(|&&v| (f64::from(v as f32) - v).abs() > MAX_ROUNDING)
            {
                let reason = format!("the coordinate {far:?} needs more than 32 bits; recentre it");
                return Err(malformed(reason));
            }
            let narrow = |indices: [usize; 3]| indices.map(|index| values[index] as f32);
            points.push(Point3::from(narrow(position)));
            normals.extend(normal.map(narrow).map(Vector3::from));
            colours.extend(colour.map(narrow));
        }
        Ok(())
    })?;

    let mut cloud = PointCloud::new(points);
    if normal.is_some() {
        cloud = cloud.with_normals(normals)?;
    }
    if let Some([red, ..]) = colour {
        let brightest = colours.as_flattened().iter().copied().fold(0.0, f32::max);
        let white = match vertex.properties[red].scalar {
            Scalar::F32 | Scalar::F64 if brightest < 2.0 => 1.0,
            Scalar::U16 if brightest > 255.0 => 65535.0,
            _ => 255.0,
        };
        let to_bytes = |rgb: &[f32; 3]| rgb.map(|value| (value * (255.0 / white) + 0.5) as u8);
        cloud = cloud.with_colours(colours.iter().map(to_bytes).collect())?;
    }
    Ok(cloud)
}

fn malformed(reason: impl std::fmt::Display) -> FileProblem {
    FileProblem::malformed("PLY", reason)
}
