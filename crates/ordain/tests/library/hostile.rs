//! Rules that try to exhaust time, memory or the stack. The benchmark runs them too, at the default
//! limits.

/// Returns the name and the rules of each hostile game. Each must exceed a limit when it is loaded,
/// or within its first 60 ticks.
pub fn games() -> Vec<(&'static str, String)> {
    let nested = |open: &str, middle: &str, close: &str, depth| {
        format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
    };
    let doubling = |first: &str, next: fn(usize) -> String, last: &str| {
        format!("{first}\n{}\n{last}", (1..=60).map(next).collect::<Vec<_>>().join("\n"))
    };
    let value = |formula: String| format!("rule r {{ x = {formula} }}");
    let crowd = |count: u32, rule: &str| {
        format!("setup {{ repeat {count} {{ spawn A {{ n = random() }} }} }}\nrule r {{ {rule} }}")
    };
    // The loops are nested because one long `repeat` is charged in advance and refused at once.
    let forever =
        |body: &str| format!("repeat 1e6 {{ repeat 1000 {{ repeat 100 {{ {body} }} }} }}");
    let rule = |body: &str| format!("rule r {{ {} }}", forever(body));
    let games = [
        ("200,000 brackets", value(nested("(", "1", ")", 200_000))),
        ("200,000 lists", value(nested("[", "1", "]", 200_000))),
        ("200,000 minus signs", value(nested("- ", "1", "", 200_000))),
        ("200,000 powers", value(nested("x ^ ", "1", "", 200_000))),
        ("200,000 texts", value(nested("\"{", "1", "}\"", 200_000))),
        ("200,000 blocks", format!("rule r {}", nested("{ if true ", "{}", "}", 200_000))),
        ("empty repeat", "rule r { repeat 1000000000 {} }".into()),
        ("repeat", "rule r { repeat 1000000000 { x += 1 } }".into()),
        ("nested repeats", rule("x += 1")),
        ("repeated log", rule("log \"{x}\"")),
        ("repeated emit", rule("emit e(x)")),
        ("repeated fault", rule("x = 1 / (x - x)")),
        ("repeated aggregate", crowd(3, &forever("A { n = sum(every A, n) / 3 }"))),
        ("repeated sort", crowd(1000, &forever("A order by random() limit 1 { n += 1 }"))),
        ("repeated long pass", crowd(16, &forever(&format!("A {{ if n > 0 {{ {} }} }}", (0..2000).map(|k| format!("n += tick * {k}.5\n")).collect::<String>())))),
        ("spawn flood", rule("spawn A {}")),
        ("doubling spawn flood", crowd(1, "repeat 60 { A { spawn A {} } }")),
        ("doubling each tick", crowd(1, "A { spawn A {} }")),
        ("doubling keys", "kind K { name: key }\nsetup { spawn K { name = \"a\" } }\nrule r { K { spawn K { name = \"{id}-{tick}\" } } }".into()),
        ("doubling tree", "kind T { up: parent T? }\nsetup { spawn T {} }\nrule r { T as t { spawn T { up = t } } }".into()),
        ("spawn and destroy", crowd(1, &forever("spawn A {}; A { destroy }"))),
        ("doubling text", "rule r { repeat 60 { t = t + t } }".into()),
        ("text doubling each tick", "rule r { t = t + t }".into()),
        ("text in every row", format!("kind B {{ s: text }}\n{}", "rule r { repeat 20 { t = t + t }\nrepeat 1e6 { spawn B { s = \"{t}{random()}\" } } }")),
        ("doubling list", format!("rule r {{ let l0 = [x]\n{} }}", doubling("", |n| format!("let l{n} = l{0} + l{0}", n - 1), "x = count(l60)"))),
        ("huge range", value("sum(1..1e15)".into())),
        ("a billion dice", value("1000000000d6".into())),
        ("doubling calls", doubling("fn f0(a: number) = a + x", |n| format!("fn f{n}(a: number) = f{0}(a) + f{0}(a + 1)", n - 1), "rule r { x = f60(1) }")),
        ("doubling effects", doubling("effect e0() { x += 1 }", |n| format!("effect e{n}() {{ e{0}(); e{0}() }}", n - 1), "rule r { e60() }")),
        ("nested drawing sums", crowd(3, &format!("x = {}", nested("sum(every A, random() + ", "1", ")", 100)))),
        ("cubic scopes", crowd(10_000, "A as a { every A as b { every A where n > a.n + b.n { x += 1 } } }")),
        ("quadratic sum", crowd(100_000, "A as a { n = sum(every A, n * a.n) }")),
        ("quadratic slow functions", crowd(100_000, "A as a { n = sum(every A, sin(1e300 * (n + a.n)) % 1e-300) }")),
        ("quadratic remainders", crowd(100_000, "A as a { n = sum(every A, (1e300 * n) % (1e-300 * a.n)) }")),
    ];
    let common = "global x: number\nglobal t: text = \"ab\"\nkind A { n: number }\n";
    games.into_iter().map(|(name, rules)| (name, format!("{common}{rules}"))).collect()
}

/// Loads the rules and runs up to 60 ticks, stopping at the first error.
pub fn run(rules: &str, limits: ordain::Limits) -> Result<(), ordain::Error> {
    let rules = ordain::Rules::builder().source("hostile.ord", rules).limits(limits).build()?;
    let mut world = ordain::World::new(&rules, 0)?;
    (0..60).try_for_each(|_| world.tick())
}
