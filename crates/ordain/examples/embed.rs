//! A game that embeds Ordain, from compiling its rules to loading a save.
//! Run it with `cargo run --example embed`.

use ordain::{Entity, Error, Message, Rules, World};

const RULES: &str = r#"
extern fn fertility(terrain: text): number

kind Nation { name: key; money: decimal(2); taxRate: number = 0.1 in 0..1 }
kind Town { nation: parent Nation; terrain: text; people: int; unrest: number in 0..100 }

rule taxes {
  Town {
    nation.money += people * fertility(terrain) * nation.taxRate
    unrest += (nation.taxRate - 0.1) * random(50, 150)
  }
}
rule riots { Town where unrest > 50 { emit riot(it); people -= 10%; unrest = 0 } }

effect set_taxes(nation: Nation, rate: number) { nation.taxRate = rate }
"#;

fn main() -> Result<(), Error> {
    // Compile once. Every mistake in the rules is reported here, with its location and a hint.
    let rules = Rules::builder()
        .source("game.ord", RULES)
        .function("fertility", |call| match call.args()[0].as_text() {
            Some("plains") => Ok(1.5.into()),
            _ => Ok(0.5.into()),
        })
        .build()?;

    // Resolve names once. A wrong name or type is an error now, and not in the middle of a game.
    let (nation, town) = (rules.kind("Nation")?, rules.kind("Town")?);
    let name = rules.field::<String>("Nation", "name")?;
    let money = rules.field::<f64>("Nation", "money")?;
    let owner = rules.field::<Option<Entity>>("Town", "nation")?;
    let terrain = rules.field::<String>("Town", "terrain")?;
    let people = rules.field::<f64>("Town", "people")?;
    let set_taxes = rules.effect("set_taxes")?;

    // Spawn entities one at a time, and fill a field for all of them at once.
    let mut world = World::new(&rules, 1836)?;
    let france = world.spawn(nation).set(name, "France").finish()?;
    for land in ["plains", "plains", "hills"] {
        world.spawn(town).set(owner, france).set(terrain, land).finish()?;
    }
    world.fill(people, &[9000.0, 4000.0, 1500.0])?;

    // The game owns the loop.
    world.call(set_taxes, &[france.into(), 0.3.into()])?;
    for _ in 0..4 {
        world.tick()?;
        for message in world.take_messages() {
            if let Message::Emit { tick, name, args, .. } = message
                && let Some(town) = args[0].as_entity()
            {
                println!("tick {tick}: {name} in town {}", town.id());
            }
        }
    }
    println!("people: {:?}", world.column(people)?);
    println!("treasury: {}", world.get(france, money)?);

    // A clone is cheap, so try a policy out before choosing it.
    for rate in [0.1, 0.5] {
        let mut future = world.clone();
        future.call(set_taxes, &[france.into(), rate.into()])?;
        (0..12).try_for_each(|_| future.tick())?;
        let (treasury, left) = (future.get(france, money)?, future.column(people)?);
        println!("after 12 more ticks at a rate of {rate}: treasury {treasury}, people {left:?}");
    }

    // A loaded save continues exactly as the original does, and existing handles stay valid in it.
    let mut loaded = World::builder(&rules).load(&world.save())?;
    world.tick()?;
    loaded.tick()?;
    assert_eq!(loaded.hash(), world.hash());
    assert_eq!(loaded.get(france, money)?, world.get(france, money)?);
    println!("hash after tick {}: {}", world.ticks(), world.hash());
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Error> {
    main()
}
