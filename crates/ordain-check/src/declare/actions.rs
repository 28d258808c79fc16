//! Names the actions, and resolves what each is on.

use ordain_syntax::ast::{self, Decl};

use super::{Declarer, Definition};
use crate::KindId;
use crate::names::{ActionName, Thing, Unique};

impl<'a> Declarer<'a, '_> {
    pub fn declare_actions(&mut self, decls: &'a [Decl]) {
        let mut declared = Unique::default();
        for decl in decls {
            let Decl::Action(written @ ast::Action { name, subject, .. }) = decl else { continue };
            self.symbols.enter_package(name.span);
            if matches!(name.text.as_str(), "any" | "best") {
                self.session
                    .error(
                        name.span,
                        "bad-declaration",
                        format!("`take {}` has a meaning of its own", name.text),
                    )
                    .hint("give the action another name");
            }
            let on = |subject: &ast::Subject| self.changing_kind(&subject.kind);
            match subject.as_ref().map_or(Some(KindId::GLOBALS), on) {
                Some(kind) if self.symbols.is_new(self.session, &mut declared, name) => {
                    let index = self.out.actions.len();
                    let ranges = (0..written.params.len())
                        .map(|param| self.define_later(Definition::Range(written, kind, param)))
                        .collect();
                    let can = self.define_later(Definition::Can(written, kind));
                    self.symbols
                        .names_mut()
                        .actions
                        .insert(name.text.clone(), ActionName { index, kind, can, ranges });
                    self.out.actions.push(written);
                }
                _ => self.symbols.name_thing(name, Thing::Broken),
            }
        }
    }
}
