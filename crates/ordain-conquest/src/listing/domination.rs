//! The format of the game Domination, which refers to things by number.

use foldhash::HashMap;
use ordain::Diagnostic;
use ordain_report::counted;

use super::lines::Piece;
use super::{Continent, Listing, Territory, malformed, sections, stray};
use crate::findings::Findings;
use crate::limits::{LARGEST_NUMBER, LONGEST_NAME};
use crate::model::Place;
use crate::xml::Text;

/// The lines before the first section that matter only to the game's own display and editor.
const SETTINGS: [&str; 3] = ["ver", "circle", "test"];

struct Parser<'a> {
    listing: Listing,
    /// For each country's number, its index among the territories and where the number stands.
    numbers: HashMap<u32, (usize, Place)>,
    findings: &'a mut Findings,
}

pub fn parse(text: &str, findings: &mut Findings) -> Listing {
    let found = sections(text, ["files", "continents", "countries", "borders"], findings);
    let [_, continents, countries, borders] = found.bodies;
    let listing = Listing { remarks: found.remarks, ..Listing::default() };
    let mut parser = Parser { listing, numbers: HashMap::default(), findings };
    found.preamble.into_iter().for_each(|line| parser.setting(line));
    continents.into_iter().for_each(|line| parser.continent(line));
    countries.into_iter().for_each(|line| parser.country(line));
    borders.into_iter().for_each(|line| parser.borders(line));
    parser.listing
}

impl Parser<'_> {
    fn setting(&mut self, line: Piece) {
        let key = line.words().next().map_or("", |word| word.text);
        if key.eq_ignore_ascii_case("name") {
            let title = line.from(key.len()).text;
            self.listing.title = (!title.is_empty()).then(|| title.into());
        } else if !SETTINGS.iter().any(|known| known.eq_ignore_ascii_case(key)) {
            stray(line, self.findings);
        }
    }

    fn continent(&mut self, line: Piece) {
        let words: Vec<_> = line.words().collect();
        let bonus = match words[..] {
            [_, bonus] | [_, bonus, _] => Some(bonus.field("a continent's bonus")),
            _ => {
                malformed(line, "One_Word bonus colour", self.findings);
                None
            }
        };
        let name = words.first().unwrap_or(&line).field("a name");
        self.listing.continents.push(Continent { name, bonus });
    }

    fn country(&mut self, line: Piece) {
        const FORM: &str = "number One_Word continent-number x y";
        let words: Vec<_> = line.words().collect();
        let [number, name, rest @ ..] = &words[..] else {
            return malformed(line, FORM, self.findings);
        };
        if let Some(stated) = self.number(*number) {
            let index = self.listing.territories.len();
            let (first, place) = self.numbers.entry(stated).or_insert((index, number.place()));
            if *first != index {
                let message = format!("there is already a country number {stated}");
                self.findings.repeated(
                    &number.place(),
                    place,
                    Diagnostic::error("duplicate-name", message),
                );
            }
        }
        let (continent, at) = match rest {
            [home] => (self.home(*home), None),
            [home, x, y] => {
                (self.home(*home), Some([x.field("a country's x"), y.field("a country's y")]))
            }
            _ => {
                malformed(line, FORM, self.findings);
                (None, None)
            }
        };
        let name = name.field("a name");
        self.listing.territories.push(Territory { name, at, continent, neighbours: Vec::new() });
    }

    fn borders(&mut self, line: Piece) {
        let mut words = line.words();
        let from = words.next().and_then(|word| self.country_at(word));
        for word in words {
            if let (Some(from), Some(to)) = (from, self.country_at(word)) {
                let name = mention(&self.listing.territories[to].name, word);

                self.listing.territories[from].neighbours.extend(name);
            }
        }
    }

    fn number(&mut self, word: Piece) -> Option<u32> {
        word.field("a country's number").whole(0..=LARGEST_NUMBER, self.findings)
    }

    fn country_at(&mut self, word: Piece) -> Option<usize> {
        let number = self.number(word)?;
        let found = self.numbers.get(&number).map(|&(index, _)| index);
        if found.is_none() {
            let message = format!("there is no country number {number}");
            self.findings.error(&word.place(), "unknown-name", message);
        }
        found
    }

    /// Returns the name of the continent whose number `word` is, at the place of `word`.
    fn home(&mut self, word: Piece) -> Option<Text> {
        let number = word.field("a continent's number").whole(0..=LARGEST_NUMBER, self.findings)?;
        let continents = &self.listing.continents;
        let found = (number as usize).checked_sub(1).and_then(|at| continents.get(at));
        if found.is_none() {
            let count = counted(continents.len(), "continent");
            let error =
                Diagnostic::error("unknown-name", format!("there is no continent number {number}"))
                    .with_hint(format!("the map has {count}, numbered from 1 in their order"));
            self.findings.add(&word.place(), error);
        }
        mention(&found?.name, word)
    }
}

/// Returns `name` at the place of the number that stands for it. A name that passes the limit has
/// an error of its own, and is not copied for each of its numbers.
fn mention(name: &Text, number: Piece) -> Option<Text> {
    name.text
        .chars()
        .nth(LONGEST_NAME)
        .is_none()
        .then(|| Text { place: number.place(), ..name.clone() })
}
