//! Reads the sheets of an `.xls` file. The records are those of Microsoft's MS-XLS.

use std::io::{Cursor, Read};

use calamine::{Reader, Xls, XlsError, XlsOptions};
use foldhash::HashMap;
use ordain_syntax::Position;

use super::shown::Look;
use super::{Budget, CELL_BYTES, Failure, Grid, is_table};

const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000a;
const CONTINUE: u16 = 0x003c;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00bd;
const XF: u16 = 0x00e0;
const SST: u16 = 0x00fc;
const LABEL_SST: u16 = 0x00fd;
const NUMBER: u16 = 0x0203;
const RK: u16 = 0x027e;
const FORMAT: u16 = 0x041e;
const BOF: u16 = 0x0809;

/// The version in a `BOF` from which on strings may be Unicode.
const BIFF8: u16 = 0x0600;

pub fn read(bytes: &[u8], budget: &mut Budget) -> Result<Vec<Grid>, Failure> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
    if file.is_stream("EncryptedPackage") {
        return Err(Failure::Password);
    }
    let mut stream = Vec::new();
    file.open_stream("Workbook").or_else(|_| file.open_stream("Book"))?.read_to_end(&mut stream)?;
    let globals = Globals::read(&stream);
    check_strings(&stream, &globals, &mut Budget(budget.0))?;
    let mut options = XlsOptions::default();
    options.max_cells = (budget.0 / CELL_BYTES) as usize;
    let mut book =
        Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
            XlsError::Password => Failure::Password,
            XlsError::CellLimitExceeded { .. } => Failure::TooLarge,
            other => other.into(),
        })?;
    let mut grids = Vec::new();
    for (sheet, &start) in book.sheets_metadata().to_vec().iter().zip(&globals.sheet_starts) {
        if is_table(sheet) {
            let styles = styles(stream.get(start..).unwrap_or_default());
            let look =
                |at| Look::Code(styles.get(&at).and_then(|&it| globals.code(it)).unwrap_or(""));
            let mut grid =
                Grid::of_range(&sheet.name, &book.worksheet_range(&sheet.name)?, look, budget)?;
            for at in uncalculated(stream.get(start..).unwrap_or_default()) {
                budget.spend(CELL_BYTES)?;
                grid.add_uncalculated(at);
            }
            grid.merge(book.merge_cells_by_sheet_name(&sheet.name)?, budget)?;
            grids.push(grid);
        }
    }
    Ok(grids)
}

/// Charges for each cell's shared string, as `calamine` copies them all as soon as it opens.
fn check_strings(stream: &[u8], globals: &Globals, budget: &mut Budget) -> Result<(), Failure> {
    let mut table = records(stream).skip_while(|&(kind, _)| kind != SST);
    let first = table.next().and_then(|(_, data)| data.get(8..)).unwrap_or_default();
    let rest = table.take_while(|&(kind, _)| kind == CONTINUE).map(|(_, data)| data);
    let lengths: Vec<_> = string_lengths(first, rest).collect();
    for &start in &globals.sheet_starts {
        let cells = records(stream.get(start..).unwrap_or_default());
        for (_, data) in cells.filter(|&(kind, _)| kind == LABEL_SST) {
            let length = long(data, 6).and_then(|index| lengths.get(index));
            budget.spend(length.copied().unwrap_or(0) as u64)?;
        }
    }
    Ok(())
}

/// Returns the number of characters in each shared string. A string may go on in the next record,
/// which then says again whether its characters have one byte or two.
fn string_lengths<'a>(
    mut data: &'a [u8],
    mut rest: impl Iterator<Item = &'a [u8]>,
) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if data.is_empty() {
            data = rest.next()?;
        }
        let (length, mut flags) = (usize::from(word(data, 0)?), *data.get(2)?);
        let (mut left, mut trailer) = (length, 0_usize);
        data = &data[3..];
        // Runs of formatting and phonetic notes follow the characters.
        if flags & 8 != 0 {
            (trailer, data) = (4 * usize::from(word(data, 0)?), &data[2..]);
        }
        if flags & 4 != 0 {
            (trailer, data) = (trailer.checked_add(long(data, 0)?)?, &data[4..]);
        }
        while data.len() >> (flags & 1) < left {
            left -= data.len() >> (flags & 1);
            (flags, data) = rest.next()?.split_first().map(|(&flags, data)| (flags, data))?;
        }
        data = &data[left << (flags & 1)..];
        while data.len() < trailer {
            (trailer, data) = (trailer - data.len(), rest.next()?);
        }
        data = &data[trailer..];
        Some(length)
    })
}

/// What the records before the sheets say about number formats.
#[derive(Default)]
struct Globals {
    sheet_starts: Vec<usize>,
    /// The id of each style's number format.
    formats: Vec<u16>,
    codes: HashMap<u16, String>,
}

impl Globals {
    fn read(stream: &[u8]) -> Self {
        let (mut globals, mut is_unicode) = (Self::default(), true);
        for (kind, data) in records(stream) {
            match kind {
                BOF => is_unicode = word(data, 0).is_none_or(|it| it == 0 || it >= BIFF8),
                BOUND_SHEET => globals.sheet_starts.extend(long(data, 0)),
                XF => globals.formats.extend(word(data, 2)),
                FORMAT => globals.codes.extend(word(data, 0).zip(format_code(data, is_unicode))),
                _ => {}
            }
        }
        globals
    }

    fn code(&self, style: u16) -> Option<&str> {
        let id = self.formats.get(usize::from(style))?;
        let built_in = match id {
            1 => "0",
            2 => "0.00",
            3 => "#,##0",
            4 => "#,##0.00",
            9 => "0%",
            10 => "0.00%",
            _ => "",
        };
        Some(self.codes.get(id).map_or(built_in, String::as_str))
    }
}

fn format_code(data: &[u8], is_unicode: bool) -> Option<String> {
    let text = data.get(if is_unicode { 5 } else { 3 }..)?;
    Some(if is_unicode && data[4] & 1 == 1 {
        let units: Vec<_> = text.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it)).collect();
        String::from_utf16_lossy(&units)
    } else {
        text.iter().map(|&byte| char::from(byte)).collect()
    })
}

/// Returns the style of each cell of a sheet that may hold a number.
fn styles(sheet: &[u8]) -> HashMap<Position, u16> {
    let mut styles = HashMap::default();
    for (kind, data) in records(sheet) {
        // A `MulRk` has six bytes for each cell, and six more for the row and the two end columns.
        let cells = match kind {
            NUMBER | RK | FORMULA => 1,
            MUL_RK => data.len().saturating_sub(6) / 6,
            _ => 0,
        };
        styles.extend((0..cells).filter_map(|cell| {
            let at = (u32::from(word(data, 0)?), u32::from(word(data, 2)?) + cell as u32);
            Some((at, word(data, 4 + 6 * cell)?))
        }));
    }
    styles
}

/// Returns the formulas of a sheet that were saved without a result. A library that cannot calculate
/// stores empty text for all of them, which is taken as a real result only if the formula has a `""`.
fn uncalculated(sheet: &[u8]) -> Vec<Position> {
    const EMPTY_TEXT_TOKEN: [u8; 3] = [0x17, 0, 0];
    let formulas = || records(sheet).filter(|&(kind, _)| kind == FORMULA).map(|(_, data)| data);
    if !formulas().all(|data| matches!(data.get(6..14), Some([3, .., 0xff, 0xff]))) {
        return Vec::new();
    }
    let has_empty_text = |data: &[u8]| data.windows(3).skip(22).any(|it| it == EMPTY_TEXT_TOKEN);
    let position = |data| Some((word(data, 0)?.into(), word(data, 2)?.into()));
    formulas().filter(|data| !has_empty_text(data)).filter_map(position).collect()
}

/// Returns the kind and the data of each record up to the `EOF` that matches the first `BOF`.
/// Those of an embedded chart, which has a `BOF` of its own, are left out.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    let all = std::iter::from_fn(move || {
        let (kind, length) = (word(stream, 0)?, usize::from(word(stream, 2)?));
        let data;
        (data, stream) = stream[4..].split_at_checked(length)?;
        depth += i32::from(kind == BOF) - i32::from(kind == EOF);
        (kind != EOF || depth > 0).then_some((depth, kind, data))
    });
    all.filter(|&(depth, ..)| depth <= 1).map(|(_, kind, data)| (kind, data))
}

fn word(data: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*data.get(at..)?.first_chunk()?))
}

fn long(data: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*data.get(at..)?.first_chunk()?) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_strings_are_measured_across_records() {
        let rest: [&[u8]; 3] = [b"\x01c\0d\0\x01\0\x08\x01\0eRR", b"RR", b"\x02\0\0fg"];
        let lengths: Vec<_> = string_lengths(b"\0\0\0\x04\0\0ab", rest.into_iter()).collect();
        assert_eq!(lengths, [0, 4, 1, 2]);
    }
}
