//! Rules within the limits must run on a fibre with a 64 KB stack. A stack overflow aborts the test
//! program.
#![cfg(all(target_arch = "x86_64", unix))]

use corosensei::stack::DefaultStack;
use ordain::{Context, Dialect, Evaluator, Limits, Random, Rules, Source, Value, World};

use crate::hostile;

fn on_fibre<T>(work: impl FnOnce() -> T) -> T {
    // Leave 8 of the 64 KB for the host's own stack frames.
    corosensei::on_stack(DefaultStack::new(56 << 10).unwrap(), work)
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

fn chain(depth: usize, link: impl Fn(usize, usize) -> String) -> String {
    (0..depth).map(|at| link(at, at + 1) + "\n").collect()
}

const COMMON: &str = r#"
    global x: number
    kind A { n: number; me: A }
    kind B { n: number }
    setup { spawn B; repeat 40 { spawn A }; A { me = it } }
"#;

/// Nesting depths to test. Some are below the depth at which the evaluators start to check how much
/// stack is left.
const DEPTHS: [usize; 7] = [4, 7, 10, 15, 30, 120, 300];

fn formulas(depth: usize) -> [String; 7] {
    [
        nested("abs(x + ", "x", ")", depth),
        nested("if(x > 1, 0, ", "x", ")", depth),
        nested("length(\"{", "x", "}\")", depth),
        nested("sum(every B, ", "random()", ")", depth),
        nested("sum(every B where n >= ", "x", ", 0)", depth),
        nested("sum(map([x], it + ", "x", "))", depth),
        nested("count(every B order by ", "x", " limit 1)", depth),
    ]
}

fn games(depth: usize) -> Vec<String> {
    let functions = chain(depth, |a, b| format!("fn f{a}(a: number) = sum(every B, f{b}(a))"));
    let effects = chain(depth, |a, b| format!("effect e{a}() {{ every B {{ e{b}() }} }}"));
    let stats = chain(depth, |a, b| format!("stat s{a}: number\nd{a} = s{a} + d{b}"));
    let owners = chain(depth.min(60), |a, b| format!("kind K{b} {{ up: parent K{a} }}"));
    let spawns = chain(depth.min(60), |a, b| format!("K{a} {{ spawn K{b} }}"));
    let mut games = vec![
        format!("rule r {{ A {{ {} }} }}", nested("me { ", "n += 1", "}", depth)),
        format!("rule r {{ A {{ {} }} }}", nested("if n < 9 { ", "n += 1", "}", depth)),
        format!("rule r {{ A one by one {{ {} }} }}", nested("repeat 1 { ", "n += 1", "}", depth)),
        format!("{functions}fn f{depth}(a: number) = a + x\nrule r {{ A {{ n = f0(n) }} }}"),
        format!("{effects}effect e{depth}() {{ x += 1 }}\nrule r {{ A {{ e0() }} }}"),
        format!("kind S {{ {stats}d{depth} = x }}\nrule r {{ spawn S; x = sum(S, d0) }}"),
        format!("on A.n changed where n < {depth} {{ n += 1 }}\nrule r {{ A {{ n = 1 }} }}"),
        format!("kind K0 {{}}\n{owners}rule r {{ spawn K0\n{spawns}K0 {{ destroy }} }}"),
    ];
    games.extend(formulas(depth).map(|value| format!("rule r {{ A {{ n = {value} }} }}")));
    games
}

fn compile(text: &str) -> Rules {
    let limits = Limits::defaults().nesting(1000).reactions(1000);
    Rules::builder().source("a.ord", format!("{COMMON}{text}")).limits(limits).build().unwrap()
}

#[test]
fn deep_rules_compile_run_and_drop() {
    for game in DEPTHS.into_iter().flat_map(games) {
        for evaluator in [Evaluator::Batch, Evaluator::Portable, Evaluator::Row] {
            on_fibre(|| {
                let rules = compile(&game);
                let mut world = World::builder(&rules).evaluator(evaluator).start().unwrap();
                world.tick().unwrap();
                world.reload(&rules, false).unwrap();
                world.preview(World::tick).unwrap();
                drop(rules);
            });
        }
    }
}

#[test]
fn deep_queries_and_scripts_run_and_are_explained() {
    let rules = compile("");
    for text in DEPTHS.into_iter().flat_map(formulas) {
        on_fibre(|| {
            let mut world = World::new(&rules, 0).unwrap();
            let query = rules.query(&format!("sum(A, n + {text})")).unwrap();
            world.eval(&query, &[]).unwrap();
            let explanation = world.explain(&query, &[]).unwrap();
            assert!(explanation.clone().to_string().starts_with("sum(A"));
            #[cfg(feature = "serde")]
            assert!(serde_json::to_string(&explanation).unwrap().contains("parts"));
            let script = Source::new("script", format!("A {{ n = {text} }}"));
            world.apply(&rules.script(&script).unwrap()).unwrap();
        });
    }
}

#[test]
fn deep_formulas_of_every_dialect() {
    for dialect in [Dialect::Ordain, Dialect::SilverTree, Dialect::Globe] {
        for depth in DEPTHS {
            on_fibre(|| {
                let limits = Limits::defaults().nesting(1000);
                let context = Context::new(dialect).number("x").limits(limits);
                let formula =
                    context.compile(&*nested("max(1, 1 / x + ", "x", ")", depth)).unwrap();
                formula.call(&[1.0]).unwrap();
                formula.call(&[0.0]).unwrap_err();
                formula.call_each(&[&[2.0; 100]], &mut [0.0; 100]).unwrap();
                formula.explain(&[3.0], &Random::new(0)).unwrap().to_string()
            });
        }
    }
}

#[test]
fn deep_values_messages_and_host_calls() {
    on_fibre(|| {
        let list = (0..31).fold(Value::from(1), |inner, _| Value::List(vec![inner]));
        let formula =
            Context::new(Dialect::SilverTree).input("x", &list).compile("[x, x]").unwrap();
        let inputs = Value::List(vec![list]);
        formula.eval(&inputs, &mut Random::new(0)).unwrap();
        formula.explain(&inputs, &Random::new(0)).unwrap();

        let game = "extern fn again(a: A): number\nkind A { n = sum(every A, again(it)) }";
        let builder = Rules::builder().source("a.ord", game).function("again", |call| {
            let entity = call.args()[0].as_entity().unwrap();
            Ok(call.get(entity, call.field::<f64>("A", "n")?)?.into())
        });
        #[cfg(feature = "fluent")]
        let builder = builder.locale("en", format!("deep = {}", nested("{", "1", "}", 99)));
        let rules = builder.build().unwrap();
        let mut world = World::new(&rules, 0).unwrap();
        let entity = world.spawn(rules.kind("A").unwrap()).finish().unwrap();
        world.get(entity, rules.field::<f64>("A", "n").unwrap()).unwrap_err();
        #[cfg(feature = "fluent")]
        assert_eq!(world.translate("deep").unwrap(), "1");
    });
}

#[test]
fn hostile_rules_are_stopped() {
    let limits = Limits::defaults().work(2_000_000).memory(4 << 20).value_size(100_000);
    for (name, rules) in hostile::games() {
        let error = on_fibre(|| hostile::run(&rules, limits).expect_err(name).to_string());
        assert!(error.contains("limit"), "{name}: {error}");
    }
}
