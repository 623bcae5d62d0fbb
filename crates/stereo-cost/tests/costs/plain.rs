//! Each cost as its definition states it, one value at a time.

use ndarray::{Array2, Array3};
use stereo_core::{Channels, DisparityRange, Reach, Size, StereoPair, View};
use stereo_cost::{AbsoluteDifference, BoxWindow, CensusWindow};

/// Costs indexed `[row, column, level]`.
pub(crate) type Volume = Array3<u64>;

/// Both images in sixteenths of a grey level, indexed `[row, column, plane]`.
fn pixels(pair: &StereoPair, channels: Channels) -> [Array3<i32>; 2] {
    let Size { width, height } = pair.size();
    [View::Left, View::Right].map(|view| {
        let mut rows = pair.rows(view, channels, Reach::NONE);
        Array3::from_shape_fn((height, width, rows.planes()), |(y, x, plane)| {
            rows.seek(y);
            rows.at(plane, 0, 0)[x].into()
        })
    })
}

fn nearest(at: usize, offset: isize, len: usize) -> usize {
    at.saturating_add_signed(offset).min(len - 1)
}

/// `cost(y, x, partner, level)` where both pixels are usable, and half of `max_cost` elsewhere.
pub(crate) fn tabulate(
    pair: &StereoPair,
    range: DisparityRange,
    max_cost: u64,
    cost: impl Fn(usize, usize, usize, usize) -> u64,
) -> Volume {
    let Size { width, height } = pair.size();
    let [left, right] = [pair.left(), pair.right()]
        .map(|image| Array2::from_shape_fn((height, width), |(y, x)| image.is_usable(y, x)));
    Volume::from_shape_fn((height, width, range.levels()), |(y, x, level)| {
        match x.checked_add_signed(-range.disparity(level) as isize) {
            Some(partner) if partner < width && left[(y, x)] && right[(y, partner)] => {
                cost(y, x, partner, level)
            }
            _ => max_cost / 2,
        }
    })
}

/// The pairs of `(dy, dx)` offsets that a window compares.
fn comparisons(window: CensusWindow) -> Vec<[(isize, isize); 2]> {
    let grid = |rows: isize, columns: isize| {
        (-rows..=rows).flat_map(move |dy| (-columns..=columns).map(move |dx| (dy, dx)))
    };
    let with_centre = |offset| (offset != (0, 0)).then_some([offset, (0, 0)]);
    match window {
        CensusWindow::Star7x7 => {
            let arms = grid(1, 1).flat_map(|(dy, dx)| [(dy, dx), (3 * dy, 3 * dx)]);
            arms.filter_map(with_centre).collect()
        }
        CensusWindow::Full5x5 => grid(2, 2).filter_map(with_centre).collect(),
        CensusWindow::Full9x7 => grid(3, 4).filter_map(with_centre).collect(),
        CensusWindow::CentreSymmetric9x7 => {
            grid(3, 4).take(31).map(|(dy, dx)| [(dy, dx), (-dy, -dx)]).collect()
        }
        other => panic!("no definition of {other:?}"),
    }
}

/// A `gradient_cap` of 0 gives census alone.
pub(crate) fn census(
    pair: &StereoPair,
    range: DisparityRange,
    window: CensusWindow,
    gradient_cap: u8,
) -> Volume {
    let (Size { width, height }, comparisons) = (pair.size(), comparisons(window));
    let [left, right] = pixels(pair, Channels::Grey).map(|image| {
        Array2::from_shape_fn((height, width), |(y, x)| {
            let at = |(dy, dx)| {
                let (y, x) = (nearest(y, dy, height), nearest(x, dx, width));
                let next = nearest(x, (gradient_cap > 0).into(), width);
                (image[(y, x, 0)] + image[(y, next, 0)]).div_euclid(2)
            };
            let bits =
                comparisons.iter().fold(0, |bits, &[a, b]| 2 * bits + u64::from(at(a) < at(b)));
            let quarter_step = |dy| (at((dy, 1)) - at((dy, -1))).div_euclid(4);
            let sobel = quarter_step(-1) + 2 * quarter_step(0) + quarter_step(1);
            (bits, (sobel + 8).div_euclid(16).clamp(-128, 127))
        })
    });
    let max_cost = comparisons.len() as u64 + u64::from(gradient_cap);
    tabulate(pair, range, max_cost, |y, x, partner, _| {
        let (ours, theirs) = (left[(y, x)], right[(y, partner)]);
        let gradient = ours.1.abs_diff(theirs.1).min(gradient_cap.into());
        ((ours.0 ^ theirs.0).count_ones() + gradient).into()
    })
}

pub(crate) fn absolute_difference(
    pair: &StereoPair,
    range: DisparityRange,
    options: AbsoluteDifference,
) -> Volume {
    let ([left, right], cap) = (pixels(pair, options.channels), u64::from(options.cap));
    tabulate(pair, range, cap, |y, x, partner, _| {
        let differences =
            (0..left.dim().2).map(|c| left[(y, x, c)].abs_diff(right[(y, partner, c)]));
        ((f64::from(differences.max().unwrap()) / 16.0).round() as u64).min(cap)
    })
}

/// The pooled costs and their maximum, from an input and its maximum.
pub(crate) fn box_window(
    pair: &StereoPair,
    range: DisparityRange,
    (input, max_input): (Volume, u64),
    window: BoxWindow,
) -> (Volume, u64) {
    let Size { width, height } = pair.size();
    let max_sum = (window.width * window.height) as u64 * max_input;
    let shift = (0..).find(|shift| max_sum >> shift < 1 << window.bits).unwrap();
    let around = |at, side: usize, len| {
        (0..side).map(move |step| nearest(at, step as isize - side as isize / 2, len))
    };
    let columns = Volume::from_shape_fn(input.dim(), |(y, x, level)| {
        around(y, window.height, height).map(|y| input[(y, x, level)]).sum()
    });
    let costs = tabulate(pair, range, max_sum >> shift, |y, x, _, level| {
        around(x, window.width, width).map(|x| columns[(y, x, level)]).sum::<u64>() >> shift
    });
    (costs, max_sum >> shift)
}
