//! Saves and the state hash. `docs/saves.md` gives the format.
//!
//! The hash is the checksum of a save's body, so what is hashed and what is saved cannot differ.
//! The list of packages lies outside the body, so that a new version number alone changes no hash.

mod items;
mod load;
mod losses;
mod matching;
mod read;
mod schema;
mod write;

pub use load::{Loaded, Unknown};

const MAGIC: [u8; 8] = *b"ORDAIN\x1aS";
/// The format version that is written. All earlier versions can still be read.
const FORMAT: u32 = 2;

/// Returns whether a saved field is internal to the engine, which shows in a space in its name.
/// Only the part before the first dot counts, as a keyed field's name ends in a key, which may be
/// any text.
fn is_hidden_name(name: &str) -> bool {
    name.split('.').next().is_some_and(|field| field.contains(' '))
}

/// What a world remembers of a game or a mod that it has run under.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageRecord {
    pub role: PackageRole,
    pub name: String,
    pub version: String,
    /// The version up to which the world has been migrated. It never decreases, so a downgrade
    /// followed by an upgrade runs no migration twice.
    pub migrated_to: String,
}

/// Whether a package is the game or a mod. The discriminants are the bytes written to a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackageRole {
    Game = 0,
    Mod = 1,
    /// A mod that the world has run under, and has since been loaded without.
    FormerMod = 2,
}

/// The byte that gives a field's type.
mod tag {
    pub const NUMBER: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const TEXT: u8 = 2;
    pub const ENUM: u8 = 3;
    pub const LINK: u8 = 4;
    /// A set or a list. Each row's length follows, and then one column of all the elements.
    pub const LIST: u8 = 5;
    /// A flag that is set in the tag of the field whose values are the entities' display names.
    pub const LABEL: u8 = 0x80;
    /// Is added to `LABEL` for the names of items.
    pub const CONTENT: u8 = 0x40;
}
