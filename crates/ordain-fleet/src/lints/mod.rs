//! Warnings that need the whole catalogue.

mod endless;
mod idle;
mod survey;

use ordain_kit::Findings;

use crate::catalogue::Shipyard;

/// A row is `flawed` if it has an error, so that some of its figures or actions are not known.
pub fn check(yard: &Shipyard, flawed: &[bool], findings: &mut Findings) {
    let survey = survey::Survey::of(yard, flawed);
    idle::check(&survey, findings);
    endless::check(&survey, findings);
}
