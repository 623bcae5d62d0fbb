//! The key to a colour scale.

use image::{Rgb, RgbImage};

use super::ColourScale;
use super::canvas::{BACKGROUND, Font, INK, fill};

impl ColourScale {
    /// A strip with the label, the colour of holes, and a numbered colour bar. It is `width`
    /// pixels wide, or wider if its text needs that.
    pub fn legend(&self, width: u32) -> RgbImage {
        const HOLE_LABEL: &str = "no value";
        let font = Font::for_picture(width);
        let (line, margin) = (font.height(), font.height() * 3 / 4);
        let key_width = line + font.width(HOLE_LABEL);
        let width = width.max(3 * margin + font.width(&self.label) + key_width).max(160);
        let (heading_top, bar_top) = (line / 3, line * 3 / 2);
        let bar = bar_top..bar_top + line * 3 / 4;
        let numbers_top = bar.end + line / 3;
        let mut strip = RgbImage::from_pixel(width, numbers_top + line * 5 / 4, BACKGROUND);

        font.draw(&mut strip, margin, heading_top, &self.label);
        let (key_left, key_top, side) =
            (width - margin - key_width, heading_top + line / 6, line * 2 / 3);
        for (inset, colour) in [(0, Rgb([130, 134, 142])), (1, Self::HOLE)] {
            let span = |start: u32| start + inset..start + side - inset;
            fill(&mut strip, span(key_left), span(key_top), colour);
        }
        font.draw(&mut strip, key_left + line, heading_top, HOLE_LABEL);

        let length = width - 2 * margin - 1;
        for step in 0..=length {
            let colour = self.colour_at(f64::from(step) / f64::from(length));
            fill(&mut strip, margin + step..margin + step + 1, bar.clone(), colour);
        }
        let fits = |ticks: &Vec<(f64, String)>| {
            let widest = ticks.iter().map(|(_, text)| font.width(text)).max().unwrap_or(0);
            ticks.len() as u32 * (widest + 2 * line) <= length + 2 * line
        };
        let mut choices = (2..=10).rev().map(|most| ticks(self.min, self.max, most));
        for (value, text) in choices.find(fits).unwrap_or_else(|| ticks(self.min, self.max, 2)) {
            let fraction = ((value - self.min) / (self.max - self.min)).clamp(0.0, 1.0);
            let x = margin + (fraction * f64::from(length)).round() as u32;
            fill(&mut strip, x..x + 1, bar.end..bar.end + line / 4, INK);
            let rightmost = width.saturating_sub(font.width(&text) + 2);
            let left = x.saturating_sub(font.width(&text) / 2).max(2).min(rightmost);
            font.draw(&mut strip, left, numbers_top, &text);
        }
        strip
    }
}

/// Round numbers from `min` to `max`, at most `intervals` steps apart, and how to write them.
fn ticks(min: f64, max: f64, intervals: u32) -> Vec<(f64, String)> {
    /// Lets an end that was rounded to `f32` keep its tick.
    const SLACK: f64 = 1e-5;
    let least_step = (max - min) / f64::from(intervals) * (1.0 - SLACK);
    let decade = least_step.log10().floor() as i32;
    let steps = [(1.0, decade), (2.0, decade), (5.0, decade)].into_iter();
    let (step, decade) = (steps.map(|(digit, decade)| (digit * 10_f64.powi(decade), decade)))
        .find(|&(step, _)| step >= least_step)
        .unwrap_or((10_f64.powi(decade + 1), decade + 1));
    let text = |value: f64| match decade {
        -5..=5 => format!("{value:.*}", decade.min(0).unsigned_abs() as usize),
        _ if value == 0.0 => "0".into(),
        _ => format!("{:e}", value as f32),
    };
    let multiples = (min / step - SLACK).ceil() as i64..=(max / step + SLACK).floor() as i64;
    multiples.map(|multiple| multiple as f64 * step).map(|value| (value, text(value))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn ticks_are_round_numbers_within_the_range() {
        let texts = |min: f32, max: f32, intervals| {
            let ticks = super::ticks(min.into(), max.into(), intervals);
            ticks.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(texts(0.0, 127.0, 8), "0 20 40 60 80 100 120");
        assert_eq!(texts(-8.0, 63.0, 2), "0 50");
        assert_eq!(texts(-0.1, 0.7, 4), "0.0 0.2 0.4 0.6");
        assert_eq!(texts(0.0, 0.7, 7), "0.0 0.1 0.2 0.3 0.4 0.5 0.6 0.7");
        assert_eq!(texts(0.0, 2e-8, 2), "0 1e-8 2e-8");
    }
}
