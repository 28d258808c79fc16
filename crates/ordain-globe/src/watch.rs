//! Follows one pop through a real turn, so that an explanation cannot differ from what happens.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ordain::{Error, Explanation};

use crate::model::Parts;
use crate::people::People;
use crate::question::Topic;
use crate::rule::{Batch, Rule};
use crate::turn::{Other, Scene};

/// Something that happens to the watched pop during a turn. Pops are named by id, not by row.
pub(crate) enum Event {
    Evaluated {
        /// The rule's index in the list that `Topic::rules` returns.
        rule: usize,
        pop: u32,
        facing: Facing,
        value: f64,
        explanation: Box<Result<Explanation, Error>>,
    },
    Died {
        size: f64,
    },
    /// The pop's voyage ended on this water hex, without reaching land.
    Lost {
        hex: u32,
    },
    /// People migrated. `mover` is the watched pop if all of it moved, or else the new pop.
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
