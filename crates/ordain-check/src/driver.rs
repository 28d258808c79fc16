//! Runs the passes in order, for a game, a script or a formula.
//!
//! | Pass | Takes | Gives |
//! |---|---|---|
//! | `merge` | The declarations of all packages | One list of declarations, with the changes of mods applied |
//! | `declare` | That list | The schema and the names, and the bodies that wait to be checked |
//! | `modifiers` | The bodies of modifiers | Their lines, by the stats that they change |
//! | `bodies` | The bodies and the lines | The typed tree |
//! | `order` | The rules | The order in which they run |
//! | `lints` | The typed tree | Warnings |

use std::sync::Arc;

use ordain_syntax::ast::{Decl, Parsed};
use ordain_syntax::{Diagnostic, Reporter, Source, Span, parse_file, parse_formula, parse_script};

use crate::bodies::{BodyChecker, FormulaChecker};
use crate::build::FiredPayments;
use crate::index::{self, Index, Recorder};
use crate::merge::{self, Merged};
use crate::modifiers::{self, Lines};
use crate::names::Symbols;
use crate::session::Session;
use crate::tree::{Effect, Expr, Function};
use crate::{
    Checked, Conventions, HostInputs, ItemTables, Limits, Package, Program, Schema, declare, lints,
    memory, order,
};

/// Each check of a game follows a payment through one more `fire`. This bounds the time that they take.
const MOST_RERUNS: usize = 8;

/// Checks the rules files of a game without mods. The files are loaded in the order given.
pub fn check_game(files: &[Source], limits: Limits) -> Checked<Program> {
    let game = Package { name: "".into(), files: 0..files.len() as u32, sees: [0].into() };
    check_packages(files, &[game], &(), limits)
}

/// Checks a game and its mods.
pub fn check_packages(
    files: &[Source],
    packages: &[Package],
    tables: &dyn ItemTables,
    limits: Limits,
) -> Checked<Program> {
    if let Some(refusal) = too_large(files, &limits) {
        return refusal;
    }
    let (mut fired, mut reruns) = (FiredPayments::default(), 0);
    loop {
        let (mut session, decls) = parse_files(files, limits);
        session.fired = fired;
        let mut symbols = Symbols { packages: packages.into(), ..Symbols::default() };
        let (program, schema) = run_passes(&mut session, &mut symbols, tables, decls);
        match session.fired.widened_by(&program) {
            Some(wider) if session.is_sound() && reruns < MOST_RERUNS => fired = wider,
            _ => return session.finish(program, schema),
        }
        reruns += 1;
    }
}

/// Checks a game and builds the index of names for an editor. With a `cursor`, the statements of
/// all other declarations are skipped, so the index is partial and the diagnostics must not be
/// shown.
pub fn survey(
    files: &[Source],
    packages: &[Package],
    tables: &dyn ItemTables,
    limits: Limits,
    cursor: Option<Span>,
) -> (Index, Vec<Diagnostic>) {
    if let Some(refusal) = too_large::<()>(files, &limits) {
        return (Index::default(), refusal.diagnostics);
    }
    let (mut session, mut decls) = parse_files(files, limits);
    if let Some(cursor) = cursor {
        index::keep_only_near(cursor, &mut decls);
    }
    session.index = Recorder::new(files, &decls, cursor);
    let mut symbols = Symbols { packages: packages.into(), ..Symbols::default() };
    let (program, schema) = run_passes(&mut session, &mut symbols, tables, decls);
    let index = std::mem::take(&mut session.index).finish(&symbols, &program);
    (index, session.finish((), schema).diagnostics)
}

/// Lists the declarations of a checked game as they are written, in load order, without their types.
pub fn declarations(program: &Program) -> Vec<index::Declaration> {
    let (_, decls) = parse_files(&program.files, program.limits);
    Recorder::new(&program.files, &decls, None).into_declarations()
}

/// Checks the signatures of a host's functions. Every declaration but an `extern fn` is ignored.
pub fn check_signatures(
    files: &[Source],
    conventions: Conventions,
    limits: Limits,
) -> Checked<Program> {
    let (mut session, mut decls) = parse_files(files, limits);
    decls.retain(|decl| matches!(decl, Decl::Extern { .. }));
    let mut symbols = Symbols { has_any_type: conventions.is_dynamic(), ..Symbols::default() };
    let (program, schema) = run_passes(&mut session, &mut symbols, &(), decls);
    session.finish(program, schema)
}

/// Runs all passes. Returns the program, which is incomplete if there were errors, and its schema,
/// which is `None` if the errors are in the schema itself.
fn run_passes(
    session: &mut Session,
    symbols: &mut Symbols,
    tables: &dyn ItemTables,
    decls: Vec<Decl>,
) -> (Program, Option<Arc<Schema>>) {
    let Merged { decls, overrides, supers } = merge::merge(session, symbols, decls);
    let declarations = declare::declare(session, symbols, tables, &decls, &supers);
    let lines = modifiers::trace(session, symbols, &declarations);

    let mut bodies = BodyChecker::of_game(session, symbols, &declarations, &lines);
    bodies.complete_schema(&declarations);
    let is_schema_sound = bodies.session.is_sound();
    let mut program = bodies.program(&declarations, overrides);
    if bodies.session.index.is_recording() {
        bodies.note_modifiers(&decls);
    }

    program.rules = order::sort(session, symbols, &declarations.rules, program.rules);
    lints::run_on_game(&mut session.lint_context(&program.schema), &program);
    if session.is_sound() {
        lints::unused_declarations(session, &decls, &program);
    }
    let schema = is_schema_sound.then(|| program.schema.clone());
    (program, schema)
}

fn parse_files(files: &[Source], limits: Limits) -> (Session, Vec<Decl>) {
    let mut reporter = Reporter::new(files.to_vec());
    let (mut decls, mut allows) = (Vec::new(), Vec::new());
    for file in 0..files.len() as u32 {
        let parsed = parse_file(file, limits.nesting, &mut reporter);
        decls.extend(parsed.tree);
        allows.extend(parsed.allows);
    }
    (Session::new(reporter, limits, allows), decls)
}

/// Checks a script, which is a file of statements with no declarations, against a game.
pub fn check_script(program: &Program, file: &Source, host: &HostInputs) -> Checked<Effect> {
    let parse = |nesting, reporter: &mut Reporter| parse_script(0, nesting, reporter);
    check_beside(program, file, host, parse, |checker, body| {
        let script = checker.script(body, host.inputs.clone());
        let trees = lints::Trees { roots: &[&script], ..Default::default() };
        lints::run(&mut checker.session.lint_context(&program.schema), trees);
        script
    })
}

/// Checks one expression of the rules language against a game. The inputs become its parameters.
pub fn check_formula(program: &Program, file: &Source, host: &HostInputs) -> Checked<Function> {
    let parse = |nesting, reporter: &mut Reporter| parse_formula(0, nesting, reporter);
    check_formula_with(program, file, host, parse, |mut checker, tree| checker.expr(tree))
}

/// Checks a formula written in a dialect; see [`check_formula`]. `parse` takes the nesting limit
/// and parses the reporter's file 0, and `lower` turns its result into the typed tree.
pub fn check_formula_with<T>(
    program: &Program,
    file: &Source,
    host: &HostInputs,
    parse: impl FnOnce(u32, &mut Reporter) -> Parsed<T>,
    lower: impl FnOnce(FormulaChecker, &T) -> Expr,
) -> Checked<Function> {
    check_beside(program, file, host, parse, |checker, tree| {
        let formula = checker.formula(host, |checker| lower(checker, tree));
        let trees = lints::Trees { functions: &[&formula], ..Default::default() };
        lints::run(&mut checker.session.lint_context(&program.schema), trees);
        formula
    })
}

/// Parses and checks a script or a formula against an already checked program. Such text declares
/// nothing, so only the `bodies` pass runs.
fn check_beside<S, T>(
    program: &Program,
    file: &Source,
    host: &HostInputs,
    parse: impl FnOnce(u32, &mut Reporter) -> Parsed<S>,
    check: impl FnOnce(&mut BodyChecker, &S) -> T,
) -> Checked<T> {
    if let Some(refusal) = too_large(std::slice::from_ref(file), &program.limits) {
        return refusal;
    }
    let mut reporter = Reporter::new(vec![file.clone()]);
    let parsed = parse(program.limits.nesting, &mut reporter);
    let mut session = Session::new(reporter, program.limits, parsed.allows);
    session.fired = FiredPayments::of(program);
    let (mut symbols, lines) = (Symbols::of_program(program), Lines::default());
    let mut checker = BodyChecker::beside(&mut session, &mut symbols, program, &lines, host);
    let checked = check(&mut checker, &parsed.tree);
    session.finish(checked, Some(program.schema.clone()))
}

fn too_large<T>(files: &[Source], limits: &Limits) -> Option<Checked<T>> {
    let error = too_long(files, limits).or_else(|| memory::refusal(files, limits))?;
    Some(Checked {
        tree: None,
        diagnostics: vec![error],
        key_mentions: Vec::new(),
        spawned_keys: Vec::new(),
        schema: None,
    })
}

fn too_long(files: &[Source], limits: &Limits) -> Option<Diagnostic> {
    let mut bytes = 0;
    let file = files.iter().find(|file| {
        bytes += file.text().len() as u64;
        bytes > limits.source
    })?;
    let message = format!("the rules are larger than {} bytes", limits.source);
    Some(Diagnostic::error("limit", message).in_file(file.name()).with_hint(
        "move tables of values into data files, or raise `source` under [limits] in ordain.toml",
    ))
}
