//! Tests of `schema --report`.

use crate::sandbox::{Sandbox, example, json_lines};

const RULES: &str = r#"
enum Good { grain, iron }
content Law { cost: int = 5; needs: set Law; toll: int by Good }
# Counts <b>heads</b>,
# by `size`.
Law "Census </a>" { cost = 500 }
Law "Levy" { needs = ["Census </a>"]; toll = [0, 3] }
kind Nation { name: key; held laws: set Law; most: int }
# A place to live.
kind Town { nation: parent Nation; size: int = 2 in 1..nation.most # in thousands
}
action enact(law: Law) on Nation { title "Enact {law}"; laws += law }
event riot on Town { option calm {}; option crush { size -= 1 } }
"#;

fn between<'a>(page: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    page.split(open).skip(1).map(|rest| rest.split_once(close).unwrap().0).collect()
}

/// Returns the words of a page, with `|` after each cell.
fn words(page: &str) -> String {
    let main = between(page, "<main>", "</main>")[0].replace("</td>", "|").replace("</th>", "|");
    between(&format!(">{main}<"), ">", "<").concat()
}

#[test]
fn the_page_gives_comments_ranges_items_actions_and_events() {
    let game = Sandbox::game(RULES);
    assert_eq!(game.out("schema g --report r.html"), "");
    let words = words(&game.read("r.html"));
    for expected in [
        "TownA place to live.Events: riot.",
        "size|int|1..nation.most|2|in thousands|",
        "Used by Town.nation.Actions: enact.",
        "laws|held set Law|",
        "Census &lt;/a&gt;|500|||Counts &lt;b&gt;heads&lt;/b&gt;, by size.|",
        "Levy|5|Census &lt;/a&gt;|iron: 3||",
        "On Nation. Takes law: Law. Title: &quot;Enact {law}&quot;.",
        "On Town.Options: calm, crush.",
    ] {
        assert!(words.contains(expected), "{expected} is not in {words}");
    }
    assert!(!words.contains("Globals"));
}

#[test]
fn each_link_leads_to_one_place() {
    let game = Sandbox::game(RULES);
    for folder in ["g".into(), example("frontier"), example("realm")] {
        game.out(&format!("schema {folder} --report r.html"));
        let page = game.read("r.html");
        let (ids, links) = (between(&page, " id=\"", "\""), between(&page, "href=\"#", "\""));
        assert!(links.len() > 20);
        for link in links {
            assert_eq!(ids.iter().filter(|id| **id == link).count(), 1, "{link}");
        }
    }
}

#[test]
fn what_a_mod_adds_is_marked() {
    let game = Sandbox::game(RULES)
        .with("m/ordain.toml", "name = 'walls'\nversion = '1.0.0'")
        .with("m/walls.ord", "extend kind Town { wall: int }\nkind Tower {}");
    let json = game.out("schema g --mod m --report r.html --json");
    assert_eq!(json_lines(&json)[0]["packages"][1]["name"], "walls");
    let words = words(&game.read("r.html"));
    assert!(
        words.contains("wall|int|||walls||") && words.contains("TowerAdded by walls."),
        "{words}"
    );
}

#[test]
fn the_page_cannot_replace_the_rules() {
    let game = Sandbox::game(RULES);
    let before = game.read("g/ordain.toml");
    game.run("schema g --report g/ordain.toml").exits(1);
    assert_eq!(game.read("g/ordain.toml"), before);
}
