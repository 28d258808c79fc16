//! Reads a table of ship types.

use std::ops::RangeInclusive;

use ordain::table::{Column, Table};
use ordain::{Diagnostic, Error, Source};
use ordain_kit::Findings;
use ordain_report::{grouped, quoted};

use super::{Loadout, Names, ShipType, Shipyard};
use crate::ability::{self, CLASSES, Effect};
use crate::limits::{MOST_POINTS, MOST_TYPES};
use crate::lints;

const COLUMNS: [&str; 7] = ["name", "class", "ap", "lp", "manpower", "abilities", "description"];

/// Reads and checks a catalogue. `decoding` has the warnings from opening its file.
pub fn read(
    source: &Source,
    decoding: impl IntoIterator<Item = Diagnostic>,
) -> Result<Shipyard, Error> {
    let table = Table::read(source, &COLUMNS)?;
    check_shape(&table, source)?;
    let mut findings = Findings::default();
    findings.extend(decoding.into_iter().chain(table.warnings().iter().cloned()));
    let mut numbers = |name, range| whole_numbers(&table, name, range, &mut findings);
    let (classes, ap) = (numbers("class", 1..=CLASSES as i32), numbers("ap", 0..=MOST_POINTS));
    let (lp, manpower) = (numbers("lp", 1..=MOST_POINTS), numbers("manpower", 0..=MOST_POINTS));
    let names = table.column("name").map(|cells| names(cells, table.len(), source, &mut findings));
    let mut yard = Shipyard {
        names: names.unwrap_or_default(),
        types: Vec::new(),
        actions: Vec::new(),
        loadouts: Vec::new(),
        warnings: Vec::new(),
        table,
    };
    let mut flawed = Vec::new();
    for row in 0..yard.table.len() {
        let text = |column| yard.table.column(column).and_then(|cells| cells.text(row));
        let [name, abilities, description] =
            ["name", "abilities", "description"].map(|column| text(column).unwrap_or_default());
        let locate = |span, diagnostic| yard.locate(row, span, diagnostic);
        let errors = findings.errors();
        let actions = ability::parse(abilities, name, &yard.names, &locate, &mut findings);
        let figures = [&classes, &ap, &lp, &manpower].map(|column| column[row]);
        flawed.push(findings.errors() > errors || figures.contains(&None));
        // A bad cell is replaced by 1, which is valid in every column, so that checking can
        // continue.
        let [class, ap, lp, manpower] = figures.map(|figure| figure.unwrap_or(1));
        let ids = yard.actions.len()..yard.actions.len() + actions.len();
        let evolution = actions.iter().position(|it| matches!(it.effect, Effect::Evolve { .. }));
        yard.types.push(ShipType {
            name: name.into(),
            class: class as usize - 1,
            ap,
            lp,
            manpower,
            abilities: abilities.into(),
            description: description.into(),
            evolution: evolution.map(|at| (ids.start + at) as u32),
            actions: ids.clone(),
        });
        yard.actions.extend(actions);
        yard.loadouts.extend(Loadout::pair(lp, ids, &yard.actions));
    }
    lints::check(&yard, &flawed, &mut findings);
    yard.warnings = findings.finish()?;
    Ok(yard)
}

fn check_shape(table: &Table, source: &Source) -> Result<(), Diagnostic> {
    let needed = &COLUMNS[..COLUMNS.len() - 1];
    let missing = needed.iter().filter(|name| table.column(name).is_none());
    let missing: Vec<_> = missing.map(|name| quoted(name)).collect();
    let error = if !missing.is_empty() {
        Diagnostic::error("bad-table", format!("the table has no column {}", missing.join(", ")))
            .with_hint(format!("start it with the row `{}`", needed.join(",")))
    } else if table.len() > MOST_TYPES {
        let most = grouped(MOST_TYPES);
        let message = format!("a catalogue holds at most {most} ship types");
        table.locate_row(MOST_TYPES, Diagnostic::error("limit", message))
    } else {
        return Ok(());
    };
    Err(error.in_file(source.name()))
}

fn whole_numbers(
    table: &Table,
    name: &str,
    range: RangeInclusive<i32>,
    findings: &mut Findings,
) -> Vec<Option<i32>> {
    let Some(cells) = table.column(name) else { return Vec::new() };
    let (least, most) = range.into_inner();
    let mut errors = Vec::new();
    let numbers = cells.whole_numbers(&mut errors);
    findings.extend(errors);
    let check = |(row, number): (usize, Option<f64>)| {
        let found = match (number, cells.unrounded_text(row)) {
            (Some(n), _) if n == n.clamp(least.into(), most.into()).trunc() => {
                return Some(n as i32);
            }
            (None, Some(_)) => return None,
            (_, Some(text)) => quoted(&text),
            (_, None) => "an empty cell".into(),
        };
        let expected = format!("a whole number from {least} to {}", grouped(most));
        let message = format!("column `{name}` expects {expected}, but found {found}");
        findings.add(cells.locate(row, Diagnostic::error("bad-cell", message)));
        None
    };
    numbers.into_iter().enumerate().map(check).collect()
}

fn names(cells: Column, rows: usize, source: &Source, findings: &mut Findings) -> Names {
    let mut names = Names::default();
    for row in 0..rows {
        let name = cells.text(row).unwrap_or_default();
        let (earlier, shown) = (names.add(name), quoted(name));
        let problem = if name.is_empty() {
            Diagnostic::error("bad-cell", "this ship has no name")
        } else if let Some(earlier) = earlier {
            let error = Diagnostic::error("duplicate-key", format!("two ships are named {shown}"));
            let first = cells.locate(earlier.into(), error.clone()).range().unwrap_or_default();
            error.with_related(source, first, "the first is here")
        } else if name.contains(',') {
            let message = format!("no fleet or ability can name {shown}, as it holds a comma");
            Diagnostic::warning("unusable-name", message)
        } else if name.contains('|')
            || ["all", "itself"].iter().any(|word| name.eq_ignore_ascii_case(word))
        {
            let message = format!("no ability can name {shown}, which means something else there");
            Diagnostic::warning("unusable-name", message)
        } else {
            continue;
        };
        findings.add(cells.locate(row, problem));
    }
    names
}
