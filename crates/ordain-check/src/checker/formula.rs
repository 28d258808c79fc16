//! Formulas from the host, in any dialect, and their inputs.

use ecow::{EcoString, eco_format};
use ordain_syntax::ast::{self, Decl, Name};
use ordain_syntax::{Reporter, Source, Span, parse_file, parse_formula, parse_globe, silvertree};

use super::env::{Env, Role};
use super::{Checker, first_few, too_large};
use crate::host::HostName;
use crate::tree::{Expr, ExprKind, Function, Local};
use crate::{Checked, Dialect, HostInputs, Limits, Program, Type, lints};

/// Checks one expression against a game. The inputs become its parameters.
pub fn check_formula(program: &Program, file: &Source, host: &HostInputs) -> Checked<Function> {
    if let Some(refusal) = too_large(std::slice::from_ref(file), &program.limits) {
        return refusal;
    }
    let (mut reporter, nesting) = (Reporter::new(vec![file.clone()]), program.limits.nesting);
    if host.dialect == Dialect::SilverTree {
        let tree = silvertree::parse(nesting, &mut reporter);
        let checker = Checker::beside(program, reporter, Vec::new());
        return checker.formula(host, |checker| match &tree {
            Some(tree) => checker.silvertree(tree),
            None => Checker::invalid(Span::default()),
        });
    }
    let is_globe = host.dialect == Dialect::Globe;
    let parsed = if is_globe { parse_globe } else { parse_formula }(0, nesting, &mut reporter);
    Checker::beside(program, reporter, parsed.allows).formula(host, |checker| match is_globe {
        true => checker.globe_number(&parsed.tree),
        false => checker.maybe(&parsed.tree),
    })
}

/// Checks the signatures of a host's functions, each an `extern fn`, as a game of nothing else.
pub fn check_signatures(files: &[Source], host: &HostInputs, limits: Limits) -> Checked<Program> {
    let mut reporter = Reporter::new(files.to_vec());
    let decls = (0..files.len() as u32)
        .flat_map(|file| parse_file(file, limits.nesting, &mut reporter).tree);
    let decls: Vec<_> = decls.filter(|decl| matches!(decl, Decl::Extern { .. })).collect();
    let mut checker = Checker { host: Some(host), ..Checker::new(reporter, limits, Vec::new()) };
    let program = checker.game(&decls, files, Vec::new());
    checker.finish(program)
}

/// The text of a name, or of names with dots between them.
fn path(expr: &ast::Expr) -> Option<EcoString> {
    let (mut parts, mut at) = (Vec::new(), expr);
    while let ast::ExprKind::Field(owner, name) = &at.kind {
        parts.push(&name.text);
        at = owner;
    }
    let ast::ExprKind::Name(root) = &at.kind else { return None };
    Some(parts.iter().rev().fold(root.clone(), |path, part| eco_format!("{path}.{part}")))
}

impl<'a> Checker<'a> {
    fn formula(
        mut self,
        host: &'a HostInputs,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> Checked<Function> {
        self.host = Some(host);
        let name = Name { text: "formula".into(), span: Span::default() };
        let env =
            Env { title: "the formula".into(), locals: host.inputs.len() as u32, ..Env::default() };
        let formula = self.within(env, &name, |checker| {
            checker.env.key = host.is_keyed.then(|| checker.env.fresh());
            if let Some((_, ty)) = host.inputs.first().filter(|_| host.has_subject) {
                checker.env.bind_as(Local(0), None, ty.clone(), Role::Entity(None));
            }
            let body = body(checker);
            let header =
                checker.header(&Name { span: body.span, ..name.clone() }, host.inputs.clone());
            Function { index: usize::MAX, header, body }
        });
        if formula.body.ty == Type::Mixed {
            self.mismatch(&formula.body, &Type::list(Type::Nothing));
        }
        lints::run(
            &mut self.lint_context(),
            lints::Trees { functions: &[&formula], ..Default::default() },
        );
        self.finish(Some(formula))
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.host.map_or(Dialect::Ordain, |host| host.dialect)
    }

    pub(super) fn offered(&self, name: &str) -> Option<&'a HostName> {
        self.host?.get(name)
    }

    pub(super) fn offered_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.host.into_iter().flat_map(HostInputs::names)
    }

    pub(super) fn read_input(&self, index: usize, span: Span) -> Expr {
        let ty = self.host.map_or(Type::Error, |host| host.inputs[index].1.clone());
        Expr::new(ExprKind::Local(Local(index as u32)), ty, span)
    }

    /// What the host means by a name, if anything.
    pub(super) fn input(&mut self, name: &str, span: Span) -> Option<Expr> {
        let (message, hint) = match self.offered(name)? {
            HostName::Input(index) => return Some(self.read_input(*index, span)),
            HostName::Prefix => (format!("`{name}` is no value by itself"), self.fields_of(name)),
            HostName::Withheld(hint) => {
                (format!("`{name}` is not available in this formula"), hint.to_string())
            }
        };
        self.error(span, "unknown-name", message).hint(hint);
        Some(Self::invalid(span))
    }

    /// What the host means by `owner.name`, if it has inputs whose names have such dots.
    pub(super) fn dotted_input(
        &mut self,
        owner: &ast::Expr,
        name: &Name,
        span: Span,
    ) -> Option<Expr> {
        let owner = self.host.and_then(|_| path(owner))?;
        let root = owner.split('.').next()?;
        if self.variable(root).is_some() || self.owner_of(root).is_some() {
            return None;
        }
        let whole = format!("{owner}.{}", name.text);
        if self.offered(&whole).is_some() || !matches!(self.offered(&owner)?, HostName::Prefix) {
            return self.input(&whole, span);
        }
        let (fields, advice) = (self.fields_after(&owner), self.fields_of(&owner));
        self.error(name.span, "unknown-field", format!("`{owner}` has no field `{}`", name.text))
            .nearest(&name.text, fields)
            .or_hint(advice);
        Some(Self::invalid(span))
    }

    fn fields_after(&self, prefix: &str) -> Vec<&'a str> {
        let is_prefix = |start: &str| start.to_lowercase() == prefix.to_lowercase();
        let splits = self.offered_names().filter_map(|name| name.rsplit_once('.'));
        splits.filter(|(start, _)| is_prefix(start)).map(|(_, field)| field).collect()
    }

    pub(super) fn fields_of(&self, prefix: &str) -> String {
        format!("after `{prefix}.` may come {}", first_few(self.fields_after(prefix)))
    }
}
