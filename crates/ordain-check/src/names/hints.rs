//! Errors for a field or a kind that cannot be reached as written, and the search for a chain of
//! links to suggest in their hints.

use std::collections::{BTreeSet, VecDeque};

use ecow::EcoString;
use ordain_syntax::{Span, ast};

use super::homes::THINGS;
use super::{Symbols, Thing};
use crate::session::Session;
use crate::{KindId, Type};

/// The longest chain of links that a hint suggests. A longer one is unlikely to be what was meant.
const MOST_LINKS: usize = 8;

/// A chain of links, and the kind at its end.
pub struct Path<'a> {
    pub links: Vec<&'a str>,
    pub end: KindId,
}

impl Symbols {
    pub fn unknown_kind(&self, session: &mut Session, name: &str, span: Span) {
        if self.is_withheld(session, THINGS, name, span) {
            return;
        }
        let kinds = self.schema.declared_kinds().map(|kind| self.schema[kind].name.as_str());
        session
            .error(span, "unknown-kind", format!("unknown kind `{name}`"))
            .nearest(name, kinds)
            .or_hint(format!("declare it: `kind {name} {{ … }}`"));
    }

    /// Reports an unknown field where only the kind's own fields are allowed, as in a `spawn` or a
    /// key.
    pub fn unknown_field(&self, session: &mut Session, kind: KindId, name: &ast::Name) {
        self.report_unknown_field(session, kind, name, None)
    }

    /// Reports an unknown field where a chain of links is also allowed, and suggests a chain that
    /// reaches such a field.
    pub fn unknown_field_in_path(&self, session: &mut Session, kind: KindId, name: &ast::Name) {
        let path = self.shortest_path(kind, |end| self.has_field(end, &name.text));
        let hint = path.map(|path| self.path_hint(path.end, &path.links.join("."), &name.text));
        let hint = hint.or_else(|| {
            let Some(Thing::Kind(below)) = self.declared(&name.text) else { return None };
            let links = self.schema.descent(kind, below)?.into_iter().rev();
            let links = links.filter_map(|kind| Some(self.schema[self.schema[kind].parent?].name.as_str()));
            let (above, below, path) = (&self.schema[kind].name, &name.text, Vec::from_iter(links).join("."));
            Some(format!(
                "give `{above}` a derived field, such as `total = count({below})`, or write `every {below} where {path} == …`"
            ))
        });
        self.report_unknown_field(session, kind, name, hint)
    }

    fn report_unknown_field(
        &self,
        session: &mut Session,
        kind: KindId,
        name: &ast::Name,
        hint: Option<String>,
    ) {
        if self.is_withheld(session, &self.schema[kind].name.clone(), &name.text, name.span) {
            return;
        }
        let hint = hint.or_else(|| {
            let home = self.kind_with_field(&name.text, Some(kind))?;
            Some(format!("it is a field of `{}`", self.schema[home].name))
        });
        let schema = &self.schema;
        let derived = self.names.derived[kind.index()].keys().map(EcoString::as_str);
        let mut report = session.error(
            name.span,
            "unknown-field",
            format!("`{}` has no field `{}`", schema[kind].name, name.text),
        );
        report.nearest(&name.text, schema.written_names(kind).chain(derived).chain(["id"]));
        if let Some(hint) = hint {
            report.hint(hint);
        }
    }

    pub fn path_hint(&self, home: KindId, path: &str, name: &str) -> String {
        format!("it is a field of `{}`: write `{path}.{name}`", self.schema[home].name)
    }

    /// Returns a kind that has the field `name`, preferring a descendant of `near`.
    pub fn kind_with_field(&self, name: &str, near: Option<KindId>) -> Option<KindId> {
        let homes = self.schema.declared_kinds().filter(|&kind| {
            self.has_field(kind, name) && self.declared(&self.schema[kind].name).is_some()
        });
        homes.min_by_key(|&kind| near.and_then(|near| self.schema.descent(near, kind)).is_none())
    }

    /// Reports a scope over `kind` inside one over `outer`, from which it does not descend. `path`
    /// is a chain of links from `outer` to `kind`, to suggest if a single entity would do there.
    pub fn wrong_nesting(
        &self,
        session: &mut Session,
        kind: KindId,
        outer: KindId,
        path: Option<String>,
        span: Span,
    ) {
        let schema = &self.schema;
        let (name, outer_name) = (&schema[kind].name, &schema[outer].name);
        let mut fields = schema.declared_fields(kind).map(|field| &schema[field]);
        let link =
            fields.find(|link| link.ty == Type::Entity(outer) && self.has_field(kind, &link.name));
        let parent = schema[kind].parent.zip(schema.parent_kind(kind)).filter(|_| kind == outer);
        let by_link = match link.map(|link| &link.name) {
            None if let Some((link, above)) = parent => {
                let (link, above) = (&schema[link].name, &schema[above].name);
                format!(
                    "or, inside a `{above}` scope, `{name} by {link}` for those of that `{above}`"
                )
            }
            Some(link) => {
                format!("write `{name} by {link}` for those with a link to this `{outer_name}`")
            }
            None => {
                format!("or give `{name}` a link to `{outer_name}`, and write `{name} by link`")
            }
        };

        let message =
            format!("`{name}` does not descend from `{outer_name}`, so it cannot be nested in it");
        let mut report = session.error(span, "wrong-nesting", message);
        report.hint(format!("write `every {name}` for all of them, once for each `{outer_name}`"));
        report.hint(by_link);
        if let Some(path) = path {
            report.hint(format!("write `{path}` for the one that this `{outer_name}` links to"));
        }
    }

    /// Returns the shortest non-empty chain of stored links from `from` to a kind that `is_wanted`.
    /// Parent links win a tie.
    pub fn shortest_path(
        &self,
        from: KindId,
        is_wanted: impl Fn(KindId) -> bool,
    ) -> Option<Path<'_>> {
        let schema = &self.schema;
        let mut seen = BTreeSet::from([from]);
        let mut queue = VecDeque::from([Path { links: Vec::new(), end: from }]);
        while let Some(path) = queue.pop_front() {
            let fields =
                schema[path.end].parent.into_iter().chain(schema.declared_fields(path.end));
            for link in fields.map(|field| &schema[field]) {
                let Some(end) = link.ty.kind().filter(|_| self.has_field(path.end, &link.name))
                else {
                    continue;
                };
                let longer = || Path { links: [&path.links[..], &[&link.name]].concat(), end };
                if is_wanted(end) {
                    return Some(longer());
                }
                if path.links.len() + 1 < MOST_LINKS && seen.insert(end) {
                    queue.push_back(longer());
                }
            }
        }
        None
    }
}
