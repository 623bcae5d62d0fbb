//! Sums a cost over a rectangle, in time that does not depend on the rectangle's size.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use stereo_core::simd::level;
use stereo_core::{DisparityRange, InvalidOption, Memory, Size};

use crate::{Aggregator, CostError, CostRow, CostVolume, RowFiller};

/// The sum of the costs in a rectangle centred on each pixel. The image's edges repeat.
///
/// It keeps running sums along columns and then along the row, as in McDonnell, "Box-filtering
/// techniques", CGIP 1981. The sums have 32 bits, so no window overflows them; the result is
/// shifted right just enough to fit in [`Self::bits`]. It holds `height + 3` rows of costs.
///
/// ```
/// use stereo_cost::{BoxWindow, Census, MatchingCost};
///
/// assert_eq!(Census::default().aggregated(BoxWindow::square(3)).max_cost(), 9 * 24);
/// assert_eq!(Census::default().aggregated(BoxWindow::square(21)).max_cost(), (441 * 24) >> 4);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct BoxWindow {
    /// Columns: odd, up to 255. Default 5.
    pub width: usize,
    /// Rows: odd, up to 255. Default 5.
    pub height: usize,
    /// The most bits in the result, 1 to 16. The default, 10, leaves room for semi-global
    /// matching to add up its paths; winner-take-all can use all 16.
    pub bits: u32,
}

impl Default for BoxWindow {
    fn default() -> Self {
        Self::square(5)
    }
}

impl BoxWindow {
    /// A window of `side` by `side` pixels.
    pub const fn square(side: usize) -> Self {
        Self { width: side, height: side, bits: 10 }
    }

    fn max_sum(&self, max_input: u16) -> u64 {
        (self.width as u64).saturating_mul(self.height as u64).saturating_mul(max_input.into())
    }

    fn shift(&self, max_input: u16) -> u32 {
        (u64::BITS - self.max_sum(max_input).leading_zeros()).saturating_sub(self.bits.max(1))
    }
}

impl Aggregator for BoxWindow {
    fn max_cost(&self, max_input: u16) -> u16 {
        (self.max_sum(max_input) >> self.shift(max_input)) as u16
    }

    fn rows<'a>(&'a self, costs: CostVolume<'a>) -> RowFiller<'a, u16> {
        let (shift, last_row) = (self.shift(costs.max_cost()), costs.size().height - 1);
        let mut reader = costs.reader();
        let mut sums = costs.search().workspace.lend::<ColumnSums>();
        let mut next_y = None;
        Box::new(move |y, row| {
            // The window's rows are numbered y..y + height here, so that none is negative.
            let mut first_new = y + self.height - 1;
            if next_y.replace(y + 1) != Some(y) {
                sums.clear(self.height, row);
                first_new = y;
            }
            for index in first_new..y + self.height {
                let ColumnSums { ring, entering, sums } = &mut *sums;
                reader.read(index.saturating_sub(self.height / 2).min(last_row), entering);
                let leaving = &mut ring[index % self.height];
                dispatch!(level(), simd => exchange(simd, sums, entering.padded(), leaving.padded()));
                std::mem::swap(entering, leaving);
            }
            dispatch!(level(), simd => sum_along_row(simd, &sums.sums, self.width / 2, shift, row));
        })
    }

    fn check(&self) -> Result<(), CostError> {
        for (name, side) in [("BoxWindow::width", self.width), ("BoxWindow::height", self.height)] {
            if side.is_multiple_of(2) || side > 255 {
                let expected = "odd and at most 255".into();
                return Err(InvalidOption { name, expected, actual: side.to_string() }.into());
            }
        }
        Ok(InvalidOption::check("BoxWindow::bits", self.bits, 1..=16)?)
    }

    fn memory(&self, size: Size, range: DisparityRange) -> Memory {
        Memory::per_thread(
            self.height.saturating_add(3).saturating_mul(CostRow::<u16>::bytes(size.width, range)),
        )
    }
}

/// The rows inside the window, and their sum.
#[derive(Default)]
struct ColumnSums {
    ring: Vec<CostRow<u16>>,
    entering: CostRow<u16>,
    sums: Vec<u32>,
}

impl ColumnSums {
    fn clear(&mut self, rows: usize, like: &CostRow<u16>) {
        self.ring.resize_with(rows, CostRow::default);
        for row in &mut self.ring {
            row.reshape(like.width(), like.range());
            row.padded_mut().fill(0);
        }
        self.sums.clear();
        self.sums.resize(like.padded().len(), 0);
    }
}

/// Sums wrap because the padding may hold anything; real costs never wrap.
#[simd]
fn exchange<S: Simd>(_: S, sums: &mut [u32], entering: &[u16], leaving: &[u16]) {
    for ((sum, &entering), &leaving) in sums.iter_mut().zip(entering).zip(leaving) {
        *sum = sum.wrapping_add(entering.into()).wrapping_sub(leaving.into());
    }
}

#[simd]
fn sum_along_row<S: Simd>(
    _: S,
    columns: &[u32],
    radius: usize,
    shift: u32,
    row: &mut CostRow<u16>,
) {
    let (stride, last) = (row.stride(), row.width() - 1);
    let column = |x: usize| &columns[x.saturating_sub(radius).min(last) * stride..][..stride];
    let mut sums = vec![0_u32; stride];
    for x in 0..2 * radius {
        sums.iter_mut().zip(column(x)).for_each(|(sum, &add)| *sum = sum.wrapping_add(add));
    }
    for (x, costs) in row.padded_mut().chunks_exact_mut(stride).enumerate() {
        let edges = column(x + 2 * radius).iter().zip(column(x));
        for ((cost, sum), (&entering, &leaving)) in costs.iter_mut().zip(&mut sums).zip(edges) {
            let whole = sum.wrapping_add(entering);
            *cost = (whole >> shift) as u16;
            *sum = whole.wrapping_sub(leaving);
        }
    }
}
