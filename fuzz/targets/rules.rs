//! Fuzzes the rules language. The input is a game's rules, with a mod's rules after each form feed.

#![no_main]

use ordain::{Error, Evaluator, Mod, Rules, Source, StateHash, World};
use ordain_fuzz::{accepted, check_diagnostics, limits, parts, source};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files: Vec<_> = parts(input).take(3).filter_map(|bytes| source("a.ord", bytes)).collect();
    let built = build(&files);
    let written = codes(&built);
    let rules = accepted(built);
    let hash = rules.as_ref().and_then(|rules| {
        check_diagnostics(rules.warnings());
        play(rules, Evaluator::Batch)
    });
    // A run that a limit stops has no hash, so compare only if both evaluators finished.
    if let Some((batch, row)) = hash.zip(rules.as_ref().and_then(|it| play(it, Evaluator::Row))) {
        assert_eq!(batch, row, "the evaluators differ");
    }

    let Some(files) = files.iter().map(formatted).collect::<Option<Vec<_>>>() else {
        return assert!(rules.is_none(), "the formatter refuses rules that load");
    };
    let built = build(&files);
    assert_eq!(codes(&built), written, "formatting changes the diagnostics");
    let after = built.ok().and_then(|rules| play(&rules, Evaluator::Batch));
    assert_eq!(after, hash, "formatting changes the meaning");
});

fn build(files: &[Source]) -> Result<Rules, Error> {
    let mut builder = Rules::builder().limits(limits());
    for (at, file) in files.iter().enumerate() {
        builder = match at {
            0 => builder.source(file.name(), file.text()),
            _ => builder.with_mod(Mod::new(format!("m{at}"), "1").source("m.ord", file.text())),
        };
    }
    builder.build()
}

fn codes(built: &Result<Rules, Error>) -> Vec<&'static str> {
    let found = built.as_ref().map_or_else(Error::diagnostics, Rules::warnings);
    found.iter().map(|found| found.code()).collect()
}

fn formatted(file: &Source) -> Option<Source> {
    let once = Source::new(file.name(), ordain_syntax::format(file).ok()?);
    assert_eq!(ordain_syntax::format(&once).unwrap(), once.text(), "formatting is not stable");
    Some(once)
}

fn play(rules: &Rules, evaluator: Evaluator) -> Option<StateHash> {
    let mut world = accepted(World::builder(rules).evaluator(evaluator).threads(1).start())?;
    let ticked = accepted((0..2).try_for_each(|_| world.tick()));
    // Even a tick that a limit has stopped must leave a valid world.
    match World::builder(rules).load(&world.save()) {
        Ok(loaded) => assert_eq!(loaded.hash(), world.hash(), "a save changes the world"),
        Err(error) => assert_eq!(error.code(), "limit", "{error}"),
    }
    ticked.map(|()| world.hash())
}
