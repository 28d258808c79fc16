//! Breaks a stat's value down into lines that add up to it, for tooltips.

use std::fmt;

use ordain_builtins::{Arith, Datum, Meter, NONE, display_number};
use ordain_check::tree::{self, Function, Local, Mark};
use ordain_syntax::printable;
use ordain_syntax::wording::plural;

use super::Explanation;
use super::trace::Part;
use super::{Cx, Scratch};
use crate::value::Entity;

/// One line of a stat's tooltip. It displays in plain English.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatLine {
    /// How the line affects the stat.
    pub term: Term,
    /// The base, addition, percentage or factor. For `Term::Limit`, the stat's final value.
    pub amount: f64,
    /// How much the line adds to the stat's value.
    pub change: f64,
    /// The name of the modifier.
    pub modifier: Option<String>,
    /// The `title` of the modifier or of the item, if it has one.
    pub title: Option<String>,
    /// The item whose line it is. `modifier` is then the name of that item.
    pub item: Option<Entity>,
    /// The entity that has the modifier, or `None` if that is the stat's own entity.
    pub holder: Option<Entity>,
    /// The description of `holder`, such as `Nation "France"`.
    pub holder_name: Option<String>,
    /// What attached the modifier, such as "rule `mobilise`". `None` if it attaches itself.
    pub source: Option<String>,
    /// The number of ticks until the modifier expires, counting the tick at whose start it does.
    /// `None` if it has no timer.
    pub ticks_left: Option<u64>,
    /// The parts that the amount was computed from. Empty if the amount is a literal.
    pub parts: Vec<Explanation>,
    pub(crate) origin: Option<Origin>,
}

/// Where a modifier's line has come from, in the state that was explained.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    /// The index of the modifier's label.
    pub label: usize,
    pub holder: u32,
    /// The slot of the item or of the stack.
    pub row: Option<u32>,
}

/// How a line affects a stat. Lines are listed in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Term {
    /// The stat's base value, which assignments set.
    Base,
    /// From `+= x` or `-= x`.
    Addition,
    /// From `+= x%` or `-= x%`: a percentage of the base plus all additions.
    Percentage,
    /// From `*= x` or `/= x`.
    Factor,
    /// The adjustment made by the stat's range and rounding.
    Limit,
}

impl StatLine {
    fn plain(term: Term, amount: f64, change: f64) -> Self {
        let (modifier, title, item, holder, holder_name, source, ticks_left, parts) =
            Default::default();
        Self {
            term,
            amount,
            change,
            modifier,
            title,
            item,
            holder,
            holder_name,
            source,
            ticks_left,
            parts,
            origin: None,
        }
    }

    /// Returns what the line is called in a tooltip.
    pub(crate) fn heading(&self) -> &str {
        let unnamed = if self.term == Term::Base { "base" } else { "range and rounding" };
        self.title.as_deref().or(self.modifier.as_deref()).unwrap_or(unnamed)
    }

    fn of(cx: &Cx, line: Part, entity: Entity) -> Option<Self> {
        let (Mark::Line { modifier, term, .. }, [slot, stack]) = (line.site.mark, line.slots)
        else {
            return None;
        };
        let (state, label) = (cx.state, &cx.library.program.labels[modifier as usize]);
        let index = modifier as usize;
        let (modifier, item) = (
            state.schema().modifiers.get(modifier as usize),
            label.content.map(|content| (content, stack)),
        );
        let term = match term {
            tree::Term::Addition => Term::Addition,
            tree::Term::Percentage => Term::Percentage,
            tree::Term::Factor => Term::Factor,
        };
        let stack = modifier.and_then(|modifier| modifier.attachments.as_ref()).and_then(|all| {
            Some((
                all,
                Some(stack)
                    .filter(|&stack| stack != NONE)
                    .or(state.stacks(all, slot).slots().next())?,
            ))
        });
        let until = stack
            .and_then(|(all, stack)| state.get(all.until, stack))
            .map(|until| until.number() as u64);
        let holder = Some(cx.library.entity_at(state, label.holder, slot))
            .filter(|&holder| holder != entity);
        let amount = line.outcome.as_ref()?.as_ref().map(Datum::number).ok()? + 0.0;
        let content =
            item.and_then(|(kind, item)| Some((state.schema()[kind].content.as_deref()?, item)));
        let title = match (&label.title, content) {
            (Some(title), _) => title_of(
                cx,
                title,
                [slot]
                    .into_iter()
                    .chain(item.map(|(_, item)| item))
                    .chain(stack.map(|(_, stack)| stack)),
            ),
            (None, Some((content, item))) => content.titles[item as usize]
                .and_then(|title| title_of(cx, &cx.library.program.functions[title], [item])),
            (None, None) => None,
        };
        let name = content
            .map(|(content, item)| &content.items.members[item as usize])
            .or(modifier.map(|modifier| &modifier.name));
        Some(Self {
            origin: Some(Origin {
                label: index,
                holder: slot,
                row: item.map(|(_, item)| item).or(stack.map(|(_, stack)| stack)),
            }),
            modifier: name.map(ToString::to_string),
            title,
            item: item.map(|(content, item)| cx.library.entity_at(state, content, item)),
            holder_name: holder.map(|_| state.describe(label.holder, slot)),
            holder,
            source: stack
                .and_then(|(all, stack)| Some(state.get(all.source, stack)?.text().into())),
            ticks_left: until
                .filter(|&until| until != 0)
                .map(|until| until.saturating_sub(state.tick)),
            parts: Explanation::of(cx, line, None).parts().into(),
            ..Self::plain(term, amount, 0.0)
        })
    }
}

/// Computes a title for these entities, on a small budget of its own. Returns `None` if that fails.
fn title_of(cx: &Cx, title: &Function, entities: impl IntoIterator<Item = u32>) -> Option<String> {
    const STEPS: u64 = 1_000_000;
    let mut scratch = Scratch::new(Meter::new(STEPS, cx.library.program.limits.value_size), 0.0);
    let mut cx = Cx { scratch: &mut scratch, ..*cx };
    cx.enter(title.header.locals);
    (0..).map(Local).zip(entities).for_each(|(local, slot)| cx.set(local, Datum::Word(slot)));
    Some(cx.library.function(title).datum(&mut cx).ok()?.text().into())
}

/// Builds the lines of a stat from the trace of its evaluation.
pub(crate) fn lines(cx: &Cx, mut stat: Part) -> Vec<StatLine> {
    let (Mark::Stat(field), Some(Ok(value)), [slot, _]) =
        (stat.site.mark, &stat.outcome, stat.slots)
    else {
        return Vec::new();
    };
    let (value, base) =
        (value.number() + 0.0, cx.state.get(field, slot).unwrap_or_default().number());
    let entity = cx.library.entity_at(cx.state, cx.state.schema()[field].kind, slot);
    let mut lines = vec![StatLine::plain(Term::Base, base, base)];
    // Restore the declared order: lines that are looked up through their holders ran last.
    stat.lines.sort_by_key(|line| match line.site.mark {
        Mark::Line { modifier, term, .. } => Some((term, modifier)),
        _ => None,
    });
    lines.extend(stat.lines.into_iter().filter_map(|line| StatLine::of(cx, line, entity)));
    let (mut total, mut before_percentages, mut percent) = (base, base, 0.0);
    for line in &mut lines[1..] {
        line.change = match line.term {
            Term::Percentage => {
                // The total percentage stops at -100%, so a reduction beyond that changes nothing.
                let held = |percent| Arith::Max.apply(percent, -100.0);
                let before = held(percent);
                percent += line.amount;
                let is_whole = before > -100.0 && percent >= -100.0;
                before_percentages * if is_whole { line.amount } else { held(percent) - before }
                    / 100.0
            }
            Term::Factor => total * line.amount - total,
            _ => line.amount,
        } + 0.0;
        total += line.change;
        if line.term == Term::Addition {
            before_percentages = total;
        }
    }
    absorb_rounding(&mut lines, value);
    lines
}

/// Makes the changes add up to exactly `value`. A difference in the last bits, which comes from the
/// order of the arithmetic, goes into the last line; anything more gets a line of its own.
fn absorb_rounding(lines: &mut Vec<StatLine>, value: f64) {
    let sum = |lines: &[StatLine]| lines.iter().fold(0.0, |total, line| total + line.change);
    let gap = value - sum(lines);
    if let [earlier @ .., last] = &mut lines[..]
        && gap != 0.0
        && gap.abs() < 1e-12 * last.change.abs()
        && !earlier.is_empty()
    {
        last.change = value - sum(earlier);
    }
    // The gap between two numbers of very different size is itself rounded and leaves a smaller
    // gap, so try a few times.
    for _ in 0..3 {
        let gap = value - sum(lines);
        lines.extend(
            (gap != 0.0 && gap.is_finite()).then(|| StatLine::plain(Term::Limit, value, gap)),
        );
    }
}

/// Formats a number with its sign, rounded to twelve digits to hide floating-point noise.
fn signed(number: f64) -> String {
    let short = format!("{number:.11e}").parse().unwrap_or(number);
    format!("{}{}", if number < 0.0 { "" } else { "+" }, display_number(short))
}

impl fmt::Display for StatLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (change, amount) = (signed(self.change), signed(self.amount));
        let mut text = match (self.term, self.heading()) {
            (Term::Base, base) => format!("{} {base}", display_number(self.amount)),
            (Term::Addition | Term::Limit, heading) => format!("{change} {heading}"),
            (Term::Percentage, modifier) => format!("{change} {modifier} ({amount}%)"),
            (Term::Factor, modifier) => {
                format!("{change} {modifier} (×{})", amount.trim_start_matches('+'))
            }
        };
        text.extend(self.holder_name.as_ref().map(|holder| format!(" of {holder}")));
        text.extend(self.source.as_ref().map(|source| format!(", from {source}")));
        text.extend(
            self.ticks_left.map(|ticks| format!(", {ticks} {} left", plural(ticks, "tick"))),
        );
        f.write_str(&printable(&text))
    }
}
