//! The language server, and the one crate that knows the editor protocol. Internal to Ordain: use
//! `ordain lsp`.

mod analysis;
mod answers;
mod packages;
mod project;
mod protocol;
mod publish;
mod server;
mod stdio;
mod uri;
mod workspace;

pub use lsp_server::{Connection, Message};
pub use server::serve;
pub use stdio::serve_stdio;
