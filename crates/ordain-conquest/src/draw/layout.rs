//! Decides where each territory is drawn.

use ordain::Random;

use super::geometry::{Grid, Point, bounds, median, point};
use crate::graph::{Graph, steps_from};
use crate::model::{Model, Territory};

/// The usual distance between nearest territories in a drawing, which leaves room for names.
pub const SPACING: f64 = 96.0;

/// A crowded map is spread out by this factor.
const ROOMY: f64 = 1.7;

/// The least distance between the centres of two territories in a drawing.
const CLOSEST: f64 = 44.0;

/// The largest width or height to which a map's own coordinates are scaled.
const LARGEST: f64 = 100_000.0;

/// The approximate cap on the springs of a layout that join territories which are not neighbours.
const MOST_SPRINGS: usize = 400_000;

/// The most pivots, which are the territories that all others measure their distance from. More
/// make the layout slower and hardly better.
const MOST_PIVOTS: usize = 80;

const SWEEPS: u32 = 60;

pub fn places(model: &Model) -> Vec<Point> {
    let mut given = coordinates(model);
    rescale(&mut given);
    let places = match given.iter().copied().collect() {
        Some(places) => places,
        None => lay_out(&neighbours(model), &given),
    };
    let room = if is_crowded(model) { ROOMY } else { 1.0 };
    separate(places.into_iter().map(|at| at * room).collect())
}

/// Returns whether the map has so many conditional borders that their labels need extra room.
fn is_crowded(model: &Model) -> bool {
    let borders = model.territories.iter().flat_map(|territory| &territory.borders);
    4 * borders.filter(|border| border.condition.is_some()).count() > model.territories.len()
}

/// Returns each territory's large coordinates, or else its small ones multiplied by the map's
/// median ratio of large to small. A territory without usable coordinates gets `None`.
fn coordinates(model: &Model) -> Vec<Option<Point>> {
    let both = |it: &Territory| [it.large, it.small].map(|at| at.map(|[x, y]| point(x, y)));
    let ratios = model.territories.iter().filter_map(|territory| match both(territory) {
        [Some(large), Some(small)] if small.length() >= 1.0 => {
            Some(large.length() / small.length())
        }
        _ => None,
    });
    let ratio = median(ratios.collect()).unwrap_or(1.0);
    let large = model
        .territories
        .iter()
        .map(both)
        .map(|[large, small]| large.or(small.map(|it| it * ratio)));
    let small = model.territories.iter().map(|territory| both(territory)[1]);
    // Coordinates that are all equal, such as all zeros, are placeholders and are ignored.
    let are_spread = |all: &Vec<Option<Point>>| {
        let (low, high) = bounds(all.iter().flatten().copied());
        (high - low).length() > 1e-6
    };
    let unknown = vec![None; model.territories.len()];
    [large.collect(), small.collect()].into_iter().find(are_spread).unwrap_or(unknown)
}

fn rescale(given: &mut [Option<Point>]) {
    const SAMPLES: usize = 200;
    let known: Vec<_> = given.iter().flatten().copied().collect();
    let nearest = |&from: &Point| {
        known.iter().map(|&to| (to - from).length()).filter(|&gap| gap > 0.0).min_by(f64::total_cmp)
    };
    let gaps = known.iter().step_by(known.len() / SAMPLES + 1).filter_map(nearest);
    let Some(gap) = median(gaps.collect()) else { return };
    let (low, high) = bounds(known);
    let scale = (SPACING / gap).min(LARGEST / (high - low).length());
    given.iter_mut().flatten().for_each(|at| *at = (*at - low) * scale);
}

/// Returns the borders as an undirected graph. Extra edges join its disconnected parts, so that the
/// layout keeps them together.
fn neighbours(model: &Model) -> Graph {
    let mut graph: Graph = vec![Vec::new(); model.territories.len()];
    let join = |graph: &mut Graph, a: usize, b: usize| {
        graph[a].push(b);
        graph[b].push(a);
    };
    for (from, territory) in model.territories.iter().enumerate() {
        let afar = territory.bombardments.iter().copied().filter(|_| territory.borders.is_empty());
        territory
            .borders
            .iter()
            .map(|it| it.to)
            .chain(afar)
            .for_each(|to| join(&mut graph, from, to));
    }
    let mut parts = crate::graph::strong_components(&graph);
    parts.sort_by_key(|part| (std::cmp::Reverse(part.len()), part[0]));
    let columns = parts.len().isqrt();
    for at in 1..parts.len() {
        let left = (at % columns > 0).then(|| at - 1);
        for other in left.into_iter().chain(at.checked_sub(columns)) {
            join(&mut graph, parts[at][0], parts[other][parts[other].len() - 1]);
        }
    }
    graph
}

/// A layout constraint that moves `node` towards a distance of `steps` borders from `other`.
struct Spring {
    node: usize,
    other: usize,
    steps: f64,
}

/// Positions the territories that have no coordinates, so that distances in the drawing match
/// distances in `graph`. It minimises stress by stochastic gradient descent (Zheng, Pawar and
/// Goodman). A large map uses the distances from only a few widely spread territories.
fn lay_out(graph: &Graph, given: &[Option<Point>]) -> Vec<Point> {
    let mut random = Random::new(0);
    let mut springs = springs(graph);
    springs.retain(|spring| given[spring.node].is_none());
    let longest = springs.iter().map(|spring| spring.steps).fold(1.0, f64::max);
    let step = SPACING * 1.25;
    let scatter = |at: &Option<Point>| {
        at.unwrap_or_else(|| point(random.unit(), random.unit()) * (step * longest))
    };
    let mut places: Vec<_> = given.iter().map(scatter).collect();
    for sweep in 0..SWEEPS {
        let progress = f64::from(sweep) / f64::from(SWEEPS - 1);
        let rate = libm::pow(longest * longest, 1.0 - progress) * libm::pow(0.02, progress);
        random.shuffle(&mut springs);
        for &Spring { node, other, steps } in &springs {
            let apart = places[node] - places[other];
            let pull = (rate / (steps * steps)).min(1.0) * (apart.length() - steps * step) / 2.0;
            places[node] = places[node] - apart.unit() * pull;
        }
    }
    if given.iter().all(Option::is_none) {
        lay_flat(&mut places);
    }
    places
}

fn springs(graph: &Graph) -> Vec<Spring> {
    const MOST_SECOND_NEIGHBOURS: usize = 24;
    let pivots = (MOST_SPRINGS / graph.len()).clamp(4, MOST_PIVOTS).min(graph.len());
    let (mut springs, mut nearest, mut pivot) = (Vec::new(), vec![u32::MAX; graph.len()], 0);
    for _ in 0..pivots {
        for (node, steps) in steps_from(graph, pivot).into_iter().enumerate() {
            nearest[node] = nearest[node].min(steps.unwrap_or(0));
            let steps = steps.filter(|&steps| steps > 0).map(f64::from);
            springs.extend(steps.map(|steps| Spring { node, other: pivot, steps }));
        }
        pivot = (0..graph.len()).max_by_key(|&node| nearest[node]).unwrap_or(0);
    }
    for node in (0..graph.len()).filter(|_| pivots < graph.len()) {
        let mut seen = foldhash::HashSet::from_iter([node]);
        let first = graph[node].iter().map(|&other| (other, 1.0));
        let second = graph[node].iter().flat_map(|&near| &graph[near]).map(|&other| (other, 2.0));
        let close =
            first.chain(second.take(4 * MOST_SECOND_NEIGHBOURS)).filter(|it| seen.insert(it.0));
        springs.extend(close.map(|(other, steps)| Spring { node, other, steps }));
    }
    springs
}

/// Rotates the points so that their principal axis is horizontal.
fn lay_flat(places: &mut [Point]) {
    let centre =
        places.iter().fold(Point::default(), |sum, &at| sum + at) * (1.0 / places.len() as f64);
    let doubled = |at: Point| point(at.x * at.x - at.y * at.y, 2.0 * at.x * at.y);
    let spread = places.iter().fold(Point::default(), |sum, &at| sum + doubled(at - centre));
    let along = Point::at_angle(libm::atan2(spread.y, spread.x) / 2.0);
    places.iter_mut().for_each(|at| *at = point(at.dot(along), at.dot(along.across())));
}

/// Moves each territory that overlaps an earlier one to the first free point on a spiral around it.
fn separate(mut places: Vec<Point>) -> Vec<Point> {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    const MOST_TRIES: u32 = 400;
    let mut taken = Grid::new(CLOSEST);
    for place in &mut places {
        let on_spiral = |turn: f64| {
            *place + Point::at_angle(turn * GOLDEN_ANGLE) * (CLOSEST * turn.sqrt() / 2.0)
        };
        let is_free = |at: &Point| taken.near(*at).all(|other| (other - *at).length() >= CLOSEST);
        *place = (0..MOST_TRIES).map(f64::from).map(on_spiral).find(is_free).unwrap_or(*place);
        taken.add(*place);
    }
    places
}
