//! Runs a chain on the machine's registers and columns, and records each fault that stops it.

use ordain_world::State;

use super::bank::Views;
use super::strips::{Memory, Progress, resume};
use super::{Chain, Machine, Opcode};
use crate::frame::RowOrder;

impl Machine<'_> {
    #[inline(always)]
    fn resume(&mut self, chain: &Chain, count: usize, progress: &mut Progress) -> u64 {
        let ahead = self.ahead.filter(|_| self.numbers.window.is_some());
        let (mut numbers, mut words) = (Views::new(), Views::new());
        self.numbers.views(&chain.operands[0], &mut numbers);
        self.words.views(&chain.operands[1], &mut words);
        let memory = Memory {
            ahead,
            accumulator: self.spare_numbers.lanes_mut(),
            numbers: &numbers,
            words: &words,
            masks: &mut self.masks,
            rows: &mut self.strip_rows,
            lanes: count,
            has_gaps: self.frame.order == RowOrder::TableAsStored,
            unmasked_store_limit: if self.others_are_gaps { count } else { 0 },
        };
        resume(self.isa, chain, memory, progress)
    }

    #[inline(never)]
    pub fn run_chain(&mut self, state: &State, chain: &Chain, count: usize) {
        let mut progress = Progress::default();
        loop {
            let rows = self.resume(chain, count, &mut progress);
            if rows == 0 {
                break;
            }
            let mut faulted = self.masks[0].cleared();
            progress.put(rows, &mut faulted);
            let instr = &chain.instrs[progress.instr - 1].instr;
            if instr.opcode == Opcode::Check {
                self.take_out(instr.masks[0] as usize, &faulted);
            }
            let after = chain.statements.partition_point(|it| it.instr < progress.instr);
            let statement = &chain.statements[after - 1];
            // A condition used only within the chain is not exported, so copy this strip's bits to
            // the machine's masks for the fault snapshot to read.
            let by_row = statement.lets.iter().filter(|operand| !operand.is_by_group);
            for condition in by_row.filter_map(|operand| operand.condition) {
                for mask in [condition.holds, condition.faults] {
                    progress.put(self.strip_rows[mask], &mut self.masks[mask]);
                }
            }
            self.note_faults(state, statement.site, &faulted, &statement.lets);
        }
    }
}
