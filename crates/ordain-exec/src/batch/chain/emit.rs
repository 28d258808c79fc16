//! Makes the steps of a chain: those of its statements here, and those of their values in
//! `numbers`, `conditions` and `stores`.

use super::actions::loop_of;
use super::{Chain, Code, Statement, Step, Uses};
use crate::batch::graph::{Class, Level, Node, Op, Val, Write};
use crate::batch::places::Places;
use crate::batch::program::{Operand, Place};

/// Skipping a branch takes a step too, so one of no more than this many is always run.
const SHORT_BRANCH: usize = 2;

/// Steps that call each other need stack: up to 80 KB each where nothing is optimised.
const LONGEST_RELAY: usize = if cfg!(unoptimised) { 2 } else { 32 };

pub(super) struct Emitter<'a> {
    pub places: &'a mut Places,
    pub uses: &'a Uses,
    /// The chain's nodes, in order.
    pub links: &'a [Val],
    /// The numbers that were left to their reader, and have since been put aside by it.
    pub set_aside: Vec<Val>,
    pub in_hand: Option<Val>,
    chain: Chain,
    steps: Vec<Step>,
    /// What each step reads or writes.
    operands: Vec<[Option<Operand>; 2]>,
    /// The steps at which the open branches start.
    entered: Vec<usize>,
    /// The masks that its statements have made.
    blocks: Vec<usize>,
}

pub(in crate::batch) fn emit(places: &mut Places, uses: &Uses, links: &[Val]) -> Chain {
    let (set_aside, chain, steps, operands, entered, blocks) = Default::default();
    let mut emitter = Emitter {
        places,
        uses,
        links,
        set_aside,
        in_hand: None,
        chain,
        steps,
        operands,
        entered,
        blocks,
    };
    for &link in links {
        match *emitter.node(link) {
            Node { op: Op::Write(write), .. } => emitter.statement(write, link),
            _ if emitter.is_left_to_reader(link) => {}
            Node { class: Class::Word, .. } => emitter.make_condition(link),
            _ => {
                emitter.make_number(link);
                emitter.places.settle();
                emitter.save(link);
            }
        }
        emitter.places.settle();
    }
    emitter.finish()
}

impl Emitter<'_> {
    pub fn node(&self, value: Val) -> &Node {
        &self.places.nodes[value.0]
    }

    /// Whether a value is made as part of its only reader.
    pub fn is_left_to_reader(&self, value: Val) -> bool {
        let (used, node) = (self.uses.of(value), self.node(value));
        node.level != Level::Uniform
            && !(used.leaves_chain || used.must_wait)
            && used.readers == 1
            && self.links.binary_search(&value).is_ok()
            && !self.set_aside.contains(&value)
            && (node.class == Class::Number || self.is_for_pick(value))
    }

    pub fn push(&mut self, step: Step) {
        self.push_on(step, []);
    }

    pub fn push_on<const N: usize>(&mut self, step: Step, operands: [Operand; N]) {
        if self.steps.len() % LONGEST_RELAY == LONGEST_RELAY - 1 {
            self.steps.push(Step::new(Code::Rest));
            self.operands.push([None; 2]);
        }
        self.steps.push(step);
        self.operands.push(std::array::from_fn(|at| operands.get(at).copied()));
    }

    /// Puts the number in hand where its readers will find it.
    pub fn save(&mut self, value: Val) {
        let is_kept = self.uses.of(value).leaves_chain || self.node(value).level == Level::Uniform;
        let to = if is_kept { self.places.define(value) } else { self.places.define_strip(value) };
        self.push_on(Step::new(Code::Save), [to]);
        self.in_hand = Some(value);
    }

    fn statement(&mut self, write: Write, link: Val) {
        let args = self.node(link).args.clone();
        if let Some(mask) = write.mask().filter(|mask| !self.blocks.contains(mask)) {
            self.import(mask);
        }
        let site = match write {
            Write::Store { field, op, fit, mask, site } => {
                let column = self.places.column(field, Class::Number, true);
                self.import(0);
                self.store(column, op, args[0], fit, mask);
                site
            }
            Write::Check { mask, site } => {
                let faults = self.faults(args[0]);
                if faults == self.places.program.never() {
                    return args[1..].iter().for_each(|&arg| self.places.pass_over(arg));
                }
                self.push(Step::new(Code::Check).masks([mask, faults]));
                site
            }
            Write::Branch { mask, site, into } => {
                let condition = self.condition(args[0]);
                let masks = [mask, condition.faults, condition.holds, into];
                self.push(Step::new(Code::Branch).masks(masks).flagged(site == 0));
                self.open_block(into);
                self.open_block(into + 1);
                site
            }
            Write::Fork { mask, into } => {
                self.open_block(into);
                return self.push(Step::new(Code::Logic).masks([into, mask, mask, mask]));
            }
            Write::Enter { mask, .. } => {
                self.push(Step::new(Code::Enter).masks([mask]));
                return self.entered.push(self.steps.len() - 1);
            }
            Write::Leave => return self.leave(),
            Write::Share { .. } => unreachable!("it is no link"),
        };
        let lets = args[1..].iter().map(|&arg| self.read_with_masks(arg)).collect();
        self.chain.statements.push(Statement { step: self.steps.len() - 1, site, lets });
    }

    /// Has a mask that was made before the chain fetched for each strip.
    pub fn import(&mut self, mask: usize) {
        if mask != self.places.program.never() && !self.chain.imports.contains(&mask) {
            self.chain.imports.push(mask);
        }
    }

    pub fn export(&mut self, mask: usize) {
        if mask != self.places.program.never() {
            self.chain.exports.push(mask);
        }
    }

    /// Notes the mask of a block that this chain makes.
    fn open_block(&mut self, mask: usize) {
        self.blocks.push(mask);
        if self.uses.last_of_mask(mask) > self.links.last().copied() {
            self.export(mask);
        }
    }

    fn leave(&mut self) {
        let Some(enter) = self.entered.pop() else { return };
        let (steps, statements) = (&mut self.steps, &mut self.chain.statements);
        let body = &steps[enter + 1..];
        if body.len() <= SHORT_BRANCH && body.iter().all(|step| step.code != Code::Enter) {
            steps.remove(enter);
            self.operands.remove(enter);
            statements.iter_mut().for_each(|it| it.step -= usize::from(it.step > enter));
        } else {
            (steps[enter].whole, self.in_hand) = ((steps.len() - enter) as u32, None);
        }
    }

    /// Numbers the operands.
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
        for (mut step, operands) in self.steps.into_iter().zip(self.operands) {
            for (source, operand) in step.lanes.iter_mut().zip(operands.into_iter().flatten()) {
                let known = &chain.operands[operand.class as usize];
                *source = known.partition_point(|it| it.register < operand.register) as u32;
            }
            chain.steps.push(step.into());
        }
        if let [only] = &chain.steps[..] {
            chain.as_loop = loop_of(&only.step).filter(|_| chain.exports.is_empty());
        }
        chain.steps.push(Step::new(Code::End).into());
        chain
    }
}
