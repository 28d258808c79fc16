//! Reports continents that contain or override themselves, or that nest too deeply.

use ordain::Diagnostic;
use ordain_report::{grouped, listed, quoted};

use crate::findings::Findings;
use crate::graph::{Graph, strong_components};
use crate::limits::{MOST_CONDITION_PARTS, MOST_NESTING};
use crate::model::{Model, Part};

/// Reports cycles and excessive nesting among continents. Returns true if no continent contains
/// itself.
pub fn check(model: &Model, findings: &mut Findings) -> bool {
    let names = |set: &[usize]| listed(set.iter().map(|&group| model.groups[group].name.as_str()));
    let overrides: Graph = model.groups.iter().map(|group| group.overrides.clone()).collect();
    for set in strong_components(&overrides).iter().filter(|set| is_cycle(set, &overrides)) {
        let message = match set.len() {
            1 => format!("{} overrides itself, so it never pays", names(set)),
            _ => format!(
                "{} override each other in a cycle, so together they pay nothing",
                names(set)
            ),
        };
        findings.warning(&model.groups[set[0]].place, "cycle", message);
    }

    let contains: Graph = model.groups.iter().map(|it| it.subcontinents().collect()).collect();
    let sets = strong_components(&contains);
    let mut is_sound = true;
    for set in sets.iter().filter(|set| is_cycle(set, &contains)) {
        let message = match set.len() {
            1 => format!("the continent {} contains itself, in a cycle", names(set)),
            _ => format!("the continents {} contain each other, in a cycle", names(set)),
        };
        let is_in_set =
            |part| matches!(part, Part::Continent(it) if set.binary_search(&it).is_ok());
        let first = &model.groups[set[0]];
        let component = first.inputs().find(|component| is_in_set(component.part));
        let error = Diagnostic::error("cycle", message).with_hint("remove one of these components");
        findings.add(component.map_or(&first.place, |component| &component.place), error);
        is_sound = false;
    }
    if is_sound {
        check_size(model, &sets.concat(), findings);
    }
    is_sound
}

fn is_cycle(set: &[usize], graph: &Graph) -> bool {
    set.len() > 1 || graph[set[0]].contains(&set[0])
}

/// Reports continents that nest too deeply, and border conditions that read too many components.
/// `order` must list each group after the groups that it contains.
fn check_size(model: &Model, order: &[usize], findings: &mut Findings) {
    let (mut depths, mut sizes) = (vec![0; order.len()], vec![0_u64; order.len()]);
    for &number in order {
        let group = &model.groups[number];
        depths[number] = 1 + group.subcontinents().map(|inner| depths[inner]).max().unwrap_or(0);
        let inner = group.subcontinents().map(|inner| sizes[inner]);
        sizes[number] = inner.fold(group.inputs().count() as u64, u64::saturating_add);
        if depths[number] == MOST_NESTING + 1 {
            let message =
                format!("continents nest over {MOST_NESTING} deep in {}", quoted(&group.name));
            findings.error(&group.place, "limit", message);
        }
    }
    let mut total = 0_u64;
    for condition in model.border_conditions() {
        let Part::Continent(continent) = condition else { continue };
        total = total.saturating_add(sizes[continent]);
        if total > MOST_CONDITION_PARTS {
            let message = format!(
                "with this continent, border conditions read over {} components",
                grouped(MOST_CONDITION_PARTS)
            );
            return findings.error(&model.groups[continent].place, "limit", message);
        }
    }
}
