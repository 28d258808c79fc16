//! Running a tick phase by phase and tracing fields, for profiling and debugging.

use ordain_simd::FloatMode;

use ordain_exec::{Phase as Part, Session, Watch, Watched};
use ordain_world::OwnedState;

use crate::field::Storage;
use crate::{ActionCost, Entity, Error, Field, FieldType, Global, PlanNode, Rules, World, Write};

/// A part of a tick that has just run: the expiry of timed modifiers, the test of a modifier's
/// `while` condition, a rule or an event.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Phase<'a> {
    /// A description of the phase, such as "rule `taxes`".
    pub title: &'a str,
    /// The name of the game or mod that declares the phase.
    pub package: &'a str,
    /// The number of rows that the phase's blocks ran for.
    pub rows: u64,
    /// The steps of work that the phase took.
    pub work: u64,
    /// Whether the phase has ended its tick.
    pub is_last: bool,
}

impl Rules {
    /// Returns the execution plans of the rules: one for each phase of a tick, in order, and one
    /// for each action and reaction.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Pop { size: int }\n rule grow { Pop { size += 1 } }")?;
    /// let plans = rules.plans();
    /// assert_eq!(plans[0].operator, "rule `grow`");
    /// assert!(plans[0].walk().all(|(_, node)| node.by_rows.is_none()));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn plans(&self) -> Vec<PlanNode> {
        let _mode = FloatMode::enter();
        self.0.engine.plans()
    }
}

/// Runs the next phase. Returns `None` after a tick that has no phases.
fn run_phase<'a>(
    rules: &'a Rules,
    state: &mut OwnedState,
    session: &mut Session,
) -> Result<Option<Phase<'a>>, Error> {
    let _mode = FloatMode::enter();
    let (engine, program) = (&rules.0.engine, &rules.0.engine.program);
    let Some(part) = engine.next_phase(state, session)? else { return Ok(None) };
    let (rows, work) = (session.rows, session.work_left());
    engine.run_next_phase(state, session)?;
    let header = match part {
        Part::Expiry => None,
        Part::Condition(at) => Some(&program.conditions[at].header),
        Part::Rule(at) => Some(&program.rules[at].effect.header),
        Part::Event(at) => Some(&program.events[at].body.header),
    };
    let package = header.and_then(|header| program.package_of(header.span.file));
    Ok(Some(Phase {
        title: header.map_or("the end of modifiers", |header| &header.title),
        package: package
            .filter(|_| program.packages.len() > 1)
            .map_or(rules.name(), |package| &package.name),
        rows: session.rows - rows,
        work: work - session.work_left(),
        is_last: !session.is_mid_tick(),
    }))
}

impl World {
    /// Like [`tick`](Self::tick), but calls `after` with the world after each phase. Peers that are
    /// out of sync can compare hashes there to find the first rule that differs, and a profiler can
    /// read its clock.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("global n: int\n rule a { n += 1 }\n rule b { n *= 2 }")?;
    /// let mut hashes = Vec::new();
    /// ordain::World::new(&rules, 0)?.tick_by_phases(|phase, world| hashes.push((phase.title.to_owned(), world.hash())))?;
    /// assert_eq!(hashes[1].0, "rule `b`");
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn tick_by_phases(&mut self, mut after: impl FnMut(Phase, &World)) -> Result<(), Error> {
        let rules = self.rules.clone();
        while let Some(phase) = run_phase(&rules, &mut self.state, &mut self.session)? {
            after(phase, self);
            if phase.is_last {
                break;
            }
        }
        Ok(())
    }

    /// Runs the next phase of the tick that is under way, or the first of a new tick, so that a host
    /// can spread a tick over several frames. The result is that of [`tick`](Self::tick).
    ///
    /// Between phases the world can be read, previewed and cloned. Changing or saving it is the error
    /// `mid-tick`, as peers reach a phase in different frames. `tick` runs the remaining phases.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("global n: int\n rule a { n += 1 }\n rule b { n *= 2 }")?;
    /// let mut world = ordain::World::new(&rules, 0)?;
    /// while !world.tick_phase()?.is_last {
    ///     assert!(world.is_mid_tick());
    /// }
    /// assert_eq!(world.global(rules.global::<f64>("n")?)?, 2.0);
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn tick_phase(&mut self) -> Result<Phase<'_>, Error> {
        let Self { rules, state, session, .. } = self;
        let empty =
            Phase { title: "nothing", package: rules.name(), rows: 0, work: 0, is_last: true };
        Ok(run_phase(rules, state, session)?.unwrap_or(empty))
    }

    /// Returns the name and the cost of each action that a `take` has tried since the last call.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("global n: int\n action go { require n < 1; n += 1 }\n rule r { take any }")?;
    /// let mut world = ordain::World::new(&rules, 0)?;
    /// world.tick()?;
    /// world.tick()?;
    /// let (name, cost) = world.take_action_costs()[0];
    /// assert_eq!((name, cost.taken), ("go", 1));
    /// assert!(world.take_action_costs().is_empty());
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn take_action_costs(&mut self) -> Vec<(&str, ActionCost)> {
        let costs = std::mem::take(&mut self.session.action_costs);
        let actions = self.rules.0.engine.program.actions.iter();
        actions
            .filter_map(|action| Some((action.name.as_str(), *costs.get(action.body.index)?)))
            .filter(|(_, cost)| *cost != ActionCost::default())
            .collect()
    }

    /// Returns whether [`tick_phase`](Self::tick_phase) has run some phases of a tick, but not all.
    pub fn is_mid_tick(&self) -> bool {
        self.session.is_mid_tick()
    }

    /// Starts recording each change to a stored field, stat or derived field of an entity, with the
    /// statement that made it. Ticks are slower while tracing, but give the same results. The
    /// entity need not exist yet: it may be one that a clone of this world has spawned.
    pub fn trace<T: FieldType>(&mut self, entity: Entity, field: Field<T>) -> Result<(), Error> {
        let owner = match self.reader().slot(entity, field.kind) {
            Err(_)
                if self.rules.0.engine.kind_of(entity) == Some(field.kind.id)
                    && field.kind.rules == self.rules.0.identity
                    && entity.id() >= self.state.next_id(field.kind.id) =>
            {
                format!("{} {}.", self.state.schema()[field.kind.id].name, entity.id())
            }
            slot => format!("{}.", self.state.describe(field.kind.id, slot?)),
        };
        self.watch(entity, &owner, field);
        Ok(())
    }

    /// Like [`trace`](Self::trace), but for a global.
    pub fn trace_global<T: FieldType>(&mut self, global: Global<T>) -> Result<(), Error> {
        self.reader().stored(global.0)?;
        self.watch(self.rules.0.engine.entity_at(&self.state, global.0.kind.id, 0), "", global.0);
        Ok(())
    }

    fn watch<T>(&mut self, entity: Entity, owner: &str, field: Field<T>) {
        let _mode = FloatMode::enter();
        let engine = &self.rules.0.engine;
        let (watched, name) = match field.storage {
            Storage::Stored(field) => (Watched::Stored(field), &engine.program.schema[field].name),
            Storage::Stat(field, index) => {
                (Watched::Computed(index), &engine.program.schema[field].name)
            }
            Storage::Derived(index) => {
                (Watched::Computed(index), &engine.program.functions[index].header.name)
            }
        };
        self.session.watches.push(Watch {
            entity,
            kind: field.kind.id,
            watched,
            name: format!("{owner}{name}"),
            last: None,
        });
        engine.observe(&mut self.state, &mut self.session);
    }

    /// Removes and returns the recorded changes of traced fields, in order. Only the first 100,000
    /// changes since the last call are kept.
    pub fn take_writes(&mut self) -> Vec<Write> {
        let _mode = FloatMode::enter();
        self.rules.0.engine.observe(&mut self.state, &mut self.session);
        self.session.take_writes()
    }

    /// Stops tracing all fields and globals.
    pub fn stop_tracing(&mut self) {
        self.session.watches.clear();
    }
}
