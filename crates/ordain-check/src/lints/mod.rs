//! Warnings for what is legal but probably wrong, one file for each.

mod chance;
mod races;
mod rounding;
mod sharing;

use ordain_syntax::ast::Allow;
use ordain_syntax::{Report, Reporter, Span};

use crate::tree::{Effect, Expr, Function, StmtKind};
use crate::{FieldId, KindId, Map, Schema};

const CHECK_THEN_ACT: &str = "check-then-act";
const CONFLICTING_WRITES: &str = "conflicting-writes";
const LOST_TO_ROUNDING: &str = "lost-to-rounding";
const CHANCE_FRACTION: &str = "chance-fraction";
const MISSING_KEY: &str = "missing-key";
const UNUSED: &str = "unused";
pub const UNKNOWN_KEY: &str = "unknown-key";

const CODES: [&str; 7] = [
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

/// Runs the lints that read typed trees. `roots` run by themselves, `called` are effects.
pub fn run(context: &mut Context, roots: &[&Effect], called: &[&Effect], functions: &[&Function]) {
    for stmt in roots.iter().chain(called).flat_map(|effect| &effect.body) {
        stmt.walk(&mut |stmt| {
            stmt.exprs().into_iter().for_each(|expr| chance::check(context, expr));
            if let StmtKind::Assign(assign) = &stmt.kind {
                rounding::check_growth(context, assign, stmt.span);
            }
        });
    }
    functions.iter().for_each(|function| chance::check(context, &function.body));
    races::check(context, roots, called);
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
