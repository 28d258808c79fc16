//! Follows one pop through a real turn, so that an explanation cannot differ from what happens.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ordain::{Diagnostic, Error, Explanation};

use crate::Model;
use crate::model::{Parts, position};
use crate::people::People;
use crate::rule::{Batch, Rule};
use crate::turn::{Other, Scene};

/// What to explain about a pop. Made by [`Model::question`].
#[derive(Clone, Debug)]
pub struct Question {
    pub(crate) model: Model,
    pub(crate) topic: Topic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Property(usize),
    Migrate,
    Join,
    Split,
}

const DECISIONS: [(&str, Topic); 3] =
    [("migrate", Topic::Migrate), ("join", Topic::Join), ("split", Topic::Split)];

impl Model {
    /// Resolves `migrate`, `join`, `split` or the name of a pop property, for [`Globe::explain`](crate::Globe::explain).
    /// A property that has the name of a decision is `pop.NAME`.
    pub fn question(&self, name: &str) -> Result<Question, Error> {
        let lower = name.to_lowercase();
        let decision =
            DECISIONS.iter().find(|(decision, _)| *decision == lower).map(|&(_, topic)| topic);
        let property = || position(&self.0.names.pop, lower.strip_prefix("pop.").unwrap_or(&lower));
        let topic = decision.or_else(|| property().map(Topic::Property)).ok_or_else(|| {
            let known: Vec<_> =
                self.pop_properties().chain(DECISIONS.map(|(name, _)| name)).collect();
            Diagnostic::error("unknown-name", format!("a pop has no property or decision `{name}`"))
                .with_nearest(name, known.iter().copied())
                .with_hint(format!("the choices are {}", known.join(", ")))
        })?;
        Ok(Question { model: self.clone(), topic })
    }
}

impl Topic {
    pub fn rules(self, model: &Parts) -> Vec<&Rule> {
        match self {
            Self::Property(at) => model.pop[at].update.iter().chain(&model.pop[at].merge).collect(),
            Self::Migrate => {
                model.migrate_potential.iter().chain(&model.migrate_percentage).collect()
            }
            Self::Join => model.join.iter().collect(),
            Self::Split => model.split.iter().collect(),
        }
    }
}

/// Pops and identities go by their ids.
pub(crate) enum Event {
    Evaluated {
        /// The place of the rule among those of the topic.
        rule: usize,
        pop: u32,
        facing: Facing,
        value: f64,
        explanation: Box<Result<Explanation, Error>>,
    },
    Died {
        size: f64,
    },
    /// A voyage ends on this water hex.
    Lost {
        hex: u32,
    },
    /// `mover` is the pop itself, or the new one that leaves it.
    Moved {
        mover: u32,
        to: u32,
        size: f64,
    },
    Merged {
        dominant: u32,
        other: u32,
        are_kin: bool,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Facing {
    Nothing,
    Pop(u32),
    Hex { hex: u32, steps: u32 },
}

pub(crate) struct Watch<'a> {
    pop: u32,
    topic: Topic,
    rules: Vec<&'a Rule>,
    events: Mutex<Vec<Event>>,
    offspring: std::sync::OnceLock<u32>,
}

impl<'a> Watch<'a> {
    pub fn new(model: &'a Parts, pop: u32, topic: Topic) -> Self {
        Self {
            pop,
            topic,
            rules: topic.rules(model),
            events: Mutex::default(),
            offspring: Default::default(),
        }
    }

    fn events(&self) -> MutexGuard<'_, Vec<Event>> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn finish(self) -> Vec<Event> {
        std::mem::take(&mut self.events())
    }

    pub fn see(&self, rule: &Rule, scene: &Scene, batch: &Batch, results: &[f64], people: &People) {
        let Some(place) = self.rules.iter().position(|watched| std::ptr::eq(*watched, rule)) else {
            return;
        };
        for (at, &value) in results.iter().enumerate() {
            let pop = people.id[scene.pops.get(at)];
            let facing = match scene.other {
                Other::None => Facing::Nothing,
                Other::Pops(rows) => Facing::Pop(people.id[rows[at] as usize]),
                Other::Hexes(hexes, steps) => Facing::Hex { hex: hexes[at], steps: steps[at] },
            };
            let is_other = self.topic == Topic::Join
                && matches!(facing, Facing::Pop(other) if other == self.pop);
            if pop == self.pop || is_other {
                let explanation = Box::new(rule.explain(batch, at));
                self.events().push(Event::Evaluated {
                    rule: place,
                    pop,
                    facing,
                    value,
                    explanation,
                });
            }
        }
    }

    pub fn updated(&self, people: &People, sizes: &[f64]) {
        let size = people.row_of(self.pop.into()).map(|row| sizes[row]);
        self.events().extend(size.filter(|&size| size < 0.0).map(|size| Event::Died { size }));
    }

    pub fn lost(&self, pop: u32, hex: u32) {
        if pop == self.pop {
            self.events().push(Event::Lost { hex });
        }
    }

    pub fn moved(&self, pop: u32, mover: u32, to: u32, size: f64) {
        if pop == self.pop {
            self.offspring.get_or_init(|| mover);
            self.events().push(Event::Moved { mover, to, size });
        }
    }

    pub fn merged(&self, dominant: u32, other: u32, are_kin: bool) {
        let follows_offspring = self.topic == Topic::Migrate && are_kin;
        let is_watched =
            |id| id == self.pop || (follows_offspring && self.offspring.get() == Some(&id));
        if is_watched(dominant) || is_watched(other) {
            self.events().push(Event::Merged { dominant, other, are_kin });
        }
    }
}
