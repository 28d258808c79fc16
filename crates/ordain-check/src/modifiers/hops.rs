//! Traces the hops of a modifier's path: the scopes that it opens, and the links that it follows.

use ordain_syntax::ast::{self, ExprKind as Ast, Name};
use ordain_syntax::{Span, with_stack};

use super::{Hop, Segment, Tracer, Walk};

use crate::{FieldId, KindId};

impl<'a> Tracer<'a, '_> {
    pub(super) fn innermost(&self, walk: &Walk<'a>) -> (KindId, Option<&'a Name>) {
        let holder = walk.holder;
        walk.open(holder).next().unwrap_or((holder, None))
    }

    pub(super) fn enter_set(&mut self, walk: &mut Walk<'a>, set: &'a ast::Set) -> Option<()> {
        let (outer, _) = self.innermost(walk);
        let kind = match &set.source.kind {
            Ast::Name(name) if !self.symbols.has_field(outer, name) => {
                self.symbols.declared_kind(self.session, name, set.source.span)?
            }
            _ => {
                let before = walk.way.len();
                self.follow(walk, &set.source)?;
                match (&mut walk.way[before..], &set.name) {
                    ([.., Segment::Enter(.., name)], _) => *name = set.name.as_ref(),
                    (_, Some(name)) => return self.unreachable(name.span),
                    _ => {}
                }
                return Some(());
            }
        };
        let hop = match &set.by {
            Some(name) => {
                let (link, target) = self.link_of(kind, name)?;
                if target != outer {
                    return self.unreachable(name.span);
                }
                Hop::By(link)
            }
            None if set.every => Hop::Every,
            None if self.symbols.schema.descent(outer, kind).is_some() => Hop::Down,
            None => {
                let path = self
                    .symbols
                    .shortest_path(outer, |end| end == kind)
                    .map(|path| path.links.join("."));
                self.symbols.wrong_nesting(self.session, kind, outer, path, set.source.span);
                return None;
            }
        };
        walk.way.push(Segment::Enter(hop, kind, set.name.as_ref()));
        Some(())
    }

    /// Reports a path to an entity that cannot be followed back from the stat to the modifier's
    /// holder. Always returns `None`.
    pub(super) fn unreachable(&mut self, span: Span) -> Option<()> {
        self.session.error(
            span,
            "bad-modifier",
            "a modifier reaches entities only from the innermost one, along stored links",
        )
        .hint(
            "write `Kind`, `Kind by link`, `every Kind` or `link`, each with a `where` if need be");
        None
    }

    pub(super) fn link_of(&mut self, kind: KindId, name: &Name) -> Option<(FieldId, KindId)> {
        let link = self
            .symbols
            .stored_field(kind, &name.text)
            .filter(|&link| self.symbols.schema[link].keyed.is_none())
            .and_then(|link| Some((link, self.symbols.schema[link].ty.kind()?)));
        if !self.symbols.has_field(kind, &name.text) {
            self.symbols.unknown_field(self.session, kind, name);
        } else if link.is_none() {
            self.unreachable(name.span);
        }
        link
    }

    /// Appends a segment to `walk` for each link in `path`, which starts at the innermost entity.
    pub(super) fn follow(&mut self, walk: &mut Walk<'a>, path: &ast::Expr) -> Option<()> {
        let link = match &path.kind {
            Ast::It => return Some(()),
            Ast::Name(text) if self.innermost(walk).1.is_some_and(|name| name.text == *text) => {
                return Some(());
            }
            Ast::Name(text) => Name { text: text.clone(), span: path.span },
            Ast::Field(owner, link) => {
                with_stack(|| self.follow(walk, owner)).map(|()| link.clone())?
            }
            Ast::Error => return None,
            _ => return self.unreachable(path.span),
        };
        let (link, kind) = self.link_of(self.innermost(walk).0, &link)?;
        walk.way.push(Segment::Enter(Hop::Along(link), kind, None));
        Some(())
    }
}
