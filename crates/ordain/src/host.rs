//! Calls from rules into the host.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use ordain_exec::{Budget, Engine, HostFunction, Options};
use ordain_simd::FloatMode;
use ordain_world::State;

use crate::access::Reader;
use crate::field::Storage;
use crate::{Entity, Error, Field, FieldType, Value};

/// The maximum recursion depth when a host function reads a derived field that calls the host
/// again. The checker cannot see this recursion, so it is limited at run time.
const MOST_NESTED_READS: u32 = 4;

thread_local! {
    static NESTED_READS: Cell<u32> = const { Cell::new(0) };
}

/// A call of an `extern fn`: its arguments, and the world as the calling statement sees it.
pub struct Call<'a> {
    reader: Reader<'a>,
    args: &'a [Value],
}

impl Call<'_> {
    /// Returns the arguments, which have the declared types. An entity may be [`Value::None`].
    pub fn args(&self) -> &[Value] {
        self.args
    }

    /// Returns the name of an entity's kind, as [`Rules::kind_name`](crate::Rules::kind_name) does.
    pub fn kind_name(&self, entity: Entity) -> Option<&str> {
        Some(&self.reader.state.schema()[self.reader.engine.kind_of(entity)?].name)
    }

    /// Resolves a field, as [`Rules::field`](crate::Rules::field) does. If the function is called
    /// often, keep the handle in a [`OnceLock`](std::sync::OnceLock).
    pub fn field<T: FieldType>(&self, kind: &str, name: &str) -> Result<Field<T>, Error> {
        Field::resolve(&self.reader.engine.program, self.reader.identity, kind, name)
    }

    /// Reads a field, as [`World::get`](crate::World::get) does.
    ///
    /// The work of computing a derived field or a stat is charged to the calling statement. A
    /// derived field may itself call the host. Such reads nest at most four deep.
    pub fn get<T: FieldType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        let _nested = match field.storage {
            Storage::Stored(_) => None,
            Storage::Derived(_) | Storage::Stat(..) => Some(NestedRead::enter()?),
        };
        self.reader.get(entity, field)
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("args", &self.args).finish_non_exhaustive()
    }
}

/// A guard that adds 1 to `NESTED_READS` and undoes that when dropped, even if the host panics.
struct NestedRead;

impl NestedRead {
    fn enter() -> Result<Self, Error> {
        if NESTED_READS.get() == MOST_NESTED_READS {
            let message = format!(
                "host functions and derived fields call each other more than {MOST_NESTED_READS} deep"
            );
            return Err(Error::new("limit", message));
        }
        NESTED_READS.set(NESTED_READS.get() + 1);
        Ok(Self)
    }
}

impl Drop for NestedRead {
    fn drop(&mut self) {
        NESTED_READS.set(NESTED_READS.get() - 1);
    }
}

/// Wraps a host function so that the engine can call it. `identity` is that of the rules being
/// built, against which the function's handles are checked.
pub(crate) fn wrap(
    identity: u64,
    function: impl Fn(&Call) -> Result<Value, Box<dyn std::error::Error>> + Send + Sync + 'static,
) -> HostFunction {
    let options = Options { threads: Some(1), ..Options::default() };
    Arc::new(move |engine: &Engine, state: &State, budget: &Budget, args: &[Value]| {
        let reader = Reader { engine, state, options: &options, identity, budget: Some(budget) };
        let _mode = FloatMode::leave();
        function(&Call { reader, args }).map_err(|error| one_line(&*error))
    })
}

/// Returns an error's message for use inside a fault. An Ordain `Error` displays with a source
/// excerpt, so only the message of its first diagnostic is used.
pub(crate) fn one_line(error: &(dyn std::error::Error + 'static)) -> String {
    match error.downcast_ref::<Error>().and_then(|own| own.diagnostics().first()) {
        Some(diagnostic) => diagnostic.message().to_owned(),
        None => error.to_string(),
    }
}
