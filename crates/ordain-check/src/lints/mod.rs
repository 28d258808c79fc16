//! Warnings for what is legal but probably wrong, one file for each.

mod chance;
mod races;
mod rounding;
mod sharing;

use ecow::EcoString;
use ordain_syntax::ast::Allow;
use ordain_syntax::{Report, Reporter, Span};

use crate::tree::{Effect, Event, EventOption, Expr, Function, StmtKind};
use crate::{FieldId, KindId, Map, Override, Schema};

const CHECK_THEN_ACT: &str = "check-then-act";
const CONFLICTING_WRITES: &str = "conflicting-writes";
const LOST_TO_ROUNDING: &str = "lost-to-rounding";
const CHANCE_FRACTION: &str = "chance-fraction";
const MISSING_KEY: &str = "missing-key";
const WEIGHTLESS: &str = "weightless-options";
const FEEDBACK: &str = "modifier-feedback";
const CONFLICT: &str = "mod-conflict";
const UNUSED: &str = "unused";
pub const UNKNOWN_KEY: &str = "unknown-key";

const CODES: [&str; 10] = [
    FEEDBACK,
    WEIGHTLESS,
    CONFLICT,
    CHECK_THEN_ACT,
    CONFLICTING_WRITES,
    LOST_TO_ROUNDING,
    CHANCE_FRACTION,
    MISSING_KEY,
    UNUSED,
    UNKNOWN_KEY,
];

/// Where `# allow(code)` comments silence each warning: sorted spans that do not overlap.
pub struct Allowed(Map<&'static str, Vec<Span>>);

impl Allowed {
    pub fn new(mut allows: Vec<Allow>, reporter: &mut Reporter) -> Self {
        allows.sort_by_key(|allow| allow.covers);
        let mut allowed = Map::<_, Vec<Span>>::default();
        for Allow { code, covers } in allows {
            let Some(known) = CODES.into_iter().find(|known| code.text == *known) else {
                reporter
                    .warning(
                        code.span,
                        "unknown-warning",
                        format!("there is no warning `{}` to allow", code.text),
                    )
                    .nearest(&code.text, CODES)
                    .hint(format!("the warnings that can be allowed are {}", CODES.join(", ")));
                continue;
            };
            match allowed.entry(known).or_default() {
                spans
                    if spans
                        .last()
                        .is_none_or(|last| last.file != covers.file || last.end < covers.start) =>
                {
                    spans.push(covers)
                }
                spans => spans
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.end = last.end.max(covers.end)),
            }
        }
        Self(allowed)
    }

    pub fn covers(&self, code: &str, span: Span) -> bool {
        let spans = self.0.get(code).map_or(&[][..], Vec::as_slice);
        let before = spans
            .partition_point(|allowed| (allowed.file, allowed.start) <= (span.file, span.start));
        spans[..before]
            .last()
            .is_some_and(|allowed| allowed.file == span.file && span.start < allowed.end)
    }
}

pub struct Context<'a> {
    pub reporter: &'a mut Reporter,
    pub allowed: &'a Allowed,
    pub schema: &'a Schema,
}

impl Context<'_> {
    /// Warns, unless that is allowed here. `advise` adds the hints.
    fn warn(
        &mut self,
        span: Span,
        code: &'static str,
        message: String,
        advise: impl FnOnce(&mut Report),
    ) {
        if !self.allowed.covers(code, span) {
            let mut report = self.reporter.warning(span, code, message);
            advise(&mut report);
            report.hint(format!("if this is meant, put `# allow({code})` on the line above"));
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Trees<'a> {
    /// What runs by itself.
    pub roots: &'a [&'a Effect],
    pub called: &'a [&'a Effect],
    /// What the engine runs for many entities at once, each its first argument.
    pub crowded: &'a [&'a Effect],
    pub functions: &'a [&'a Function],
}

/// Runs the lints that read typed trees.
pub fn run(context: &mut Context, trees: Trees) {
    let Trees { roots, called, crowded, functions } = trees;
    for stmt in roots.iter().chain(called).chain(crowded).flat_map(|effect| &effect.body) {
        stmt.walk(&mut |stmt| {
            stmt.exprs().into_iter().for_each(|expr| chance::check(context, expr));
            if let StmtKind::Assign(assign) = &stmt.kind {
                rounding::check_growth(context, assign, stmt.span);
            }
        });
    }
    functions.iter().for_each(|function| chance::check(context, &function.body));
    races::check(context, trees);
}

pub fn weightless(context: &mut Context, event: &Event) {
    let is_weightless = |option: &EventOption| {
        option
            .weight
            .as_ref()
            .and_then(|weight| weight.body.number())
            .is_some_and(|weight| weight <= 0.0)
    };
    if !event.options.is_empty() && event.options.iter().all(is_weightless) {
        let header = &event.body.header;
        context.warn(
            header.span,
            WEIGHTLESS,
            format!("every option of {} weighs 0, so none can be drawn", header.title),
            |report| {
                report.hint("give one a weight above 0");
            },
        );
    }
}

/// Warns of a `while` that reads a stat which its own modifier changes.
pub fn feedback(context: &mut Context, span: Span, stat: FieldId) {
    let name = context.schema[stat].name.clone();
    let message =
        format!("this modifier changes `{name}`, so it may switch itself on and off, or never off");
    context.warn(span, FEEDBACK, message, |report| {
        report.hint(format!("test `base({name})`"));
    });
}

/// Warns of two replacements of one declaration, by the packages of these names.
pub fn conflict(
    context: &mut Context,
    [earlier, later]: [&Override; 2],
    [first, second]: [EcoString; 2],
) {
    let message = format!(
        "`{first}` {} {} and `{second}` {} it, so only the latter counts",
        earlier.verb, later.what, later.verb
    );
    context.warn(later.span, CONFLICT, message, |report| {
        report.related(earlier.span, "this is lost");
        report.hint("load the one that should win last");
    });
}

pub fn unused(context: &mut Context, what: &str, name: &str, span: Span) {
    if !name.starts_with('_') {
        context.warn(span, UNUSED, format!("the {what} `{name}` is never used"), |report| {
            report.hint("remove it");
        });
    }
}

/// Warns of a `spawn` that leaves the whole key at its default, which can succeed only once.
pub fn missing_key(context: &mut Context, kind: KindId, given: &[(FieldId, Expr)], span: Span) {
    let (schema, key) = (context.schema, &context.schema[kind].key);
    if let Some(&first) =
        key.first().filter(|_| given.iter().all(|(field, _)| !key.contains(field)))
    {
        let message = format!(
            "this `{}` is given no key, so a second one would be a duplicate",
            schema[kind].name
        );
        context.warn(span, MISSING_KEY, message, |report| {
            report.hint(format!("add `{} = …`", schema[first].name));
        });
    }
}
