//! Finds the delimiter and the header row, and matches the header to the known names.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use ordain_syntax::wording::quote;
use ordain_syntax::{Diagnostic, Source, is_space, nearest};

use crate::capped::{Capped, list};
use crate::comments::{is_comment_header, is_comment_row};
use crate::names::Names;
use crate::scan::{Cell, DELIMITERS, Row, Scanner};
use crate::{Format, guard, number};

/// The header is searched for in this many rows, not counting blank rows and comments. No title
/// above a header is that long.
const PROBED_ROWS: usize = 50;

/// Only this many cells of a row are tested to recognise a header, as finding misspellings is slow.
const PROBED_CELLS: usize = 64;

/// A row above the header needs this many cells to be reported as misplaced data. A title such as
/// `Year,1836` could match a narrower data row by chance.
const NARROWEST_STRAY_ROW: usize = 3;

/// The first rows of a file, split with one candidate delimiter.
struct Probe {
    delimiter: u8,
    rows: Vec<Row>,
    /// The first rows that look like comments. One may be a header whose first column is `# notes`.
    comments: Vec<Row>,
}

pub struct Header {
    pub delimiter: u8,
    pub row: Row,
    /// A row above the header that looks like data rather than a title.
    pub stray: Option<Row>,
}

impl Header {
    /// Finds the header, unless the whole text is blank.
    pub fn find(text: &str, format: Format, names: &[&str]) -> Option<Self> {
        let probes: Vec<Probe> = match declared_delimiter(text) {
            _ if format == Format::Workbook => vec![Probe::new(text, b',', 0)],
            Some((delimiter, start)) => vec![Probe::new(text, delimiter, start)],
            None => {
                // The first delimiter wins a tie, as in a table of one column.
                let mut delimiters = DELIMITERS;
                delimiters.sort_by_key(|&it| format == Format::Tsv && it != b'\t');
                delimiters.iter().map(|&delimiter| Probe::new(text, delimiter, 0)).collect()
            }
        };
        let plain = by_names(text, &probes, names);
        if !plain.is_some_and(|(probe, at)| is_header(text, &probe.rows[at], names))
            && let Some(header) = among_comments(text, &probes, names)
        {
            return Some(header);
        }
        if probes.iter().any(|probe| probe.rows.is_empty()) {
            return None;
        }
        let (probe, at) = plain.or_else(|| by_shape(&probes))?;
        let shape = |row: &Row| -> Vec<_> { row.filled().map(|c| is_number(text, c)).collect() };
        let data = probe.rows.get(at + 1).map(shape);
        let data = data.filter(|data| data.len() >= NARROWEST_STRAY_ROW && data.contains(&true));
        let stray = data.and_then(|data| probe.rows[..at].iter().find(|row| shape(row) == data));
        Some(Self {
            delimiter: probe.delimiter,
            row: probe.rows[at].clone(),
            stray: stray.cloned(),
        })
    }

    /// Returns the text and the place of each cell.
    pub fn words<'a>(&self, text: &'a str) -> Vec<(Cow<'a, str>, Range<usize>)> {
        self.row.cells.iter().map(|cell| (word(text, cell), cell.extent.range())).collect()
    }
}

/// Returns, for each word of a header, the index in `names` of its column. A blank, notes, unknown
/// or duplicate word is `None`, and the last two are reported in `errors`.
pub fn columns(
    source: &Source,
    words: &[(Cow<str>, Range<usize>)],
    names: &[&str],
    errors: &mut Vec<Diagnostic>,
) -> Vec<Option<usize>> {
    let mut errors = Capped::new(errors);
    let mut known = Names::ignoring_case_and_gaps(names);
    let mut seen: Vec<Option<&Range<usize>>> = vec![None; names.len()];
    let mut columns = vec![None; words.len()];
    for ((word, place), column) in words.iter().zip(&mut columns) {
        if place.is_empty() || is_notes(word, names) {
            continue;
        }
        match known.find(word).map(|name| (name, seen[name])) {
            Some((name, None)) => (*column, seen[name]) = (Some(name), Some(place)),
            Some((name, Some(first))) => errors.push(|| {
                let message = format!("column `{}` appears more than once", names[name]);
                Diagnostic::error("bad-table", message)
                    .at(source, place.clone())
                    .with_related(source, first.clone(), "it is first named here")
                    .with_hint("remove or rename one of the two")
            }),
            None => errors.push(|| unknown(word, names).at(source, place.clone())),
        }
    }
    errors.finish(source.name(), "the header");
    columns
}

impl Probe {
    fn new(text: &str, delimiter: u8, start: usize) -> Self {
        let mut scanner = Scanner::new(text, delimiter, start);
        let (mut rows, mut comments, mut row) = (Vec::new(), Vec::new(), Row::default());
        while rows.len() < PROBED_ROWS && scanner.next_row(&mut row) {
            let list = if is_comment_row(text, &row) { &mut comments } else { &mut rows };
            if !row.is_blank() && list.len() < PROBED_ROWS {
                list.push(std::mem::take(&mut row));
            }
        }
        Self { delimiter, rows, comments }
    }
}

fn unknown(word: &str, names: &[&str]) -> Diagnostic {
    let error = Diagnostic::error("unknown-column", format!("unknown column {}", quote(word)));
    let has_part = |name: &&&str| {
        let parts = name.split_once('.').map(<[_; 2]>::from);
        parts.is_some_and(|parts| parts.iter().any(|part| part.eq_ignore_ascii_case(word)))
    };
    if let Some(name) = names.iter().find(has_part) {
        return error.with_hint(format!("name both the field and its key, as in {}", quote(name)));
    }
    let error = error.with_nearest(word, names.iter().copied());
    if error.hints().is_empty() && !names.is_empty() {
        return error
            .with_hint(format!("the header row may name {}", list(names)))
            .with_hint("if it holds notes, put `#` before its name");
    }
    error
}

/// The delimiter that a first line such as `sep=;` names, and where that line ends.
fn declared_delimiter(text: &str) -> Option<(u8, usize)> {
    let line = text.split(['\n', '\r']).next()?;
    let (key, rest) = line.trim_start_matches(is_space).split_at_checked("sep=".len())?;
    let delimiter = rest.bytes().next().filter(|byte| DELIMITERS.contains(byte))?;
    let alone = rest.chars().all(|c| c == char::from(delimiter) || is_space(c));
    (key.eq_ignore_ascii_case("sep=") && alone).then_some((delimiter, line.len()))
}

/// Finds the first row that best matches `names`, allowing for misspellings. Returns its probe and
/// its index there.
fn by_names<'a>(text: &str, probes: &'a [Probe], names: &[&str]) -> Option<(&'a Probe, usize)> {
    let mut known = Names::ignoring_case_and_gaps(names);
    let mut best = None;
    for probe in probes {
        let mut widest = 0;
        for (at, row) in probe.rows.iter().enumerate() {
            let (mut found, mut near, mut unknown, mut notes) = (0, 0, 0, 0);
            for cell in row.filled().take(PROBED_CELLS) {
                let word = word(text, cell);
                if is_notes(&word, names) {
                    notes += 1;
                } else if known.find(&word).is_some() {
                    found += 1;
                } else if is_misspelling(&word, names) {
                    near += 1;
                } else {
                    unknown += 1;
                }
            }
            // A first row of only known names is the header, as no later row could be a better
            // match.
            if at == 0 && found > 1 && near + unknown == 0 {
                return Some((probe, at));
            }
            // A data row may contain a column name by chance, but is no wider than the header
            // above.
            let named = found + near;
            let width = named + unknown + notes;
            let plausible = named > unknown || (found > 0 && width > widest);
            widest = widest.max(width);
            let rank = (named, found, Reverse(row.bytes.start), Reverse(unknown));
            if plausible && best.is_none_or(|(best, _)| rank > best) {
                best = Some((rank, (probe, at)));
            }
        }
    }
    best.map(|(_, header)| header)
}

/// Finds a header that looks like a comment because its first column holds notes. Only the comment
/// rows above the first data row are considered.
fn among_comments(text: &str, probes: &[Probe], names: &[&str]) -> Option<Header> {
    probes.iter().find_map(|probe| {
        let data_start = probe.rows.first().map_or(text.len(), |row| row.bytes.start);
        let mut above = probe.comments.iter().filter(|row| row.bytes.start < data_start);
        let row = above.rfind(|row| is_header(text, row, names))?.clone();
        Some(Header { delimiter: probe.delimiter, row, stray: None })
    })
}

/// Returns whether a row names at least one known column, and all its other cells mark notes.
fn is_header(text: &str, row: &Row, names: &[&str]) -> bool {
    let mut known = Names::ignoring_case_and_gaps(names);
    let words = row.filled().map(|cell| word(text, cell));
    let mut words = words.filter(|word| !is_notes(word, names)).peekable();
    words.peek().is_some() && words.all(|word| known.find(&word).is_some())
}

/// Returns whether a header cell marks a column of notes. A known name such as `_secret` does not.
fn is_notes(word: &str, names: &[&str]) -> bool {
    is_comment_header(word) && !names.iter().any(|name| name.eq_ignore_ascii_case(word))
}

/// Guesses the header when no names match. Picks the delimiter that splits the most rows, and then
/// the first row of at least the median width.
fn by_shape(probes: &[Probe]) -> Option<(&Probe, usize)> {
    let widths =
        |probe: &Probe| -> Vec<_> { probe.rows.iter().map(|r| r.filled().count()).collect() };
    // `max_by_key` returns the last maximum, so the comma, which may be a decimal mark, loses a
    // tie.
    let probe = probes.iter().max_by_key(|p| widths(p).iter().filter(|&&w| w > 1).count())?;
    let mut sorted = widths(probe);
    sorted.sort_unstable();
    let usual = *sorted.get(sorted.len() / 2)?;
    Some((probe, widths(probe).iter().position(|&width| width >= usual)?))
}

/// Returns whether `word` is close to one of `names`. A word that contains a delimiter does not
/// count, as it suggests that the row was split with the wrong one.
fn is_misspelling(word: &str, names: &[&str]) -> bool {
    !word.bytes().any(|byte| DELIMITERS.contains(&byte))
        && nearest(word, names.iter().copied()).is_some()
}

fn is_number(text: &str, cell: &Cell) -> bool {
    number::read(&text[cell.extent.range()], &mut String::new()).is_some()
}

fn word<'a>(text: &'a str, cell: &Cell) -> Cow<'a, str> {
    let word = guard::remove(&text[cell.extent.range()]);
    if cell.escaped { word.replace("\"\"", "\"").replace("\r\n", "\n").into() } else { word.into() }
}
