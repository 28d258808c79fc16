//! Formulas that try to exhaust time, memory or the stack.

use ordain::{Context, Dialect, Limits, Random};

use crate::support::party;

/// Evaluates a formula on a thread with a small stack, and returns its value as JSON or its error
/// code. If evaluating succeeds, explaining must succeed too.
fn outcome(dialect: Dialect, formula: String) -> String {
    let run = move || {
        let context =
            Context::new(dialect).inputs(&party()).limits(Limits::defaults().work(50_000_000));
        let formula = context.compile(&*formula)?;
        let explained =
            formula.explain(party(), &Random::new(0)).map(|explained| explained.to_string());
        let value = formula.eval(party(), &mut Random::new(0))?.value;
        assert!(explained?.len() < 2_000_000);
        Ok(serde_json::to_string(&value).unwrap())
    };
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap();
    thread.join().unwrap().unwrap_or_else(|error: ordain::Error| error.code().into())
}

fn nest(open: &str, core: &str, close: &str, levels: usize) -> String {
    format!("{}{core}{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn deep_nesting_is_refused_and_long_chains_are_not() {
    for dialect in [Dialect::SilverTree, Dialect::Globe] {
        for (open, close) in [("(", ")"), ("-", ""), ("not ", ""), ("abs(", ")")] {
            assert_eq!(outcome(dialect, nest(open, "1", close, 200_000)), "limit");
            assert_eq!(outcome(dialect, nest(open, "1", close, 100)), "1");
        }
        assert_eq!(outcome(dialect, nest("hour + ", "0", "", 20_000)), "120000");
        assert_eq!(outcome(dialect, nest("1 + ", "0", "", 20_000)), "20000");
        assert_eq!(outcome(dialect, nest("hour and ", "1", "", 20_000)), "1");
    }
}

#[test]
fn what_doubles_is_stopped() {
    let hostile = [
        "1000000000d6".into(),
        nest("[", "", "]", 200_000),
        nest("[", "", "]", 100),
        nest("", "1", " where a = 1", 200_000),
        nest("", "pc", ".self", 20_000),
        nest("", "a", " where a = a + a", 60),
        nest("", "[1]", "[0]", 20_000),
        nest("pc[", "0", "]", 20_000),
        format!("if({}1)", "hour, 1, ".repeat(20_000)),
        format!("switch(hour, {}1)", "0, 1, ".repeat(20_000)),
        "range(2147483647)".into(),
        nest("pc.(", "1", ")", 60),
        nest("map(", "[1]", ", [1, self, self])", 60),
        nest("map(", "['ab']", ", '{self}{self}')", 60),
        nest("map(", "[1]", ", set(a, [self, self]))", 60),
        nest("size(map([1,2,3,4,5,6,7,8], ", "1", "))", 30),
    ];
    for formula in hostile {
        let start = formula[..formula.len().min(60)].to_owned();
        assert_eq!(outcome(Dialect::SilverTree, formula), "limit", "{start}");
    }
    assert_eq!(
        outcome(Dialect::SilverTree, nest("", "a", " where a = a + a", 12) + " where a = 1"),
        "4096"
    );
}
