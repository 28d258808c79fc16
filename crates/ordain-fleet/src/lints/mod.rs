//! Warnings that need the whole catalogue.

mod endless;
mod idle;
mod survey;

use ordain_kit::Findings;

use crate::catalogue::Shipyard;

/// Runs the lints. `flawed` marks the rows with errors, whose numbers or actions are partly
/// unknown.
pub fn check(yard: &Shipyard, flawed: &[bool], findings: &mut Findings) {
    let survey = survey::Survey::of(yard, flawed);
    idle::check(&survey, findings);
    endless::check(&survey, findings);
}
