//! Warnings that need no tree walk of their own, as other passes find their causes.

use ecow::EcoString;
use ordain_builtins::table::paper;
use ordain_builtins::{Arith, display_number};
use ordain_syntax::Span;

use super::{
    CONFLICT, Context, FEEDBACK, MISSING_KEY, PERCENT_OF_ITSELF, SELF_COMPARISON, WEIGHTLESS,
};
use crate::tree::{Event, EventOption, Expr, ExprKind};
use crate::{FieldId, KindId, Override};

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

/// Warns that two packages override or disable the same declaration. `first` and `second` are the
/// packages' names.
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

/// Warns of a name in an event's title or option that is one of its `let`s, but means something else.
pub fn hidden_let(context: &mut Context, name: &str, span: Span, declared: Span) {
    let message = format!("here `{name}` is the field or the declaration, not the event's `let`");
    context.warn(span, super::HIDDEN_LET, message, |report| {
        report.related(declared, "the `let` is here");
        report.hint("to use the `let`, give it a name of its own");
    });
}

/// Warns of `at == at`, where one side was meant to be a field of an outer entity.
pub fn self_comparison(context: &mut Context, [a, b]: [&Expr; 2], span: Span) {
    if matches!(a.kind, ExprKind::Field(..)) && a.is_same_path(b) {
        let message = "this compares a field with itself".into();
        context.warn(span, SELF_COMPARISON, message, |report| {
            report.hint(
                "a bare name belongs to the innermost entity that has it; name the outer one with \
                 `as me`, and write `me.field`",
            );
        });
    }
}

/// Warns of `men -= men * 10%`, in which the whole product is the percentage.
pub fn percent_of_itself(context: &mut Context, target: &Expr, percent: &Expr) {
    let product = percent.args_of(&paper::EXACT).map_or(percent, |args| &args[0]);
    if let ExprKind::Arith(Arith::Mul, pair) = &product.kind
        && let Some(share) = pair[1].number().filter(|_| pair[0].is_same_path(target))
    {
        let message =
            "`%` applies to this whole product, and the result is a share of the field".into();
        context.warn(percent.span, PERCENT_OF_ITSELF, message, |report| {
            report.hint(format!("write just `{}%`", display_number(share)));
        });
    }
}
