//! `order by` and `limit`. Both apply separately to the rows of each enclosing row.

use ordain_builtins::{Datum, Limit};
use ordain_simd::Isa;

use super::project::{even_shares, failures, project, run_expression};
use crate::frame::{Failures, Frame, Rows, Vector};
use crate::interp::Cx;
use crate::logical::TopK;
use crate::logical::work::charge_order;
use crate::physical::{Eval, choose};
use crate::vector::Machine;

/// Returns the indices of the first `limits[outer]` rows of each enclosing row `outer`.
pub fn limit(rows: &Rows, limits: &[usize]) -> Vec<u32> {
    rows.groups().flat_map(|(outer, rows)| rows.take(limits[outer])).map(|row| row as u32).collect()
}

/// Returns the indices of each group's rows, stably sorted by `key` and cut to the group's limit. A
/// row whose key faults is left out, and reported in the `Failures`.
pub fn sort(
    cx: &mut Cx,
    frame: &Frame,
    key: &Eval,
    descending: bool,
    limits: Option<&[usize]>,
) -> Result<(Vec<u32>, Failures), Limit> {
    cx.scratch.meter.charge_each(frame.len(), key.expr.cost.steps.into())?;
    let (isa, new_ranking) = (cx.options.isa, || Ranking::new(&frame.rows, descending, limits));
    let (ranking, failures) =
        if choose::streams_keys(cx.options, key, frame.len(), limits.is_some()) {
            let program = key.program(cx.library, frame.layout);
            let take = |machine: &Machine, ranking: &mut Ranking| {
                ranking.take(isa, &machine.numbers.slice(program.outputs[0])[..machine.batch.len]);
            };
            let (mut rankings, faulted) = run_expression(
                cx,
                program,
                frame,
                even_shares(frame.len(), 1),
                |_| new_ranking(),
                take,
            )?;
            (rankings.pop().unwrap_or_else(new_ranking), failures(cx, key, frame, &faulted))
        } else {
            let (mut keys, mut ranking) = (project(cx, frame, [key])?, new_ranking());
            match keys.values.swap_remove(0) {
                Vector::Number(numbers) => ranking.take(isa, &numbers),
                Vector::Word(words) => {
                    let number = |(row, &word): (usize, &u32)| {
                        if keys.is_sound(row) { f64::from(word) } else { f64::NAN }
                    };
                    ranking.take(isa, &words.iter().enumerate().map(number).collect::<Vec<_>>());
                }
                Vector::Other(values) => {
                    let rows = sort_data(
                        cx,
                        &frame.rows,
                        &values,
                        |row| keys.is_sound(row),
                        descending,
                        limits,
                    )?;
                    return Ok((rows, keys.failures));
                }
            }
            (ranking, keys.failures)
        };
    for (outer, rows) in frame.rows.groups() {
        charge_order(
            &mut cx.scratch.meter,
            rows.len(),
            limits.map_or(usize::MAX, |limits| limits[outer]),
        )?;
    }
    Ok((ranking.ranked, failures))
}

/// Sorts by keys that are texts or lists.
fn sort_data(
    cx: &mut Cx,
    rows: &Rows,
    keys: &[Datum],
    is_sound: impl Fn(usize) -> bool,
    descending: bool,
    limits: Option<&[usize]>,
) -> Result<Vec<u32>, Limit> {
    let mut ranked = Vec::new();
    for (outer, rows) in rows.groups() {
        let mut rows: Vec<_> = rows.filter(|&row| is_sound(row)).collect();
        let size: u64 = rows.iter().map(|&row| keys[row].size()).sum();
        cx.scratch.meter.charge_sort(rows.len() + size as usize / 16)?;
        rows.sort_by(
            |&a, &b| if descending { keys[b].cmp(&keys[a]) } else { keys[a].cmp(&keys[b]) },
        );
        let kept = limits.map_or(usize::MAX, |limits| limits[outer]);
        ranked.extend(rows.into_iter().take(kept).map(|row| row as u32));
    }
    Ok(ranked)
}

/// Sorts each group's rows as their keys stream in.
struct Ranking<'a> {
    rows: &'a Rows,
    limits: Option<&'a [usize]>,
    next_row: usize,
    group: usize,
    /// The current group's rows.
    top: TopK,
    ranked: Vec<u32>,
}

impl<'a> Ranking<'a> {
    fn new(rows: &'a Rows, descending: bool, limits: Option<&'a [usize]>) -> Self {
        Self { rows, limits, next_row: 0, group: 0, top: TopK::new(descending), ranked: Vec::new() }
    }

    /// Ranks the next rows by their `keys`.
    fn take(&mut self, isa: Isa, mut keys: &[f64]) {
        while !keys.is_empty() {
            let (end, outer) = (self.rows.ends[self.group] as usize, self.rows.outers[self.group]);
            let kept = self.limits.map_or(usize::MAX, |limits| limits[outer as usize]);
            let (own, later) = keys.split_at(keys.len().min(end - self.next_row));
            self.top.offer(isa, self.next_row, own, kept);
            (keys, self.next_row) = (later, self.next_row + own.len());
            if self.next_row == end {
                self.ranked.extend(self.top.drain(kept));
                self.group += 1;
            }
        }
    }
}
