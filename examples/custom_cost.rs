//! Plugs a cost and an optimiser of its own into a matcher.

use std::path::PathBuf;

use clap::Parser;
use stereomotion::cost::{CostRow, CostVolume, RowFiller, Search};
use stereomotion::opt::{MatchError, Winners, for_each_strip};
use stereomotion::prelude::*;
use stereomotion::{Channels, GREY_LEVEL, Memory, Reach};

/// The squared difference of grey levels, capped. `fill_with` vectorises the closure.
struct SquaredDifference;

impl MatchingCost for SquaredDifference {
    type Value = u8;

    fn max_cost(&self) -> u8 {
        100
    }

    fn rows<'a>(&'a self, search: Search<'a>) -> RowFiller<'a, u8> {
        let mut images = [View::Left, View::Right]
            .map(|view| search.pair.rows(view, Channels::Grey, Reach::NONE));
        Box::new(move |y, row| {
            images.iter_mut().for_each(|image| image.seek(y));
            let [left, right] = images.each_ref().map(|image| image.at(0, 0, 0));
            row.fill_with(left, right, |a, b| ((a - b).abs() / GREY_LEVEL).min(10).pow(2) as u8);
        })
    }
}

/// Takes the cheapest level, after blending each row's costs with those of the rows above.
struct FadingMemory;

impl Optimizer for FadingMemory {
    fn optimize(&self, costs: &CostVolume, map: &mut DisparityMap) -> Result<(), MatchError> {
        for_each_strip(map, 128, costs.search().threads, |mut strip| {
            let (mut reader, mut winners, top) =
                (costs.reader(), Winners::default(), strip.rows().start);
            let (mut blend, mut row) = (CostRow::<u16>::default(), CostRow::<u16>::default());
            reader.read(top, &mut blend);
            for (y, values, confidences) in strip.rows_mut() {
                reader.read(y, &mut row);
                for (blend, cost) in blend.padded_mut().iter_mut().zip(row.padded_mut()) {
                    *blend = (*blend - *blend / 4).saturating_add(*cost);
                    *cost = *blend;
                }
                winners.select(&mut row, values, confidences);
            }
        });
        Ok(())
    }

    fn memory(&self, size: Size, range: DisparityRange, _max_cost: u16) -> Memory {
        Memory::per_thread(2 * CostRow::<u16>::bytes(size.width, range))
    }
}

/// Matches a rectified pair with a home-made cost and optimiser. With no images it uses a rendered
/// scene.
#[derive(Parser)]
#[command(name = "custom_cost")]
struct Arguments {
    /// The left and the right image
    #[arg(num_args = 2, value_names = ["LEFT", "RIGHT"], action = clap::ArgAction::Set)]
    images: Vec<PathBuf>,
    /// The folder to write custom_cost.png to
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
}

fn main() -> std::process::ExitCode {
    common::run(|Arguments { images, out }| {
        let [left, right] = match &images[..] {
            [left, right] => [read_image(left)?, read_image(right)?],
            _ => StereoFrame::courtyard(Size::new(640, 480))
                .map(|frame| [frame.left.into(), frame.right.into()])?,
        };
        let cost =
            SquaredDifference.aggregated(BoxWindow { width: 7, height: 1, ..BoxWindow::default() });
        let disparity =
            Matcher::new(cost, FadingMemory, ..)?.compute(&StereoPair::new(&left, &right)?)?;

        common::create_folder(&out)?;
        let path = out.join("custom_cost.png");
        write_image(&path, &disparity_picture(&disparity))?;
        common::say!(
            "{:.1} % of pixels have a value; wrote {}",
            100.0 * disparity.density(),
            path.display()
        );
        Ok(())
    })
}
