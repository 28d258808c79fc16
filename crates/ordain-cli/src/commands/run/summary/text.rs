//! The text form of the run summary. It shows what the run changed, in about one screen.

use ordain::Value;
use ordain_report::{abridged, rounded};
use ordain_syntax::wording::{and_more, examples};
use unicode_width::UnicodeWidthStr;

use super::{KindCensus, Spread, Summary};
use crate::commands::run::track;
use crate::console::Console;
use crate::json::Json;
use crate::layout::{Row, aligned, change, counted, excerpt, filled, grouped, name, title};

/// The line budget for the tables of all kinds together, including their headings and gaps.
const TABLE_LINES: usize = 38;
const MOST_TABLES: usize = 8;
/// The most items in a list of globals, or of kinds that get no table.
const MOST_LISTED: usize = 12;
const MOST_NAMES: usize = 6;
/// The widest that a list of names may be. It is about the width of the number columns, so that
/// such a list does not widen a table.
const NAMES_WIDTH: usize = 56;
const MOST_FAULTS: usize = 3;

/// Lines that belong together. The first is their heading.
type Section = Vec<String>;

/// One field of a kind, before and after the run.
struct Field<'a> {
    name: &'a str,
    /// The field's distribution before the run, or `None` if the kind had no entities then.
    start: Option<&'a Spread>,
    end: &'a Spread,
}

impl Field<'_> {
    fn has_changed(&self) -> bool {
        self.start.is_none_or(|start| !start.is_like(self.end))
    }

    fn has_members(&self) -> bool {
        matches!(self.end, Spread::Members(_))
    }

    fn leader(&self) -> Option<&str> {
        let Spread::Numbers { leader, .. } = self.end else { return None };
        leader.as_deref()
    }

    fn row(&self, compares: bool) -> Row {
        let label = format!("  {}", name(self.name));
        match *self.end {
            Spread::Numbers { mean, min, max, .. } => {
                let was = compares.then(|| match self.start {
                    Some(&Spread::Numbers { mean, .. }) => abridged(mean),
                    _ => String::new(),
                });
                let cells = was.into_iter().chain([mean, min, max].map(abridged)).collect();
                Row::Remarked(label, cells, self.leader().map(name).unwrap_or_default())
            }
            Spread::Members(ref members) => {
                let counted = |(member, n): &(String, usize)| {
                    format!("{} {}", name(member), grouped(*n as u64))
                };
                Row::Text(label, as_many_as_fit(&members.iter().map(counted).collect::<Vec<_>>()))
            }
        }
    }
}

fn fields<'a>(start: &'a KindCensus, end: &'a KindCensus) -> impl Iterator<Item = Field<'a>> {
    end.fields.iter().enumerate().map(|(at, (name, end))| Field {
        name,
        start: start.fields.get(at).map(|(_, start)| start),
        end,
    })
}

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
        let (mut changed, mut same) = (Vec::new(), Vec::new());
        for ((_, start), (global, end)) in self.start.globals.iter().zip(&self.end.globals) {
            let value = match (start, end) {
                (Value::Number(start), Value::Number(end)) => rounded(*end) + &change(*start, *end),
                _ => excerpt(&Json::value(end, self.world).to_string()),
            };
            let list = if start == end { &mut same } else { &mut changed };
            list.push(format!("{} = {value}", name(global)));
        }
        if changed.is_empty() {
            return listing("Globals", same);
        }
        if let Some(first) = same.first_mut() {
            first.insert_str(0, "unchanged: ");
        }
        let mut lines = listing("Globals", changed);
        lines.extend(listing("", same).into_iter().skip(1));
        lines
    }

    fn kind_sections(&self) -> Vec<Section> {
        // If no field changed, the user is just inspecting the world, so show every field.
        let shows_all =
            self.kinds().all(|(start, end)| fields(start, end).all(|f| !f.has_changed()));
        let (mut tabled, mut listed) = (Vec::new(), Vec::new());
        for (start, end) in self.kinds() {
            let shown = fields(start, end).filter(|field| shows_all || field.has_changed());
            let (heading, shown) = (head_count(start, end), shown.collect::<Vec<_>>());
            match shown.is_empty() || tabled.len() == MOST_TABLES {
                true => listed.push(heading),
                false => tabled.push((heading, shown)),
            }
        }
        // Find the largest per-table row limit that fits the line budget. A short table leaves its
        // unused rows to the others.
        let lines = |most: usize| tabled.iter().map(|(_, shown)| 2 + shown.len().min(most)).sum();
        let most = (2..TABLE_LINES).rev().find(|&most| TABLE_LINES >= lines(most)).unwrap_or(2);
        let compares =
            !shows_all && tabled.iter().flat_map(|(_, all)| all).any(|f| f.start.is_some());
        let tables =
            tabled.into_iter().map(|(heading, shown)| table(heading, shown, most, compares));
        let tables: Vec<_> = tables.collect();

        let lengths: Vec<_> = tables.iter().map(Vec::len).collect();
        let mut lines = aligned(&tables.into_iter().flatten().collect::<Vec<_>>()).into_iter();
        let mut sections: Vec<Section> =
            lengths.iter().map(|&length| lines.by_ref().take(length).collect()).collect();
        sections.push(listing(if lengths.is_empty() { "Kinds" } else { "Other kinds" }, listed));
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
            format!("  {}: {}, {times}", name(fault.rule()), excerpt(&fault.cause()))
        }));
        lines.extend(and_more(faults.len(), MOST_FAULTS).map(|more| format!("  {more}")));
        lines
    }
}

fn listing(heading: &str, items: Vec<String>) -> Section {
    let rest = and_more(items.len(), MOST_LISTED);
    let mut lines = filled(items.into_iter().take(MOST_LISTED).chain(rest));
    if !lines.is_empty() {
        lines.insert(0, heading.into());
    }
    lines
}

fn head_count(start: &KindCensus, end: &KindCensus) -> String {
    let change = match (start.count, end.count) {
        (0, 1..) => " new".into(),
        (start, end) => change(start as f64, end as f64),
    };
    format!("{}: {}{change}", name(&end.name), grouped(end.count as u64))
}

/// Returns one kind's table: a heading and at most `most` rows. `compares` adds a column for the
/// means before the run.
fn table(heading: String, mut fields: Vec<Field>, most: usize, compares: bool) -> Vec<Row> {
    let mut left_out = Vec::new();
    if fields.len() > most {
        // Keep the fields that vary between entities. The sort is stable, because authors tend to
        // declare the most important fields first.
        fields.sort_by_key(|field| field.end.is_uniform());
        // Keep a row for the first enum or bool field that varies, as it says more about a kind
        // than one more number does.
        let sorts = fields.iter().position(|field| field.has_members() && !field.end.is_uniform());
        if let Some(at) = sorts.filter(|at| *at >= most - 1 && most > 2) {
            fields[most - 2..=at].rotate_right(1);
        }
        left_out = fields.split_off(most - 1).iter().map(|field| name(field.name)).collect();
    }
    fields.sort_by_key(Field::has_members);

    let has_numbers = fields.iter().any(|field| !field.has_members());
    let was = if fields.iter().any(|field| field.start.is_some()) { "mean was" } else { "" };
    let columns = compares.then_some(was).into_iter().chain(["mean", "min", "max"]);
    let columns = columns.filter(|_| has_numbers).map(String::from).collect();
    let leaders = if fields.iter().any(|field| field.leader().is_some()) { "highest" } else { "" };
    let mut rows = vec![Row::Remarked(heading, columns, leaders.into())];
    rows.extend(fields.iter().map(|field| field.row(compares)));
    if !left_out.is_empty() {
        rows.push(Row::Line(format!("  also {}", as_many_as_fit(&left_out))));
    }
    rows
}

/// Joins as many items as fit in `NAMES_WIDTH`, followed by a count of the rest.
fn as_many_as_fit(items: &[String]) -> String {
    let first = |shown| examples(items.iter().cloned(), shown);
    let fitting = (2..=MOST_NAMES).rev().map(first).find(|text| text.width() <= NAMES_WIDTH);
    fitting.unwrap_or_else(|| first(1))
}
