//! What an expression costs, and whether the batch evaluator can run it in SIMD lanes.
//!
//! Work is counted in steps, of roughly a nanosecond each. The count depends on the tree and on the
//! sizes of sets and values, never on an evaluator's strategy.

use ecow::EcoString;
use ordain_builtins::{Body, Compare, Datum, Fold, Meter, table};

use crate::tree::{Aggregate, Elements, Expr, ExprKind, Function, Selection, Source, Switch};
use crate::{FieldId, Type};

/// How many times more a node costs in the row evaluator than in the batch evaluator.
pub const ROW_FACTOR: u32 = 6;
/// The same for the arm of a large switch and the body of a large function. They run in batches, but
/// only where enough rows reach them.
const APART_FACTOR: u32 = 2;

/// A function of at most this many nodes is charged as part of its caller. A larger one is charged
/// when it is called, so that an exponentially growing call tree costs nothing until it runs.
pub(super) const INLINE_SIZE: u32 = 1000;

/// The batch evaluator computes every arm of a switch for every row if its non-literal arms have at
/// most this many nodes in all.
const SWITCH_SIZE: u32 = 900;
/// An aggregate with a random draw is charged up front for running this many elements in the row
/// evaluator.
const FEW_ELEMENTS: u32 = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The number of nodes in the expression, without the bodies of the functions that it calls.
    pub own_size: u32,
    /// The number of nodes, including the bodies of the functions that are small enough to inline.
    pub size: u32,
    /// The number of nodes if every call were inlined.
    pub unfolded: u32,
    /// The steps of work for one row, without what aggregates, lists and text are charged at run
    /// time.
    pub steps: u32,
    /// The height of the expression's tree, including the bodies of the functions that it calls.
    pub depth: u32,
    /// Whether the batch evaluator can run this node in SIMD lanes.
    pub in_lanes: bool,
    /// Whether the expression has only arithmetic and field reads, so that its cost is fixed.
    pub is_plain: bool,
    pub reads_world: bool,
    pub draws: bool,
    /// Whether it has a condition with a reason, perhaps through a call.
    pub has_reason: bool,
    /// Whether it has an unrolled aggregate, perhaps through a call.
    pub has_unrolled: bool,
    /// The number of cached aggregates in the expression, including those in every function call.
    pub remembered: u32,
}

impl Cost {
    pub(crate) fn of(kind: &ExprKind, ty: &Type) -> Self {
        let mut cost = Self { in_lanes: ty.is_scalar(), is_plain: true, ..Self::default() };
        let mut scalar_parts = true;
        cost.own_size = 1;
        kind.each_child(&mut |child| {
            scalar_parts &= child.ty.is_scalar();
            cost.include(child.cost);
            cost.own_size = cost.own_size.saturating_add(child.cost.own_size);
        });
        let mut own: u32 = 1;
        match kind {
            ExprKind::Literal(_) | ExprKind::Local(_) => own = 0,
            ExprKind::Tick | ExprKind::Field(..) | ExprKind::Id(_) => cost.reads_world = true,
            ExprKind::Seed => cost.draws = true,
            ExprKind::Reason(..) => (own, cost.has_reason) = (0, true),
            ExprKind::Lookup { key, .. } => {
                cost.reads_world = true;
                // A literal key is looked up once for all rows, so it costs nothing per row.
                if key.iter().all(|part| part.literal().is_some()) {
                    (scalar_parts, cost.is_plain, cost.steps) = (true, true, 0);
                } else {
                    own = 24;
                }
            }
            ExprKind::Compare(..) if let Some((owner, _, text)) = kind.as_text_test() => {
                (cost, scalar_parts) =
                    (Self { in_lanes: true, reads_world: true, ..owner.cost }, true);
                (cost.own_size, own) = (cost.own_size + 3, 8 + (text.len() / 8) as u32);
            }
            ExprKind::Arith(op, _) => own = op.cost(),
            ExprKind::Builtin(..) if let Some((_, indexes)) = kind.as_table_read() => {
                // A constant list is compiled to a lookup table, so its length adds no cost. Each
                // index after the first takes two more look-ups, a test and an addition.
                cost = Self { in_lanes: ty.is_scalar(), is_plain: true, ..Self::default() };
                for index in &indexes {
                    cost.include(index.cost);
                    cost.own_size = cost.own_size.saturating_add(index.cost.own_size + 1);
                }
                (scalar_parts, own) = (true, 6 * indexes.len() as u32 - 4);
                cost.depth += indexes.len() as u32 - 1;
            }
            ExprKind::Builtin(..) if let Some(search) = kind.as_unrolled_search() => {
                (cost, scalar_parts) = (cost.of_unrolled(search), true);
            }
            ExprKind::HeldLines(index, _) => {
                // A line's steps are charged at run time, and only if its modifier is held.
                for line in &index.lines {
                    cost.include(Self { size: 0, steps: 0, ..line.body.cost });
                }
                (own, cost.is_plain, cost.reads_world) = (4, false, true);
            }
            ExprKind::Lottery(..) => (own, cost.reads_world) = (8, true),
            ExprKind::Builtin(builtin, _) => {
                own = builtin.cost;
                cost.in_lanes &= matches!(builtin.body, Body::Math(_))
                    || std::ptr::eq(*builtin, &table::PRESENT);
                cost.draws |= builtin.name == ordain_builtins::table::MIX.name;
            }
            ExprKind::Call(function, _) if function.is_inlined() => {
                cost.include(function.body.cost)
            }
            ExprKind::Call(function, _) => {
                cost.include(Self { size: 0, steps: 0, ..function.body.cost });
                cost.in_lanes = false;
            }
            ExprKind::Extern(..) => (own, cost.in_lanes, cost.reads_world) = (32, false, true),
            ExprKind::Member(..) => own = 16,
            ExprKind::Access(..) => (own, cost.reads_world) = (4, true),
            ExprKind::Switch(switch) => (own, cost) = (2, cost.of_switch(switch)),
            ExprKind::Template(parts) => own = 16 * parts.len() as u32,
            ExprKind::Aggregate(aggregate) if aggregate.counted_link.is_some() => {
                (own, cost.reads_world) = (4, true)
            }
            ExprKind::Aggregate(aggregate) if aggregate.unrolled.is_some() => {
                (cost, scalar_parts) = (cost.of_unrolled(aggregate), true);
                // The optional result of a search is a list, which only the row evaluator makes.
                own = if ty.is_scalar() { 1 } else { cost.size };
            }
            ExprKind::Aggregate(aggregate) => {
                let once = aggregate
                    .selection
                    .source
                    .exprs()
                    .into_iter()
                    .chain(&aggregate.default)
                    .chain(aggregate.draw_parts());
                cost.steps = once.fold(0, |steps, part| steps.saturating_add(part.cost.steps));
                (own, scalar_parts, cost.is_plain) = (40, true, false);
                if aggregate.inputs.is_none() && cost.draws && aggregate.runs_in_lanes() {
                    // An aggregate that draws is never cached, and a small set runs in the slower
                    // row evaluator, so charge for that up front.
                    let size = aggregate.per_element().map(|part| part.cost.size);
                    let size = size.fold(0, u32::saturating_add);
                    own = size.saturating_mul(FEW_ELEMENTS * ROW_FACTOR).saturating_add(own);
                }
                cost.in_lanes &= aggregate.runs_in_lanes();
                cost.reads_world |= matches!(aggregate.selection.source, Source::Entities(_))
                    || aggregate.fold.is_search();
                cost.remembered = cost.remembered.saturating_add(aggregate.inputs.is_some().into());
            }
            ExprKind::Compare(..)
            | ExprKind::Not(_)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::If(_)
            | ExprKind::Let(..)
            | ExprKind::List(_) => {}
        }
        cost.in_lanes &= scalar_parts;
        cost.is_plain &= cost.in_lanes;
        (cost.size, cost.unfolded) = (cost.size.saturating_add(1), cost.unfolded.saturating_add(1));
        cost.depth += 1;
        if !cost.in_lanes {
            // The row evaluator runs this node's children too. Those that could run in lanes were
            // priced at the batch rate, so add the row rate for them.
            cost.in_lanes = ty.is_scalar() && kind.may_run_apart();
            own = own.max(1).saturating_mul(ROW_FACTOR);
            let mut size = 0_u32;
            kind.each_child(&mut |child| {
                if child.cost.in_lanes {
                    size = size.saturating_add(child.cost.size)
                }
            });
            // Only one arm of a switch runs, so do not charge for them all.
            let size = if let ExprKind::Switch(_) = kind { size.min(cost.size) } else { size };
            own = own.saturating_add(size.saturating_mul(if cost.in_lanes {
                APART_FACTOR
            } else {
                ROW_FACTOR
            }));
        }
        cost.steps = cost.steps.saturating_add(own);
        cost
    }

    /// Adjusts `self`, the summed cost of a switch's parts, to the parts that run. A small switch
    /// computes all arms in lanes. A large one runs only the selected arm.
    fn of_switch(self, switch: &Switch) -> Self {
        let (computed, subject) = (switch.computed_arms(), switch.subject.cost);
        if switch.is_small() {
            return Self { size: subject.size.saturating_add(switch.size_of_arms()), ..self };
        }
        let largest = |part: fn(&Self) -> u32| {
            let of_arms = computed.clone().map(|arm| part(&arm.cost)).max();
            part(&subject).saturating_add(of_arms.unwrap_or(0))
        };
        Self {
            size: largest(|cost| cost.size),
            steps: largest(|cost| cost.steps),
            unfolded: largest(|cost| cost.unfolded),
            in_lanes: false,
            ..self
        }
    }

    /// Adjusts `self`, the summed cost of an aggregate's parts, to that of writing it out.
    fn of_unrolled(self, aggregate: &Aggregate) -> Self {
        let count = aggregate.unrolled.unwrap_or(0);
        let total = |part| aggregate.written_out(count, part);
        Self {
            size: total(|cost| cost.size),
            unfolded: total(|cost| cost.unfolded),
            steps: total(|cost| cost.steps),
            is_plain: true,
            has_unrolled: true,
            ..self
        }
    }

    fn include(&mut self, part: Cost) {
        self.size = self.size.saturating_add(part.size);
        self.unfolded = self.unfolded.saturating_add(part.unfolded);
        self.steps = self.steps.saturating_add(part.steps);
        self.depth = self.depth.max(part.depth);
        self.is_plain &= part.is_plain;
        self.reads_world |= part.reads_world;
        self.draws |= part.draws;
        self.has_reason |= part.has_reason;
        self.has_unrolled |= part.has_unrolled;
        self.remembered = self.remembered.saturating_add(part.remembered);
    }
}

impl Expr {
    /// Returns the expression's steps of work when the row evaluator must run it.
    pub fn row_steps(&self) -> u64 {
        u64::from(self.cost.steps) + u64::from(self.cost.size) * u64::from(ROW_FACTOR)
    }
}

impl ExprKind {
    /// Whether this is a large call or switch whose body or arms can be batch programs of their own.
    fn may_run_apart(&self) -> bool {
        match self {
            Self::Call(function, args) => {
                function.body.cost.in_lanes && args.iter().all(|arg| arg.ty.is_scalar())
            }
            Self::Switch(switch) => switch.reads_only_scalars(),
            _ => false,
        }
    }

    /// If this node tests whether a field is or is not some text, and the field's owner can run in
    /// lanes, returns the owner, the field and the text.
    pub fn as_text_test(&self) -> Option<(&Expr, FieldId, &EcoString)> {
        let Self::Compare(Compare::Eq | Compare::Ne, pair) = self else { return None };
        match [&pair[0].kind, &pair[1].kind] {
            [Self::Field(owner, field), Self::Literal(Datum::Text(text))]
            | [Self::Literal(Datum::Text(text)), Self::Field(owner, field)]
                if owner.cost.in_lanes && pair[0].ty == Type::Text && pair[1].ty == Type::Text =>
            {
                Some((owner, *field, text))
            }
            _ => None,
        }
    }

    /// If this node takes the element that an unrolled `find`, `choose` or `pick` has found, returns that
    /// aggregate.
    pub fn as_unrolled_search(&self) -> Option<&Aggregate> {
        let Self::Builtin(builtin, args) = self else { return None };
        let Self::Aggregate(search) = &args.first()?.kind else { return None };
        let is_search =
            std::ptr::eq(*builtin, &table::FOUND) || std::ptr::eq(*builtin, &table::FOUND_OR_NONE);
        (is_search && search.unrolled.is_some()).then_some(search)
    }

    /// If this node indexes a constant list, or a list in one, and the indexes can run in lanes,
    /// returns the constant and the indexes, outermost first.
    pub fn as_table_read(&self) -> Option<(Datum, Vec<&Expr>)> {
        let (mut read, mut indexes) = (self, Vec::new());
        loop {
            let Self::Builtin(builtin, args) = read else { return None };
            if !std::ptr::eq(*builtin, &table::ELEMENT) || !args[1].cost.in_lanes {
                return None;
            }
            indexes.insert(0, &args[1]);
            match args[0].constant() {
                Some(table) => return Some((table, indexes)),
                None => read = &args[0].kind,
            }
        }
    }
}

impl Switch {
    pub fn is_small(&self) -> bool {
        self.size_of_arms() <= SWITCH_SIZE && self.computed_arms().all(|arm| arm.cost.in_lanes)
    }

    pub fn reads_only_scalars(&self) -> bool {
        self.computed_arms().all(|arm| arm.free().values().all(Type::is_scalar))
    }

    pub(super) fn computed_arms(&self) -> impl Iterator<Item = &Expr> + Clone {
        self.arms.iter().filter(|arm| arm.literal().is_none())
    }

    fn size_of_arms(&self) -> u32 {
        self.computed_arms().fold(0, |size, arm| size.saturating_add(arm.cost.size))
    }
}

impl Function {
    /// Returns the steps that are charged when the function is called, and not with its caller.
    pub fn steps_of_call(&self) -> u64 {
        let Cost { steps, size, in_lanes, .. } = self.body.cost;
        match in_lanes {
            _ if self.is_inlined() => 0,
            true => u64::from(steps) + u64::from(size) * u64::from(APART_FACTOR),
            false => self.body.row_steps(),
        }
    }

    pub fn is_inlined(&self) -> bool {
        self.body.cost.size <= INLINE_SIZE
    }
}

impl Aggregate {
    pub fn runs_in_lanes(&self) -> bool {
        let scalars = self.free.values().all(Type::is_scalar)
            && self.inputs.iter().flatten().all(|input| input.cost.is_plain);
        let are_entities = matches!(self.selection.source, Source::Entities(_));
        let is_scalar = self.fold.is_reduction() || self.fold == Fold::Draw;
        scalars && (are_entities && is_scalar || self.reduces_list_in_lanes())
    }

    /// Whether this lists entities by a plain `where`, a plain number to sort by or map to, or both. Those can be
    /// computed in batches.
    pub fn lists_in_lanes(&self) -> bool {
        let is_key = |term: &Expr| self.fold != Fold::Filter && term.ty == Type::Number;
        self.fold.lists()
            && matches!(self.selection.source, Source::Entities(_))
            && self.terms.iter().all(is_key)
            && self.per_element().next().is_some()
            && self.per_element().all(|part| part.cost.is_plain)
    }

    /// Whether the batch evaluator can reduce the elements of a list, once it has the list.
    pub fn reduces_list_in_lanes(&self) -> bool {
        let Selection { source, ty, index, element, .. } = &self.selection;
        let gives_element = matches!(self.fold, Fold::Find | Fold::Choose);
        let may_end_early = matches!(self.fold, Fold::Any | Fold::All | Fold::Find);
        matches!(source, Source::List(_))
            && self.fold.is_reduction()
            && if gives_element { ty.kind().is_some() } else { ty.is_scalar() }
            && self.terms.iter().chain(&self.default).all(|term| term.ty.is_scalar())
            && index < element
            && self.free.keys().all(|local| local < index)
            // A batch computes every element, which would cost a search its early end.
            && (self.inputs.is_some() && !may_end_early
                || self.per_element().all(|part| part.cost.is_plain))
    }

    /// Returns the steps of work charged at run time for each candidate element.
    pub fn element_steps(&self) -> u64 {
        let are_keys = matches!(self.selection.known_elements(), Some(Elements::Keys(..)));
        let reading = if are_keys { Meter::ELEMENT / 4 } else { 0 };
        if self.unrolled.is_some() {
            0
        } else if self.runs_in_lanes() {
            reading + self.per_element().map(|part| u64::from(part.cost.steps)).sum::<u64>() + 1
        } else {
            reading + self.per_element().map(Expr::row_steps).sum::<u64>() + Meter::ELEMENT / 2
        }
    }
}
