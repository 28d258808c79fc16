//! Times one formula with four inputs, called from the host, in Ordain and in other evaluators.

use std::hint::black_box;

use anyhow::{Result, ensure};
use fasteval::{Compiler, Evaler};
use ordain::Formula;

use super::Section;
use crate::options::Options;
use crate::table::{self, figure, ratio};
use crate::timing;

pub const SECTION: Section = Section { name: "formulas", items: || vec!["call"], run };

const NAMES: [&str; 4] = ["strength", "level", "armor", "bonus"];
const FORMULA: &str = "if(strength > 10, strength, 10) * (1 + level / 4) - min(armor, 20) + bonus";
/// `FORMULA` for fasteval, which has no `if`. Its manual recommends `&&` and `||` instead.
const FOR_FASTEVAL: &str =
    "(strength > 10 && strength || 10) * (1 + level / 4) - min(armor, 20) + bonus";
#[cfg(feature = "rhai")]
const FOR_RHAI: &str = "(if strength > 10.0 { strength } else { 10.0 }) * (1.0 + level / 4.0) - min(armor, 20.0) + bonus";
const ROWS: usize = 1000;

type Inputs = [f64; 4];
/// One implementation of the formula. It writes a result for each row of inputs.
type Rival = Box<dyn FnMut(&[Inputs], &mut [f64]) -> Result<()>>;

fn each(mut call: impl FnMut(&Inputs) -> Result<f64> + 'static) -> Rival {
    Box::new(move |rows, results| {
        for (inputs, result) in rows.iter().zip(results) {
            *result = call(black_box(inputs))?;
        }
        Ok(())
    })
}

fn rust() -> Rival {
    each(|&[strength, level, armor, bonus]| {
        Ok(if strength > 10.0 { strength } else { 10.0 } * (1.0 + level / 4.0) - armor.min(20.0)
            + bonus)
    })
}

fn ordain() -> Result<Rival> {
    let formula = Formula::compile(FORMULA, &NAMES)?;
    Ok(each(move |inputs| Ok(formula.call(inputs)?)))
}

fn ordain_slices(rows: &[Inputs]) -> Result<Rival> {
    let formula = Formula::compile(FORMULA, &NAMES)?;
    let columns = [0, 1, 2, 3].map(|at| rows.iter().map(|row| row[at]).collect::<Vec<_>>());
    Ok(Box::new(move |_, results| {
        Ok(formula.call_each(&columns.each_ref().map(Vec::as_slice), results).map(drop)?)
    }))
}

fn compiled(slab: &mut fasteval::Slab) -> Result<fasteval::Instruction> {
    Ok(fasteval::Parser::new()
        .parse(FOR_FASTEVAL, &mut slab.ps)?
        .from(&slab.ps)
        .compile(&slab.ps, &mut slab.cs))
}

fn fasteval() -> Result<Rival> {
    let mut slab = fasteval::Slab::new();
    let code = compiled(&mut slab)?;
    Ok(each(move |inputs| {
        let mut names = |name: &str, _: Vec<f64>| match name {
            "strength" => Some(inputs[0]),
            "level" => Some(inputs[1]),
            "armor" => Some(inputs[2]),
            "bonus" => Some(inputs[3]),
            _ => None,
        };
        Ok(code.eval(&slab, &mut names)?)
    }))
}

/// Uses fasteval's fastest mode, in which the compiled expression holds pointers to the inputs.
#[expect(unsafe_code)]
fn fasteval_by_pointer() -> Result<Rival> {
    let (mut slab, places) =
        (fasteval::Slab::new(), Box::leak(Box::new([const { std::cell::Cell::new(0.0) }; 4])));
    for (name, place) in NAMES.iter().zip(&*places) {
        // SAFETY: the cell is leaked, so it is never freed, and it is not written during
        // evaluation.
        unsafe { slab.ps.add_unsafe_var(name.to_string(), &*place.as_ptr()) };
    }
    let code = compiled(&mut slab)?;
    Ok(each(move |inputs| {
        places.iter().zip(inputs).for_each(|(place, input)| place.set(*input));
        Ok(black_box(&code).eval(&slab, &mut fasteval::EmptyNamespace)?)
    }))
}

#[cfg(feature = "luajit")]
fn luajit() -> Result<Rival> {
    const FUNCTION: &str = "local min = math.min
        return function(strength, level, armor, bonus)
          return (strength > 10 and strength or 10) * (1 + level / 4) - min(armor, 20) + bonus
        end";
    let lua = mlua::Lua::new();
    let function: mlua::Function = lua.load(FUNCTION).eval()?;
    Ok(each(move |&[strength, level, armor, bonus]| {
        // Capture the Lua state, because `function` stops working once the state is dropped.
        let _ = &lua;
        Ok(function.call((strength, level, armor, bonus))?)
    }))
}

#[cfg(feature = "rhai")]
fn rhai() -> Result<Rival> {
    let (engine, mut scope) = (rhai::Engine::new(), rhai::Scope::new());
    let code = engine.compile_expression(FOR_RHAI)?;
    for name in NAMES {
        scope.push(name, 0.0);
    }
    Ok(each(move |inputs| {
        for (name, input) in NAMES.iter().zip(inputs) {
            scope.set_value(*name, *input);
        }
        engine.eval_ast_with_scope(&mut scope, &code).map_err(|error| anyhow::anyhow!("{error}"))
    }))
}

fn run(_: &[&str], options: &Options) -> Result<bool> {
    let mut random = fastrand::Rng::with_seed(1);
    let rows: Vec<Inputs> =
        (0..ROWS).map(|_| [20, 30, 40, 5].map(|most| f64::from(random.u32(1..=most)))).collect();
    let mut rivals = vec![
        ("Ordain", ordain()?),
        ("Ordain, over slices", ordain_slices(&rows)?),
        ("Rust", rust()),
        ("fasteval", fasteval()?),
        ("fasteval, unsafe variables", fasteval_by_pointer()?),
        #[cfg(feature = "luajit")]
        ("LuaJIT", luajit()?),
        #[cfg(feature = "rhai")]
        ("Rhai", rhai()?),
    ];
    let (mut wanted, mut found) = (vec![0.0; ROWS], vec![0.0; ROWS]);
    rust()(&rows, &mut wanted)?;
    for (name, rival) in &mut rivals {
        found.fill(f64::NAN);
        rival(&rows, &mut found)?;
        ensure!(found == wanted, "{name} does not reach the results of Rust");
    }
    if options.quick {
        println!("call: all {} contenders agree", rivals.len());
        return Ok(true);
    }
    let rows = &rows;
    let (names, samplers): (Vec<_>, Vec<_>) = rivals
        .into_iter()
        .map(|(name, mut rival)| {
            let mut results = vec![0.0; ROWS];
            (name, timing::calls(move || rival(rows, black_box(&mut results))))
        })
        .unzip();
    let best = timing::best(samplers, options)?;
    let lines = names.iter().zip(&best).map(|(name, time)| {
        vec![name.to_string(), figure(time * 1e9 / ROWS as f64), ratio(time / best[0])]
    });
    table::print("One call", &["contender", "ns", "against Ordain"], &lines.collect::<Vec<_>>());
    Ok(true)
}
