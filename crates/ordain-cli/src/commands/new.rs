//! `ordain new`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use ordain::{Diagnostic, Error, printable, write_file};

use crate::console::Console;
use crate::interrupt::write_whole;
use crate::json::Json;

const MANIFEST: &str = include_str!("../../template/ordain.toml");
const RULES: &str = include_str!("../../template/rules.ord");
const NATIONS: &str = include_str!("../../template/data/Nation.csv");
const TOWNS: &str = include_str!("../../template/data/Town.csv");

/// The game's name in the template. It is replaced by the folder's name, unless that is blank.
const PLACEHOLDER: &str = "my-game";

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make. If it exists, it must be empty
    dir: PathBuf,
}

pub fn execute(Args { dir }: &Args, console: &mut Console) -> Result<(), Error> {
    let shown = dir.display().to_string();
    let cannot = |why| Diagnostic::error("io", format!("cannot make a game in `{shown}`: {why}"));
    match std::fs::read_dir(dir).map(|mut entries| entries.next().is_some()) {
        Ok(true) => {
            let error = Diagnostic::error("io", format!("`{shown}` is not empty"));
            return Err(error.with_hint("name a folder that is new or empty").into());
        }
        Err(why) if why.kind() != ErrorKind::NotFound => return Err(cannot(why).into()),
        _ => std::fs::create_dir_all(dir.join("data")).map_err(cannot)?,
    }

    let name = name_of(dir);
    // A JSON string is a TOML string too, once DEL is escaped.
    let quoted = |text: &str| Json::from(text).to_string();
    let manifest = MANIFEST.replacen(&quoted(PLACEHOLDER), &quoted(&name), 1);
    let files = [
        ("ordain.toml", manifest.as_str()),
        ("rules.ord", RULES),
        ("data/Nation.csv", NATIONS),
        ("data/Town.csv", TOWNS),
    ];
    let written = write_whole(dir, || {
        files.iter().try_for_each(|(file, text)| write_file(dir.join(file), text.as_bytes()))
    });
    if written.is_err() {
        // Remove the partial game, or a second attempt would fail because the folder is not empty.
        files.iter().for_each(|(file, _)| drop(std::fs::remove_file(dir.join(file))));
        let _ = std::fs::remove_dir(dir.join("data"));
        return written;
    }

    if console.json {
        console.result(Json::object([
            ("name", name.as_str().into()),
            ("path", shown.as_str().into()),
            ("files", Json::list(files.map(|(file, _)| file))),
        ]));
    } else {
        let shown = printable(&shown);
        console.result(format_args!("Made a game in {shown}. Read its rules.ord, then try:\n"));
        console.result(format_args!("    ordain run {}", shell_word(&shown)));
    }
    Ok(())
}

fn name_of(dir: &Path) -> String {
    // `.` has no name until it is resolved.
    let dir = dir.canonicalize().unwrap_or_else(|_| dir.into());
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    if name.trim().is_empty() { PLACEHOLDER.into() } else { name.trim().into() }
}

fn shell_word(path: &str) -> String {
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into() };
    if is_plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
