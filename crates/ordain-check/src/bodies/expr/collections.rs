//! Reading the fields that hold many values: sets, lists and keyed fields.

use ordain_builtins::{Datum, Fold, table};
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};
use ordain_syntax::wording::counted;

use crate::bodies::BodyChecker;
use crate::bodies::env::{Binding, Role};
use crate::build::{self, Builder};
use crate::tree::{
    Access, Among, Entities, Expr, ExprKind, Local, Mark, Selection, Source, Switch,
};
use crate::{FieldId, Keyed, Type};

impl BodyChecker<'_> {
    /// Checks `field[key]`, for a keyed field whose first column is `first`.
    pub fn at_key(&mut self, entity: Expr, first: FieldId, key: &ast::Expr, span: Span) -> Expr {
        let Some(keyed) = self.symbols.schema[first].keyed.clone() else {
            return build::invalid(span);
        };
        self.session.index.note_key(&keyed.domain, key.span);
        let key = self.expect(key, &keyed.domain);
        match key.literal().map(Datum::word) {
            _ if key.ty == Type::Error => return build::invalid(span),
            Some(member) if member < keyed.count => {
                return self.column_of(entity, first.at_key(member), span);
            }
            Some(_) | None => {}
        }
        let base = self.build().access(Access::Key, first, vec![entity.clone(), key.clone()], span);
        if self.symbols.schema[first].stat.is_none() || self.means_base(&base) {
            return base;
        }
        self.for_each_stat(entity, first, span, |build, arms| {
            let switch = Switch {
                subject: key,
                arm_of: (0..keyed.count).collect(),
                arm_of_none: None,
                arms,
            };
            build.switch(switch, Type::Number, span)
        })
    }

    /// Turns the stored values of a keyed stat into its values with their modifiers. Anything else
    /// is returned as it is.
    pub fn all_keys(&mut self, value: Expr) -> Expr {
        let ExprKind::Access(Access::AllKeys, first, entity) = &value.kind else { return value };

        if self.symbols.schema[*first].stat.is_none() || self.means_base(&value) {
            return value;
        }
        self.for_each_stat(entity[0].clone(), *first, value.span, |build, values| {
            build.node(ExprKind::list(values), value.ty.clone(), value.span)
        })
    }

    /// Builds a read of a keyed stat, with its modifiers, for each key, and passes the reads to
    /// `combine`. `entity` is evaluated once.
    fn for_each_stat(
        &mut self,
        entity: Expr,
        first: FieldId,
        span: Span,
        combine: impl FnOnce(&mut Builder, Vec<Expr>) -> Expr,
    ) -> Expr {
        let local = entity.local().unwrap_or_else(|| self.env.locals.fresh());
        let schema = self.symbols.schema.clone();
        let functions = schema.columns_of(first).filter_map(|column| schema[column].stat);
        let reads = functions
            .map(|function| self.call_on(function, entity.read_from(local), span))
            .collect();
        let combined = combine(&mut self.build(), reads);
        match entity.local() {
            Some(_) => combined,
            None => self.build().after(vec![(local, entity)], combined, span),
        }
    }

    /// Returns the keys that the package being checked can know: all but those of mods that it
    /// does not depend on.
    pub fn known_keys(&self, keyed: &Keyed) -> Vec<u32> {
        let (packages, keys) = (&self.symbols.packages, self.symbols.schema.members(&keyed.domain));
        let is_known = |&key: &u32| {
            keys.and_then(|keys| keys.mod_that_added(key)).is_none_or(|adder| {
                packages[self.symbols.package].sees.iter().any(|&seen| packages[seen].name == adder)
            })
        };
        (0..keyed.count).filter(is_known).collect()
    }

    /// Returns the keys that a list of this many values is for, or `None` after an error. It may
    /// leave out the keys that its author could not know, so that a mod's new key breaks no list.
    pub fn keys_of_list(&mut self, keyed: &Keyed, values: usize, span: Span) -> Option<Vec<u32>> {
        if values == keyed.count as usize {
            return Some((0..keyed.count).collect());
        }
        let known = self.known_keys(keyed);
        if values != known.len() {
            let message =
                format!("`{}` has {}, not {values}", keyed.name, counted(known.len(), "key"));
            self.session
                .error(span, "wrong-arguments", message)
                .hint("give a value for each key, or one value for all");
            return None;
        }
        Some(known)
    }

    /// Builds `value in list`. It avoids a linear search for a set field, and for a list of
    /// entities that many rows share.
    pub fn contains(&mut self, value: Expr, list: Expr, span: Span) -> Expr {
        if let ExprKind::Field(entity, field) = &list.kind
            && self.symbols.schema[*field].is_set()
        {
            return self.build().access(
                Access::Contains,
                *field,
                vec![Expr::clone(entity), value],
                span,
            );
        }
        let innermost = self.env.opened().next().map(|open| open.local);
        let is_shared =
            list.local().zip(innermost).is_some_and(|(list, innermost)| list < innermost);
        if !is_shared || !matches!(value.ty, Type::Entity(_)) {
            return self.build().tolerant_call(
                &table::CONTAINS,
                vec![value, list],
                Type::Bool,
                span,
            );
        }
        // The hash table is an aggregate, so it is memoised for all rows that have the same list.
        let selection = self.scoped(|checker| checker.open_list(list, None, false));
        let table = self.aggregate(Fold::HashTable, selection, Vec::new(), None, span);
        self.build().builtin(&table::CONTAINS_HASHED, vec![value, table], Type::Bool, span)
    }

    /// Opens a set field of entities as a scan, which can run in batches. If the set's owner is not
    /// an open entity, it may be `none`, and the caller must bind it with [`Self::anchored`].
    /// Returns `None` if `list` is not such a field, or if a scope would need that binding.
    pub fn open_members(
        &mut self,
        list: &Expr,
        name: Option<&Name>,
        is_scope: bool,
    ) -> Option<Selection> {
        let ExprKind::Field(entity, field) = &list.kind else { return None };
        let declared = &self.symbols.schema[*field];
        let kind = declared.element_type().kind().filter(|_| declared.is_set())?;
        let is_open = |(binding, _): (&Binding, _)| {
            Some(binding.local) == entity.local() && matches!(binding.role, Role::Entity(_))
        };
        let anchor = if self.env.entities().any(is_open) {
            Expr::clone(entity)
        } else if is_scope {
            return None;
        } else {
            let local = self.env.locals.fresh();
            self.env.anchors.insert(local, Expr::clone(entity));
            entity.read_from(local)
        };
        let among = Among::Members(anchor.marked(Mark::Hidden), *field);
        Some(self.open(
            name,
            Type::Entity(kind),
            Source::Entities(Entities { kind, among, probe: None }),
            None,
        ))
    }

    /// Wraps `aggregate` in the binding that `open_members` deferred for the owner of its set, if
    /// any. The owner's id is read too, so that an owner that is `none` faults.
    pub fn anchored(&mut self, anchor: Option<Local>, aggregate: Expr) -> Expr {
        let Some((local, entity)) =
            anchor.and_then(|anchor| self.env.anchors.remove_entry(&anchor))
        else {
            return aggregate;
        };
        let span = aggregate.span;
        let id =
            self.build().node(ExprKind::Id(Box::new(entity.read_from(local))), Type::Number, span);
        let bindings = vec![(local, entity), (self.env.locals.fresh(), id)];
        self.build().after(bindings, aggregate, span)
    }
}
