//! Tests that, with default options, no data is silently lost or changed.

use crate::sandbox::Sandbox;

const TOWNS: &str = "kind T { name: key; cost: int }";

fn with_mod(game: Sandbox, name: &str, rules: &str) -> Sandbox {
    let manifest = format!("name = '{name}'\nversion = '1.0.0'\n[depends]\ng = '1'");
    game.with(&format!("{name}/ordain.toml"), manifest).with(&format!("{name}/r.ord"), rules)
}

/// Returns a game with the rules `after`, beside a save `a.sav` made with the rules `before`.
fn patched(before: &str, after: &str) -> Sandbox {
    let game = Sandbox::game(before);
    game.out("run g --save a.sav");
    game.with("g/rules.ord", after).with("g/ordain.toml", "name = 'g'\nversion = '1.2.0'")
}

#[test]
fn a_waiting_choice_is_not_offered_again() {
    let game = Sandbox::game(
        "kind Land { name: key; done: bool; money: int = 100 }
         setup { spawn Land { name = \"a\" } }
         event reform on Land where not done and money >= 100 mean 1 {
           option enact { done = true; money -= 100 }
         }",
    );
    game.out("run g --claim Land:a --ticks 3 --save a.sav");
    game.run("run g --load a.sav --choose reform.enact --ticks 1 --print 'map(Land, money)'")
        .prints("[0]\n");
}

#[test]
fn both_evaluators_stop_at_the_same_place() {
    let ids: String = (1..=40).map(|id| format!("{id}\n")).collect();
    let game = Sandbox::game(
        "kind Nation { money: number }
         kind Pop { nation: parent Nation; size: int = 1 }
         rule r { Nation { money += sum(Pop, size) } }",
    )
    .with("g/data/Nation.csv", format!("id\n{ids}"))
    .with("g/data/Pop.csv", format!("nation\n{}", ids.repeat(100)));
    let hashes: Vec<_> = (1000..=30_000)
        .step_by(1000)
        .map(|work| {
            let [batch, row] = ["batch", "row"].map(|evaluator| {
                game.run(&format!("run g --hash --limit work={work} --evaluator {evaluator}")).out
            });
            assert_eq!(batch, row, "with {work} steps");
            batch
        })
        .collect();
    assert_ne!(hashes.first(), hashes.last(), "the limit must stop some runs and not others");
}

#[test]
fn the_repl_goes_back_on_a_half_done_tick() {
    let game = Sandbox::game(
        "global a: int = 100
         global b: int
         rule pay { a -= 10 }
         rule spin { repeat 1000000000 { repeat 1000000000 { b += 0 } } }
         rule receive { b += 10 }",
    );
    game.feed("repl g --limit work=100000", ":tick\na + b\n").exits(1).prints("100\n");
}

#[test]
fn a_mod_that_joins_a_save_brings_its_tables_and_its_setup_once() {
    let game = Sandbox::game(TOWNS).with("g/data/T.csv", "name,cost\ngrain,2");
    let game = with_mod(game, "rail", "global laid: int\nsetup { laid += 1 }")
        .with("rail/data/T.csv", "name,cost\nsteel,9");
    game.out("run g --save a.sav");
    for _ in 0..2 {
        game.run("run g --mod rail --load a.sav --save a.sav --print 'map(T, name)' --print laid")
            .prints("[\"grain\",\"steel\"]\n1\n");
    }
}

#[test]
fn renamed_kinds_and_members_keep_their_values() {
    let game = patched(
        "enum Job { farmer, soldier }\nkind Pop { job: Job }\nsetup { spawn Pop { job = \"soldier\" } }",
        "enum Job { farmer, warrior was soldier }\nkind Folk was Pop { job: Job }",
    );
    game.run("run g --load a.sav --print 'map(Folk, job)'").prints("[\"warrior\"]\n");
}

#[test]
fn a_newer_version_migrates_a_save_once() {
    let game = patched(
        "global gold: int = 5",
        "global gold: int = 500\nmigrate \"1.1.0\" { gold *= 100 }",
    );
    for _ in 0..2 {
        game.run("run g --load a.sav --save a.sav --print gold").prints("500\n");
    }
}

#[test]
fn loading_never_changes_a_value_in_silence() {
    let game = patched("global gold: number = 5000.75", "global gold: int in 0..100");
    game.run("run g --load a.sav --strict").exits(1).notes("5000.75 → 100");
}

#[test]
fn unrelated_mods_may_share_the_name_of_a_helper() {
    let rules = |value| format!("fn helper() = {value}\nrule add {{ total += helper() }}");
    let game = with_mod(Sandbox::game("global total: int"), "one", &rules(1));
    with_mod(game, "two", &rules(10)).run("run g --mod one --mod two --print total").prints("11\n");
}

#[test]
fn tables_in_legacy_encodings_are_read_right() {
    // In Windows-1251 the Russian alphabet starts at 0xC0, and Windows-1252 is mostly Latin-1.
    let byte = |c: char| if c >= 'А' { (c as u32 - 'А' as u32 + 0xC0) as u8 } else { c as u8 };
    for names in [&["Москва", "Нижний Новгород", "Екатеринбург"][..], &["São Paulo", "Köln"]]
    {
        let table: Vec<_> = format!("name\n{}", names.join("\n")).chars().map(byte).collect();
        let game = Sandbox::game(TOWNS).with("g/data/T.csv", table);
        game.run("run g --print 'map(T, name)'")
            .prints(&format!("[\"{}\"]\n", names.join("\",\"")));
    }
}

#[test]
fn tables_are_read_as_their_authors_meant() {
    let game = |file: &str, table: &str| Sandbox::game(TOWNS).with(&format!("g/{file}"), table);
    let show = "run g --strict --print 'map(T, \"{name} {cost}\")'";
    for (file, table) in [
        ("data/T.csv", "name,cost,# notes\n# Europe,,\nwolf,1500,check this"),
        ("data/T.csv", "id,cost\nwolf,1500"),
        ("Data/T.csv", "name,cost\nwolf,1500"),
    ] {
        game(file, table).run(show).exits(0).prints("[\"wolf 1500\"]\n");
    }
    for (file, table, words) in [
        ("data/T.csv", "name,cost\na,1.500\nb,12.000", "could be 1.5 or 1500"),
        ("data/T.csv", "name,cost\na,1\n#b,2", "starts with `#b`"),
        ("data/T.csv", "name,cost\na,25%", "`25`"),
        ("data/T.csv.txt", "name\na", "T.csv.txt"),
    ] {
        game(file, table).run(show).exits(1).notes(words);
    }
}
