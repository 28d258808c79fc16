//! `ordain conquest`.

mod odds;
mod simulate;
mod turn;

use std::path::{Path, PathBuf};

use ordain::{Error, printable, write_file};
use ordain_conquest::{Map, State};

use crate::console::Console;
use crate::inputs::read_text;
use crate::interrupt::{will_write, write_whole};
use crate::json::Json;
use crate::layout::name;
use crate::outputs::Outputs;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find every mistake in a map before anyone plays it
    Check(MapFile),
    /// Run the transforms, and all else that begins a turn, on a state
    BeginTurn(turn::Args),
    /// Play many whole games between bots, and report how the map plays
    Simulate(simulate::Args),
    /// Give the exact chance of winning a battle
    Odds(odds::Args),
    /// Draw a map, or a state on it, as SVG
    Draw(Drawing),
    /// Print a map's transforms and border conditions as Ordain source
    Rules(MapFile),
    /// Write a `.map` file as XML, which can also have conditional borders and transforms
    Convert(Conversion),
}

#[derive(clap::Args)]
pub struct MapFile {
    /// A map in Conquer Club's XML, or a `.map` file of the game Conquest or Domination
    #[arg(value_name = "MAP")]
    map: PathBuf,
}

#[derive(clap::Args)]
pub struct Drawing {
    #[command(flatten)]
    file: MapFile,
    /// Show the owners and armies of this state
    #[arg(long, value_name = "STATE.json")]
    state: Option<PathBuf>,
    /// Where to write the picture
    #[arg(short, long, value_name = "FILE.svg")]
    output: PathBuf,
}

#[derive(clap::Args)]
pub struct Conversion {
    #[command(flatten)]
    file: MapFile,
    /// Where to write the XML
    #[arg(short, long, value_name = "MAP.xml")]
    output: PathBuf,
}

pub fn execute(command: &Command, console: &mut Console) -> Result<(), Error> {
    match command {
        Command::Check(file) => check(file, console),
        Command::BeginTurn(args) => return turn::execute(args, console),
        Command::Simulate(args) => return simulate::execute(args, console),
        Command::Odds(args) => return odds::execute(args, console),
        Command::Draw(drawing) => return draw(drawing, console),
        Command::Rules(file) => rules(file, console),
        Command::Convert(conversion) => return convert(conversion, console),
    }
    Ok(())
}

impl MapFile {
    /// Loads the map and reports its diagnostics. Returns `None` if the command has had any error.
    fn load(&self, console: &mut Console) -> Option<Map> {
        let map = console.accept(Map::load(&self.map))?;
        console.report_all(map.warnings());
        (!console.has_failed()).then_some(map)
    }
}

/// Loads a state and reports its diagnostics. Returns `None` if the command has had any error.
fn load_state(map: &Map, path: &Path, console: &mut Console) -> Option<State> {
    let state = read_text(path, console).and_then(|source| State::read(map, &source));
    let state = console.accept(state)?;
    console.report_all(state.warnings());
    (!console.has_failed()).then_some(state)
}

fn check(file: &MapFile, console: &mut Console) {
    let loaded = Map::load(&file.map);
    let diagnostics = loaded.as_ref().map_or_else(Error::diagnostics, Map::warnings);
    let title = loaded.as_ref().map(|map| name(map.title())).unwrap_or_default();
    super::check::show(&title, diagnostics, console);
}

fn rules(file: &MapFile, console: &mut Console) {
    match file.load(console) {
        Some(map) if console.json => console.result(Json::object([("source", map.rules().into())])),
        Some(map) => console.result(map.rules().trim_end()),
        None => {}
    }
}

fn draw(Drawing { file, state, output }: &Drawing, console: &mut Console) -> Result<(), Error> {
    will_write([output], console);
    console.accept(
        Outputs::of_kit().reads([&file.map]).reads(state).writes("--output", Some(output)).check(),
    );
    let Some(map) = file.load(console) else { return Ok(()) };
    let svg = match state.as_ref().map(|path| load_state(&map, path, console)) {
        None => map.draw(),
        Some(Some(state)) => state.draw(),
        Some(None) => return Ok(()),
    };
    write(output, &svg, &format!("Drew {} in", name(map.title())), console)
}

fn convert(Conversion { file, output }: &Conversion, console: &mut Console) -> Result<(), Error> {
    will_write([output], console);
    console.accept(Outputs::of_kit().reads([&file.map]).writes("--output", Some(output)).check());
    let Some(map) = file.load(console) else { return Ok(()) };
    write(output, &map.to_xml(), &format!("Wrote {} to", name(map.title())), console)
}

/// Writes a command's file, and reports its path after the words `done`.
fn write(output: &Path, text: &str, done: &str, console: &mut Console) -> Result<(), Error> {
    write_whole(output, || write_file(output, text.as_bytes()))?;
    let path = output.to_string_lossy();
    match console.json {
        true => console.result(Json::object([("file", path.as_ref().into())])),
        false => console.result(format_args!("{done} {}", printable(&path))),
    }
    Ok(())
}
