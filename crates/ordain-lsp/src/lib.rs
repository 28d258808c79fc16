//! The language server, and the one crate that knows the editor protocol. Internal to Ordain: use
//! `ordain lsp`.

mod analysis;
mod answers;
mod client;
mod diagnostics;
mod packages;
mod project;
mod protocol;
mod publish;
mod server;
mod stdio;
mod tables;
mod text;
mod uri;
mod wire;
mod workspace;

pub use stdio::serve_stdio;
// These are exported so that the tests and the benchmark can connect to the server in memory.
pub use {
    lsp_server::{Connection, Message},
    server::serve,
};
