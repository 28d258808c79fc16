//! Single calls, slices, the row evaluator and explanations give the same bits and the same faults.

use ordain::{Context, Dialect, Random, Value};

fn pick<'a>(random: &mut Random, choices: &[&'a str]) -> &'a str {
    choices[random.below(choices.len())]
}

/// Expands the template `form` into a random formula. `N` is a number and `C` a condition.
fn fill(random: &mut Random, dialect: Dialect, form: &str, depth: u32) -> String {
    const SHARED: [&str; 17] = [
        "(N + N)",
        "(N - N)",
        "(N * N)",
        "(N / N)",
        "(N % N)",
        "(N ^ N)",
        "(-N)",
        "(N + N - N)",
        "(N * N + N)",
        "(N / N * N)",
        "min(N, N)",
        "max(N, N, N)",
        "abs(N)",
        "if(C, N, N)",
        "2d6",
        "(a / 4 + 1)",
        "(2 - b * 3)",
    ];
    let own: &[&str] = match dialect {
        Dialect::SilverTree => &[
            "(C)",
            "(w + w where w = N)",
            "sum([N, N])",
            "[N, N].(N)",
            "transition(N, 0, N, 9, N)",
            "loc(N, 1).x",
            "(if(C, N) + 0)",
            "if(C, N, C, N, N)",
            "switch(N, N, N, 1, N, N)",
            "(switch(N, 0, N) + 0)",
            "[N, N, N][N]",
            "(N in [N, 1, N])",
            "sum(map(range(N % 5), 'a', a * N))",
            "size(filter([N, N], 'b', C))",
            "(find([N, N], 'c', C) + 0)",
            "choose([N, N], 'a', N)",
            "(N # and # - N)",
        ],
        Dialect::Globe => &[
            "(C)",
            "range(N, N, N)",
            "plusminus(N)",
            "root(N, N)",
            "chance(N)",
            "(N * 1e300)",
            "(N * 1e-320)",
        ],
        _ => &[
            "sqrt(N)",
            "sum([N, N], it * a)",
            "if(N in N..N, 1, 0.1)",
            "random(N, N)",
            "(N * 1e300)",
            "(N * 1e-320)",
        ],
    };
    let part = |c| match (c, depth) {
        ('N', 0) => pick(random, &["a", "b", "c", "0", "1", "2", "4", "7", "100000"]).into(),
        ('N', _) => {
            let forms = [&SHARED[..], &SHARED, own, &["a", "b", "3"]][random.below(4)];
            let form = pick(random, forms);
            fill(random, dialect, form, depth - 1)
        }
        ('C', _) => {
            let forms = ["N < N", "N >= N", "N != N", "(not C)", "(C and C)", "(C or C)"];
            let form = pick(random, &forms[..if depth == 0 { 3 } else { 6 }]);
            fill(random, dialect, form, depth.saturating_sub(1))
        }
        _ => c.to_string(),
    };
    form.chars().map(part).collect()
}

#[test]
fn every_way_of_evaluating_agrees() {
    const ROWS: usize = 40;
    let cases = std::env::var("ORDAIN_CASES").map_or(300, |cases| cases.parse().unwrap());
    let (mut values, mut faults) = (0, 0);
    for (seed, dialect) in (0..cases).flat_map(|seed| {
        [Dialect::Ordain, Dialect::SilverTree, Dialect::Globe].map(|it| (seed, it))
    }) {
        let mut random = Random::new(seed);
        let text = fill(&mut random, dialect, "N", 4);
        let formula =
            Context::new(dialect).number("a").number("b").number("c").compile(&*text).unwrap();
        let step = if dialect == Dialect::SilverTree { 1.0 } else { 0.1 };
        let columns =
            [(); 3].map(|()| [(); ROWS].map(|()| (random.below(21) as f64 - 10.0) * step));
        let (salts, mut results) =
            (std::array::from_fn::<_, ROWS, _>(|row| row as u64 * 7), [f64::NAN; ROWS]);
        let faulted = formula
            .roll_each(&columns.each_ref().map(|column| &column[..]), &random, &salts, &mut results)
            .unwrap();
        for row in 0..ROWS {
            let (inputs, own) = (columns.map(|column| column[row]), random.fork(salts[row]));
            let defined = formula.eval(&inputs, &mut own.clone()).map(|outcome| outcome.value);
            let explained = formula.explain(&inputs, &own).unwrap();
            let about = format!("{dialect:?}: {text} with {inputs:?}");
            let bits = |value: &Value| value.as_number().unwrap().to_bits();
            let wanted = defined.as_ref().ok().map(bits);
            assert_eq!(
                formula.roll(&inputs, &mut own.clone()).ok().map(f64::to_bits),
                wanted,
                "{about}"
            );
            assert_eq!(
                (!faulted.rows().contains(&row)).then(|| results[row].to_bits()),
                wanted,
                "{about}"
            );
            assert_eq!(explained.value().map(bits), wanted, "{about}");
            let fault = defined.err().map(|error| error.to_string());
            assert_eq!(explained.fault().map(ToString::to_string), fault, "{about}");
            if faulted.rows().first() == Some(&row) {
                assert_eq!(faulted.first().map(ToString::to_string), fault, "{about}");
            }
            *if fault.is_some() { &mut faults } else { &mut values } += 1;
        }
    }
    assert!(values > faults && faults > values / 20, "{values} values and {faults} faults");
}

#[test]
fn slices_of_any_length_are_filled() {
    let formula = ordain::Formula::compile("a / b", &["a", "b"]).unwrap();
    let (a, b): (Vec<_>, Vec<_>) =
        (0..10_001).map(|row| (f64::from(row), f64::from(row % 5000))).unzip();
    for rows in [0, 1, 17, 4096, 10_001] {
        let mut results = vec![-1.0; rows];
        let faults = formula.call_each(&[&a[..rows], &b[..rows]], &mut results).unwrap();
        assert!(
            (0..rows).all(|row| results[row] == if b[row] == 0.0 { -1.0 } else { a[row] / b[row] })
        );
        assert_eq!(faults.rows(), (0..rows).step_by(5000).collect::<Vec<_>>());
    }
}

#[test]
fn a_dialects_function_keeps_its_own_meaning_over_slices() {
    let inputs = [-3.0, f64::from(i32::MIN)].repeat(50);
    for (dialect, faults) in [(Dialect::Ordain, 0), (Dialect::SilverTree, 50)] {
        let formula = Context::new(dialect).number("a").compile("abs(a)").unwrap();
        let mut results = [0.0; 100];
        let faulted = formula.call_each(&[&inputs], &mut results).unwrap();
        assert_eq!((results[0], faulted.rows().len()), (3.0, faults));
    }
}
