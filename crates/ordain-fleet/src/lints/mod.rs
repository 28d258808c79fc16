//! Warnings that need the whole catalogue.

mod endless;
mod idle;
mod survey;

use crate::catalogue::{Notes, Shipyard};

/// A row is `flawed` if it has an error, so that some of its figures or actions are not known.
pub fn check(yard: &Shipyard, flawed: &[bool], notes: &mut Notes) {
    let survey = survey::Survey::of(yard, flawed);
    idle::check(&survey, notes);
    endless::check(&survey, notes);
}
