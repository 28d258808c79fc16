//! The checker. Each file adds the methods for one part of the language.

mod aggregate;
mod annotation;
mod build;
mod call;
mod cancellation;
mod coerce;
mod declare;
mod defaults;
mod define;
mod env;
mod event;
mod exact;
mod expr;
mod fields;
mod formula;
mod globe;
mod habits;
mod hidden;
mod join;
mod memory;
mod migration;
mod modifier;
mod mods;
mod name;
mod operator;
mod order;
mod payments;
mod reach;
mod reaction;
mod record;
mod selection;
mod silvertree;
mod spawn;
mod stat;
mod stat_terms;
mod stmt;
mod stores;
mod tolerance;
mod unknown;
mod visibility;

pub use formula::{check_formula, check_signatures};
pub(crate) use globe::function_names as globe_functions;

use std::collections::BTreeSet;
use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::ast::{Allow, Decl};
use ordain_syntax::{Diagnostic, Report, Reporter, Source, Span, parse_file, parse_script};

use self::define::{Definition, EffectSource, Lazy};
use self::env::Env;
use self::reach::Lines;
use self::record::Recorder;
use crate::index::Index;
use crate::lints::{self, Allowed};
use crate::program::Names;
use crate::tree::{Effect, Extern, Function};
use crate::{Checked, HostInputs, KeyMention, KindId, Limits, Package, Program, Schema};

/// Checks the rules files of a game, in this order.
pub fn check_game(files: &[Source], limits: Limits) -> Checked<Program> {
    let game = Package { name: "".into(), files: 0..files.len() as u32, sees: [0].into() };
    check_packages(files, &[game], limits)
}

/// Checks a game and its mods.
pub fn check_packages(files: &[Source], packages: &[Package], limits: Limits) -> Checked<Program> {
    if let Some(refusal) = too_large(files, &limits) {
        return refusal;
    }
    let (mut checker, decls) = parse_packages(files, packages, limits);
    let (decls, overrides) = checker.merge(decls);
    let program = checker.game(&decls, files, overrides);
    checker.finish(program)
}

/// Checks a game for an editor. With a `cursor`, the statements of other declarations are passed
/// over, so that only the names near it are indexed and the diagnostics are not to be shown.
pub fn survey(
    files: &[Source],
    packages: &[Package],
    limits: Limits,
    cursor: Option<Span>,
) -> (Index, Vec<Diagnostic>) {
    if let Some(refusal) = too_large::<()>(files, &limits) {
        return (Index::default(), refusal.diagnostics);
    }
    let (mut checker, mut decls) = parse_packages(files, packages, limits);
    if let Some(cursor) = cursor {
        record::keep_only_near(cursor, &mut decls);
    }
    checker.recorder = Some(Recorder::new(&decls, cursor));
    let (decls, overrides) = checker.merge(decls);
    checker.game(&decls, files, overrides);
    let index = checker.take_index(&decls, Reporter::new(files.to_vec()));
    (index, checker.finish::<()>(None).diagnostics)
}

fn parse_packages<'a>(
    files: &[Source],
    packages: &[Package],
    limits: Limits,
) -> (Checker<'a>, Vec<Decl>) {
    let mut reporter = Reporter::new(files.to_vec());
    let (mut decls, mut allows): (Vec<Decl>, Vec<Allow>) = Default::default();
    for file in 0..files.len() as u32 {
        let parsed = parse_file(file, limits.nesting, &mut reporter);
        decls.extend(parsed.tree);
        allows.extend(parsed.allows);
    }
    let mut checker = Checker::new(reporter, limits, allows);
    checker.packages = packages.into();
    checker.bytes = files.iter().map(memory::of_syntax).sum();
    (checker, decls)
}

/// Checks a file of bare statements against a game.
pub fn check_script(program: &Program, file: &Source, host: &HostInputs) -> Checked<Effect> {
    if let Some(refusal) = too_large(std::slice::from_ref(file), &program.limits) {
        return refusal;
    }
    let mut reporter = Reporter::new(vec![file.clone()]);
    let parsed = parse_script(0, program.limits.nesting, &mut reporter);
    let mut checker = Checker::beside(program, reporter, parsed.allows);
    checker.host = Some(host);
    let script = checker.script(&parsed.tree, host.inputs.clone());
    lints::run(
        &mut checker.lint_context(),
        lints::Trees { roots: &[&script], ..Default::default() },
    );
    checker.finish(Some(script))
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

/// "1 argument" or "2 arguments".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, for a hint.
fn first_few<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let mut names = names.into_iter();
    let mut listed: Vec<_> = names.by_ref().take(MOST_LISTED).collect();
    listed.extend(names.next().map(|_| "…"));
    listed.join(", ")
}

struct Checker<'a> {
    reporter: Reporter,
    limits: Limits,
    allowed: Allowed,
    schema: Arc<Schema>,
    /// Whether the schema was declared without a mistake.
    schema_is_sound: bool,
    names: Arc<Names>,
    /// Empty where every declaration can be used, as in a script.
    packages: Vec<Package>,
    /// The one whose text is being checked.
    package: usize,
    lines: Lines<'a>,
    functions: Vec<Lazy<Definition<'a>, Function>>,
    effects: Vec<Lazy<EffectSource<'a>, Effect>>,
    externs: Vec<Arc<Extern>>,
    /// The declarations that are being checked, each because the one before uses it.
    in_progress: Vec<EcoString>,
    /// The expressions and statements that are being checked, in all of those together.
    levels: usize,
    /// An estimate of the memory that checking has taken.
    bytes: u64,
    env: Env,
    /// The inputs, if this is a formula from the host.
    host: Option<&'a HostInputs>,
    /// The constants and enums, then the functions, that something uses.
    used_things: BTreeSet<EcoString>,
    used_callables: BTreeSet<EcoString>,
    unused_lets: Vec<(EcoString, Span)>,
    key_mentions: Vec<KeyMention>,
    spawned_keys: Vec<(KindId, Option<EcoString>)>,
    /// Kept only for an editor.
    recorder: Option<Recorder>,
}

impl Checker<'_> {
    fn new(mut reporter: Reporter, limits: Limits, allows: Vec<Allow>) -> Self {
        Self {
            allowed: Allowed::new(allows, &mut reporter),
            reporter,
            limits,
            schema: Arc::default(),
            schema_is_sound: true,
            names: Arc::default(),
            packages: Vec::new(),
            package: 0,
            lines: Lines::default(),
            functions: Vec::new(),
            effects: Vec::new(),
            externs: Vec::new(),
            in_progress: Vec::new(),
            levels: 0,
            bytes: 0,
            env: Env::default(),
            host: None,
            used_things: BTreeSet::new(),
            used_callables: BTreeSet::new(),
            unused_lets: Vec::new(),
            key_mentions: Vec::new(),
            spawned_keys: Vec::new(),
            recorder: None,
        }
    }

    /// A checker for text that may use a finished program.
    fn beside(program: &Program, reporter: Reporter, allows: Vec<Allow>) -> Self {
        Self {
            schema: program.schema.clone(),
            names: program.names.clone(),
            functions: program.functions.iter().cloned().map(Lazy::Done).collect(),
            effects: program.effects.iter().cloned().map(Lazy::Done).collect(),
            externs: program.externs.clone(),
            ..Self::new(reporter, program.limits, allows)
        }
    }

    fn error(&mut self, span: Span, code: &'static str, message: impl Into<String>) -> Report<'_> {
        self.reporter.error(span, code, message)
    }

    fn lint_context(&mut self) -> lints::Context<'_> {
        lints::Context {
            reporter: &mut self.reporter,
            allowed: &self.allowed,
            schema: &self.schema,
        }
    }

    fn finish<T>(mut self, tree: Option<T>) -> Checked<T> {
        let sound = self.reporter.errors() == 0;
        // A statement that could not be read may hold the only use.
        for (name, span) in std::mem::take(&mut self.unused_lets).into_iter().filter(|_| sound) {
            lints::unused(&mut self.lint_context(), "variable", &name, span);
        }
        self.key_mentions.retain(|mention| !self.allowed.covers(lints::UNKNOWN_KEY, mention.span));
        Checked {
            tree: tree.filter(|_| sound),
            diagnostics: self.reporter.finish(),
            key_mentions: self.key_mentions,
            spawned_keys: self.spawned_keys,
            schema: self.schema_is_sound.then_some(self.schema),
        }
    }
}
