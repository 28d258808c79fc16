//! Aggregates, and sets used as lists.

use std::sync::Arc;

use ordain_builtins::{Body, Builtin, Fold, Shape, table};
use ordain_syntax::{Span, ast};

use super::join;
use crate::bodies::BodyChecker;
use crate::tree::{
    Access, Aggregate, Among, Draw, Entities, Expr, ExprKind, Local, Selection, Source,
};
use crate::{FieldId, Type, build};

impl BodyChecker<'_> {
    /// Checks a call of an aggregate whose overloads are `folds`. `set` is the first argument, and
    /// `list` is its value if that has been checked already.
    pub fn fold_call(
        &mut self,
        folds: &[&'static Builtin],
        set: &ast::Expr,
        list: Option<Expr>,
        rest: &[ast::Expr],
        span: Span,
    ) -> Expr {
        let given = rest.len() + 1;
        let exact = folds.iter().find(|builtin| builtin.takes(given));
        let chosen = exact.or(folds.iter().find(|builtin| rest.is_empty() && builtin.takes(2)));
        let Some(&&Builtin { body: Body::Fold(fold), params, .. }) = chosen else {
            self.wrong_count(folds, given, span);
            return self.scoped(|checker| {
                checker.open_set(set, list);
                checker.skip_call(rest, span)
            });
        };
        if let (
            Fold::Count,
            Some(Expr { kind: ExprKind::Field(entity, field), ty: Type::List(_), .. }),
        ) = (fold, &list)
        {
            return self.build().access(Access::Count, *field, vec![Expr::clone(entity)], span);
        }
        if fold == Fold::Pick && rest.is_empty() {
            let list = list.unwrap_or_else(|| self.set_value(set));
            let (ty, list) = self.element_type(list);
            return self.picked(&table::PICK, list, ty, span);
        }
        // The default is the result for an empty set, so it is checked outside the element's scope.
        let (rest, default) = match (fold, rest) {
            (Fold::Min | Fold::Max, [term, default]) => (std::slice::from_ref(term), Some(default)),
            _ => (rest, None),
        };
        let (selection, terms) = self.scoped(|checker| {
            let selection = checker.open_set(set, list);
            let mut terms = checker.exprs(rest);
            if terms.is_empty() && fold != Fold::Count {
                terms.push(checker.implied_term(fold, &selection, params[1].1, span));
            }
            let terms = terms.into_iter().zip(&params[1..]).map(|(term, (_, shape))| match shape {
                Shape::Number => checker.coerce(term, &Type::Number),
                Shape::Bool => checker.coerce(term, &Type::Bool),
                _ if fold == Fold::Sort => checker.sort_key(term),
                _ => term,
            });
            let terms: Vec<_> = terms.collect();
            (selection, terms)
        });
        let default = default.map(|default| self.expect(default, &Type::Number));
        let element = selection.ty.clone();
        let aggregate = self.aggregate(fold, selection, terms, default, span);
        if fold == Fold::Pick {
            self.picked(&table::PICK_WEIGHTED, aggregate, element, span)
        } else {
            aggregate
        }
    }

    /// Returns the term of an aggregate that has only a set as argument. That is the element
    /// itself, except that `any` and `find` over entities use `true`, and an entity is an error
    /// where a number or condition is otherwise needed.
    fn implied_term(
        &mut self,
        fold: Fold,
        selection: &Selection,
        shape: Shape,
        span: Span,
    ) -> Expr {
        let Some(kind) = selection.ty.kind().filter(|_| shape != Shape::Item) else {
            return selection.read(span);
        };
        if matches!(fold, Fold::Any | Fold::Find) {
            return build::literal(true.into(), Type::Bool, span);
        }
        let (kind, needed) = (
            self.symbols.schema[kind].name.clone(),
            if shape == Shape::Bool { "a condition" } else { "a number" },
        );
        let message = format!("this needs {needed} for each `{kind}`, as a second argument");
        self.session.error(span, "wrong-arguments", message).hint(format!(
            "for example `sum({kind}, field)` or `all({kind}, field > 0)`; to count, write \
             `count({kind} where …)`"
        ));
        build::invalid(span)
    }

    fn picked(&mut self, pick: &'static Builtin, from: Expr, element: Type, span: Span) -> Expr {
        let key = self.draw_key(span);
        if let (ExprKind::Field(owner, field), Type::Entity(_)) = (&from.kind, &element) {
            return self.build().drawn_element(Expr::clone(owner), *field, key, span);
        }
        let from = match into_entity_set(from) {
            Ok(set) => return self.draw(set, key, element, span),
            Err(list) => list,
        };
        let ty = Type::Maybe(Arc::new(element.clone()));
        if let Type::Enum(_) = element
            && let Some(draw) = self.unrolled_draw(&from, &key)
        {
            return self.build().node(ExprKind::Aggregate(Arc::new(draw)), ty, span);
        }
        let picked = self.build().builtin(pick, vec![key, from], ty, span);
        if let Type::Entity(_) = element {
            self.build().builtin(&table::FOUND_OR_NONE, vec![picked], element, span)
        } else {
            picked
        }
    }

    /// Builds a `pick` from `list` as one aggregate, if that can be unrolled.
    fn unrolled_draw(&mut self, list: &Expr, key: &Expr) -> Option<Aggregate> {
        let (selection, terms) = match &list.kind {
            ExprKind::Aggregate(set) if is_listing(set) => {
                (set.selection.clone(), set.terms.clone())
            }
            _ => {
                list.constant()?;
                (self.scoped(|checker| checker.open_list(list.clone(), None, false)), Vec::new())
            }
        };
        let draw = Draw { key: key.clone(), except: None };
        let draw = Aggregate::new(Fold::Draw, selection, terms, None).drawn(draw);
        Some(Aggregate {
            unrolled: Some(draw.count_to_unroll(&self.symbols.schema, || false)?),
            ..draw
        })
    }

    /// Builds a `pick` from a set of entities as one aggregate, which avoids building a list of
    /// them.
    fn draw(&mut self, set: Aggregate, key: Expr, element: Type, span: Span) -> Expr {
        let Aggregate { fold, mut selection, terms, inputs, .. } = set;
        // A weighted pick keeps `it != other` in its filter, because skipping a weight afterwards
        // would change the rounding of the running totals.
        // A pick from a set field keeps it too, because the entity to skip is searched for in
        // canonical order, which a set field does not have.
        let is_canonical = !matches!(
            &selection.source,
            Source::Entities(Entities { among: Among::Members(..), .. })
        );
        let except = if terms.is_empty() && is_canonical {
            self.take_exception(&mut selection)
        } else {
            None
        };
        let mut set = Aggregate::new(fold, selection, terms, None);
        set.inputs = inputs.map(|_| join::outer_inputs(&set));
        self.build().node(
            ExprKind::Aggregate(Arc::new(set.drawn(Draw { key, except }))),
            element,
            span,
        )
    }

    /// Converts `key` to a sort key. Entities have no order of their own, so they sort by id.
    pub fn sort_key(&mut self, key: Expr) -> Expr {
        let span = key.span;
        if let Type::Entity(_) = key.ty {
            self.build().node(ExprKind::Id(Box::new(key)), Type::Number, span)
        } else if key.ty.held_kind().is_none() {
            key
        } else {
            self.session
                .error(span, "type-mismatch", "a list of entities cannot be a sort key")
                .hint("use their fields");
            build::invalid(span)
        }
    }

    /// Checks a set expression that is used as a value, and builds the list of its elements.
    pub fn set_value(&mut self, set: &ast::Expr) -> Expr {
        let span = set.span;
        let clauses =
            if let ast::ExprKind::Set(clauses) = &set.kind { Some(clauses) } else { None };
        let (selection, key) = self.scoped(|checker| {
            let selection = checker.open_unordered(set);
            let key = clauses.and_then(|set| set.order.as_ref()).map(|key| checker.expr(key));
            (selection, key.map(|key| checker.sort_key(key)))
        });
        let fold = match (&key, clauses) {
            (Some(_), Some(set)) if set.descending => Fold::SortDescending,
            (Some(_), _) => Fold::Sort,
            _ => Fold::Filter,
        };
        let mut list = self.aggregate(fold, selection, key.into_iter().collect(), None, span);
        if let Some(span) = clauses.and_then(|set| set.one_by_one) {
            self.session
                .error(span, "bad-scope", "`one by one` belongs to a scope with statements")
                .hint("remove it");
        }
        let Some(limit) = clauses.and_then(|set| set.limit.as_ref()) else { return list };
        let (limit, ty) = (self.expect_count(limit), list.ty.clone());
        if let ExprKind::Aggregate(sort) = &mut list.kind
            && matches!(&sort.terms[..], [key] if key.ty == Type::Number)
            && let Some(sort) = Arc::get_mut(sort)
        {
            sort.kept = limit.number().map(|limit| limit as usize);
        }
        self.build().builtin(&table::TAKE, vec![list, limit], ty, span)
    }

    pub fn aggregate(
        &mut self,
        fold: Fold,
        selection: Selection,
        terms: Vec<Expr>,
        default: Option<Expr>,
        span: Span,
    ) -> Expr {
        let is_total = fold == Fold::Sum || (fold == Fold::Avg && terms.len() == 1);
        let scale = terms.first().and_then(|term| self.build().scale_of_total(term));
        let Some(scale) = scale.filter(|_| is_total) else {
            return self.bare_aggregate(fold, selection, terms, default, span);
        };
        let units = terms.into_iter().map(|term| self.build().term_in_units(term, scale)).collect();
        let total = self.bare_aggregate(fold, selection, units, None, span);
        self.build().total_from_units(total, scale)
    }

    fn counted_link(&self, aggregate: &Aggregate) -> Option<FieldId> {
        let (schema, Source::Entities(set)) = (&self.symbols.schema, &aggregate.selection.source)
        else {
            return None;
        };
        match &set.among {
            _ if aggregate.fold != Fold::Count || aggregate.per_element().next().is_some() => None,
            Among::Linked(_, link) => Some(*link),
            Among::Descendants(anchor, path) if path.len() == 1 => schema[set.kind]
                .parent
                .filter(|_| anchor.ty.kind().is_some_and(|top| !schema.is_tree(top))),
            Among::All | Among::Descendants(..) | Among::Ancestors(_) | Among::Members(..) => None,
        }
    }

    /// Marks an aggregate as unrolled if it can be. Items that serve as keys are then listed, like the
    /// members of an enum. Other aggregates of content gain more from being remembered.
    fn unroll(&self, aggregate: &mut Aggregate, span: Span) {
        let (schema, Selection { source, ty, element, .. }) =
            (&self.symbols.schema, &aggregate.selection);
        if let Source::Entities(Entities { among: Among::All, probe: None, .. }) = source
            && aggregate.per_element().any(|part| is_key(*element, part))
            && let Some(items) = schema.all_members(ty)
        {
            let list = Source::List(build::literal(items, Type::list(ty.clone()), span));
            let scan = std::mem::replace(&mut aggregate.selection.source, list);
            aggregate.unrolled = aggregate.count_to_unroll(schema, || self.is_own(aggregate));
            if aggregate.unrolled.is_none() {
                aggregate.selection.source = scan;
            }
        } else {
            aggregate.unrolled = aggregate.count_to_unroll(schema, || self.is_own(aggregate));
        }
    }

    /// Whether an aggregate reads the innermost entity itself, and no other row has that entity. Rows then
    /// seldom share its result.
    fn is_own(&self, aggregate: &Aggregate) -> bool {
        let Some(own) = self.env.distinct_entity(aggregate.selection.element) else { return false };
        let is_own = |local| self.env.locals.original(local) == own;
        join::outer_inputs(aggregate).iter().any(|input| input.local().is_some_and(is_own))
    }

    fn bare_aggregate(
        &mut self,
        fold: Fold,
        mut selection: Selection,
        terms: Vec<Expr>,
        default: Option<Expr>,
        span: Span,
    ) -> Expr {
        let ty = match (fold, &selection.ty) {
            (Fold::Count | Fold::Sum | Fold::Product | Fold::Avg | Fold::Min | Fold::Max, _) => {
                Type::Number
            }
            (Fold::Any | Fold::All, _) => Type::Bool,
            (Fold::Find | Fold::Choose, Type::Entity(_) | Type::Error) | (Fold::Draw, _) => {
                selection.ty.clone()
            }
            (Fold::Find | Fold::Choose, element) => Type::Maybe(Arc::new(element.clone())),
            (Fold::Map, _) => Type::list(terms.first().map_or(Type::Error, |term| term.ty.clone())),
            (
                Fold::Filter
                | Fold::Sort
                | Fold::SortDescending
                | Fold::SortWith
                | Fold::Pick
                | Fold::HashTable
                | Fold::Reach
                | Fold::Walk
                | Fold::Path,
                element,
            ) => Type::list(element.clone()),
        };
        if selection.filter.is_none() && matches!(fold, Fold::Any | Fold::Find | Fold::Filter) {
            self.add_probe(&mut selection, terms.first());
        }
        let mut aggregate = Aggregate::new(fold, selection, terms, default);
        self.unroll(&mut aggregate, span);
        // Setting `inputs` lets the result be memoised. That is skipped if the aggregate draws, as
        // each row gets its own result, and if it is too short to gain.
        let is_short = aggregate.unrolled.is_some()
            || matches!(
                &aggregate.selection.source,
                Source::List(Expr { kind: ExprKind::List(_), .. }) | Source::Link(_)
            );
        if (!is_short || fold.is_search()) && !aggregate.parts().any(|part| part.cost.draws) {
            aggregate.inputs = Some(join::outer_inputs(&aggregate));
        }
        aggregate.counted_link = self.counted_link(&aggregate);
        aggregate.shared_text =
            (self.env.is_action && (fold.is_search() || fold.is_reduction())).then_some(span);
        let anchor = aggregate.selection.source.exprs().first().and_then(|anchor| anchor.local());
        let aggregate = self.build().node(ExprKind::Aggregate(Arc::new(aggregate)), ty, span);
        self.anchored(anchor, aggregate)
    }
}

/// Returns whether `formula` reads a keyed field or stat at the key in `local`.
fn is_key(local: Local, formula: &Expr) -> bool {
    let mut is_key = false;
    formula.walk(&mut |part| {
        is_key |= match &part.kind {
            ExprKind::Access(Access::Key, _, args) => args[1].local() == Some(local),
            ExprKind::Switch(switch) => {
                switch.subject.local() == Some(local)
                    && part.ty == Type::Number
                    && part.cost.reads_world
            }
            _ => false,
        }
    });
    is_key
}

/// Returns whether an aggregate lists or weights the elements for a `pick`.
fn is_listing(set: &Aggregate) -> bool {
    set.fold == Fold::Pick || set.fold == Fold::Filter && set.terms.is_empty()
}

/// Returns the aggregate inside `list` if it lists or weights a set of entities, so that `pick` can
/// draw from it directly. Otherwise returns `list` unchanged as the error.
#[expect(clippy::result_large_err, reason = "the expression is only handed back")]
fn into_entity_set(list: Expr) -> Result<Aggregate, Expr> {
    let is_set =
        |set: &Aggregate| is_listing(set) && matches!(set.selection.source, Source::Entities(_));
    match list.kind {
        ExprKind::Aggregate(set) if is_set(&set) => Arc::try_unwrap(set)
            .map_err(|shared| Expr { kind: ExprKind::Aggregate(shared), ..list }),
        _ => Err(list),
    }
}
