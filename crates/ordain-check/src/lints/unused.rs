//! Declarations and variables that nothing uses.

use ordain_syntax::Span;
use ordain_syntax::ast::Decl;

use super::{Context, UNUSED};
use crate::Program;
use crate::session::Session;

pub fn unused(context: &mut Context, what: &str, name: &str, span: Span) {
    if !name.starts_with('_') {
        context.warn(span, UNUSED, format!("the {what} `{name}` is never used"), |report| {
            report.hint("remove it");
        });
    }
}

/// Warns of unused constants, enums and functions. Fields, globals, kinds and effects are exempt,
/// as the host may use them. So is anything that an overridden or disabled declaration may have
/// used.
pub fn unused_declarations(session: &mut Session, decls: &[Decl], program: &Program) {
    let replacements = program.overrides.iter().filter(|change| change.verb != "extends");
    let last_to_replace = replacements.map(|change| change.package).max();
    let first_file = last_to_replace.map_or(0, |package| program.packages[package].files.start);
    for decl in decls {
        let usage = &session.usage;
        let (what, name, used) = match decl {
            Decl::Const { name, .. } => ("constant", name, &usage.things),
            Decl::Enum { name, .. } => ("enum", name, &usage.things),
            Decl::Fn { name, .. } | Decl::Extern { name, .. } => {
                ("function", name, &usage.callables)
            }
            Decl::Global(_)
            | Decl::Kind(_)
            | Decl::Setup { .. }
            | Decl::Migrate { .. }
            | Decl::Rule(_)
            | Decl::Effect { .. }
            | Decl::Modifier(_)
            | Decl::Reaction(_)
            | Decl::Event(_)
            | Decl::Test(_)
            | Decl::Extend(_)
            | Decl::Override(..)
            | Decl::Item(_)
            | Decl::Action(_)
            | Decl::Disable { .. }
            | Decl::Broken(_) => continue,
        };
        if !used.contains(&name.text) && name.span.file >= first_file {
            unused(&mut session.lint_context(&program.schema), what, &name.text, name.span);
        }
    }
}
