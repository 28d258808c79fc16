//! Lists the offers of actions for the host, and takes one for it.

use ordain_builtins::{Datum, Limit};
use ordain_check::tree::{Action, ActionPart, Function, Local};
use ordain_syntax::Diagnostic;
use ordain_syntax::wording::counted;
use ordain_world::OwnedState;

use super::{Engine, Runner, Session, Setting, Stop};
use crate::interp::{Arguments, Cx, Enumeration, Form, Reasons, Retention, Wanted, reasons};
use crate::logical::work;
use crate::value::{Objects, Value};

/// An action with its arguments, as a player would see it on a button.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Offer {
    /// The name of the action.
    pub action: String,
    /// A value for each parameter. It is `Value::None` where the caller must give one.
    pub args: Vec<Value>,
    /// The action's `title`, or else its name.
    pub title: String,
    /// Whether every requirement holds, apart from those that read an argument which is not given.
    #[cfg_attr(feature = "serde", serde(rename = "open"))]
    pub is_open: bool,
    /// The reasons of the requirements that fail, in the order in which they are written.
    pub reasons: Vec<String>,
    /// The action's `weight`. It is 0 if that faults, or reads an argument which is not given.
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::value::as_value"))]
    pub weight: f64,
}

/// What has come of taking an action. Unless it is `Done`, the world is as it was.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub enum Taken {
    /// The action has been carried out.
    Done,
    /// The action's `where` does not hold, or an argument is outside its range.
    NotOffered,
    /// Some requirements fail, for these reasons.
    Closed(Vec<String>),
    /// A statement of the action has faulted, so the action has been undone.
    Faulted(Diagnostic),
}

impl Setting<'_> {
    /// Lists the offers of an action for the entity in `slot`, in the order of their arguments.
    /// Adds a warning to `faults` for each part of the action that faults.
    pub fn offers(
        self,
        action: &Action,
        slot: u32,
        offers: &mut Vec<Offer>,
        faults: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mut all = Enumeration::new(self.engine, action);
        self.for_action(action, |cx| {
            all.run(cx, slot, Wanted::Offered, &mut |cx, current| {
                cx.scratch.meter.charge(work::LISTED_OFFER)?;
                offers.push(describe(self, cx, current, &current.code.is_unknown)?);
                cx.scratch.meter.allow(offers.len() as u64)
            })
        })?;
        faults.extend(all.faults.into_iter().map(|(part, cause, count)| {
            let (Function { header, body, .. }, (cause, _)) =
                (&*part.function, self.engine.split_cause(cause));
            let message =
                format!("{cause} in {}: {}", header.title, counted(count as usize, "time"));
            Diagnostic::warning("fault", message)
                .at(self.engine.file_of(&header.file, body.span), body.span.range())
        }));
        Ok(())
    }

    /// Returns the offer with these arguments, of which the first is the entity, if it is offered.
    pub fn offer(self, action: &Action, args: &[Datum]) -> Result<Option<Offer>, Diagnostic> {
        self.for_action(action, |cx| {
            Enumeration::new(self.engine, action).with_arguments(cx, args, |cx, current| {
                if current.compute::<u32>(cx, &action.is_offered, 0.0)? != Some(1) {
                    return Ok(None);
                }
                describe(self, cx, current, &vec![false; action.params.len()]).map(Some)
            })
        })
    }

    /// Returns whether the offer with these arguments exists and is open, without wording any reason.
    pub fn can(self, action: &Action, args: &[Datum]) -> Result<bool, Diagnostic> {
        self.for_action(action, |cx| {
            Enumeration::new(self.engine, action).with_arguments(cx, args, |cx, current| {
                Ok(current.compute::<u32>(cx, &action.can, 0.0)? == Some(1))
            })
        })
    }

    fn for_action<T>(
        self,
        action: &Action,
        body: impl FnOnce(&mut Cx) -> Result<T, Limit>,
    ) -> Result<T, Diagnostic> {
        let Function { header, .. } = &*action.can.function;
        let outcome = self.enter(&action.can.function, &(), [], |cx| {
            // Nothing is written here, so the offers can share their aggregates.
            cx.scratch.memo.retention = Retention::UntilWritten;
            body(cx)
        });
        outcome.map_err(|limit| {
            Stop::from(limit)
                .within(&header.title, &header.file, header.span)
                .diagnostic(self.engine)
        })
    }

    /// Returns the reasons that a query gives for failing. There are none if it holds.
    pub(crate) fn reasons(
        self,
        query: &Function,
        objects: &dyn Objects,
        args: impl IntoIterator<Item = (Local, Datum)>,
    ) -> Result<Vec<String>, Diagnostic> {
        let (code, mut found) = (Reasons::new(self.engine, &query.body), Vec::new());
        let outcome = self.enter(query, objects, args, |cx| code.collect(cx, &mut found));
        let header = &query.header;
        outcome.map_err(|limit| {
            Stop::from(limit)
                .within(&header.title, &header.file, query.body.span)
                .diagnostic(self.engine)
        })?;
        Ok(self.reason_texts(&found))
    }
}

/// Computes a requirement or a weight. Once a requirement has failed, a fault is not noted, as that
/// requirement may be what guards against it.
fn guarded<'a, T: Form>(
    cx: &mut Cx,
    current: &mut Enumeration<'a>,
    part: &'a ActionPart,
    key: f64,
    is_open: bool,
) -> Result<Option<T>, Limit> {
    if is_open {
        return current.compute(cx, part, key);
    }
    let noted = std::mem::take(&mut current.faults);
    let value = current.compute(cx, part, key);
    current.faults = noted;
    value
}

/// Words the current offer. A part that reads a parameter for which `is_unknown` holds is left out.
fn describe(
    setting: Setting,
    cx: &mut Cx,
    current: &mut Enumeration,
    is_unknown: &[bool],
) -> Result<Offer, Limit> {
    let (action, args) = (current.action, Arguments::from(current.args(cx)));
    let can_compute = |part: &ActionPart| part.reads.iter().all(|&param| !is_unknown[param]);
    let (mut is_open, mut fault, mut found) = (true, None, Vec::new());
    for requirement in &action.requirements {
        if !can_compute(requirement) {
            continue;
        }
        match guarded::<u32>(cx, current, requirement, 0.0, is_open)? {
            Some(1) => continue,
            Some(_) => reasons::of_call(cx, &requirement.function, &args, &mut found)?,
            None if is_open => {
                let own = current.faults.iter().find(|(part, ..)| std::ptr::eq(*part, requirement));
                fault = own.map(|(_, cause, _)| cause.to_string());
            }
            None => {}
        }
        is_open = false;
    }
    let title = match &action.title {
        Some(title) if can_compute(title) => current.compute::<Datum>(cx, title, 0.0)?,
        _ => None,
    };
    let weight = match &action.weight {
        Some(weight) if can_compute(weight) => {
            guarded(cx, current, weight, cx.scratch.seed, is_open)?
        }
        weight => weight.is_none().then_some(1.0),
    };
    let params = action.params.iter().zip(is_unknown).zip(&args[1..]);
    let values = params.map(|((param, &is_unknown), arg)| {
        if is_unknown { Value::None } else { cx.library.export(cx.state, arg, &param.ty) }
    });
    Ok(Offer {
        action: action.name.to_string(),
        args: values.collect(),
        title: setting
            .action_title(action, &args, is_unknown)
            .unwrap_or_else(|| title.as_ref().map_or(action.name.as_str(), Datum::text).into()),
        is_open,
        reasons: fault.into_iter().chain(setting.reason_texts(&found)).collect(),
        weight: weight.unwrap_or(0.0) + 0.0,
    })
}

impl Engine {
    /// Converts the host's arguments for an action, and puts the slot of its entity before them.
    pub fn action_arguments(
        &self,
        state: &ordain_world::State,
        action: &Action,
        slot: u32,
        args: &[Value],
    ) -> Result<Vec<Datum>, Diagnostic> {
        let header = &action.body.header;
        let mut values = self.arguments(state, &header.title, &header.params[1..], args)?;
        values.insert(0, Datum::Word(slot));
        Ok(values)
    }

    /// Takes an action for the host, if it is offered and open. `find` returns the slot of the
    /// entity, after the last compaction that could move it.
    pub fn take(
        &self,
        state: &mut OwnedState,
        session: &mut Session,
        action: &Action,
        find: impl FnOnce(&ordain_world::State) -> Result<u32, Diagnostic>,
        args: &[Value],
    ) -> Result<Taken, Diagnostic> {
        let (earlier_faults, mut outcome) = (std::mem::take(&mut session.faults), Taken::Done);
        let result = self.atomically(state, session, |state, session, _| {
            let args = self.action_arguments(state, action, find(state)?, args)?;
            match self.translated_setting(state, session).offer(action, &args)? {
                None => outcome = Taken::NotOffered,
                Some(Offer { is_open: false, reasons, .. }) => outcome = Taken::Closed(reasons),
                Some(_) => Runner::for_call(self, state, session).run(
                    self.effect(&action.body),
                    args,
                    None,
                )?,
            }
            let Some(fault) = session.faults().first() else { return Ok(()) };
            outcome = Taken::Faulted(fault.diagnostic());
            Err(fault.diagnostic())
        });
        session.faults = earlier_faults;
        match result {
            Err(error) if matches!(outcome, Taken::Done) => Err(error),
            _ => Ok(outcome),
        }
    }
}
