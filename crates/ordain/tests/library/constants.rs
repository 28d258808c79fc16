//! Constants that the host replaces.

use ordain::{Error, Rules, Value, World};

use crate::support::*;

const RULES: &str = "const RATE = (1 +\n 2) * 3; const TWICE = RATE * 2 # stays\nconst ANY = 0\n\
                     global x = RATE\nrule r { x = 1 / 0 }";

fn with(name: &str, value: impl Into<Value>) -> Result<World, Error> {
    let rules = Rules::builder().source("a.ord", RULES).constant(name, value).build()?;
    World::new(&rules, 0)
}

#[test]
fn what_uses_a_constant_follows_it_and_lines_keep_their_numbers() -> Result<(), Error> {
    let mut world = with("RATE", -4)?;
    assert_eq!(eval(&world, "[RATE ^ 2, TWICE, x]"), vec![16, -8, -4].into());
    world.tick()?;
    assert_eq!(world.faults()[0].diagnostic().line(), Some(5));
    Ok(())
}

#[test]
fn every_value_arrives_unchanged() -> Result<(), Error> {
    let values: [Value; 6] = [
        (0.1 + 0.2).into(),
        1e300.into(),
        5e-324.into(),
        true.into(),
        "a\"; const B = \"{x}\\n\n\t é".into(),
        vec![vec![1, 2], vec![3]].into(),
    ];
    for value in values {
        assert_eq!(eval(&with("ANY", value.clone())?, "ANY"), value);
    }
    Ok(())
}

#[test]
fn a_wrong_name_or_value_is_an_error() {
    fails(with("RTAE", 1), "unknown-name", "did you mean `RATE`?");
    fails(with("RATE", f64::NAN), "type-mismatch", "finite number");
    fails(with("RATE", Value::None), "type-mismatch", "finite number");
    fails(with("RATE", "fast"), "type-mismatch", "RATE * 2");
}
