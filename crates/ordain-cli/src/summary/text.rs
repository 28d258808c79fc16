//! The summary for people. It keeps to about a screen, preferring what the run changed.

use ordain::Value;
use unicode_width::UnicodeWidthStr;

use super::{KindCensus, Spread, Summary};
use crate::console::Console;
use crate::json::Json;
use crate::layout::{Row, aligned, change, counted, filled, grouped, name, rounded, title};
use crate::track;

/// The lines that the tables of all kinds share, with their headings and the gaps between them.
const TABLE_LINES: usize = 32;
const MOST_TABLES: usize = 8;
/// Of globals, and of kinds without a table.
const MOST_LISTED: usize = 12;
const MOST_MEMBERS: usize = 5;
/// About what the three columns of numbers take, so that members do not widen a table.
const MEMBERS_WIDTH: usize = 46;
const MOST_FAULTS: usize = 3;

/// Lines that belong together. The first is their heading.
type Section = Vec<String>;

impl Summary<'_> {
    pub(super) fn text(&self, console: &Console) -> String {
        let mut sections = vec![vec![self.heading()], self.globals()];
        sections.extend(self.kind_sections());
        if !self.tracks.is_empty() {
            sections.push(track::table(self.tracks));
        }
        sections.push(self.faults());
        sections.retain(|section| !section.is_empty());
        sections.iter_mut().for_each(|section| section[0] = console.bold(&section[0]));
        sections.iter().map(|section| section.join("\n")).collect::<Vec<_>>().join("\n\n")
    }

    fn heading(&self) -> String {
        let ticks = counted(self.end.tick - self.start.tick, "tick");
        let from = match self.start.tick {
            0 => String::new(),
            tick => format!(" from tick {}", grouped(tick)),
        };
        format!("{}: {ticks}{from}, seed {}", title(self.world.rules()), self.world.seed())
    }

    fn globals(&self) -> Section {
        let mut globals: Vec<_> = self.start.globals.iter().zip(&self.end.globals).collect();
        globals.sort_by_key(|(start, end)| start == end);
        let items = globals.iter().map(|((_, start), (global, end))| {
            let value = match (start, end) {
                (Value::Number(start), Value::Number(end)) => rounded(*end) + &change(*start, *end),
                _ => name(&Json::value(end, self.world).to_string()),
            };
            format!("{} = {value}", name(global))
        });
        listing("Globals", items.collect())
    }

    fn kind_sections(&self) -> Vec<Section> {
        let (mut tabled, mut listed) = (Vec::new(), Vec::new());
        for (start, end) in self.kinds() {
            match end.fields.is_empty() || tabled.len() == MOST_TABLES {
                true => listed.push(head_count(start, end)),
                false => tabled.push((start, end)),
            }
        }
        // Every kind may have as many rows as the others, and what one does not need is shared.
        let lines =
            |most: usize| tabled.iter().map(|(_, end)| 2 + end.fields.len().min(most)).sum();
        let most = (1..TABLE_LINES).rev().find(|&most| TABLE_LINES >= lines(most)).unwrap_or(1);
        let tables: Vec<_> = tabled.iter().map(|(start, end)| table(start, end, most)).collect();

        let lengths: Vec<_> = tables.iter().map(Vec::len).collect();
        let mut lines = aligned(&tables.into_iter().flatten().collect::<Vec<_>>()).into_iter();
        let mut sections: Vec<Section> =
            lengths.iter().map(|&length| lines.by_ref().take(length).collect()).collect();
        sections.push(listing(if tabled.is_empty() { "Kinds" } else { "Other kinds" }, listed));
        sections
    }

    fn faults(&self) -> Section {
        let faults = self.world.faults();
        if faults.is_empty() {
            return Vec::new();
        }
        let mut lines = vec![format!("Faults in {}", counted(faults.len() as u64, "statement"))];
        lines.extend(faults.iter().take(MOST_FAULTS).map(|fault| {
            let times = counted(fault.count(), "time");
            format!("  {}: {}, {times}", name(fault.rule()), name(&fault.cause()))
        }));
        lines.extend(more(faults.len(), MOST_FAULTS).map(|more| format!("  {more}")));
        lines
    }
}

fn more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("and {} more", all - shown))
}

fn listing(heading: &str, items: Vec<String>) -> Section {
    let rest = more(items.len(), MOST_LISTED);
    let mut lines = filled(items.into_iter().take(MOST_LISTED).chain(rest));
    if !lines.is_empty() {
        lines.insert(0, heading.into());
    }
    lines
}

fn head_count(start: &KindCensus, end: &KindCensus) -> String {
    let change = change(start.count as f64, end.count as f64);
    format!("{}: {}{change}", name(&end.name), grouped(end.count as u64))
}

fn table(start: &KindCensus, end: &KindCensus, most: usize) -> Vec<Row> {
    let mut chosen: Vec<_> = end.fields.iter().enumerate().collect();
    chosen.sort_by_key(|&(at, (_, spread))| {
        let is_unchanged = start.fields.get(at).is_some_and(|(_, before)| before.is_like(spread));
        (is_unchanged, spread.is_uniform())
    });
    // What sorts of entity there are says much about a kind, even if it never changes.
    let is_members = |spread: &Spread| matches!(spread, Spread::Members(_));
    let sorts =
        chosen.iter().position(|(_, (_, spread))| is_members(spread) && !spread.is_uniform());
    if let Some(at) = sorts.filter(|at| *at >= most && most > 1) {
        chosen.swap(at, most - 1);
    }
    chosen.truncate(most);
    chosen.sort_by_key(|&(at, (_, spread))| (is_members(spread), at));

    let mut heading = head_count(start, end);
    if chosen.len() < end.fields.len() {
        heading += &format!(", {} of {} fields", chosen.len(), end.fields.len());
    }
    let has_numbers = chosen.iter().any(|(_, (_, spread))| !is_members(spread));
    let columns = ["mean", "min", "max"].into_iter().filter(|_| has_numbers).map(String::from);
    let rows = chosen.iter().map(|(_, (field, spread))| {
        let label = format!("  {}", name(field));
        match *spread {
            Spread::Numbers { mean, min, max } => {
                Row::Cells(label, [mean, min, max].map(rounded).into())
            }
            Spread::Members(ref members) => Row::Text(label, commonest(members)),
        }
    });
    std::iter::once(Row::Cells(heading, columns.collect())).chain(rows).collect()
}

fn commonest(members: &[(String, usize)]) -> String {
    let first = |shown: usize| {
        let counts = members.iter().take(shown);
        let counts = counts.map(|(member, n)| format!("{} {}", name(member), grouped(*n as u64)));
        counts.chain(more(members.len(), shown)).collect::<Vec<_>>().join(", ")
    };
    let fitting = (2..=MOST_MEMBERS).rev().map(first).find(|text| text.width() <= MEMBERS_WIDTH);
    fitting.unwrap_or_else(|| first(1))
}
