//! Tests that neither the number of threads nor saving and loading changes the state.

use ordain_globe::{Globe, Sheet};

use crate::{advanced, example, model, pops, run, table};

#[test]
fn a_run_that_is_saved_at_any_turn_ends_with_the_same_hash() {
    let model = model(&example("islands"));
    let mut straight = Globe::new(&model, 5).unwrap();
    let mut resumed = straight.clone();
    for _ in 0..120 {
        straight.step().unwrap();
        resumed = advanced(Globe::builder(&model).load(&resumed.save()).unwrap(), 1);
        assert_eq!(resumed.hash(), straight.hash(), "turn {}", straight.turn());
    }
    assert!(straight.realms().unwrap().iter().any(|realm| realm.parent.is_some()));
    assert_ne!(advanced(Globe::new(&model, 6).unwrap(), 120).save(), straight.save());
}

#[test]
fn a_save_holds_what_the_globe_shows_and_a_clone_keeps_its_own() {
    let bits = |globe: &Globe| {
        let names = ["id", "identity", "hex"].into_iter().chain(globe.model().pop_properties());
        names.flat_map(|name| pops(globe, name)).map(f64::to_bits).collect::<Vec<_>>()
    };
    // A save has no negative zeros, whether they are given or computed.
    let zeros =
        "[[pop]]\nname = 'given'\ndefault = -0.0\n[[pop]]\nname = 'made'\nupdate = '-given'";
    let model = model(&(example("islands") + zeros));
    let mut globe = Globe::new(&model, 5).unwrap();
    for _ in 0..120 {
        let (earlier, save) = (globe.clone(), globe.save());
        globe.step().unwrap();
        let loaded = Globe::builder(&model).load(&save).unwrap();
        assert_eq!(bits(&loaded), bits(&earlier));
        assert_eq!(loaded.realms().unwrap(), earlier.realms().unwrap());
        assert_eq!(earlier.save(), save);
    }
}

#[test]
fn threads_change_neither_the_state_nor_the_faults() {
    let model = model(
        "map = { grid = 'globe', resolution = 2, terrain = 'earth_720x360.png' }
         hex = [{ name = 'food', update = 'food + random()' }]
         pop = [{ name = 'size', default = 1, update = 'size * 2 + idavg.size / hextotal.size' },
                { name = 'dominance', update = '1 / plusminus(9)', merge = 'random()' },
                { name = 'capdistance' }, { name = 'seamigrate', default = 6 }]
         start = [{ lat = 9, lon = 39 }]
         [rules]
         migrate_potential = 'otherhex.food * random() / (1 + capdistance)'
         migrate_percentage = '30'
         join = 'chance(40)'
         split = 'chance(2)'",
    );
    let outcome = |threads| {
        let mut globe = Globe::builder(&model).threads(threads).start().unwrap();
        while globe.census().pops < 5000 {
            assert!(globe.turn() < 200, "{}", globe.census());
            globe.step().unwrap();
        }
        let globe = advanced(globe, 2);
        (globe.hash(), globe.faults().iter().map(ToString::to_string).collect::<Vec<_>>())
    };
    let alone = outcome(1);
    assert_eq!(alone.1.len(), 1);
    assert_eq!([outcome(0), outcome(3)], [alone.clone(), alone]);
}

const WALKER: &str = "map = { grid = 'flat', rows = ['####', '....'] }
    hex = [{ name = 'x' }, { name = 'age', initial = '10', update = 'age + 1' }]
    pop = [{ name = 'size', default = 1 }, { name = 'dominance' }, { name = 'luck' }]
    rules = { migrate_potential = 'otherhex.x', migrate_percentage = '100' }
    start = [{ x = 0, y = 0 }]";

#[test]
fn a_model_may_gain_properties_after_a_save() {
    let richer = WALKER
        .replace("hex = [", "hex = [{ name = 'food', initial = 'x * 2' }, ")
        .replace("pop = [", "pop = [{ name = 'capdistance' }, { name = 'gold', default = 5 }, ");
    let globe = Globe::builder(&model(&richer)).load(&run(WALKER, 2).save()).unwrap();
    assert_eq!(globe.hex_column("food").unwrap()[..4], [0.0, 2.0, 4.0, 6.0]);
    assert_eq!(globe.hex_column("age").unwrap()[0], 12.0);
    assert_eq!([pops(&globe, "capdistance"), pops(&globe, "gold")], [[2.0], [5.0]]);
}

#[test]
fn a_save_of_something_else_is_refused() {
    let save = run(WALKER, 2).save();
    let refusal = |text: &str, save: &[u8]| Globe::builder(&model(text)).load(save).unwrap_err();
    for rows in ["'####', '...#'", "'##', '##', '..', '..'", "'####'"] {
        let error = refusal(&WALKER.replace("'####', '....'", rows), &save);
        assert_eq!(error.diagnostics()[0].message(), "this save is not of the model's map");
    }
    let error = refusal(&WALKER.replace(", { name = 'luck' }", ""), &save);
    assert!(error.code() == "save-mismatch" && error.to_string().contains("pop.luck"), "{error}");
    assert_eq!(refusal(WALKER, &save[..save.len() / 2]).code(), "bad-save");
    let game = ordain::World::new(&ordain::Rules::compile("global gold = 1").unwrap(), 0).unwrap();
    assert!(refusal(WALKER, &game.save()).to_string().contains("not of a globe"));
    let later = ordain::Rules::compile("global format: int = 2\nglobal moons = 1").unwrap();
    let error = refusal(WALKER, &ordain::World::new(&later, 0).unwrap().save());
    assert!(error.code() == "bad-save" && error.to_string().contains("format 2"), "{error}");
}

#[test]
fn format_1_stays_readable() {
    let model = model(include_str!("fixtures/format-1.toml"));
    let globe = Globe::builder(&model).load(include_bytes!("fixtures/format-1.save")).unwrap();
    assert_eq!((globe.turn(), globe.seed()), (2, 7));
    let tables = [Sheet::Pop, Sheet::Identity, Sheet::Hex].map(|sheet| table(&globe, sheet));
    assert_eq!(tables.concat(), include_str!("fixtures/format-1.txt").replace('\r', ""));
    // The tables do not show the next ids to be assigned, so check them by running another turn.
    assert_eq!(advanced(globe, 1).hash(), advanced(Globe::new(&model, 7).unwrap(), 3).hash());
}
