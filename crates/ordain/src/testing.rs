//! The tests that rules declare.

use ordain_simd::FloatMode;

use crate::rules::unknown;
use crate::{Error, Failure, Fault, Message, Rules, World, WorldBuilder};

/// The result of running a `test` of the rules. Made by [`WorldBuilder::test`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct TestOutcome {
    /// Each `expect` that did not hold, followed by the limit that stopped the test, if one did.
    /// The test has passed if this list is empty.
    pub failures: Vec<Failure>,
    /// The statements that faulted during the test.
    pub faults: Vec<Fault>,
    /// The messages that the test logged and emitted.
    pub messages: Vec<Message>,
}

impl Rules {
    /// Returns the names of the tests, in declaration order.
    pub fn tests(&self) -> impl Iterator<Item = &str> {
        self.0.engine.program.tests.iter().map(|test| test.effect.header.name.as_str())
    }
}

impl WorldBuilder {
    /// Runs a test in a world of its own, which is empty unless the test says `with data`.
    ///
    /// ```
    /// let rules = ordain::Rules::compile(r#"global n: int; rule r { n += 1 }; test "counts" { advance 3; expect n == 4 }"#)?;
    /// let failures = ordain::World::builder(&rules).test("counts")?.failures;
    /// assert_eq!(failures[0].explanation.as_ref().unwrap().to_string(), "✗ n == 4 → false\n└─ n → 3");
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn test(self, name: &str) -> Result<TestOutcome, Error> {
        let _mode = FloatMode::enter();
        let rules = self.rules.clone();
        let (engine, index) = (&rules.0.engine, rules.0.tests.get(name).copied());
        let test = &engine.program.tests
            [index.ok_or_else(|| unknown("unknown-name", "test", name, rules.tests()))?];
        let World { mut state, mut session, .. } =
            if test.with_data { self.start() } else { self.empty() }?;
        let stopped = engine.test(&mut state, &mut session, &test.effect).err();
        session.failures.extend(stopped.map(Failure::from));
        Ok(TestOutcome {
            faults: session.take_faults(),
            messages: session.take_messages(),
            failures: session.failures,
        })
    }
}
