//! A fleet: the ships that one side brings to a battle.

use std::fmt;
use std::ops::Range;

use ordain::{Diagnostic, Error, FloatGuard, Source};
use ordain_kit::Findings;
use ordain_report::{grouped, quoted};

use crate::Catalogue;
use crate::ability::Kind;
use crate::catalogue::Shipyard;
use crate::limits::MOST_SHIPS;

const FORM: &str = "write a count and a name, as in `100 fighter, 2 cruiser`";

/// An ordered list of ship types from a [`Catalogue`], each with a count. It displays in the form
/// that it is parsed from, such as `100 fighter, 2 cruiser`.
#[derive(Clone, Debug)]
pub struct Fleet {
    pub(crate) catalogue: Catalogue,
    pub(crate) groups: Vec<(Kind, u64)>,
}

impl Fleet {
    /// Parses text such as `100 fighter, 2 cruiser`. A name without a count means one ship.
    pub fn read(catalogue: &Catalogue, source: &Source) -> Result<Self, Error> {
        let _mode = FloatGuard::enter();
        let (mut groups, mut findings, mut start) = (Vec::new(), Findings::default(), 0);
        let text = source.text().trim_end();
        for entry in text.strip_suffix(',').unwrap_or(text).split(',') {
            let offset = start + entry.len() - entry.trim_start().len();
            match group(entry.trim(), &catalogue.0, &mut findings) {
                Ok(group) => groups.push(group),
                Err((at, error)) => {
                    findings.add(error.at(source, offset + at.start..offset + at.end))
                }
            }
            start += entry.len() + 1;
        }
        findings.finish()?;
        Ok(Self { catalogue: catalogue.clone(), groups })
    }

    /// Makes a fleet from names and counts.
    pub fn new<'a>(
        catalogue: &Catalogue,
        ships: impl IntoIterator<Item = (&'a str, u32)>,
    ) -> Result<Self, Error> {
        let group = |(name, count)| Ok((catalogue.0.kind(name)?, u64::from(count)));
        let groups = ships.into_iter().map(group).collect::<Result<_, Diagnostic>>()?;
        Ok(Self { catalogue: catalogue.clone(), groups })
    }

    /// The number of ships.
    pub fn size(&self) -> u64 {
        self.groups.iter().map(|(_, count)| count).sum()
    }

    /// Returns each type's name and number of ships, in the order of the catalogue.
    pub fn ships(&self) -> impl Iterator<Item = (&str, u64)> {
        let mut counts = std::collections::BTreeMap::new();
        self.groups.iter().for_each(|&(kind, count)| *counts.entry(kind).or_insert(0) += count);
        let present = counts.into_iter().filter(|&(_, count)| count > 0);
        present.map(|(kind, count)| (self.catalogue.0.names.of(kind), count))
    }
}

impl fmt::Display for Fleet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let group = |&(kind, count)| format!("{count} {}", self.catalogue.0.names.of(kind));
        f.write_str(&self.groups.iter().map(group).collect::<Vec<_>>().join(", "))
    }
}

fn group(
    entry: &str,
    yard: &Shipyard,
    findings: &mut Findings,
) -> Result<(Kind, u64), (Range<usize>, Diagnostic)> {
    let (count, name) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
    let (name, is_counted) = (name.trim_start(), count.bytes().all(|byte| byte.is_ascii_digit()));
    let bad = |message: String| Diagnostic::error("bad-fleet", message);
    let (span, error) = match (yard.names.find(name), yard.names.find(entry)) {
        (Some(kind), _) if is_counted => {
            match count.parse().ok().filter(|&n| n <= MOST_SHIPS as u64) {
                Some(count) => return Ok((kind, count)),
                None => {
                    let most = grouped(MOST_SHIPS);
                    let message = format!(
                        "a battle holds at most {most} ships, so not this many {}",
                        quoted(name)
                    );
                    (0..count.len(), Diagnostic::error("limit", message))
                }
            }
        }
        (_, Some(kind)) => return Ok((kind, 1)),
        _ if entry.is_empty() => (0..0, bad("expected some ships here".into()).with_hint(FORM)),
        _ if is_counted && name.is_empty() => {
            let error = bad(format!("expected a ship's name after {}", quoted(count)));
            (0..entry.len(), error.with_hint(FORM).with_hint("a count has no commas: write 1000"))
        }
        (Some(_), _) => {
            let error =
                bad(format!("expected a whole number of ships, but found {}", quoted(count)));
            (0..count.len(), error.with_hint(FORM))
        }
        _ if entry.contains(['\n', '\r', ';']) => {
            (0..entry.len(), bad("expected commas between these ships".into()).with_hint(FORM))
        }
        _ if is_counted => {
            (entry.len() - name.len()..entry.len(), yard.names.unknown(name, findings))
        }
        _ => (0..entry.len(), yard.names.unknown(entry, findings).with_hint(FORM)),
    };
    Err((span, error))
}
