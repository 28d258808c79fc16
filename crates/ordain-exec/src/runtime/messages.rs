//! `log` and `emit`.

use ordain_builtins::{Datum, Limit};

use super::Runner;
use crate::physical::Eval;
use crate::value::{Message, Value};

/// The estimated bytes of a message apart from its values.
const MESSAGE_BYTES: u64 = 96;

impl Runner<'_> {
    /// Charges work and memory for a message whose values take `bytes` bytes.
    pub(super) fn allow_message(&mut self, bytes: u64) -> Result<(), Limit> {
        let bytes = bytes + MESSAGE_BYTES;
        self.charge(bytes)?;
        if self.session.message_bytes + bytes > self.state.spare_bytes() {
            return Err(Limit::Memory);
        }
        self.session.message_bytes += bytes;
        self.session.waiting_bytes += bytes;
        Ok(())
    }

    /// Queues the message of an `emit`, or of a `log` if `name` is `None`.
    pub(super) fn send_message(
        &mut self,
        name: Option<&str>,
        args: &[Eval],
        values: impl Iterator<Item = Datum>,
    ) -> Result<(), Limit> {
        let mut args: Vec<_> = values
            .zip(args)
            .map(|(value, arg)| self.engine.export(self.state, &value, &arg.expr.ty))
            .collect();
        let bytes = name.map_or(0, str::len) as u64 + args.iter().map(Value::bytes).sum::<u64>();
        self.allow_message(bytes)?;
        let tick = self.state.tick;
        self.session.messages.push(match (name, &mut args[..]) {
            (None, [Value::Text(text)]) => Message::Log { tick, text: std::mem::take(text) },
            _ => Message::Emit { tick, name: name.unwrap_or_default().into(), args },
        });
        Ok(())
    }
}
