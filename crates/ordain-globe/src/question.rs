//! What can be asked about a pop.

use ordain::{Diagnostic, Error};

use crate::Model;
use crate::model::{Parts, position};
use crate::rule::Rule;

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
    /// Resolves `migrate`, `join`, `split` or the name of a pop property, for
    /// [`Globe::explain`](crate::Globe::explain). Write `pop.NAME` for a property that is named
    /// like one of those three decisions.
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
