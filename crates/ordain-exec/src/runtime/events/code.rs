//! An event, made ready to run.

use ordain_check::Footprint;
use ordain_check::tree::Event;

use crate::physical::Routine;
use crate::runtime::Engine;

/// The routines of an event. Its conditions and title are each planned as a routine of one `let`.
pub struct EventCode {
    /// `None` if every entity is eligible.
    pub(super) is_eligible: Option<Routine>,
    pub(super) still_holds: Option<Routine>,
    pub(super) title: Option<Routine>,
    pub body: Routine,
    pub options: Vec<OptionCode>,
    /// Whether no entity can see what the event does for another, so that it can run for all at
    /// once.
    pub(super) is_independent: bool,
}

pub struct OptionCode {
    pub condition: Option<Routine>,
    pub weight: Option<Routine>,
    pub body: Routine,
}

impl EventCode {
    pub fn new(engine: &Engine, event: &Event) -> Self {
        let function = |function: &Option<_>| {
            function.as_deref().map(|function| engine.prepare_function(function))
        };
        let options = event.options.iter().map(|option| OptionCode {
            condition: function(&option.condition),
            weight: function(&option.weight),
            body: engine.prepare(&option.body),
        });
        Self {
            is_eligible: (event.is_eligible.body.literal() != Some(&true.into()))
                .then(|| engine.prepare_function(&event.is_eligible)),
            still_holds: function(&event.still_holds),
            title: function(&event.title),
            body: engine.prepare(&event.body),
            options: options.collect(),
            is_independent: Footprint::of_event(&engine.program.schema, event).is_independent(),
        }
    }
}
