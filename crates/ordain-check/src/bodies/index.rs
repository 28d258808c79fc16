//! Records in the editor's index the variables, enum members and items that bodies refer to.

use ordain_builtins::Datum;
use ordain_syntax::ast::{self, Decl};
use ordain_syntax::{Reporter, Span, with_stack};

use super::BodyChecker;
use super::definitions::Lazy;
use super::env::{Env, Role};
use super::methods::this_at;
use crate::Type;
use crate::index::{Sort, Space, Symbol, Wanted};
use crate::names::Thing;
use crate::tree::{Expr, ExprKind};

impl BodyChecker<'_> {
    pub fn note_variable(&mut self, place: usize, name: &str, span: Span) {
        let declared = self.env.bindings[place].name.as_ref();
        let symbol = || Symbol::Local(declared.map_or(span, |declared| declared.span));
        self.session.index.note_use(name, span, symbol);
    }

    /// Records the variables and entity kinds in scope at `span`, as candidates for completion.
    pub fn note_scope(&mut self, span: Span) {
        let (env, schema) = (&self.env, &self.symbols.schema);
        self.session.index.note_wanted(span, || {
            let named = env.bindings.iter().rev().filter_map(|binding| binding.name.as_ref());
            Wanted::Value {
                variables: named.map(|name| name.span).collect(),
                kinds: env.entities().map(|(_, kind)| schema[kind].name.clone()).collect(),
            }
        });
    }

    /// Records a use of `name`, a member or an item of type `ty`. If the text at `span` is a
    /// constant, the use is recorded at the text literal in the constant's definition.
    pub fn note_member(&mut self, ty: &Type, name: &str, span: Span) {
        let members = self.symbols.schema.members(ty).filter(|_| self.session.index.is_recording());
        let Some(members) = members else { return };
        self.session.index.note_name(Space::Members(members.name.clone()), name, span);
        let written = self.session.reporter.text(self.session.index.unbracketed(span));
        if let Some(Thing::Const(index)) = self.symbols.declared(written)
            && let Lazy::Done(constant) = &self.definitions.functions[index]
            && constant.body.span != span
        {
            self.note_members_in(ty, Some(name), &constant.clone().body);
        }
    }

    fn note_members_in(&mut self, ty: &Type, only: Option<&str>, value: &Expr) {
        with_stack(|| match &value.kind {
            ExprKind::List(items) => {
                items.exprs.iter().for_each(|item| self.note_members_in(ty, only, item))
            }
            ExprKind::Literal(Datum::Text(text)) if only.is_none_or(|name| text == name) => {
                self.note_member(ty, text, value.span)
            }
            _ => {}
        })
    }

    /// Records the members and items among the arguments of a call or key with the wrong argument
    /// count, so that the editor can help while it is still being typed.
    pub fn note_arguments(&mut self, args: &[Expr], types: impl Iterator<Item = Type>) {
        for (arg, ty) in args.iter().zip(types) {
            self.note_members_in(&ty, None, arg);
        }
    }

    /// Records the bindings from index `first` on, which are about to go out of scope.
    pub fn note_bindings(&mut self, first: usize) {
        if !self.session.index.is_recording() {
            return;
        }
        for binding in &self.env.bindings[first..] {
            let Some(name) = &binding.name else { continue };
            let sort = if binding.role == Role::Param { Sort::Parameter } else { Sort::Variable };
            self.session.index.declare_local(sort, name, &binding.ty);
        }
    }

    /// Checks each modifier's body again as a plain block, only to record its names. The normal
    /// check goes line by line, and skips code that no line needs.
    pub fn note_modifiers(&mut self, decls: &[Decl]) {
        // The errors have been reported already, so this pass uses a throwaway reporter.
        let muted = Reporter::new(self.session.reporter.sources().to_vec());
        let reporter = std::mem::replace(&mut self.session.reporter, muted);
        let usage = std::mem::take(&mut self.session.usage);
        for decl in decls {
            if let Decl::Modifier(written) = decl {
                self.note_modifier(written, None);
            } else if let Decl::Kind(content) = decl {
                let all = content.logic.iter().flat_map(|logic| &logic.modifiers);
                all.for_each(|written| self.note_modifier(written, Some(&content.name)));
            } else if let Decl::Item(item) = decl {
                let all = item.logic.modifiers.iter();
                all.for_each(|written| self.note_modifier(written, Some(&item.content)));
            }
        }
        (self.session.reporter, self.session.usage) = (reporter, usage);
    }

    /// `content` is that of the items that have the modifier, if it is not a named one.
    fn note_modifier(&mut self, written: &ast::Modifier, content: Option<&ast::Name>) {
        self.within(Env::default(), &written.name, |checker| {
            let this = this_at(written.name.span);
            let holder = (&written.subject.kind, written.subject.name.as_ref());
            for (kind, name) in content.map(|kind| (kind, Some(&this))).into_iter().chain([holder])
            {
                let kind = checker.symbols.declared_kind(checker.session, &kind.text, kind.span);
                checker.env.bind(name, kind.map_or(Type::Error, Type::Entity), Role::Entity(None));
            }
            checker.bind_params(&written.params);
            // The earlier pass took a half-typed line for the name of a kind. Its completion
            // context is kept only if this pass records none.
            let earlier = checker.session.index.take_wanted();
            if let Some(condition) = &written.standing {
                checker.expect(condition, &Type::Bool);
            }
            checker.block(&written.body);
            checker.session.index.default_wanted(earlier);
        });
    }
}
