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
mod text;
mod uri;
mod workspace;

pub use stdio::serve_stdio;
// For the tests and the benchmark, which connect in memory.
#[doc(hidden)]
pub use {
    lsp_server::{Connection, Message},
    server::serve,
};
