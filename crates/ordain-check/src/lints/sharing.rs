//! Works out whether several rows of a statement can reach the same entity.
//!
//! Each expression gets a symbolic value, in a graph of functional dependencies. A value is
//! *determined* by its operands, and it *implies* the values that can be recovered from it, as an
//! entity implies its parent and a key implies its entity. An entity is shared unless it implies
//! the row of every scope that runs for several rows.

use std::collections::BTreeSet;

use ordain_builtins::{Arith, Compare, Fold};
use ordain_syntax::with_stack;

use crate::tree::{Aggregate, Among, Expr, ExprKind, Local, Scope, Selection, Source};
use crate::{FieldId, KindId, Map, Schema};

/// The budget steps charged for each new value, so that the budget also bounds the graph's memory.
const VALUE_COST: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(usize);

/// The symbolic value of every expression that is the same for all rows.
const UNIFORM: Value = Value(0);

/// The symbolic values of the variables in one rule or call. A variable that is not in the map is
/// the same for all rows.
pub type Bindings = Map<Local, Value>;

/// The values that must be equal in any two rows that reach the same entity.
pub struct Known(BTreeSet<Value>);

#[derive(Default)]
struct Node {
    operands: Vec<Value>,
    implies: Vec<Value>,
    /// The entity that this value helps to identify: the value is that entity, or a part of its
    /// key.
    identifies: Option<(Value, KindId)>,
}

pub struct Sharing<'a> {
    schema: &'a Schema,
    /// The row values of the enclosing scopes that turn one row into several, back to the nearest
    /// `one by one`.
    pub spread: Vec<Value>,
    nodes: Vec<Node>,
    /// The symbolic value of each `(entity, field)` that has been read. The field `None` stands for
    /// `id`.
    fields: Map<(Value, Option<FieldId>), Value>,
    /// The steps that the analysis may still take.
    budget: usize,
}

impl<'a> Sharing<'a> {
    pub fn new(schema: &'a Schema, budget: usize) -> Self {
        let nodes = vec![Node::default()];
        Self { schema, spread: Vec::new(), nodes, fields: Map::default(), budget }
    }

    /// Charges `steps` to the budget. Returns `false` once it is spent, after which the analysis's
    /// results are unreliable.
    pub fn afford(&mut self, steps: usize) -> bool {
        self.budget = self.budget.saturating_sub(steps + 1);
        self.budget > 0
    }

    fn add(&mut self, node: Node) -> Value {
        if !self.afford(VALUE_COST + node.operands.len()) {
            return UNIFORM;
        }
        self.nodes.push(node);
        Value(self.nodes.len() - 1)
    }

    /// Returns a value that is a function of `operands`: rows that agree on them agree on the
    /// value.
    pub fn function(&mut self, mut operands: Vec<Value>) -> Value {
        operands.retain(|&operand| operand != UNIFORM);
        if operands.is_empty() { UNIFORM } else { self.add(Node { operands, ..Node::default() }) }
    }

    /// Returns an injective function of `operands`: the value differs whenever any operand does.
    pub fn injection(&mut self, operands: Vec<Value>) -> Value {
        self.add(Node { implies: operands.clone(), operands, identifies: None })
    }

    fn field(&mut self, owner: Value, field: Option<FieldId>) -> Value {
        if owner == UNIFORM {
            return UNIFORM;
        }
        if let Some(&value) = self.fields.get(&(owner, field)) {
            return value;
        }
        let value = match field {
            Some(field) => {
                let kind = self.schema[field].kind;
                let identifies = self.schema.is_in_key(field).then_some((owner, kind));
                self.add(Node { operands: vec![owner], implies: Vec::new(), identifies })
            }
            None => self.injection(vec![owner]),
        };
        self.fields.insert((owner, field), value);
        value
    }

    /// Records that a field of an entity is known to hold a value.
    fn equate(&mut self, owner: Value, field: Option<FieldId>, value: Value) {
        self.fields.insert((owner, field), value);
        self.nodes[owner.0].implies.push(value);
    }

    pub fn value(&mut self, bindings: &mut Bindings, expr: &Expr) -> Value {
        if self.spread.is_empty() || !self.afford(0) {
            return UNIFORM;
        }
        with_stack(|| match &expr.kind {
            ExprKind::Local(local) => bindings.get(local).copied().unwrap_or(UNIFORM),
            ExprKind::Field(owner, field) => {
                let owner = self.value(bindings, owner);
                self.field(owner, Some(*field))
            }
            ExprKind::Id(owner) => {
                let owner = self.value(bindings, owner);
                self.field(owner, None)
            }
            ExprKind::Lookup { key, .. } => {
                let key = self.values(bindings, key);
                self.injection(key)
            }
            ExprKind::Arith(Arith::Add | Arith::Sub, pair) => {
                let pair = self.values(bindings, pair.iter());
                if pair.contains(&UNIFORM) { self.injection(pair) } else { self.function(pair) }
            }
            ExprKind::Let(lets, body) => {
                for (local, value) in lets {
                    let value = self.value(bindings, value);
                    bindings.insert(*local, value);
                }
                self.value(bindings, body)
            }
            ExprKind::Call(function, args) if function.is_inlined() && expr.ty.kind().is_some() => {
                let mut params = (0..).map(Local).zip(self.values(bindings, args)).collect();
                self.value(&mut params, &function.body)
            }
            ExprKind::Aggregate(aggregate) => match aggregate.fold {
                Fold::Find | Fold::Choose => self.open_aggregate(bindings, aggregate),
                _ => self.inputs(bindings, aggregate),
            },
            ExprKind::Literal(_)
            | ExprKind::Tick
            | ExprKind::Seed
            | ExprKind::Member(..)
            | ExprKind::Arith(..)
            | ExprKind::Compare(..)
            | ExprKind::Not(_)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::If(_)
            | ExprKind::Builtin(..)
            | ExprKind::Call(..)
            | ExprKind::Extern(..)
            | ExprKind::List(_)
            | ExprKind::Template(_)
            | ExprKind::HeldLines(..)
            | ExprKind::Lottery(..)
            | ExprKind::Access(..)
            | ExprKind::Reason(..)
            | ExprKind::Switch(_) => {
                let mut operands = Vec::new();
                expr.kind.each_child(&mut |child| operands.push(self.value(bindings, child)));
                self.function(operands)
            }
        })
    }

    pub fn values<'e>(
        &mut self,
        bindings: &mut Bindings,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Vec<Value> {
        exprs.into_iter().map(|expr| self.value(bindings, expr)).collect()
    }

    /// Returns a value that is a function of everything that an aggregate reads from enclosing
    /// code.
    fn inputs(&mut self, bindings: &mut Bindings, aggregate: &Aggregate) -> Value {
        let operands = match &aggregate.inputs {
            Some(inputs) => self.values(bindings, inputs),
            None => {
                aggregate.free.keys().filter_map(|local| bindings.get(local)).copied().collect()
            }
        };
        self.function(operands)
    }

    /// Binds an aggregate's element variable, and returns the element's symbolic value.
    pub fn open_aggregate(&mut self, bindings: &mut Bindings, aggregate: &Aggregate) -> Value {
        let inputs = self.inputs(bindings, aggregate);
        self.element(bindings, &aggregate.selection, vec![inputs])
    }

    /// Enters a scope of many rows about which nothing is known but that they are distinct. Returns
    /// the row's symbolic value.
    pub fn open_row(&mut self) -> Value {
        let row = self.add(Node::default());
        self.spread.push(row);
        row
    }

    /// Binds a scope's element, as its `where` sees it. Returns whether the scope can turn one row
    /// into several.
    pub fn open(&mut self, bindings: &mut Bindings, scope: &Scope) -> bool {
        let selection = &scope.selection;
        let single = match &selection.source {
            Source::Link(entity) => self.value(bindings, entity),
            Source::Ensure(spawn) => {
                let key = spawn.fields.iter().take(self.schema[spawn.kind].key.len());
                let key = self.values(bindings, key.map(|(_, part)| part));
                self.injection(key)
            }
            Source::List(_) | Source::Entities(_) => {
                // With `limit 1`, the chosen element also depends on the outer variables in `where`
                // and `order by`.
                let mut operands = self.values(bindings, selection.source.exprs());
                if takes_one(scope) {
                    let clauses = selection.filter.iter().chain(&scope.order);
                    let free = clauses.flat_map(|clause| clause.free().into_keys());
                    let outer = free.filter(|&local| !selection.binds(local));
                    operands.extend(outer.filter_map(|local| bindings.get(&local)));
                }
                let row = self.element(bindings, selection, operands);
                self.spread.push(row);
                return true;
            }
        };
        bindings.insert(selection.element, single);
        false
    }

    /// Binds a selection's element to a new value and returns that value. It records the equalities
    /// that the source and the `where` imply.
    fn element(
        &mut self,
        bindings: &mut Bindings,
        selection: &Selection,
        operands: Vec<Value>,
    ) -> Value {
        let element = self.add(Node { operands, ..Node::default() });
        self.nodes[element.0].identifies = selection.ty.kind().map(|kind| (element, kind));
        let index = self.function(vec![element]);
        bindings.extend([(selection.element, element), (selection.index, index)]);
        if let Source::Entities(entities) = &selection.source {
            self.link_to_anchor(bindings, element, &entities.among);
        }
        for condition in selection.filter.iter().flat_map(Expr::conjuncts) {
            if let ExprKind::Compare(Compare::Eq, pair) = &condition.kind {
                self.note_equality(bindings, selection.element, &pair[0], &pair[1]);
                self.note_equality(bindings, selection.element, &pair[1], &pair[0]);
            }
        }
        element
    }

    fn link_to_anchor(&mut self, bindings: &mut Bindings, element: Value, among: &Among) {
        let schema = self.schema;
        let (anchor, links): (_, Vec<_>) = match among {
            Among::Linked(anchor, link) => (anchor, vec![*link]),
            Among::Descendants(anchor, path)
                if !anchor.ty.kind().is_some_and(|kind| schema.is_tree(kind)) =>
            {
                (anchor, path.iter().rev().filter_map(|&kind| schema[kind].parent).collect())
            }
            // Here several anchors can reach one element, so the element implies no anchor.
            Among::Descendants(..) | Among::Ancestors(_) | Among::Members(..) | Among::All => {
                return;
            }
        };
        let Some((&last, between)) = links.split_last() else { return };
        let anchor = self.value(bindings, anchor);
        let mut child = element;
        for &link in between {
            let parent = self.field(child, Some(link));
            self.equate(child, Some(link), parent);
            child = parent;
        }
        self.equate(child, Some(last), anchor);
    }

    /// Records `own == other`, if `own` is the element or a field of it and `other` does not read
    /// the element.
    fn note_equality(&mut self, bindings: &mut Bindings, element: Local, own: &Expr, other: &Expr) {
        let (owner, field) = match &own.kind {
            ExprKind::Field(owner, field) => (&**owner, Some(*field)),
            ExprKind::Id(owner) => (&**owner, None),
            _ => (own, None),
        };
        if owner.local() == Some(element) && !other.free().contains_key(&element) {
            let value = self.value(bindings, other);
            self.equate(bindings[&element], field, value);
        }
    }

    /// Updates `spread` for the body of a scope; `spreads` is what `open` returned for it.
    /// `one by one` and `limit 1` leave fewer rows in the body than in the `where`.
    pub fn enter_body(&mut self, scope: &Scope, spreads: bool) {
        if scope.one_by_one {
            self.spread.clear();
        } else if spreads && takes_one(scope) {
            self.spread.pop();
        }
    }

    /// Returns the values that are equal in all rows that reach the same `entity`, or `None` if
    /// only one row can reach it.
    pub fn shared(&mut self, entity: Value) -> Option<Known> {
        let mut known = Known(BTreeSet::new());
        let mut found = vec![entity];
        while !found.is_empty() && self.afford(known.0.len() + self.spread.len()) {
            while let Some(value) = found.pop() {
                if known.0.insert(value) {
                    found.extend(&self.nodes[value.0].implies);
                }
            }
            if self.spread.iter().all(|row| known.0.contains(row)) {
                return None;
            }
            let parts = known.0.iter().chain(&self.spread);
            let owners: Vec<_> = parts.filter_map(|part| self.nodes[part.0].identifies).collect();
            for (owner, kind) in owners {
                if !known.0.contains(&owner) && self.is_identified(owner, kind, &known) {
                    found.push(owner);
                }
            }
        }
        Some(known)
    }

    /// Whether rows that agree on `known` must also agree on an entity's id or on its whole key.
    fn is_identified(&mut self, entity: Value, kind: KindId, known: &Known) -> bool {
        let key = &self.schema[kind].key;
        let mut agree_on = |field| {
            let value = self.fields.get(&(entity, field)).copied();
            value.is_some_and(|value| self.is_determined(value, known))
        };
        agree_on(None) || (!key.is_empty() && key.iter().all(|&field| agree_on(Some(field))))
    }

    /// Whether rows that agree on the `known` values must also agree on `value`.
    pub fn is_determined(&mut self, value: Value, known: &Known) -> bool {
        let mut seen = BTreeSet::new();
        let mut open = vec![value];
        while let Some(value) = open.pop() {
            if known.0.contains(&value) || !seen.insert(value) {
                continue;
            }
            let steps = self.nodes[value.0].operands.len();
            if self.spread.contains(&value) || !self.afford(steps) {
                return false;
            }
            open.extend(&self.nodes[value.0].operands);
        }
        true
    }
}

fn takes_one(scope: &Scope) -> bool {
    scope.limit.as_ref().and_then(Expr::number).is_some_and(|limit| limit < 2.0)
}
