//! Offers, tooltips for players, and their translations.

use ordain::{Entity, Mod, Rules, RulesBuilder, Taken, Tooltip, World};

use crate::support::{Dice, apply, fails, start};

const GAME: &str = r#"
    content Building { cost: int = 60; food: int; fn allowed(city: City) = true; modifier on City { food += this.food } }
    kind City { name: key; gold: int = 100; silver: bool; held buildings: set Building; stat food: number = 1 }
    Building "Granary" { food = 2 }
    Building "Counting House" { cost = 120; fn allowed(city: City) = city.silver else "Needs silver" }
    modifier feast(size: number) on City stacks 3 { title "Feast"; food += size }
    action build(b: Building) on City where b not in buildings {
      title "Build {b}"
      require gold >= b.cost else "Costs {b.cost} gold"
      require b.allowed(it)
      gold -= b.cost
      buildings += b
    }
    action gamble on City { gold += 1; gold += 1 / (gold - gold) }
    event feud on City { let prize = gold * 2; title "Win {prize}"; option win { gold += prize } }
    setup { spawn City { name = "Rome" } }"#;

fn rome(more: impl FnOnce(RulesBuilder) -> RulesBuilder) -> (World, Entity) {
    let rules = more(Rules::builder().source("game.ord", GAME)).build().unwrap();
    let city = rules.entity(rules.kind("City").unwrap(), 1).unwrap();
    (World::new(&rules, 0).unwrap(), city)
}

fn tooltip(world: &World, formula: &str) -> Tooltip {
    world.tooltip(&world.rules().query(formula).unwrap(), &[]).unwrap()
}

fn explain(world: &World, city: Entity, formula: &str) -> String {
    let query = world.rules().query_on(world.rules().kind("City").unwrap(), formula).unwrap();
    world.explain(&query, &[city.into()]).unwrap().to_string()
}

#[test]
fn a_preview_shows_what_taking_does() {
    let (mut world, city) = rome(|game| game);
    let (taken, preview) = world.preview_action(city, "build", &["Granary".into()]).unwrap();
    assert!(matches!(taken, Taken::Done));
    assert!(preview.diff.to_string().contains("food 1 → 3 (+2)"), "{}", preview.diff);
    let (taken, preview) = world.preview_action(city, "build", &["Counting House".into()]).unwrap();
    assert!(matches!(taken, Taken::Closed(why) if why == ["Costs 120 gold", "Needs silver"]));
    assert!(preview.diff.changes().is_empty());
    assert!(matches!(world.take(city, "build", &["Granary".into()]), Ok(Taken::Done)));
    assert!(matches!(world.take(city, "build", &["Granary".into()]), Ok(Taken::NotOffered)));
    fails(world.take(None, "build", &["Granary".into()]), "type-mismatch", "on `City`");
}

#[test]
fn an_action_that_is_undone_leaves_no_trace() {
    let (mut world, city) = rome(|game| game);
    world.trace(city, world.rules().field::<f64>("City", "gold").unwrap()).unwrap();
    assert!(matches!(world.take(city, "gamble", &[]), Ok(Taken::Faulted(_))));
    apply(&mut world, r#"City { gold += 5; take gamble; take build("Granary") }"#);
    let writes = world.take_writes().into_iter().map(|write| (write.before, write.after));
    assert_eq!(Vec::from_iter(writes), [(100.into(), 105.into()), (105.into(), 45.into())]);
}

#[test]
fn a_tooltip_has_only_reasons_or_titled_lines() {
    let (mut world, _) = rome(|game| game);
    let shown = |world: &World, formula| tooltip(world, formula).to_string();
    assert_eq!(
        shown(&world, r#"all(City, can(build("Counting House")))"#),
        "Costs 120 gold\nNeeds silver"
    );
    assert_eq!(shown(&world, "all(City,\n  silver)"), "all(City, silver)");
    assert_eq!(shown(&world, r#"true else "Never""#), "true");
    apply(&mut world, "City { buildings = every Building; attach feast(1); attach feast(0.5) }");
    assert_eq!(shown(&world, r#"City["Rome"].food"#), "4.5\n  +1 base\n  +1.5 Feast\n  +2 Granary");
    fails(world.tooltip(&world.rules().query("1 / (tick - tick)").unwrap(), &[]), "fault", "zero");
}

#[test]
fn the_shown_lines_add_up_to_the_shown_number() {
    let (_, world) = start(
        "kind U { stat s: number }
         modifier a(x: number) on U { s += x }
         modifier b(x: number) on U { s += x }
         modifier c(x: number) on U { s += x% }
         modifier d(x: number) on U { s *= x }",
    );
    // Digits are added as whole numbers, so that the test itself rounds nothing.
    let units = |shown: &str| {
        let (whole, places) = shown.split_once('.').unwrap_or((shown, ""));
        format!("{whole}{places:0<20}").parse::<i128>().unwrap()
    };
    let mut dice = Dice::new(1);
    for _ in 0..200 {
        let mut number = || format!("({} - 300) / {}", dice.below(1000), 1 + dice.below(30));
        let [s, a, b, c, d] = std::array::from_fn(|_| number());
        let mut world = world.clone();
        apply(
            &mut world,
            &format!(
                "spawn U {{ s = {s} }}; U {{ attach a({a}); attach b({b}); attach c({c}); attach d({d}) }}"
            ),
        );
        let query = world.rules().query_on(world.rules().kind("U").unwrap(), "s").unwrap();
        let unit = [world.entities(world.rules().kind("U").unwrap()).next().into()];
        let shown = world.tooltip(&query, &unit).unwrap().to_string();
        let numbers: Vec<_> =
            shown.lines().map(|line| line.split_whitespace().next().unwrap()).collect();
        assert_eq!(units(numbers[0]), numbers[1..].iter().map(|line| units(line)).sum(), "{shown}");
        let exact = world.eval(&query, &unit).unwrap().as_number().unwrap();
        assert!(
            (numbers[0].parse::<f64>().unwrap() - exact).abs() <= 1e-5 * exact.abs(),
            "{shown}"
        );
    }
}

#[test]
fn items_that_share_a_condition_are_explained_one_by_one() {
    let (_, world) = start(
        r#"content Tech {}
           Tech "Plough" { modifier on City { food += 1 if size > 2 } }
           Tech "Mill" { modifier on City { food += 2 if size > 2 } }
           Tech "Canal" { modifier on City { food += 4 if size > 2 } }
           kind City { held techs: set Tech; size: int = 3; stat food: int }
           setup { spawn City { techs = ["Plough", "Canal"] } }"#,
    );
    let city = world.entities(world.rules().kind("City").unwrap()).next().unwrap();
    assert_eq!(explain(&world, city, "food"), "food → 5\n├─ 0 base\n├─ +1 Plough\n└─ +4 Canal");
}

#[test]
fn a_bare_keyed_stat_is_explained_key_by_key() {
    let (_, world) = start(
        r#"enum Good { grain, iron }
           kind City { stat yield: int by Good = 1 }
           modifier farms on every City { yield["grain"] += 2 }
           setup { spawn City {} }"#,
    );
    let city = world.entities(world.rules().kind("City").unwrap()).next().unwrap();
    let expected = r#"yield → [3, 1]
├─ for "grain"
│  └─ yield → 3
│     ├─ 1 base
│     └─ +2 farms
└─ for "iron"
   └─ yield → 1
      └─ 1 base"#;
    assert_eq!(explain(&world, city, "yield"), expected);
}

#[test]
fn an_explanation_quotes_a_mods_own_file() {
    let strict = format!(
        "{}extend action build {{ require gold < 99 else \"Too rich\" }}
         extend Building \"Granary\" {{ fn allowed(city: City) = super(city) and city.gold > 7; modifier on City {{ food += gold / 50 }} }}",
        "# This comment puts the mod's text beyond the end of the game's.\n".repeat(40)
    );
    let (mut world, city) =
        rome(|game| game.with_mod(Mod::new("strict", "1.0.0").source("s.ord", strict)));
    let shown = explain(&world, city, r#"can(build("Granary"))"#);
    assert!(
        shown.contains("✗ gold < 99 → false") && shown.contains("✓ city.gold > 7 → true"),
        "{shown}"
    );
    apply(&mut world, r#"City { buildings += "Granary" }"#);
    assert!(explain(&world, city, "food").contains("gold → 100"));
}

#[cfg(feature = "fluent")]
#[test]
fn titles_and_reasons_come_from_fluent() {
    let french = "build = Bâtir { $b } à { $name }
Building-Granary = Grenier ({ $food })
reason-costs-cost-gold = Coûte { $cost } écus
reason-needs-silver = Il faut de l'argent
feast = Festin de { $size }
stat-base = de base
feud = Gagnez { $prize }";
    let (mut world, city) = rome(|game| game.locale("fr", french));
    assert!(world.rules().warnings().iter().all(|warning| warning.code() != "bad-locale"));
    assert_eq!(world.offers(city).unwrap()[0].title, "Build Granary");
    world.set_language("fr").unwrap();
    let offers = world.offers(city).unwrap();
    assert_eq!(
        [&offers[0].title, &offers[1].title],
        ["Bâtir Grenier (2) à Rome", "Bâtir Counting House à Rome"]
    );
    assert_eq!(offers[1].reasons, ["Coûte 120 écus", "Il faut de l'argent"]);
    assert!(
        matches!(world.take(city, "build", &offers[1].args), Ok(Taken::Closed(why)) if why == offers[1].reasons)
    );
    world.claim(city, true).unwrap();
    apply(&mut world, r#"City { take build("Granary"); attach feast(1.5); fire feud }"#);
    let food = tooltip(&world, r#"City["Rome"].food"#).to_string();
    assert_eq!(food, "4.5\n  +1 de base\n  +1.5 Festin de 1,5\n  +2 Grenier (2)");
    world.tick().unwrap();
    apply(&mut world, "City { gold = 0 }");
    world.reload(&world.rules().clone(), false).unwrap();
    assert_eq!(world.choices()[0].title, "Gagnez 80");
}

#[cfg(feature = "fluent")]
#[test]
fn misspelt_ids_and_variables_get_warnings() {
    let french = "build = { $bb }\nBuilding-Granery = x\nreason-need-silver = x\nreason-costs-cost-gold = { $cots }\nown = { $x }";
    let (world, _) = rome(|game| game.locale("fr", french));
    let warnings = world.rules().warnings().iter().filter(|warning| warning.code() == "bad-locale");
    let hints: Vec<_> = warnings.map(|warning| warning.hints().concat()).collect();
    let wanted = ["b", "Building-Granary", "reason-needs-silver", "cost"];
    assert_eq!(hints, wanted.map(|name| format!("did you mean `{name}`?")));
}
