use std::cell::{Cell, RefCell};

use ordain::{Context, Dialect, Input, Object, Random, Value};

use crate::support::{brief, json};

/// A host object that records the name of every field that is read from it.
struct Hero<'a> {
    strength: i32,
    friend: Cell<Option<&'a Hero<'a>>>,
    asked: RefCell<Vec<String>>,
}

impl Object for Hero<'_> {
    fn get(&self, name: &str) -> Option<Input<'_>> {
        self.asked.borrow_mut().push(name.into());
        match name {
            "strength" => Some(self.strength.into()),
            "friends" => Some(self.friend.get().into_iter().collect()),
            "home" => Some(Input::loc(self.strength, 0)),
            _ => None,
        }
    }

    fn names(&self) -> Vec<&str> {
        vec!["strength", "friends"]
    }
}

/// Evaluates a formula for the first of two heroes who are each other's friend. Also returns the
/// fields that were read from each hero.
fn eval(dialect: Dialect, formula: &str) -> (ordain::Outcome, String) {
    let [ann, bo] = &[12, 16].map(|strength| Hero {
        strength,
        friend: Cell::new(None),
        asked: RefCell::default(),
    });
    ann.friend.set(Some(bo));
    bo.friend.set(Some(ann));
    let example = json(
        r#"{"strength": 0, "home": {"x": 0, "y": 0}, "friends": [{"strength": 0, "wealth": 0}]}"#,
    );
    let outcome = Context::new(dialect)
        .inputs(&example)
        .compile(formula)
        .unwrap()
        .eval(ann, &mut Random::new(0))
        .unwrap();
    (outcome, [ann, bo].map(|hero| hero.asked.borrow().join(" ")).join(" / "))
}

#[test]
fn only_what_is_used_is_read() {
    let (outcome, asked) =
        eval(Dialect::SilverTree, "if(strength > 0, friends.0.strength, friends.0.wealth)");
    assert_eq!((outcome.value, &*asked), (16.into(), "strength friends / strength"));
    let (outcome, asked) = eval(Dialect::Ordain, "sum(friends, strength)");
    assert_eq!((outcome.value, &*asked), (16.into(), "friends / strength"));
}

#[test]
fn an_object_is_itself_by_any_path() {
    assert_eq!(
        eval(Dialect::SilverTree, "friends.0 = friends.0.friends.0.friends.0").0.value,
        1.into()
    );
    assert_eq!(eval(Dialect::SilverTree, "friends.0 = friends.0.friends.0").0.value, 0.into());
    assert_eq!(eval(Dialect::SilverTree, "distance(home, friends.0.home)").0.value, 4.into());
}

#[test]
fn an_object_that_holds_itself_still_has_a_value() {
    let wanted: Value = json(r#"{"strength": 16, "friends": [{"strength": 12, "friends": [{}]}]}"#);
    assert_eq!(eval(Dialect::SilverTree, "head(friends)").0.value, wanted);
}

#[test]
fn a_field_that_only_the_example_has_is_warned_of_when_it_is_read() {
    let (outcome, _) = eval(Dialect::SilverTree, "map(friends + friends, wealth)");
    assert_eq!(
        outcome.warnings.iter().map(brief).collect::<Vec<_>>(),
        ["24: unknown name `wealth` reads as 0"]
    );
}
