//! 2D points, and a spatial hash grid for finding nearby points.

use std::fmt;
use std::ops::{Add, Mul, Sub};

use foldhash::HashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn at_angle(radians: f64) -> Self {
        point(libm::cos(radians), libm::sin(radians))
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// Returns this vector scaled to length 1. The zero vector stays zero.
    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-9))
    }

    /// Returns this vector rotated by 90 degrees.
    pub fn across(self) -> Self {
        point(-self.y, self.x)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", tenths(self.x), tenths(self.y))
    }
}

pub fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

/// Returns the top left and bottom right corners of the bounding box of `points`.
pub fn bounds(points: impl IntoIterator<Item = Point>) -> (Point, Point) {
    let around = |(low, high): (Point, Point), (at, _): (Point, Point)| {
        (point(low.x.min(at.x), low.y.min(at.y)), point(high.x.max(at.x), high.y.max(at.y)))
    };
    points.into_iter().map(|at| (at, at)).reduce(around).unwrap_or_default()
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

pub struct Grid {
    size: f64,
    cells: HashMap<(i64, i64), Vec<Point>>,
}

impl Grid {
    /// A cell drops any points beyond this number, which bounds the cost of a search.
    const MOST_IN_CELL: usize = 200;

    /// Creates an empty grid with cells of width `size`, which is also the radius of a search.
    pub fn new(size: f64) -> Self {
        Self { size, cells: HashMap::default() }
    }

    fn cell(&self, at: Point) -> (i64, i64) {
        ((at.x / self.size).floor() as i64, (at.y / self.size).floor() as i64)
    }

    pub fn add(&mut self, at: Point) {
        let cell = self.cells.entry(self.cell(at)).or_default();
        if cell.len() < Self::MOST_IN_CELL {
            cell.push(at);
        }
    }

    /// Returns the points in the 3 × 3 cells around `at`, which cover everything within `size` of
    /// it.
    pub fn near(&self, at: Point) -> impl Iterator<Item = Point> {
        let (x, y) = self.cell(at);
        let cells = (0..9).filter_map(move |it| self.cells.get(&(x + it % 3 - 1, y + it / 3 - 1)));
        cells.flatten().copied()
    }
}
