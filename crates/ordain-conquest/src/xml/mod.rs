//! Parses a map's XML into a tree of elements, and checks their tags.

mod allow;
mod guard;
mod tags;
pub mod write;

use std::ops::RangeInclusive;

use ordain::hints::pasted_hint;
use ordain::{Diagnostic, Source};
use ordain_report::quoted;
use roxmltree::{Document, Node, ParsingOptions};

use crate::findings::Findings;
use crate::model::Place;

/// Returns the label in a file's opening `<?xml … encoding="label"?>`.
pub fn declared_encoding(bytes: &[u8]) -> Option<&str> {
    let head = bytes.strip_prefix(b"<?xml")?.utf8_chunks().next()?.valid();
    let (declaration, _) = head.split_once("?>")?;
    declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)
}

pub fn parse(source: &Source) -> Result<Document<'_>, Diagnostic> {
    guard::check(source)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(source.text(), options).map_err(|error| malformed(source, &error))
}

fn malformed(source: &Source, error: &roxmltree::Error) -> Diagnostic {
    use roxmltree::Error as Xml;
    let (text, position) = (source.text(), error.pos());
    let at = if let Xml::UnclosedRootNode | Xml::UnexpectedEndOfStream = error {
        text.trim_end().len()
    } else {
        let line: usize =
            text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
        let column = text[line..].char_indices().nth(position.col as usize - 1);
        column.map_or(text.len(), |(offset, _)| line + offset)
    };
    let stray = &text[at..text.ceil_char_boundary(at + 1)];
    let mut reason = error.to_string().replace(&format!(" at {position}"), "");
    if let Xml::InvalidChar(_, byte, _) | Xml::InvalidChar2(_, byte, _) = *error
        && !byte.is_ascii()
    {
        // The parser's message has only the first byte of a non-ASCII character, so put in the
        // whole one.
        reason = reason.replace(char::from(byte), stray);
    }
    let diagnostic = Diagnostic::error("bad-xml", format!("this is not well-formed XML: {reason}"));
    let diagnostic = diagnostic.at(source, at..at + 1);
    match error {
        Xml::MalformedEntityReference(_) | Xml::UnknownEntityReference(..) => {
            diagnostic.with_hint("write `&amp;` for an ampersand, and other characters as they are")
        }
        Xml::UnexpectedCloseTag(open, ..) => {
            diagnostic.with_hint(format!("`<{open}>` is still open: close it with `</{open}>`"))
        }
        Xml::UnexpectedDeclaration(_) => {
            diagnostic.with_hint("nothing may stand before `<?xml`, not even a blank line")
        }
        _ => pasted_hint(stray).into_iter().fold(diagnostic, Diagnostic::with_hint),
    }
}

/// Returns the `<map>` element, after reporting any misplaced tags and attributes in it.
pub fn root<'a>(
    document: &'a Document,
    findings: &mut Findings,
) -> Result<Element<'a>, Diagnostic> {
    let root = Element(document.root_element());
    if root.tag() != "map" {
        let message = format!("expected `<map>` around everything, but found `<{}>`", root.tag());
        return Err(Diagnostic::error("bad-xml", message).at(&findings.source, root.place()));
    }
    allow::gather(document, findings);
    tags::check(root, &tags::MAP, findings);
    Ok(root)
}

#[derive(Clone, Copy)]
pub struct Element<'a>(Node<'a, 'a>);

/// The trimmed text of an element, of an attribute, or of a field in a `.map` file.
#[derive(Clone)]
pub struct Text {
    pub text: String,
    pub place: Place,
    /// The name of the element or attribute, as error messages show it.
    pub what: String,
}

impl<'a> Element<'a> {
    pub fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    /// Returns the byte range of the element's opening tag.
    pub fn place(self) -> Place {
        let whole = self.0.range();
        let end = self.0.document().input_text()[whole.clone()].find('>');
        whole.start..end.map_or(whole.end, |end| whole.start + end + 1)
    }

    pub fn children(self) -> impl Iterator<Item = Element<'a>> {
        self.0.children().filter(Node::is_element).map(Element)
    }

    pub fn all(self, tag: &str) -> impl Iterator<Item = Element<'a>> {
        self.children().filter(move |child| child.tag() == tag)
    }

    /// Returns the `tag` elements inside all of this element's `wrapper` children.
    pub fn within(self, wrapper: &str, tag: &str) -> impl Iterator<Item = Element<'a>> {
        self.all(wrapper).flat_map(move |wrapper| wrapper.all(tag))
    }

    pub fn child(self, tag: &str) -> Option<Element<'a>> {
        self.all(tag).next()
    }

    pub fn text(self) -> Text {
        let pieces = || self.0.children().filter(Node::is_text);
        let text: String = pieces().filter_map(|piece| piece.text()).collect();
        let (text, input) = (text.trim(), self.0.document().input_text());
        let whole = self.0.range();
        let inner = self.place().end..whole.start + input[whole].rfind('<').unwrap_or(0);
        let place = if text.is_empty() { self.place() } else { trimmed(input, inner) };
        Text { text: text.into(), place, what: format!("`<{}>`", self.tag()) }
    }

    pub fn text_of(self, tag: &str) -> Option<Text> {
        self.child(tag).map(Self::text)
    }

    /// Like [`text_of`](Self::text_of), but returns `None` for an empty element too.
    pub fn filled(self, tag: &str) -> Option<Text> {
        self.text_of(tag).filter(|text| !text.text.is_empty())
    }

    /// Like [`filled`](Self::filled), but reports an error if the element is missing or empty.
    pub fn needed(self, tag: &str, findings: &mut Findings) -> Option<Text> {
        let text = self.filled(tag);
        if text.is_none() {
            let message = format!("this `<{}>` needs a `<{tag}>` that is not empty", self.tag());
            findings.error(&self.place(), "missing-tag", message);
        }
        text
    }

    pub fn attribute(self, name: &str) -> Option<Text> {
        let found = self.0.attributes().find(|attribute| attribute.name() == name)?;
        let place = found.range_value();
        Some(Text { text: found.value().trim().into(), place, what: format!("`{name}`") })
    }
}

fn trimmed(input: &str, place: Place) -> Place {
    let text = input.get(place.clone()).unwrap_or_default();
    let start = place.start + text.len() - text.trim_start().len();
    start..start + text.trim().len()
}

impl Text {
    pub fn whole<T>(&self, range: RangeInclusive<T>, findings: &mut Findings) -> Option<T>
    where
        T: Copy + Into<f64> + TryFrom<i64>,
    {
        findings.whole(&self.what, &self.text, &self.place, range)
    }

    /// Parses the text as a number from `-largest` to `largest`, or reports an error.
    pub fn number(&self, largest: u32, findings: &mut Findings) -> Option<f64> {
        findings.number(&self.what, &self.text, &self.place, -f64::from(largest)..=largest.into())
    }

    /// Returns the value that `words` pairs with this text, ignoring letter case, or reports an
    /// error.
    pub fn one_of<T: Copy>(&self, words: &[(&str, T)], findings: &mut Findings) -> Option<T> {
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(&self.text));
        if found.is_none() {
            let words = words.iter().map(|(word, _)| *word);
            let all = words.clone().map(quoted).collect::<Vec<_>>().join(", ");
            let message =
                format!("{} must be one of {all}, but it is {}", self.what, quoted(&self.text));
            let error = Diagnostic::error("bad-value", message).with_nearest(&self.text, words);
            findings.add(&self.place, error);
        }
        found.map(|(_, meaning)| *meaning)
    }
}
