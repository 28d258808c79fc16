//! Calls from rules and formulas into C.

use std::ffi::c_void;

use ordain::{Call, Entity, Error, Value};

use crate::error::{Status, give, misuse};
use crate::field::CField;
use crate::pointers::{Out, Text, needed};
use crate::value::{CValue, Owner};

/// The signature of C's `ordain_function`.
pub type Function = extern "C" fn(*mut c_void, &mut CCall, *const CValue, usize);

type Answer = Result<Value, Box<dyn std::error::Error>>;

/// The type behind C's `ordain_call`.
pub struct CCall<'a> {
    /// Access to the calling world, or `None` if the caller is a formula, which has no world.
    world: Option<&'a Call<'a>>,
    answer: Option<Answer>,
}

pub struct Host {
    function: Function,
    data: *mut c_void,
}

// SAFETY: `data` is only passed back to the C callback, which the header says may run on any
// thread.
unsafe impl Send for Host {}
// SAFETY: shared access also only passes `data` back to the C callback.
unsafe impl Sync for Host {}

impl Host {
    pub fn new(function: Option<Function>, data: *mut c_void) -> Result<Self, Error> {
        Ok(Self { function: needed!(function)?, data })
    }

    pub fn call<'a>(&self, world: Option<&'a Call<'a>>, args: &[Value]) -> Answer {
        let (mut call, mut owner) = (CCall { world, answer: None }, Owner::default());
        (self.function)(self.data, &mut call, owner.lend(args), args.len());
        call.answer.unwrap_or_else(|| Err("it did not call `ordain_call_return`".into()))
    }
}

#[unsafe(no_mangle)]
extern "C" fn ordain_call_return(call: Option<&mut CCall>, result: CValue) {
    if let Some(call) = call {
        call.answer = Some(result.read().map_err(Into::into));
    }
}

#[unsafe(no_mangle)]
extern "C" fn ordain_call_fail(call: Option<&mut CCall>, message: Text) {
    if let Some(call) = call {
        call.answer = Some(Err(message.get().unwrap_or("it gave no reason").into()));
    }
}

#[unsafe(no_mangle)]
extern "C" fn ordain_call_get(
    call: Option<&CCall>,
    entity: u64,
    field: Option<&CField>,
    value: Out<CValue>,
) -> Status {
    give(value, || {
        let world = needed!(call)?.world.ok_or_else(|| misuse("a formula has no world to read"))?;
        Ok(world.get(Entity::from_bits(entity), needed!(field)?.any)?.into())
    })
}
