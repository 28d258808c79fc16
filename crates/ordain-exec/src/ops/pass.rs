//! Runs several statements in one pass over the rows, storing into the columns in place.

use std::ops::Range;

use ordain_builtins::{Cause, Datum, Limit};
use ordain_world::Column;

use super::Writer;
use super::project::even_shares;
use super::store::store_tally;
use crate::frame::{Failures, Frame, Rows, Tally, Vector};
use crate::interp::{Code, Cx};
use crate::physical::choose;
use crate::vector::{FaultSnapshot, Loan, Machine, Pass, PassStmt, PassWork, Site, run_all};

/// The faults of one statement of a pass.
pub struct PassFault<'a> {
    pub stmt: &'a PassStmt,
    /// The index of the statement in the pass.
    pub site: usize,
    pub failures: Failures,
    /// For a statement of an inlined effect, the entity that its first fault is reported for.
    pub witness: Option<Datum>,
}

#[derive(Default)]
pub struct PassOutcome<'a> {
    pub faults: Vec<PassFault<'a>>,
    /// The number of rows that passed the `where`, if the pass starts with one.
    pub chosen: usize,
}

/// The results that the machines collected while running a pass.
struct Gathered {
    sites: Vec<Site>,
    /// The rows that a faulting `let` has taken out of the block.
    dropped: Vec<u32>,
    exports: Vec<Vector>,
    chosen: usize,
}

/// Runs a pass in a declaration that has `locals` local variables. Adds the `let`s that later
/// statements read to `frame`, and removes the rows in which a `let` faulted.
pub fn run_pass<'p>(
    writer: &mut Writer,
    pass: &'p Pass,
    locals: u32,
    frame: &mut Frame,
) -> Result<PassOutcome<'p>, Limit> {
    let shares: Vec<_> =
        even_shares(frame.len(), choose::pass_shares(&writer.cx(), pass, frame)).collect();
    let mut columns: Vec<_> = pass.written().map(|field| writer.state.lend_column(field)).collect();
    let gathered = sweep(&mut writer.cx(), pass, frame, &mut columns, &shares);
    pass.written()
        .zip(columns)
        .for_each(|(field, column)| writer.state.return_column(field, column));
    let Some(Gathered { mut sites, dropped, exports, chosen }) = gathered? else {
        return Ok(PassOutcome::default());
    };

    // A cause is found from the columns as they were, so that comes before any total is stored.
    let diagnose = |(site, stmt): (&mut Site, _)| diagnose(writer, pass, locals, frame, stmt, site);
    let diagnosed: Vec<_> = sites.iter_mut().zip(&pass.stmts).map(diagnose).collect();
    let mut faults = Vec::new();
    for (index, (site, diagnosis)) in sites.into_iter().zip(diagnosed).enumerate() {
        conclude(writer, pass, frame, (index, site.tally), diagnosis, &mut faults)?;
    }
    for ((local, ty), values) in pass.exports.iter().zip(exports) {
        frame.add(*local, ty, values);
    }
    if !dropped.is_empty() {
        let mut running = frame.selected();
        dropped.iter().for_each(|&row| running.remove(row as usize));
        frame.restrict(writer.options.isa, running);
    }
    Ok(PassOutcome { faults, chosen })
}

fn sweep(
    cx: &mut Cx,
    pass: &Pass,
    frame: &Frame,
    columns: &mut [Column],
    shares: &[Range<usize>],
) -> Result<Option<Gathered>, Limit> {
    let mut machines = Machine::start(cx, &pass.program, frame, shares.iter().cloned())?;
    // The other machines' tallies are appended to the first machine's, which is sized for all rows.
    let first_sites = machines.iter_mut().take(1).flat_map(|first| &mut first.sites);
    for (index, (site, stmt)) in first_sites.zip(&pass.stmts).enumerate() {
        let assign = match &stmt.work {
            PassWork::ScatterAdd(assign, _) => assign,
            // All members add to the tally of the first member's copy.
            PassWork::Total(assign, _) if index < pass.stmts.len() / pass.members => assign,
            PassWork::Total(..) | PassWork::Store(_) | PassWork::Compute(_) => continue,
        };
        let targets = cx.state.ids(cx.state.schema()[assign.field].kind).len();
        site.tally = Tally::new(targets, frame.count());
    }
    let cuts = if columns.is_empty() { Vec::new() } else { cuts(&frame.rows, shares) };
    let mut loans: Vec<_> = columns
        .iter_mut()
        .map(|column| Loan::split(column, &cuts, shares.len()).into_iter())
        .collect();
    for machine in &mut machines {
        machine.bind(cx.state, &mut loans.iter_mut().filter_map(Iterator::next));
    }
    let parts = run_all(cx, machines, |cx, machine| {
        let room =
            if machine.batch.share.start == 0 { frame.len() } else { machine.batch.share.len() };
        let mut exports: Vec<_> =
            pass.exports.iter().map(|(_, ty)| Vector::new(ty, room)).collect();
        let mut chosen = 0;
        while machine.advance(cx)? {
            for &filter in &pass.filters {
                chosen += machine.isa.run(
                    #[inline(always)]
                    || machine.holding(filter).count(),
                );
            }
            for (&output, values) in pass.program.outputs.iter().zip(&mut exports) {
                machine.append_output(output, values);
            }
        }
        Ok(Gathered {
            sites: std::mem::take(&mut machine.sites),
            dropped: std::mem::take(&mut machine.dropped),
            exports,
            chosen,
        })
    })?;
    Ok(parts.into_iter().reduce(Gathered::joined))
}

impl Gathered {
    fn joined(mut self, later: Self) -> Self {
        self.dropped.extend(later.dropped);
        self.chosen += later.chosen;
        self.exports.iter_mut().zip(later.exports).for_each(|(values, more)| values.append(more));
        for (site, more) in self.sites.iter_mut().zip(later.sites) {
            site.faults += more.faults;
            site.first_fault = site
                .first_fault
                .take()
                .into_iter()
                .chain(more.first_fault)
                .min_by_key(|it| it.rank);
            site.tally.append(more.tally);
        }
        self
    }
}

/// Returns the slots at which to split the columns among threads, in ascending order. Each is
/// paired with the index of the share that owns the slots from there on.
fn cuts(rows: &Rows, shares: &[Range<usize>]) -> Vec<(u32, usize)> {
    let mut cuts = Vec::new();
    for (at, share) in shares.iter().enumerate() {
        cuts.push((rows.row(share.start).slot, at));
        if shares.len() > 1 && rows.list().is_none() {
            let later_spans = rows.span_at(share.start) + 1..rows.span_at(share.end - 1) + 1;
            cuts.extend(rows.spans()[later_spans].iter().map(|span| (span.slot, at)));
        }
    }
    cuts.sort_unstable();
    cuts.dedup_by_key(|&mut (_, share)| share);
    cuts[0].0 = 0;
    cuts
}

/// Returns the faults of a statement's rows, and the `let`s of the first row that faulted.
fn diagnose(
    writer: &mut Writer,
    pass: &Pass,
    locals: u32,
    frame: &Frame,
    stmt: &PassStmt,
    site: &mut Site,
) -> (Failures, Vec<Datum>) {
    let mut failures = Failures::default();
    let Some(snapshot) = site.first_fault.take() else { return (failures, Vec::new()) };
    let lets = snapshot.lets.clone();
    failures.note(snapshot.row, site.faults, cause(writer, pass, locals, frame, stmt, snapshot));
    (failures, lets)
}

/// Finishes one statement of a pass: stores its scatter-add totals, and adds its faults to `faults`.
fn conclude<'p>(
    writer: &mut Writer,
    pass: &'p Pass,
    frame: &Frame,
    (index, tally): (usize, Tally),
    (mut failures, mut lets): (Failures, Vec<Datum>),
    faults: &mut Vec<PassFault<'p>>,
) -> Result<(), Limit> {
    let stmt = &pass.stmts[index];
    let mut refused = Failures::default();
    match &stmt.work {
        PassWork::ScatterAdd(assign, op) => store_tally(writer, assign, *op, tally, &mut failures)?,
        PassWork::Total(assign, op) => store_tally(writer, assign, *op, tally, &mut refused)?,
        PassWork::Store(_) | PassWork::Compute(_) => {}
    }
    // A total that cannot be stored is the fault of the member that gave its first term.
    if let Some((row, _)) = &mut refused.first {
        let site = index + *row % pass.members * (pass.stmts.len() / pass.members);
        *row /= pass.members;
        faults.push(PassFault { stmt, site, failures: refused, witness: None });
    }
    let Some((row, _)) = failures.first else { return Ok(()) };
    let witness = stmt.callee.as_ref().and_then(|callee| callee.body.witness).map(|(local, _)| {
        match stmt.lets.iter().position(|&own| own == local) {
            Some(at) => lets.swap_remove(at),
            None => Datum::Word(frame.rows.row(row).slot),
        }
    });
    faults.push(PassFault { stmt, site: index, failures, witness });
    Ok(())
}

/// Finds why a row faulted. It temporarily restores the row's values from `snapshot`, and reruns
/// the statement in the row evaluator.
fn cause(
    writer: &mut Writer,
    pass: &Pass,
    locals: u32,
    frame: &Frame,
    stmt: &PassStmt,
    mut snapshot: FaultSnapshot,
) -> Cause {
    let row = frame.rows.row(snapshot.row);
    let mut swap_columns = |writer: &mut Writer| {
        for (field, value) in pass.written().zip(&mut snapshot.columns) {
            let mut column = writer.state.lend_column(field);
            let now = column.get(row.slot).unwrap_or_default();
            column.set(row.slot, &std::mem::replace(value, now));
            writer.state.return_column(field, column);
        }
    };
    swap_columns(writer);
    let locals = stmt.callee.as_ref().map_or(locals, |callee| callee.body.owner.locals);
    let cause = writer.cx().diagnose(locals, |cx| {
        if stmt.callee.is_none() {
            cx.scratch.load(&frame.all_homes(), row);
        }
        stmt.subjects.iter().for_each(|&local| cx.set(local, Datum::Word(row.slot)));
        stmt.lets.iter().zip(snapshot.lets).for_each(|(&local, value)| cx.set(local, value));
        match &stmt.work {
            PassWork::Compute(operands) => operands
                .iter()
                .try_fold(Datum::default(), |_, operand| Code::new(cx.library, operand).datum(cx)),
            PassWork::Store(assign)
            | PassWork::ScatterAdd(assign, _)
            | PassWork::Total(assign, _) => {
                let [entity, value] =
                    [&assign.entity, &assign.value].map(|operand| Code::new(cx.library, operand));
                let (_, value) = cx.resolve(assign, &entity, &value)?;
                cx.check(cx.state.constrained_by(assign.constraint, assign.field, value))
            }
        }
    });
    swap_columns(writer);
    cause
}
