//! Reads the bytes of a save. Nothing in it is trusted: a checksum is easy to forge.

use std::sync::Arc;

use ordain_syntax::Diagnostic;
use xxhash_rust::xxh3::xxh3_128;

use super::{CHECKSUM_BYTES, HEADER_BYTES, MAGIC, VERSION, tag};
use crate::{Column, IdMap, MOST_IDS};

/// Ticks are counted in doubles when rules read them.
const MOST_TICKS: u64 = 1 << 53;

pub(super) struct Saved<'a> {
    pub seed: u64,
    pub tick: u64,
    pub calls: u64,
    pub kinds: Vec<SavedKind<'a>>,
}

pub(super) struct SavedKind<'a> {
    /// Empty for the globals.
    pub name: &'a str,
    pub last_id: u32,
    pub ids: Vec<u32>,
    pub fields: Vec<SavedField<'a>>,
}

#[derive(Clone)]
pub(super) struct SavedField<'a> {
    pub name: &'a str,
    pub tag: u8,
    pub is_label: bool,
    /// The members of an enum, or the kind that a link leads to.
    pub names: Vec<&'a str>,
    /// A link holds ids.
    pub column: Column,
}

pub(super) fn read(bytes: &[u8]) -> Result<Saved<'_>, Diagnostic> {
    let mut input = Input(checked_body(bytes)?);
    let [seed, tick, calls] = [input.take()?, input.take()?, input.take()?].map(u64::from_le_bytes);
    require(tick < MOST_TICKS && calls < MOST_TICKS)?;
    let mut previous = None;
    let kinds = (0..input.count()?).map(|_| input.kind(&mut previous)).collect::<Result<_, _>>()?;
    require(input.0.is_empty()).map(|()| Saved { seed, tick, calls, kinds })
}

fn bad_save(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("bad-save", message)
}

pub(super) fn damaged(how: &str) -> Diagnostic {
    bad_save(format!("this save is damaged: {how}")).with_hint("load an earlier save, or a backup")
}

fn require(holds: bool) -> Result<(), Diagnostic> {
    if holds { Ok(()) } else { Err(damaged("its contents make no sense")) }
}

fn checked_body(bytes: &[u8]) -> Result<&[u8], Diagnostic> {
    if bytes.is_empty() {
        return Err(bad_save("this file is empty, so it is not an Ordain save"));
    }
    if !bytes.iter().zip(MAGIC).all(|(found, wanted)| *found == wanted) {
        return Err(bad_save("this file is not an Ordain save"));
    }
    if bytes.len() < HEADER_BYTES + CHECKSUM_BYTES {
        return Err(damaged("it is cut short"));
    }
    let mut input = Input(&bytes[MAGIC.len()..]);
    let (version, length) = (u32::from_le_bytes(input.take()?), u64::from_le_bytes(input.take()?));
    if version != VERSION {
        return Err(bad_save(format!(
            "this save has format {version}, and this Ordain reads up to format {VERSION}"
        ))
        .with_hint("it is damaged, or it needs a newer Ordain"));
    }
    let (body, checksum) = input.0.split_at(input.0.len() - CHECKSUM_BYTES);
    if length > body.len() as u64 {
        return Err(damaged(&format!("it is cut short by {} byte(s)", length - body.len() as u64)));
    }
    if length < body.len() as u64 {
        return Err(damaged(&format!("it is too long by {} byte(s)", body.len() as u64 - length)));
    }
    if xxh3_128(body).to_le_bytes() != checksum {
        return Err(damaged("its checksum does not match"));
    }
    Ok(body)
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Diagnostic> {
        require(count <= self.0.len())?;
        let taken;
        (taken, self.0) = self.0.split_at(count);
        Ok(taken)
    }

    fn values<const N: usize>(
        &mut self,
        count: usize,
    ) -> Result<impl Iterator<Item = [u8; N]> + use<'a, N>, Diagnostic> {
        Ok(self.bytes(count.saturating_mul(N))?.as_chunks().0.iter().copied())
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N], Diagnostic> {
        Ok(self.values(1)?.next().unwrap_or([0; N]))
    }

    fn count(&mut self) -> Result<usize, Diagnostic> {
        Ok(u32::from_le_bytes(self.take()?) as usize)
    }

    fn words(&mut self, count: usize) -> Result<Vec<u32>, Diagnostic> {
        Ok(self.values(count)?.map(u32::from_le_bytes).collect())
    }

    fn text(&mut self) -> Result<&'a str, Diagnostic> {
        let length = self.count()?;
        str::from_utf8(self.bytes(length)?).map_err(|_| damaged("a text in it is not UTF-8"))
    }

    fn texts<T: From<&'a str>>(&mut self, count: usize) -> Result<Vec<T>, Diagnostic> {
        (0..count).map(|_| self.text().map(T::from)).collect()
    }

    /// Names rise, which also means that none comes twice.
    fn name_after(&mut self, previous: &mut Option<&'a str>) -> Result<&'a str, Diagnostic> {
        let name = self.text()?;
        require(previous.replace(name) < Some(name)).map(|()| name)
    }

    fn kind(&mut self, previous: &mut Option<&'a str>) -> Result<SavedKind<'a>, Diagnostic> {
        let (name, last_id, rows) =
            (self.name_after(previous)?, self.count()? as u32, self.count()?);
        let ids = self.words(rows)?;
        require(
            last_id <= MOST_IDS
                && ids.iter().all(|id| (1..=last_id).contains(id))
                && IdMap::new(&ids).1.is_empty(),
        )?;
        require(!name.is_empty() || rows == 1)?;
        let mut previous = None;
        let fields = (0..self.count()?)
            .map(|_| self.field(&mut previous, rows))
            .collect::<Result<_, _>>()?;
        Ok(SavedKind { name, last_id, ids, fields })
    }

    fn field(
        &mut self,
        previous: &mut Option<&'a str>,
        rows: usize,
    ) -> Result<SavedField<'a>, Diagnostic> {
        let (name, [byte]) = (self.name_after(previous)?, self.take()?);
        let tag = byte & !tag::LABEL;
        let names = match tag {
            tag::ENUM => self.count().and_then(|members| self.texts(members))?,
            tag::LINK => vec![self.text()?],
            _ => Vec::new(),
        };
        let column = match tag {
            tag::NUMBER => Column::Number(self.values(rows)?.map(f64::from_le_bytes).collect()),
            tag::BOOL => {
                Column::Bool(Arc::new(self.values(rows)?.map(|[byte]| byte != 0).collect()))
            }
            tag::TEXT => Column::Text(Arc::new(self.texts(rows)?)),
            _ => require(matches!(tag, tag::ENUM | tag::LINK))
                .and_then(|()| Ok(Column::Word(self.words(rows)?.into())))?,
        };
        require(column.numbers().iter().all(|number| number.is_finite()))?;
        require(
            tag != tag::ENUM
                || column.words().iter().all(|&member| (member as usize) < names.len()),
        )?;
        Ok(SavedField { name, tag, is_label: byte != tag, names, column })
    }
}
