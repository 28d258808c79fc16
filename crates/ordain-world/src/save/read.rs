//! Parses the bytes of a save. Nothing in it is trusted, as a checksum is easy to forge. Columns
//! are validated in place, and copied only once the loader knows that they fit the memory limit.

use ordain_syntax::Diagnostic;
use xxhash_rust::xxh3::xxh3_128;

use super::{FORMAT, MAGIC, PackageRecord, PackageRole, tag};
use crate::MOST_IDS;

/// Rules read the tick as a double, which holds integers exactly only up to this value.
const MOST_TICKS: u64 = 1 << 53;

const CHECKSUM_BYTES: usize = 16;

/// The estimated bytes for one parsed kind, field or package, including its vector's spare
/// capacity.
const ENTRY_BYTES: u64 = 256;
/// The lists of kinds, fields and packages may always take this many bytes, as a low memory limit
/// is meant only for entities.
const LEAST_LIST_BYTES: u64 = 64 << 20;

pub(super) struct Saved<'a> {
    /// Empty in format 1.
    pub packages: Vec<PackageRecord>,
    pub is_interrupted: bool,
    pub seed: u64,
    pub tick: u64,
    pub calls: u64,
    /// The kinds, sorted by name. The fields of each kind are also sorted by name.
    pub kinds: Vec<SavedKind<'a>>,
}

pub(super) struct SavedKind<'a> {
    /// Empty for the globals.
    pub name: &'a str,
    pub last_id: u32,
    pub ids: Words<'a>,
    pub fields: Vec<SavedField<'a>>,
}

pub(super) struct SavedField<'a> {
    pub name: &'a str,
    pub is_label: bool,
    /// Whether it holds the names of items. It is then the only field of its kind.
    pub is_content: bool,
    /// For a set or a list field, the number of elements in each row. `values` then holds the
    /// elements of all rows.
    pub lengths: Option<Words<'a>>,
    pub values: Values<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Values<'a> {
    Numbers(&'a [[u8; 8]]),
    Bools(&'a [u8]),
    Texts(Texts<'a>),
    Members { names: Texts<'a>, places: Words<'a> },
    Links { target: &'a str, ids: Words<'a> },
}

#[derive(Clone, Copy)]
pub(super) struct Words<'a>(&'a [[u8; 4]]);

/// A sequence of length-prefixed UTF-8 strings that has already been validated.
#[derive(Clone, Copy)]
pub(super) struct Texts<'a> {
    count: usize,
    bytes: &'a [u8],
}

impl Saved<'_> {
    pub fn place_of(&self, kind: &str) -> Option<usize> {
        self.kinds.binary_search_by_key(&kind, |kind| kind.name).ok()
    }
}

impl SavedKind<'_> {
    pub fn place_of(&self, field: &str) -> Option<usize> {
        self.fields.binary_search_by_key(&field, |field| field.name).ok()
    }
}

impl<'a> Words<'a> {
    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn get(self, index: usize) -> u32 {
        u32::from_le_bytes(self.0[index])
    }

    pub fn iter(self) -> impl Iterator<Item = u32> + use<'a> {
        self.0.iter().copied().map(u32::from_le_bytes)
    }
}

impl<'a> Texts<'a> {
    /// Returns the total bytes of the texts, without their length prefixes.
    pub fn size(self) -> u64 {
        (self.bytes.len() - self.count * size_of::<u32>()) as u64
    }

    pub fn iter(self) -> impl Iterator<Item = &'a str> {
        let mut input = Input { rest: self.bytes, spare_entries: 0 };
        (0..self.count).map(move |_| input.text().unwrap_or_default())
    }
}

/// Parses a save. `most_bytes` bounds the lists of kinds, fields and packages, which are the only
/// allocations.
pub(super) fn read(bytes: &[u8], most_bytes: u64) -> Result<Saved<'_>, Diagnostic> {
    let (header, body) = sections(bytes)?;
    let spare_entries = most_bytes.max(LEAST_LIST_BYTES) / ENTRY_BYTES;
    let (packages, is_interrupted) = match header {
        Some(rest) => Input { rest, spare_entries }.whole(Input::header)?,
        None => (Vec::new(), false),
    };
    Input { rest: body, spare_entries }.whole(|input| {
        let [seed, tick, calls] =
            [input.take()?, input.take()?, input.take()?].map(u64::from_le_bytes);
        require(tick < MOST_TICKS && calls < MOST_TICKS)?;
        let kinds = input.list(Input::kind)?;
        require(kinds.is_sorted_by(|a, b| a.name < b.name))?;
        Ok(Saved { packages, is_interrupted, seed, tick, calls, kinds })
    })
}

fn bad_save(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("bad-save", message)
}

pub(super) fn damaged(how: &str) -> Diagnostic {
    bad_save(format!("this save is damaged: {how}")).with_hint("load an earlier save, or a backup")
}

pub(super) fn too_large() -> Diagnostic {
    Diagnostic::error("limit", "this save needs more than the memory limit")
        .with_hint("raise `memory` under [limits] in ordain.toml")
}

fn senseless() -> Diagnostic {
    damaged("its contents make no sense")
}

pub(super) fn require(holds: bool) -> Result<(), Diagnostic> {
    if holds { Ok(()) } else { Err(senseless()) }
}

/// Splits a save into its header, which format 1 lacks, and its body. Verifies their checksums.
fn sections(bytes: &[u8]) -> Result<(Option<&[u8]>, &[u8]), Diagnostic> {
    if bytes.is_empty() {
        return Err(bad_save("this file is empty, so it is not an Ordain save"));
    }
    if !bytes.iter().zip(MAGIC).all(|(found, wanted)| *found == wanted) {
        return Err(bad_save("this file is not an Ordain save"));
    }
    let after_magic = bytes.get(MAGIC.len()..).unwrap_or_default();
    let (format, mut rest) =
        after_magic.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
    let packages = match u32::from_le_bytes(*format) {
        1 => None,
        FORMAT => Some(section(&mut rest)?),
        format => {
            let message = format!(
                "this save has format {format}, and this Ordain reads up to format {FORMAT}"
            );
            return Err(bad_save(message).with_hint("it is damaged, or it needs a newer Ordain"));
        }
    };
    let body = section(&mut rest)?;
    if !rest.is_empty() {
        return Err(damaged(&format!("it is too long by {} byte(s)", rest.len())));
    }
    Ok((packages, body))
}

/// Reads a length, that many bytes and their checksum from `rest`, and returns the verified bytes.
fn section<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], Diagnostic> {
    let (length, after) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
    let needed = u64::from_le_bytes(*length).saturating_add(CHECKSUM_BYTES as u64);
    if needed > after.len() as u64 {
        let missing = needed - after.len() as u64;
        return Err(damaged(&format!("it is cut short by at least {missing} byte(s)")));
    }
    let (sealed, after) = after.split_at(needed as usize);
    let (contents, checksum) = sealed.split_at(sealed.len() - CHECKSUM_BYTES);
    if xxh3_128(contents).to_le_bytes() != checksum {
        return Err(damaged("its checksum does not match"));
    }
    *rest = after;
    Ok(contents)
}

struct Input<'a> {
    rest: &'a [u8],
    spare_entries: u64,
}

impl<'a> Input<'a> {
    /// Runs `read`, and fails unless it consumes all the input.
    fn whole<T>(
        mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let value = read(&mut self)?;
        require(self.rest.is_empty()).map(|()| value)
    }

    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Diagnostic> {
        self.rest.split_off(..count).ok_or_else(senseless)
    }

    fn values<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]], Diagnostic> {
        Ok(self.bytes(count.saturating_mul(N))?.as_chunks().0)
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N], Diagnostic> {
        Ok(self.values(1)?[0])
    }

    fn count(&mut self) -> Result<usize, Diagnostic> {
        Ok(u32::from_le_bytes(self.take()?) as usize)
    }

    fn text(&mut self) -> Result<&'a str, Diagnostic> {
        let length = self.count()?;
        str::from_utf8(self.bytes(length)?).map_err(|_| damaged("a text in it is not UTF-8"))
    }

    fn texts(&mut self, count: usize) -> Result<Texts<'a>, Diagnostic> {
        let start = self.rest;
        (0..count).try_for_each(|_| self.text().map(drop))?;
        Ok(Texts { count, bytes: &start[..start.len() - self.rest.len()] })
    }

    /// Reads a count and then that many entries. The count is untrusted, so nothing is
    /// preallocated.
    fn list<T>(
        &mut self,
        mut entry: impl FnMut(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let mut entries = Vec::new();
        for _ in 0..self.count()? {
            entries.push(entry(self)?);
            self.spare_entries = self.spare_entries.checked_sub(1).ok_or_else(too_large)?;
        }
        Ok(entries)
    }

    /// Reads the header: the packages, and whether the save was made during an interrupted tick.
    fn header(&mut self) -> Result<(Vec<PackageRecord>, bool), Diagnostic> {
        let (packages, [is_interrupted]) = (self.list(Self::package)?, self.take()?);
        require(is_interrupted <= 1).map(|()| (packages, is_interrupted == 1))
    }

    fn package(&mut self) -> Result<PackageRecord, Diagnostic> {
        let [byte] = self.take()?;
        let roles = [PackageRole::Game, PackageRole::Mod, PackageRole::FormerMod];
        Ok(PackageRecord {
            role: roles.into_iter().find(|&role| role as u8 == byte).ok_or_else(senseless)?,
            name: self.text()?.into(),
            version: self.text()?.into(),
            migrated_to: self.text()?.into(),
        })
    }

    fn kind(&mut self) -> Result<SavedKind<'a>, Diagnostic> {
        let (name, last_id, rows) = (self.text()?, self.count()? as u32, self.count()?);
        let ids = Words(self.values(rows)?);
        require(last_id <= MOST_IDS && ids.iter().all(|id| (1..=last_id).contains(&id)))?;
        require(!name.is_empty() || rows == 1)?;
        let fields = self.list(|input| input.field(rows))?;
        require(fields.is_sorted_by(|a, b| a.name < b.name))?;
        let is_content = fields.iter().any(|field| field.is_content);
        require(
            !is_content || fields.len() == 1 && !name.is_empty() && ids.iter().eq(1..=last_id),
        )?;
        Ok(SavedKind { name, last_id, ids, fields })
    }

    fn field(&mut self, mut rows: usize) -> Result<SavedField<'a>, Diagnostic> {
        let (name, [mut byte]) = (self.text()?, self.take()?);
        let mut lengths = None;
        if byte == tag::LIST {
            let words = lengths.insert(Words(self.values(rows)?));
            let total = words.iter().map(u64::from).sum::<u64>();
            require(total <= self.rest.len().min(u32::MAX as usize) as u64)?;
            (rows, [byte]) = (total as usize, self.take()?);
            require(byte & tag::LABEL == 0)?;
        }
        let is_content = byte == tag::CONTENT | tag::LABEL | tag::TEXT && lengths.is_none();
        let values = match if is_content { tag::TEXT } else { byte & !tag::LABEL } {
            tag::NUMBER => {
                let numbers = self.values(rows)?;
                require(numbers.iter().all(|&number| f64::from_le_bytes(number).is_finite()))?;
                Values::Numbers(numbers)
            }
            tag::BOOL => Values::Bools(self.bytes(rows)?),
            tag::TEXT => Values::Texts(self.texts(rows)?),
            tag::ENUM => {
                let members = self.count()?;
                let (names, places) = (self.texts(members)?, Words(self.values(rows)?));
                require(places.iter().all(|place| (place as usize) < members))?;
                Values::Members { names, places }
            }
            tag::LINK => Values::Links { target: self.text()?, ids: Words(self.values(rows)?) },
            _ => return Err(senseless()),
        };
        Ok(SavedField { name, is_label: byte & tag::LABEL != 0, is_content, lengths, values })
    }
}
