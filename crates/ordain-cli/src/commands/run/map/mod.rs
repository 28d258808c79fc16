//! The maps of `run --report`: one for each kind with places on a grid, playing through the ticks.

mod board;
mod colouring;
mod pieces;

pub use board::Tiles;

use std::cmp::Reverse;

use ordain::schema::{self, Schema};
use ordain::{Diagnostic, Error, Rules, World};
use ordain_report::{Page, Table, Timelapse, counted};

use self::board::{Board, Coordinates};
use self::colouring::Colouring;
use self::pieces::Pieces;
use super::Args;
use crate::console::Console;

/// The bytes that the frames of all maps may take together.
const ROOM: usize = 2_500_000;

/// About how many values one map may read in a whole run. A large map gets fewer frames, so that
/// the report does not take far longer than the game.
const MOST_READINGS: u64 = 10_000_000;

/// The maps of a report.
pub struct Maps {
    schema: Schema,
    all: Vec<Map>,
    is_laid_out: bool,
}

struct Map {
    kind: schema::Kind,
    coordinates: Coordinates,
    board: Board,
    colourings: Vec<Colouring>,
    pieces: Vec<Pieces>,
    timelapse: Timelapse,
    first_tick: Option<u64>,
}

impl Maps {
    /// Prepares a map for each kind on a grid. Mistakes in `--colour-by` are reported to `console`.
    pub fn compile(args: &Args, rules: &Rules, console: &mut Console) -> Self {
        let schema = rules.schema();
        let tiles =
            args.tiles.unwrap_or(if rules.uses_hexes() { Tiles::Hex } else { Tiles::Square });
        let all = schema.kinds.iter().filter_map(|kind| Map::new(kind, tiles, rules));
        let mut all: Vec<_> = all.collect();
        for text in &args.colour_by {
            console.accept(add_colouring(&mut all, text, rules));
        }
        for map in &mut all {
            map.colourings.extend(Colouring::of_fields(&map.kind, &schema, rules));
        }
        Self { schema, all, is_laid_out: false }
    }

    /// Decides which kinds are maps and which stand on one. The main map is of the most numerous
    /// kind whose key is its place, or else of the most numerous. A kind that can move, as its place
    /// is not its key, stands on that map, and has its own only if `--colour-by` asks for it.
    fn lay_out(&mut self, world: &World) {
        let (schema, rules) = (&self.schema, world.rules());
        self.all.sort_by_key(|map| Reverse((map.is_fixed(), world.count(map.coordinates.kind))));
        let movers = self.all.iter().skip(1).filter(|map| !map.is_fixed());
        let movers = movers.filter_map(|map| Pieces::at_coordinates(&map.kind, schema, rules));
        let mut movers: Vec<_> = movers.collect();
        let mut is_main = true;
        self.all.retain(|map| std::mem::take(&mut is_main) || map.is_fixed() || map.is_asked_for());
        let room = ROOM / self.all.len().max(1);
        for map in &mut self.all {
            let is_moved = |kind: &&schema::Kind| movers.iter().any(|it| it.name() == kind.name);
            let others = schema.kinds.iter().filter(|kind| !is_moved(kind));
            map.pieces =
                others.filter_map(|it| Pieces::linked(it, &map.kind, schema, rules)).collect();
            map.pieces.append(&mut movers);
            map.timelapse = map.timelapse.clone().room(room);
        }
    }

    /// Adds a frame if one is due. The run ends at `last_tick`.
    pub fn sample(&mut self, world: &World, last_tick: u64) {
        if !std::mem::replace(&mut self.is_laid_out, true) {
            self.lay_out(world);
        }
        self.all.iter_mut().for_each(|map| map.sample(world, last_tick));
    }

    pub fn has_failed(&self) -> bool {
        self.all.iter().flat_map(|map| &map.colourings).any(Colouring::has_failed)
    }

    /// Returns each problem with what `--colour-by` asked for, and the formula that it concerns.
    pub fn problems(&self) -> Vec<(&str, Diagnostic)> {
        self.all.iter().flat_map(Map::problems).collect()
    }

    pub fn add_to(&self, page: Page) -> Page {
        self.all.iter().fold(page, |page, map| match map.board.excess() {
            Some(reason) => page.table(Table::new(title(&map.kind), [""; 0]).row([reason])),
            None if map.board.is_empty() => page,
            None => page.timelapse(map.timelapse.clone().atlas(map.board.atlas())),
        })
    }
}

/// Adds a formula to each map whose kind it suits. It is an error if it suits none.
fn add_colouring(maps: &mut [Map], text: &str, rules: &Rules) -> Result<(), Error> {
    let (mut errors, count) = (Vec::new(), maps.len());
    for map in maps {
        match Colouring::asked_for(map.coordinates.kind, text, rules) {
            Ok(colouring) => map.colourings.push(colouring),
            Err(error) => errors.push(error),
        }
    }
    if errors.len() < count {
        return Ok(());
    }
    Err(errors.into_iter().min_by_key(|error| error.diagnostics().len()).unwrap_or_else(|| {
        Diagnostic::error(
            "unknown-field",
            "`--colour-by` colours a map, but no kind has places on a grid",
        )
        .with_hint("give a kind the `int` fields `x` and `y`")
        .into()
    }))
}

fn title(kind: &schema::Kind) -> String {
    format!("Map of {}", kind.name)
}

impl Map {
    fn new(kind: &schema::Kind, tiles: Tiles, rules: &Rules) -> Option<Self> {
        let board = Board::new(&kind.name, tiles);
        Some(Self {
            kind: kind.clone(),
            coordinates: Coordinates::of(kind, rules)?,
            timelapse: Timelapse::new(title(kind), "Tick", board.atlas()),
            board,
            colourings: Vec::new(),
            pieces: Vec::new(),
            first_tick: None,
        })
    }

    fn is_fixed(&self) -> bool {
        let is_key =
            |grid: &schema::Grid| [&grid.x, &grid.y].iter().all(|it| self.kind.key.contains(it));
        self.kind.grid.as_ref().is_some_and(is_key)
    }

    fn is_asked_for(&self) -> bool {
        self.colourings.iter().any(Colouring::is_asked_for)
    }

    fn is_due(&self, world: &World, last_tick: u64) -> bool {
        let Some(first) = self.first_tick else { return true };
        let tiles = world.count(self.coordinates.kind) * self.colourings.len();
        let readings = tiles + self.pieces.iter().map(|it| it.count(world)).sum::<usize>();
        let frames = (MOST_READINGS / (readings as u64).max(1)).max(2);
        // A power of two agrees with the timelapse's own spacing, which doubles.
        let spacing = last_tick.saturating_sub(first).div_ceil(frames).next_power_of_two();
        let tick = world.ticks();
        tick == last_tick || (tick - first).is_multiple_of(spacing) && self.timelapse.wants(tick)
    }

    fn sample(&mut self, world: &World, last_tick: u64) {
        if self.board.excess().is_some() || !self.is_due(world, last_tick) {
            return;
        }
        self.first_tick.get_or_insert(world.ticks());
        let tiles = self.board.tiles(self.coordinates, world);
        let colourings = self.colourings.iter_mut().map(|it| it.layer(&tiles, world));
        let pieces = self.pieces.iter().map(|it| it.layer(&mut self.board, world));
        let layers = colourings.chain(pieces).collect();
        let caption = counted(world.count(self.coordinates.kind), "tile");
        self.timelapse.push(world.ticks(), caption, layers);
    }

    fn problems(&self) -> impl Iterator<Item = (&str, Diagnostic)> {
        self.colourings.iter().filter(|it| it.is_asked_for()).flat_map(|colouring| {
            let excess = self.board.excess().map(|reason| Diagnostic::warning("limit", reason));
            colouring.problems().into_iter().chain(excess).map(|it| (colouring.name(), it))
        })
    }
}
