//! Emits the instructions of a chain. This module handles statements, and `numbers`, `conditions`
//! and `stores` handle their values.

use super::allocator::Allocator;
use super::uses::Uses;
use crate::vector::ir::graph::{Class, Level, Node, Op, Val, Write};
use crate::vector::vm::{Chain, ChainStmt, Instr, Opcode, Operand, Place, loop_of};

/// A branch of at most this many instructions is never skipped, as the skip costs an instruction
/// too.
const SHORT_BRANCH: usize = 2;

/// The most handlers that call each other before one returns. Unoptimised builds make no tail
/// calls, and each handler then takes up to 80 KB of stack.
const MOST_TAIL_CALLS: usize = if cfg!(unoptimised) { 2 } else { 32 };

pub struct Emitter<'a> {
    pub allocator: &'a mut Allocator,
    pub uses: &'a Uses,
    /// The chain's nodes, in order.
    pub members: &'a [Val],
    /// The numbers that were deferred to their reader, but which it has since had to spill to a
    /// register.
    pub set_aside: Vec<Val>,
    pub accumulator: Option<Val>,
    chain: Chain,
    instrs: Vec<Instr>,
    /// The operands `a` and `b` of each instruction in `instrs`.
    operands: Vec<[Option<Operand>; 2]>,
    /// The indices of the `Enter` instructions whose branches are still open.
    entered: Vec<usize>,
    /// The masks of the blocks that this chain's own statements open, which need no import.
    blocks: Vec<usize>,
}

pub fn emit(allocator: &mut Allocator, uses: &Uses, members: &[Val]) -> Chain {
    let (set_aside, chain, instrs, operands, entered, blocks) = Default::default();
    let mut emitter = Emitter {
        allocator,
        uses,
        members,
        set_aside,
        accumulator: None,
        chain,
        instrs,
        operands,
        entered,
        blocks,
    };
    for &member in members {
        match *emitter.node(member) {
            Node { op: Op::Write(write), .. } => emitter.statement(write, member),
            _ if emitter.is_left_to_reader(member) => {}
            Node { class: Class::Word, .. } => emitter.make_condition(member),
            _ => {
                emitter.make_number(member);
                emitter.allocator.free_ended();
                emitter.save(member);
            }
        }
        emitter.allocator.free_ended();
    }
    emitter.finish()
}

impl Emitter<'_> {
    pub fn node(&self, value: Val) -> &Node {
        &self.allocator.nodes[value.0]
    }

    /// Returns whether `value` is deferred: computed inline by its only reader, so it needs no
    /// register.
    pub fn is_left_to_reader(&self, value: Val) -> bool {
        let (used, node) = (self.uses.of(value), self.node(value));
        node.level != Level::Uniform
            && !(used.leaves_chain || used.must_wait)
            && used.readers == 1
            && self.members.binary_search(&value).is_ok()
            && !self.set_aside.contains(&value)
            && (node.class == Class::Number || self.is_for_pick(value))
    }

    pub fn push(&mut self, instr: Instr) {
        self.push_on(instr, []);
    }

    pub fn push_on<const N: usize>(&mut self, instr: Instr, operands: [Operand; N]) {
        if self.instrs.len() % MOST_TAIL_CALLS == MOST_TAIL_CALLS - 1 {
            self.instrs.push(Instr::new(Opcode::Rest));
            self.operands.push([None; 2]);
        }
        self.instrs.push(instr);
        self.operands.push(std::array::from_fn(|at| operands.get(at).copied()));
    }

    /// Saves the accumulator, which holds `value`, to a register for the value's readers.
    pub fn save(&mut self, value: Val) {
        let is_kept = self.uses.of(value).leaves_chain || self.node(value).level == Level::Uniform;
        let to =
            if is_kept { self.allocator.define(value) } else { self.allocator.define_strip(value) };
        self.push_on(Instr::new(Opcode::Save), [to]);
        self.accumulator = Some(value);
    }

    fn statement(&mut self, write: Write, member: Val) {
        let args = self.node(member).args.clone();
        if let Some(mask) = write.mask().filter(|mask| !self.blocks.contains(mask)) {
            self.import(mask);
        }
        let site = match write {
            Write::Store { field, op, constraint, mask, is_whole, site } => {
                let column = self.allocator.column(field, Class::Number, true);
                self.import(0);
                self.store(column, op, args[0], constraint, is_whole, mask);
                site
            }
            Write::Check { mask, site } => {
                let faults = self.faults(args[0]);
                if faults == self.allocator.program.never() {
                    return args[1..].iter().for_each(|&arg| self.allocator.pass_over(arg));
                }
                self.push(Instr::new(Opcode::Check).masks([mask, faults]));
                site
            }
            Write::Branch { mask, site, into } => {
                let condition = self.condition(args[0]);
                let masks = [mask, condition.faults, condition.holds, into];
                self.push(Instr::new(Opcode::Branch).masks(masks));
                self.open_block(into);
                self.open_block(into + 1);
                site
            }
            Write::Fork { mask, into } => {
                self.open_block(into);
                return self.push(Instr::new(Opcode::Logic).masks([into, mask, mask, mask]));
            }
            Write::Enter { mask, .. } => {
                self.push(Instr::new(Opcode::Enter).masks([mask]));
                return self.entered.push(self.instrs.len() - 1);
            }
            Write::Leave => return self.leave(),
            Write::ScatterAdd { .. } | Write::Defer { .. } | Write::AddDeferred { .. } => {
                unreachable!("it is no part of a chain")
            }
        };
        let lets = args[1..].iter().map(|&arg| self.read_with_masks(arg)).collect();
        self.chain.statements.push(ChainStmt { instr: self.instrs.len() - 1, site, lets });
    }

    /// Makes the chain load `mask`, which was computed before the chain, at the start of each
    /// strip.
    pub fn import(&mut self, mask: usize) {
        if mask != self.allocator.program.never() && !self.chain.imports.contains(&mask) {
            self.chain.imports.push(mask);
        }
    }

    pub fn export(&mut self, mask: usize) {
        if mask != self.allocator.program.never() {
            self.chain.exports.push(mask);
        }
    }

    /// Records that this chain computes a block's mask, and exports it if a later statement outside
    /// the chain uses it.
    fn open_block(&mut self, mask: usize) {
        self.blocks.push(mask);
        if self.uses.last_of_mask(mask) > self.members.last().copied() {
            self.export(mask);
        }
    }

    fn leave(&mut self) {
        let Some(enter) = self.entered.pop() else { return };
        let (instrs, statements) = (&mut self.instrs, &mut self.chain.statements);
        let body = &instrs[enter + 1..];
        if body.len() <= SHORT_BRANCH && body.iter().all(|instr| instr.opcode != Opcode::Enter) {
            instrs.remove(enter);
            self.operands.remove(enter);
            statements.iter_mut().for_each(|it| it.instr -= usize::from(it.instr > enter));
        } else {
            (instrs[enter].whole, self.accumulator) = ((instrs.len() - enter) as u32, None);
        }
    }

    /// Finishes the chain: collects its operands, and gives each instruction the indices of its
    /// own.
    fn finish(self) -> Chain {
        let mut chain = self.chain;
        for &operand in self.operands.iter().flatten().flatten() {
            chain.operands[operand.class as usize].push(operand);
        }
        for (operands, columns) in chain.operands.iter_mut().zip(&mut chain.columns) {
            operands.sort_by_key(|operand| operand.register);
            operands.dedup_by_key(|operand| operand.register);
            let is_column = |&at: &usize| matches!(operands[at].place, Place::Column(_));
            columns.extend((0..operands.len()).filter(is_column));
        }
        for (mut instr, operands) in self.instrs.into_iter().zip(self.operands) {
            for (source, operand) in instr.lanes.iter_mut().zip(operands.into_iter().flatten()) {
                let known = &chain.operands[operand.class as usize];
                *source = known.partition_point(|it| it.register < operand.register) as u32;
            }
            chain.instrs.push(instr.into());
        }
        if let [only] = &chain.instrs[..] {
            chain.as_loop = loop_of(&only.instr).filter(|_| chain.exports.is_empty());
        }
        chain.instrs.push(Instr::new(Opcode::End).into());
        chain
    }
}
