//! Events whose options the host chooses, and their translated texts.

use ordain::{Entity, Error, Message, Mod, Rules, World};

use crate::support::*;

const GAME: &str = r#"
    kind Town { name: key; money: int; took: text }
    event blight(cost: int) on Town {
      title "Blight in {name}"
      option relief "Pay {cost}" where money >= cost { money -= cost; took = "relief" }
      option ignore { took = "ignore" }
    }
    setup { spawn Town { name = "Lima" }; spawn Town { name = "Cusco" }; Town { fire blight(5) } }"#;

/// A world after one tick, in which the host has claimed Lima.
fn struck(rules: &Rules) -> (World, Entity) {
    let mut world = World::new(rules, 0).unwrap();
    let lima = eval(&world, "Town[\"Lima\"]").as_entity().unwrap();
    world.claim(lima, true).unwrap();
    advance(&mut world, 1);
    (world, lima)
}

#[test]
fn a_choice_waits_across_ticks_and_saves() -> Result<(), Error> {
    let rules = Rules::compile(GAME)?;
    let (mut world, lima) = struck(&rules);
    advance(&mut world, 3);
    let mut world = World::builder(&rules).load(&world.save())?;
    shows(&world, "map(Town, took)", ", ignore");
    let [choice] = &world.choices()[..] else { panic!("{:?}", world.choices()) };
    assert_eq!((choice.entity, choice.title.as_str()), (Some(lima), "Blight in Lima"));
    let options: Vec<_> = choice.options.iter().map(|it| (it.text.as_str(), it.is_open)).collect();
    assert_eq!(options, [("Pay 5", false), ("ignore", true)]);
    assert!(choice.options[0].condition.as_ref().unwrap().to_string().contains("money → 0"));

    let before = world.hash();
    fails(world.choose("blight", choice.id, "relief"), "bad-choice", "does not hold");
    fails(world.choose("blight", choice.id, "releif"), "bad-choice", "`relief`");
    fails(world.choose("blight", 99, "ignore"), "bad-choice", "is waiting");
    fails(world.choose("blihgt", choice.id, "ignore"), "unknown-event", "`blight`");
    assert_eq!(world.hash(), before);

    apply(&mut world, "Town { money = 7 }");
    world.choose("blight", choice.id, "relief")?;
    shows(&world, "map(Town, \"{money} {took}\")", "2 relief, 7 ignore");
    fails(world.choose("blight", choice.id, "ignore"), "bad-choice", "is waiting");
    Ok(())
}

#[test]
fn a_choice_is_drawn_once_it_is_given_back_and_lapses_with_its_entity() -> Result<(), Error> {
    let (mut world, lima) = struck(&Rules::compile(GAME)?);
    let mut razed = world.clone();
    razed.destroy(lima);
    world.claim(lima, false)?;
    advance(&mut world, 1);
    shows(&world, "map(Town, took)", "ignore, ignore");
    assert!(world.choices().is_empty() && razed.choices().is_empty());
    Ok(())
}

#[cfg(feature = "fluent")]
#[test]
fn words_come_from_the_nearest_language_and_are_no_state() -> Result<(), Error> {
    let words = Mod::new("words", "1")
        .locale("en", "blight = Rot\n    .ignore = Wait\nmoney = Gold")
        .locale("pt", "blight = Praga em { $name }\n    .relief = { $cost ->\n [one] Uma\n *[other] { $cost } moedas\n }")
        .locale("pt-BR", "money = Grana");
    let (mut world, _) =
        struck(&Rules::builder().source("game.ord", GAME).with_mod(words).build()?);
    assert!(matches!(&world.take_messages()[0], Message::Event { title, .. } if title == "Rot"));
    let before = world.hash();
    world.set_language("pt-BR")?;
    let choice = &world.choices()[0];
    let texts = [&choice.title, &choice.options[0].text, &choice.options[1].text];
    assert_eq!(texts, ["Praga em Lima", "5 moedas", "Wait"]);
    assert_eq!((world.translate("money").as_deref(), world.hash()), (Some("Grana"), before));
    fails(world.set_language("de"), "bad-locale", "`de`");
    Ok(())
}

#[cfg(feature = "fluent")]
#[test]
fn a_bad_fluent_file_is_a_placed_error() {
    let build =
        |text: String| Rules::builder().with_mod(Mod::new("m", "1").locale("fr", text)).build();
    let error = build("good = Bon\nbad = { $ }".into()).unwrap_err();
    assert_eq!(places(error.diagnostics()), ["fr.ftl:2:10 bad-locale"]);
    fails(build(format!("deep = {}", "{".repeat(100_000))), "limit", "brackets");
}

#[cfg(feature = "fluent")]
#[test]
fn numbers_in_messages_are_bounded_and_names_are_checked() -> Result<(), Error> {
    let build = |number: &str, text: &str| {
        let game = format!("global n: number = {number}\nevent e mean 1 {{ option pay {{}} }}");
        Rules::builder()
            .source("g.ord", game)
            .with_mod(Mod::new("m", "1").locale("en", text))
            .build()
    };
    let title = |number, text| {
        let mut world = World::new(&build(number, text).unwrap(), 0).unwrap();
        advance(&mut world, 1);
        let Message::Event { title, .. } = world.take_messages().remove(0) else { panic!() };
        title
    };
    assert_eq!(title("2 / 3", "e = { NUMBER($n, maximumFractionDigits: 2) }"), "0.67");
    assert_eq!(title("2", "e = { NUMBER($n, minimumFractionDigits: 99999999999) }"), "2.000000000");
    for number in ["2", "1e300", "1e-300", "-0.1"] {
        assert_eq!(
            title(
                number,
                "e = { NUMBER($n, minimumFractionDigits: 20) ->\n [one] a\n *[other] b\n }"
            ),
            "b"
        );
    }
    fails(
        build("1", "e = { 1.00000000000000000000000 ->\n [one] a\n *[other] b\n }"),
        "bad-locale",
        "digits",
    );
    let rules = build("1", "e = { $nn }\n    .paye = x")?;
    assert_eq!(places(rules.warnings()), ["en.ftl:2:6 bad-locale", "en.ftl:1:8 bad-locale"]);
    Ok(())
}

/// Returns a world in which the host has claimed the only `Land`, after one tick.
fn claimed_land(event: &str) -> World {
    let (rules, mut world) = start(&format!(
        "kind Land {{ done: bool; money: int = 100 }}\nsetup {{ spawn Land {{}} }}\n{event}"
    ));
    world.claim(world.entity(rules.kind("Land").unwrap(), 1), true).unwrap();
    world.tick().unwrap();
    world
}

#[test]
fn a_waiting_choice_is_not_offered_again() {
    let mut world =
        claimed_land("event reform on Land mean 1 { money += 1; option enact { done = true } }");
    advance(&mut world, 3);
    assert_eq!(world.choices().len(), 1);
    shows(&world, "map(Land, money)", "101");
}

#[test]
fn a_waiting_choice_lapses_with_its_condition() {
    let mut world = claimed_land(
        "event reform on Land where money >= 100 mean 1 once { option enact { money -= 100 } }",
    );
    advance(&mut world, 1);
    let id = world.choices()[0].id;
    apply(&mut world, "Land { money = 0 }");
    assert!(world.choices().is_empty());
    fails(world.choose("reform", id, "enact"), "bad-choice", "is waiting");
    advance(&mut world, 1);
    apply(&mut world, "Land { money = 100 }");
    assert!(world.choices().is_empty());
}

#[test]
fn a_choice_outlives_a_condition_that_draws_or_that_its_event_has_ended() {
    for head in ["where not done mean 1 { done = true;", "where chance(tick ^ 9) mean 1 {"] {
        let mut world =
            claimed_land(&format!("event reform on Land {head} option enact {{ money = 0 }} }}"));
        advance(&mut world, 5);
        assert_eq!(world.choices().len(), 1, "{head}");
    }
}

#[test]
fn entities_that_cannot_see_each_other_take_an_event_at_once() {
    let work = |body: &str| {
        let text = format!(
            "global total: int\nkind P {{ x: int }}\nsetup {{ repeat 1000 {{ spawn P {{}} }} }}\nevent e on P mean 1 {{ {body} }}"
        );
        let mut work = 0;
        start(&text).1.tick_by_phases(|phase, _| work += phase.work).unwrap();
        work
    };
    assert!(work("x += 1; total += x") * 5 < work("x += total; total += 1") * 4);
}
