//! Map layers: a value for each cell, and the colours that stand for the values.

use std::collections::BTreeMap;

use crate::{ColourScale, Rgb, abridged};

/// The number of group colours. It is prime, so that groups whose numbers differ by a round figure
/// do not share a colour.
pub(super) const PALETTE_SIZE: u32 = 251;

/// About how many of a layer's values are sampled to choose its colour scale.
const SAMPLE_SIZE: usize = 256;

/// A value for each cell of an [`Atlas`](crate::Atlas). Cells beyond the last value have none.
#[derive(Clone, Debug)]
#[must_use]
pub struct Layer {
    pub(super) name: String,
    pub(super) values: Values,
    pub(super) marks: Vec<u32>,
    pub(super) group_names: BTreeMap<u32, String>,
}

/// Something that stands on a cell, such as a city or a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The index of the cell.
    pub cell: u32,
    /// The group whose colour the piece has, or 0 for none.
    pub group: u32,
    /// What the values of the cell say of the piece.
    pub label: String,
}

#[derive(Clone, Debug)]
pub(super) enum Values {
    Groups(Vec<u32>),
    Numbers(Vec<f64>),
    Pieces(Vec<Piece>),
}

impl Layer {
    /// Creates a layer from each cell's group number, where 0 means no group. A group is drawn
    /// with a border, in a colour that depends on its number unless a chart gives it one.
    pub fn groups(name: impl Into<String>, groups: Vec<u32>) -> Self {
        Self::new(name.into(), Values::Groups(groups))
    }

    /// Creates a layer from a number for each cell; a number that is not finite means no value.
    /// Numbers that span several powers of ten get a logarithmic scale.
    pub fn numbers(name: impl Into<String>, numbers: Vec<f64>) -> Self {
        Self::new(name.into(), Values::Numbers(numbers))
    }

    /// Creates a layer of one kind of piece. A [`Timelapse`](crate::Timelapse) draws them on top of
    /// whichever layer colours the map.
    pub fn pieces(name: impl Into<String>, pieces: Vec<Piece>) -> Self {
        Self::new(name.into(), Values::Pieces(pieces))
    }

    fn new(name: String, values: Values) -> Self {
        Self { name, values, marks: Vec::new(), group_names: BTreeMap::new() }
    }

    /// Gives the groups names, to show in place of their numbers.
    pub fn named(mut self, group_names: BTreeMap<u32, String>) -> Self {
        self.group_names = group_names;
        self
    }

    /// Puts a dot on these cells, such as capitals.
    pub fn marks(mut self, cells: Vec<u32>) -> Self {
        self.marks = cells;
        self
    }

    pub(super) fn is_pieces(&self) -> bool {
        matches!(self.values, Values::Pieces(_))
    }

    /// Returns whether this layer can be the next frame of `earlier`. A layer of groups with no
    /// values may turn out to be one of numbers.
    pub(super) fn continues(&self, earlier: &Self) -> bool {
        self.name == earlier.name
            && match (&earlier.values, &self.values) {
                (Values::Groups(groups), Values::Numbers(_)) => groups.iter().all(|&it| it == 0),
                (before, now) => std::mem::discriminant(before) == std::mem::discriminant(now),
            }
    }

    pub(super) fn looks_like(&self, other: &Self) -> bool {
        let bits = |number: &f64| number.to_bits();
        (&self.marks, &self.group_names) == (&other.marks, &other.group_names)
            && match (&self.values, &other.values) {
                (Values::Groups(a), Values::Groups(b)) => a == b,
                (Values::Numbers(a), Values::Numbers(b)) => {
                    a.iter().map(bits).eq(b.iter().map(bits))
                }
                (Values::Pieces(a), Values::Pieces(b)) => a == b,
                _ => false,
            }
    }

    /// Returns an evenly spaced sample of the finite values, plus their minimum and maximum. The
    /// sample is empty for a layer of groups.
    pub(super) fn sample(&self) -> Vec<f64> {
        let Values::Numbers(numbers) = &self.values else { return Vec::new() };
        let finite = || numbers.iter().copied().filter(|number| number.is_finite());
        let ends = [finite().reduce(f64::min), finite().reduce(f64::max)];
        finite()
            .step_by(1 + finite().count() / SAMPLE_SIZE)
            .chain(ends.into_iter().flatten())
            .collect()
    }
}

/// The colour scale of a numeric layer: the values at its two ends, and whether it is logarithmic.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(super) struct Spread {
    low: f64,
    high: f64,
    logarithmic: bool,
}

impl Spread {
    pub fn of(mut sample: Vec<f64>) -> Self {
        sample.sort_unstable_by(f64::total_cmp);
        let [low, high] = [sample.first(), sample.last()].map(|end| end.copied().unwrap_or(0.0));
        let positive = &sample[sample.partition_point(|&value| value <= 0.0)..];
        let percentile =
            |share: usize| positive.get(positive.len() * share / 100).copied().unwrap_or(0.0);
        match low >= 0.0 && high > 20.0 * percentile(50) {
            true => Self { low: percentile(2), high, logarithmic: true },
            false => Self { low, high, logarithmic: false },
        }
    }

    pub fn colour(self, value: f64) -> Rgb {
        let along = |value: f64| if self.logarithmic { libm::log(value) } else { value };
        ColourScale::sequential(along(self.low), along(self.high)).colour(along(value))
    }

    /// Returns the labels for the low and the high end of the colour key.
    pub fn labels(self) -> [String; 2] {
        let note = if self.logarithmic { " (log scale)" } else { "" };
        [abridged(self.low), abridged(self.high) + note]
    }
}

/// Returns a group's colour. Hues step by the golden angle, so that groups with close numbers,
/// which are often neighbours, look different. Colours are chosen in Björn Ottosson's Oklab colour
/// space, whose lightness is perceptually uniform.
pub(super) fn group_colour(group: u32) -> Rgb {
    let index = group % PALETTE_SIZE;
    let (sine, cosine) = libm::sincos(f64::from(index) * 2.399_963 + 4.6);
    let lightness = [0.80, 0.68, 0.86, 0.74, 0.62, 0.77, 0.70][index as usize % 7];
    let chroma = [0.10, 0.14, 0.12][index as usize % 3];
    let cone = |[a, b]: [f64; 2]| {
        let root = lightness + chroma * (a * cosine + b * sine);
        root * root * root
    };
    let [l, m, s] = [[0.3963, 0.2158], [-0.1056, -0.0639], [-0.0895, -1.2915]].map(cone);
    let mixes = [[4.0767, -3.3077, 0.2310], [-1.2684, 2.6098, -0.3413], [-0.0042, -0.7034, 1.7076]];
    Rgb(mixes
        .map(|[a, b, c]| (libm::pow((a * l + b * m + c * s).max(0.0), 1.0 / 2.2) * 255.0) as u8))
}
