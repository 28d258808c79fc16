//! A stat as lines that add up to it.

use std::fmt;

use ordain_builtins::{Arith, Datum, NONE, display_number};
use ordain_check::tree::{self, Mark};
use ordain_syntax::printable;
use ordain_syntax::wording::plural;

use super::Cx;
use super::Explanation;
use super::trace::Part;
use crate::value::Entity;

/// One line of a stat's tooltip. It displays in plain English.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct StatLine {
    /// What sort of line it is.
    pub term: Term,
    /// The base, the addition, the percentage or the factor; for a limit, the value that is left.
    #[cfg_attr(feature = "serde", serde(serialize_with = "as_value"))]
    pub amount: f64,
    /// What it adds to the stat.
    #[cfg_attr(feature = "serde", serde(serialize_with = "as_value"))]
    pub change: f64,
    /// The name of the modifier.
    pub modifier: Option<String>,
    /// Who has the modifier, if that is another than the entity of the stat.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub holder: Option<Entity>,
    /// The same, as in `Nation "France"`.
    pub holder_name: Option<String>,
    /// What attached it, such as "rule `mobilise`"; none if it attaches itself.
    pub source: Option<String>,
    /// How many more ticks start before it is gone, that one included; none if it does not end by itself.
    pub ticks_left: Option<u64>,
    /// What the amount was computed from, unless it is written out.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub parts: Vec<Explanation>,
}

/// How a line goes into a stat. Lines come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Term {
    /// What assignments store.
    Base,
    /// From `+= x` or `-= x`.
    Addition,
    /// From `+= x%` or `-= x%`: so much of the base with all additions.
    Percentage,
    /// From `*= x` or `/= x`.
    Factor,
    /// What the range and the rounding of the stat take or give.
    Limit,
}

/// A whole number is written without a point, as in any value.
#[cfg(feature = "serde")]
fn as_value<S: serde::Serializer>(number: &f64, to: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&crate::value::Value::Number(*number), to)
}

impl StatLine {
    fn plain(term: Term, amount: f64, change: f64) -> Self {
        let (modifier, holder, holder_name, source, ticks_left, parts) = Default::default();
        Self { term, amount, change, modifier, holder, holder_name, source, ticks_left, parts }
    }

    fn of(cx: &Cx, line: Part, entity: Entity) -> Option<Self> {
        let (Mark::Line { modifier, term, .. }, [slot, stack]) = (line.site.mark, line.slots)
        else {
            return None;
        };
        let (state, modifier) = (cx.state, &cx.state.schema().modifiers[modifier as usize]);
        let term = match term {
            tree::Term::Addition => Term::Addition,
            tree::Term::Percentage => Term::Percentage,
            tree::Term::Factor => Term::Factor,
        };
        let stack = modifier.attachments.as_ref().and_then(|all| {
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
        let holder = Some(cx.library.entity_at(state, modifier.kind, slot))
            .filter(|&holder| holder != entity);
        let amount = line.outcome.as_ref()?.as_ref().map(Datum::number).ok()? + 0.0;
        Some(Self {
            modifier: Some(modifier.name.to_string()),
            holder_name: holder.map(|_| state.describe(modifier.kind, slot)),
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

/// The lines of a stat that has run.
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
    // Lines that are looked up through their holders run after the others.
    stat.lines.sort_by_key(|line| match line.site.mark {
        Mark::Line { modifier, term, .. } => Some((term, modifier)),
        _ => None,
    });
    lines.extend(stat.lines.into_iter().filter_map(|line| StatLine::of(cx, line, entity)));
    let (mut total, mut before_percentages, mut percent) = (base, base, 0.0);
    for line in &mut lines[1..] {
        line.change = match line.term {
            Term::Percentage => {
                // A cut beyond all of it takes nothing more.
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
    // The difference of two numbers that are far apart is itself rounded, and leaves a smaller one.
    for _ in 0..3 {
        let gap = value - sum(lines);
        lines.extend(
            (gap != 0.0 && gap.is_finite()).then(|| StatLine::plain(Term::Limit, value, gap)),
        );
    }
}

/// Twelve digits hide the noise of binary fractions.
fn signed(number: f64) -> String {
    let short = format!("{number:.11e}").parse().unwrap_or(number);
    format!("{}{}", if number < 0.0 { "" } else { "+" }, display_number(short))
}

impl fmt::Display for StatLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (change, amount) = (signed(self.change), signed(self.amount));
        let mut text = match (self.term, self.modifier.as_deref().unwrap_or_default()) {
            (Term::Base, _) => format!("{} base", display_number(self.amount)),
            (Term::Addition, modifier) => format!("{change} {modifier}"),
            (Term::Percentage, modifier) => format!("{change} {modifier} ({amount}%)"),
            (Term::Factor, modifier) => {
                format!("{change} {modifier} (×{})", amount.trim_start_matches('+'))
            }
            (Term::Limit, _) => format!("{change} range and rounding"),
        };
        text.extend(self.holder_name.as_ref().map(|holder| format!(" of {holder}")));
        text.extend(self.source.as_ref().map(|source| format!(", from {source}")));
        text.extend(
            self.ticks_left.map(|ticks| format!(", {ticks} {} left", plural(ticks, "tick"))),
        );
        f.write_str(&printable(&text))
    }
}
