//! Explains why a pop does what it does in the next turn.

mod teller;

use std::fmt;

use ordain::{Diagnostic, Error, Explanation, FloatGuard, Threads, printable};
use serde::Serialize;

use crate::clock::Clock;
use crate::faults::Faults;
use crate::people::People;
use crate::question::Topic;
use crate::turn::Turn;
use crate::watch::{Event, Watch};
use crate::{Globe, Question};
use teller::Teller;

/// An explanation of a pop's next turn, formula by formula. Made by [`Globe::explain`].
///
/// It displays as text, and serialises as data.
#[derive(Clone, Debug, Serialize)]
pub struct Account {
    pop: u32,
    identity: u32,
    hex: u32,
    #[serde(skip)]
    place: String,
    /// The turn that is explained.
    turn: u64,
    /// The explained property's value before the turn, or `None` if a decision is explained.
    /// `after` is its value after the turn, and is also `None` if the pop has died or been
    /// absorbed.
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<f64>,
    steps: Vec<Step>,
}

/// One event of an explanation. `working` has the details if the event is a formula's evaluation.
#[derive(Clone, Debug, Serialize)]
struct Step {
    text: String,
    #[serde(flatten)]
    working: Option<Working>,
}

#[derive(Clone, Debug, Serialize)]
struct Working {
    formula: &'static str,
    value: f64,
    pop: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    otherpop: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    otherhex: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    overseas: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation>,
}

impl Globe {
    /// Explains a property or a decision of a pop in the next turn, using the same random draws
    /// that [`step`](Self::step) will make. The globe does not change.
    pub fn explain(&self, pop: u64, question: &Question) -> Result<Account, Error> {
        let _mode = FloatGuard::enter();
        self.model.require_same(&question.model)?;
        let (model, topic) = (&*self.model.0, question.topic);
        let threads = Threads::new(1);
        let clock = Clock::new(self.seed(), self.turn().saturating_add(1), &threads);
        let before = &*self.people;
        let row = before.row_of(pop).ok_or_else(|| self.no_pop(pop, before))?;
        let watch = Watch::new(model, before.id[row], topic);
        let turn = Turn { watch: Some(&watch), ..Turn::new(self, &clock)? };
        let after = turn.play(&mut Faults::default())?;
        let value = |people: &People| match topic {
            Topic::Property(at) => Some(people.values[at][people.row_of(pop)?]),
            _ => None,
        };
        let mut teller = Teller { model, topic, pop: before.id[row], steps: Vec::new() };
        if let Topic::Property(at) = topic {
            teller.introduce(at, before.values[at][row]);
        }
        let events = watch.finish();
        let (was_moved, has_died) = (
            events.iter().any(|event| matches!(event, Event::Moved { .. })),
            events.iter().any(|event| matches!(event, Event::Died { .. })),
        );
        // If the pop does not migrate, omit merges with arriving pops: they do not explain why.
        let stays = topic == Topic::Migrate && !was_moved;
        let matters = |event: &Event| !(stays && matches!(event, Event::Merged { .. }));
        events.into_iter().filter(matters).for_each(|event| teller.tell(event));
        if !has_died {
            teller.conclude(before.identity_of(row).id, &after, was_moved);
        }
        Ok(Account {
            pop: before.id[row],
            identity: before.identity_of(row).id,
            hex: before.hex[row],
            place: model.map.grid.label(before.hex[row]),
            turn: clock.turn,
            before: value(before),
            after: value(&after),
            steps: teller.steps,
        })
    }

    fn no_pop(&self, pop: u64, people: &People) -> Diagnostic {
        let why = if (1..people.next_id).contains(&pop) {
            "has died or merged by"
        } else {
            "does not exist after"
        };
        let at = people.id.partition_point(|&id| u64::from(id) < pop).saturating_sub(2);
        let near: Vec<_> = people.id[at..].iter().take(5).map(u32::to_string).collect();
        Diagnostic::error("no-entity", format!("pop {pop} {why} turn {}", self.turn())).with_hint(
            match near.is_empty() {
                true => "no pops are left".into(),
                false => format!("the nearest ids are {}; an export lists all", near.join(", ")),
            },
        )
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "turn {} of pop {}, of identity {}, in {}",
            self.turn, self.pop, self.identity, self.place
        )?;
        for step in &self.steps {
            write!(f, "\n{}", printable(&step.text))?;
            if let Some(explanation) =
                step.working.as_ref().and_then(|working| working.explanation.as_ref())
            {
                explanation.to_string().lines().try_for_each(|line| write!(f, "\n    {line}"))?;
            }
        }
        Ok(())
    }
}
