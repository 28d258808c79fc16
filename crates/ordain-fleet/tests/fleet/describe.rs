//! Tests the English descriptions of abilities.

use std::collections::BTreeMap;

use ordain::Source;

use crate::support::game;

#[track_caller]
fn check(abilities: &str, expected: &str) {
    let description = game().describe_abilities(&Source::new("a", abilities)).unwrap();
    assert_eq!(description.actions.join("\n"), expected);
}

#[test]
fn the_splinters_are_said_to_do_what_they_do() {
    assert_eq!(
        game().describe("nano bomber").unwrap()[1],
        "Modifies the first 2 living ships in class 1 of the enemy fleet: each loses 1100 LP. \
         On success it reports \"splinters destroys N ships\"."
    );
}

#[test]
fn a_named_mod_spares_the_actor_and_itself_has_conditions() {
    check(
        "mod,self,all,this,FIGHTER,*,2,0.5",
        "Modifies every living ship of type fighter in its class of its own fleet, but never itself: \
         each has its AP multiplied by 2 and has its LP multiplied by 0.5 (rounded down).",
    );
    check(
        "trigger_hit@mod,both,{ap},2,itself,+,{lp / 2},0",
        "When it is hit by a shot, it modifies itself, if it is living and in class 2 and {ap} is at least 1: \
         it gains {lp / 2} AP.",
    );
    check("kill,enemy,1,1,ghost", "Destroys no ship, as there is no type ghost.");
}

#[test]
fn only_the_first_evolution_happens() {
    check(
        "evolve,eagle,-3,9,1|evolve,eagle,1,1,2",
        "Evolves after the battle into 1 ship of type eagle with 0 AP and 9 LP, if it survives and was never disabled.\n\
         Evolves after the battle into 2 ships of type eagle with 1 AP and 1 LP, if it survives and was never disabled. \
         This never happens, as only the first evolution counts.",
    );
}

#[test]
fn actions_that_differ_in_any_field_read_differently() {
    let each = |starts: &[String], ends: &str| -> Vec<String> {
        starts
            .iter()
            .flat_map(|start| ends.split(' ').map(move |end| format!("{start}{end}")))
            .collect()
    };
    let words = |text: &str| each(&[String::new()], text);
    let placed = |verbs, counts| each(&each(&words(verbs), ",self ,enemy ,both"), counts);
    let picked = |verbs| {
        each(&each(&placed(verbs, ",1 ,2 ,all ,{ap}"), ",1 ,2 ,all ,this"), ",all ,eagle ,fighter")
    };
    let triggers = words(
        "trigger_jam@ trigger_rec@ trigger_plus@ trigger_multiply@ trigger_blast@ trigger_hit@ trigger_destruction@",
    );
    let actions = [
        each(&picked("blast disable destroy kill jam shield"), ",m"),
        each(&picked("mod"), ",+,1,0 ,+,0,1 ,+,-1,0 ,+,2,-1 ,+,-1,2 ,+,0,0 ,*,2,1 ,*,1,2 ,*,1,0.5"),
        each(&picked("reconst"), ",1 ,2"),
        each(&placed("create", ",1 ,2"), ",1,eagle ,2,eagle ,this,eagle ,1,fighter"),
        placed("shuffle", ",1 ,all ,this"),
        words("evolve,eagle,1,2,3 evolve,eagle,2,1,3 evolve,eagle,1,2,4 evolve,fighter,1,2,3"),
        words("f clone steal sd retreat repair recycle sd,m sd,m,n sd,m,p,o sd,o,p,m"),
        each(&triggers, "f sd"),
    ];
    let (ships, mut seen) = (game(), BTreeMap::new());
    for action in actions.concat() {
        let text = ships.describe_abilities(&Source::new("a", &action)).unwrap().actions.remove(0);
        assert_eq!(seen.insert(text, action.clone()), None, "it reads as {action} does");
    }
    assert!(seen.len() > 2000);
}
