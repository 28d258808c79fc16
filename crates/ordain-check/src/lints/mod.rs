//! Warnings for what is legal but probably wrong.

mod allowed;
mod chance;
mod noticed;
mod races;
mod rounding;
mod sharing;
mod unused;

pub use allowed::Allowed;
pub use noticed::{
    conflict, feedback, hidden_let, missing_key, percent_of_itself, self_comparison,
};
pub use unused::{unused, unused_declarations};

use std::sync::Arc;

use ordain_syntax::{Report, Reporter, Span};

use crate::tree::{Effect, Function, StmtKind};
use crate::{KindId, Program, Schema, Type};

const CHECK_THEN_ACT: &str = "check-then-act";
const CONFLICTING_WRITES: &str = "conflicting-writes";
const LOST_TO_ROUNDING: &str = "lost-to-rounding";
const CHANCE_FRACTION: &str = "chance-fraction";
const MISSING_KEY: &str = "missing-key";
const WEIGHTLESS: &str = "weightless-options";
const FEEDBACK: &str = "modifier-feedback";
const CONFLICT: &str = "mod-conflict";
const HIDDEN_LET: &str = "hidden-let";
const SELF_COMPARISON: &str = "self-comparison";
const PERCENT_OF_ITSELF: &str = "percent-of-itself";
const UNUSED: &str = "unused";
pub const UNKNOWN_KEY: &str = "unknown-key";

const CODES: [&str; 13] = [
    SELF_COMPARISON,
    PERCENT_OF_ITSELF,
    HIDDEN_LET,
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

pub struct Context<'a> {
    pub reporter: &'a mut Reporter,
    pub allowed: &'a Allowed,
    pub schema: &'a Schema,
}

impl Context<'_> {
    /// Reports a warning, unless an `# allow` comment silences it at `span`. `advise` adds the
    /// hints.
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
    /// The entry points that the engine runs, such as rules, setups and tests.
    pub roots: &'a [&'a Effect],
    pub called: &'a [&'a Effect],
    /// The reactions, which the engine runs for many entities at once. The entity is the first
    /// parameter.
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

/// Runs the typed-tree lints on every body of a game.
pub fn run_on_game(context: &mut Context, program: &Program) {
    let Program { setups, conditions, rules, tests, events, reactions, .. } = program;
    let roots = setups.iter().chain(conditions).chain(rules.iter().map(|rule| &rule.effect));
    let roots = roots
        .chain(program.migrations.iter().map(|migration| &migration.effect))
        .chain(tests.iter().map(|test| &test.effect))
        .chain(events.iter().flat_map(|event| &event.roll));
    // An event behaves as if it ran for one entity at a time, so its entities cannot race.
    let bodies = events
        .iter()
        .flat_map(|event| event.options.iter().map(|option| &option.body).chain([&event.body]));
    let mut roots: Vec<_> = roots.chain(bodies).map(Arc::as_ref).collect();
    let mut crowded = Vec::new();
    for effect in reactions.iter().map(|reaction| &*reaction.effect) {
        let is_alone = effect.header.params[0].1 == Type::Entity(KindId::GLOBALS);
        if is_alone { roots.push(effect) } else { crowded.push(effect) }
    }
    let called: Vec<_> = program.effects.iter().map(Arc::as_ref).collect();
    let functions: Vec<_> = program.functions.iter().map(Arc::as_ref).collect();
    run(
        context,
        Trees { roots: &roots, called: &called, crowded: &crowded, functions: &functions },
    );
    events.iter().for_each(|event| noticed::weightless(context, event));
}
