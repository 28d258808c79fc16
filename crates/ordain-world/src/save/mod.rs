//! Saves and the state hash. `docs/saves.md` gives the format.
//!
//! The hash is the checksum of a save's body, so what is hashed and what is saved cannot differ.
//! The list of packages lies outside the body, so that a new version number alone changes no hash.

mod load;
mod losses;
mod matching;
mod read;
mod schema;
mod write;

pub use load::{Loaded, Unknown};

const MAGIC: [u8; 8] = *b"ORDAIN\x1aS";
/// The format that is written. Every earlier one is read too.
const FORMAT: u32 = 2;

/// Whether a saved field is one of the engine's own. Only their names have a space before any dot,
/// as the name of a keyed field's column ends in a key, which may be any text.
fn is_hidden_name(name: &str) -> bool {
    name.split('.').next().is_some_and(|field| field.contains(' '))
}

/// What a world remembers of a game or a mod that it has run under.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageRecord {
    pub role: PackageRole,
    pub name: String,
    pub version: String,
    /// The version up to which the world needs no migration. It never falls, so going back to an
    /// earlier version and forward again runs none twice.
    pub migrated_to: String,
}

/// The numbers are the bytes in a save.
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
    /// A set or a list. The length of each row's list follows, and then a column of all their elements.
    pub const LIST: u8 = 5;
    /// Added for the field that names its entities.
    pub const LABEL: u8 = 0x80;
}
