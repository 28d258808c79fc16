//! The Rust call for each command of the script.

use std::collections::BTreeMap;

use ordain::{
    ChangeFeed, Checkpoint, Context, Dialect, Diff, Entity, Error, Field, Formula, Mod, Query,
    Random, Record, Rules, Source, Value, World,
};

use crate::show::show;

pub struct Player {
    rules: Rules,
    world: World,
    other: World,
    save: Vec<u8>,
    feed: ChangeFeed,
    checkpoints: BTreeMap<String, Checkpoint>,
    spawned: Value,
}

/// The result of a command, or `None` if it has none.
type Answer = Result<Option<Record>, Error>;

fn said(result: impl serde::Serialize) -> Answer {
    Ok(Some(Record::of(&result)))
}

fn examples<'a>(named: &'a [(&str, Value)]) -> Vec<(&'a str, &'a Value)> {
    named.iter().map(|(name, value)| (*name, value)).collect()
}

fn inputs(named: Vec<(&str, Value)>) -> Vec<Value> {
    named.into_iter().map(|(_, value)| value).collect()
}

impl Player {
    pub fn new() -> Self {
        let rules = Rules::compile("").unwrap();
        let world = World::new(&rules, 0).unwrap();
        let (feed, other) = (ChangeFeed::new(&rules), world.clone());
        let (save, checkpoints) = Default::default();
        Self { rules, world, other, save, feed, checkpoints, spawned: Value::None }
    }

    pub fn play(&mut self, line: &str) -> String {
        let words: Vec<_> = line.split(" | ").collect();
        match self.of_rules(words[0], &words[1..]) {
            Ok(Some(result)) => show(&result.into(), &self.rules),
            Ok(None) => "ok".into(),
            Err(error) => {
                let first = error.diagnostics().iter().find(|it| it.is_error()).unwrap();
                format!("error {}: {}", error.code(), first.message())
            }
        }
    }

    fn value(&self, word: &str) -> Value {
        if let Some(items) = word.strip_prefix('[') {
            let items = items.trim_end_matches(']').split_terminator(',');
            return Value::List(items.map(|item| self.value(item)).collect());
        }
        if let Some((kind, id)) = word.split_once('#') {
            return self.world.entity(self.rules.kind(kind).unwrap(), id.parse().unwrap()).into();
        }
        if word == "$" {
            return self.spawned.clone();
        }
        if word == "none" {
            return Value::None;
        }
        let plain = word.parse::<f64>().map(Value::from).or(word.parse::<bool>().map(Value::from));
        plain.unwrap_or_else(|_| word.into())
    }

    fn values(&self, words: &[&str]) -> Vec<Value> {
        words.iter().map(|word| self.value(word)).collect()
    }

    fn named<'a>(&self, words: &[&'a str]) -> Vec<(&'a str, Value)> {
        let pairs = words.iter().map(|word| word.split_once('=').unwrap());
        pairs.map(|(name, word)| (name, self.value(word))).collect()
    }

    fn cell(&self, args: &[&str]) -> Result<(Entity, Field<Value>), Error> {
        let entity = self.value(args[0]).as_entity().unwrap();
        Ok((entity, self.rules.field(self.rules.kind_name(entity).unwrap(), args[1])?))
    }

    fn query(&self, args: &[&str]) -> Result<(Query, Vec<Value>), Error> {
        let named = self.named(&args[1..]);
        let query = self.rules.query_with(&Source::new("query", args[0]), &examples(&named))?;
        Ok((query, inputs(named)))
    }

    fn formula(&self, args: &[&str]) -> Result<(Formula, Value), Error> {
        let named = self.named(&args[1..]).into_iter().map(|(name, it)| (name.into(), it));
        let inputs = Value::Object(named.collect());
        Ok((Context::new(Dialect::Ordain).inputs(&inputs).compile(args[0])?, inputs))
    }

    fn of_rules(&mut self, command: &str, args: &[&str]) -> Answer {
        let rules = &self.rules;
        match command {
            "load" => {
                let game = Rules::builder().folder(args[0]).function("twice", |call| {
                    Ok((2.0 * call.args()[0].as_number().ok_or("expected a number")?).into())
                });
                let modded = args[1..].iter().fold(game, |it, path| it.with_mod(Mod::folder(path)));
                self.rules = modded.build()?;
                Ok(None)
            }
            "compile" => {
                self.rules = Rules::compile(args[0])?;
                Ok(None)
            }
            "check" => {
                let checked = Rules::compile(args[0]);
                said(checked.as_ref().map_or_else(Error::diagnostics, |rules| rules.warnings()))
            }
            "manifest" => said((rules.name(), rules.version(), rules.ticks())),
            "packages" => Ok(Some(Record::texts(rules.packages()))),
            "overrides" => said(rules.overrides()),
            "missing_functions" => said(Vec::from_iter(rules.missing_functions())),
            "languages" => said(Vec::from_iter(rules.languages())),
            "actions" => said(Vec::from_iter(rules.actions())),
            "schema" => said(rules.schema()),
            "digest" => said(rules.digest()),
            "package_digests" => Ok(Some(Record::texts(rules.package_digests()))),
            "run_tests" => {
                let outcomes = rules.tests().map(|name| {
                    let outcome = World::builder(rules).test(name)?;
                    Ok(Record::of(&outcome).with("name", Record::of(name)))
                });
                Ok(Some(Record::List(outcomes.collect::<Result<_, Error>>()?)))
            }
            "formula" => {
                let (formula, inputs) = self.formula(args)?;
                said(formula.eval(&inputs, &mut Random::new(0))?)
            }
            "explain_formula" => {
                let (formula, inputs) = self.formula(args)?;
                said(formula.explain(&inputs, &Random::new(0))?)
            }
            _ => self.of_world(command, args),
        }
    }

    fn of_world(&mut self, command: &str, args: &[&str]) -> Answer {
        let (rules, world) = (&self.rules, &self.world);
        let number = |at: usize| args[at].parse::<u64>().unwrap();
        let kind = || rules.kind(args[0]);
        let actor = || self.value(args[0]).as_entity();
        match command {
            "warnings" => said(world.warnings()),
            "seed" => said(world.seed()),
            "ticks" => said(world.ticks()),
            "is_mid_tick" => said(world.is_mid_tick()),
            "is_interrupted" => said(world.is_interrupted()),
            "hash" => said(world.hash().to_string()),
            "column_hashes" => Ok(Some(Record::texts(world.column_hashes()))),
            "diff" => said(Diff::of_saves(&self.other.try_save()?, &world.try_save()?)?.changes()),
            "count" => said(world.count(world.rules().kind(args[0])?)),
            "entities" => said(Vec::from_iter(world.entities(kind()?))),
            "entity" => said(world.entity(kind()?, number(1))),
            "find" => said(world.find(kind()?, &self.values(&args[1..]))),
            "contains" => said(world.contains(actor().unwrap())),
            "key" => said(world.key(actor().unwrap())),
            "get" => self.cell(args).and_then(|(entity, field)| said(world.get(entity, field)?)),
            "global" => said(world.global(rules.global::<Value>(args[0])?)?),
            "ids" => said(world.ids(kind()?)?),
            "column" => said(world.column(rules.field::<f64>(args[0], args[1])?)?),
            "links" => said(world.link_ids(rules.field(args[0], args[1])?)?),
            "to_csv" => {
                let mut csv = Vec::new();
                world.write_table(kind()?, &mut csv)?;
                said(String::from_utf8(csv).unwrap())
            }
            "eval" => self.query(args).and_then(|(it, inputs)| said(world.eval(&it, &inputs)?)),
            "eval_typed" => {
                let query = rules.query_typed(args[0], &[(args[1], args[2])])?;
                said(world.eval(&query, &self.values(&args[3..]))?)
            }
            "explain" => self.query(args).and_then(|(it, all)| said(world.explain(&it, &all)?)),
            "tooltip" => self.query(args).and_then(|(it, all)| said(world.tooltip(&it, &all)?)),
            "faults" => said(world.faults()),
            "offers" => said(world.offers(actor())?),
            "offer" => said(world.offer(actor(), args[1], &self.values(&args[2..]))?),
            "can" => said(world.can(actor(), args[1], &self.values(&args[2..]))?),
            "preview_action" => {
                let (taken, preview) =
                    world.preview_action(actor(), args[1], &self.values(&args[2..]))?;
                Ok(Some(Record::of(&preview).with("taken", Record::of(&taken))))
            }
            "preview" => {
                let script = rules.script_with(&Source::new("script", args[0]), &[])?;
                said(world.preview(|copy| copy.apply_with(&script, &[]))?)
            }
            "choices" => said(world.choices()),
            "translate" => said(world.translate(args[0])),
            _ => self.change_and_answer(command, args),
        }
    }

    fn change_and_answer(&mut self, command: &str, args: &[&str]) -> Answer {
        match command {
            "save" => {
                self.save = self.world.try_save()?;
                said(self.save.len())
            }
            "tick_phase" => said(self.world.tick_phase()?),
            "tick_by_phases" => {
                let mut seen = Vec::new();
                self.world.tick_by_phases(|phase, world| {
                    seen.push(format!("{} {}", phase.title, world.hash()));
                })?;
                said(seen)
            }
            "spawn" => {
                let named = self.named(&args[1..]);
                let mut spawn = self.world.spawn(self.rules.kind(args[0])?);
                for (name, value) in named {
                    spawn = spawn.set(self.rules.field::<Value>(args[0], name)?, value);
                }
                self.spawned = spawn.finish()?.into();
                said(&self.spawned)
            }
            "destroy" => said(self.world.try_destroy(self.value(args[0]).as_entity().unwrap())?),
            "roll" => self.query(args).and_then(|(it, all)| said(self.world.roll(&it, &all)?)),
            "take" => {
                let (actor, given) = (self.value(args[0]).as_entity(), self.values(&args[2..]));
                said(self.world.take(actor, args[1], &given)?)
            }
            "take_messages" => said(self.world.take_messages()),
            "take_faults" => said(self.world.take_faults()),
            "take_writes" => said(self.world.take_writes()),
            "changes" => said(self.world.changes(&mut self.feed)?),
            _ => self.change(command, args).map(|()| None),
        }
    }

    fn change(&mut self, command: &str, args: &[&str]) -> Result<(), Error> {
        let rules = self.rules.clone();
        let number = |at: usize| args[at].parse::<u64>().unwrap();
        match command {
            "new" => self.world = World::new(&rules, number(0))?,
            "empty" => self.world = World::builder(&rules).seed(number(0)).empty()?,
            "restore" => self.world = World::builder(&rules).load(&self.save)?,
            "reload" => self.world.reload(&rules, args[0] == "true")?,
            "clone" => self.other = self.world.clone(),
            "swap" => std::mem::swap(&mut self.world, &mut self.other),
            "set_seed" => self.world.set_seed(number(0)),
            "tick" => self.world.tick()?,
            "accept_interrupted_tick" => self.world.accept_interrupted_tick(),
            "spawn_many" => self.world.spawn_many(rules.kind(args[0])?, number(1) as usize)?,
            "set" => {
                let (entity, field) = self.cell(args)?;
                self.world.set(entity, field, self.value(args[2]))?;
            }
            "set_global" => {
                self.world.set_global(rules.global::<Value>(args[0])?, self.value(args[1]))?
            }
            "fill" => self.world.fill(rules.field(args[0], args[1])?, &self.values(&args[2..]))?,
            "call" => self.world.call(rules.effect(args[0])?, &self.values(&args[1..]))?,
            "apply" => {
                let named = self.named(&args[1..]);
                let script =
                    rules.script_with(&Source::new("script", args[0]), &examples(&named))?;
                self.world.apply_with(&script, &inputs(named))?;
            }
            "claim" => self.world.claim(self.value(args[0]).as_entity(), args[1] == "true")?,
            "choose" => self.world.choose(args[0], number(1), args[2])?,
            "set_language" => self.world.set_language(args[0])?,
            "trace" => {
                self.cell(args).and_then(|(entity, field)| self.world.trace(entity, field))?
            }
            "trace_global" => self.world.trace_global(rules.global::<Value>(args[0])?)?,
            "stop_tracing" => self.world.stop_tracing(),
            "feed" => self.feed = ChangeFeed::new(&rules),
            "feed_of" => self.feed = ChangeFeed::of(&rules, args)?,
            "checkpoint" => drop(self.checkpoints.insert(args[0].into(), self.world.checkpoint()?)),
            "roll_back" => self.world.roll_back(&self.checkpoints[args[0]])?,
            "release" => drop(self.checkpoints.remove(args[0])),
            _ => panic!("the player has no command `{command}`"),
        }
        Ok(())
    }
}
