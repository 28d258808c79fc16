//! `order by` and `limit`. Both apply separately to the rows of each enclosing row.

use ordain_builtins::lanes::LANES;
use ordain_builtins::{Datum, Limit};
use ordain_simd::Isa;

use super::project::{even_shares, failures, project, run_expression};
use crate::frame::{Failures, Frame, Rows, Vector};
use crate::interp::Cx;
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

/// Sorts each group's rows as their keys stream in. With a limit it is a top-k selection, which
/// keeps few rows at a time and rejects most with one comparison.
struct Ranking<'a> {
    rows: &'a Rows,
    limits: Option<&'a [usize]>,
    /// -1 for a descending sort and otherwise 1. Keys are multiplied by it, so the least comes
    /// first.
    sign: f64,
    next_row: usize,
    group: usize,
    /// The current group's rows that may still be within its limit, encoded by [`entry`].
    best: Vec<u128>,
    /// The cut-off: a later row is kept only if its signed key is below this value.
    bar: f64,
    ranked: Vec<u32>,
}

/// Packs a key and a row into an integer that sorts by key and then by row. The key must not be -0.
#[inline(always)]
fn entry(key: f64, row: usize) -> u128 {
    let bits = key.to_bits();
    u128::from(bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)) << 64 | row as u128
}

fn key_of(entry: u128) -> f64 {
    let bits = (entry >> 64) as u64;
    f64::from_bits(bits ^ ((!bits as i64 >> 63) as u64 | 1 << 63))
}

impl<'a> Ranking<'a> {
    fn new(rows: &'a Rows, descending: bool, limits: Option<&'a [usize]>) -> Self {
        let sign = if descending { -1.0 } else { 1.0 };
        Self {
            rows,
            limits,
            sign,
            next_row: 0,
            group: 0,
            best: Vec::new(),
            bar: f64::INFINITY,
            ranked: Vec::new(),
        }
    }

    /// Ranks the next rows by their `keys`. A row whose key is not finite has faulted, and is left
    /// out.
    fn take(&mut self, isa: Isa, mut keys: &[f64]) {
        while !keys.is_empty() {
            let (end, outer) = (self.rows.ends[self.group] as usize, self.rows.outers[self.group]);
            let kept = self.limits.map_or(usize::MAX, |limits| limits[outer as usize]);
            let (own, later) = keys.split_at(keys.len().min(end - self.next_row));
            if kept > 0 {
                isa.run(
                    #[inline(always)]
                    || self.offer(own, kept),
                );
            }
            (keys, self.next_row) = (later, self.next_row + own.len());
            if self.next_row == end {
                self.best.sort_unstable();
                self.ranked.extend(self.best.drain(..).take(kept).map(|entry| entry as u32));
                (self.group, self.bar) = (self.group + 1, f64::INFINITY);
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, keys: &[f64], kept: usize) {
        /// With a limit of at most this many rows, `best` is kept sorted by insertion.
        const FEW: usize = 16;
        for (first, chunk) in (self.next_row..).step_by(LANES).zip(keys.chunks(LANES)) {
            let passing = |at: usize| chunk[at] * self.sign < self.bar;
            let mut lanes = match chunk.len() {
                LANES => ordain_simd::strip::bits::<LANES>(passing),
                len => (1 << len) - 1,
            };
            while lanes != 0 {
                let at = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let key = chunk[at] * self.sign + 0.0;
                if !(key < self.bar && key.is_finite()) {
                    continue;
                }
                let entry = entry(key, first + at);
                if kept <= FEW {
                    self.insert(entry, kept);
                    continue;
                }
                self.best.push(entry);
                if self.best.len() >= kept.saturating_mul(2) {
                    self.bar = key_of(*self.best.select_nth_unstable(kept - 1).1);
                    self.best.truncate(kept);
                }
            }
        }
    }

    #[inline(always)]
    fn insert(&mut self, mut entry: u128, kept: usize) {
        for other in &mut self.best {
            (*other, entry) = (entry.min(*other), entry.max(*other));
        }
        if self.best.len() < kept {
            self.best.push(entry);
        }
        if self.best.len() == kept {
            self.bar = key_of(self.best[kept - 1]);
        }
    }
}
