//! Items as a host meets them: in calls, saves, exports and diffs.

use ordain::{Diff, Entity, Mod, Rules, RulesBuilder, Value, World};

use crate::damage::{sealed, sections};
use crate::support::{apply, fails, file_names, shows};

const GAME: &str = r#"
    content Building { food: int; modifier on City { food += this.food } }
    content Tech {}
    kind City { name: key; held buildings: set Building; next: Building; stat food: number = 1 }
    Tech "Pottery" {}
    effect plan(city: City, b: Building) { city.next = b }"#;
const TABLE: &str = "name;food\nGranary;2\nWell;1\n";

fn game(buildings: &str) -> RulesBuilder {
    Rules::builder().source("game.ord", GAME).data("Building", buildings)
}

fn rome(game: RulesBuilder) -> World {
    let game = game.data("City", "name,buildings,next\nRome,Granary,Well");
    World::new(&game.build().unwrap(), 0).unwrap()
}

fn find(world: &World, kind: &str, key: &str) -> Entity {
    world.find(world.rules().kind(kind).unwrap(), &[key.into()]).unwrap()
}

fn load(rules: RulesBuilder, world: &World) -> Result<World, ordain::Error> {
    World::builder(&rules.build().unwrap()).load(&world.save())
}

#[test]
fn the_host_cannot_change_items() {
    let mut world = rome(game(TABLE));
    let (rules, before, well) =
        (world.rules().clone(), world.hash(), find(&world, "Building", "Well"));
    let (kind, food) =
        (rules.kind("Building").unwrap(), rules.field::<f64>("Building", "food").unwrap());
    let refusals = [
        world.set(well, food, 9),
        world.fill(food, &[9.0, 9.0]),
        world.spawn(kind).finish().map(drop),
        world.spawn_many(kind, 1),
        world.retain(kind, &[true, false]),
        world.try_destroy(well).map(drop),
        world.claim(well, true),
    ];
    refusals.into_iter().for_each(|refusal| fails(refusal, "not-assignable", "is content"));
    assert!(!world.destroy(well));
    assert_eq!((world.hash(), &*world.column(food).unwrap()), (before, &[2.0, 1.0][..]));
    assert!(rules.is_content("Building") && !rules.is_content("City"));
}

#[test]
fn an_item_is_given_by_its_name_or_its_handle() {
    let mut world = rome(game(TABLE));
    let (plan, city) = (world.rules().effect("plan").unwrap(), find(&world, "City", "Rome"));
    world.call(plan, &[city.into(), "Granary".into()]).unwrap();
    shows(&world, r#"City["Rome"].next"#, "Granary");
    world.call(plan, &[city.into(), find(&world, "Building", "Well").into()]).unwrap();
    shows(&world, r#"City["Rome"].next"#, "Well");
    fails(world.call(plan, &[city.into(), "Granery".into()]), "type-mismatch", "`Granary`?");
    let buildings = world.rules().field::<Value>("City", "buildings").unwrap();
    world.set(city, buildings, vec!["Well"]).unwrap();
    shows(&world, r#"City["Rome"].food"#, "2");
}

#[test]
fn a_handle_never_comes_to_mean_another_item() {
    let mut world = rome(game(TABLE));
    let (well, city) = (find(&world, "Building", "Well"), find(&world, "City", "Rome"));
    world.reload(&game("name,food\nGranary,5\nWell,1").build().unwrap(), false).unwrap();
    assert_eq!(world.key(well), Some("Well".into()));
    let rules = game("name,food\nFarm,3\nGranary,5\nWell,1").build().unwrap();
    world.reload(&rules, false).unwrap();
    assert_eq!(world.key(well), None);
    fails(world.get(well, rules.field::<f64>("Building", "food").unwrap()), "no-entity", "reload");
    let plan = rules.effect("plan").unwrap();
    fails(world.call(plan, &[city.into(), well.into()]), "type-mismatch", "reload");
    shows(&world, r#""{City["Rome"].next} {City["Rome"].food}""#, "Well 6");
}

#[test]
fn an_export_repeats_the_games_table_and_leaves_the_rest_to_blocks_and_mods() {
    let richer = || {
        Mod::new("richer", "1.0.0")
            .source("more.ord", r#"Building "Mint" { food = 7 }"#)
            .data("Building", "name,food\nGranary,4\nFarm,3")
            .data("City", "name,buildings\nVeii,Farm; Mint")
    };
    let (world, folder) = (rome(game(TABLE).with_mod(richer())), tempfile::tempdir().unwrap());
    let data = folder.path().join("data");
    world.export(&data).unwrap();
    assert_eq!(file_names(&data), ["Building.csv", "City.csv", "setup-done.csv"]);
    assert_eq!(std::fs::read_to_string(data.join("Building.csv")).unwrap(), TABLE);
    // The table of an earlier export must not bring its items along.
    std::fs::write(data.join("Tech.csv"), "name\nSailing\n").unwrap();
    world.export(&data).unwrap();
    let files = file_names(&data).into_iter();
    let files = files.map(|name| (format!("data/{name}"), std::fs::read(data.join(name)).unwrap()));
    let rules = Rules::builder().files(files).source("game.ord", GAME).with_mod(richer());
    let again = World::new(&rules.build().unwrap(), 0).unwrap();
    assert_eq!(again.hash(), world.hash());
    shows(&again, "map(City, food)", "5, 11");
}

#[test]
fn an_export_keeps_the_format_of_a_table_of_items() {
    let json = r#"[{"name": "Granary", "food": 2}, {"name": "Well"}]"#;
    let rules = Rules::builder().files([("data/Building.json", json)]).source("game.ord", GAME);
    let folder = tempfile::tempdir().unwrap();
    rome(rules).export(folder.path()).unwrap();
    assert_eq!(file_names(folder.path()), ["Building.json", "City.csv"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("Building.json")).unwrap(), json);
}

#[test]
fn a_diff_knows_items_by_name() {
    let earlier = rome(game(TABLE));
    let mut later = load(game("name\nFarm\nWell\nGranary"), &earlier).unwrap();
    let diff = |later: &World| Diff::of_saves(&earlier.save(), &later.save()).unwrap().to_string();
    assert_eq!(diff(&later), r#"Building "Farm" is new"#);
    apply(&mut later, r#"City { next = "Farm" }"#);
    assert!(diff(&later).ends_with(r#"City "Rome": next "Well" → "Farm""#), "{}", diff(&later));
}

#[test]
fn a_mod_of_items_joins_and_leaves_a_save() {
    let farms = || {
        Mod::new("farms", "1.0.0")
            .source("crops.ord", "content Crop {}\nCrop \"Rye\" {}\nsetup { City { food += 10 } }")
            .data("Building", "name,food\nGranary,4\nFarm,3")
    };
    let mut joined = load(game(TABLE).with_mod(farms()), &rome(game(TABLE))).unwrap();
    shows(&joined, "map(City, food)", "15");
    // Items that nothing holds are no loss, and the mod's setup does not run again on its return.
    let left = load(game(TABLE), &joined).unwrap();
    shows(&left, "map(City, food)", "13");
    shows(&load(game(TABLE).with_mod(farms()), &left).unwrap(), "map(City, food)", "15");

    apply(&mut joined, r#"City { buildings += "Farm"; next = "Farm" }"#);
    fails(load(game(TABLE), &joined), "save-mismatch", "the item `Farm` in `City.buildings`");
    joined.reload(&game(TABLE).build().unwrap(), true).unwrap();
    shows(&joined, r#""{map(City, buildings)}; {count(City where next == none)}""#, "Granary; 1");
}

#[test]
fn a_mods_rows_find_items_in_a_save() {
    let colony = Mod::new("colony", "1.0.0")
        .data("Building", "name,food\nFarm,3")
        .data("City", "name,buildings,next\nVeii,Farm; Well,Farm");
    let game_of_rome = game(TABLE).data("City", "name\nRome").with_mod(colony);
    let world = load(game_of_rome, &rome(game(TABLE))).unwrap();
    shows(&world, r#""{map(City, food)}; {map(City, next)}""#, "3, 5; Well, Farm");
}

#[test]
fn a_kind_or_an_enum_becomes_content_and_an_item_is_renamed() {
    let city = "kind City { all: set Building; next: Building }\n";
    let setup = r#"setup { spawn City { all = every Building; next = "Well" } }"#;
    let of_kind = Rules::builder()
        .source("a.ord", format!("kind Building {{ name: key; food: int }}\n{city}{setup}"));
    let of_enum = format!(
        "enum Building {{ Granary, Well }}\n{city}{}",
        setup.replace("every Building", r#"["Granary", "Well"]"#)
    );
    let items = r#"content Building {}
        Building "Farm" {}
        Building "Spring" was "Well" {}
        Building "Granary" {}"#;
    for earlier in [of_kind.data("Building", TABLE), Rules::builder().source("a.ord", of_enum)] {
        let earlier = World::new(&earlier.build().unwrap(), 0).unwrap();
        let later =
            load(Rules::builder().source("a.ord", format!("{city}{items}")), &earlier).unwrap();
        shows(&later, r#""{map(City, all)}; {map(City, next)}""#, "Spring, Granary; Spring");
    }
}

#[test]
fn a_damaged_save_with_items_is_refused_or_gives_a_valid_world() {
    let world = rome(game(TABLE));
    let save = world.save();
    let ([header, body], mut refused) = (sections(&save), 0);
    for (at, flip) in (0..body.len()).flat_map(|at| [1, 2, 3, 0x40, 0x80].map(|flip| (at, flip))) {
        let mut forged = body.clone();
        forged[at] ^= flip;
        let damaged = [&save[..12], &sealed(&header), &sealed(&forged)].concat();
        drop(Diff::of_saves(&save, &damaged));
        match World::builder(world.rules()).drop_unknown().load(&damaged) {
            Ok(loaded) => shows(&loaded, "map(Building, food)", "2, 1"),
            Err(_) => refused += 1,
        }
    }
    assert!((100..5 * body.len()).contains(&refused), "{refused}");
}
