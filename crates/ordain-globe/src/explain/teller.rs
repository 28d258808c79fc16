//! Turns the events recorded for a watched pop into the sentences of an explanation.

use ordain::{Error, Explanation, display_number};

use super::{Step, Working};
use crate::model::Parts;
use crate::people::People;
use crate::question::Topic;
use crate::watch::{Event, Facing};

pub(super) struct Teller<'a> {
    pub model: &'a Parts,
    pub topic: Topic,
    pub pop: u32,
    pub steps: Vec<Step>,
}

impl Teller<'_> {
    fn say(&mut self, text: impl Into<String>) {
        self.steps.push(Step { text: text.into(), working: None });
    }

    pub fn introduce(&mut self, property: usize, value: f64) {
        let (name, value) = (&self.model.names.pop[property], display_number(value));
        let remark = match self.model.pop[property].update {
            _ if self.model.capdistance == Some(property) => {
                "; the engine counts the steps to the capital"
            }
            None => ", and has no update",
            Some(_) => "",
        };
        self.say(format!("{name} is {value} before the turn{remark}"));
    }

    pub fn tell(&mut self, event: Event) {
        let (pop, grid) = (self.pop, &self.model.map.grid);
        let is_of_place = match self.topic {
            Topic::Property(at) => at == self.model.size || self.model.capdistance == Some(at),
            _ => self.topic != Topic::Split,
        };
        match event {
            Event::Evaluated { rule, pop, facing, value, explanation } => {
                self.work(rule, pop, facing, value, *explanation)
            }
            Event::Died { size } => {
                self.say(format!("pop {pop} dies, as its size falls to {}", display_number(size)))
            }
            Event::Lost { hex } if self.topic == Topic::Migrate => {
                self.say(format!("its voyage is lost at sea, in {}", grid.label(hex)));
            }
            Event::Moved { mover, to, .. } if mover == pop && is_of_place => {
                self.say(format!("pop {pop} moves to {}", grid.label(to)));
            }
            Event::Moved { mover, to, size } if is_of_place => {
                self.say(format!(
                    "{} people leave for {}, as pop {mover}",
                    display_number(size),
                    grid.label(to)
                ));
            }
            Event::Merged { dominant, other, are_kin } => {
                let belongs = if are_kin { Topic::Migrate } else { Topic::Join };
                if self.topic == belongs || (other == pop && self.topic != Topic::Migrate) {
                    let how = if are_kin { "as kin" } else { "in a join" };
                    self.say(format!("pop {dominant} absorbs pop {other} {how}"));
                }
            }
            _ => {}
        }
    }

    fn work(
        &mut self,
        rule: usize,
        pop: u32,
        facing: Facing,
        value: f64,
        explanation: Result<Explanation, Error>,
    ) {
        let formula = match (self.topic, facing) {
            (Topic::Property(_), Facing::Nothing) => "update",
            (Topic::Property(_), _) => "merge",
            (Topic::Migrate, _) => ["migrate_potential", "migrate_percentage"][rule],
            (Topic::Join, _) => "join",
            (Topic::Split, _) => "split",
        };
        let mut working = Working {
            formula,
            value,
            pop,
            otherpop: None,
            otherhex: None,
            overseas: None,
            explanation: None,
        };
        let subject = match facing {
            Facing::Nothing => String::new(),
            Facing::Pop(other) => {
                working.otherpop = Some(other);
                format!(" of pop {pop} with pop {other}")
            }
            Facing::Hex { hex, steps } => {
                (working.otherhex, working.overseas) = (Some(hex), Some(steps > 1));
                let voyage =
                    if steps > 1 { format!(", {steps} steps away by sea") } else { String::new() };
                format!(" for {}{voyage}", self.model.map.grid.label(hex))
            }
        };
        let mut text = format!("{formula}{subject}: {}", display_number(value));
        // `explanation` is an `Err` if an input is not finite, such as a total that overflowed.
        let fault =
            explanation.as_ref().map_or_else(|it| it.diagnostics().first(), Explanation::fault);
        if let Some(fault) = fault {
            let fallback = self.topic.rules(self.model)[rule].fallback;
            text += &format!(" (a fault: {}; {fallback})", fault.message());
        }
        working.explanation = explanation.ok();
        self.steps.push(Step { text, working: Some(working) });
    }

    /// Adds a closing sentence with the outcome, unless a recorded event has already stated it.
    pub fn conclude(&mut self, identity: u32, after: &People, was_moved: bool) {
        let (model, pop) = (self.model, self.pop);
        let scores = |formula| {
            let workings = self.steps.iter().filter_map(|step| step.working.as_ref());
            workings.filter(|it| it.formula == formula).map(|it| it.value).reduce(f64::max)
        };
        let row = after.row_of(pop.into());
        let founded = row.map(|row| after.identity_of(row)).filter(|now| now.id != identity);
        let text = match (self.topic, row) {
            (Topic::Migrate, _) if !was_moved => {
                let why = match (scores("migrate_potential"), scores("migrate_percentage")) {
                    _ if model.migrate_potential.is_none() => "the model has no migrate_potential",
                    (None, _) => "it can reach no land",
                    (Some(..=0.0), _) => "no score is above 0",
                    (_, None) => "the model has no migrate_percentage",
                    (_, Some(..=0.0)) => "the percentage is not above 0",
                    _ => "its size is not above 0",
                };
                format!("nobody leaves, as {why}")
            }
            (Topic::Migrate, _) | (_, None) => return,
            (Topic::Property(at), Some(row)) => {
                let capital = match model.capdistance == Some(at) {
                    true => format!(
                        ", with the capital in {}",
                        model.map.grid.label(after.identity_of(row).capital)
                    ),
                    false => String::new(),
                };
                format!(
                    "{} is {} after the turn{capital}",
                    model.names.pop[at],
                    display_number(after.values[at][row])
                )
            }
            (Topic::Join, _) => match scores("join") {
                _ if model.join.is_none() => "nothing joins, as the model has no join".into(),
                None => format!("pop {pop} is alone in its hex"),
                Some(..=0.0) => format!("pop {pop} joins nobody, as no score is above 0"),
                Some(_) => {
                    format!("pop {pop} remains; a pair merges only if neither has been absorbed")
                }
            },
            (Topic::Split, _) => match (founded, scores("split")) {
                (Some(new), _) => {
                    format!(
                        "pop {pop} founds identity {}, with its capital in {}",
                        new.id,
                        model.map.grid.label(new.capital)
                    )
                }
                (_, None) => format!("pop {pop} stays, as the model has no split"),
                (_, Some(..=0.0)) => format!("pop {pop} stays, as the score is not above 0"),
                _ => format!(
                    "pop {pop} stays, as every pop of its identity would split and it has the lowest id"
                ),
            },
        };
        self.say(text);
    }
}
