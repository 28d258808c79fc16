//! Makes every choice between operators. The choices depend on the plan, the sizes of sets and the
//! layout of tables, never on what happened in an earlier tick. Only the number of shares also depends
//! on whether other threads are awake.

use ordain_builtins::Fold;
use ordain_check::tree::Aggregate;
use ordain_check::{Cost, FieldId, Schema, Type};
use ordain_syntax::Span;

use super::{Block, Eval, Scope, Source, Store};
use crate::frame::{Frame, RowOrder, Rows};
use crate::interp::{AggregateCode, Cx, Library};
use crate::logical::{Candidates, Way, work};
use crate::settings::{FEW_ROWS, Options};
use crate::vector::{ElementProgram, Pass, PassStmt, PassWork, Program};

/// How the candidates of a scope or an aggregate are visited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    /// In the order that the language defines, for one enclosing row after another.
    Defined,
    /// Each parent's children together, with the parents in storage order. The parents must be
    /// distinct.
    FamiliesAsStored,
    /// A whole table in storage order, dead slots included. Sorting a fragmented table costs more
    /// than most rules do.
    TableAsStored,
}

/// How the rows that pass a condition are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    ByRows,
    /// A batch program computes a bit for each row.
    Bitmap,
    /// One column is compared in place with one value, which produces a list of slots.
    Column,
}

/// How the elements of an aggregate become a result for each group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduce {
    /// A program computes the terms a batch at a time, in group order.
    Batches,
    /// The terms are plain columns, which are summed in place.
    Columns,
    /// The whole table, whose slot count this holds, is filtered in storage order. Only the terms
    /// that pass are then put in group order.
    Sweep(usize),
}

/// How an assignment that is in no pass is stored.
#[derive(Clone, Copy)]
pub enum StoreMethod<'a> {
    /// A constant is applied directly to the column at each slot of a list.
    ScatterConstant,
    /// The operands are computed for all rows, and a pass then stores them.
    Projected(&'a Pass),
    /// Each value is stored through the world, which maintains keys, indexes and lists of children.
    ByRows,
}

/// Returns whether an expression of this `cost` should be evaluated in batches for `rows` rows.
pub fn is_vectorised(options: &Options, cost: Cost, rows: usize) -> bool {
    /// The node count from which an expression is quicker in batches even for a few rows.
    const LONG_FORMULA: u32 = 32;
    let is_long = cost.is_plain && cost.size >= LONG_FORMULA && rows >= FEW_ROWS / 4;
    cost.in_lanes && (options.batches(rows) || options.batch && is_long)
}

/// Returns whether `eval` should be evaluated in batches for `frame`. Even a few rows gain if the
/// expression has an aggregate with many elements.
pub fn projects_in_batches(cx: &Cx, eval: &Eval, frame: &Frame) -> bool {
    const MANY_ELEMENTS: usize = 16;
    let cost = eval.expr.cost;
    let has_many_elements = || {
        let mut aggregates = eval.program(cx.library, frame.layout).aggregates(frame.distinct);
        aggregates.any(|code| elements_per_row(cx, code, frame) >= MANY_ELEMENTS)
    };
    is_vectorised(cx.options, cost, frame.len())
        || cx.options.batch
            && cost.in_lanes
            && !cost.is_plain
            && frame.len() > 1
            && has_many_elements()
}

/// Estimates the average number of an aggregate's candidates per row of `frame`.
fn elements_per_row(cx: &Cx, code: &AggregateCode, frame: &Frame) -> usize {
    /// A guess, as the lists are not known yet.
    const OF_LIST: usize = 4;
    let Some(candidates) = &code.candidates else { return OF_LIST };
    let parents = match &candidates.way {
        Way::Descendants(top, _) => cx.state.count(*top),
        Way::Linked(link) => {
            cx.state.schema()[*link].ty.kind().map_or(1, |kind| cx.state.count(kind))
        }
        Way::All | Way::Ancestors(_) => frame.len(),
        Way::Members(set) => {
            let sets = cx.state.column(*set).word_lists();
            return sets.total() / sets.rows().max(1);
        }
    };
    cx.state.count(candidates.kind) / parents.max(1)
}

/// Returns the most relaxed scan order that a scope allows, judging by the plan alone.
pub fn possible_scan(library: &Library, scope: &Scope, outer: &Block) -> Scan {
    let candidates = match &scope.source {
        Source::Scan(candidates, probes) if probes.is_empty() => candidates,
        Source::Scan(..) | Source::Link(_) | Source::List(_) | Source::Ensure(_) => {
            return Scan::Defined;
        }
    };
    let is_filter_plain = scope.filter.as_ref().map(|filter| filter.expr.cost.is_plain);
    let is_orderless = || {
        let mut stages = scope.body.stages(library, true).iter();
        scope.is_unordered()
            && stages.all(|stage| stage.pass.as_ref().is_some_and(Pass::is_orderless))
    };
    match is_filter_plain {
        Some(false) => Scan::Defined,
        // The rows that pass are sorted afterwards if their order matters.
        _ if candidates.are_all() && (is_filter_plain.is_some() || is_orderless()) => {
            Scan::TableAsStored
        }
        _ if are_own_children(&library.program.schema, candidates, outer) && is_orderless() => {
            Scan::FamiliesAsStored
        }
        _ => Scan::Defined,
    }
}

fn are_own_children(schema: &Schema, candidates: &Candidates, outer: &Block) -> bool {
    candidates.are_children(schema)
        && candidates.anchor.is_some_and(|anchor| outer.layout.is_subject(anchor))
}

/// Chooses the scan order of a scope for the rows of its enclosing frame, `outer`.
pub fn scope_scan(
    cx: &Cx,
    scope: &Scope,
    candidates: &Candidates,
    block: &Block,
    outer: &Frame,
) -> Scan {
    let may_pay = match candidates.way {
        Way::All => outer.len() == 1 && !cx.state.is_compact(candidates.kind),
        Way::Descendants(..) => outer.distinct && covers_table(cx, candidates, outer.len()),
        Way::Linked(_) | Way::Ancestors(_) | Way::Members(_) => false,
    };
    if may_pay && cx.options.batches(cx.state.count(candidates.kind)) {
        possible_scan(cx.library, scope, block)
    } else {
        Scan::Defined
    }
}

/// Chooses the scan order of an aggregate for `rows` enclosing rows.
pub fn aggregate_scan(
    cx: &Cx,
    aggregate: &Aggregate,
    candidates: &Candidates,
    rows: usize,
    are_disjoint: bool,
) -> Scan {
    let may_reorder = are_disjoint && aggregate.per_element().all(|part| part.cost.is_plain);
    if may_reorder
        && candidates.are_children(cx.state.schema())
        && covers_table(cx, candidates, rows)
    {
        Scan::FamiliesAsStored
    } else {
        Scan::Defined
    }
}

/// Returns whether `Reduce::Sweep` can apply: the aggregate is a filtered count, sum or average
/// whose filter and terms do not depend on the enclosing row.
pub fn may_sweep(aggregate: &Aggregate, elements: &ElementProgram) -> bool {
    matches!(aggregate.fold, Fold::Count | Fold::Sum | Fold::Avg)
        && elements.filter().is_some()
        && !elements.program.uses_outers
        && aggregate.per_element().all(|part| part.cost.is_plain)
}

/// Returns the screen of an aggregate, if so few rows pass it that listing them saves time. `estimate`
/// returns roughly how many do.
pub fn screen<'e>(
    cx: &mut Cx,
    aggregate: &Aggregate,
    elements: &'e ElementProgram,
    frame: &Frame,
    estimate: impl FnOnce(&mut Cx, &Program, &Frame) -> usize,
) -> Option<&'e Program> {
    /// The steps that the elements must take in all, for each row of [`Options::fewest_batch_rows`],
    /// to pay for starting two more programs.
    const FEWEST_STEPS: u64 = 2500;
    let steps = frame.len() as u64 * elements.program.steps_per_row;
    let may_stop =
        frame.rows.ends.len() == 1 && matches!(aggregate.fold, Fold::Any | Fold::All | Fold::Find);
    let is_worth_trying =
        !may_stop && steps >= FEWEST_STEPS * (cx.options.fewest_batch_rows as u64 - 1);
    let screen = elements.screen.as_deref().filter(|_| is_worth_trying)?;
    (3 * estimate(cx, screen, frame) <= frame.len()).then_some(screen)
}

/// Chooses how to reduce `rows`. `shares` is how many shares threads would take if it ran in
/// batches.
pub fn reduction(
    cx: &Cx,
    aggregate: &Aggregate,
    elements: &ElementProgram,
    rows: &Rows,
    shares: usize,
) -> Reduce {
    /// Spans of at least this average length are read as quickly as a whole table, so a sweep gains
    /// nothing.
    const LONG_SPAN: usize = 1024;
    let (Fold::Count | Fold::Sum | Fold::Avg, Some((_, kind))) =
        (aggregate.fold, elements.layout.subject)
    else {
        return Reduce::Batches;
    };
    let (spans, slots) = (rows.spans().len(), cx.state.count(kind));
    let is_sweepable = || may_sweep(aggregate, elements) && cx.state.is_compact(kind);
    let are_columns =
        || aggregate.fold != Fold::Count && elements.term_fields().all(|field| field.is_some());
    match elements.filter() {
        None if spans == 1 && shares == 1 && are_columns() => Reduce::Columns,
        Some(_)
            if spans > 1
                && spans * LONG_SPAN > rows.len()
                && 2 * rows.len() >= slots
                && is_sweepable() =>
        {
            Reduce::Sweep(slots)
        }
        _ => Reduce::Batches,
    }
}

/// Returns whether the candidates' table is compact and `parents` is at least half of the parent
/// table.
fn covers_table(cx: &Cx, candidates: &Candidates, parents: usize) -> bool {
    let above = cx.state.schema().parent_kind(candidates.kind);
    cx.state.is_compact(candidates.kind)
        && above.is_some_and(|above| 2 * parents >= cx.state.ids(above).len())
}

/// Chooses how to filter `frame`. `needs_groups` says that the result must keep each row's
/// enclosing row.
pub fn filter(cx: &Cx, condition: &Eval, frame: &Frame, needs_groups: bool) -> Filter {
    /// A batch program also reads spans of at least this average length in place, so
    /// `Filter::Column` gains nothing on them.
    const SHORT_SPAN: usize = 256;
    if frame.selection.is_none() && !is_vectorised(cx.options, condition.expr.cost, frame.len()) {
        return Filter::ByRows;
    }
    let spans = frame.rows.spans().len();
    let is_scattered = spans > 1 && spans * SHORT_SPAN > frame.len() && frame.selection.is_none();
    if is_scattered
        && !needs_groups
        && is_column_test(cx.library, condition.program(cx.library, frame.layout))
    {
        Filter::Column
    } else {
        Filter::Bitmap
    }
}

/// Returns whether a program only compares one non-bool column with a value that is the same for
/// all rows.
pub fn is_column_test(library: &Library, program: &Program) -> bool {
    program.test.is_some()
        && matches!(&program.columns[..], [only] if library.program.schema[only.field].ty != Type::Bool)
}

/// Returns whether `block` is cheaper to run on the whole frame under a mask than on a selection
/// vector of its `selected` rows.
pub fn keeps_selection(cx: &Cx, block: &Block, frame: &Frame, selected: usize) -> bool {
    /// The cost of adding a row to a selection vector, or of gathering and scattering one of its
    /// values.
    const LISTING_STEPS: u64 = 7;
    /// The cost of reading one value of a row during a sequential scan.
    const READING_STEPS: u64 = 3;
    if !cx.options.batches(selected) {
        return false;
    }
    let (mut masked, mut listed) = (0, 2 * LISTING_STEPS);
    for stage in block.stages(cx.library, frame.distinct) {
        let Some(Pass { program, .. }) = &stage.pass else { return false };
        let columns = program.columns.len() as u64;
        masked += program.steps_per_row + READING_STEPS * columns;
        listed += program.steps_per_row + LISTING_STEPS * columns;
    }
    frame.len() as u64 * masked <= selected as u64 * listed
}

/// Returns the pass that fuses a scope's `where` with its body, if the frame is large enough to
/// gain from being read only once. `estimate` returns roughly how many rows pass the `where`.
pub fn fused_filter<'s>(
    cx: &mut Cx,
    scope: &'s Scope,
    span: Span,
    frame: &Frame,
    estimate: impl FnOnce(&mut Cx, &Eval) -> usize,
) -> Option<&'s Pass> {
    let condition = scope.filter.as_ref()?;
    let is_large = cx.options.batch && frame.len() >= cx.options.fewest_fused_rows;
    // The body is charged after it runs, so the remaining work budget must cover every candidate.
    let is_paid_for = scope.body.charge.for_rows(frame.len()) <= cx.scratch.meter.left();
    let may_fuse = is_large
        && is_paid_for
        && frame.distinct
        && filter(cx, condition, frame, false) == Filter::Bitmap;
    let pass = may_fuse.then(|| scope.fused(cx.library, span))??;
    let selected =
        (accepts_order(pass, frame) && fuses(cx, pass, frame)).then(|| estimate(cx, condition))?;
    // A selection vector would also mean reading the rows twice, which costs about a quarter more.
    keeps_selection(cx, &scope.body, frame, selected + selected / 4).then_some(pass)
}

/// Returns the unrolled pass for a scope over constant members, if `outer` has enough rows to gain
/// from it.
pub fn unrolled<'s>(
    cx: &Cx,
    scope: &'s Scope,
    block: &Block,
    span: Span,
    outer: &Frame,
) -> Option<&'s Pass> {
    let may_pay = outer.distinct && cx.options.batches(outer.len());
    let pass = may_pay.then(|| scope.unrolled(cx.library, block, span))??;
    // After a `where`, the body is charged once it has run, so the budget must cover any number of rows.
    let rows = outer.len() * pass.filters.len();
    let body = [rows, rows.min(FEW_ROWS - 1)].map(|rows| scope.body.charge.for_rows(rows));
    let most =
        (rows as u64).saturating_mul(work::of_element(scope)).saturating_add(body[0].max(body[1]));
    (most <= cx.scratch.meter.left() && fuses(cx, pass, outer)).then_some(pass)
}

/// Returns `[set, column]` if an aggregate only sums or averages one column over the members of a
/// set field. Such an aggregate needs no frame of its elements.
pub fn member_sum(
    aggregate: &Aggregate,
    candidates: &Candidates,
    elements: &ElementProgram,
) -> Option<[FieldId; 2]> {
    let Way::Members(set) = candidates.way else { return None };
    let is_total = matches!(aggregate.fold, Fold::Sum | Fold::Avg)
        && aggregate.terms.len() == 1
        && elements.filter().is_none();
    Some([set, elements.term_fields().next().flatten().filter(|_| is_total)?])
}

/// Returns whether `pass` should run for `frame`, rather than its statements one at a time.
pub fn fuses(cx: &Cx, pass: &Pass, frame: &Frame) -> bool {
    /// From this many steps per row, multithreading gains more than fusing statements does.
    const HEAVY_STEPS: u64 = 100;
    // A pass whose stores cannot be split runs on one thread, whereas separate statements can
    // compute their values in parallel whatever the slot order.
    let forgoes_threads = pass.program.steps_per_row >= HEAVY_STEPS
        && !may_split_stores(pass, frame)
        && shares(cx, &pass.program, frame) > 1;
    let stores_constant = |stmt: &PassStmt| matches!(&stmt.work, PassWork::Store(assign) if stmt.callee.is_none() && assign.value.number().is_some());
    let scatters_constants = frame.rows.list().is_some()
        && frame.selection.is_none()
        && pass.stmts.iter().all(stores_constant);
    !forgoes_threads
        && !scatters_constants
        && pass.written().all(|field| may_write_in_bulk(cx, field, frame.count()))
}

pub fn store<'a>(cx: &Cx, store: &'a Store, block: &Block, frame: &Frame) -> StoreMethod<'a> {
    let is_own = store.is_own_in(frame);
    if is_own && !may_write_in_bulk(cx, store.field, frame.len()) {
        return StoreMethod::ByRows;
    }
    if is_own && store.value.expr.number().is_some() && frame.rows.list().is_some() {
        return StoreMethod::ScatterConstant;
    }
    match cx
        .options
        .batches(frame.len())
        .then(|| store.projected(cx.library, block, frame.distinct))
    {
        Some(Some(pass)) => StoreMethod::Projected(pass),
        Some(None) | None => StoreMethod::ByRows,
    }
}

/// Returns whether to write `rows` values directly into `field`'s column, which drops any index on
/// the field.
pub fn may_write_in_bulk(cx: &Cx, field: FieldId, rows: usize) -> bool {
    /// Patching an index for one row costs about as much as rebuilding it for this many rows.
    const ROWS_PER_PATCH: usize = 4;
    let (state, schema) = (cx.state, cx.state.schema());
    let keeps_index =
        state.is_indexed(field) && rows * ROWS_PER_PATCH < state.count(schema[field].kind);
    cx.options.batch
        && schema.is_plain(field)
        && !keeps_index
        && !state.prefers_single_writes(schema[field].kind, rows)
}

/// Returns whether this many values go straight into one column of a keyed field or of a transfer.
pub fn writes_cells(cx: &Cx, column: FieldId, rows: usize) -> bool {
    cx.options.batches(rows)
        && cx.state.is_plain_number(column)
        && may_write_in_bulk(cx, column, rows)
}

/// Returns whether a sort ranks its keys batch by batch, so that it need not store them all.
pub fn streams_keys(options: &Options, key: &Eval, rows: usize, has_limit: bool) -> bool {
    has_limit && key.expr.ty == Type::Number && key.expr.cost.is_plain && options.batches(rows)
}

/// Returns how many shares to split a frame's rows into, for threads to take.
pub fn shares(cx: &Cx, program: &Program, frame: &Frame) -> usize {
    /// The fixed cost of a row, in steps, in addition to that of its expressions.
    const ROW_STEPS: u64 = 2;
    /// An aggregate with at least this many elements per row splits those elements among threads
    /// itself, which balances the load better.
    const MANY_ELEMENTS: usize = 64;
    /// A host function may need a lock, as Python's do, so a share that may call one needs this
    /// many times the usual work.
    const HOST_FACTOR: u64 = 32;
    /// Each thread gets several shares, to balance the load, once each share would still have this
    /// many times the minimum work.
    const LARGE_SHARE: u64 = 16;
    /// Sleeping threads are woken only for this many times the minimum work. They start late and with
    /// cold caches, so a short job would only wait for them.
    const WAKING: u64 = 32;
    if cx.scratch.is_shared || cx.options.threads == Some(1) {
        return 1;
    }
    let mut steps = program.steps_per_row + ROW_STEPS;
    for code in program.aggregates(frame.distinct) {
        let elements = elements_per_row(cx, code, frame);
        if elements >= MANY_ELEMENTS && frame.len() < MANY_ELEMENTS * MANY_ELEMENTS {
            return 1;
        }
        steps += elements as u64 * (code.steps + ROW_STEPS);
    }
    let least = cx.options.fewest_thread_steps.max(1);
    let may_call_host = !cx.library.program.externs.is_empty() && program.may_call_host();
    let units = (frame.len() as u64).saturating_mul(steps) / least;
    let most = units / if may_call_host && least > 1 { HOST_FACTOR } else { 1 };
    let is_worth_it = || units >= WAKING || least == 1 || cx.options.are_threads_awake();
    if most < 2 || !program.may_share(frame) || !is_worth_it() {
        return 1;
    }
    match cx.options.thread_count() as u64 {
        1 => 1,
        threads => (threads * (most / threads / LARGE_SHARE).clamp(1, 4))
            .min(most)
            .min(frame.len() as u64) as usize,
    }
}

/// Returns how many shares to split a frame into for `pass`. The result is 1 unless each share can
/// get its own parts of the written columns.
pub fn pass_shares(cx: &Cx, pass: &Pass, frame: &Frame) -> usize {
    match shares(cx, &pass.program, frame) {
        shares @ 2.. if may_split_stores(pass, frame) => shares,
        _ => 1,
    }
}

fn may_split_stores(pass: &Pass, frame: &Frame) -> bool {
    /// Below this average span length, sorting the spans by slot would cost as much as the pass.
    const LONG_SPAN: usize = 32;
    let spans = frame.rows.spans();
    pass.written().next().is_none()
        || match frame.rows.list() {
            Some(slots) => slots.is_sorted(),
            None => {
                spans.len() * LONG_SPAN <= frame.len() || spans.is_sorted_by_key(|span| span.slot)
            }
        }
}

/// Returns whether `pass` gives the right result for the frame's rows in their current order.
pub fn accepts_order(pass: &Pass, frame: &Frame) -> bool {
    frame.order == RowOrder::Defined || pass.is_orderless()
}
