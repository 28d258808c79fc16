//! Counts, sums and averages that read their table in storage order, rather than group by group.

use ordain_builtins::{Fold, Limit, Sum};
use ordain_check::FieldId;
use ordain_simd::{Isa, segments, selection};
use ordain_world::State;

use super::project::even_shares;
use super::reduce::{Results, compress};
use crate::frame::{Frame, Mask, Rows};
use crate::interp::Cx;
use crate::physical::choose;
use crate::vector::{ElementProgram, Machine, run_all};

/// The terms and the weights of the rows of a table that pass a `where`.
#[derive(Default)]
struct Swept {
    passed: Vec<u64>,
    columns: [Vec<f64>; 2],
}

/// Sums or averages each group directly from the columns that are the aggregate's terms. `rows`
/// must be a single span.
pub fn sum_columns(cx: &Cx, fold: Fold, elements: &ElementProgram, rows: &Rows) -> Results {
    let first = rows.spans()[0].slot as usize;
    let mut columns =
        elements.term_fields().flatten().map(|field| &cx.state.column(field).numbers()[first..]);
    sum_segments(
        cx.options.isa,
        fold,
        columns.next().unwrap_or_default(),
        columns.next(),
        &rows.ends,
    )
}

/// Filters a whole table, and then reduces the passing terms in each group's spans. Returns `None`
/// if the `where` faults in any row, since that row may not be a candidate.
pub fn sweep_table(
    cx: &mut Cx,
    fold: Fold,
    elements: &ElementProgram,
    rows: &Rows,
    slots: usize,
) -> Result<Option<Results>, Limit> {
    let Some(Swept { passed, columns }) = sweep(cx, elements, slots)? else { return Ok(None) };
    let (isa, mut ends) = (cx.options.isa, vec![0; rows.ends.len()]);
    let (bounds, groups) = rows.pieces();
    let mut places = vec![0; bounds.len()];
    isa.run(
        #[inline(always)]
        || selection::ranks(&passed, &bounds, &mut places, &mut Vec::new()),
    );
    let (places, mut count) = (places.as_chunks().0, 0);
    for (&[start, end], &group) in places.iter().zip(&groups) {
        count += end - start;
        ends[group as usize] = count;
    }
    if fold == Fold::Count {
        return Ok(Some(Results { numbers: lengths(&ends), ..Results::default() }));
    }
    let collect = |at: usize| collect(&columns[at], places, count as usize);
    let weights = (elements.terms().len() > 1).then(|| collect(1));
    Ok(Some(sum_segments(isa, fold, &collect(0), weights.as_deref(), &ends)))
}

fn sweep(cx: &mut Cx, elements: &ElementProgram, slots: usize) -> Result<Option<Swept>, Limit> {
    let (state, program) = (cx.state, &elements.program);
    let Some(filter) = elements.filter() else { unreachable!("a table is swept for a `where`") };
    let frame = Frame::new(Rows::plain(slots), elements.layout, state);
    // Shares start at multiples of 64 rows, so that their bitmaps can be concatenated word by word.
    let shares = even_shares(slots.div_ceil(64), choose::shares(cx, program, &frame));
    let shares = shares.map(|words| 64 * words.start..slots.min(64 * words.end));
    let machines = Machine::start_reading(cx, program, &frame, shares)?;
    let parts = run_all(cx, machines, |cx, machine| {
        let (mut swept, mut lanes, mut kept) = (Swept::default(), Vec::new(), Vec::new());
        while machine.advance(cx)? {
            if machine.poisoned(filter, 0).is_some() {
                return Ok(None);
            }
            let (passed, isa): (Mask, _) = (machine.holding(filter), machine.isa);
            swept.passed.extend_from_slice(&passed[..machine.batch.len.div_ceil(64)]);
            for (column, &term) in swept.columns.iter_mut().zip(elements.terms()) {
                isa.run(
                    #[inline(always)]
                    || {
                        let (values, count) = (machine.numbers.slice(term), passed.count());
                        column.extend_from_slice(
                            &compress(isa, values, (&passed, count), &mut lanes, &mut kept)
                                [..count],
                        );
                    },
                );
            }
        }
        Ok(Some(swept))
    })?;
    let parts: Option<Vec<_>> = parts.into_iter().collect();
    Ok(parts.into_iter().flatten().reduce(|mut swept, later| {
        swept.passed.extend(later.passed);
        swept.columns.iter_mut().zip(later.columns).for_each(|(own, more)| own.extend(more));
        swept
    }))
}

/// Concatenates the `count` values in `ranges`. The result ends with some meaningless padding.
fn collect(values: &[f64], ranges: &[[u32; 2]], count: usize) -> Vec<f64> {
    /// Ranges up to this length use a fixed-length copy, which needs no loop. The next range
    /// overwrites any excess.
    const SHORT: usize = 8;
    let (mut all, mut done) = (vec![0.0; count + 2 * SHORT], 0);
    for &[start, end] in ranges {
        let (from, len) = (&values[start as usize..], (end - start) as usize);
        match from.first_chunk::<SHORT>().filter(|_| len <= SHORT) {
            Some(from) => all[done..done + SHORT].copy_from_slice(from),
            None => all[done..done + len].copy_from_slice(&from[..len]),
        }
        done += len;
    }
    all
}

fn lengths(ends: &[u32]) -> Vec<f64> {
    segments::ranges(0, ends).map(|places| places.len() as f64).collect()
}

fn sum_segments(
    isa: Isa,
    fold: Fold,
    terms: &[f64],
    weights: Option<&[f64]>,
    ends: &[u32],
) -> Results {
    let (mut numbers, mut divisors) = (vec![0.0; ends.len()], Vec::new());
    match weights {
        Some(weights) => {
            divisors.resize(ends.len(), 0.0);
            segments::weighted_sums(isa, [terms, weights], 0, ends, [&mut numbers, &mut divisors]);
        }
        None => {
            segments::sums(isa, terms, 0, ends, &mut numbers);
            if fold == Fold::Avg {
                divisors = lengths(ends);
            }
        }
    }
    Results { numbers, ..Results::default() }.divided_by(isa, &divisors)
}

/// Returns the sum or average of `column` over each holder's set, and the total number of members.
pub fn sum_members(
    state: &State,
    fold: Fold,
    [set, column]: [FieldId; 2],
    holders: &[u32],
) -> (Vec<f64>, usize) {
    let (sets, values) = (state.column(set).word_lists(), state.column(column).numbers());
    let mut elements = 0;
    let totals = holders.iter().map(|&holder| {
        let members = sets.get(holder).unwrap_or_default();
        elements += members.len();
        let total = Sum::of_each(members, |&member| values[member as usize]);
        if fold == Fold::Avg && !members.is_empty() { total / members.len() as f64 } else { total }
    });
    (totals.collect(), elements)
}
