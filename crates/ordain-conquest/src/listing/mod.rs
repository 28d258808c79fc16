//! Parses the `.map` formats of the games Conquest and Domination, which list a map in sections of
//! lines.

mod conquest;
mod domination;
mod lines;

use ordain::{Diagnostic, Source};
use ordain_report::quoted;

use crate::findings::Findings;
use crate::xml::Text;
use lines::{Piece, lines};

/// What a file lists, before names and numbers are checked. A part that is `None` is optional, or
/// its absence is already reported.
#[derive(Default)]
pub struct Listing {
    pub title: Option<String>,
    pub remarks: Vec<String>,
    pub continents: Vec<Continent>,
    pub territories: Vec<Territory>,
}

pub struct Continent {
    pub name: Text,
    pub bonus: Option<Text>,
}

pub struct Territory {
    pub name: Text,
    pub at: Option<[Text; 2]>,
    pub continent: Option<Text>,
    pub neighbours: Vec<Text>,
}

#[derive(Clone, Copy)]
pub enum Format {
    Conquest,
    Domination,
}

/// The sections that tell the formats apart, the surest first.
const SIGNS: [(&str, Format); 6] = [
    ("territories", Format::Conquest),
    ("countries", Format::Domination),
    ("borders", Format::Domination),
    ("map", Format::Conquest),
    ("files", Format::Domination),
    ("continents", Format::Conquest),
];

impl Format {
    /// Tells the format from a file's content, whatever its name. Returns `None` for XML.
    pub fn of(source: &Source) -> Result<Option<Self>, Diagnostic> {
        let first = lines(source.text()).next();
        if first.is_some_and(|line| line.text.starts_with('<')) {
            return Ok(None);
        }
        let headings: Vec<_> = lines(source.text()).filter_map(Piece::heading).collect();
        let sign =
            SIGNS.iter().find(|(name, _)| headings.iter().any(|it| it.eq_ignore_ascii_case(name)));
        if sign.is_none() && source.name().to_lowercase().ends_with(".map") {
            return Err(Diagnostic::error("bad-map", "this is not a map in a known format")
                .at(source, first.map_or(0..0, Piece::place))
                .with_hint("a `.map` file has a section `[Territories]` or `[countries]`"));
        }
        Ok(sign.map(|&(_, format)| format))
    }

    pub fn parse(self, source: &Source, findings: &mut Findings) -> Listing {
        match self {
            Self::Conquest => conquest::parse(source.text(), findings),
            Self::Domination => domination::parse(source.text(), findings),
        }
    }
}

/// The lines of a file, without its comments.
struct Sections<'a, const N: usize> {
    /// The comments that stand before the first section.
    remarks: Vec<String>,
    /// The other lines before the first section.
    preamble: Vec<Piece<'a>>,
    bodies: [Vec<Piece<'a>>; N],
}

/// Sorts the lines into the sections `names`, of which all but the first must be present and filled.
fn sections<'a, const N: usize>(
    text: &'a str,
    names: [&str; N],
    findings: &mut Findings,
) -> Sections<'a, N> {
    let mut found =
        Sections { remarks: Vec::new(), preamble: Vec::new(), bodies: [const { Vec::new() }; N] };
    // `current` is `Some(None)` in a section that is ignored.
    let (mut current, mut headings) = (None, [None; N]);
    for line in lines(text) {
        if line.text.starts_with(';') {
            let remark = line.from(1).text;
            found.remarks.extend((current.is_none() && !remark.is_empty()).then(|| remark.into()));
        } else if let Some(name) = line.heading() {
            let known = names.iter().position(|known| known.eq_ignore_ascii_case(name));
            match known {
                Some(at) => headings[at] = Some(line),
                None => {
                    let message = format!("there is no section {}, so it is ignored", quoted(name));
                    let warning = Diagnostic::warning("unknown-tag", message);
                    findings.add_with(&line.place(), warning, |it| it.with_nearest(name, names));
                }
            }
            current = Some(known);
        } else {
            match current {
                None => found.preamble.push(line),
                Some(Some(at)) => found.bodies[at].push(line),
                Some(None) => {}
            }
        }
    }
    for at in (1..N).filter(|&at| found.bodies[at].is_empty()) {
        let (line, message) = match headings[at] {
            None => (lines(text).last(), format!("this map has no section `[{}]`", names[at])),
            heading => (heading, format!("the section `[{}]` is empty", names[at])),
        };
        findings.error(&line.map_or(0..0, Piece::place), "missing-tag", message);
    }
    found
}

fn stray(line: Piece, findings: &mut Findings) {
    findings.warning(&line.place(), "ignored", "this line is in no section, so it is ignored");
}

/// Reports a line that lacks the `form` of its section.
fn malformed(line: Piece, form: &str, findings: &mut Findings) {
    let message = format!("expected `{form}`, but found {}", quoted(line.text));
    findings.error(&line.place(), "bad-map", message);
}
