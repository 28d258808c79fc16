//! Turns typed expressions into a graph. Small functions are inlined, both branches of a choice are
//! computed, and what has no kernel is left to the row evaluator, in just the rows that need it.

use std::collections::BTreeSet;

use ordain_builtins::{Arith, Compare, Datum, NONE, table};
use ordain_check::tree::{Access, Expr, ExprKind, Local};
use ordain_check::{FieldId, KindId, Type};
use ordain_syntax::with_stack;

use super::graph::{Class, Graph, Level, MathOp, Pure, Val};
use crate::Map;
use crate::frame::Layout;
use crate::interp::tables::bits_of;
use crate::interp::{Library, NodeId};

pub struct Lower<'a> {
    pub library: &'a Library,
    pub layout: Layout,
    pub graph: Graph,
    /// The variables of the innermost inlined function, or the `let`s of the program itself.
    pub bound: Map<Local, Val>,
    pub locals: u32,
    /// Whether calls are inlined even if they are not plain.
    pub inlines_calls: bool,
    /// Whether the program stores, so that nothing else may read the columns while it runs.
    pub is_pass: bool,
    /// The calls that are being inlined, outermost first.
    pub calls: Vec<NodeId>,
    /// The conditions that enclose the current expression, each with the value that leads to it.
    pub guards: Vec<(Val, bool)>,
    /// The number of stores so far into each field of the subject.
    pub stores: Map<FieldId, u32>,
    /// `own_reads` holds the fields read from the subject's columns, and `other_reads` those read
    /// by a gather, which may reach any entity.
    pub own_reads: BTreeSet<FieldId>,
    pub other_reads: BTreeSet<FieldId>,
}

impl<'a> Lower<'a> {
    pub fn new(library: &'a Library, layout: Layout, locals: u32) -> Self {
        let (graph, bound, guards, stores, own_reads, other_reads) = Default::default();
        Self {
            library,
            layout,
            graph,
            bound,
            locals,
            inlines_calls: true,
            is_pass: false,
            calls: Vec::new(),
            guards,
            stores,
            own_reads,
            other_reads,
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Val {
        if expr.cost.in_lanes { with_stack(|| self.node(expr)) } else { self.fallback(expr) }
    }

    pub fn op(&mut self, op: Pure, args: &[Val], class: Class) -> Val {
        self.graph.pure(op, args, class, Level::Uniform)
    }

    pub fn literal(&mut self, value: &Datum, class: Class) -> Val {
        self.op(Pure::Constant(bits_of(value)), &[], class)
    }

    pub fn number(&mut self, number: f64) -> Val {
        self.literal(&Datum::Number(number), Class::Number)
    }

    fn values(&mut self, exprs: &[Expr]) -> Vec<Val> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn node(&mut self, expr: &Expr) -> Val {
        let class = Class::of(&expr.ty);
        let (op, args) = match &expr.kind {
            ExprKind::Literal(value) => return self.literal(value, class),
            ExprKind::Local(local) => return self.variable(*local, class),
            ExprKind::Tick => (Pure::Tick, Vec::new()),
            ExprKind::Seed => (Pure::Seed, Vec::new()),
            ExprKind::Field(entity, field) => {
                let slot = self.value(entity);
                return self.field(slot, *field, class);
            }
            ExprKind::Access(access, field, args) => {
                return self.access(*access, *field, args, class);
            }
            ExprKind::Switch(switch) if let Some(arm) = self.known_arm(switch) => {
                return self.value(arm);
            }
            ExprKind::Switch(switch) if switch.is_small() && !self.prefers_arms_apart(switch) => {
                return self.select_arm(switch, &expr.ty);
            }
            ExprKind::Id(entity) => match (entity.ty.kind(), self.value(entity)) {
                (Some(kind), slot) if self.is_subject(slot) => {
                    return self.graph.pure(Pure::SubjectId(kind), &[], class, Level::Row);
                }
                (Some(kind), slot) => {
                    let slot = self.tested(slot);
                    let id = self.op(Pure::Id(kind), &[slot], class);
                    if self.is_present(slot) {
                        self.graph.nodes[id.0].bound = u32::MAX.into();
                    }
                    return id;
                }
                (None, _) => (Pure::Constant(f64::NAN.to_bits()), Vec::new()),
            },
            ExprKind::Lookup { kind, key, missing } => {
                match key.iter().map(Expr::constant).collect() {
                    Some(key) => (Pure::Find(*kind, key, *missing), Vec::new()),
                    None => (Pure::Lookup(*kind, *missing), self.values(key)),
                }
            }
            ExprKind::Arith(Arith::Pow, pair) if pair[1].number() == Some(2.0) => {
                (Pure::Arith(Arith::Mul), vec![self.value(&pair[0]); 2])
            }
            ExprKind::Arith(op, pair) => {
                let (a, b) = (self.value(&pair[0]), self.value(&pair[1]));
                return self.arith(*op, a, b);
            }
            ExprKind::Compare(op, _)
                if let Some((owner, field, text)) = expr.kind.as_text_test() =>
            {
                self.other_reads.insert(field);
                (Pure::TextTest(field, text.clone(), *op == Compare::Ne), vec![self.value(owner)])
            }
            ExprKind::Compare(op, pair) => (Pure::Compare(*op), self.values(&pair[..])),
            ExprKind::Not(inner) => {
                (Pure::Logic, vec![self.value(inner), self.graph.word(0), self.graph.word(1)])
            }
            ExprKind::And(pair) => {
                let first = self.value(&pair[0]);
                (Pure::Logic, vec![first, self.guarded(first, true, &pair[1]), self.graph.word(0)])
            }
            ExprKind::Or(pair) => {
                let first = self.value(&pair[0]);
                (Pure::Logic, vec![first, self.graph.word(1), self.guarded(first, false, &pair[1])])
            }
            ExprKind::If(_) if let Some(value) = self.switch(expr) => return value,
            ExprKind::If(parts) => {
                let condition = self.value(&parts[0]);
                (
                    if expr.ty == Type::Bool { Pure::Logic } else { Pure::Select },
                    vec![
                        condition,
                        self.guarded(condition, true, &parts[1]),
                        self.guarded(condition, false, &parts[2]),
                    ],
                )
            }
            ExprKind::Reason(condition, _) => return self.value(condition),
            ExprKind::Let(..) if let Some(body) = expr.without_needless_test() => {
                return self.value(body);
            }
            ExprKind::Let(bindings, body) => {
                let outer = self.guards.len();
                let values = bindings.iter().map(|(local, value)| {
                    let value = self.value(value);
                    self.bound.insert(*local, value);
                    self.guard_by_soundness(value);
                    value
                });
                let (values, result) = (values.collect::<Vec<_>>(), self.value(body));
                self.guards.truncate(outer);
                return self.tainted(result, &values);
            }
            ExprKind::Builtin(..) if let Some((list, indexes)) = expr.kind.as_table_read() => {
                return self.read_table(&list, &indexes, class);
            }
            ExprKind::Builtin(..) if let Some(search) = expr.kind.as_unrolled_search() => {
                return self.unroll(search, &expr.ty);
            }
            ExprKind::Builtin(builtin, args) if std::ptr::eq(*builtin, &table::PRESENT) => {
                let (member, none) = (self.value(&args[0]), self.graph.word(NONE));
                let is_none = self.op(Pure::Compare(Compare::Eq), &[member, none], Class::Word);
                (Pure::Select, vec![is_none, self.nothing_found(&expr.ty), member])
            }
            ExprKind::Builtin(builtin, args) if builtin.own_name() == Some("positive") => {
                let (value, zero) = (self.value(&args[0]), self.number(0.0));
                return self.arith(Arith::Max, value, zero);
            }
            // `trend` and `clamp` are lowered to arithmetic, which a chain can hold; a kernel would
            // end the chain.
            ExprKind::Builtin(builtin, args) if builtin.own_name() == Some("trend") => {
                let args = self.values(args);
                let way = self.arith(Arith::Sub, args[1], args[0]);
                let step = self.arith(Arith::Div, way, args[2]);
                return self.arith(Arith::Add, args[0], step);
            }
            ExprKind::Builtin(builtin, args) if builtin.own_name() == Some("clamp") => {
                let args = self.values(args);
                let raised = self.arith(Arith::Max, args[0], args[1]);
                return self.arith(Arith::Min, raised, args[2]);
            }
            ExprKind::Builtin(builtin, args) => (Pure::Math(MathOp(builtin)), self.values(args)),
            ExprKind::Call(function, args)
                if function.is_inlined() && (self.inlines_calls || expr.cost.is_plain) =>
            {
                let args = self.values(args);
                let params = (0..).map(Local).zip(args.iter().copied()).collect();
                let caller = (
                    std::mem::replace(&mut self.bound, params),
                    std::mem::replace(&mut self.locals, function.header.locals),
                );
                let outer = self.guards.len();
                args.iter().for_each(|&arg| self.guard_by_soundness(arg));
                self.calls.push(NodeId::of(expr));
                let result = self.value(&function.body);
                self.calls.pop();
                self.guards.truncate(outer);
                (self.bound, self.locals) = caller;
                return self.tainted(result, &args);
            }
            ExprKind::Aggregate(aggregate) if aggregate.unrolled.is_some() => {
                return self.unroll(aggregate, &expr.ty);
            }
            ExprKind::Aggregate(count) if let Some(link) = count.counted_link => {
                self.other_reads.insert(link);
                (Pure::Linking(link), vec![self.value(count.selection.source.exprs()[0])])
            }
            ExprKind::Aggregate(_)
            | ExprKind::Call(..)
            | ExprKind::Switch(_)
            | ExprKind::Member(..)
            | ExprKind::Extern(..)
            | ExprKind::List(_)
            | ExprKind::HeldLines(..)
            | ExprKind::Lottery(..)
            | ExprKind::Template(_) => return self.fallback(expr),
        };
        self.op(op, &args, class)
    }

    pub fn arith(&mut self, op: Arith, a: Val, b: Val) -> Val {
        let loses_poison = match op {
            Arith::Add | Arith::Sub | Arith::Mul => false,
            Arith::Div => self.graph.may_fault(b),
            Arith::Min | Arith::Max => self.graph.may_fault(a) || self.graph.may_fault(b),
            Arith::Rem | Arith::Pow => true,
        };
        let op = if loses_poison { Pure::Guarded(op) } else { Pure::Arith(op) };
        self.op(op, &[a, b], Class::Number)
    }

    pub fn guarded(&mut self, condition: Val, wanted: bool, expr: &Expr) -> Val {
        self.guards.push((condition, wanted));
        let value = self.value(expr);
        self.guards.pop();
        value
    }

    /// Adds a guard so that later fallbacks skip the rows in which `binding` faults, because the
    /// row evaluator stops at a faulting binding.
    fn guard_by_soundness(&mut self, binding: Val) {
        if self.graph.may_fault(binding) {
            let yes = self.graph.word(1);
            let is_sound = self.tainted(yes, &[binding]);
            self.guards.push((is_sound, true));
        }
    }

    /// Returns `result`, poisoned in the rows where any binding faults. A faulting binding fails
    /// the whole expression even if nothing reads it.
    pub fn tainted(&mut self, result: Val, bindings: &[Val]) -> Val {
        bindings.iter().fold(result, |result, &binding| match self.graph.may_fault(binding) {
            true => self.op(Pure::Taint, &[result, binding], self.graph.class(result)),
            false => result,
        })
    }

    pub fn variable(&mut self, local: Local, class: Class) -> Val {
        let (op, level) = match self.bound.get(&local) {
            Some(value) => return *value,
            None if self.layout.is_subject(local) => (Pure::Subject, Level::Row),
            None if local >= self.layout.first_own => (Pure::Own(local), Level::Row),
            None => (Pure::Outer(local), Level::Group),
        };
        self.graph.pure(op, &[], class, level)
    }

    pub fn is_subject(&self, value: Val) -> bool {
        self.graph.pure_op(value) == Some(&Pure::Subject)
    }

    fn access(&mut self, access: Access, field: FieldId, args: &[Expr], class: Class) -> Val {
        let (mut args, schema) = (self.values(args), &self.library.program.schema);
        args[0] = self.tested(args[0]);
        if access == Access::Key
            && let Some(column) = self.column_at(field, args[1])
        {
            return self.field(args[0], column, class);
        }
        self.other_reads.extend(schema.columns_of(field));
        if let (Access::Contains, &[owner, member]) = (access, &args[..])
            && self.is_subject(owner)
            && self.graph.level(member) < Level::Row
            && !self.graph.may_fault(member)
        {
            return self.graph.pure(Pure::SubjectHas(field), &[member], class, Level::Row);
        }
        let value = self.op(Pure::Access(access, field), &args, class);

        let is_sound =
            self.is_present(args[0]) && args.iter().all(|&arg| !self.graph.may_fault(arg));
        if is_sound && matches!(access, Access::Count | Access::Contains) {
            self.graph.nodes[value.0].bound = u32::MAX.into();
        }
        value
    }

    /// Returns the column for `key` of the keyed field that starts at `first`, if `key` is a
    /// constant.
    pub fn column_at(&self, first: FieldId, key: Val) -> Option<FieldId> {
        self.library.program.schema.column_at(first, self.graph.nodes[key.0].word()?)
    }

    pub fn field(&mut self, slot: Val, field: FieldId, class: Class) -> Val {
        let (slot, schema) = (self.tested(slot), &self.library.program.schema);
        let value = if !self.is_subject(slot) || schema[field].is_sparse {
            self.other_reads.insert(field);
            self.op(Pure::Gather(field), &[slot], class)
        } else if schema.is_parent_link(field) {
            return self.graph.pure(Pure::Parent, &[], class, Level::Group);
        } else {
            self.own_reads.insert(field);
            self.graph.pure(
                Pure::Column(field, self.stores.get(&field).copied().unwrap_or(0)),
                &[],
                class,
                Level::Row,
            )
        };
        if self.is_present(slot) || schema[field].kind == KindId::GLOBALS {
            self.graph.nodes[value.0].bound = schema[field].constraint.magnitude();
        }
        value
    }
}
