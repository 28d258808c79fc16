//! Finds what is wrong with a map as a whole.

mod attainable;
mod conditions;
mod continents;
mod one_way;
mod reach;
mod satisfy;

use ordain::Diagnostic;

use crate::findings::Findings;
use crate::model::Model;
use attainable::Attainable;

pub fn check(model: &Model, findings: &mut Findings) {
    let attainable = Attainable::in_play(model);
    let is_sound = continents::check(model, findings);
    one_way::check(model, findings);
    reach::check(model, &attainable, findings);
    conditions::transforms(model, &attainable, findings);
    // A continent in a cycle can never be held, so these lints would only repeat the cycle's error.
    if is_sound {
        conditions::borders(model, &attainable, findings);
        conditions::groups(model, &attainable, findings);
    }
    overlapping_tiers(model, findings);
}

fn overlapping_tiers(model: &Model, findings: &mut Findings) {
    let mut tiers: Vec<_> = model.tiers.iter().collect();
    tiers.sort_by_key(|tier| tier.lower);
    for pair in tiers.windows(2).filter(|pair| pair[1].lower <= pair[0].upper) {
        let message = format!("two tiers count a player's territory number {}", pair[1].lower);
        findings.repeated(&pair[1].place, &pair[0].place, Diagnostic::warning("overlap", message));
    }
}
