//! Explanations: trees that show how a formula got its value.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Meter, display_number};
use ordain_check::Type;
use ordain_check::tree::Mark;
use ordain_syntax::{Diagnostic, Source, printable, with_stack};
use ordain_world::State;

use super::trace::{Part, Site};
use super::{Code, Cx};
use super::{Library, StatLine};
use crate::value::Value;

/// An explanation omits the value of an inner part that has more than about this many elements.
const LARGEST_PART: u64 = 400;
/// The most characters of a part's text, and of its value, that a displayed line shows.
const WIDEST_TEXT: usize = 100;
const WIDEST_VALUE: usize = 60;

/// A part of a formula with its value, and the parts that it was computed from.
///
/// It displays as a tree. A very large one is cut, and says how much is [omitted](Self::omitted).
#[derive(Clone, Debug)]
pub struct Explanation {
    file: Source,
    range: Range<usize>,
    role: Role,
    value: Option<Value>,
    shown: Option<String>,
    holds: Option<bool>,
    fault: Option<Diagnostic>,
    parts: Vec<Explanation>,
    omitted: usize,
    lines: Vec<StatLine>,
}

/// The role of a part within the part that contains it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// An operand, an argument, a condition, or the whole formula.
    Part,
    /// The branch of an `if` that was chosen.
    Taken,
    /// The branch of an `if` that was not chosen, and so did not run.
    NotTaken,
    /// A condition after the one that decided an `and` or an `or`. Its value is still shown, unless
    /// computing it faults.
    NotNeeded,
    /// One element of a list or set. Its value is the element, and its parts are what was computed
    /// for that element.
    Element,
}

impl Role {
    /// Returns the name used in JSON: `part`, `taken`, `not-taken`, `not-needed` or `element`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Part => "part",
            Self::Taken => "taken",
            Self::NotTaken => "not-taken",
            Self::NotNeeded => "not-needed",
            Self::Element => "element",
        }
    }
}

impl Explanation {
    /// Returns the source text of this part.
    pub fn text(&self) -> &str {
        &self.file.text()[self.range.clone()]
    }

    /// Returns the source that this part is written in, and its byte range there.
    pub fn place(&self) -> (&Source, Range<usize>) {
        (&self.file, self.range.clone())
    }

    /// Returns the role of this part within the part that contains it.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Returns the value of this part. `None` if the part did not run, faulted, or is an inner part
    /// with a very large value.
    pub fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }

    /// Returns whether this condition holds. `None` if the part is no condition or has no value.
    pub fn holds(&self) -> Option<bool> {
        self.holds
    }

    /// Returns the fault that this part ended in, which points at the innermost part that faulted.
    pub fn fault(&self) -> Option<&Diagnostic> {
        self.fault.as_ref()
    }

    /// Returns the parts that this part was computed from. Literal numbers and texts are left out,
    /// unless they are branches of an `if`.
    pub fn parts(&self) -> &[Explanation] {
        &self.parts
    }

    /// Returns how many parts or elements were left out to limit the size of the explanation.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// Returns a stat's base and what each modifier does to it. The lines' changes, added in order,
    /// are exactly the stat's value. Empty if this part is not a stat.
    pub fn lines(&self) -> &[StatLine] {
        &self.lines
    }

    /// Runs traced code. A fault is part of the explanation; only a limit is an error.
    pub(crate) fn of_run(
        cx: &mut Cx,
        code: &Code,
        export: impl FnOnce(&mut Cx, &Datum) -> Result<Value, Cause>,
    ) -> Result<Self, Cause> {
        let value = code.datum(cx).map_err(|failed| cx.cause(failed));
        let (value, fault) = match value.and_then(|value| export(cx, &value)) {
            Ok(value) => (Some(value), None),
            Err(limit @ Cause::Limit(_)) => return Err(limit),
            Err(cause) => (None, Some(Diagnostic::error("fault", cause.to_string()))),
        };
        let trace = &mut cx.scratch.trace;
        let root = trace.root.take().ok_or(Cause::BadArgument("there is nothing to explain"))?;
        let site = trace.blamed.take().unwrap_or_else(|| root.site.clone());
        let fault = fault.map(|fault| fault.at(&site.file, site.span.range()));
        let whole = Self::of(cx, root, fault.as_ref());
        Ok(Self { value, fault, ..whole })
    }

    pub(crate) fn of(
        cx: &Cx,
        Part { site, role, outcome, mut parts, omitted, .. }: Part,
        fault: Option<&Diagnostic>,
    ) -> Self {
        let keys = Self::of_keys(cx, &site, &mut parts);
        // A stat that has a value is shown as its lines, directly under the part that reads it.
        let stat = parts
            .pop_if(|part| matches!((part.site.mark, &part.outcome), (Mark::Stat(_), Some(Ok(_)))));
        let lines = stat.map_or(Vec::new(), |stat| super::stat_lines::lines(cx, stat));
        // The checker may duplicate an expression, so keep only one part for each source span.
        let mut seen = BTreeSet::new();
        parts.retain(|Part { site, role, .. }| match role {
            Role::Element => true,
            Role::Part if site.mark == Mark::Literal => false,
            _ => seen.insert((site.file.name().to_owned(), site.span)),
        });
        let datum = outcome.as_ref().and_then(|outcome| outcome.as_ref().ok());
        let holds = datum
            .filter(|_| site.ty == Type::Bool && role != Role::Element)
            .map(|truth| truth.word() == 1);
        let value = match (holds, datum) {
            (Some(holds), _) if site.mark == Mark::Truth => Some(Value::Number(holds.into())),
            (_, Some(datum)) => small_value(cx, datum, &site.ty),
            _ => None,
        };
        let shown =
            datum.filter(|_| site.mark != Mark::Literal).map(|datum| match (&value, datum) {
                (_, Datum::Object(object))
                    if let ordain_builtins::Object::Assignment(name, _) = &**object =>
                {
                    format!("an assignment to {name}")
                }
                (Some(value), _) => show(cx.library, cx.state, value, site.ty.is_untyped()),
                (None, Datum::List(items)) if !matches!(site.ty, Type::Record(_)) => {
                    format!("a list of {}", items.len())
                }
                (None, Datum::Text(text)) => {
                    format!("\"{}", &text[..text.floor_char_boundary(4 * WIDEST_VALUE)])
                }
                (None, _) => "an object".into(),
            });
        Self {
            parts: parts
                .into_iter()
                .filter(|_| site.mark != Mark::Literal)
                .map(|part| with_stack(|| Self::of(cx, part, fault)))
                .chain(keys)
                .collect(),
            fault: fault.filter(|_| matches!(outcome, Some(Err(_)))).cloned(),
            file: site.file.clone(),
            range: site.span.range(),
            role,
            value,
            shown,
            holds,
            omitted,
            lines,
        }
    }

    /// Takes the readings of a keyed stat from the parts of the list of all its values, and returns
    /// an element for each key.
    fn of_keys(cx: &Cx, site: &Arc<Site>, parts: &mut Vec<Part>) -> Vec<Self> {
        let key_of = |part: &Part| match (part.site.mark, &part.outcome, &site.ty) {
            (Mark::Stat(field), Some(Ok(_)), Type::List(_)) => {
                Some(cx.state.schema()[field].name.split_once('.')?.1)
            }
            _ => None,
        };
        let read_as =
            |ty| Arc::new(Site { file: site.file.clone(), span: site.span, ty, mark: Mark::Value });
        let stats = parts.extract_if(.., |part| key_of(part).is_some());
        let elements = stats.filter_map(|stat| {
            let key = Datum::Text(key_of(&stat)?.into());
            let value = Part::around(read_as(Type::Number), Role::Part, stat.outcome.clone(), stat);
            Some(Part::around(read_as(Type::Text), Role::Element, Some(Ok(key)), value))
        });
        elements.map(|element| Self::of(cx, element, None)).collect()
    }

    /// Visits the lines of every stat in this explanation.
    pub(crate) fn each_line(&mut self, visit: &mut impl FnMut(&mut StatLine)) {
        self.lines.iter_mut().for_each(&mut *visit);
        let of_lines = self.lines.iter_mut().flat_map(|line| &mut line.parts);
        self.parts.iter_mut().chain(of_lines).for_each(|part| with_stack(|| part.each_line(visit)));
    }

    fn line(&self) -> String {
        let text = cut(&self.text().split_whitespace().collect::<Vec<_>>().join(" "), WIDEST_TEXT);
        let shown = self.shown.as_ref().map(|shown| cut(shown, WIDEST_VALUE));
        let line = match (self.holds, shown, &self.fault) {
            (_, Some(element), _) if self.role == Role::Element => format!("for {element}"),
            (Some(holds), Some(value), _) => {
                format!("{} {text} → {value}", if holds { "✓" } else { "✗" })
            }
            (_, Some(value), _) => format!("{text} → {value}"),
            (.., Some(_)) if self.has_faulty_part() => format!("{text}: fault"),
            (.., Some(fault)) => format!("{text}: {}", printable(fault.message())),
            _ => text,
        };
        match self.role {
            Role::Part | Role::Element => line,
            role => format!("{line}  ({})", role.name().replace('-', " ")),
        }
    }

    fn has_faulty_part(&self) -> bool {
        self.parts.iter().any(|part| part.fault.is_some() || part.has_faulty_part())
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        f.write_str(&self.line())?;
        write_below(f, indent, &self.parts, &self.lines, self.omitted)
    }
}

fn write_below(
    f: &mut fmt::Formatter<'_>,
    indent: &str,
    parts: &[Explanation],
    lines: &[StatLine],
    omitted: usize,
) -> fmt::Result {
    let mut left = parts.len() + lines.len() + usize::from(omitted > 0);
    let mut branch = |f: &mut fmt::Formatter<'_>| {
        left -= 1;
        write!(f, "\n{indent}{}", if left == 0 { "└─ " } else { "├─ " })?;
        Ok(format!("{indent}{}", if left == 0 { "   " } else { "│  " }))
    };
    for part in parts {
        branch(f).and_then(|indent| with_stack(|| part.write(f, &indent)))?;
    }
    for line in lines {
        let indent = branch(f)?;
        write!(f, "{line}").and_then(|()| write_below(f, &indent, &line.parts, &[], 0))?;
    }
    if omitted > 0 { branch(f).and_then(|_| write!(f, "and {omitted} more")) } else { Ok(()) }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, "")
    }
}

fn small_value(cx: &Cx, datum: &Datum, ty: &Type) -> Option<Value> {
    let mut meter = Meter::new(LARGEST_PART * Meter::ELEMENT, LARGEST_PART * Meter::ELEMENT);
    match datum {
        Datum::List(items) if items.len() as u64 > LARGEST_PART => None,
        _ if ty.is_untyped() => cx.objects.export(datum, &mut meter).ok(),
        _ => meter.scan(datum).ok().map(|_| cx.library.export(cx.state, datum, ty)),
    }
}

pub(crate) fn show(library: &Library, state: &State, value: &Value, is_untyped: bool) -> String {
    let inner = |value| show(library, state, value, is_untyped);
    match value {
        Value::None => if is_untyped { "null" } else { "none" }.into(),
        Value::Number(number) => display_number(*number),
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) => format!("\"{text}\""),
        Value::Entity(entity) => {
            let found = library
                .kind_of(*entity)
                .and_then(|kind| Some((kind, library.slot(state, kind, *entity)?)));
            found.map_or("none".into(), |(kind, slot)| state.describe(kind, slot))
        }
        Value::List(items) => {
            format!("[{}]", items.iter().map(inner).collect::<Vec<_>>().join(", "))
        }
        Value::Object(parts) => {
            let parts: Vec<_> =
                parts.iter().map(|(name, part)| format!("{name}: {}", inner(part))).collect();
            format!("{{{}}}", parts.join(", "))
        }
    }
}

/// Makes `text` safe for a terminal, and truncates it with "…" after `most` characters.
fn cut(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into(),
    }
}
