//! Ticks taken phase by phase, and traces of fields: for profiles, and for finding what went wrong.

use ordain_simd::FloatMode;

use ordain_exec::{Phase as Part, Watch, Watched};

use crate::field::Storage;
use crate::{Entity, Error, Field, FieldType, Global, PlanNode, Rules, World, Write};

/// A part of a tick that has just run: the end of timed modifiers, a `while`, a rule or an event.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Phase<'a> {
    /// Such as "rule `taxes`".
    pub title: &'a str,
    /// The name of the game or mod that it is written in.
    pub package: &'a str,
    /// How many rows its blocks have run for.
    pub rows: u64,
    /// The steps of work that it has taken.
    pub work: u64,
}

impl Rules {
    /// How the rules will be run: the plan of each part of a tick in its order, and of each reaction.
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

impl World {
    /// As [`tick`](Self::tick), showing the world to `after` when each phase has run. Peers that have
    /// parted compare their hashes here to find the first rule at fault, and a profiler reads its clock.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("global n: int\n rule a { n += 1 }\n rule b { n *= 2 }")?;
    /// let mut hashes = Vec::new();
    /// ordain::World::new(&rules, 0)?.tick_by_phases(|phase, world| hashes.push((phase.title.to_owned(), world.hash())))?;
    /// assert_eq!(hashes[1].0, "rule `b`");
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn tick_by_phases(&mut self, mut after: impl FnMut(Phase, &World)) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let rules = self.rules.clone();
        let (engine, program) = (&rules.0.engine, &rules.0.engine.program);
        engine.start_tick(&mut self.state, &mut self.session)?;
        for part in engine.phases(self.state.tick) {
            let (rows, work) = (self.session.rows, self.session.work_left());
            engine.run_phases(&mut self.state, &mut self.session, [part])?;
            let header = match part {
                Part::Expiry => None,
                Part::Condition(at) => Some(&program.conditions[at].header),
                Part::Rule(at) => Some(&program.rules[at].effect.header),
                Part::Event(at) => Some(&program.events[at].body.header),
            };
            let package = header.and_then(|header| program.package_of(header.span.file));
            let phase = Phase {
                title: header.map_or("the end of modifiers", |header| &header.title),
                package: package
                    .filter(|_| program.packages.len() > 1)
                    .map_or(rules.name(), |package| &package.name),
                rows: self.session.rows - rows,
                work: work - self.session.work_left(),
            };
            let _host = FloatMode::leave();
            after(phase, self);
        }
        Ok(())
    }

    /// Records from now on each change of a stored field, a stat or a derived field of an entity, with
    /// the statement that made it. Ticks are slower meanwhile, and give the same results. The entity may be one
    /// that a clone has spawned, and this world has yet to.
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

    /// As [`trace`](Self::trace), for a global.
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
            Storage::Stat(_, index) | Storage::Derived(index) => {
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

    /// Takes the changes of traced fields, in order. Up to 100,000 are kept until then.
    pub fn take_writes(&mut self) -> Vec<Write> {
        let _mode = FloatMode::enter();
        self.rules.0.engine.observe(&mut self.state, &mut self.session);
        std::mem::take(&mut self.session.writes)
    }

    /// Ends every trace.
    pub fn stop_tracing(&mut self) {
        self.session.watches.clear();
    }
}
