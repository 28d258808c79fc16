//! Finds the reasons why a condition fails: the texts of its parts `condition else "text"`.
//!
//! Unlike the condition itself, this looks at every part of an `and` and every element of an `all`.
//! A part that faults gives no reason, as an earlier part usually guards it.

use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use ordain_builtins::{Datum, Fold, Limit};
use ordain_check::Type;
use ordain_check::tree::{Aggregate, Expr, ExprKind, Function, Local, Reason, Switch};
use ordain_syntax::with_stack;

use super::{Code, Cx, Library};

/// A reason that applies, with its text and the values of its variables.
pub struct Found {
    pub reason: Arc<Reason>,
    pub text: EcoString,
    pub values: Vec<Datum>,
}

/// Code that adds the reasons of a condition to a list, if the condition fails.
pub enum Reasons {
    /// The reasons of each of these parts.
    Parts(Vec<Reasons>),
    /// One reason: the code of its text, and then that of its variables.
    Text(Arc<Reason>, Code, Vec<Code>),
    /// The reasons of the first, or those of the second if the first has none.
    Fallback(Box<[Reasons; 2]>),
    /// The reasons of the first if the condition fails, and otherwise those of the second.
    If(Code, Box<[Reasons; 2]>),
    Let(Vec<(Local, Code)>, Box<Reasons>),
    Call(Arc<Function>, Vec<Code>),
    /// Each arm is compiled when it is first selected, as there may be thousands.
    Switch(Code, Arc<Switch>, Vec<OnceLock<Reasons>>),
    /// The reasons for each element of a list.
    Each(Code, Local, Box<Reasons>),
}

impl Reasons {
    const NONE: Self = Self::Parts(Vec::new());

    pub fn new(library: &Library, expr: &Expr) -> Self {
        if expr.ty != Type::Bool || !expr.cost.has_reason {
            return Self::NONE;
        }
        let (code, of) =
            (|part| Code::new(library, part), |part| with_stack(|| Self::new(library, part)));
        let text = |reason: &Arc<Reason>| {
            let variables = reason.variables.iter().map(|(_, value)| Code::new(library, value));
            Self::Text(reason.clone(), Code::new(library, &reason.text), variables.collect())
        };
        let if_it_fails = |parts| Self::If(code(expr), [Self::Parts(parts), Self::NONE].into());
        match &expr.kind {
            ExprKind::Reason(condition, reason) if reason.is_fallback => {
                if_it_fails(vec![Self::Fallback([of(condition), text(reason)].into())])
            }
            ExprKind::Reason(_, reason) => if_it_fails(vec![text(reason)]),
            ExprKind::And(pair) => Self::Parts(pair.iter().map(of).collect()),
            ExprKind::Or(pair) => if_it_fails(pair.iter().map(of).collect()),
            ExprKind::If(parts) => if_it_fails(vec![
                of(&parts[0]),
                Self::If(code(&parts[0]), [of(&parts[2]), of(&parts[1])].into()),
            ]),
            ExprKind::Let(bindings, body) => {
                let parts =
                    bindings.iter().map(|(_, value)| value).chain([&**body]).map(of).collect();
                let bindings =
                    bindings.iter().map(|(local, value)| (*local, code(value))).collect();
                Self::Let(
                    bindings,
                    Self::If(code(body), [Self::Parts(parts), Self::NONE].into()).into(),
                )
            }
            ExprKind::Call(function, args) => {
                let call = Self::Call(function.clone(), args.iter().map(code).collect());
                if args.iter().any(|arg| arg.cost.has_reason) {
                    if_it_fails(args.iter().map(of).chain([call]).collect())
                } else {
                    call
                }
            }
            ExprKind::Switch(switch) => Self::Switch(
                code(&switch.subject),
                switch.clone(),
                switch.arms.iter().map(|_| OnceLock::new()).collect(),
            ),
            ExprKind::Aggregate(set) if matches!(set.fold, Fold::All | Fold::Any) => {
                let elements =
                    Aggregate::new(Fold::Filter, set.selection.clone(), Vec::new(), None);
                let elements = Expr::new(
                    ExprKind::Aggregate(elements.into()),
                    Type::list(set.selection.ty.clone()),
                    expr.span,
                );
                let of_element = Self::Parts(set.terms.iter().map(of).collect());
                if_it_fails(vec![Self::Each(
                    Code::new(library, &elements),
                    set.selection.element,
                    of_element.into(),
                )])
            }
            // No part of these makes the whole fail by failing itself.
            ExprKind::Aggregate(_)
            | ExprKind::Literal(_)
            | ExprKind::Local(_)
            | ExprKind::Tick
            | ExprKind::Seed
            | ExprKind::Field(..)
            | ExprKind::Id(_)
            | ExprKind::Member(..)
            | ExprKind::Lookup { .. }
            | ExprKind::Arith(..)
            | ExprKind::Compare(..)
            | ExprKind::Not(_)
            | ExprKind::Builtin(..)
            | ExprKind::Extern(..)
            | ExprKind::List(_)
            | ExprKind::Template(_)
            | ExprKind::HeldLines(..)
            | ExprKind::Lottery(..)
            | ExprKind::Access(..) => Self::NONE,
        }
    }

    /// Adds the reasons to `found`, in the order in which they are written.
    pub fn collect(&self, cx: &mut Cx, found: &mut Vec<Found>) -> Result<(), Limit> {
        cx.scratch.meter.charge(crate::logical::work::REASON)?;
        with_stack(|| match self {
            Self::Parts(parts) => parts.iter().try_for_each(|part| part.collect(cx, found)),
            Self::Text(reason, text, variables) => {
                let Some(text) = value(cx, text)? else { return Ok(()) };
                let values = variables.iter().map(|code| Ok(value(cx, code)?.unwrap_or_default()));
                let values = values.collect::<Result<_, Limit>>()?;
                found.push(Found { text: text.text().into(), reason: reason.clone(), values });
                Ok(())
            }
            Self::Fallback(pair) => {
                let before = found.len();
                pair[0].collect(cx, found)?;
                if found.len() == before { pair[1].collect(cx, found) } else { Ok(()) }
            }
            Self::If(condition, branches) => value(cx, condition)?
                .map_or(Ok(()), |holds| branches[holds.word() as usize].collect(cx, found)),
            Self::Let(bindings, body) => {
                for (local, code) in bindings {
                    let Some(value) = value(cx, code)? else { return Ok(()) };
                    cx.set(*local, value);
                }
                body.collect(cx, found)
            }
            Self::Call(function, args) => {
                let args =
                    args.iter().map(|arg| value(cx, arg)).collect::<Result<Option<Vec<_>>, _>>()?;
                args.map_or(Ok(()), |args| of_call(cx, function, &args, found))
            }
            Self::Switch(subject, switch, arms) => {
                let member = value(cx, subject)?.map(|member| member.word() as usize);
                let Some(arm) = member
                    .and_then(|member| switch.arm_of.get(member).copied().or(switch.arm_of_none))
                else {
                    return Ok(());
                };
                arms[arm as usize]
                    .get_or_init(|| Self::new(cx.library, &switch.arms[arm as usize]))
                    .collect(cx, found)
            }
            Self::Each(list, element, of_element) => {
                value(cx, list)?.unwrap_or_default().list().iter().try_for_each(|own| {
                    cx.set(*element, own.clone());
                    of_element.collect(cx, found)
                })
            }
        })
    }
}

/// Adds the reasons why a function of the rules gives false for these arguments.
pub fn of_call(
    cx: &mut Cx,
    function: &Function,
    args: &[Datum],
    found: &mut Vec<Found>,
) -> Result<(), Limit> {
    cx.scratch.meter.charge(function.body.row_steps())?;
    let before = cx.enter(function.header.locals);
    (0..).map(Local).zip(args).for_each(|(local, arg)| cx.set(local, arg.clone()));
    let outcome = cx.library.reasons(function).collect(cx, found);
    cx.scratch.leave(before);
    outcome
}

/// Returns `None` after a fault.
fn value(cx: &mut Cx, code: &Code) -> Result<Option<Datum>, Limit> {
    let result = code.datum(cx);
    cx.survive(result)
}
