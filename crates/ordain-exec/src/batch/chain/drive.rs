//! Gives a chain the machine's registers and columns, and notes the faults at which it stops.

use ordain_world::State;

use super::run::{Memory, Progress, resume};
use super::{Chain, Code};
use crate::batch::bank::Views;
use crate::batch::machine::Machine;

impl Machine<'_> {
    #[inline(always)]
    fn resume(&mut self, chain: &Chain, count: usize, progress: &mut Progress) -> u64 {
        let ahead = self.ahead.filter(|_| self.numbers.window.is_some());
        let (mut numbers, mut words) = (Views::new(), Views::new());
        self.numbers.views(&chain.operands[0], &mut numbers);
        self.words.views(&chain.operands[1], &mut words);
        let memory = Memory {
            ahead,
            in_hand: self.spare_numbers.lanes_mut(),
            numbers: &numbers,
            words: &words,
            masks: &mut self.masks,
            rows: &mut self.strip_rows,
            lanes: count,
            has_gaps: self.frame.is_loose,
            harmless: if self.all_running { count } else { 0 },
        };
        resume(self.isa, chain, memory, progress)
    }

    #[inline(never)]
    pub(in crate::batch) fn run_chain(&mut self, state: &State, chain: &Chain, count: usize) {
        let mut progress = Progress::default();
        loop {
            let rows = self.resume(chain, count, &mut progress);
            if rows == 0 {
                break;
            }
            let mut faulted = self.masks[0].cleared();
            progress.put(rows, &mut faulted);
            let step = &chain.steps[progress.step - 1].step;
            if step.code == Code::Check {
                self.take_out(step.masks[0] as usize, &faulted);
            }
            let after = chain.statements.partition_point(|it| it.step < progress.step);
            let statement = &chain.statements[after - 1];
            // Conditions that are made and read in one chain are not in the machine's masks.
            for condition in statement.lets.iter().filter_map(|operand| operand.condition) {
                for mask in [condition.holds, condition.faults] {
                    progress.put(self.strip_rows[mask], &mut self.masks[mask]);
                }
            }
            self.note_faults(state, statement.site, &faulted, &statement.lets);
        }
        if let Some(first) = self.sites.first_mut() {
            first.chosen += progress.chosen;
        }
    }
}
