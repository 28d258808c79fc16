//! Fuzzes the loading of saves. The input is tried as the body and as the header of a save. The
//! game has every type of field, modifiers, pending events, a migration, and a mod with tables.

#![no_main]

use std::sync::LazyLock;

use ordain::{Diff, Evaluator, Mod, Rules, World};
use ordain_fuzz::save::{body, sealed, sealed_with, sections};
use ordain_fuzz::{accepted, check_diagnostics, limits};

const FIXTURE: &str = include_str!("../../crates/ordain/tests/library/fixtures/format-1.ord");

/// The links and keys that the fixture lacks, and rules that use whatever was loaded.
const MORE: &str = "
    kind Office { above: parent Office?; holder: Pop }
    kind Stock { nation: parent Nation; job: Job; amount: number; key(nation, job) }
    setup { spawn Office as top {}; spawn Office { above = top } }
    migrate \"1.1.0\" { Nation { money *= 2 } }
    rule work { Pop as p { attach fervent(1) for 2; ensure Stock[p.nation, p.job] { amount += p.zeal } } }
    rule churn {
      Nation { spawn Pop {}; fire sermon(name) after 2; money += sum(Pop, share) }
      Office { holder = pick(every Pop) }
      Pop where chance(3) { destroy }
    }
";

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let builder = Rules::builder().source("fixture.ord", FIXTURE).source("more.ord", MORE);
    let ports = Mod::new("ports", "1.0.0")
        .source(
            "ports.ord",
            "kind Port { owner: parent Nation }\nsetup { Port { owner.money += 1 } }",
        )
        .data("Nation", "name,money\nChile,5")
        .data("Port", "owner\nChile");
    builder.with_mod(ports).limits(limits()).build().unwrap()
});

static REAL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut world = World::new(&RULES, 0).unwrap();
    world.tick().unwrap();
    world.save()
});

// No seed file is a save of exactly these rules, so one mutation in 1,000 replaces the input with
// the header or the body of a real one.
libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, most: usize, seed: u32| {
    let real = sections(&REAL)[(seed / 1000 % 2) as usize];
    match input.get_mut(..real.len()).filter(|_| seed.is_multiple_of(1000) && real.len() <= most) {
        Some(start) => {
            start.copy_from_slice(real);
            real.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(input, size, most),
    }
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check(&sealed(input));
    check(&sealed_with(input, body(&REAL)));
});

fn check(save: &[u8]) {
    let builder = || World::builder(&RULES).threads(1);
    accepted(Diff::of_saves(&REAL, save));
    let strict = accepted(builder().load(save));
    let Some(mut world) = accepted(builder().drop_unknown().load(save)) else {
        return assert!(strict.is_none(), "it loads only if nothing may be dropped");
    };
    check_diagnostics(world.warnings());
    let lists_losses = world.warnings().iter().any(|found| found.code() == "save-mismatch");
    assert_eq!(strict.is_none(), lists_losses, "what is dropped must be listed");

    let mut twin = builder().evaluator(Evaluator::Row).load(&world.save()).unwrap();
    assert_eq!(twin.hash(), world.hash(), "saving again changes the world");
    assert!(Diff::of_saves(&world.save(), &twin.save()).unwrap().changes().is_empty());
    drop(world.choices());
    if accepted(world.tick()).and(accepted(twin.tick())).is_some() {
        assert_eq!(twin.hash(), world.hash(), "a world that is saved again goes on differently");
    }
    assert_eq!(builder().load(&world.save()).unwrap().hash(), world.hash());
}
