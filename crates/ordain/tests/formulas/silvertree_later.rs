//! The forms that Silver Tree's descendants added.

use ordain::{Context, Dialect::SilverTree, Random};

use crate::support::{self, eval, json, party};

#[track_caller]
fn check(lines: &str) {
    support::check(SilverTree, &party(), lines);
}

#[test]
fn a_named_element_hides_no_other_name() {
    check(
        "filter([1, 2, 3, 4], 'n', n > 2) => [3,4]
         map(pc.members, 'm', m.strength - strength) => [-3,1,1]
         find(pc.members, 'm', m.strength > strength).name => \"Bo\"
         choose(pc.members, 'm', -m.strength).name => \"Ann\"
         map([1, 2], 'a', map([10, 20], 'b', a + b)) => [[11,21],[12,22]]
         map([1, 2], 'n', map([n * 5], 'n', n)) => [[5],[10]]
         map([1, 2], map([10], 'n', n + self)) => [[11],[12]]
         map([1, 2], 'strength', strength + k) where k = strength => [16,17]
         [find([], 'n', 1), choose([], 'n', 1)] => [null,0]
         map([1], 'item', itme) => [0] ?? 18: unknown name `itme` reads as 0 (did you mean `item`?)
         map(pc.members, 'm', m.nmae) => [0,0,0] ?? 24: unknown name `nmae` reads as 0 (did you mean `name`?)
         map([1], m, m) !! 10: expected a name for the element, in quotes (write `'m'`)
         map([1], 'a b', 1) !! 10: expected a name for the element
         map([1], 'and', 1) !! 10: expected a name for the element
         sort([1], 'n', 1) !! 1: `sort` cannot take 3 arguments",
    );
}

#[test]
fn if_and_switch_run_only_what_they_need() {
    check(
        "[if(1, 2), if(0, 2)] => [2,null]
         [if(0, 1/0, 1, 2, 1/0, 3), if(0, 1, 0, 2), if(0, 1, '', 2, 3)] => [2,null,3]
         switch(strength, 14, 1/0, 15, 'hit', 1/0, 0, 1/0) => \"hit\"
         [switch(1, 2, 3), switch(1, 2, 3, 4), switch([1], 1, 2, [1], 3)] => [null,4,3]
         [switch(null(), 0, 1, 2), switch(2 > 1, 1, 5, 6)] => [2,5]
         if(1) !! 1: `if` cannot take 1 argument
         switch(1, 2) !! 1: `switch` cannot take 2 arguments",
    );
    let cases: String = (0..200).map(|key| format!("{key}, {}, ", key * 2)).collect();
    check(&format!("switch(strength * 13, {cases}0) => 390"));
}

#[test]
fn switch_rolls_its_subject_once() {
    let formula = Context::new(SilverTree).compile("switch(1d2, 1, 1, 2, 1, 0)").unwrap();
    let mut random = Random::new(0);
    assert!((0..100).all(|_| formula.roll(&[], &mut random).unwrap() == 1.0));
}

#[test]
fn lists_are_indexed_searched_and_counted_out() {
    check(
        "[[1, 2], [3, 4]][1][0] => 3
         pc.members[strength - 14].name => \"Bo\"
         -[4, 5][1] ^ 2 => -25
         [[4, 5][i where i = 1, j = 0], 6] => [5,6]
         1 + [4, 5][2] !! 5:
         [4, 5][-1] !! 1:
         strength[0] !! 1: expected a list, found an integer
         [4][0, 1] !! 6: expected an operator or `]`, found `,`
         [1 + 1 in [2] + [3], 'a' in ['b'], [1] in [[1]], null() in [0], pc in pc] => [1,0,1,0,1]
         not 1 in [2] => 1
         1 in [1] and 2 in [3] => 0
         1 in 1 !! 1: expected a list, found an integer
         1 not in [1] !! 3: expected an operator, found `not` (write `(not x in list)`)
         [range(3), range(0), range(-2), range(null())] => [[0,1,2],[],[],[]]",
    );
}

#[test]
fn comments_stand_wherever_a_space_may() {
    check(
        "# it's (one # 1 ## + #a##b# abs # c # (2) # end # => 3
         'a # b # {1 # c #}' => \"a # b # 1\"
         1 # open !! 3: expected an operator, found `#` (a comment ends with a second `#`)
         # nothing # !! 12: expected a value",
    );
    assert_eq!(eval(SilverTree, "1 # two\nlines # + 1", &party()).unwrap().value, json("2"));
}

/// The values are those that these formulas had before the later forms were added.
#[test]
fn formulas_that_use_the_new_words_and_signs_keep_their_values() {
    let inputs = r#"{"in": 4, "range": 5, "switch": 6, "inn": 1, "bow": {"range": 7, "in": 8}}"#;
    support::check(
        SilverTree,
        &json(inputs),
        "in + range * switch - inn => 33
         [bow.range, bow.in, in d 1] => [7,8,4]
         in where in = range => 5
         map([bow], range + in) => [15]
         not in => 0
         not [] => 1
         set(in, 2).value => 2
         '#1 and #2' => \"#1 and #2\"
         ['#', in, '#'] => [\"#\",4,\"#\"]
         'a[{in}] in b' => \"a[4] in b\"
         filter([1, 2], 'n') => [1,2]
         map([1, 2], 'n') => [\"n\",\"n\"]
         if(0, 1, [2]).0 => 2",
    );
}
