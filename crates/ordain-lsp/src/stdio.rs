//! Carries messages over standard input and output.

use std::io::{self, ErrorKind, Write};
use std::thread;

use lsp_server::{Connection, Message};

/// Serves one editor until it goes, and gives whether it asked for a shutdown first. Unlike
/// `Connection::stdio`, it goes on after a message that cannot be read.
pub fn serve_stdio() -> bool {
    let (server, Connection { sender, receiver }) = Connection::memory();
    // This thread is left behind, as it may wait for input for ever.
    thread::spawn(move || {
        loop {
            match Message::read(&mut io::stdin().lock()) {
                Ok(Some(message)) => drop(sender.send(message)),
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    let _ =
                        writeln!(io::stderr(), "passed over a message: {:.200}", error.to_string());
                }
                _ => break,
            }
        }
    });
    thread::scope(|scope| {
        scope.spawn(move || {
            receiver.iter().try_for_each(|message| message.write(&mut io::stdout()))
        });
        crate::serve(server)
    })
}
