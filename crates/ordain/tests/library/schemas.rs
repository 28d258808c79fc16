//! The schema and the digest of a game.

use ordain::{Limits, Mod, Rules, RulesBuilder};
use serde_json::json;

const GAME: &str = r#"
# What is traded.
enum Good { grain, iron } # In tons.
const RATE = 1 + 1
content Work { cost: int; fn fits(town: Town) = town.size > 1 }
# It holds water.
Work "Well" { cost = 3 }
kind Tile { q: int; r: int; key(q, r) }
kind Town {
  # How many live here.
  # allow(unused)
  size: int = 1 in 0..room
  price: decimal(2) by Good = [1, 2.5]
  held works: set Work = ["Well"]
  stat fame: number # Out of ten.
  room = 10 * RATE
}
modifier taxed(rate: number) on Town { fame -= rate }
effect grow(town: Town) { town.size += 1 }
# Builds it at once.
action build(work: Work, haste: number) on Town { title "Build {work}"; works += work }
event flood(depth: number) on Town { let loss = depth; option flee { size -= loss } }
"#;

#[test]
fn the_schema_describes_each_declaration_with_its_comment_and_package() {
    let walls =
        Mod::new("walls", "1.0").source("w.ord", "extend kind Town {\n  wall: bool # Of stone.\n}");
    let rules = Rules::builder().source("a.ord", GAME).with_mod(walls).build().unwrap();
    let schema = serde_json::to_value(rules.schema()).unwrap();
    let expected = [
        ("/enums/0/comment", json!("What is traded.\nIn tons.")),
        ("/enums/0/members/1/name", json!("iron")),
        ("/constants/0/value", json!(2)),
        ("/kinds/0/items/0/comment", json!("It holds water.")),
        ("/kinds/0/functions/0/parameters/0/type/of", json!("Town")),
        ("/kinds/1/grid", json!({"x": "q", "y": "r"})),
        ("/kinds/2/grid", json!(null)),
        ("/kinds/2/fields/0/comment", json!("How many live here.")),
        ("/kinds/2/fields/0/min", json!(0)),
        ("/kinds/2/fields/0/max", json!("room")),
        ("/kinds/2/fields/1/type/name", json!("decimal(2)")),
        ("/kinds/2/fields/1/columns", json!(["price.grain", "price.iron"])),
        ("/kinds/2/fields/1/default", json!([1, 2.5])),
        ("/kinds/2/fields/1/max", json!(null)),
        ("/kinds/2/fields/2/type/name", json!("set Work")),
        ("/kinds/2/fields/2/default", json!(["Well"])),
        ("/kinds/2/fields/3/role", json!("stat")),
        ("/kinds/2/fields/3/comment", json!("Out of ten.")),
        ("/kinds/2/fields/4/package", json!("walls")),
        ("/kinds/2/fields/5/role", json!("derived")),
        ("/modifiers/0/parameters/0/name", json!("rate")),
        ("/effects/0/name", json!("grow")),
        ("/actions/0/comment", json!("Builds it at once.")),
        ("/actions/0/title", json!("\"Build {work}\"")),
        ("/actions/0/parameters/0/is_listed", json!(true)),
        ("/actions/0/parameters/1/is_listed", json!(false)),
        ("/events/0/options", json!(["flee"])),
    ];
    for (path, value) in expected {
        assert_eq!(schema.pointer(path), Some(&value), "{path}");
    }
    assert_eq!(schema["events"][0]["parameters"].as_array().unwrap().len(), 1);
}

fn game(rules: &str, towns: &str, works: &str) -> RulesBuilder {
    Rules::builder().source("a.ord", rules).data("Town", towns).data("Work", works)
}

#[test]
fn the_digest_changes_with_what_is_played_and_with_nothing_else() {
    let rules = "const N = 2; kind Town { name: key; size: int }; content Work { cost: int }
        fn f(a: number) { let b = a\n -1 }\n rule r { Town { size += f(N) } }";
    let (towns, works) = ("name,size\nA,1\n", "name,cost\nWell,3\n");
    let digest = |builder: RulesBuilder| builder.build().unwrap().digest().to_string();
    let usual = digest(game(rules, towns, works));
    // Peers on any platform must agree on this.
    assert_eq!(usual, "95f0eb08729532d06e1189aba4e00907");

    let (head, tail) = rules.split_once("rule").unwrap();
    let same = [
        game(&format!("\u{feff}# Hi.\r\n{}", rules.replace("; ", " # x\r\n")), towns, works),
        game(head, towns, works).source("b.ord", format!("rule{tail}")),
        game(rules, "size;name\r\n1.0;\"A\"", works).locale("fr", "greeting = Salut"),
        game(&rules.replace("N = 2", "N = 5"), towns, works).constant("N", 2),
    ];
    same.into_iter().for_each(|builder| assert_eq!(digest(builder), usual));
    let other = [
        game(&rules.replace("+=", "-="), towns, works),
        game(rules, "name,size\nA,2\n", works),
        game(rules, towns, "name,cost\nWell,4\n"),
        game(rules, towns, works).constant("N", 3),
        game(rules, towns, works).limits(Limits::default().work(1 << 20)),
        game(rules, towns, works).with_mod(Mod::new("cheat", "1").source("c.ord", "disable r")),
    ];
    other.into_iter().for_each(|builder| assert_ne!(digest(builder), usual));
}

#[test]
fn the_digests_of_packages_tell_which_one_differs() {
    let digests = |cost: &str| {
        let cheap = Mod::new("cheap", "1").data("Work", format!("name,cost\nWell,{cost}"));
        let rules = "kind Town { name: key }; content Work { cost: int }";
        let rules = game(rules, "name\nA", "name,cost\nWell,3").with_mod(cheap).build().unwrap();
        Vec::from_iter(rules.package_digests().map(|(_, digest)| digest))
    };
    let (fair, unfair) = (digests("2"), digests("0"));
    assert!(fair[0] == unfair[0] && fair[1] != unfair[1]);
}
