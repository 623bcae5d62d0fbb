//! `RowWindow` against direct look-ups.

use proptest::prelude::*;
use stereo_core::{Reach, RowWindow, Size};

use crate::seeded;

fn value(plane: usize, y: usize, x: usize) -> u32 {
    (plane * 1_000_000 + y * 1000 + x) as u32
}

/// Seeks, and returns the rows that had to be loaded.
fn seek(window: &mut RowWindow<u32>, size: Size, y: usize) -> Vec<usize> {
    let mut loaded = Vec::new();
    window.seek(y, |y, planes| {
        loaded.push(y);
        for (plane, row) in planes.enumerate() {
            // A kernel may write anything past the image's last column.
            row[..size.padded_width()].fill(u32::MAX);
            (0..size.width).for_each(|x| row[x] = value(plane, y, x));
        }
    });
    loaded
}

#[test]
fn a_step_loads_one_row_and_kept_rows_none() {
    let size = Size::new(5, 20);
    let mut window = RowWindow::new(size, 1, Reach::new(1, 0));
    assert_eq!(seek(&mut window, size, 0), [0, 1]);
    assert_eq!(seek(&mut window, size, 1), [2]);
    assert_eq!(seek(&mut window, size, 2), [3]);
    assert_eq!(seek(&mut window, size, 1), [0]);
    window.keep(4);
    assert_eq!((5..=9).flat_map(|y| seek(&mut window, size, y)).count(), 7);
    assert_eq!((5..=9).rev().flat_map(|y| seek(&mut window, size, y)).count(), 0);
    window.keep(usize::MAX);
    assert_eq!((0..20).chain(0..20).flat_map(|y| seek(&mut window, size, y)).count(), 20);
}

#[test]
#[should_panic(expected = "out of range")]
fn reading_beyond_the_reach_panics() {
    let size = Size::new(5, 5);
    let mut window = RowWindow::new(size, 1, Reach::new(1, 1));
    seek(&mut window, size, 2);
    window.at(0, 0, 2);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_order_of_rows_gives_the_nearest_pixel(
        (width, height, planes) in (1..=70_usize, 1..12_usize, 1..4_usize),
        (rows, columns) in (0..5_isize, 0..20_isize),
        steps in prop::collection::vec((0..12_usize, prop::option::weighted(0.2, 0..6_usize)), 1..12),
    ) {
        let size = Size::new(width, height);
        let nearest = |at: usize, by: isize, len: usize| at.saturating_add_signed(by).min(len - 1);
        let mut window = RowWindow::new(size, planes, Reach::new(rows as usize, columns as usize));
        for (y, keep) in steps {
            if let Some(rows) = keep {
                window.keep(rows);
            }
            seek(&mut window, size, y % height);
            for (plane, dy) in (0..planes).flat_map(|plane| (-rows..=rows).map(move |dy| (plane, dy))) {
                prop_assert!(window.at(plane, dy, 0).as_ptr().addr().is_multiple_of(64));
                for dx in [-columns, 0, columns] {
                    let expected = (0..size.padded_width())
                        .map(|x| value(plane, nearest(y % height, dy, height), nearest(x, dx, width)));
                    prop_assert!(window.at(plane, dy, dx).iter().copied().eq(expected));
                }
            }
        }
    }
}
