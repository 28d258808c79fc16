//! Turns each sheet of a workbook into a source that the table reader takes.
//!
//! `calamine` reads the values. It gives the number formats of `.xlsx` alone, so `xls` and `ods`
//! find their own, without which 25% would be read as 0.25 in silence.

mod grid;
mod ods;
mod shown;
mod xls;
mod xlsx;

use std::io::{Cursor, Read};

use calamine::SheetType;
use ordain_syntax::{Diagnostic, Source};
use zip::ZipArchive;

use crate::comments::is_comment_header;
use crate::table::LARGEST_FILE;
use grid::Grid;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// The first bytes of a compound file, such as an `.xls` or an encrypted `.xlsx`.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// The bytes that a cell takes while it is read, apart from its text.
const CELL_BYTES: u64 = 64;

enum Failure {
    TooLarge,
    Password,
    NoWorkbook,
    Damaged(String),
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// The bytes that a workbook may still unpack to.
struct Budget(u64);

impl Budget {
    fn spend(&mut self, bytes: u64) -> Result<(), Failure> {
        self.0 = self.0.checked_sub(bytes).ok_or(Failure::TooLarge)?;
        Ok(())
    }
}

pub fn read(name: &str, bytes: &[u8], most: u64) -> Result<Vec<Source>, Diagnostic> {
    let most = most.min(LARGEST_FILE as u64);
    let sources = grids(bytes, most).and_then(|grids| {
        let mut budget = Budget(most);
        let filled = grids.into_iter().filter(|grid| !grid.is_empty());
        filled.map(|grid| grid.into_source(name, &mut budget)).collect()
    });
    let bad = |message: &str, hint: &str| Diagnostic::error("bad-table", message).with_hint(hint);
    let save = "open it in a spreadsheet program, and save it as .xlsx, .xls or .ods";
    sources.map_err(|failure| {
        let error = match failure {
            Failure::TooLarge => Diagnostic::error(
                "limit",
                format!("this workbook unpacks past the limit of {most} bytes"),
            )
            .with_hint("remove any cells that lie far from the tables"),
            Failure::Password => bad("this workbook has a password", "save it without one"),
            Failure::NoWorkbook => bad("this file has the name of a workbook, but is none", save),
            Failure::Damaged(why) => bad(&format!("cannot read this workbook: {why}"), save),
        };
        error.in_file(name)
    })
}

/// Reads the sheets. The content decides the format, as programs often save one under the
/// extension of another.
fn grids(bytes: &[u8], most: u64) -> Result<Vec<Grid>, Failure> {
    if bytes.starts_with(COMPOUND_FILE) {
        return xls::read(bytes, &mut Budget(most));
    }
    if !bytes.starts_with(b"PK") {
        return Err(Failure::NoWorkbook);
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    check_size(&mut archive, most)?;
    if archive.index_for_name(ods::CONTENT).is_some() {
        ods::read(bytes, &mut archive, &mut Budget(most))
    } else {
        xlsx::read(bytes, &mut archive, &mut Budget(most))
    }
}

/// Refuses an archive that declares more than `most` bytes, or holds more than it declares.
fn check_size(archive: &mut Archive, most: u64) -> Result<(), Failure> {
    let mut budget = Budget(most);
    for index in 0..archive.len() {
        budget.spend(archive.by_index_raw(index)?.size())?;
    }
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let size = part.size();
        if std::io::copy(&mut part.take(size + 1), &mut std::io::sink())? > size {
            return Err(Failure::Damaged("a part is larger than it declares".into()));
        }
    }
    Ok(())
}

/// Whether a sheet may hold a table, as opposed to notes or a chart.
fn is_table(sheet: &calamine::Sheet) -> bool {
    sheet.typ == SheetType::WorkSheet && !is_comment_header(sheet.name.trim())
}
