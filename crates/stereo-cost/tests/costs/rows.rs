//! Cost rows, and buffers that outlive a search.

use proptest::prelude::*;
use stereo_core::simd::{InstructionSet, vector_bytes};
use stereo_core::{Size, Workspace};
use stereo_cost::{BoxWindow, Census, CensusGradient, CostRow, CostVolume, MatchingCost, Search};

use crate::{any_search, noise_pair, range, seeded, volume};

#[test]
fn an_empty_row_has_nothing_to_fill() {
    let mut row = CostRow::<u8>::default();
    row.fill_with(&[1], &[2], |a, b| a + b);
    assert!(row.padded().is_empty());
}

#[test]
#[should_panic(expected = "row 3 of a 5x3 image")]
fn reading_below_the_image_panics() {
    let (pair, workspace, cost) =
        (noise_pair(Size::new(5, 3), 1), Workspace::default(), Census::default());
    let costs = CostVolume::new(&cost, Search::new(&pair, range(0, 1), &workspace)).unwrap();
    costs.reader().read(3, &mut CostRow::<u8>::default());
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_row_is_filled_from_each_pixel_and_its_partner(width in 1..=70_usize, min in -80..80, span in 0..100) {
        let range = range(min, min + span);
        let (left, right): (Vec<u16>, Vec<u16>) = (1..=width as u16).map(|x| (100 * x, x)).unzip();
        for set in InstructionSet::available() {
            let mut row = CostRow::<u16>::default();
            set.run(|| {
                row.reshape(width, range);
                row.fill_with(&left, &right, |left, _| left);
                row.update_with(&left, &right, |cost, _, right| cost + right);
                assert!((2 * row.stride()).is_multiple_of(vector_bytes()));
            })
            .unwrap();
            prop_assert!(size_of_val(row.padded()) <= CostRow::<u16>::bytes(width, range));
            for (x, level) in ndarray::indices((width, range.levels())) {
                let partner = x.checked_add_signed(-range.disparity(level) as isize).and_then(|x| right.get(x));
                prop_assert_eq!(row.pixel(x)[level], left[x] + partner.unwrap_or(&0));
                prop_assert_eq!(row.levels_in_view(x).contains(&level), partner.is_some());
            }
        }
    }

    #[test]
    fn reused_buffers_give_the_costs_of_fresh_ones(
        jobs in prop::collection::vec((any_search(), 0..4_usize, any::<prop::sample::Index>()), 4),
    ) {
        let (workspace, mut row) = (Workspace::default(), CostRow::<u16>::default());
        for ((pair, range), radius, set) in jobs {
            let cost = CensusGradient::default().aggregated(BoxWindow::square(2 * radius + 1));
            let expected = volume(&cost, &pair, range);
            set.get(&InstructionSet::available()).run(|| {
                let search = Search::new(&pair, range, &workspace);
                let mut reader = CostVolume::new(&cost, search).unwrap().reader();
                for (y, expected) in expected.outer_iter().enumerate() {
                    reader.read(y, &mut row);
                    let found = (0..row.width()).flat_map(|x| row.pixel(x)).map(|&cost| u64::from(cost));
                    assert!(found.eq(expected.iter().copied()), "row {y}");
                }
            })
            .unwrap();
        }
    }
}
