//! The body of a large function, or an arm of a large switch. It is a program of its own, which runs
//! for just the rows that reach it.

use std::sync::{Arc, OnceLock};

use ordain_builtins::Limit;
use ordain_check::tree::{Expr, Function, Local, Switch};

use super::ir::lower::Lower;
use super::{Machine, Program, compile_lowered, run_all};
use crate::frame::{Frame, Layout, Rows, Variable, Vector, sorted_by_key};
use crate::interp::{Code, Cx};

const LAYOUT: Layout = Layout { subject: None, first_own: Local(0) };

#[derive(Default)]
pub struct Subprogram {
    program: OnceLock<Box<Program>>,
    /// The code for when few rows reach it.
    code: OnceLock<Code>,
}

/// A large switch, with a program for each arm that is taken.
pub struct Arms {
    switch: Arc<Switch>,
    arms: Vec<Subprogram>,
}

impl Subprogram {
    /// Computes `function` for `rows` rows. `args` has the values of each parameter.
    pub fn call(
        &self,
        cx: &mut Cx,
        function: &Function,
        args: Vec<Vector>,
        rows: usize,
    ) -> Result<Vector, Limit> {
        let args = (0..).map(Local).zip(args);
        self.run(cx, (&function.body, function.header.locals), true, args, rows)
    }

    /// Computes an expression in a declaration that has `locals` variables.
    fn run(
        &self,
        cx: &mut Cx,
        (expr, locals): (&Expr, u32),
        inlines_calls: bool,
        variables: impl Iterator<Item = (Local, Vector)>,
        rows: usize,
    ) -> Result<Vector, Limit> {
        let mut values = Vector::new(&expr.ty, rows);
        if !(cx.options.batches(rows) && expr.cost.in_lanes) {
            let variables: Vec<_> = variables.collect();
            let (code, before) =
                (self.code.get_or_init(|| Code::new(cx.library, expr)), cx.enter(locals));
            let outcome = (0..rows).try_for_each(|row| {
                variables.iter().for_each(|(local, all)| cx.scratch.set_from(*local, all, row));
                let value = code.datum(cx);
                cx.survive(value).map(|value| values.push_or_poison(value))
            });
            cx.scratch.leave(before);
            return outcome.map(|()| values);
        }
        let program = self.program.get_or_init(|| {
            compile_lowered(Lower { inlines_calls, ..Lower::new(cx.library, LAYOUT, locals) }, expr)
                .into()
        });
        let variables = variables.map(|(local, values)| Variable::untyped(local, values)).collect();
        let frame = Frame { variables, ..Frame::new(Rows::plain(rows), LAYOUT, cx.state) };
        let machines = Machine::start_reading(cx, program, &frame, std::iter::once(0..rows))?;
        let parts = run_all(cx, machines, |cx, machine| {
            let mut values = Vector::new(&expr.ty, rows);
            while machine.advance(cx)? {
                machine.append_output(program.outputs[0], &mut values);
            }
            Ok(values)
        })?;
        Ok(parts.into_iter().next().unwrap_or(values))
    }
}

impl Arms {
    pub fn new(switch: &Arc<Switch>) -> Self {
        Self {
            switch: switch.clone(),
            arms: switch.arms.iter().map(|_| Subprogram::default()).collect(),
        }
    }

    /// Computes the switch for each of `members`, in a declaration that has `locals` variables.
    pub fn run(
        &self,
        cx: &mut Cx,
        locals: u32,
        variables: &[(Local, Vector)],
        members: &[u32],
    ) -> Result<Vector, Limit> {
        let switch = &*self.switch;
        let mut values = Vector::poisoned(&switch.arms[0].ty, members.len());
        let arm_of = |&row: &u32| {
            let arm =
                switch.arm_of.get(members[row as usize] as usize).copied().or(switch.arm_of_none);
            arm.map_or(switch.arms.len(), |arm| arm as usize)
        };
        let rows =
            Vec::from_iter((0..members.len() as u32).filter(|row| arm_of(row) < switch.arms.len()));
        let rows = sorted_by_key(&rows, arm_of, switch.arms.len());
        let mut rest = &rows[..];
        while let Some(arm) = rest.first().map(arm_of) {
            let rows;
            (rows, rest) = rest.split_at(rest.partition_point(|row| arm_of(row) == arm));
            let own = variables.iter().map(|(local, all)| (*local, all.select(rows)));
            // An arm is compiled for each place that the switch is inlined at. If it inlined calls
            // in turn, nested switches would make exponentially many programs.
            let part =
                self.arms[arm].run(cx, (&switch.arms[arm], locals), false, own, rows.len())?;
            values.scatter(rows, &part);
        }
        Ok(values)
    }
}
