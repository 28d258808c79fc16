//! Checks formulas from the host, and provides the interface through which a formula dialect builds
//! its typed tree.

use std::sync::Arc;

use ordain_builtins::Builtin;
use ordain_syntax::ast::{self, Name};
use ordain_syntax::{Reporter, Span};

use super::BodyChecker;
use super::env::{Env, Role};
use crate::build::{Builder, Locals};
use crate::tree::{Expr, Extern, Function, Local};
use crate::{HostInputs, Type};

impl<'a> BodyChecker<'a> {
    pub fn formula(
        &mut self,
        host: &HostInputs,
        lower: impl FnOnce(FormulaChecker) -> Expr,
    ) -> Function {
        let name = Name { text: "formula".into(), span: Span::default() };
        let env = Env {
            title: "the formula".into(),
            locals: Locals::after(host.inputs.len() as u32),
            ..Env::default()
        };
        let formula = self.within(env, &name, |checker| {
            checker.env.key = host.is_keyed.then(|| checker.env.locals.fresh());
            if let Some((_, ty)) = host.inputs.first().filter(|_| host.has_subject) {
                checker.env.bind_as(Local(0), None, ty.clone(), Role::Entity(None));
            }
            let body = lower(FormulaChecker(checker));
            let header =
                checker.header(&Name { span: body.span, ..name.clone() }, host.inputs.clone());
            Function { index: usize::MAX, header, body }
        });
        if formula.body.ty == Type::Mixed {
            self.mismatch(&formula.body, &Type::list(Type::Nothing));
        }
        formula
    }
}

/// The checker's interface for one formula. A dialect parses the text itself, and calls these
/// methods to build the typed tree.
pub struct FormulaChecker<'c, 'a>(&'c mut BodyChecker<'a>);

/// The element of a list that a dialect's aggregate ranges over, while its terms are being lowered.
pub struct OpenElement {
    pub element: Local,
    pub index: Local,
    outer_depth: (usize, usize),
}

impl<'a> FormulaChecker<'_, 'a> {
    pub fn build(&mut self) -> Builder<'_> {
        self.0.build()
    }

    pub fn reporter(&mut self) -> &mut Reporter {
        &mut self.0.session.reporter
    }

    /// The functions that the host supplies.
    pub fn externs(&self) -> &'a [Arc<Extern>] {
        self.0.definitions.externs
    }

    /// Checks an expression with the semantics of the rules language, not those of the dialect.
    pub fn expr(&mut self, expr: &ast::Expr) -> Expr {
        self.0.maybe(expr)
    }

    /// Builds a read of the host's input number `index`.
    pub fn read_input(&self, index: usize, span: Span) -> Expr {
        self.0.read_input(index, span)
    }

    /// Resolves `name` as an input from the host. Returns `None` if the host does not know the
    /// name.
    pub fn input(&mut self, name: &str, span: Span) -> Option<Expr> {
        self.0.input(name, span)
    }

    /// Resolves `owner.name` as a host input with a dotted name. Returns `None` if the host does
    /// not know the path, or a variable or field shadows it.
    pub fn dotted_input(&mut self, owner: &ast::Expr, name: &Name, span: Span) -> Option<Expr> {
        self.0.dotted_input(owner, name, span)
    }

    /// Reads a field of a value, or reports that it has no such field.
    pub fn field(&mut self, owner: Expr, name: &Name, span: Span) -> Expr {
        self.0.field_named(owner, name, span)
    }

    /// Converts `value` to the type `wanted`, or reports a type mismatch.
    pub fn coerce(&mut self, value: Expr, wanted: &Type) -> Expr {
        self.0.coerce(value, wanted)
    }

    /// Returns whether `given` is the number of parameters of the host's `function`, and reports an
    /// error if not.
    pub fn has_arity(&mut self, name: &Name, function: &Extern, given: usize, span: Span) -> bool {
        self.0.has_arity(name, &function.params, given, span)
    }

    /// Calls one of the rules language's own functions, with a random key if it draws.
    pub fn call(
        &mut self,
        builtin: &'static Builtin,
        args: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Expr {
        self.0.apply(builtin, args, ty, span)
    }

    pub fn dice(&mut self, count: Expr, faces: Expr, span: Span) -> Expr {
        self.0.dice(count, faces, span)
    }

    /// Binds a list element of type `ty` for an aggregate. Until `close_element`, the element's
    /// index is mixed into the key of every random draw.
    pub fn open_element(&mut self, ty: Type) -> OpenElement {
        let env = &mut self.0.env;
        let (index, outer_depth) = (env.locals.fresh(), env.depth_of_scope());
        let element = env.bind(None, ty, Role::Element { index, is_it: false });
        OpenElement { element, index, outer_depth }
    }

    pub fn close_element(&mut self, open: &OpenElement) {
        self.0.leave_scope(open.outer_depth);
    }
}
