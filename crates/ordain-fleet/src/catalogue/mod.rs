//! The ship types of a game.

mod loadout;
mod names;
mod read;
mod sheet;

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ordain::table::Table;
use ordain::{Diagnostic, Error, FloatGuard, Source};
use ordain_kit::Findings;

pub(crate) use loadout::{ActionId, Loadout, LoadoutId};
pub(crate) use names::Names;

use crate::Fleet;
use crate::ability::{self, Action, Class, Kind};

/// A checked table of ship types. It never changes, and is cheap to clone and to share.
#[derive(Clone)]
pub struct Catalogue(pub(crate) Arc<Shipyard>);

/// The data that all clones of a `Catalogue` share.
pub(crate) struct Shipyard {
    pub names: Names,
    pub types: Vec<ShipType>,
    pub actions: Vec<Action>,
    pub loadouts: Vec<Loadout>,
    warnings: Vec<Diagnostic>,
    /// The source table, kept so that errors during a battle can point at its cells.
    table: Table,
}

/// One row of a [`Catalogue`].
#[derive(Clone, Debug)]
pub struct ShipType {
    pub(crate) name: String,
    pub(crate) class: Class,
    pub(crate) ap: i32,
    pub(crate) lp: i32,
    pub(crate) manpower: i32,
    pub(crate) actions: Range<usize>,
    /// The type's first `evolve` action, which is the only one that takes effect.
    pub(crate) evolution: Option<ActionId>,
    abilities: String,
    description: String,
}

/// The English description of an ability string, from [`Catalogue::describe_abilities`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// A paragraph for each action, in written order.
    pub actions: Vec<String>,
    /// Warnings about parts of the ability string that are legal but probably mistakes.
    pub warnings: Vec<Diagnostic>,
}

impl Catalogue {
    /// Reads a catalogue from a file of CSV, TSV or JSON, or from a workbook if `ordain` has the
    /// feature `workbooks`. The error lists every mistake in the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (tables, warning) = ordain::files::read_tables(&path)?;
        Self::of_tables(&path.as_ref().display().to_string(), tables, warning)
    }

    /// Like [`load`](Self::load), for a file in memory. The extension of `name` gives its format.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let (tables, warning) = ordain::files::decode_tables(name, bytes)?;
        Self::of_tables(name, tables, warning)
    }

    fn of_tables(
        file: &str,
        tables: Vec<Source>,
        warning: Option<Diagnostic>,
    ) -> Result<Self, Error> {
        let _mode = FloatGuard::enter();
        let (source, unread) = sheet::choose(file, tables)?;
        Ok(Self(Arc::new(read::read(&source, warning.into_iter().chain(unread))?)))
    }

    /// Reads a catalogue from CSV text. The error lists every mistake in the text.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let _mode = FloatGuard::enter();
        Ok(Self(Arc::new(read::read(source, None)?)))
    }

    /// Returns warnings about what is legal but probably wrong, such as an ability that never acts.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The types, in the order of the file.
    pub fn ships(&self) -> &[ShipType] {
        &self.0.types
    }

    /// The type with this name, in any letter case.
    pub fn ship(&self, name: &str) -> Result<&ShipType, Error> {
        Ok(self.0.ship(self.0.kind(name)?))
    }

    /// Reads a fleet such as `100 fighter, 2 cruiser`.
    pub fn fleet(&self, text: &str) -> Result<Fleet, Error> {
        Fleet::read(self, &Source::new("fleet", text))
    }

    /// Describes what the named type does in a battle, with a paragraph of English for each action.
    pub fn describe(&self, name: &str) -> Result<Vec<String>, Error> {
        let _mode = FloatGuard::enter();
        Ok(ability::describe(self.0.actions_of(self.0.kind(name)?), &self.0.names))
    }

    /// Describes an ability string that need not be in the catalogue. The string may refer to this
    /// catalogue's ship types.
    pub fn describe_abilities(&self, source: &Source) -> Result<Description, Error> {
        let _mode = FloatGuard::enter();
        let mut findings = Findings::default();
        let locate = |span, diagnostic: Diagnostic| diagnostic.at(source, span);
        let actions = ability::parse(source.text(), "", &self.0.names, &locate, &mut findings);
        let warnings = findings.finish()?;
        Ok(Description { actions: ability::describe(&actions, &self.0.names), warnings })
    }
}

impl fmt::Debug for Catalogue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Catalogue({} types)", self.ships().len())
    }
}

impl Shipyard {
    pub fn kind(&self, name: &str) -> Result<Kind, Diagnostic> {
        self.names.find(name).ok_or_else(|| self.names.unknown(name, &mut Findings::default()))
    }

    pub fn kinds(&self) -> Range<Kind> {
        0..self.types.len() as Kind
    }

    #[inline]
    pub fn ship(&self, kind: Kind) -> &ShipType {
        &self.types[usize::from(kind)]
    }

    #[inline]
    pub fn action(&self, id: ActionId) -> &Action {
        &self.actions[id as usize]
    }

    #[inline]
    pub fn loadout(&self, id: LoadoutId) -> &Loadout {
        &self.loadouts[id.index()]
    }

    pub fn actions_of(&self, kind: Kind) -> &[Action] {
        &self.actions[self.ship(kind).actions.clone()]
    }

    /// Returns the ship type whose ability string contains the action `id`.
    pub fn owner(&self, id: ActionId) -> Kind {
        self.types.partition_point(|ship| ship.actions.end <= id as usize) as Kind
    }

    /// Points `diagnostic` at the byte range `span` of the ability string in `row`.
    pub fn locate(&self, row: usize, span: Range<usize>, diagnostic: Diagnostic) -> Diagnostic {
        match self.table.column("abilities") {
            Some(cells) => cells.locate_within(row, span, diagnostic),
            None => diagnostic,
        }
    }

    pub fn locate_action(&self, id: ActionId, diagnostic: Diagnostic) -> Diagnostic {
        self.locate(self.owner(id).into(), self.action(id).span.clone(), diagnostic)
    }

    pub fn locate_ship(&self, kind: Kind, diagnostic: Diagnostic) -> Diagnostic {
        self.table.locate_row(kind.into(), diagnostic)
    }
}

impl ShipType {
    /// The name as the file spells it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The ship's class, from 1 to 4.
    pub fn class(&self) -> u32 {
        self.class as u32 + 1
    }

    /// Attack points.
    pub fn ap(&self) -> u32 {
        self.ap as u32
    }

    /// Life points.
    pub fn lp(&self) -> u32 {
        self.lp as u32
    }

    /// The cost of one ship, which is also what the enemy scores when the ship is lost.
    pub fn manpower(&self) -> u32 {
        self.manpower as u32
    }

    /// The ability string as written.
    pub fn abilities(&self) -> &str {
        &self.abilities
    }

    /// The text of the optional `description` column, or an empty string.
    pub fn description(&self) -> &str {
        &self.description
    }
}
