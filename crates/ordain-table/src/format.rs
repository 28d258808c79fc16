//! The formats of files that hold tables.

use std::path::Path;

use ordain_syntax::{Diagnostic, Source};

/// How a file holds its tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Delimited text.
    Csv,
    /// Delimited text in which a tab is the likeliest delimiter.
    Tsv,
    /// A list of objects.
    Json,
    /// Sheets, in `.xlsx`, `.xls` or `.ods`.
    Workbook,
}

impl Format {
    /// Returns the format that a file's extension names, in any letter case.
    pub fn of_file(name: &str) -> Option<Self> {
        match Path::new(name).extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "json" => Some(Self::Json),
            "xlsx" | "xls" | "ods" => Some(Self::Workbook),
            _ => None,
        }
    }

    /// Returns the format that a source came from. Text of no other format is CSV.
    pub fn of(source: &Source) -> Self {
        match Self::of_file(source.name()) {
            _ if source.as_sheet().is_some() => Self::Workbook,
            Some(format @ (Self::Tsv | Self::Json)) => format,
            Some(Self::Csv | Self::Workbook) | None => Self::Csv,
        }
    }

    /// Whether this build reads the format.
    pub fn is_read(self) -> bool {
        self != Self::Workbook || cfg!(feature = "workbooks")
    }
}

/// Returns a source for each table of a file, with a warning if its encoding had to be guessed.
///
/// Text is one table. A workbook has one for each sheet that is not empty and whose name does not
/// start with `#` or `_`, and is a `limit` error if it unpacks to more than `most` bytes.
#[cfg_attr(not(feature = "workbooks"), expect(unused_variables))]
pub fn decode(
    name: &str,
    bytes: &[u8],
    most: u64,
) -> Result<(Vec<Source>, Option<Diagnostic>), Diagnostic> {
    #[cfg(feature = "workbooks")]
    if Format::of_file(name) == Some(Format::Workbook) {
        let sheets = ordain_syntax::with_large_stack(|| crate::workbook::read(name, bytes, most));
        return Ok((sheets?, None));
    }
    Source::decode_with_warning(name, bytes, None).map(|(source, warning)| (vec![source], warning))
}
