//! Tests the syntax of ability strings, and the diagnostics for mistakes in them.

use ordain::{Random, Source};

use crate::support::{assert_starts, findings, game, ships, table};

#[track_caller]
fn check(abilities: &str, expected: &[&str]) {
    assert_starts(&findings(&table(&[&format!("x,1,1,5,1: {abilities}")])), expected);
}

#[track_caller]
fn same(one: &str, other: &str) {
    let ships = ships(&[]);
    let [one, other] =
        [one, other].map(|text| ships.describe_abilities(&Source::new("a", text)).unwrap().actions);
    assert_eq!(one, other);
}

#[test]
fn the_games_strings_parse_as_written() {
    let ships = game();
    assert_eq!(Vec::from_iter(ships.warnings().iter().map(|it| it.code())), ["dropped-action"]);
    assert_eq!(ships.describe("hammer").unwrap().len(), 4);
    let fragments = ["evolve,nano bomber,1,1,250,", "mod,enemy,2,1,all,+,0,-1,splinters destroys"];
    for text in fragments {
        let description = ships.describe_abilities(&Source::new("a", text)).unwrap();
        assert_eq!((description.actions.len(), description.warnings.len()), (1, 0));
    }
}

#[test]
fn space_case_and_trailing_commas_change_nothing() {
    same(
        " MOD , Enemy ,\n1, This , FIGHTER , + , +0 , -1 , | F,",
        "mod,enemy,1,this,fighter,+,0,-1|f",
    );
    same("Trigger_Hit @ sd, boom ,N,", "trigger_hit@sd,boom,n");
    same("sd,a,np,b,pn", "sd,a,pn,b");
    same("sd,a,n,n", "sd,a,n");
    same("sd,p,b", "sd,,p,b");
    same("sd,a,p,p", "sd,a");
    same("sd,a\r\nb", "sd,a\nb");
}

#[test]
fn a_name_after_jam_is_a_type_only_before_a_message() {
    same("jam,enemy,1,1,fighter", "jam,enemy,1,1,all,fighter");
    same("jam,enemy,1,1,fighter,", "jam,enemy,1,1,all,fighter");
    same("shield,self,1,1,fighter,n", "shield,self,1,1,all,fighter,n");
    same("jam,enemy,1,1", "jam,enemy,1,1,all");
    let typed = ships(&["x,1,0,1,1: jam,enemy,1,1,fighter,caught"]).describe("x").unwrap();
    assert!(typed[0].contains("of type fighter") && typed[0].contains("caught"), "{typed:?}");
    check(
        "jam,enemy,1,1,fighter",
        &["doubtful-message <fighter> `fighter` is read as a message, not as a type"],
    );
    check("jam,enemy,1,1,X", &[]);
    check(
        "jam,enemy,1,1,figter,caught",
        &[
            "bad-ability <caught> expected a flag after the message of `jam`, but found `caught`; did you mean `fighter`?",
        ],
    );
}

#[test]
fn a_bad_field_is_marked_with_what_belongs_there() {
    check(
        "f|mod,enemi,1,this,all,+,0,-1",
        &[
            "bad-ability <enemi> expected the side of `mod`, but found `enemi`; did you mean `enemy`?; \
         the side is `self`, `enemy` or `both`; \
         write `mod,side,count,class,type,+ or *,ap,lp`, then if you like a message and a flag",
        ],
    );
    check("blast,enemy,-1,1,all", &["bad-ability <-1> expected the count of `blast`"]);
    check("blast,enemy,1,5,all", &["bad-ability <5> expected the class of `blast`"]);
    check(
        "blast,enemy,1,1,,boom",
        &["bad-ability <> expected the type of `blast`, but found an empty field"],
    );
    check("mod,self,1,1,all,x,1,1", &["bad-ability <x> expected the operator of `mod`"]);
    check("mod,self,1,1,all,+,0.5,1", &["bad-ability <0.5> expected the ap of `mod`"]);
    check("reconst,self,1,1,all,back", &["bad-ability <back> expected the lp of `reconst`"]);
}

#[test]
fn a_field_that_was_left_out_is_one_error() {
    check("mod,1,this,all,+,0,-1", &["bad-ability <1> `mod` lacks its side before `1`"]);
    check("mod,enemy,this,all,+,0,-1", &["bad-ability <this> `mod` lacks its count"]);
    check("mod,enemy,1,all,+,0,-1", &["bad-ability <+> `mod` lacks its type before `+`"]);
    check("mod,enemy,1,1,all,0,-1,ouch", &["bad-ability <0> `mod` lacks its operator"]);
    check("create,self,1,fighter", &["bad-ability <fighter> `create` lacks its class"]);
    check("mod,enemy,1,1,all,+,0|f", &["bad-ability <> `mod` ends before its lp"]);
}

#[test]
fn all_mistakes_come_in_one_run() {
    check(
        "mod,slef,x,9,all,+,0,0|blsat|trigger_hti@f",
        &[
            "bad-ability <slef>",
            "bad-ability <x>",
            "bad-ability <9>",
            "unknown-action <blsat> unknown action `blsat`; did you mean `blast`?",
            "unknown-trigger <trigger_hti> unknown trigger `trigger_hti`; did you mean `trigger_hit`?",
        ],
    );
}

#[test]
fn actions_and_triggers_are_suggested() {
    check("fight", &["unknown-action <fight> unknown action `fight`; did you mean `f`?"]);
    check(
        "reconstruct,self",
        &["unknown-action <reconstruct> unknown action `reconstruct`; did you mean `reconst`?"],
    );
    check("hit@f", &["unknown-trigger <hit> unknown trigger `hit`; did you mean `trigger_hit`?"]);
    check(
        "trigger_hit,f",
        &["unknown-action <trigger_hit> unknown action `trigger_hit`; join one trigger"],
    );
    check("frob", &["unknown-action <frob> unknown action `frob`; the actions are f, create"]);
    check(
        "trigger_foo@f",
        &["unknown-trigger <trigger_foo> unknown trigger `trigger_foo`; the triggers"],
    );
    check("f||f", &["bad-ability <> expected an action here"]);
    check("trigger_hit@", &["bad-ability <> expected an action here"]);
    check("rogue,140|f", &["dropped-action <rogue>"]);
}

#[test]
fn create_and_evolve_need_a_known_type_and_take_no_all() {
    check(
        "destroy,enemy,1,1,figter",
        &[
            "unknown-ship <figter> there is no ship `figter`, so this matches nothing; did you mean `fighter`?",
        ],
    );
    check(
        "create,self,1,1,figter",
        &["unknown-ship <figter> there is no ship `figter`; did you mean `fighter`?"],
    );
    check("create,self,all,all,all", &["bad-ability <all>"; 3]);
    check("evolve,itself,1,1,all", &["bad-ability <itself>", "bad-ability <all>"]);
    check("evolve,hulk,1,1,1000000001", &["limit <1000000001>"]);
    check(
        "trigger_hit@evolve,hulk,1,1,1",
        &["bad-ability <trigger_hit@evolve> `evolve` cannot be triggered"],
    );
}

#[test]
fn a_comma_in_place_of_a_bar_or_in_a_message_is_explained() {
    check("f,sd", &["doubtful-message <sd> `sd` is read as a message, not as an action"]);
    check(
        "f,blast,enemy,1,1,all",
        &[
            "bad-ability <enemy> expected a flag after the message of `f`, but found `enemy`; if `blast` starts another action",
        ],
    );
    check("sd,farewell, world", &["bad-ability <world> expected a flag"]);
    check("sd,a,n,b", &["bad-ability <b> expected the end of `sd`"]);
}

#[test]
fn a_comma_inside_a_number_does_not_pass_in_silence() {
    check(
        "mod,enemy,1,1,all,*,1,0,5",
        &["doubtful-message <5> `5` is read as a message, not as a number"],
    );
    check("mod,enemy,1,1,all,+,0,-1,100,ouch", &["bad-ability <ouch>"]);
}

#[test]
fn the_place_is_exact_after_quotes_and_line_breaks() {
    let text = table(&["x,1,1,1,1: sd,say \"é\"\nnow|blast,enemy,1,7,all"]);
    let error = ordain_fleet::Catalogue::read(&Source::new("ships.csv", text)).unwrap_err();
    let first = &error.diagnostics()[0];
    assert_eq!((first.line(), first.column()), (Some(5), Some(19)));
}

#[test]
fn no_string_panics() {
    const PIECES: &str = ",;,;,;|;@;{;};\";é;\n; ;mod;jam;evolve;create;f;trigger_hit;self;all;1;-;.;*;+;n;p;hulk;ap";
    let (pieces, mut random): (Vec<_>, _) = (PIECES.split(';').collect(), Random::new(1));
    let starts = ["", "mod,self,", "mod,self,1,1,all,*,", "jam,self,1,1,", "evolve,hulk,"];
    let mut sound = 0;
    for case in 0..5000 {
        let tail: String =
            (0..random.below(9)).map(|_| pieces[random.below(pieces.len())]).collect();
        let text = table(&[&format!("x,1,1,1,1: {}{tail}", starts[case % starts.len()])]);
        match ordain_fleet::Catalogue::read(&Source::new("ships.csv", text)) {
            Ok(ships) => sound += ships.describe("x").unwrap().len(),
            Err(error) => assert!(error.to_string().contains("ships.csv:"), "{error}"),
        }
    }
    assert!(sound > 100);
}
