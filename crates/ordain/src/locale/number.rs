//! Numbers in messages: the options of `NUMBER`, and each language's digits and plural forms.
//! The options mean what they do in ECMA-402, to which Fluent refers.

use std::ops::RangeInclusive;

use fixed_decimal::{Decimal, SignDisplay, SignedRoundingMode, UnsignedRoundingMode};
use icu_decimal::DecimalFormatter;
use icu_decimal::options::GroupingStrategy;
use icu_locale::Locale;
use icu_plurals::{PluralCategory, PluralRuleType};
use ordain_builtins::display_number;

use super::language::{HAS_ROOT_DATA, Language};

/// The maximum number of decimal places that `minimumFractionDigits` pads to.
const MOST_PADDED_PLACES: i16 = 9;

/// ECMA-402's bounds on the other options.
const MOST_PLACES: i16 = 100;
const MOST_DIGITS: i16 = 21;

pub const OPTIONS: [&str; 7] = [
    "minimumIntegerDigits",
    "minimumFractionDigits",
    "maximumFractionDigits",
    "minimumSignificantDigits",
    "maximumSignificantDigits",
    "useGrouping",
    "type",
];

#[derive(Clone, Copy, Default)]
pub struct Options {
    min_integer: Option<i16>,
    min_fraction: Option<i16>,
    max_fraction: Option<i16>,
    min_significant: Option<i16>,
    max_significant: Option<i16>,
    grouping: Option<GroupingStrategy>,
    plurals: Option<PluralRuleType>,
}

impl Options {
    /// Sets an option. The error is `Some` with a description of the valid values, or `None` if
    /// there is no such option. An out-of-range count is an error, but is still clamped and stored.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Option<String>> {
        let count = |option: &mut Option<i16>, range: RangeInclusive<i16>| {
            let (least, most) = range.clone().into_inner();
            let given = value.parse::<i64>().ok();
            *option = given.map(|given| given.clamp(least.into(), most.into()) as i16);
            match given.and_then(|given| i16::try_from(given).ok()) {
                Some(given) if range.contains(&given) => Ok(()),
                _ => Err(Some(format!("a whole number from {least} to {most}"))),
            }
        };
        match name {
            "minimumIntegerDigits" => count(&mut self.min_integer, 1..=MOST_DIGITS)?,
            "minimumFractionDigits" => count(&mut self.min_fraction, 0..=MOST_PADDED_PLACES)?,
            "maximumFractionDigits" => count(&mut self.max_fraction, 0..=MOST_PLACES)?,
            "minimumSignificantDigits" => count(&mut self.min_significant, 1..=MOST_DIGITS)?,
            "maximumSignificantDigits" => count(&mut self.max_significant, 1..=MOST_DIGITS)?,
            "useGrouping" => {
                self.grouping = Some(match value {
                    "false" | "0" => GroupingStrategy::Never,
                    "true" | "auto" | "1" => GroupingStrategy::Auto,
                    "always" => GroupingStrategy::Always,
                    "min2" => GroupingStrategy::Min2,
                    _ => return Err(Some(r#""true", "false" or "min2""#.into())),
                })
            }
            "type" => {
                self.plurals = Some(match value {
                    "cardinal" => PluralRuleType::Cardinal,
                    "ordinal" => PluralRuleType::Ordinal,
                    _ => return Err(Some(r#""cardinal" or "ordinal""#.into())),
                })
            }
            _ => return Err(None),
        }
        Ok(())
    }
}

#[derive(Clone)]
pub struct Number {
    /// The value without leading or trailing zeros, so that equal numbers compare equal.
    value: Decimal,
    options: Options,
}

impl Number {
    /// Converts a number, keeping the same digits that the rules show for it in text.
    pub fn new(number: f64) -> Option<Self> {
        Some(Self { options: Options::default(), ..Self::parse(&display_number(number))? })
    }

    /// Parses a Fluent number literal, which keeps its written decimal places for display.
    pub fn parse(literal: &str) -> Option<Self> {
        let mut value = Decimal::try_from_str(literal).ok()?;
        let min_fraction = Some(-*value.magnitude_range().start());
        value.trim_start();
        value.trim_end();
        value.apply_sign_display(SignDisplay::Negative);
        Some(Self { value, options: Options { min_fraction, ..Options::default() } })
    }

    /// Returns the number with the options that are set in `new`. Its other options are unchanged.
    pub fn with(self, new: Options) -> Self {
        let old = self.options;
        let options = Options {
            min_integer: new.min_integer.or(old.min_integer),
            min_fraction: new.min_fraction.or(old.min_fraction),
            max_fraction: new.max_fraction.or(old.max_fraction),
            min_significant: new.min_significant.or(old.min_significant),
            max_significant: new.max_significant.or(old.max_significant),
            grouping: new.grouping.or(old.grouping),
            plurals: new.plurals.or(old.plurals),
        };
        Self { options, ..self }
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.value == other.value
    }

    /// Returns the digits to display. They also decide the plural form, as in "1 star" and "1.0
    /// stars".
    fn digits(&self) -> Decimal {
        let Options { min_fraction, max_fraction, min_significant, max_significant, .. } =
            self.options;
        let mut digits = self.value.clone();
        // Options for significant digits take precedence over those for decimal places.
        let is_significant = min_significant.or(max_significant).is_some();
        let (least, most) = match is_significant {
            true => (min_significant, max_significant),
            false => (min_fraction, max_fraction),
        };
        let last_position = |digits: &Decimal, count: i16| match is_significant {
            true => digits.nonzero_magnitude_start() + 1 - count,
            false => -count,
        };
        if let Some(most) = most {
            let half_up = SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfExpand);
            digits.round_with_mode(last_position(&digits, most), half_up);
            digits.trim_start();
            digits.trim_end();
        }
        if let Some(least) = least {
            let position = last_position(&digits, least.min(most.unwrap_or(least)));
            digits.pad_end(position);
        }
        digits.pad_start(self.options.min_integer.unwrap_or(1));
        digits.with_sign_display(SignDisplay::Negative)
    }

    pub fn format(&self, locale: &Locale) -> String {
        let grouping = self.options.grouping.unwrap_or_default();
        let formatter = DecimalFormatter::try_new(locale.into(), grouping.into());
        formatter.expect(HAS_ROOT_DATA).format(&self.digits()).to_string()
    }

    /// Returns the name of the number's CLDR plural category in a language.
    pub fn category(&self, language: &Language) -> &'static str {
        let plurals = self.options.plurals.unwrap_or(PluralRuleType::Cardinal);
        match language.plural_rules(plurals).category_for(&self.digits()) {
            PluralCategory::Zero => "zero",
            PluralCategory::One => "one",
            PluralCategory::Two => "two",
            PluralCategory::Few => "few",
            PluralCategory::Many => "many",
            PluralCategory::Other => "other",
        }
    }
}
