//! Colours that stand for numbers.

use std::fmt;

use colorous::Gradient;
use maud::{Markup, html};

use crate::number;

/// The number of segments in the key's CSS gradient, which is enough to match the real scale.
const KEY_STOPS: u8 = 16;

/// The fraction cut from each end of the diverging gradient, whose darkest colours look alike.
const DIVERGING_MARGIN: f64 = 0.06;

/// The relative luminance at which black and white text have the same contrast. That is 4.58:1,
/// so the better of the two always meets the 4.5:1 that WCAG asks for.
const BRIGHT_LUMINANCE: f64 = 0.179;

/// Maps a range of numbers to colours that colour-blind readers can tell apart.
///
/// ```
/// let scale = ordain_report::ColourScale::sequential(0.0, 10.0);
/// assert_eq!(scale.colour(0.0).to_string(), "#440154");
/// assert_eq!(scale.colour(99.0), scale.colour(10.0));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ColourScale {
    gradient: Gradient,
    margin: f64,
    low: f64,
    high: f64,
}

/// A colour in sRGB. It displays as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub [u8; 3]);

impl ColourScale {
    /// Creates a scale for amounts: viridis, from dark violet at `low` to yellow at `high`.
    pub fn sequential(low: f64, high: f64) -> Self {
        Self { gradient: colorous::VIRIDIS, margin: 0.0, low, high }
    }

    /// Creates a scale for values around a midpoint: red at `low`, white half way, blue at `high`.
    pub fn diverging(low: f64, high: f64) -> Self {
        Self { gradient: colorous::RED_BLUE, margin: DIVERGING_MARGIN, low, high }
    }

    /// Returns the colour of `value`, which is clamped to the range. NaN gets the middle colour, as
    /// does every value if the range is a single number.
    pub fn colour(&self, value: f64) -> Rgb {
        // Halve the operands, so that the subtractions cannot overflow.
        let part = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        self.at(if part.is_nan() || self.low == self.high { 0.5 } else { part.clamp(0.0, 1.0) })
    }

    fn at(&self, part: f64) -> Rgb {
        Rgb(self
            .gradient
            .eval_continuous(self.margin + part * (1.0 - 2.0 * self.margin))
            .as_array())
    }

    /// Renders the scale as a colour bar. `ends` labels its two ends, and defaults to their values.
    pub(crate) fn key(&self, ends: Option<&[String; 2]>) -> Markup {
        let numbers = [self.low, self.high].map(number::abridged);
        let [low, high] = ends.unwrap_or(&numbers);
        let stop = |at| self.at(f64::from(at) / f64::from(KEY_STOPS)).to_string();
        let stops: Vec<_> = (0..=KEY_STOPS).map(stop).collect();
        html! {
            p.key {
                span { (low) }
                i style={ "background:linear-gradient(90deg," (stops.join(",")) ")" } {}
                span { (high) }
            }
        }
    }
}

impl Rgb {
    /// Whether text on this colour should be black rather than white.
    pub fn is_bright(self) -> bool {
        let linear = |channel: u8| match f64::from(channel) / 255.0 {
            part @ ..=0.04045 => part / 12.92,
            part => libm::pow((part + 0.055) / 1.055, 2.4),
        };
        let [red, green, blue] = self.0.map(linear);
        0.2126 * red + 0.7152 * green + 0.0722 * blue > BRIGHT_LUMINANCE
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diverging_scale_runs_from_red_through_white_to_blue() {
        let scale = ColourScale::diverging(-1.0, 1.0);
        let [low, middle, high] = [-1.0, 0.0, 1.0].map(|value| scale.colour(value));
        assert!(low.0[0] > low.0[2] && high.0[2] > high.0[0]);
        assert_eq!([low, middle, high].map(Rgb::is_bright), [false, true, false]);
    }

    #[test]
    fn odd_ranges_and_values_have_a_colour() {
        let unit = ColourScale::sequential(0.0, 1.0);
        assert_eq!(unit.colour(f64::NAN), unit.colour(0.5));
        assert_eq!(unit.colour(f64::NEG_INFINITY), unit.colour(0.0));
        assert_eq!(ColourScale::sequential(3.0, 3.0).colour(4.0), unit.colour(0.5));
        assert_eq!(ColourScale::sequential(f64::MIN, f64::MAX).colour(0.0), unit.colour(0.5));
    }
}
