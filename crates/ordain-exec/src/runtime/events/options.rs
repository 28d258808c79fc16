//! The options of an event: drawn by weight, or chosen by the host.

use ordain_builtins::{Cause, Datum, random};
use ordain_check::Queue;
use ordain_syntax::Diagnostic;
use smallvec::SmallVec;

use super::{EventCode, Few, Pending};
use crate::logical::work;
use crate::runtime::{Runner, Stop};

impl Runner<'_> {
    /// Draws an option for each row, or leaves the row waiting for the host to choose. All options
    /// are drawn before any runs.
    pub(super) fn draw_options(
        &mut self,
        queue: &Queue,
        code: &EventCode,
        rows: &mut [Pending],
    ) -> Result<(), Stop> {
        self.session
            .scratch
            .meter
            .charge_each(rows.len(), work::OPTION * code.options.len() as u64)?;
        let alive: Few<_> = (0..rows.len())
            .filter(|&at| self.state.is_alive(queue.pending, rows[at].slot))
            .collect();
        // For each row: its options that are open, with the running total of their weights.
        let mut open = Few::from_elem(SmallVec::<[(usize, f64); 4]>::new(), rows.len());
        for (index, option) in code.options.iter().enumerate() {
            let mut places = alive.clone();
            if let Some(condition) = &option.condition {
                let rows = places.iter().map(|&at| &rows[at]);
                let mut holds = self.holds_for(condition, queue, rows, None)?.into_iter();
                places.retain(|_| holds.next() == Some(true));
            }
            let weights = option
                .weight
                .as_ref()
                .map(|weight| self.ask(weight, queue, places.iter().map(|&at| &rows[at]), None))
                .transpose()?;
            for (place, at) in places.into_iter().enumerate() {
                let weight = weights.as_ref().map_or(1.0, |weights| {
                    weights[place].as_ref().map_or(0.0, |weight| weight.number().max(0.0))
                });
                let before = open[at].last().map_or(0.0, |&(_, total)| total);
                open[at].push((index, (before + weight).min(f64::MAX)));
            }
        }
        let block = &code.body.body;
        let site = random::site(&block.owner.title, u32::MAX);
        for at in alive {
            let (row, total) = (&mut rows[at], open[at].last().map(|&(_, total)| total));
            let waits = total.is_some() && self.is_claimed(queue, row);
            self.state.set(queue.waits, row.slot, &waits.into());
            let Some(total) = total.filter(|_| !waits) else { continue };
            let id = self.state.ids(queue.kind)[row.entity as usize];
            let mark = random::unit(random::mix(random::mix(row.key, site), id.into())) * total;
            row.option =
                open[at].iter().find(|&&(_, so_far)| mark < so_far).map(|&(option, _)| option);
            let weightless =
                Cause::BadArgument("every option that is open weighs 0, so none is drawn");
            self.record(block, block.owner.span, row.option.is_none().into(), |_| {
                (weightless, Datum::Word(row.entity))
            });
        }
        Ok(())
    }

    /// Runs the option that the host has chosen for an event that waits.
    pub fn take_option(
        &mut self,
        event: usize,
        slot: u32,
        option: usize,
    ) -> Result<(), Diagnostic> {
        let (queue, code) = (&self.engine.program.schema.events[event], self.engine.event(event));
        self.rule = Some(code.body.body.owner.clone());
        let outcome = self.run_for(
            &code.options[option].body,
            queue,
            self.pending(queue, [slot].into_iter()).iter(),
        );
        self.state.destroy(queue.pending, vec![slot]);
        outcome.and_then(|()| self.react_to_stats()).map_err(|stop| self.error(stop))
    }
}
