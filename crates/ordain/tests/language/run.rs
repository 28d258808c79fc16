//! Plays a case on every evaluator, and compares what happens with what it expects.

use std::collections::BTreeMap;

use ordain::{
    Diagnostic, Entity, Error, Evaluator, Fault, Limits, Message, Mod, Offer, Rules, RulesBuilder,
    Source, Taken, Value, World, format_number,
};

use crate::case::{Case, Pin, Step};

/// The last value of each formula of a file, for `as before`.
pub type Memory = BTreeMap<String, String>;

/// Everything observable about one run of a case.
#[derive(Debug, Default, PartialEq)]
struct Transcript {
    /// The result of each step, or `None` if the step has none or failed.
    answers: Vec<Option<String>>,
    reports: Vec<Report>,
    unheard: Vec<String>,
    hash: String,
}

#[derive(Debug, PartialEq)]
struct Report {
    line: Option<usize>,
    kind: String,
    /// An expected piece of a `Pin` must be a substring of one of the `texts`, or equal one of the
    /// `facts`.
    texts: Vec<String>,
    facts: Vec<String>,
}

impl Report {
    fn of(diagnostic: &Diagnostic) -> Self {
        Self {
            line: diagnostic.line(),
            kind: format!("{} {}", diagnostic.severity(), diagnostic.code()),
            texts: [&[diagnostic.message().into()], diagnostic.hints()].concat(),
            facts: diagnostic.column().map(|at| format!("column {at}")).into_iter().collect(),
        }
    }

    fn of_fault(fault: &Fault) -> Self {
        Self {
            line: fault.diagnostic().line(),
            kind: "fault".into(),
            texts: vec![fault.cause()],
            facts: vec![
                format!("{}x", fault.count()),
                fault.entity().unwrap_or("no entity").into(),
                format!("in {}", fault.rule()),
                format!("tick {}", fault.tick()),
            ],
        }
    }

    fn meets(&self, pin: &Pin) -> bool {
        let has = |piece: &String| {
            self.facts.contains(piece) || self.texts.iter().any(|text| text.contains(piece))
        };
        self.line == Some(pin.line) && self.kind == pin.kind && pin.pieces.iter().all(has)
    }
}

/// Runs a case, and returns each unmet expectation with its line number.
pub fn problems(case: &Case, memory: &mut Memory) -> Vec<(usize, String)> {
    let mut problems = Vec::new();
    let (mut seen, diagnostics) = match compile(case) {
        Ok(rules) => {
            let mut on_all = |crowd| {
                let row = play(case, &rules, Evaluator::Row, crowd);
                for evaluator in [Evaluator::Batch, Evaluator::Portable] {
                    let other = play(case, &rules, evaluator, crowd);
                    if other != row {
                        problems
                            .push((case.line, format!("{evaluator:?}: {other:?}\nRow: {row:?}")));
                    }
                }
                row
            };
            if let Some(crowd) = &case.crowd {
                on_all(Some(crowd));
            }
            (on_all(None), rules.warnings().to_vec())
        }
        Err(error) => (Transcript::default(), error.diagnostics().to_vec()),
    };
    seen.reports.extend(diagnostics.iter().map(Report::of));
    for pin in &case.pins {
        match seen.reports.iter().position(|report| report.meets(pin)) {
            Some(at) => drop(seen.reports.remove(at)),
            None => problems.push((pin.line, format!("missing {}: {:?}", pin.kind, pin.pieces))),
        }
    }
    for Report { line, kind, texts, facts } in &seen.reports {
        problems
            .push((line.unwrap_or(case.line), format!("unexpected {kind}: {texts:?} {facts:?}")));
    }
    problems.extend(seen.unheard.iter().map(|text| (case.line, format!("also says {text}"))));
    for (at, (line, step)) in case.steps.iter().enumerate() {
        let problem = match seen.answers.get(at) {
            Some(answer) => judge(step, answer.as_deref(), memory),
            None => Some("never ran".into()),
        };
        problems.extend(problem.map(|problem| (*line, problem)));
    }
    problems
}

fn judge(step: &Step, answer: Option<&str>, memory: &mut Memory) -> Option<String> {
    let (wanted, before) = match step {
        Step::Value { formula, wanted } => {
            let before = answer.and_then(|now| memory.insert(formula.trim().into(), now.into()));
            (wanted.as_deref(), before)
        }
        Step::Says(wanted) | Step::Offers { wanted, .. } | Step::Take { wanted, .. } => {
            (Some(wanted.as_str()), None)
        }
        _ => return None,
    };
    let holds = match wanted {
        Some("anything") => answer.is_some(),
        Some("as before") => before.is_some() && before.as_deref() == answer,
        Some("not as before") => before.is_some() && before.as_deref() != answer,
        _ => wanted == answer,
    };
    (!holds).then(|| {
        format!("wanted {}, got {}", wanted.unwrap_or("an error"), answer.unwrap_or("an error"))
    })
}

fn compile(case: &Case) -> Result<Rules, Error> {
    let mut builder = Rules::builder();
    let (mut rules, mut data) = (&case.rules[..], &case.data[..]);
    let mut mods = Vec::new();
    for (names, first_rules, first_table) in case.mods.iter().rev() {
        let package = names[1..]
            .iter()
            .fold(Mod::new(&names[0], "1.0.0"), |package, name| package.depends(name, "1"));
        let package = rules
            .split_off(*first_rules..)
            .unwrap()
            .iter()
            .fold(package, |package, text| package.source(&names[0], text));
        mods.push(
            data.split_off(*first_table..)
                .unwrap()
                .iter()
                .fold(package, |package, (kind, csv)| package.data(kind, csv)),
        );
    }
    for (at, text) in rules.iter().enumerate() {
        builder = builder.source(format!("{at}.ord"), text);
    }
    for (kind, csv) in data {
        builder = builder.data(kind, csv);
    }
    builder = mods.into_iter().rev().fold(builder, RulesBuilder::with_mod);
    if let Some(work) = case.work {
        builder = builder.limits(Limits::defaults().work(work));
    }
    if case.rules.iter().any(|text| text.contains("extern fn halve")) {
        builder = builder.function("halve", |call| match call.args() {
            [Value::Number(number)] if number % 2.0 == 0.0 => Ok((number / 2.0).into()),
            _ => Err("it is odd".into()),
        });
    }
    builder.build()
}

fn play(case: &Case, rules: &Rules, evaluator: Evaluator, crowd: Option<&String>) -> Transcript {
    let mut seen = Transcript::default();
    let builder = || World::builder(rules).seed(case.seed).evaluator(evaluator);
    let Some(mut world) = seen.note(builder().start()) else { return seen };
    if let Some(crowd) = crowd {
        world.apply(&rules.script(&Source::new("crowd", crowd)).unwrap()).unwrap();
    }
    for (_, step) in &case.steps {
        let answer = match step {
            Step::Reload => {
                seen.drain(&mut world);
                world = builder().load(&world.save()).unwrap();
                None
            }
            _ => {
                let outcome = seen.take_step(step, &mut world);
                seen.note(outcome).flatten()
            }
        };
        seen.answers.push(answer);
    }
    seen.drain(&mut world);
    seen.hash = world.hash().to_string();
    seen
}

impl Transcript {
    fn note<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        outcome
            .map_err(|error| self.reports.extend(error.diagnostics().iter().map(Report::of)))
            .ok()
    }

    fn drain(&mut self, world: &mut World) {
        self.reports.extend(world.take_faults().iter().map(Report::of_fault));
        self.unheard.extend(world.take_messages().iter().map(said));
    }

    fn take_step(&mut self, step: &Step, world: &mut World) -> Result<Option<String>, Error> {
        match step {
            Step::Script(text) => {
                let script = world.rules().script(&Source::new("script", text))?;
                self.reports.extend(script.warnings(world).iter().map(Report::of));
                world.apply(&script).map(|()| None)
            }
            Step::Value { formula, .. } => {
                let formula = world.rules().query(formula)?;
                self.reports.extend(formula.warnings(world).iter().map(Report::of));
                Ok(Some(shown(&world.eval(&formula, &[])?)))
            }
            Step::Offers { entity, .. } => {
                let offers = world.offers(entity_of(world, entity)?)?;
                let lines: Vec<_> = offers.iter().map(|offer| offered(world, offer)).collect();
                Ok(Some(lines.join(" | ")))
            }
            Step::Take { entity, action, args, .. } => {
                let (entity, before) = (entity_of(world, entity)?, world.hash());
                let args: Vec<_> =
                    args.iter().map(|arg| value_of(world, arg)).collect::<Result<_, _>>()?;
                let taken = world.take(entity, action, &args)?;
                assert!(matches!(taken, Taken::Done) || world.hash() == before, "{taken:?}");
                Ok(Some(match taken {
                    Taken::Faulted(fault) => format!("Faulted in line {}", fault.line().unwrap()),
                    other => format!("{other:?}"),
                }))
            }
            Step::Tick(count) => (0..*count).try_for_each(|_| world.tick()).map(|()| None),
            Step::Says(_) => {
                Ok(Some(world.take_messages().iter().map(said).collect::<Vec<_>>().join(" | ")))
            }
            Step::Reload => Ok(None),
        }
    }
}

fn value_of(world: &World, formula: &str) -> Result<Value, Error> {
    world.eval(&world.rules().query(formula)?, &[])
}

/// The formula `none` stands for the world.
fn entity_of(world: &World, formula: &str) -> Result<Option<Entity>, Error> {
    Ok(if let Value::Entity(entity) = value_of(world, formula)? { Some(entity) } else { None })
}

/// Shows an offer without the parts that have their defaults.
fn offered(world: &World, offer: &Offer) -> String {
    let named = |arg: &Value| match arg {
        Value::Entity(entity) if let Some(key @ Value::Text(_)) = world.key(*entity) => key,
        _ => arg.clone(),
    };
    let args: Vec<_> = offer.args.iter().map(named).collect();
    let mut text = format!("{}({})", offer.action, listed(&args));
    if offer.title != offer.action {
        text += &format!(" {:?}", offer.title);
    }
    if offer.weight != 1.0 {
        text += &format!(" weight {}", format_number(offer.weight));
    }
    if !offer.is_open || !offer.reasons.is_empty() {
        text += &format!(": {}", offer.reasons.join("; "));
    }
    text
}

fn said(message: &Message) -> String {
    match message {
        Message::Log { text, .. } => text.clone(),
        Message::Emit { name, args, .. } => format!("{name}({})", listed(args)),
        Message::Event { title, option, .. } => {
            format!("{title}: {}", option.as_deref().unwrap_or("none"))
        }
        other => format!("{other:?}"),
    }
}

fn listed(values: &[Value]) -> String {
    values.iter().map(shown).collect::<Vec<_>>().join(", ")
}

fn shown(value: &Value) -> String {
    match value {
        Value::None => "none".into(),
        Value::Number(number) => format_number(*number),
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) => format!("{text:?}"),
        Value::Entity(entity) => format!("#{}", entity.id()),
        Value::List(items) => format!("[{}]", listed(items)),
        other => format!("{other:?}"),
    }
}
