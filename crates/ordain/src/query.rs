//! Effects, scripts and queries, which the host runs between ticks.

use std::fmt;
use std::sync::{Arc, OnceLock};

use ordain_builtins::Fold;
use ordain_check::tree::{Expr, ExprKind, Function};
use ordain_check::{Checked, HostInputs, KeyMention, Type, check_formula, check_script};
use ordain_exec::{Engine, Formula, Routine, Setting};
use ordain_simd::FloatMode;
use ordain_syntax::{Deep, with_large_stack};

use crate::keys::KnownKeys;
use crate::rules::{same_rules, unknown};
use crate::{Diagnostic, Error, Explanation, Kind, Rules, Source, Tooltip, Value, World, example};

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
pub struct Query(Arc<Compiled<QueryCode>>);

struct QueryCode {
    formula: Formula,
    /// A faster routine for the query, built on its first evaluation. It is `None` unless all
    /// inputs are scalars.
    scalar: OnceLock<Option<Routine>>,
}

impl QueryCode {
    fn new(engine: &Engine, function: Function) -> Self {
        Self { formula: Formula::new(engine, function), scalar: OnceLock::new() }
    }
}

struct Compiled<T> {
    code: Deep<T>,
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
            code: with_large_stack(|| prepare(tree)).into(),
            rules,
            source,
            warnings: diagnostics,
            key_mentions,
            spawned_keys,
        }))
    }

    fn warnings(&self, world: &World) -> Vec<Diagnostic> {
        let _mode = FloatMode::enter();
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
    /// Returns warnings about what is legal but probably wrong, such as a key that no entity in
    /// `world` has.
    pub fn warnings(&self, world: &World) -> Vec<Diagnostic> {
        self.0.warnings(world)
    }
}

impl Query {
    /// Returns warnings about what is legal but probably wrong, such as a key that no entity in
    /// `world` has.
    pub fn warnings(&self, world: &World) -> Vec<Diagnostic> {
        self.0.warnings(world)
    }
}

impl Rules {
    /// Returns a handle to the effect with this name.
    pub fn effect(&self, name: &str) -> Result<Effect, Error> {
        let index = *self.0.effects.get(name).ok_or_else(|| {
            let known = self.0.engine.program.declared_effects().iter();
            unknown("unknown-effect", "effect", name, known.map(|it| it.header.name.as_str()))
        })?;
        Ok(Effect { rules: self.0.identity, index })
    }

    /// Checks and compiles statements outside any rule, such as `Nation { money += 100 }`.
    pub fn script(&self, source: &Source) -> Result<Script, Error> {
        self.script_with(source, &[])
    }

    /// Checks and compiles statements with named inputs, as [`query_with`](Self::query_with) does
    /// for an expression. Pass the values of the inputs to [`World::apply_with`].
    pub fn script_with(&self, source: &Source, inputs: &[(&str, &Value)]) -> Result<Script, Error> {
        let _mode = FloatMode::enter();
        let (engine, host) = (&self.0.engine, self.offering(HostInputs::default(), inputs)?);
        let checked = with_large_stack(|| check_script(&engine.program, source, &host));
        Compiled::new(self, source, checked, |script| engine.prepare(&script)).map(Script)
    }

    /// Checks and compiles an expression, such as `sum(Pop, size)`.
    pub fn query(&self, text: &str) -> Result<Query, Error> {
        self.query_with(&Source::new("formula", text), &[])
    }

    /// Checks and compiles an expression with named inputs. Each input is a name and an example
    /// value, which determines its type.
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
        self.query_of(source, HostInputs::default(), inputs)
    }

    /// Like [`query_with`](Self::query_with), but each input is a name and the name of its type:
    /// `number`, `bool`, `text`, `loc`, an enum, a kind, or one of these as a list, such as `[Unit]`.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("enum Good { grain, iron }")?;
    /// let price = rules.query_typed(r#"if(good == "iron", 9, 2)"#, &[("good", "Good")])?;
    /// assert_eq!(ordain::World::new(&rules, 0)?.eval(&price, &["iron".into()])?, 9.into());
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn query_typed(
        &self,
        source: impl Into<Source>,
        inputs: &[(&str, &str)],
    ) -> Result<Query, Error> {
        let (program, mut host) = (&self.0.engine.program, HostInputs::default());
        for &(name, ty) in inputs {
            let ty = program.type_named(ty).ok_or_else(|| {
                let enums = program.schema.enums.iter().map(|it| it.name.as_str());
                let known = self.kind_names().chain(enums).chain(["number", "bool", "text", "loc"]);
                unknown("unknown-type", "type", ty, known)
            })?;
            host.add(name, ty.clone(), ty);
        }
        self.query_of(&source.into(), host, &[])
    }

    /// Checks and compiles an expression about one entity of `kind`, whose fields are in scope. The
    /// entity is the query's only input.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Unit { stat attack: number = 10 }")?;
    /// let (unit, mut world) = (rules.kind("Unit")?, ordain::World::new(&rules, 0)?);
    /// let guard = world.spawn(unit).finish()?;
    /// assert_eq!(world.eval(&rules.query_on(unit, "attack * 2")?, &[guard.into()])?, 20.into());
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn query_on(&self, kind: Kind, source: impl Into<Source>) -> Result<Query, Error> {
        same_rules(kind.rules, self.0.identity)?;
        let mut host = HostInputs::default();
        host.has_subject = true;
        host.add("it", Type::Entity(kind.id), Type::Entity(kind.id));
        self.query_of(&source.into(), host, &[])
    }

    fn query_of(
        &self,
        source: &Source,
        host: HostInputs,
        inputs: &[(&str, &Value)],
    ) -> Result<Query, Error> {
        let _mode = FloatMode::enter();
        let (engine, host) = (&self.0.engine, self.offering(host, inputs)?);
        let checked = with_large_stack(|| check_formula(&engine.program, source, &host));
        Compiled::new(self, source, checked, |function| QueryCode::new(engine, function)).map(Query)
    }

    fn offering(
        &self,
        mut host: HostInputs,
        inputs: &[(&str, &Value)],
    ) -> Result<HostInputs, Error> {
        for &(name, example) in inputs {
            let ty = example::type_of(Some(&self.0.engine), false, name, example)?;
            host.add(name, ty.clone(), ty);
        }
        Ok(host)
    }

    /// Given a query `map(set, …)`, returns a query that lists the elements of `set`, which tells
    /// the host which element each value belongs to. In the same world, [`World::eval`] returns
    /// both lists in the same order, even if the set is drawn at random.
    ///
    /// Returns `None` if the query is not a `map`, or was compiled by other rules.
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
        let _mode = FloatMode::enter();
        same_rules(query.0.rules, self.0.identity).ok()?;
        let (engine, source) = (&self.0.engine, &query.0.source);
        // Checking the source again yields a tree that can be modified, with the same random keys.
        let mut host = HostInputs::default();
        for (name, ty) in &query.0.code.formula.function.header.params {
            host.add(name, ty.clone(), ty.clone());
        }
        let mut checked = with_large_stack(|| check_formula(&engine.program, source, &host));
        let body = &mut checked.tree.as_mut()?.body;
        let ExprKind::Aggregate(map) = &mut body.kind else { return None };
        let map = Arc::get_mut(map).filter(|map| map.fold == Fold::Map)?;
        let (element, ty) = (ExprKind::Local(map.selection.element), map.selection.ty.clone());
        map.terms = vec![Expr::new(element, ty.clone(), body.span)];
        *body = Expr::new(body.kind.clone(), Type::list(ty), body.span).marked(body.mark);
        let compiled = Compiled::new(self, source, checked, |tree| QueryCode::new(engine, tree));
        compiled.ok().map(Query)
    }
}

impl World {
    /// Runs an effect. Faults are recorded, as in a tick. Wrong arguments and exceeded limits are
    /// errors, and after an error nothing has changed.
    #[inline]
    pub fn call(&mut self, effect: Effect, args: &[Value]) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        same_rules(effect.rules, self.rules.0.identity)?;
        let engine = &self.rules.0.engine;
        let effect = &engine.program.effects[effect.index];
        Ok(engine.call_effect(&mut self.state, &mut self.session, effect, args)?)
    }

    /// Runs a script. Faults and errors are as for [`call`](Self::call).
    pub fn apply(&mut self, script: &Script) -> Result<(), Error> {
        self.apply_with(script, &[])
    }

    /// Runs a script, given its inputs in order.
    pub fn apply_with(&mut self, script: &Script, inputs: &[Value]) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        same_rules(script.0.rules, self.rules.0.identity)?;
        Ok(self.rules.0.engine.call(&mut self.state, &mut self.session, &script.0.code, inputs)?)
    }

    /// Evaluates a query, given its inputs in order. A fault is an error.
    ///
    /// Evaluating changes nothing, so one peer of a lockstep game can safely do it alone. A query
    /// that draws random numbers returns the same value until the world changes. For fresh draws
    /// use [`roll`](Self::roll).
    pub fn eval(&self, query: &Query, inputs: &[Value]) -> Result<Value, Error> {
        let _mode = FloatMode::enter();
        same_rules(query.0.rules, self.rules.0.identity)?;
        let (engine, QueryCode { formula, scalar }) = (&self.rules.0.engine, &*query.0.code);
        let function = &formula.function;
        let setting = engine.setting_for(function, &self.state, &self.session.options);
        let scalar = scalar.get_or_init(|| with_large_stack(|| engine.prepare_query(function)));
        match scalar.as_ref().and_then(|routine| setting.answer(function, routine, inputs)) {
            Some(answer) => Ok(answer?),
            None => Ok(formula.evaluate(setting, inputs.into())?.value),
        }
    }

    /// Like [`eval`](Self::eval), but advances the world's call counter, so that the next
    /// evaluation gets fresh random draws. The counter is part of the world's state.
    pub fn roll(&mut self, query: &Query, inputs: &[Value]) -> Result<Value, Error> {
        self.refuse_mid_tick()?;
        let value = self.eval(query, inputs);
        // A fault also advances the counter. Otherwise every retry would repeat the faulting draw.
        if value.as_ref().err().is_none_or(|error| matches!(error.code(), "fault" | "limit")) {
            self.state.calls += 1;
        }
        value
    }

    /// Returns the parts of a query with their values, including those of the functions and derived
    /// fields that it uses. It makes the same draws as [`eval`](Self::eval), and changes nothing. A
    /// fault is reported in the explanation, not as an error.
    pub fn explain(&self, query: &Query, inputs: &[Value]) -> Result<Explanation, Error> {
        let _mode = FloatMode::enter();
        Ok(query.0.code.formula.explain(self.setting(query)?, inputs.into())?)
    }

    /// Returns what a player should see of a query: only the reasons why a condition fails, or a
    /// stat's lines by title. It changes nothing. A fault is an error.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("global gold: int = 5")?;
    /// let can_pay = rules.query(r#"gold >= 20 else "Needs {20 - gold} more gold""#)?;
    /// assert_eq!(ordain::World::new(&rules, 0)?.tooltip(&can_pay, &[])?.reasons, ["Needs 15 more gold"]);
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn tooltip(&self, query: &Query, inputs: &[Value]) -> Result<Tooltip, Error> {
        let _mode = FloatMode::enter();
        Ok(query.0.code.formula.tooltip(self.setting(query)?, inputs)?)
    }

    fn setting(&self, query: &Query) -> Result<Setting<'_>, Error> {
        same_rules(query.0.rules, self.rules.0.identity)?;
        Ok(self.rules.0.engine.translated_setting(&self.state, &self.session))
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
