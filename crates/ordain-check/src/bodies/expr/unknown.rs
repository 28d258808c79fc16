//! Reports names, fields and kinds that do not resolve, with hints on how to reach them. Any code
//! that a hint suggests must compile at the position of the error.

use std::collections::BTreeSet;

use ecow::EcoString;
use ordain_builtins::table;
use ordain_syntax::Span;

use crate::bodies::BodyChecker;
use crate::bodies::env::Binding;
use crate::names::homes::THINGS;
use crate::names::{Path, habits};
use crate::tree::{Among, Expr};
use crate::{HostInputs, KindId, Type, build};

impl BodyChecker<'_> {
    pub fn unknown_name(&mut self, name: &str, span: Span) -> Expr {
        let spaces: Vec<_> = self
            .env
            .entities()
            .map(|(_, kind)| self.symbols.schema[kind].name.clone())
            .chain([THINGS.into()])
            .collect();
        if spaces.iter().any(|space| self.symbols.is_withheld(self.session, space, name, span)) {
            return build::invalid(span);
        }
        let innermost = self.env.entities().next().map(|(_, kind)| kind);
        let advice = self.home_of(name, innermost).or_else(|| self.other_meaning(name));
        let (schema, names, env) = (&self.symbols.schema, &self.symbols.names, &self.env);
        let inputs = self.host.into_iter().flat_map(HostInputs::names);
        let variables =
            env.bindings.iter().filter_map(|binding| Some(binding.name.as_ref()?.text.as_str()));
        let fields = env.entities().flat_map(|(_, kind)| {
            schema
                .written_names(kind)
                .chain(names.derived[kind.index()].keys().map(EcoString::as_str))
        });
        // A name that has a meaning elsewhere is unlikely to be a typo for one of these keywords.
        let words = ["tick", "true", "false", "none"].into_iter().filter(|_| advice.is_none());
        let declared = names.things.keys().map(EcoString::as_str).chain(words);
        let message = match innermost {
            Some(kind) => format!(
                "unknown name `{name}`: it is no field of `{}`, variable or global",
                schema[kind].name
            ),
            None => format!("unknown name `{name}`"),
        };
        let mut report = self.session.error(span, "unknown-name", message);
        report.nearest(name, variables.chain(fields).chain(inputs).chain(declared));
        if let Some(advice) = advice {
            report.hint(advice);
        }
        build::invalid(span)
    }

    /// Returns a hint on how to reach the field `name`, or `None` if no kind has such a field.
    fn home_of(&self, name: &str, innermost: Option<KindId>) -> Option<String> {
        let home = self.symbols.kind_with_field(name, innermost)?;
        // Variables are searched too. The fields of an open entity resolve as bare names, but those
        // of an entity in a variable do not.
        let variables = self.env.bindings.iter().rev().filter(|binding| binding.name.is_some());
        let mut searched = BTreeSet::new();
        let through_links = self.env.opened().chain(variables).find_map(|binding| {
            let kind = binding.ty.kind().filter(|&kind| searched.insert(kind))?;
            if self.symbols.has_field(kind, name) {
                return Some(self.symbols.path_hint(kind, self.name_of(binding)?, name));
            }
            let path = self.symbols.shortest_path(kind, |end| self.symbols.has_field(end, name))?;
            Some(self.symbols.path_hint(path.end, &self.spell(binding, &path)?, name))
        });
        Some(through_links.unwrap_or_else(|| {
            format!(
                "it is a field of `{}`: {}",
                self.symbols.schema[home].name,
                self.over_all(home, name)
            )
        }))
    }

    /// Returns a hint on how to use `field` over all entities of `kind`, in a scope or an
    /// aggregate.
    fn over_all(&self, kind: KindId, field: &str) -> String {
        let schema = &self.symbols.schema;
        let innermost = self.env.entities().next();
        let is_apart = innermost.is_some_and(|(_, outer)| schema.descent(outer, kind).is_none());
        let set = format!("{}{}", if is_apart { "every " } else { "" }, schema[kind].name);
        let ty = schema[kind].field(field).map(|field| &schema[field].ty);
        // The type of a derived field may not be known yet, so the fallback is `map`, which accepts
        // any type.
        let fold = if ty == Some(&Type::Number) {
            "sum"
        } else if ty == Some(&Type::Bool) {
            "any"
        } else {
            "map"
        };
        format!("open a scope `{set} {{ … }}`, or aggregate, as in `{fold}({set}, {field})`")
    }

    /// Returns the hint for the error `Kind.field`, which names a kind where an entity is needed.
    pub fn field_of_kind_hint(&self, kind: KindId, field: &str) -> String {
        let name = &self.symbols.schema[kind].name;
        if !self.symbols.has_field(kind, field) {
            return format!("`{name}` has no field `{field}` either");
        }
        let all = self.over_all(kind, field);
        match self.symbols.schema[kind].key.len() {
            0 => all,
            parts => format!("write `{name}[{}].{field}`, {all}", vec!["…"; parts].join(", ")),
        }
    }

    /// Reports that `kind` is nested in `outer` but does not descend from it. If `is_scope` is
    /// true, the hint may suggest a link to one entity, which an aggregate could not range over.
    pub fn misplaced_kind(
        &mut self,
        kind: KindId,
        outer: KindId,
        is_scope: bool,
        span: Span,
    ) -> Among {
        if !self.env.is_lost() {
            let path = self.path_to_kind(outer, kind).filter(|_| is_scope);
            self.symbols.wrong_nesting(self.session, kind, outer, path, span);
        }
        Among::All
    }

    /// Returns source text for the shortest chain of links from the innermost entity, of kind
    /// `from`, to an entity of kind `to`.
    fn path_to_kind(&self, from: KindId, to: KindId) -> Option<String> {
        let path = self.symbols.shortest_path(from, |end| end == to)?;
        let (innermost, _) = self.env.entities().next()?;
        self.spell(innermost, &path)
    }

    /// Returns source text for `path`, prefixed with the name of `start` if the first link alone
    /// would resolve to something else. Returns `None` if `start` is needed but has no usable name.
    fn spell(&self, start: &Binding, path: &Path) -> Option<String> {
        let first = path.links[0];
        let is_bare = self.variable(first).is_none()
            && self.owner_of(first).is_some_and(|owner| owner.local == start.local);
        let links = path.links.join(".");
        Some(if is_bare { links } else { format!("{}.{links}", self.name_of(start)?) })
    }

    /// Returns a name that refers to `binding` in the current scope: `it`, or its own name if that
    /// is neither shadowed nor ambiguous.
    pub fn name_of<'b>(&self, binding: &'b Binding) -> Option<&'b str> {
        if self.env.it().is_some_and(|it| it.local == binding.local) {
            return Some("it");
        }
        let name = binding.name.as_ref()?.text.as_str();
        let place = self.variable(name)?;
        (self.env.bindings[place].local == binding.local && self.clash(place, name).is_none())
            .then_some(name)
    }

    fn other_meaning(&self, name: &str) -> Option<String> {
        if self.symbols.schema.enums.iter().any(|members| members.member(name).is_some()) {
            Some(format!("a member of an enum is written in quotes: `\"{name}\"`"))
        } else if self.symbols.names.modifiers.contains_key(name) {
            Some(format!("to test for the modifier, write `has({name})`"))
        } else if self.symbols.names.callables.contains_key(name)
            || table::all().any(|builtin| builtin.name == name)
        {
            Some(format!("to call it, write `{name}(…)`"))
        } else {
            habits::for_name(name).map(String::from)
        }
    }
}
