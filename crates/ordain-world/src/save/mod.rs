//! Saves and the state hash. `docs/saves.md` gives the format.
//!
//! The hash is the checksum of a save's body, so what is hashed and what is saved cannot differ.

mod load;
mod read;
mod write;

pub use load::Unknown;

const MAGIC: [u8; 8] = *b"ORDAIN\x1aS";
const VERSION: u32 = 1;

/// The magic, the version and the length of the body.
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 16;

/// The byte that gives a field's type.
mod tag {
    pub const NUMBER: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const TEXT: u8 = 2;
    pub const ENUM: u8 = 3;
    pub const LINK: u8 = 4;
    /// Added for the field that names its entities.
    pub const LABEL: u8 = 0x80;
}
