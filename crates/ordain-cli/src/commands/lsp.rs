//! `ordain lsp`.

use ordain::{Diagnostic, Error};

#[derive(clap::Args)]
pub struct Args {
    /// Accepted because many editors pass it; there is no other transport
    #[arg(long)]
    stdio: bool,
}

pub fn execute() -> Result<(), Error> {
    if ordain_lsp::serve_stdio() {
        return Ok(());
    }
    Err(Diagnostic::error("io", "the editor went away without asking for a shutdown")
        .with_hint("this command is for an editor to start")
        .into())
}
