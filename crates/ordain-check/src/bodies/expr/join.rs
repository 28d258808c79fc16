//! Finds index probes and memoisation keys, which keep joins from taking quadratic time.

use std::borrow::Cow;
use std::collections::BTreeSet;

use ordain_builtins::Compare;
use ordain_builtins::table::{self, paper};
use ordain_syntax::with_stack;

use crate::bodies::BodyChecker;
use crate::tree::{
    Access, Aggregate, Among, Expr, ExprKind, Local, Probe, ProbeTest, Selection, Source,
};
use crate::{FieldId, Schema, Type};

/// A probe is looked for after at most this many conjuncts that may fault.
const MOST_RISKY: usize = 8;

impl BodyChecker<'_> {
    /// Looks for a conjunct that a [`ProbeTest`] stands for, whose value does not depend on the element,
    /// and makes it the selection's index probe. `condition` defaults to the selection's filter.
    pub fn add_probe(&mut self, selection: &mut Selection, condition: Option<&Expr>) {
        let (element, Source::Entities(entities)) = (selection.element, &mut selection.source)
        else {
            return;
        };
        let Some(condition) = condition.or(selection.filter.as_ref()) else { return };
        let among = &entities.among;
        if let Among::Members(..) = among {
            return;
        }
        // A conjunct after the first is used only for a scan of a whole kind, as children are few
        // enough to test. A probe skips elements, so the conjuncts before it must be unable to fault.
        let (mut probes, mut risky) = (Vec::new(), Vec::<Cow<Expr>>::new());
        let schema = self.symbols.schema.clone();
        for (at, part) in condition.conjuncts().flat_map(through_call).enumerate() {
            let probe = self.probe(&part, element, among).filter(|Probe { value, .. }| {
                // The earlier conjuncts may read fields of the variable that the value reads: if it
                // is none, the value faults too, and a guarded probe then skips no element.
                let entities = Vec::from_iter(read_variable(value).into_iter().chain([element]));
                let is_quick = !value.free().is_empty() && is_cheap(value);
                (at == 0 || is_quick) && risky.iter().all(|it| it.cannot_fault(&schema, &entities))
            });
            probes.extend(probe.map(|probe| {
                let may_fault = matches!(probe.test, ProbeTest::InSet(_))
                    || !probe.value.cannot_fault(&schema, &[element]);
                Probe { is_guarded: at > 0 && may_fault, ..probe }
            }));
            if risky.is_empty() && matches!(among, Among::All) {
                probes.extend(self.probe_of_either(&part, element));
            }
            if !part.cannot_fault(&schema, &[element]) {
                risky.push(part);
            }
            if !matches!(among, Among::All) || risky.len() > MOST_RISKY {
                break;
            }
        }
        let best = probes.into_iter().min_by_key(|probe| {
            (probe.value.free().is_empty(), matches!(probe.test, ProbeTest::Through(_)))
        });
        entities.probe = best.map(|mut probe| {
            if matches!(among, Among::All) {
                probe.also_equal = other_equalities(&schema, condition, element, &probe);
            }
            Box::new(probe)
        });
    }

    /// Removes a conjunct `it != other` from the selection's filter, and returns `other`. The rest
    /// of the filter often selects the same set for every enclosing row, so it can be memoised.
    pub fn take_exception(&mut self, selection: &mut Selection) -> Option<Expr> {
        let (element, filter) = (selection.element, selection.filter.as_ref()?);
        let mut parts: Vec<_> = filter.conjuncts().cloned().collect();
        let (at, other) = parts.iter().enumerate().find_map(|(at, part)| {
            let ExprKind::Compare(Compare::Ne, pair) = &part.kind else { return None };
            let other = if pair[0].local() == Some(element) { &pair[1] } else { &pair[0] };
            let tests_element = pair.iter().any(|side| side.local() == Some(element));
            let is_outer = other.local().is_some_and(|local| local != element);
            (tests_element && is_outer).then(|| (at, other.clone()))
        })?;
        // The later conjuncts will now be evaluated for `other` too, so they must be unable to
        // fault.
        if !parts[at + 1..].iter().all(|part| part.cannot_fault(&self.symbols.schema, &[element])) {
            return None;
        }
        let span = filter.span;
        parts.remove(at);
        selection.filter = (!parts.is_empty()).then(|| self.build().junction(true, parts, span));
        Some(other)
    }

    /// Returns the probe for `link == a or link in b`, and the like, as one for a list of all targets.
    fn probe_of_either(&mut self, condition: &Expr, element: Local) -> Option<Probe> {
        const MOST_ALTERNATIVES: usize = 8;
        let (mut open, mut probes) = (vec![condition], Vec::new());
        while let Some(part) = open.pop() {
            match &part.kind {
                _ if open.len() + probes.len() >= MOST_ALTERNATIVES => return None,
                ExprKind::Or(pair) => open.extend(&pair[..]),
                _ => probes.push(probe_of_link(part, element)?),
            }
        }
        let field = probes[0].field.filter(|_| probes.len() > 1)?;
        let (ty, span) = (Type::list(self.symbols.schema[field].ty.clone()), condition.span);
        let (mut build, mut targets) = (self.build(), None);
        for Probe { field: own, value, test, .. } in probes {
            let list = match test {
                _ if own != Some(field) => return None,
                ProbeTest::Equal => build.node(ExprKind::list(vec![value]), ty.clone(), span),
                ProbeTest::InSet(set) => build.read(value, set, span),
                ProbeTest::InList => value,
                ProbeTest::Through(_) => return None,
            };
            targets = Some(match targets {
                Some(rest) => build.builtin(&table::JOIN_LISTS, vec![list, rest], ty.clone(), span),
                None => list,
            });
        }
        // An alternative that faults may never be reached, so the probe is guarded.
        Some(Probe { is_guarded: true, ..Probe::new(Some(field), targets?, ProbeTest::InList) })
    }

    fn probe(&self, condition: &Expr, element: Local, among: &Among) -> Option<Probe> {
        if let (Among::All, Some(probe)) = (among, probe_of_link(condition, element)) {
            return Some(probe);
        }
        let ExprKind::Compare(Compare::Eq, pair) = &condition.kind else { return None };
        let pair = pair[0].args_of(&paper::IS_NEAR).unwrap_or(&pair[..]);
        // An index of inexact numbers finds all values within the tolerance, so the wrappers that
        // add a tolerance can be ignored.
        let sides = [(&pair[0], &pair[1]), (&pair[1], &pair[0])];
        let sides = sides
            .map(|(own, value)| (own.args_of(&paper::NEAREST).map_or(own, |args| &args[0]), value));
        sides.into_iter().find_map(|(own, value)| {
            let field = match &own.kind {
                ExprKind::Field(owner, field) if owner.local() == Some(element) => Some(*field),
                ExprKind::Id(owner) if owner.local() == Some(element) => None,
                _ => return None,
            };
            let free = value.free();
            // If the value is the same for all rows, a vectorised scan is faster than an index.
            let is_scanned = free.is_empty()
                && match among {
                    Among::All => {
                        self.env.runs_once(element)
                            && field.is_some()
                            && !matches!(own.ty, Type::Text | Type::Entity(_))
                    }
                    _ => true,
                };
            // If the field has few distinct values, a scan is also faster among one entity's descendants,
            // or those that link to it. A value that may fault is probed for the latter, so it faults once.
            let has_few_values = matches!(own.ty, Type::Enum(_) | Type::Bool);
            let are_own = match among {
                Among::Linked(..) => value.cannot_fault(&self.symbols.schema, &[element]),
                _ => matches!(among, Among::Descendants(..)),
            };
            let is_scanned = is_scanned || has_few_values && are_own;
            // A probe copies its value. Values that themselves hold a probe on an aggregate are
            // refused, because each level of nesting would double the size of the tree.
            let mut has_probe = false;
            value.walk(&mut |part| {
                if let ExprKind::Aggregate(inner) = &part.kind {
                    has_probe |= inner.holds_probe_on_aggregate();
                }
            });
            (!is_scanned && !has_probe && !free.contains_key(&element))
                .then(|| Probe::new(field, value.clone(), ProbeTest::Equal))
        })
    }
}

/// Returns the tests for [`Probe::also_equal`]: those of `condition` that no fault can come before. There
/// are none unless `probe` is such a test too.
fn other_equalities(
    schema: &Schema,
    condition: &Expr,
    element: Local,
    probe: &Probe,
) -> Vec<(FieldId, Expr)> {
    const MOST_EQUALITIES: usize = 8;
    let (mut found, mut entities) = (Vec::new(), vec![element]);
    for part in condition.conjuncts().take(MOST_EQUALITIES + MOST_RISKY) {
        match equality(schema, part, element) {
            Some((field, value)) if found.len() < MOST_EQUALITIES => {
                entities.extend(read_variable(value));
                found.push((field, value.clone()));
            }
            _ if part.cannot_fault(schema, &entities) => {}
            _ => break,
        }
    }
    let is_probed = |(field, value): &(FieldId, Expr)| {
        probe.field == Some(*field)
            && probe.test == ProbeTest::Equal
            && value.is_same_path(&probe.value)
    };
    let Some(at) = found.iter().position(is_probed) else { return Vec::new() };
    found.remove(at);
    found
}

/// If `condition` compares a link or an enum field of `element` with a short formula that does not read
/// `element`, returns both.
fn equality<'e>(
    schema: &Schema,
    condition: &'e Expr,
    element: Local,
) -> Option<(FieldId, &'e Expr)> {
    const MOST_NODES: u32 = 16;
    let ExprKind::Compare(Compare::Eq, pair) = &condition.kind else { return None };
    [(&pair[0], &pair[1]), (&pair[1], &pair[0])].into_iter().find_map(|(own, value)| {
        let &ExprKind::Field(ref owner, field) = &own.kind else { return None };
        let is_word = matches!(own.ty, Type::Entity(_) | Type::Enum(_)) && !schema[field].is_sparse;
        let is_short = value.cost.is_plain && value.cost.size <= MOST_NODES;
        let is_test = owner.local() == Some(element) && is_word && is_short;
        (is_test && !value.free().contains_key(&element)).then_some((field, value))
    })
}

/// Returns the variable that `path` starts from, if it reads at least one field.
fn read_variable(mut path: &Expr) -> Option<Local> {
    loop {
        let ExprKind::Field(owner, _) = &path.kind else { return None };
        if let Some(local) = owner.local() {
            return Some(local);
        }
        path = owner;
    }
}

/// Returns the conjuncts in which to look for a probe. If `condition` calls a small function and passes only
/// variables, the simple tests at the start of the function come first. The last is always `condition`.
fn through_call(condition: &Expr) -> Vec<Cow<'_, Expr>> {
    const MOST_NODES: u32 = 100;
    let mut parts = Vec::new();
    if let ExprKind::Call(function, args) = &condition.kind
        && function.body.cost.size <= MOST_NODES
        && args.iter().all(|arg| arg.local().is_some())
    {
        let tests = function.body.conjuncts().map_while(|test| with_arguments(test, args));
        parts.extend(tests.map(Cow::Owned));
    }
    parts.push(Cow::Borrowed(condition));
    parts
}

/// Puts `args` in place of the parameters in a comparison or a set test of fields. Returns `None` for
/// any other formula.
fn with_arguments(expr: &Expr, args: &[Expr]) -> Option<Expr> {
    let of = |part| with_stack(|| with_arguments(part, args));
    let kind = match &expr.kind {
        ExprKind::Literal(_) => return Some(expr.clone()),
        ExprKind::Local(param) => return args.get(param.0 as usize).cloned(),
        ExprKind::Field(owner, field) => ExprKind::Field(Box::new(of(owner)?), *field),
        ExprKind::Compare(op, pair) => {
            ExprKind::Compare(*op, Box::new([of(&pair[0])?, of(&pair[1])?]))
        }
        ExprKind::Access(Access::Contains, set, parts) => {
            ExprKind::Access(Access::Contains, *set, parts.iter().map(of).collect::<Option<_>>()?)
        }
        _ => return None,
    };
    Some(Expr::new(kind, expr.ty.clone(), expr.span))
}

/// Returns the fields that `expr` reads one after another from the entity in `start`, if that is all
/// that it does. It sees through derived fields.
fn fields_from(expr: &Expr, start: Local) -> Option<Vec<FieldId>> {
    let (owner, more) = match &expr.kind {
        _ if !expr.cost.is_plain => return None,
        ExprKind::Local(local) => return (*local == start).then(Vec::new),
        ExprKind::Field(owner, field) => (&**owner, vec![*field]),
        ExprKind::Call(function, args) if let [owner] = &args[..] => {
            (owner, with_stack(|| fields_from(&function.body, Local(0)))?)
        }
        // A test that the entity is there faults just where reading its field does.
        ExprKind::Let(bindings, body)
            if bindings.iter().all(|it| body.entity_tested_by(it) == Some(start)) =>
        {
            return with_stack(|| fields_from(body, start)).filter(|fields| !fields.is_empty());
        }
        _ => return None,
    };
    Some([with_stack(|| fields_from(owner, start))?, more].concat())
}

/// Returns the probe for a join of a whole kind on a link of its elements.
fn probe_of_link(condition: &Expr, element: Local) -> Option<Probe> {
    let probe = |link: &Expr, value: &Expr, test| {
        let free = value.free();
        let is_join = link.ty.kind().is_some() && !free.is_empty() && !free.contains_key(&element);
        let fields = fields_from(link, element).filter(|_| is_join && is_cheap(value))?;
        let (field, test) = match (&fields[..], test) {
            (&[field, _, ..], ProbeTest::Equal) => (field, ProbeTest::Through(fields[1..].into())),
            (&[field], test) => (field, test),
            _ => return None,
        };
        Some(Probe::new(Some(field), value.clone(), test))
    };
    match &condition.kind {
        ExprKind::Access(Access::Contains, set, args) => {
            probe(&args[1], &args[0], ProbeTest::InSet(*set))
        }
        ExprKind::Compare(Compare::Eq, pair) => probe(&pair[0], &pair[1], ProbeTest::Equal)
            .or_else(|| probe(&pair[1], &pair[0], ProbeTest::Equal)),
        _ if let Some(args) = condition.args_of(&table::CONTAINS) => {
            probe(&args[0], &args[1], ProbeTest::InList)
        }
        _ => {
            let args = condition.args_of(&table::CONTAINS_HASHED)?;
            let ExprKind::Aggregate(table) = &args[1].kind else { return None };
            probe(&args[0], table.selection.source.exprs().first()?, ProbeTest::InList)
        }
    }
}

impl Aggregate {
    fn holds_probe_on_aggregate(&self) -> bool {
        matches!(&self.selection.source, Source::Entities(entities)
            if entities.probe.as_ref().is_some_and(|probe| !probe.value.cost.is_plain))
    }
}

/// Returns the keys under which an aggregate's result is memoised: its largest cheap subexpressions
/// that read only outer variables. For example, `every Pop where popType == me.popType` is keyed by
/// `me.popType` and not by `me`, so rows with the same `popType` share a result.
pub fn outer_inputs(aggregate: &Aggregate) -> Vec<Expr> {
    let mut inner = BTreeSet::from([aggregate.selection.element, aggregate.selection.index]);
    aggregate.parts().for_each(|part| part.add_bound(&mut inner));
    let mut inputs = Vec::new();
    let are_few = aggregate.selection.known_elements().is_some();
    aggregate.parts().for_each(|part| collect(part, (&inner, are_few), u32::MAX, &mut inputs));
    inputs
}

/// An input may have up to `most_nodes` nodes. `are_few` says whether the elements are known at load.
fn collect(
    expr: &Expr,
    (inner, are_few): (&BTreeSet<Local>, bool),
    most_nodes: u32,
    inputs: &mut Vec<Expr>,
) {
    /// The nodes of a short path, such as `a.b.c`.
    const OF_PATH: u32 = 3;
    /// Only this many recent inputs are searched for a duplicate, so that a huge formula does not
    /// take quadratic time.
    const SEARCHED: usize = 16;
    let free = expr.free();
    if free.keys().all(|local| inner.contains(local)) {
        return;
    }
    // Each read of a list field is a new copy, which no key would equal.
    let is_copy = matches!(expr.kind, ExprKind::Field(..)) && expr.ty.element().is_some();
    let is_small = is_cheap(expr) && expr.cost.size <= most_nodes;
    if free.keys().any(|local| inner.contains(local)) || is_copy || !is_small {
        // Each element computes one arm, so a key with every arm would cost as much as the aggregate.
        let is_by_key = matches!(expr.kind, ExprKind::Switch(_)) && are_few;
        let most_nodes = if is_by_key { OF_PATH } else { most_nodes };
        with_stack(|| {
            expr.kind.each_child(&mut |it| collect(it, (inner, are_few), most_nodes, inputs))
        });
    } else if !inputs.iter().rev().take(SEARCHED).any(|input| input.is_same_path(expr)) {
        inputs.push(expr.clone());
    }
}

/// Whether an expression is plain, a variable or a field.
fn is_cheap(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Field(owner, _) => owner.cost.is_plain,
        kind => expr.cost.is_plain || matches!(kind, ExprKind::Local(_)),
    }
}
