//! Which aggregates are written out, with their formulas once for each element, and what that costs.
//!
//! The element is then a constant, so a switch on it needs only one arm. Reading a keyed stat is such a
//! switch.

use ordain_builtins::Fold;
use ordain_syntax::with_stack;

use super::cost::{Cost, INLINE_SIZE};
use crate::Schema;
use crate::tree::{Aggregate, Elements, Expr, ExprKind, Local};

/// The most nodes of an aggregate that is written out. If rows are likely to share its result, the limit
/// is that of an inlined function, as it gains more from being remembered.
const MOST_NODES: u32 = 10_000;
/// The nodes that reading an element, and adding it to the result, count as.
const FOLDING: u32 = 2;

impl Aggregate {
    /// Returns the number of elements if the aggregate reduces or draws from known elements by plain
    /// formulas, and is small enough when it is written out. `is_own` says whether each row is likely to
    /// have a result of its own.
    pub(crate) fn count_to_unroll(
        &self,
        schema: &Schema,
        is_own: impl Fn() -> bool,
    ) -> Option<u32> {
        let count = match self.selection.known_elements()? {
            Elements::Constant(list) => u32::try_from(list.list().len()).ok()?,
            Elements::Keys(_, first) => schema[first].keyed.as_ref()?.count,
            Elements::Items(items) => u32::try_from(items.len()).ok()?,
        };
        let is_plain = self.once().all(|part| part.cost.is_plain)
            && self.per_element().all(|part| part.is_plain_given(self.constant_element()));
        let is_scalar = self.fold.is_reduction() || self.fold == Fold::Draw;
        let is_small = || match self.written_out(count, |cost| cost.size) {
            ..=INLINE_SIZE => true,
            size => size <= MOST_NODES && is_own(),
        };
        (is_scalar && is_plain && count > 0 && is_small()).then_some(count)
    }

    /// Returns the formulas that an aggregate of known elements computes at most once.
    fn once(&self) -> impl Iterator<Item = &Expr> {
        let of_elements = match self.selection.known_elements() {
            Some(Elements::Keys(owner, _)) => std::slice::from_ref(owner),
            Some(Elements::Items(items)) => items,
            Some(Elements::Constant(_)) | None => &[],
        };
        of_elements.iter().chain(&self.default).chain(self.draw_parts())
    }

    /// Returns one `part` of the cost of the aggregate when it is written out for `count` elements.
    pub(super) fn written_out(&self, count: u32, part: fn(&Cost) -> u32) -> u32 {
        let add = |total: u32, formula: &Expr| total.saturating_add(part(&formula.cost));
        let mut each = self.per_element().fold(FOLDING, add);
        if let Some(element) = self.constant_element() {
            each = self.per_element().fold(each, |each, formula| {
                each.saturating_sub(formula.cost_of_other_arms(element, part))
            });
        }
        self.once().fold(each.saturating_mul(count), add)
    }

    fn constant_element(&self) -> Option<Local> {
        let are_constant = matches!(self.selection.known_elements(), Some(Elements::Constant(_)));
        are_constant.then_some(self.selection.element)
    }
}

impl Expr {
    /// Whether the expression is plain once the variable `constant`, if there is one, has a known value.
    pub fn is_plain_given(&self, constant: Option<Local>) -> bool {
        let Some(constant) = constant.filter(|_| self.cost.in_lanes && !self.cost.is_plain) else {
            return self.cost.is_plain;
        };
        let is_plain = |part: &Expr| with_stack(|| part.is_plain_given(Some(constant)));
        match &self.kind {
            ExprKind::Switch(switch) if switch.subject.local() == Some(constant) => {
                switch.arms.iter().all(|arm| arm.cost.is_plain)
            }
            ExprKind::Call(function, args) => {
                function.is_inlined()
                    && args.iter().all(is_plain)
                    && with_stack(|| function.body.is_plain_given(parameter_for(constant, args)))
            }
            ExprKind::Switch(switch) if !switch.is_small() => false,
            ExprKind::Aggregate(_) | ExprKind::HeldLines(..) => false,
            kind => {
                let mut are_plain = true;
                kind.each_child(&mut |child| are_plain = are_plain && is_plain(child));
                are_plain
            }
        }
    }

    /// Returns how much of one `part` of the expression's cost falls away if `subject` is a constant.
    fn cost_of_other_arms(&self, subject: Local, part: fn(&Cost) -> u32) -> u32 {
        let mut total = match &self.kind {
            // A large switch is priced by its largest arm already.
            ExprKind::Switch(switch) if !switch.is_small() => return 0,
            ExprKind::Switch(switch) if switch.subject.local() == Some(subject) => {
                let arms = switch.computed_arms().map(|arm| part(&arm.cost));
                return arms.clone().fold(0, u32::saturating_add) - arms.max().unwrap_or(0);
            }
            ExprKind::Aggregate(_) => return 0,
            ExprKind::Call(function, args) if let Some(param) = parameter_for(subject, args) => {
                with_stack(|| function.body.cost_of_other_arms(param, part))
            }
            _ => 0,
        };
        self.kind.each_child(&mut |child| {
            total = total.saturating_add(with_stack(|| child.cost_of_other_arms(subject, part)))
        });
        total
    }
}

/// Returns the first parameter that a call passes the variable `local` to.
fn parameter_for(local: Local, args: &[Expr]) -> Option<Local> {
    args.iter().position(|arg| arg.local() == Some(local)).map(|at| Local(at as u32))
}
