//! `ordain completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::console::Console;
use crate::json::Json;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), ordain::Error> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "ordain", &mut script);
    if console.json {
        console.result(Json::object([
            ("shell", args.shell.to_string().as_str().into()),
            ("script", (*String::from_utf8_lossy(&script)).into()),
        ]));
    } else {
        console.bytes(&script);
    }
    Ok(())
}
