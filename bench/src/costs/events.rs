//! Cost cases in which many events are declared but few fire.

use super::modifiers::{BONUS, held};
use super::{Answer, Case, Game, Measure, Scale, checksum, lines, spawn};
use crate::table::count;

pub const RARE: Case =
    Case { name: "rare-events", measure: Measure::Tick, target: "20 ms", games: rare };

pub const ONCE: Case =
    Case { name: "once-events", measure: Measure::FirstTick, target: "1x", games: once };

pub const SHARED_STAT: Case =
    Case { name: "event-conditions", measure: Measure::Tick, target: "1x", games: shared_stat };

/// Compares many rare events with one common event. In both games, events fire for a tenth of the
/// entities per tick on average.
fn rare(scale: Scale) -> [Game; 2] {
    let people = scale.of(20_000);
    let expected = people as f64 / 10.0;
    // The number of hits is random, so allow five standard deviations.
    let answer =
        Answer { query: "sum(Person, hits)", value: expected, margin: 5.0 * expected.sqrt() };
    [scale.of(10_000), 1].map(|events| {
        let mean = 10 * events;
        let rules = format!(
            "kind Person {{ hits: int }}\nsetup {{ {} }}\n{}",
            spawn("Person", people),
            lines(events, |at| format!("event e{at} on Person mean {mean} {{ hits += 1 }}"))
        );
        answer.of(format!("{} of `mean {mean}`", count(events)), rules)
    })
}

fn once(scale: Scale) -> [Game; 2] {
    let people = scale.of(50_000);
    let answer = Answer::exactly("count(Person where hits == 0)", people);
    [scale.of(5000), 0].map(|events| {
        let rules = format!(
            "kind Person {{ hits: int }}\nrule births {{ {} }}\n{}",
            spawn("Person", people),
            lines(events, |at| format!("event e{at} on Person once per entity {{ hits += 1 }}"))
        );
        answer.of(format!("spawning, {} events", count(events)), rules)
    })
}

fn shared_stat(scale: Scale) -> [Game; 2] {
    const NATIONS: usize = 200;
    let events = scale.of(2000);
    // One event in a hundred has a threshold that some nations pass.
    let threshold = |event: usize| BONUS + if event.is_multiple_of(100) { 5 } else { 6 + event };
    let hits = |id| (0..events).filter(|&event| id % 7 + BONUS > threshold(event)).count();
    let answer = Answer::exactly("sum(Nation, id * hits)", checksum(NATIONS, hits));
    let world = format!(
        "kind Nation {{ stat tax: number; storedTax: number; hits: int }}
         setup {{\n{}\nNation {{ tax = id % 7 }} }}
         {}",
        spawn("Nation", NATIONS),
        held("Nation", scale.of(200), |amount| format!("tax += {amount}"))
    );
    [
        (format!("{} test `tax`", count(events)), "", "tax"),
        ("`tax` stored once".to_owned(), "rule store { Nation { storedTax = tax } }", "storedTax"),
    ]
    .map(|(title, rule, tax)| {
        let events = lines(events, |at| {
            format!("event e{at} on Nation where {tax} > {} mean 1 {{ hits += 1 }}", threshold(at))
        });
        answer.of(title, format!("{world}\n{rule}\n{events}"))
    })
}
