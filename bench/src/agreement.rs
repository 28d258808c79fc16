//! Checks that contenders do the same work.

use anyhow::{Context, Result, ensure};

use crate::contenders::Contender;
use crate::workloads::Output;

/// How many ticks are compared: enough for newly spawned pops to be moved and destroyed too.
const TICKS: u32 = 8;

/// The `(entity id, value)` pairs of each output field, sorted by id.
pub struct Outcome(Vec<(Output, Vec<(u32, f64)>)>);

impl Outcome {
    /// Resets a contender, runs it for `TICKS` ticks and reads its outputs.
    pub fn of(contender: &mut dyn Contender, outputs: &[Output]) -> Result<Self> {
        contender.reset()?;
        (0..TICKS).try_for_each(|_| contender.tick())?;
        Self::read(outputs, |kind, field| contender.read(kind, field))
    }

    /// Collects the current values of `outputs` by calling `read`, which works like
    /// [`Contender::read`].
    pub fn read(
        outputs: &[Output],
        read: impl Fn(&str, &str) -> Result<Vec<(u32, f64)>>,
    ) -> Result<Self> {
        let columns = outputs.iter().map(|&output| {
            let values = read(output.kind, output.field);
            let mut values = values.with_context(|| format!("cannot read {output}"))?;
            values.sort_unstable_by_key(|&(id, _)| id);
            Ok((output, values))
        });
        Ok(Self(columns.collect::<Result<_>>()?))
    }

    pub fn must_match(&self, expected: &Self) -> Result<()> {
        for ((output, found), (_, expected)) in self.0.iter().zip(&expected.0) {
            let (count, wanted) = (found.len(), expected.len());
            ensure!(count == wanted, "{output} has {count} values, but {wanted} were expected");
            for (&(id, value), &(wanted_id, wanted)) in found.iter().zip(expected) {
                ensure!(id == wanted_id, "{output} has the id {id} in place of {wanted_id}");
                ensure!(
                    (value - wanted).abs() <= output.tolerance * wanted.abs(),
                    "{output} of id {id} is {value}, but {wanted} was expected"
                );
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees(output: Output, found: &[(u32, f64)]) -> bool {
        let outcome = |values: &[(u32, f64)]| Outcome(vec![(output, values.to_vec())]);
        outcome(found).must_match(&outcome(&[(1, 100.0)])).is_ok()
    }

    #[test]
    fn only_sums_may_differ_and_only_slightly() {
        let (exact, sum) = (Output::exact("Pop", "money"), Output::sum("Pop", "money"));
        assert!(agrees(exact, &[(1, 100.0)]));
        assert!(!agrees(exact, &[(1, 100.0_f64.next_up())]));
        assert!(agrees(sum, &[(1, 100.0 + 1e-8)]));
        for wrong in [&[(1, 100.0 + 1e-6)][..], &[(1, f64::NAN)], &[(2, 100.0)], &[]] {
            assert!(!agrees(sum, wrong), "{wrong:?}");
        }
    }
}
