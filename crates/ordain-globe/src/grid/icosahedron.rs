//! Exact step counts between H3 cells, without a search of the map.
//!
//! H3's centres are a triangular lattice drawn on the twenty faces of an icosahedron, with a
//! pentagon at each corner. A shortest path is a straight line once the faces that it crosses are
//! unfolded flat, and its length is then measured as on a flat hex map. So the distance is the
//! minimum over the unfoldings in which the line between the cells stays on the faces. The number
//! of unfoldings does not grow with the resolution. (H3's own `grid_distance` fails for cells that
//! are far apart or beyond a pentagon.)

use super::lattice::{Lattice, Site};

/// Coordinates in the unfolded lattice, along two axes that are 60° apart.
type Point = [f64; 2];

/// Each cell centre is moved this fraction of the way into its face, so that none lies on an edge.
/// The shift changes a distance by far less than half a step, so rounding removes it.
const INSET: f64 = 1e-5;

pub(super) struct Icosahedron {
    /// For each side of each face: the adjacent face, and that face's number for the shared side.
    /// Corners go anticlockwise, and side `n` runs from corner `n` to the next.
    beyond: Vec<[(u8, u8); 3]>,
    /// The corners of a face that is laid flat.
    triangle: [Point; 3],
    places: Vec<Place>,
    /// Each cell's position in integer coordinates, for the fast path of `distance`: cells on the
    /// same face or on adjacent faces need no search.
    nodes: Vec<Node>,
    /// Entry `[a][b]` says where face `b` lies when face `a` is laid flat. It is `None` unless the
    /// two are the same face or share a side.
    unfoldings: Box<[[Option<Unfolding>; 20]; 20]>,
}

#[derive(Clone, Copy)]
struct Node {
    face: u8,
    point: [i16; 2],
}

/// The position of a face that is laid flat: its first corner, and the unit vectors of its axes.
#[derive(Clone, Copy)]
struct Unfolding {
    origin: [i32; 2],
    axes: [[i32; 2]; 2],
}

impl Unfolding {
    /// Returns the rotation and translation that map `triangle` onto `corners`.
    fn new(triangle: [Point; 3], corners: [Point; 3]) -> Self {
        let side = [0, 1].map(|n| corners[1][n] - corners[0][n]);
        let (mut turned, mut axis) = (triangle[1], [1.0, 0.0]);
        while turned != side {
            (turned, axis) = (turned_left(turned), turned_left(axis));
        }
        let whole = |point: Point| point.map(|along| along as i32);
        Self { origin: whole(corners[0]), axes: [axis, turned_left(axis)].map(whole) }
    }

    #[inline]
    fn steps(&self, from: Node, to: Node) -> u32 {
        let along = |n: usize| {
            self.origin[n] - i32::from(from.point[n])
                + i32::from(to.point[0]) * self.axes[0][n]
                + i32::from(to.point[1]) * self.axes[1][n]
        };
        let (i, j) = (along(0), along(1));
        (i.unsigned_abs() + j.unsigned_abs() + (i + j).unsigned_abs()) / 2
    }
}

#[derive(Clone, Copy)]
struct Place {
    face: u8,
    /// The cell's barycentric coordinates: the weights of the face's second and third corners.
    shares: [f32; 2],
}

impl Place {
    #[inline]
    fn within(self, [first, second, third]: [Point; 3]) -> Point {
        let [v, w] = self.shares.map(f64::from);
        [0, 1].map(|n| first[n] + v * (second[n] - first[n]) + w * (third[n] - first[n]))
    }
}

impl Icosahedron {
    pub fn new(lattice: &Lattice, sites: &[Site]) -> Self {
        let faces = &lattice.faces;
        let beyond = |face: &[usize; 3], side: usize| {
            let sides = (0..20).flat_map(|other| (0..3).map(move |n| (other, n)));
            let mut same = sides.filter(|&(other, n): &(u8, u8)| {
                let (other, n) = (faces[usize::from(other)], usize::from(n));
                (other[n], other[(n + 1) % 3]) == (face[(side + 1) % 3], face[side])
            });
            same.next().unwrap_or_default()
        };
        let place = |site: &Site| {
            let whole = f64::from(site.weights.iter().sum::<u32>());
            let share =
                |weight: u32| (f64::from(weight) / whole * (1.0 - 3.0 * INSET) + INSET) as f32;
            Place { face: site.face, shares: [share(site.weights[1]), share(site.weights[2])] }
        };
        let places: Vec<_> = sites.iter().map(place).collect();
        let beyond: Vec<_> =
            faces.iter().map(|face| [0, 1, 2].map(|side| beyond(face, side))).collect();
        let triangle = triangle(lattice.resolution);
        let node = |place: &Place| Node {
            face: place.face,
            point: place.within(triangle).map(|along| along.round() as i16),
        };
        let mut unfoldings = Box::new([[None; 20]; 20]);
        for (face, unfoldings) in unfoldings.iter_mut().enumerate() {
            unfoldings[face] = Some(Unfolding::new(triangle, triangle));
            for (side, &(other, its_side)) in beyond[face].iter().enumerate() {
                let corners = unfolded(triangle, side, its_side);
                unfoldings[usize::from(other)] = Some(Unfolding::new(triangle, corners));
            }
        }
        Self { beyond, triangle, nodes: places.iter().map(node).collect(), places, unfoldings }
    }

    #[inline]
    pub fn distance(&self, from: u32, to: u32, at_most: u32) -> u32 {
        let (start, end) = (self.nodes[from as usize], self.nodes[to as usize]);
        // Two faces that share a side unfold to a rhombus, which no shortest path needs to leave.
        match &self.unfoldings[usize::from(start.face)][usize::from(end.face)] {
            Some(unfolding) => unfolding.steps(start, end),
            None => self.search(from, to, at_most),
        }
    }

    fn search(&self, from: u32, to: u32, at_most: u32) -> u32 {
        let (from, to) = (self.places[from as usize], self.places[to as usize]);
        let origin = from.within(self.triangle);
        let corners = self.triangle.map(|[i, j]| [i - origin[0], j - origin[1]]);
        let mut search = Search { solid: self, target: to, best: at_most };
        for side in 0..3 {
            let view = [corners[side], corners[(side + 1) % 3]];
            search.leave(from.face, side, corners, view, 1 << from.face);
        }
        search.best
    }
}

/// A search over unfoldings for the shortest path from a cell at the origin to `target`.
struct Search<'a> {
    solid: &'a Icosahedron,
    target: Place,
    best: u32,
}

impl Search<'_> {
    /// Unfolds the face across `side`, and continues the search there. `view` holds the right and
    /// left bounds of the rays from the origin that reach the side. `crossed` has a bit for each
    /// face already on the path.
    fn leave(
        &mut self,
        face: u8,
        side: usize,
        corners: [Point; 3],
        view: [Point; 2],
        crossed: u32,
    ) {
        let (right, left) = (corners[side], corners[(side + 1) % 3]);
        let (face, its_side) = self.solid.beyond[usize::from(face)][side];
        if crossed >> face & 1 == 1 || fewest_steps(right, left) > f64::from(self.best) - 0.5 {
            return;
        }
        let corners = unfolded(corners, side, its_side);
        if face == self.target.face {
            let target = self.target.within(corners);
            if turn(view[0], target) >= 0.0 && turn(target, view[1]) >= 0.0 {
                self.best = self.best.min((steps(target) + 0.5) as u32);
            }
            return;
        }
        let (side, crossed) = (usize::from(its_side), crossed | 1 << face);
        let ahead = corners[(side + 2) % 3];
        let (sees_right, sees_left) = (turn(view[0], ahead) > 0.0, turn(ahead, view[1]) > 0.0);
        if sees_right {
            let view = [view[0], if sees_left { ahead } else { view[1] }];
            self.leave(face, (side + 1) % 3, corners, view, crossed);
        }
        if sees_left {
            let view = [if sees_right { ahead } else { view[0] }, view[1]];
            self.leave(face, (side + 2) % 3, corners, view, crossed);
        }
    }
}

/// Given a face's `corners`, returns those of the face across `side`, unfolded into the same plane.
/// `its_side` is that neighbour's number for the shared side.
fn unfolded(corners: [Point; 3], side: usize, its_side: u8) -> [Point; 3] {
    let [right, left, behind] = [0, 1, 2].map(|n| corners[(side + n) % 3]);
    let mut corners = [left, right, [0, 1].map(|n| right[n] + left[n] - behind[n])];
    corners.rotate_right(its_side.into());
    corners
}

/// Rotates a point by 60° anticlockwise around the origin.
fn turned_left([i, j]: Point) -> Point {
    [-j, i + j]
}

fn steps([i, j]: Point) -> f64 {
    i.abs().max(j.abs()).max((i + j).abs())
}

/// Returns a lower bound on the steps from the origin to any point on the segment from `a` to `b`.
fn fewest_steps(a: Point, b: Point) -> f64 {
    let least = |a: f64, b: f64| if a * b > 0.0 { a.abs().min(b.abs()) } else { 0.0 };
    least(a[0], b[0]).max(least(a[1], b[1])).max(least(a[0] + a[1], b[0] + b[1]))
}

/// Returns the cross product, which is positive if `b` is left of `a` as seen from the origin.
fn turn(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

/// Returns the corners of a face in lattice coordinates. A side is (2, 2) at resolution 0. Each
/// finer lattice is √7 times as dense, and is rotated alternately to the left and to the right.
fn triangle(resolution: u8) -> [Point; 3] {
    let finer = |[i, j]: Point, level: u8| {
        let [k, l] = if level.is_multiple_of(2) { [3.0, -1.0] } else { [2.0, 1.0] };
        [i * k - j * l, i * l + j * k + j * l]
    };
    let side = (0..resolution).fold([2.0, 2.0], finer);
    [[0.0, 0.0], side, turned_left(side)]
}
