//! Functions for light, animation and hex maps.

use std::f64::consts::TAU;

use super::Body::Peek;
use super::Builtin;
use super::Shape::{Loc, Locs, Number};
use super::numbers::transition;
use crate::Arith::{Max, Min};
use crate::number::remainder;
use crate::numeric;
use crate::{Cause, Datum, Meter};

pub static ALL: [Builtin; 6] = [
    numeric!("rgb", |red, green, blue| rgb([red, green, blue])).doc(
        "A colour as one number. Each channel is clamped to 0..99 and loses its fraction.",
        "rgb(100, 50, 0)",
        "995000",
    ),
    Builtin::new(
        "color_transition",
        &[("v", Number), ("x1", Number), ("colour1", Number), ("x2", Number), ("colour2", Number)],
        Number,
        Peek(colour_transition),
    )
    .repeats(2)
    .cost(16)
    .doc(
        "The colour between the first two neighbouring stops around `v`, or 0 if there are none.",
        "color_transition(5, 0, rgb(0, 0, 0), 10, rgb(40, 20, 0))",
        "201000",
    ),
    numeric!("wave", |n| 1000.0 * libm::sin(TAU * remainder(n, 1000.0) / 1000.0)).cost(96).doc(
        "A sine wave with a period and a height of 1000.",
        "wave(250)",
        "1000",
    ),
    Builtin::new(
        "loc",
        &[("x", Number), ("y", Number)],
        Loc,
        Peek(|args, _| Ok(args.iter().cloned().collect())),
    )
    .cost(8)
    .doc(
        "A place on a hex map, with the fields `x`, `y` and `valid` (neither is negative).",
        "loc(3, 4).y",
        "4",
    ),
    Builtin::new("distance", &[("a", Loc), ("b", Loc)], Number, Peek(distance)).doc(
        "The steps between two hexes. Odd columns sit half a hex lower.",
        "distance(loc(0, 0), loc(3, 3))",
        "5",
    ),
    Builtin::new("neighbours", &[("place", Loc)], Locs, Peek(neighbours)).cost(32).doc(
        "The six places around a hex, clockwise from the one above it.",
        "map(neighbours(loc(2, 2)), it.x)",
        "[2,3,3,2,1,1]",
    ),
];

#[inline(always)]
pub fn rgb(channels: [f64; 3]) -> f64 {
    channels.into_iter().fold(0.0, |packed, channel| {
        packed * 100.0 + Min.apply(Max.apply(channel, 0.0), 99.0).trunc()
    })
}

fn colour_transition(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let v = args[0].number();
    let stops =
        args[1..].windows(4).step_by(2).map(|stops| [0, 1, 2, 3].map(|at| stops[at].number()));
    let mut around = stops.filter(|&[x1, _, x2, _]| (x1 <= v && v <= x2) || (x2 <= v && v <= x1));
    let colour = around.next().map_or(0.0, |[x1, from, x2, to]| {
        let channel = |colour: f64, unit: f64| remainder((colour / unit).floor(), 100.0);
        rgb([10_000.0, 100.0, 1.0]
            .map(|unit| transition(v, x1, channel(from, unit), x2, channel(to, unit))))
    });
    Ok(Datum::Number(colour))
}

fn distance(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let place = |place: &Datum| match place.list() {
        [x, y] => (x.number(), y.number()),
        _ => (0.0, 0.0),
    };
    hex_steps(place(&args[0]), place(&args[1])).map(Datum::Number)
}

/// `distance` between two places that are made on the spot. It takes their coordinates, so that no list is built.
pub static HEX_STEPS: Builtin =
    numeric!("distance", |x1, y1, x2, y2| hex_steps((x1, y1), (x2, y2)).unwrap_or(f64::NAN))
        .cost(8);

#[inline]
pub fn hex_steps((x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> Result<f64, Cause> {
    let (dx, dr) = (x2 - x1, (y2 - (x2 / 2.0).floor()) - (y1 - (x1 / 2.0).floor()));
    Max.checked(Max.apply(dx.abs(), dr.abs()), (dx + dr).abs())
}

fn neighbours(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let [x, y] = [0, 1].map(|at| args[0].list().get(at).map_or(0.0, Datum::number));
    // Odd columns lie half a hex lower than even ones.
    let upper = if remainder(x, 2.0) == 0.0 { y - 1.0 } else { y };
    let places = [
        [x, y - 1.0],
        [x + 1.0, upper],
        [x + 1.0, upper + 1.0],
        [x, y + 1.0],
        [x - 1.0, upper + 1.0],
        [x - 1.0, upper],
    ];
    Ok(places.into_iter().map(|place| Datum::List(place.map(Datum::Number).into())).collect())
}
