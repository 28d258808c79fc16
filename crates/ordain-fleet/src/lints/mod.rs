//! Warnings that need the whole catalogue.

mod endless;
mod idle;
mod survey;

use crate::catalogue::{Notes, Shipyard};

pub fn check(yard: &Shipyard, notes: &mut Notes) {
    // An action that could not be read might be just what another one waits for.
    if !notes.has_errors() {
        let survey = survey::Survey::of(yard);
        idle::check(&survey, notes);
        endless::check(&survey, notes);
    }
}
