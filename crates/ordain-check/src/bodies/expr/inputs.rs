//! The names that a host gives to a formula or a script.

use ecow::{EcoString, eco_format};
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use crate::bodies::BodyChecker;
use crate::tree::{Expr, ExprKind, Local};
use crate::{HostName, Type, build};

/// Returns the text of a name or dotted path such as `a.b.c`, or `None` for any other expression.
fn path(expr: &ast::Expr) -> Option<EcoString> {
    let (mut parts, mut at) = (Vec::new(), expr);
    while let ast::ExprKind::Field(owner, name) = &at.kind {
        parts.push(&name.text);
        at = owner;
    }
    let ast::ExprKind::Name(root) = &at.kind else { return None };
    Some(parts.iter().rev().fold(root.clone(), |path, part| eco_format!("{path}.{part}")))
}

impl<'a> BodyChecker<'a> {
    pub fn offered(&self, name: &str) -> Option<&'a HostName> {
        self.host?.get(name)
    }

    pub fn read_input(&self, index: usize, span: Span) -> Expr {
        let ty = self.host.map_or(Type::Error, |host| host.inputs[index].1.clone());
        Expr::new(ExprKind::Local(Local(index as u32)), ty, span)
    }

    /// Resolves `name` as an input from the host. Returns `None` if the host does not know the
    /// name.
    pub fn input(&mut self, name: &str, span: Span) -> Option<Expr> {
        let (message, hint) = match self.offered(name)? {
            HostName::Input(index) => return Some(self.read_input(*index, span)),
            HostName::Prefix => {
                (format!("`{name}` is no value by itself"), self.host?.hint_after(name))
            }
            HostName::Withheld(hint) => {
                (format!("`{name}` is not available in this formula"), hint.to_string())
            }
        };
        self.session.error(span, "unknown-name", message).hint(hint);
        Some(build::invalid(span))
    }

    /// Resolves `owner.name` as a host input with a dotted name. Returns `None` if the host does
    /// not know the path, or a variable or field shadows it.
    pub fn dotted_input(&mut self, owner: &ast::Expr, name: &Name, span: Span) -> Option<Expr> {
        let owner = self.host.and_then(|_| path(owner))?;
        let root = owner.split('.').next()?;
        if self.variable(root).is_some() || self.owner_of(root).is_some() {
            return None;
        }
        let whole = format!("{owner}.{}", name.text);
        if self.offered(&whole).is_some() || !matches!(self.offered(&owner)?, HostName::Prefix) {
            return self.input(&whole, span);
        }
        let (fields, advice) = (self.host?.fields_after(&owner), self.host?.hint_after(&owner));
        self.session
            .error(name.span, "unknown-field", format!("`{owner}` has no field `{}`", name.text))
            .nearest(&name.text, fields)
            .or_hint(advice);
        Some(build::invalid(span))
    }
}
