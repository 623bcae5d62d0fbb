//! Matching a region of interest as a smaller pair.

use ndarray::s;
use stereo_core::{CoreError, DisparityMap, DisparityRange, Hole, Region, Size};

/// The pixels around a region that give its edges the same context as its middle.
const MARGIN: usize = 12;

/// The part of the images that holds `region`, all its partners and a margin.
pub(super) fn area_around(
    region: Region,
    size: Size,
    range: DisparityRange,
) -> Result<Region, CoreError> {
    let (rows, columns) = (region.inside(size)?.rows(), region.columns());
    let left = MARGIN + range.max().max(0) as usize;
    let right = MARGIN + range.min().min(0).unsigned_abs() as usize;
    Ok(Region::new(
        rows.start.saturating_sub(MARGIN)..(rows.end + MARGIN).min(size.height),
        columns.start.saturating_sub(left)..(columns.end + right).min(size.width),
    ))
}

/// Copies `region` from `cropped`, the map of `area`, and masks the rest of `map`.
pub(super) fn paste(cropped: &DisparityMap, area: Region, region: Region, map: &mut DisparityMap) {
    let inner = Region { x: region.x - area.x, y: region.y - area.y, ..region };
    let (from, to) = (s![inner.rows(), inner.columns()], s![region.rows(), region.columns()]);
    let (mut values, mut confidences) = map.planes_mut();
    values.fill(Hole::Masked.marker());
    values.slice_mut(to).assign(&cropped.values().slice(from));
    confidences.slice_mut(to).assign(&cropped.confidences().slice(from));
}
