//! What the host runs beside ticks: effects, scripts and queries.

use std::fmt;
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Datum, Fold};
use ordain_check::tree::{Expr, ExprKind};
use ordain_check::{Checked, KeyMention, Type, check_formula, check_script};
use ordain_exec::{Engine, Routine};

use crate::keys::KnownKeys;
use crate::rules::{same_rules, unknown};
use crate::{Diagnostic, Error, Rules, Source, Value, World};

/// Values from the host nest no deeper, which keeps every recursion over them shallow.
const MOST_INPUT_DEPTH: u32 = 32;

/// An `effect` of the rules. Made by [`Rules::effect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    rules: u64,
    index: usize,
}

/// Checked statements that are not part of the rules. Made by [`Rules::script`].
#[derive(Clone)]
pub struct Script(Arc<Compiled<Routine>>);

/// A checked expression. Made by [`Rules::query`].
#[derive(Clone)]
pub struct Query(Arc<Compiled<ordain_exec::Formula>>);

struct Compiled<T> {
    code: T,
    rules: u64,
    source: Source,
    warnings: Vec<Diagnostic>,
    key_mentions: Vec<KeyMention>,
    spawned_keys: KnownKeys,
}

impl<T> Compiled<T> {
    fn new<U>(
        rules: &Rules,
        source: &Source,
        checked: Checked<U>,
        prepare: impl FnOnce(U) -> T,
    ) -> Result<Arc<Self>, Error> {
        let Checked { tree, diagnostics, key_mentions, spawned_keys, .. } = checked;
        let Some(tree) = tree else { return Err(diagnostics.into()) };
        let (rules, source, spawned_keys) =
            (rules.0.identity, source.clone(), KnownKeys::new(spawned_keys));
        Ok(Arc::new(Self {
            code: prepare(tree),
            rules,
            source,
            warnings: diagnostics,
            key_mentions,
            spawned_keys,
        }))
    }

    fn warnings(&self, world: &World) -> Vec<Diagnostic> {
        let mut warnings = self.warnings.clone();
        if self.rules == world.rules.0.identity && !self.key_mentions.is_empty() {
            let known = self.spawned_keys.and(&world.rules.0.known_keys);
            warnings.extend(known.warnings(
                &world.state,
                std::slice::from_ref(&self.source),
                &self.key_mentions,
            ));
        }
        warnings
    }
}

impl Script {
    /// What is legal but probably wrong, such as a key that names nobody in this world.
    pub fn warnings(&self, world: &World) -> Vec<Diagnostic> {
        self.0.warnings(world)
    }
}

impl Query {
    /// What is legal but probably wrong, such as a key that names nobody in this world.
    pub fn warnings(&self, world: &World) -> Vec<Diagnostic> {
        self.0.warnings(world)
    }
}

impl Rules {
    /// Resolves an effect.
    pub fn effect(&self, name: &str) -> Result<Effect, Error> {
        let mut names =
            self.0.engine.program.effects.iter().map(|effect| effect.header.name.as_str());
        let known = names.clone();
        let index = names
            .position(|effect| effect == name)
            .ok_or_else(|| unknown("unknown-effect", "effect", name, known))?;
        Ok(Effect { rules: self.0.identity, index })
    }

    /// Checks bare statements, such as `Nation { money += 100 }`.
    pub fn script(&self, source: &Source) -> Result<Script, Error> {
        let engine = &self.0.engine;
        Compiled::new(self, source, check_script(&engine.program, source), |script| {
            engine.prepare(&script)
        })
        .map(Script)
    }

    /// Checks an expression, such as `sum(Pop, size)`.
    pub fn query(&self, text: &str) -> Result<Query, Error> {
        self.query_with(&Source::new("formula", text), &[])
    }

    /// Checks an expression that has named inputs. Each input gets the type of the example beside it.
    ///
    /// ```
    /// use ordain::{Rules, Source, World};
    ///
    /// let rules = Rules::compile("")?;
    /// let damage = rules.query_with(&Source::new("damage", "level * 2"), &[("level", &0.into())])?;
    /// assert_eq!(World::new(&rules, 0)?.eval(&damage, &[7.into()])?, 14.into());
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn query_with(&self, source: &Source, inputs: &[(&str, &Value)]) -> Result<Query, Error> {
        let engine = &self.0.engine;
        let inputs = inputs.iter().map(|&(name, example)| {
            match type_of(engine, example, MOST_INPUT_DEPTH) {
                Some(ty) => Ok((name.into(), ty)),
                None => Err(Error::new(
                    "limit",
                    format!("the input `{name}` nests more than {MOST_INPUT_DEPTH} levels deep"),
                )),
            }
        });
        let checked = check_formula(&engine.program, source, inputs.collect::<Result<_, _>>()?);
        Compiled::new(self, source, checked, |function| engine.formula(function.into())).map(Query)
    }

    /// For a query `map(set, …)` of these rules, one that lists the elements of the set, and so
    /// tells whose each value is. In one world, [`World::eval`] gives both in the same order, even
    /// if the set is drawn at random.
    ///
    /// ```
    /// use ordain::{Rules, Value, World};
    ///
    /// let rules = Rules::compile("enum Good { iron, grain }")?;
    /// let goods = rules.elements_of(&rules.query("map(Good, 1)")?).unwrap();
    /// let names = Value::List(vec!["iron".into(), "grain".into()]);
    /// assert_eq!(World::new(&rules, 0)?.eval(&goods, &[])?, names);
    /// assert!(rules.elements_of(&rules.query("[1, 2]")?).is_none());
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn elements_of(&self, query: &Query) -> Option<Query> {
        same_rules(query.0.rules, self.0.identity).ok()?;
        let (engine, source) = (&self.0.engine, &query.0.source);
        // Checking again gives a tree of our own to change, with the same random keys.
        let inputs = query.0.code.function.header.params.clone();
        let mut checked = check_formula(&engine.program, source, inputs);
        let body = &mut checked.tree.as_mut()?.body;
        let ExprKind::Aggregate(map) = &mut body.kind else { return None };
        let map = Arc::get_mut(map).filter(|map| map.fold == Fold::Map)?;
        let (element, ty) = (ExprKind::Local(map.selection.element), map.selection.ty.clone());
        map.terms = vec![Expr::new(element, ty.clone(), body.span)];
        *body = Expr::new(body.kind.clone(), Type::list(ty), body.span);
        let compiled = Compiled::new(self, source, checked, |tree| engine.formula(tree.into()));
        compiled.ok().map(Query)
    }
}

/// None if it nests too deeply.
fn type_of(engine: &Engine, example: &Value, depth: u32) -> Option<Type> {
    let inner = |value| type_of(engine, value, depth.checked_sub(1)?);
    Some(match example {
        Value::Number(_) => Type::Number,
        Value::Bool(_) => Type::Bool,
        Value::Text(_) => Type::Text,
        Value::Entity(entity) => engine.kind_of(*entity).map_or(Type::None, Type::Entity),
        Value::List(items) => {
            let types = items.iter().map(inner).collect::<Option<Vec<_>>>()?;
            types
                .into_iter()
                .try_fold(Type::Nothing, |so_far, ty| common(&so_far, &ty))
                .map_or(Type::Mixed, Type::list)
        }
        Value::Object(parts) => Type::Record(
            parts
                .iter()
                .map(|(name, part)| Some((name.into(), inner(part)?)))
                .collect::<Option<_>>()?,
        ),
        _ => Type::None,
    })
}

/// The type of a list that holds both. Objects keep the fields that they have in common.
fn common(a: &Type, b: &Type) -> Option<Type> {
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Type::Nothing, other)
        | (other, Type::Nothing)
        | (Type::None, other @ Type::Entity(_))
        | (other @ Type::Entity(_), Type::None) => Some(other.clone()),
        (Type::List(a), Type::List(b)) => Some(common(a, b).map_or(Type::Mixed, Type::list)),
        (Type::Record(a), Type::Record(b)) => {
            let shared = a.iter().filter_map(|(name, ty)| {
                Some((name.clone(), common(ty, &b.iter().find(|(other, _)| other == name)?.1)?))
            });
            Some(Type::Record(shared.collect()))
        }
        _ => None,
    }
}

impl World {
    fn arguments(
        &self,
        what: &str,
        params: &[(EcoString, Type)],
        args: &[Value],
    ) -> Result<Vec<Datum>, Error> {
        if args.len() != params.len() {
            return Err(Error::new(
                "wrong-arguments",
                format!("{what} takes {} argument(s), not {}", params.len(), args.len()),
            ));
        }
        let data = params.iter().zip(args).map(|((name, ty), arg)| {
            self.rules.0.engine.import(&self.state, arg, ty).map_err(|why| {
                Error::new("type-mismatch", format!("for `{name}` of {what}: {why}"))
            })
        });
        data.collect()
    }

    /// Runs an effect. Wrong arguments are an error, and change nothing. After that it is as in a
    /// tick: faults are recorded, and a limit stops it with an error.
    pub fn call(&mut self, effect: Effect, args: &[Value]) -> Result<(), Error> {
        same_rules(effect.rules, self.rules.0.identity)?;
        let engine = &self.rules.0.engine;
        let effect = &engine.program.effects[effect.index];
        let args = self.arguments(&effect.header.title, &effect.header.params, args)?;
        Ok(engine.call(&mut self.state, &mut self.session, engine.effect(effect), args)?)
    }

    /// Runs a script. As in a tick, faults are recorded and only a limit is an error.
    pub fn apply(&mut self, script: &Script) -> Result<(), Error> {
        same_rules(script.0.rules, self.rules.0.identity)?;
        Ok(self.rules.0.engine.call(
            &mut self.state,
            &mut self.session,
            &script.0.code,
            Vec::new(),
        )?)
    }

    /// The value of a query, given its inputs in order. A fault is an error.
    ///
    /// It changes nothing, so it is safe on one peer of a lockstep game; a query that draws gives
    /// the same value until the world changes. For fresh draws use [`roll`](Self::roll).
    pub fn eval(&self, query: &Query, inputs: &[Value]) -> Result<Value, Error> {
        self.value_of(query, self.inputs(query, inputs)?)
    }

    /// As [`eval`](Self::eval), but it counts as a call, so the next one draws afresh. The count is
    /// part of the state.
    pub fn roll(&mut self, query: &Query, inputs: &[Value]) -> Result<Value, Error> {
        // A fault counts too, or the draw that caused it would come again and again.
        let value = self.value_of(query, self.inputs(query, inputs)?);
        self.state.calls += 1;
        value
    }

    fn inputs(&self, query: &Query, inputs: &[Value]) -> Result<Vec<Datum>, Error> {
        same_rules(query.0.rules, self.rules.0.identity)?;
        self.arguments("the query", &query.0.code.function.header.params, inputs)
    }

    fn value_of(&self, query: &Query, inputs: Vec<Datum>) -> Result<Value, Error> {
        let (engine, code) = (&self.rules.0.engine, &query.0.code);
        let datum = engine.evaluate(&self.state, &self.session.options, code, inputs)?;
        Ok(engine.export(&self.state, &datum, &code.function.body.ty))
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Script").field(&self.0.source.name()).finish()
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Query").field(&self.0.source.text()).finish()
    }
}
