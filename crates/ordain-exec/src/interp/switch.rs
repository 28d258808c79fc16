//! Compiles a switch over an enum, which runs only the arm for the subject's member.

use std::sync::{Arc, OnceLock};

use ordain_builtins::Cause;
use ordain_check::tree::{Expr, Switch};

use super::Code;
use super::code::{Form, Run, code};
use super::compile::{Compiler, closure};
use super::operand::Operand;

pub(super) fn compile<T: Form>(with: Compiler, switch: &Arc<Switch>) -> Code {
    let (switch, subject) = (switch.clone(), Operand::<u32>::new(with, &switch.subject));
    let constant = |arm: &Expr| arm.literal().filter(|_| with.traced.is_none()).map(T::from_datum);
    let constants: Vec<_> = switch.arms.iter().map(constant).collect();
    let traced = with.traced.cloned();
    // A game may have thousands of arms that never run, so each is compiled on first use. Those of
    // an inlined switch are few, and their variables are known only now.
    let arm = |arm| {
        if with.inlined.is_empty() { OnceLock::new() } else { closure(with, arm).into() }
    };
    let arms: Vec<OnceLock<Run<T>>> = switch.arms.iter().map(arm).collect();
    code(move |cx| {
        let member = subject.get(cx)?;
        let arm = switch.arm_of.get(member as usize).copied().or(switch.arm_of_none);
        let arm = arm.ok_or_else(|| cx.fail(Cause::ReadThroughNone))? as usize;
        if let Some(constant) = &constants[arm] {
            return Ok(constant.clone());
        }
        let with = Compiler::new(cx.library, traced.as_ref());
        arms[arm].get_or_init(|| closure(with, &switch.arms[arm]))(cx)
    })
}
