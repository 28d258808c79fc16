//! The format of the game Conquest, which refers to things by name.

use super::lines::Piece;
use super::{Continent, Listing, Territory, malformed, sections, stray};
use crate::findings::Findings;

pub fn parse(text: &str, findings: &mut Findings) -> Listing {
    let found = sections(text, ["Map", "Continents", "Territories"], findings);
    let ([settings, continents, territories], mut remarks) = (found.bodies, found.remarks);
    found.preamble.into_iter().for_each(|line| stray(line, findings));
    // The settings name the author and the picture, and none of them bears on the rules.
    for line in settings {
        if !line.text.contains('=') {
            findings.warning(
                &line.place(),
                "ignored",
                "this line is no `key=value`, so it is ignored",
            );
        }
        remarks.push(line.text.into());
    }
    Listing {
        title: None,
        remarks,
        continents: continents.into_iter().map(|line| continent(line, findings)).collect(),
        territories: territories.into_iter().filter_map(|line| territory(line, findings)).collect(),
    }
}

fn continent(line: Piece, findings: &mut Findings) -> Continent {
    let sign = line.text.rfind('=');
    if sign.is_none() {
        malformed(line, "Name=bonus", findings);
    }
    Continent {
        name: sign.map_or(line, |at| line.to(at)).field("a name"),
        bonus: sign.map(|at| line.from(at + 1).field("a continent's bonus")),
    }
}

fn territory(line: Piece, findings: &mut Findings) -> Option<Territory> {
    let fields: Vec<_> = line.split(|c| c == ',').collect();
    let name = fields.first()?.field("a name");
    let [_, x, y, continent, neighbours @ ..] = &fields[..] else {
        malformed(line, "Name,x,y,Continent,Neighbour,…", findings);
        return Some(Territory { name, at: None, continent: None, neighbours: Vec::new() });
    };
    let neighbours = neighbours.iter().filter(|it| !it.text.is_empty());
    Some(Territory {
        name,
        at: Some([x.field("a territory's x"), y.field("a territory's y")]),
        continent: Some(continent.field("a continent")),
        neighbours: neighbours.map(|it| it.field("a neighbour")).collect(),
    })
}
