//! Describes a physical plan as a printable tree of operators.

use std::collections::BTreeSet;
use std::fmt;

use ordain_builtins::Fold;
use ordain_check::tree::{self, Action, ActionPart, Aggregate, Command, Dispatch, Expr, ExprKind};
use ordain_check::{FieldId, KindId, Schema};
use ordain_syntax::wording::counted;
use ordain_syntax::{Source as File, Span, printable, with_stack};

use super::choose::{self, Scan};
use super::row_reasons::why_by_rows;
use super::{Block, Eval, Op, Routine, Scope, Source, Stmt, Store};
use crate::interp::Library;
use crate::logical::{Candidates, Way};
use crate::vector::{ElementProgram, Program};

/// One operator of a plan, with those that run inside it. It displays as indented lines.
///
/// A plan is for people to read. Its operators and their wording may change in any release.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlanNode {
    /// The operator's name, such as "scan", "filter", "pass" or "aggregate". For the root it is a
    /// title, such as "rule `taxes`".
    pub operator: String,
    /// What the operator works on, and how.
    pub detail: String,
    /// The name of the file that contains the operator's statement.
    pub file: String,
    /// The line of the operator's statement, counted from 1.
    pub line: usize,
    /// The reason that part of the operator runs one row at a time instead of in batches, if it
    /// does.
    pub by_rows: Option<String>,
    /// The nested operators, in the order in which they run.
    pub children: Vec<PlanNode>,
}

/// The rows that a block runs for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rows {
    One,
    Distinct,
    /// Several rows, of which two may have the same subject entity.
    Many,
}

/// Describes a routine's plan. `for_many` says that it runs for many entities at once, not for one
/// row.
pub fn describe(library: &Library, routine: &Routine, for_many: bool) -> PlanNode {
    let owner = &routine.body.owner;
    let mut describer =
        Describer { library, schema: &library.program.schema, seen: BTreeSet::new() };
    let children = describer.block(&routine.body, if for_many { Rows::Many } else { Rows::One });
    PlanNode { children, ..node(&owner.title, String::new(), &owner.file, owner.span) }
}

/// Describes the loops that find an action's open offers, and then its `body`.
pub fn describe_action(library: &Library, action: &Action, body: &Routine) -> PlanNode {
    let describer = Describer { library, schema: &library.program.schema, seen: BTreeSet::new() };
    let part = |operator, detail, part: &ActionPart| describer.part(operator, detail, part);
    let code = library.action(action);
    let tests = |bound| code.tests(action, bound).map(|test| part("test", String::new(), test));
    let mut inner: Vec<_> = tests(action.params.len()).collect();
    inner.extend(action.weight.iter().map(|weight| part("weight", String::new(), weight)));
    for (at, param) in action.params.iter().enumerate().rev() {
        if let Some(range) = param.range.as_ref().filter(|_| !code.is_unknown[at]) {
            let mut each = part("offers", format!("for each `{}`", param.name), range);
            each.children.append(&mut inner);
            inner.push(each);
        }
        inner.splice(..0, tests(at));
    }
    let mut plan = describe(library, body, false);
    plan.children.splice(..0, inner);
    plan
}

fn node(operator: &str, detail: String, file: &File, span: Span) -> PlanNode {
    let line = file.line_of(span.range().start);
    PlanNode {
        operator: operator.into(),
        detail,
        file: file.name().into(),
        line,
        by_rows: None,
        children: Vec::new(),
    }
}

/// Lists a program's instructions, collapsing repeats to "3 × name".
fn outline(program: &Program) -> String {
    let names = program.outline();
    let runs = names.chunk_by(|a, b| a == b).map(|run| match run.len() {
        1 => run[0].clone(),
        times => format!("{times} × {}", run[0]),
    });
    if names.is_empty() {
        "columns as they are".into()
    } else {
        runs.collect::<Vec<_>>().join(", ")
    }
}

struct Describer<'a> {
    library: &'a Library,
    schema: &'a Schema,
    /// The addresses of the effects already shown. Each is expanded only once, as
    /// nested calls could otherwise make the output grow exponentially.
    seen: BTreeSet<(usize, Rows)>,
}

impl Describer<'_> {
    fn block(&mut self, block: &Block, rows: Rows) -> Vec<PlanNode> {
        if rows == Rows::One {
            return block
                .stmts
                .iter()
                .map(|stmt| with_stack(|| self.stmt(block, stmt, rows)))
                .collect();
        }
        let stages = block.stages(self.library, rows == Rows::Distinct).iter().map(|stage| {
            let first = &block.stmts[stage.stmts.start];
            let Some(pass) = &stage.pass else {
                return with_stack(|| self.stmt(block, first, rows));
            };
            let detail = format!(
                "of {}: {}",
                counted(stage.stmts.len(), "statement"),
                outline(&pass.program)
            );
            node("pass", detail, &block.owner.file, first.span)
        });
        stages.collect()
    }

    fn stmt(&mut self, block: &Block, stmt: &Stmt, rows: Rows) -> PlanNode {
        let name = |kind: KindId| self.schema[kind].name.to_string();
        let (operator, detail, evals): (_, _, Vec<&Eval>) = match &stmt.op {
            Op::Scope(scope) => return self.scope(block, stmt, scope, rows),
            Op::Store(store) => ("store", self.store(block, store, rows), store.evals().collect()),
            Op::Let(_, value) => ("let", String::new(), vec![value]),
            Op::If { arms, .. } => {
                ("if", String::new(), arms.iter().map(|(condition, _)| condition).collect())
            }
            Op::Repeat { count, .. } => ("repeat", String::new(), vec![count]),
            Op::Call(routine, args) => {
                ("call", routine.body.owner.title.to_string(), args.iter().collect())
            }
            Op::Dispatch(dispatch, args) => {
                let names: Vec<_> =
                    dispatch.actions().iter().map(|action| action.name.as_str()).collect();
                let (operator, detail) = match &**dispatch {
                    Dispatch::Item { effects, .. } => {
                        ("call", format!("one of {} by item", counted(effects.len(), "effect")))
                    }
                    Dispatch::Take { .. } => ("take", format!("{}, in turns", names[0])),
                    Dispatch::Pick(..) => {
                        ("take", format!("one of {}, in turns", names.join(", ")))
                    }
                };
                (operator, detail, args.iter().collect())
            }
            Op::Spawn(spawn, _) => ("spawn", name(spawn.kind), spawn.values.iter().collect()),
            Op::Destroy(kind, entity) => ("destroy", name(*kind), vec![entity]),
            Op::Message(None, args) => ("log", String::new(), args.iter().collect()),
            Op::Message(Some(name), args) => ("emit", name.to_string(), args.iter().collect()),
            Op::Command(command, args) => {
                let (operator, detail) = self.command(*command);
                (operator, detail, args.iter().collect())
            }
        };
        let mut node = node(operator, detail, &block.owner.file, stmt.span);
        evals.into_iter().for_each(|eval| self.eval(&mut node, block, eval, rows));
        if rows != Rows::One && matches!(&stmt.op, Op::Store(store) if store.is_watched) {
            node.by_rows
                .get_or_insert("a reaction or a bound follows each change of the field".into());
        }
        match &stmt.op {
            Op::If { arms, otherwise } => {
                let bodies =
                    arms.iter().map(|(_, body)| ("then", body)).chain([("else", otherwise)]);
                for (word, body) in bodies.filter(|(_, body)| !body.stmts.is_empty()) {
                    let branch =
                        self::node(word, String::new(), &block.owner.file, body.stmts[0].span);
                    node.children.push(PlanNode { children: self.block(body, rows), ..branch });
                }
            }
            Op::Repeat { body, .. } => node.children.extend(self.block(body, rows)),
            Op::Call(routine, _) => {
                let rows = if rows == Rows::One { rows } else { Rows::Many };
                if self.seen.insert((std::sync::Arc::as_ptr(routine).addr(), rows)) {
                    node.children.extend(self.block(&routine.body, rows));
                } else {
                    node.detail += ", as above";
                }
            }
            Op::Scope(_)
            | Op::Store(_)
            | Op::Let(..)
            | Op::Spawn(..)
            | Op::Destroy(..)
            | Op::Message(..)
            | Op::Dispatch(..)
            | Op::Command(..) => {}
        }
        node
    }

    fn part(&self, operator: &str, detail: String, part: &ActionPart) -> PlanNode {
        let (file, expr) = (&part.function.header.file, &part.function.body);
        let mut node = node(operator, detail, self.library.file_of(file, expr.span), expr.span);
        node.by_rows = why_by_rows(expr, false);
        self.aggregates(expr, file, &mut BTreeSet::new(), &mut node.children);
        node
    }

    fn command(&self, command: Command) -> (&'static str, String) {
        match command {
            Command::Attach { modifier, .. } => {
                ("attach", self.schema.modifiers[modifier].name.to_string())
            }
            Command::Detach(modifier) => {
                ("detach", self.schema.modifiers[modifier].name.to_string())
            }
            Command::Fire(event) | Command::Roll(event) => {
                ("fire", self.schema.events[event].name.to_string())
            }
            Command::Insert(field) => ("insert", format!("into {}", self.schema.full_name(field))),
            Command::Remove(field) => ("remove", format!("from {}", self.schema.full_name(field))),
            Command::Transfer(fields) => {
                let [from, to] = fields.map(|field| self.schema.written_full_name(field));
                ("transfer", format!("from {from} to {to}, in the order of the rows"))
            }
            Command::Advance => ("advance", String::new()),
            Command::Expect => ("expect", String::new()),
        }
    }

    fn store(&self, block: &Block, store: &Store, rows: Rows) -> String {
        if store.key.is_some() {
            return format!("{} key by key", self.schema.written_full_name(store.field));
        }
        let pass = (rows != Rows::One)
            .then(|| store.projected(self.library, block, rows == Rows::Distinct));
        let method = match pass {
            None => "",
            Some(Some(pass)) if pass.is_orderless() => " in place",
            Some(Some(_)) => " by scatter-add",
            Some(None) => " row by row",
        };
        format!("{}{method}", self.schema.full_name(store.field))
    }

    fn scope(&mut self, block: &Block, stmt: &Stmt, scope: &Scope, outer: Rows) -> PlanNode {
        let (file, body) = (&block.owner.file, &scope.body);
        if outer == Rows::Distinct
            && let Some(pass) = scope.unrolled(self.library, block, stmt.span)
        {
            let detail = format!(
                "unrolled for {}: {}",
                counted(pass.members, "member"),
                outline(&pass.program)
            );
            return node("pass", detail, file, stmt.span);
        }
        let (operator, detail, evals, rows): (_, _, Vec<&Eval>, _) = match &scope.source {
            Source::Scan(candidates, probe) => {
                let order = match choose::possible_scan(self.library, scope, block) {
                    Scan::TableAsStored if outer == Rows::One => {
                        ", in storage order if it is fragmented"
                    }
                    Scan::FamiliesAsStored if outer == Rows::Distinct => {
                        ", in storage order if they are most of it"
                    }
                    _ => "",
                };
                let is_own =
                    candidates.anchor.is_some_and(|anchor| block.layout.is_subject(anchor));
                let are_distinct = outer == Rows::One
                    || outer == Rows::Distinct && is_own && candidates.are_disjoint(self.schema);
                let rows = if are_distinct { Rows::Distinct } else { Rows::Many };
                (
                    "scan",
                    self.candidates(candidates, !probe.is_empty()) + order,
                    probe.iter().collect(),
                    rows,
                )
            }
            Source::Link(link) => {
                ("follow", format!("a link to {}", scope.ty.name(self.schema)), vec![link], outer)
            }
            Source::List(list) if let ExprKind::Lottery(kind, _) = list.expr.kind => (
                "lottery",
                format!("among all {}", self.schema[kind].name),
                Vec::new(),
                Rows::Distinct,
            ),
            Source::List(list) if list.expr.constant().is_some() => {
                ("scan", "a constant list".into(), Vec::new(), Rows::Many)
            }
            Source::List(list) => ("scan", "a list".into(), vec![list], Rows::Many),
            Source::Ensure(spawn) => {
                let rows = if outer == Rows::One { outer } else { Rows::Many };
                (
                    "ensure",
                    self.schema[spawn.kind].name.to_string(),
                    spawn.values.iter().collect(),
                    rows,
                )
            }
        };
        let mut whole = node(operator, detail, file, stmt.span);
        evals
            .into_iter()
            .chain(&scope.limit)
            .for_each(|eval| self.eval(&mut whole, block, eval, outer));
        let sorting = if scope.limit.is_some() { "top-k" } else { "sort" };
        for (operator, eval) in [("filter", &scope.filter), (sorting, &scope.order)] {
            if let Some(eval) = eval {
                let mut clause = node(operator, String::new(), file, stmt.span);
                self.eval(&mut clause, body, eval, rows);
                let may_fuse = operator == "filter"
                    && rows == Rows::Distinct
                    && matches!(scope.source, Source::Scan(..));
                if may_fuse && scope.fused(self.library, stmt.span).is_some() {
                    clause.detail += "; in the body's pass if many rows pass";
                }
                whole.children.push(clause);
            }
        }
        if let Some(rounds) = scope.rounds.filter(|_| outer != Rows::One) {
            let (owner, fewest) = (&self.schema[rounds.owner.1].name, rounds.fewest_turns);
            let detail =
                format!("in rounds of one turn for each {owner}, if they average {fewest}");
            let turns = node("one by one", detail, file, stmt.span);
            whole.children.push(PlanNode { children: self.block(body, rows), ..turns });
        } else if scope.one_by_one {
            let by_rows = Some("`one by one` runs its body for one row at a time".into());
            let turns = node("one by one", String::new(), file, stmt.span);
            whole.children.push(PlanNode {
                by_rows,
                children: self.block(body, Rows::One),
                ..turns
            });
        } else {
            whole.children.extend(self.block(body, rows));
        }
        whole
    }

    fn candidates(&self, candidates: &Candidates, is_probed: bool) -> String {
        let kind = &self.schema[candidates.kind].name;
        let set = match &candidates.way {
            Way::All => format!("all {kind}"),
            Way::Descendants(top, _) if candidates.are_children(self.schema) => {
                format!("{kind}, children of {}", self.schema[*top].name)
            }
            Way::Descendants(top, _) => {
                format!("{kind}, descendants of {}", self.schema[*top].name)
            }
            Way::Linked(link) => format!("{kind} by the index on {}", self.schema[*link].name),
            Way::Members(set) => format!("{kind}, elements of {}", self.schema.full_name(*set)),
            Way::Ancestors(below) => format!("{kind}, ancestors of {}", self.schema[*below].name),
        };
        match candidates.probed {
            Some(_) if is_probed => {
                let name = |&field: &FieldId| self.schema[field].name.as_str();
                let names = Vec::from_iter(candidates.equal_fields.iter().map(name));
                format!("{set}, narrowed by the index on {}", names.join(" and "))
            }
            None if is_probed => format!("{set}, narrowed by id"),
            _ => set,
        }
    }

    /// Appends the outline of `eval`'s program to `node`'s detail, and adds its aggregates as
    /// children.
    fn eval(&mut self, node: &mut PlanNode, block: &Block, eval: &Eval, rows: Rows) {
        let (expr, for_many) = (&*eval.expr, rows != Rows::One);
        node.by_rows = node.by_rows.take().or_else(|| why_by_rows(expr, for_many));
        if for_many
            && expr.cost.in_lanes
            && !matches!(expr.kind, ExprKind::Local(_) | ExprKind::Literal(_))
        {
            let program = eval.program(self.library, block.layout);
            if !program.outline().is_empty() {
                node.detail += if node.detail.is_empty() { "" } else { "; " };
                node.detail += &outline(program);
            }
        }
        self.aggregates(expr, &block.owner.file, &mut BTreeSet::new(), &mut node.children);
    }

    /// `shown` has the addresses of the functions whose aggregates this expression has listed.
    fn aggregates(
        &self,
        expr: &Expr,
        file: &File,
        shown: &mut BTreeSet<usize>,
        nodes: &mut Vec<PlanNode>,
    ) {
        with_stack(|| match &expr.kind {
            _ if expr.cost.is_plain && !expr.cost.has_unrolled => {}
            ExprKind::Aggregate(aggregate) if aggregate.counted_link.is_none() => {
                let own = self.library.file_of(file, expr.span);
                let mut node = node("aggregate", self.aggregate(aggregate), own, expr.span);
                expr.kind
                    .each_child(&mut |part| self.aggregates(part, file, shown, &mut node.children));
                nodes.push(node);
            }
            kind => {
                kind.each_child(&mut |part| self.aggregates(part, file, shown, nodes));
                if let ExprKind::Call(function, _) = kind
                    && shown.insert(std::sync::Arc::as_ptr(function).addr())
                {
                    self.aggregates(&function.body, &function.header.file, shown, nodes);
                }
            }
        });
    }

    fn aggregate(&self, aggregate: &Aggregate) -> String {
        let fold = match (aggregate.fold, aggregate.kept) {
            (_, Some(_)) => "top-k".into(),
            (Fold::SortDescending, _) => "sort".into(),
            (fold, _) => format!("{fold:?}").to_lowercase(),
        };
        let set = match &aggregate.selection.source {
            tree::Source::Entities(entities) => {
                self.candidates(&Candidates::new(entities), entities.probe.is_some())
            }
            tree::Source::Link(_) => "a link".into(),
            tree::Source::List(_) | tree::Source::Ensure(_) => "a list".into(),
        };
        if let Some(count) = aggregate.unrolled {
            return format!("{fold} written out for {count}");
        }
        if aggregate.fold.is_search() {
            return format!("{fold} through {}", aggregate.selection.ty.name(self.schema));
        }
        if !aggregate.runs_in_lanes() && !aggregate.lists_in_lanes() {
            return format!("{fold} over {set}; row evaluator");
        }
        let elements = ElementProgram::new(self.library, aggregate);
        let may_be_scattered = matches!(&aggregate.selection.source, tree::Source::Entities(set) if matches!(set.among, tree::Among::Descendants(..)));
        let order = if may_be_scattered && choose::may_sweep(aggregate, &elements) {
            ", in storage order if they are scattered"
        } else {
            ""
        };
        let screen = elements
            .screen
            .as_ref()
            .map(|screen| format!("{} first if few pass; ", outline(screen)));
        format!(
            "{fold} over {set}{order}; {}{}",
            screen.unwrap_or_default(),
            outline(&elements.program)
        )
    }
}

impl PlanNode {
    /// Returns this operator and all nested ones in pre-order, each with its depth.
    pub fn walk(&self) -> impl Iterator<Item = (usize, &Self)> {
        let mut open = vec![(0, self)];
        std::iter::from_fn(move || {
            let (depth, node) = open.pop()?;
            open.extend(node.children.iter().rev().map(|child| (depth + 1, child)));
            Some((depth, node))
        })
    }
}

impl fmt::Display for PlanNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, Self { operator, detail, file, line, by_rows, .. }) in self.walk() {
            let place = if depth == 0 || *file != self.file {
                format!("{file}:{line}")
            } else {
                format!("line {line}")
            };
            let gap = if detail.is_empty() { "" } else { " " };
            let note = by_rows.as_ref().map_or(String::new(), |why| format!("  ! {why}"));
            let text = format!("{}{operator}{gap}{detail}  ({place}){note}", "  ".repeat(depth));
            write!(f, "{}{}", if depth == 0 { "" } else { "\n" }, printable(&text))?;
        }
        Ok(())
    }
}
