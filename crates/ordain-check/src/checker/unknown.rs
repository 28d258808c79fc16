//! The errors for a name, a field or a kind that cannot be reached as it is written, and the ways
//! to it that their hints suggest. Code that a hint spells out must compile in the place of the
//! mistake.

use std::collections::{BTreeSet, VecDeque};

use ecow::EcoString;
use ordain_builtins::table;
use ordain_syntax::{Span, ast};

use super::env::Binding;
use super::mods::THINGS;
use super::{Checker, habits};
use crate::tree::{Among, Expr};
use crate::{KindId, Type};

/// A longer chain of links is hardly what was meant.
const MOST_LINKS: usize = 8;

/// A chain of links, and the kind at its end.
struct Path<'a> {
    links: Vec<&'a str>,
    end: KindId,
}

impl Checker<'_> {
    /// Reports an unknown field in a place that takes only the kind's own, such as a `spawn` or a key.
    pub(super) fn unknown_field(&mut self, kind: KindId, name: &ast::Name) -> Expr {
        self.report_unknown_field(kind, name, None)
    }

    /// Reports an unknown field in a place where a chain of links may stand too.
    pub(super) fn unknown_field_in_path(&mut self, kind: KindId, name: &ast::Name) -> Expr {
        let path = self.shortest_path(kind, |end| self.has_field(end, &name.text));
        let hint = path.map(|path| self.path_hint(path.end, &path.links.join("."), &name.text));
        self.report_unknown_field(kind, name, hint)
    }

    fn report_unknown_field(
        &mut self,
        kind: KindId,
        name: &ast::Name,
        hint: Option<String>,
    ) -> Expr {
        if self.is_withheld(&self.schema[kind].name.clone(), &name.text, name.span) {
            return Self::invalid(name.span);
        }
        let hint = hint.or_else(|| {
            let home = self.kind_with_field(&name.text, Some(kind))?;
            Some(format!("it is a field of `{}`", self.schema[home].name))
        });
        let schema = &self.schema;
        let derived = self.names.derived[kind.index()].keys().map(EcoString::as_str);
        let mut report = self.reporter.error(
            name.span,
            "unknown-field",
            format!("`{}` has no field `{}`", schema[kind].name, name.text),
        );
        report.nearest(&name.text, schema.field_names(kind).chain(derived).chain(["id"]));
        if let Some(hint) = hint {
            report.hint(hint);
        }
        Self::invalid(name.span)
    }

    pub(super) fn unknown_name(&mut self, name: &str, span: Span) -> Expr {
        let spaces: Vec<_> = self
            .env
            .entities()
            .map(|(_, kind)| self.schema[kind].name.clone())
            .chain([THINGS.into()])
            .collect();
        if spaces.iter().any(|space| self.is_withheld(space, name, span)) {
            return Self::invalid(span);
        }
        let innermost = self.env.entities().next().map(|(_, kind)| kind);
        let advice = self.home_of(name, innermost).or_else(|| self.other_meaning(name));
        let (schema, names, env) = (&self.schema, &self.names, &self.env);
        let inputs = self.offered_names().map(|name| name as &str);
        let variables =
            env.bindings.iter().filter_map(|binding| Some(binding.name.as_ref()?.text.as_str()));
        let fields = env.entities().flat_map(|(_, kind)| {
            schema
                .field_names(kind)
                .chain(names.derived[kind.index()].keys().map(EcoString::as_str))
        });
        // A name that means something elsewhere is hardly a slip for one of the language's own.
        let words = ["tick", "true", "false", "none"].into_iter().filter(|_| advice.is_none());
        let declared = names.things.keys().map(EcoString::as_str).chain(words);
        let message = match innermost {
            Some(kind) => format!(
                "unknown name `{name}`: it is no field of `{}`, variable or global",
                schema[kind].name
            ),
            None => format!("unknown name `{name}`"),
        };
        let mut report = self.reporter.error(span, "unknown-name", message);
        report.nearest(name, variables.chain(fields).chain(inputs).chain(declared));
        if let Some(advice) = advice {
            report.hint(advice);
        }
        Self::invalid(span)
    }

    /// How to reach a field of this name, if some kind has one.
    fn home_of(&self, name: &str, innermost: Option<KindId>) -> Option<String> {
        let home = self.kind_with_field(name, innermost)?;
        // An open entity with this field would have answered to the name, but a variable is not open.
        let variables = self.env.bindings.iter().rev().filter(|binding| binding.name.is_some());
        let mut searched = BTreeSet::new();
        let through_links = self.env.opened().chain(variables).find_map(|binding| {
            let kind = binding.ty.kind().filter(|&kind| searched.insert(kind))?;
            if self.has_field(kind, name) {
                return Some(self.path_hint(kind, self.name_of(binding)?, name));
            }
            let path = self.shortest_path(kind, |end| self.has_field(end, name))?;
            Some(self.path_hint(path.end, &self.spell(binding, &path)?, name))
        });
        Some(through_links.unwrap_or_else(|| {
            format!("it is a field of `{}`: {}", self.schema[home].name, self.over_all(home, name))
        }))
    }

    fn path_hint(&self, home: KindId, path: &str, name: &str) -> String {
        format!("it is a field of `{}`: write `{path}.{name}`", self.schema[home].name)
    }

    /// A kind that has this field, by preference a descendant of `near`.
    fn kind_with_field(&self, name: &str, near: Option<KindId>) -> Option<KindId> {
        let homes = self.schema.declared_kinds().filter(|&kind| {
            self.has_field(kind, name) && self.declared(&self.schema[kind].name).is_some()
        });
        homes.min_by_key(|&kind| near.and_then(|near| self.schema.descent(near, kind)).is_none())
    }

    /// How to use a field of all entities of a kind from here.
    fn over_all(&self, kind: KindId, field: &str) -> String {
        let schema = &self.schema;
        let innermost = self.env.entities().next();
        let is_apart = innermost.is_some_and(|(_, outer)| schema.descent(outer, kind).is_none());
        let set = format!("{}{}", if is_apart { "every " } else { "" }, schema[kind].name);
        let fold = match schema[kind].field(field).map(|field| &schema[field].ty) {
            Some(Type::Number) => "sum",
            Some(Type::Bool) => "any",
            // The type of a derived field may not be known yet, and `map` takes any.
            _ => "map",
        };
        format!("open a scope `{set} {{ … }}`, or aggregate, as in `{fold}({set}, {field})`")
    }

    /// The hint for `Kind.field`.
    pub(super) fn field_of_kind_hint(&self, kind: KindId, field: &str) -> String {
        let name = &self.schema[kind].name;
        if !self.has_field(kind, field) {
            return format!("`{name}` has no field `{field}` either");
        }
        let all = self.over_all(kind, field);
        match self.schema[kind].key.len() {
            0 => all,
            parts => format!("write `{name}[{}].{field}`, {all}", vec!["…"; parts].join(", ")),
        }
    }

    /// Reports a kind that is nested in one from which it does not descend. `is_scope` says that one
    /// entity could stand in its place, which it cannot in an aggregate.
    pub(super) fn wrong_nesting(
        &mut self,
        kind: KindId,
        outer: KindId,
        is_scope: bool,
        span: Span,
    ) -> Among {
        if self.env.is_lost() {
            return Among::All;
        }
        let schema = &self.schema;
        let (name, outer_name) = (&schema[kind].name, &schema[outer].name);
        let mut fields = schema.declared_fields(kind).map(|field| &schema[field]);
        let link =
            fields.find(|link| link.ty == Type::Entity(outer) && self.has_field(kind, &link.name));
        let by_link = match link.map(|link| &link.name) {
            Some(link) => {
                format!("write `{name} by {link}` for those with a link to this `{outer_name}`")
            }
            None => {
                format!("or give `{name}` a link to `{outer_name}`, and write `{name} by link`")
            }
        };
        let path = self.path_to_kind(outer, kind).filter(|_| is_scope);
        let message =
            format!("`{name}` does not descend from `{outer_name}`, so it cannot be nested in it");
        let mut report = self.reporter.error(span, "wrong-nesting", message);
        report.hint(format!("write `every {name}` for all of them, once for each `{outer_name}`"));
        report.hint(by_link);
        if let Some(path) = path {
            report.hint(format!("write `{path}` for the one that this `{outer_name}` links to"));
        }
        Among::All
    }

    /// The chain of links from the innermost entity, of the kind `from`, to one of the kind `to`.
    fn path_to_kind(&self, from: KindId, to: KindId) -> Option<String> {
        let path = self.shortest_path(from, |end| end == to)?;
        match self.env.entities().next() {
            Some((innermost, _)) => self.spell(innermost, &path),
            // The scopes of a modifier are traced before any entity is bound.
            None => Some(path.links.join(".")),
        }
    }

    /// The shortest chain of at least one stored link to a wanted kind. Parents win a tie.
    fn shortest_path(&self, from: KindId, is_wanted: impl Fn(KindId) -> bool) -> Option<Path<'_>> {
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

    /// Writes a path from an entity, naming the entity where the first link alone means another thing.
    fn spell(&self, start: &Binding, path: &Path) -> Option<String> {
        let first = path.links[0];
        let is_bare = self.variable(first).is_none()
            && self.owner_of(first).is_some_and(|owner| owner.local == start.local);
        let links = path.links.join(".");
        Some(if is_bare { links } else { format!("{}.{links}", self.name_of(start)?) })
    }

    /// A word that means this binding here.
    pub(super) fn name_of<'b>(&self, binding: &'b Binding) -> Option<&'b str> {
        if self.env.it().is_some_and(|it| it.local == binding.local) {
            return Some("it");
        }
        let name = binding.name.as_ref()?.text.as_str();
        let place = self.variable(name)?;
        (self.env.bindings[place].local == binding.local && self.clash(place, name).is_none())
            .then_some(name)
    }

    fn other_meaning(&self, name: &str) -> Option<String> {
        if self.schema.enums.iter().any(|members| members.member(name).is_some()) {
            Some(format!("a member of an enum is written in quotes: `\"{name}\"`"))
        } else if self.names.modifiers.contains_key(name) {
            Some(format!("to test for the modifier, write `has({name})`"))
        } else if self.names.callables.contains_key(name)
            || table::all().any(|builtin| builtin.name == name)
        {
            Some(format!("to call it, write `{name}(…)`"))
        } else {
            habits::for_name(name).map(String::from)
        }
    }
}
