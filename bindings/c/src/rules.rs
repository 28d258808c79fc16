//! Compiling rules, and resolving their fields.

use std::ffi::c_void;

use ordain::{Diagnostic, Error, Field, Kind, Limits, Mod, Rules, RulesBuilder, Value};

use crate::error::{Status, give};
use crate::host::{Function, Host};
use crate::pointers::{Out, Text, needed};
use crate::records;
use crate::value::CValue;

/// A builder whose steps return nothing to C, so their mistakes are kept for the end.
pub struct Gathering<T> {
    pub so_far: Option<T>,
    mistakes: Vec<Diagnostic>,
}

impl<T> Gathering<T> {
    pub fn new(start: T) -> Box<Self> {
        Box::new(Self { so_far: Some(start), mistakes: Vec::new() })
    }

    /// Takes a step, unless reading its arguments has failed.
    pub fn add<A>(this: Option<&mut Self>, args: Result<A, Error>, step: impl FnOnce(T, A) -> T) {
        match (this, args) {
            (Some(this), Ok(args)) => this.so_far = this.so_far.take().map(|it| step(it, args)),
            (Some(this), Err(error)) => this.mistakes.extend_from_slice(error.diagnostics()),
            (None, _) => {}
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.mistakes.is_empty() { Ok(()) } else { Err(self.mistakes.clone().into()) }
    }
}

pub fn both<A, B>(a: Result<A, Error>, b: Result<B, Error>) -> Result<(A, B), Error> {
    Ok((a?, b?))
}

/// `ordain_builder`.
type Builder = Gathering<RulesBuilder>;

/// `ordain_field`: the field as each type that it can be read as, or the reason why not.
#[derive(Clone)]
pub struct CField {
    pub kind: Kind,
    pub any: Field<Value>,
    pub number: Result<Field<f64>, Error>,
    pub bool: Result<Field<bool>, Error>,
    pub member: Result<Field<u32>, Error>,
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_load(folder: Text, rules: Out<Box<Rules>>) -> Status {
    give(rules, || Rules::load(folder.get()?).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_compile(text: Text, rules: Out<Box<Rules>>) -> Status {
    give(rules, || Rules::compile(text.get()?).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_warnings(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give(list, || Ok(records::diagnostics(needed(rules)?.warnings()).into()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_overrides(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give(list, || Ok(records::list(&needed(rules)?.overrides(), records::displayed).into()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_free(_: Option<Box<Rules>>) {}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_field(
    rules: Option<&Rules>,
    kind: Text,
    name: Text,
    field: Out<Box<CField>>,
) -> Status {
    give(field, || {
        let (rules, kind, name) = (needed(rules)?, kind.get()?, name.get()?);
        Ok(Box::new(CField {
            kind: rules.kind(kind)?,
            any: rules.field(kind, name)?,
            number: rules.field(kind, name),
            bool: rules.field(kind, name),
            member: rules.field(kind, name),
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_field_base(stat: Option<&CField>, base: Out<Box<CField>>) -> Status {
    give(base, || {
        let stat = needed(stat)?.clone();
        Ok(Box::new(CField { any: stat.any.base(), number: stat.number.map(Field::base), ..stat }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_field_free(_: Option<Box<CField>>) {}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_new() -> Box<Builder> {
    Builder::new(Rules::builder())
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_folder(builder: Option<&mut Builder>, folder: Text) {
    Builder::add(builder, folder.get(), RulesBuilder::folder);
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_mod(builder: Option<&mut Builder>, folder: Text) {
    Builder::add(builder, folder.get().map(Mod::folder), RulesBuilder::with_mod);
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_locale(builder: Option<&mut Builder>, language: Text, fluent: Text) {
    let args = both(language.get(), fluent.get());
    Builder::add(builder, args, |it, (language, fluent)| it.locale(language, fluent));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_source(builder: Option<&mut Builder>, name: Text, text: Text) {
    Builder::add(builder, both(name.get(), text.get()), |it, (name, text)| it.source(name, text));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_data(builder: Option<&mut Builder>, kind: Text, csv: Text) {
    Builder::add(builder, both(kind.get(), csv.get()), |it, (kind, csv)| it.data(kind, csv));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_constant(builder: Option<&mut Builder>, name: Text, value: CValue) {
    let args = both(name.get(), value.read());
    Builder::add(builder, args, |it, (name, value)| it.constant(name, value));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_function(
    builder: Option<&mut Builder>,
    name: Text,
    function: Option<Function>,
    data: *mut c_void,
) {
    Builder::add(builder, both(name.get(), Host::new(function, data)), |it, (name, host)| {
        it.function(name, move |call| host.call(Some(call), call.args()))
    });
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_limits(builder: Option<&mut Builder>, work: u64, memory: u64) {
    Builder::add(builder, Ok(Limits::defaults().work(work).memory(memory)), RulesBuilder::limits);
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_finish(
    builder: Option<Box<Builder>>,
    rules: Out<Box<Rules>>,
) -> Status {
    give(rules, || {
        let builder = needed(builder)?;
        builder.check()?;
        needed(builder.so_far)?.build().map(Box::new)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_free(_: Option<Box<Builder>>) {}
