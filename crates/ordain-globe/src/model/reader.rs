//! Reads values from TOML, and collects every error with its location in the file.

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use ordain::files::Links;
use ordain::{Diagnostic, Source, format_number};
use ordain_kit::Findings;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::rule::Text;

pub(super) type Item<'a> = &'a Spanned<DeValue<'a>>;

/// A TOML table, with the span of its header, which errors about the table point at.
#[derive(Clone)]
pub(super) struct Section<'a> {
    pub table: &'a DeTable<'a>,
    pub span: Range<usize>,
}

impl<'a> Section<'a> {
    pub fn get(&self, key: &str) -> Option<Item<'a>> {
        self.table.iter().find(|(name, _)| name.get_ref() == key).map(|(_, item)| item)
    }
}

pub(super) struct Reader<'a> {
    pub source: &'a Source,
    pub found: Findings,
    pub links: Links,
    /// The paths of the images that have been read so far.
    pub images: Vec<PathBuf>,
}

impl Reader<'_> {
    pub fn error(
        &mut self,
        span: Range<usize>,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.found
            .add(Diagnostic::error("bad-model", message).at(self.source, span).with_hint(hint));
    }

    pub fn passes_limit(&mut self, span: Range<usize>, message: String, hint: &str) {
        self.found.add(Diagnostic::error("limit", message).at(self.source, span).with_hint(hint));
    }

    pub fn warn(
        &mut self,
        span: Range<usize>,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        let warning = Diagnostic::warning("odd-model", message);
        self.found.add(warning.at(self.source, span).with_hint(hint));
    }

    pub fn unknown(&mut self, name: &str, span: Range<usize>, known: &[&str]) {
        let error = Diagnostic::error("bad-model", format!("unknown setting `{name}`"));
        let error = self.found.suggest(error.at(self.source, span), name, known.iter().copied());
        self.found.add(error.with_hint(format!("the settings here are {}", known.join(", "))));
    }

    /// Reports each key of `section` that is not in `known`.
    pub fn allow(&mut self, section: &Section, known: &[&str]) {
        for key in section.table.keys().filter(|key| !known.contains(&&**key.get_ref())) {
            self.unknown(key.get_ref(), key.span(), known);
        }
    }

    /// Returns a required setting, or reports it as missing with `example` as a suggested value.
    pub fn require<'a>(
        &mut self,
        section: &Section<'a>,
        key: &str,
        example: &str,
    ) -> Option<Item<'a>> {
        let item = section.get(key);
        if item.is_none() {
            let hint = format!("add it, such as `{key} = {example}`");
            self.error(section.span.clone(), format!("`{key}` is missing here"), hint);
        }
        item
    }

    /// Returns the table `[key]`, if there is one. Any other kind of value is reported.
    pub fn section<'a>(&mut self, parent: &Section<'a>, key: &str) -> Option<Section<'a>> {
        let item = parent.get(key)?;
        let section = item.get_ref().as_table().map(|table| Section { table, span: item.span() });
        if section.is_none() {
            let hint = format!("write `[{key}]` once, with its settings below");
            self.error(item.span(), format!("`{key}` must be one table"), hint);
        }
        section
    }

    /// Returns the tables `[[key]]`, if there are any. Any other kind of value is reported.
    pub fn sections<'a>(&mut self, parent: &Section<'a>, key: &str) -> Vec<Section<'a>> {
        let Some(item) = parent.get(key) else { return Vec::new() };
        let section =
            |item: Item<'a>| Some(Section { table: item.get_ref().as_table()?, span: item.span() });
        let sections =
            item.get_ref().as_array().and_then(|items| items.iter().map(section).collect());
        sections.unwrap_or_else(|| {
            let hint = format!("write `[[{key}]]`, with two brackets, above each one");
            self.error(item.span(), format!("`{key}` must be a list of tables"), hint);
            section(item).into_iter().collect()
        })
    }

    pub fn text<'a>(&mut self, key: &str, item: Item<'a>) -> Option<&'a str> {
        let text = item.get_ref().as_str();
        if text.is_none() {
            self.error(item.span(), format!("`{key}` must be text"), "put it in double quotes");
        }
        text
    }

    pub fn number(&mut self, key: &str, item: Item) -> Option<f64> {
        let number = number(item);
        if number.is_none() {
            let hint = "write one such as `100` or `-2.5`, without quotes; it cannot be a formula";
            self.error(item.span(), format!("`{key}` must be a number"), hint);
        }
        number
    }

    pub fn whole(&mut self, key: &str, item: Item, range: RangeInclusive<u64>) -> Option<u64> {
        let whole = number(item).filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as u64);
        let whole = whole.filter(|whole| range.contains(whole));
        if whole.is_none() {
            let (least, most) = range.into_inner();
            let message = format!("`{key}` must be a whole number from {least} to {most}");
            self.error(item.span(), message, "write it without quotes or units");
        }
        whole
    }

    /// Reads the setting `key` as a formula, which may be a string or a bare number.
    pub fn formula(&mut self, section: &Section, key: &str) -> Option<Text> {
        let item = section.get(key)?;
        if let Some(formula) = item.get_ref().as_str() {
            let offsets = offsets(self.source.text(), item.span(), formula);
            return Some(Text { formula: formula.into(), file: self.source.clone(), offsets });
        }
        if let Some(number) = number(item) {
            return Some(self.implied(format_number(number), item.span()));
        }
        self.error(item.span(), format!("`{key}` must be a formula"), "put it in double quotes");
        None
    }

    /// Wraps a generated formula that is not written in the file. Its diagnostics point at `span`.
    pub fn implied(&self, formula: String, span: Range<usize>) -> Text {
        let offsets = std::iter::repeat_n(span.start, formula.len()).chain([span.end]).collect();
        Text { formula, file: self.source.clone(), offsets }
    }
}

fn number(item: Item) -> Option<f64> {
    let number = match item.get_ref() {
        DeValue::Integer(number) => {
            i128::from_str_radix(number.as_str(), number.radix()).ok()? as f64
        }
        DeValue::Float(number) => number.as_str().parse().ok()?,
        _ => return None,
    };
    number.is_finite().then_some(number)
}

/// Returns the file offset of each byte of a TOML string's value, and of its end. The value differs
/// from the written text because of quotes, escapes and line continuations.
pub(super) fn offsets(file: &str, span: Range<usize>, value: &str) -> Vec<usize> {
    let written = &file[span.clone()];
    let has_escapes = written.starts_with('"');
    let mut rest = match written.strip_prefix("\"\"\"").or(written.strip_prefix("'''")) {
        Some(rest) => rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest),
        None => written.get(1..).unwrap_or_default(),
    };
    let mut offsets = Vec::with_capacity(value.len() + 1);
    for character in value.chars() {
        while let Some(after) = rest.strip_prefix('\\').filter(|_| has_escapes)
            && after.starts_with([' ', '\t', '\r', '\n'])
        {
            rest = after.trim_ascii_start();
        }
        offsets.extend(std::iter::repeat_n(span.end - rest.len(), character.len_utf8()));
        let length = match rest.as_bytes() {
            [b'\\', b'x', ..] if has_escapes => 4,
            [b'\\', b'u', ..] if has_escapes => 6,
            [b'\\', b'U', ..] if has_escapes => 10,
            [b'\\', ..] if has_escapes => 2,
            [b'\r', b'\n', ..] if character == '\n' => 2,
            _ => character.len_utf8(),
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    offsets.push(span.end - rest.len());
    offsets
}
