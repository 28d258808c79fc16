//! Records the parts of an expression as they run. Traced code is the ordinary code with a recorder
//! around each part, so an explanation cannot disagree with a value.

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Meter, NONE};
use ordain_check::Type;
use ordain_check::tree::{Aggregate, Expr, ExprKind, Local, Mark};
use ordain_syntax::{Source, Span, with_stack};

use super::Role;
use super::code::{Form, Run, code};
use super::compile::{Compiler, closure};
use super::{Code, Cx};

/// The limits of an explanation: its number of parts, its depth, and the elements per aggregate.
const MOST_PARTS: usize = 5000;
const MOST_DEPTH: usize = 48;
const MOST_ELEMENTS: usize = 8;
/// The budget, in steps, for conditions that were short-circuited but are still shown. It is
/// separate, so that they cannot make the run reach the work limit.
const ASIDE_WORK: u64 = 100_000_000;

/// A subexpression in the source text that an explanation can show.
pub struct Site {
    pub file: Source,
    pub span: Span,
    pub ty: Type,
    pub mark: Mark,
}

/// The record of one evaluation of a subexpression.
pub struct Part {
    pub site: Arc<Site>,
    pub role: Role,
    /// The value or the fault, or `None` if the part did not run.
    pub outcome: Option<Result<Datum, Cause>>,
    pub parts: Vec<Part>,
    pub omitted: usize,
    /// For a stat, the first slot is its entity. For a modifier's line, the slots are the
    /// modifier's holder and its stack.
    pub slots: [u32; 2],
    /// For a stat, the lines that apply.
    pub lines: Vec<Part>,
    /// How much the part and its children count toward `MOST_PARTS`, or 0 if there was no room for
    /// it.
    size: usize,
}

impl Part {
    /// Creates a part that has not been recorded, around one that has.
    pub fn around(
        site: Arc<Site>,
        role: Role,
        outcome: Option<Result<Datum, Cause>>,
        inner: Self,
    ) -> Self {
        let (size, parts) = (inner.size, vec![inner]);
        Self { site, role, outcome, parts, omitted: 0, slots: [NONE; 2], lines: Vec::new(), size }
    }
}

#[derive(Default)]
pub struct Trace {
    open: Vec<Part>,
    kept: usize,
    aside_work: u64,
    pub root: Option<Part>,
    /// The innermost part that faulted.
    pub blamed: Option<Arc<Site>>,
}

impl Trace {
    fn open(&mut self, site: &Arc<Site>, role: Role, outcome: Option<Result<Datum, Cause>>) {
        let size = usize::from(self.kept < MOST_PARTS && self.open.len() < MOST_DEPTH);
        self.kept += size;
        self.open.push(Part {
            site: site.clone(),
            role,
            outcome,
            parts: Vec::new(),
            omitted: 0,
            slots: [NONE; 2],
            lines: Vec::new(),
            size,
        });
    }

    fn close(&mut self, is_wanted: bool) {
        let Some(part) = self.open.pop() else { return };
        // A stat keeps all its lines, however many they are.
        if let (Mark::Line { .. }, Some(Ok(_))) = (part.site.mark, &part.outcome)
            && let Some(stat) =
                self.open.iter_mut().rev().find(|open| matches!(open.site.mark, Mark::Stat(_)))
        {
            self.kept -= part.size;
            return stat.lines.extend((stat.size > 0).then_some(part));
        }
        match self.open.last_mut() {
            None => self.root = Some(part),
            Some(whole) if is_wanted && part.size > 0 && whole.size > 0 => {
                whole.size += part.size;
                whole.parts.push(part);
            }
            Some(whole) => (self.kept, whole.omitted) = (self.kept - part.size, whole.omitted + 1),
        }
    }

    /// Returns the children recorded so far for the part that is running.
    fn parts(&mut self) -> &mut [Part] {
        self.open.last_mut().map_or(&mut [], |whole| &mut whole.parts)
    }

    fn skip(&mut self, sites: &[Arc<Site>], role: Role) {
        for site in sites {
            self.open(site, role, None);
            self.close(true);
        }
    }

    pub fn next_element(&mut self, site: &Arc<Site>, element: &Datum) {
        self.end_element(site, false);
        self.open(site, Role::Element, Some(Ok(element.clone())));
    }

    /// Ends an element that is the best so far, and keeps it. Beyond `MOST_ELEMENTS`, it replaces
    /// the previous best.
    pub fn end_best(&mut self, site: &Arc<Site>) {
        if let [.., whole, _] = &mut self.open[..]
            && whole.parts.iter().filter(|part| part.role == Role::Element).count() > MOST_ELEMENTS
            && let Some(beaten) = whole.parts.pop()
        {
            (whole.size, whole.omitted, self.kept) =
                (whole.size - beaten.size, whole.omitted + 1, self.kept - beaten.size);
        }
        self.end_element(site, true);
    }

    /// Ends the current element, and keeps it if it is among the first `MOST_ELEMENTS` or
    /// `is_deciding`, which means that it decided a search or faulted.
    pub fn end_element(&mut self, site: &Arc<Site>, is_deciding: bool) {
        if let [.., whole, element] = &self.open[..]
            && Arc::ptr_eq(&element.site, site)
        {
            let earlier = whole.parts.iter().filter(|part| part.role == Role::Element).count();
            self.close(is_deciding || earlier < MOST_ELEMENTS);
        }
    }
}

/// The right side of a short-circuited `and` or `or`, which is still evaluated for a tooltip.
pub struct Aside(Vec<Arc<Site>>);

impl Aside {
    pub fn run(&self, cx: &mut Cx, condition: &Run<u32>) {
        let trace = &mut cx.scratch.trace;
        let (from, left) = (trace.parts().len(), ASIDE_WORK - trace.aside_work);
        if left == 0 || trace.kept >= MOST_PARTS {
            return trace.skip(&self.0, Role::NotNeeded);
        }
        // Use a separate meter and memo, so that a limit reached here is not cached for the parts
        // that the value does depend on.
        let meter = std::mem::replace(
            &mut cx.scratch.meter,
            Meter::new(left, cx.library.program.limits.value_size),
        );
        let memo = std::mem::take(&mut cx.scratch.memo);
        let failed = condition(cx).is_err();
        let spent = left - std::mem::replace(&mut cx.scratch.meter, meter).left();
        cx.scratch.memo = memo;
        let trace = &mut cx.scratch.trace;
        trace.aside_work = (trace.aside_work + spent).min(ASIDE_WORK);
        trace.blamed = trace.blamed.take().filter(|_| !failed);
        for part in &mut trace.parts()[from..] {
            part.role = Role::NotNeeded;
            // Hide the fault: in `link != none and link.x > 1`, the left side guards against it.
            if let Some(Err(_)) = part.outcome {
                (part.outcome, part.parts, part.omitted) = (None, Vec::new(), 0);
            }
        }
    }
}

impl Compiler<'_> {
    fn site(self, span: Span, ty: &Type, mark: Mark) -> Option<Arc<Site>> {
        let file =
            self.library.file_of(self.traced.filter(|_| mark != Mark::Hidden)?, span).clone();
        Some(Arc::new(Site { file, span, ty: ty.clone(), mark }))
    }

    /// Returns the outermost parts of an expression that an explanation shows.
    fn sites(self, expr: &Expr) -> Vec<Arc<Site>> {
        let mut sites = Vec::from_iter(self.site(expr.span, &expr.ty, expr.mark));
        if sites.is_empty() {
            let kind = expr.origin.as_ref().map_or(&expr.kind, |origin| &origin.kind);
            with_stack(|| kind.each_child(&mut |part| sites.extend(self.sites(part))));
        }
        sites
    }

    pub(super) fn element_site(self, aggregate: &Aggregate) -> Option<Arc<Site>> {
        let span = aggregate.per_element().next().map(|part| part.span).unwrap_or_default();
        self.site(span, &aggregate.selection.ty, Mark::Value)
    }

    /// Returns whether an aggregate's result may be cached. Traced code that runs a modifier's
    /// lines may not be, because a stat must record its lines each time it is read.
    pub(super) fn may_remember(self, aggregate: &Aggregate) -> bool {
        let mut has_line = false;
        for term in aggregate.terms.iter().filter(|_| self.traced.is_some()) {
            term.walk(&mut |part| {
                let is_line_of_item = matches!(&part.kind,
                    ExprKind::Call(function, _) if function.header.line.is_some());
                // A constant line of an item is a literal, whose origin is the call.
                has_line |= is_line_of_item
                    || part.origin.is_some()
                    || matches!(part.mark, Mark::Line { .. });
            });
        }
        !has_line
    }

    pub(super) fn aside(self, condition: &Expr) -> Option<Aside> {
        self.traced.map(|_| Aside(self.sites(condition)))
    }

    /// Wraps a node's code in a recorder if explanations show the node.
    pub(super) fn recorded(self, expr: &Expr, inner: Code) -> Code {
        let Some(site) = self.site(expr.span, &expr.ty, expr.mark) else { return inner };
        code(move |cx| {
            let locals = match site.mark {
                Mark::Stat(_) => [Some(Local(0)), None],
                Mark::Line { holder, stack, .. } => [Some(holder), stack],
                _ => [None; 2],
            };
            let slots =
                locals.map(|local| local.map_or(NONE, |local| cx.scratch.local(local).word()));
            cx.scratch.trace.open(&site, Role::Part, None);
            let result = with_stack(|| inner.datum(cx));
            let outcome = result.as_ref().cloned().map_err(|_| cx.scratch.cause.clone());
            let trace = &mut cx.scratch.trace;
            trace.blamed =
                outcome.is_err().then(|| trace.blamed.take().unwrap_or_else(|| site.clone()));
            trace
                .open
                .last_mut()
                .into_iter()
                .for_each(|part| (part.outcome, part.slots) = (Some(outcome.clone()), slots));
            trace.close(true);
            result
        })
    }

    /// Compiles the branch `own` of an `if`. Traced code also records `other` as not taken.
    pub(super) fn branch<T: Form>(self, own: &Expr, other: &Expr) -> Run<T> {
        let run = closure::<T>(self, own);
        // Branches with the same span come from an `if` that the checker generated, which is not
        // shown.
        if self.traced.is_none() || own.span == other.span {
            return run;
        }
        let (before, after) = match self.sites(other) {
            sites if other.span < own.span => (sites, Vec::new()),
            sites => (Vec::new(), sites),
        };
        Box::new(move |cx| {
            cx.scratch.trace.skip(&before, Role::NotTaken);
            let from = cx.scratch.trace.parts().len();
            let result = run(cx);
            cx.scratch.trace.parts()[from..].iter_mut().for_each(|part| part.role = Role::Taken);
            cx.scratch.trace.skip(&after, Role::NotTaken);
            result
        })
    }
}
