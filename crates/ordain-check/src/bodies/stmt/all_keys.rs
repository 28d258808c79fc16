//! Assignments to every key of a keyed field at once.

use std::sync::Arc;

use ordain_builtins::{Arith, Compare, Datum, Fold, table};
use ordain_syntax::with_stack;

use crate::bodies::BodyChecker;
use crate::tree::{
    Access, Assign, Elements, Expr, ExprKind, Local, Scope, Selection, Source, Stmt, StmtKind,
    Switch,
};
use crate::{FieldId, Keyed, Map, Type, build};

/// Where each key's value comes from. Only the last of these makes a list for every row.
enum Values {
    Same(Expr),
    /// A field with the same keys: its owner and its first column.
    Field(Expr, FieldId),
    Each(Vec<Expr>),
    List(Expr),
}

impl BodyChecker<'_> {
    /// Builds a loop that stores into every key of a keyed field. `value` is either one value for
    /// all keys, or a list with an element for each key.
    pub(super) fn assign_all_keys(
        &mut self,
        entity: Expr,
        keyed: &Keyed,
        op: Option<Arith>,
        value: Expr,
        percent: bool,
    ) -> Option<StmtKind> {
        let span = value.span;
        let (mut lets, for_all_keys) = (Vec::new(), (!percent).then(|| value.clone().into()));
        let values = self.values_of_keys(keyed, value, &mut lets, |checker, column| match op {
            None => checker.build().read(entity.clone(), column, span),
            Some(Arith::Add | Arith::Sub) => build::number(0.0, span),
            Some(_) => build::number(1.0, span),
        })?;
        let [index, key] = [(); 2].map(|()| self.env.locals.fresh());
        let keys = build::literal(
            (0..keyed.count).map(Datum::Word).collect(),
            Type::list(keyed.domain.clone()),
            span,
        );
        let selection = Selection {
            element: key,
            ty: keyed.domain.clone(),
            index,
            source: Source::List(keys),
            filter: None,
        };
        let (subject, ty) = (selection.read(span), self.symbols.schema[keyed.first].ty.clone());
        let mut own = match values {
            Values::Same(value) => value,
            Values::Field(owner, first) => {
                self.build().access(Access::Key, first, vec![owner, subject], span)
            }
            Values::Each(arms) => {
                let arm_of = (0..keyed.count).collect();
                self.build().switch(Switch { subject, arm_of, arm_of_none: None, arms }, ty, span)
            }
            Values::List(list) => {
                let index = Expr::new(ExprKind::Local(index), Type::Number, span);
                self.build().builtin(&table::ELEMENT, vec![list, index], ty, span)
            }
        };
        if percent {
            let current = self.build().access(
                Access::Key,
                keyed.first,
                vec![entity.clone(), selection.read(span)],
                span,
            );
            own = self.build().share(current, own, span);
        }
        let key = Some(selection.read(span));
        let assign = Assign { key, for_all_keys, ..Assign::new(entity, keyed.first, op, own) };
        let scope =
            Scope::plain(selection, vec![Stmt { kind: StmtKind::Assign(assign), span }], span);
        // The `let`s have a block of their own, so that a fault in one skips no later statement.
        let lets =
            lets.into_iter().map(|(local, value)| Stmt { kind: StmtKind::Let(local, value), span });
        let block = lets.chain([scope]).collect();
        let always = build::literal(true.into(), Type::Bool, span);
        Some(StmtKind::If { arms: vec![(always, block)], otherwise: Vec::new() })
    }

    /// Splits `value` into `lets`, which compute it once for each row, and reads that cannot fault.
    fn values_of_keys(
        &mut self,
        keyed: &Keyed,
        mut value: Expr,
        lets: &mut Vec<(Local, Expr)>,
        omitted: impl Fn(&mut Self, FieldId) -> Expr,
    ) -> Option<Values> {
        /// A longer list is not split into variables.
        const MOST_VARIABLES: usize = 64;
        if let ExprKind::Let(bindings, body) = &value.kind
            && matches!(body.kind, ExprKind::List(_))
        {
            lets.extend(bindings.iter().cloned());
            value = Expr::clone(body);
        }
        let mut hold = |checker: &mut Self, value: Expr| {
            let local = checker.env.locals.fresh();
            let read = value.read_from(local);
            lets.push((local, value));
            read
        };
        if let ExprKind::Access(Access::AllKeys, first, args) = &value.kind
            && self.symbols.schema[*first]
                .keyed
                .as_ref()
                .is_some_and(|it| it.domain == keyed.domain)
        {
            let owner = hold(self, args[0].clone());
            // An empty link is one fault, and not one for each key.
            let test = self.build().read(owner.clone(), *first, value.span);
            hold(self, test);
            return Some(Values::Field(owner, *first));
        }
        let value = self.written_out(&value, keyed.count).unwrap_or(value);
        let value = self.for_each_key(keyed, value, omitted)?;
        Some(match (&value.kind, value.ty.element()) {
            (_, None) => Values::Same(hold(self, value)),
            _ if value.constant().is_some() => Values::List(value),
            (ExprKind::List(items), Some(ty))
                if ty.is_scalar() && items.exprs.len() <= MOST_VARIABLES =>
            {
                Values::Each(items.exprs.iter().map(|item| hold(self, item.clone())).collect())
            }
            _ => Values::List(hold(self, value)),
        })
    }

    /// Turns a small `map` of `count` constants into the list of its formula for each of them.
    fn written_out(&mut self, list: &Expr, count: u32) -> Option<Expr> {
        const MOST_NODES: u32 = 1000;
        let ExprKind::Aggregate(map) = &list.kind else { return None };
        let (Selection { element, index, ty, filter, .. }, span) = (&map.selection, list.span);
        let (Fold::Map, None, [term], Some(Elements::Constant(elements))) =
            (map.fold, filter, &map.terms[..], map.selection.known_elements())
        else {
            return None;
        };
        let is_small = count.saturating_mul(term.cost.size) <= MOST_NODES;
        if !term.cost.in_lanes || !is_small || elements.list().len() != count as usize {
            return None;
        }
        // An aggregate that is the same for all elements would no longer be computed only once.
        let mut has_shared_total = false;
        term.walk(&mut |part| {
            has_shared_total |= part.cost.remembered > 0 && !part.free().contains_key(element);
        });
        if has_shared_total {
            return None;
        }
        let mut build = self.build();
        let items = elements.list().iter().enumerate().map(|(at, value)| {
            let bindings = vec![
                (*index, build::number(at as f64, span)),
                (*element, build::literal(value.clone(), ty.clone(), span)),
            ];
            build.after(bindings, term.clone(), span)
        });
        let items = ExprKind::list(items.collect());
        Some(build.node(items, list.ty.clone(), span))
    }

    /// Returns a keyed field or stat that passes `test`, and whose bare name may give `value`.
    pub fn keyed_source(&self, value: &Expr, test: &dyn Fn(&Keyed) -> bool) -> Option<Arc<Keyed>> {
        let schema = &self.symbols.schema;
        let within = |part| with_stack(|| self.keyed_source(part, test));
        let keyed = match &value.kind {
            _ if value.ty.element().is_none() => None,
            ExprKind::Access(Access::AllKeys, first, _) => schema[*first].keyed.as_ref(),
            ExprKind::Field(_, field) => self.definitions.let_sources.get(&schema[*field].name),
            ExprKind::Local(local) => self.env.keyed_sources.get(local),
            ExprKind::Call(function, _) => self.definitions.keyed_sources.get(&function.index),
            ExprKind::Let(_, body) => return within(body),
            ExprKind::If(parts) => return parts[1..].iter().find_map(within),
            ExprKind::Switch(switch) => return switch.arms.iter().find_map(within),
            // A bare stat has become a list of readings, which all have its span.
            ExprKind::List(items) => {
                let first = items.exprs.first().filter(|first| first.span == value.span)?;
                let ExprKind::Call(function, _) = &first.kind else { return None };
                schema.fields.iter().find(|it| it.stat == Some(function.index))?.keyed.as_ref()
            }
            _ => None,
        };
        keyed.filter(|keyed| test(keyed)).cloned()
    }

    /// Makes `value`, if it is a list, have one element for each key. `omitted` builds the element
    /// for the column of a key that the list [may leave out](Self::keys_of_list). A list whose length
    /// is known is checked now, and gives `None` if that is wrong. Any other is checked at run time.
    pub fn for_each_key(
        &mut self,
        keyed: &Keyed,
        value: Expr,
        omitted: impl Fn(&mut Self, FieldId) -> Expr,
    ) -> Option<Expr> {
        let (ty, span) = (value.ty.clone(), value.span);
        let Some(element) = ty.element() else { return Some(value) };
        if let Some(other) = self.keyed_source(&value, &|other| other.domain != keyed.domain) {
            let [own, others] = [keyed, &other].map(|it| it.domain.name(&self.symbols.schema));
            let message =
                format!("`{}` is keyed by `{own}`, but `{}` by `{others}`", keyed.name, other.name);
            self.session
                .error(span, "type-mismatch", message)
                .hint("write a list with a value for each key");
            return None;
        }
        let known = self.known_keys(keyed);
        let list = |checker: &mut Self, mut given: Map<u32, Expr>| {
            let of_key = |key| {
                given.remove(&key).unwrap_or_else(|| omitted(checker, keyed.first.at_key(key)))
            };
            let elements = ExprKind::list((0..keyed.count).map(of_key).collect());
            checker.build().node(elements, ty.clone(), span)
        };
        if let ExprKind::List(items) = &value.kind {
            let keys = self.keys_of_list(keyed, items.exprs.len(), span)?;
            if keys.len() == keyed.count as usize {
                return Some(value);
            }
            return Some(list(self, keys.into_iter().zip(items.exprs.iter().cloned()).collect()));
        }
        let count = build::number(keyed.count.into(), span);
        if known.len() == keyed.count as usize {
            return Some(self.build().builtin(&table::OF_LENGTH, vec![value, count], ty, span));
        }
        let held = self.env.locals.fresh();
        let own = value.read_from(held);
        let nth = |(index, &key): (u32, _)| {
            let args = vec![own.clone(), build::number(index.into(), span)];
            (key, self.build().builtin(&table::ELEMENT, args, element.clone(), span))
        };
        let given = (0..).zip(&known).map(nth).collect();
        let padded = list(self, given);
        let mut build = self.build();
        let length = build.builtin(&table::LENGTH, vec![own.clone()], Type::Number, span);
        let is_short =
            build.judge(Compare::Eq, length, build::number(known.len() as f64, span), span);
        let whole = build.builtin(&table::OF_LENGTH, vec![own, count], ty.clone(), span);
        let either = build.choice(is_short, padded, whole, ty, span);
        Some(build.after(vec![(held, value)], either, span))
    }
}
