//! `ordain fmt`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ordain::{Diagnostic, Error, Source, printable};
use walkdir::{DirEntry, WalkDir};

use crate::console::Console;
use crate::json::Json;

/// Far more than a game may have, so that an endless stream ends.
const MOST_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Rules files, folders of them, or `-` to format standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if any file is not formatted
    #[arg(long)]
    check: bool,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let mut seen = std::collections::BTreeSet::new();
    for path in &args.paths {
        let is_folder = path.is_dir() && path != Path::new("-");
        let files = if is_folder { files_in(path, console) } else { vec![path.clone()] };
        for file in files {
            if seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
                let outcome = format(&file, args.check, console);
                console.accept(outcome);
            }
        }
    }
    Ok(())
}

/// Unlike a game, this takes in the games and mods inside the folder.
fn files_in(folder: &Path, console: &mut Console) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let inner = entries.filter_entry(|entry| {
        entry.file_type().is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let packages =
        inner.flatten().map(DirEntry::into_path).filter(|inner| inner.join("ordain.toml").exists());
    let folders = [folder.to_owned()].into_iter().chain(packages);
    folders.filter_map(|folder| console.accept(ordain::rules_files(folder))).flatten().collect()
}

fn format(path: &Path, check: bool, console: &mut Console) -> Result<(), Error> {
    let is_stream = path == Path::new("-");
    let name = if is_stream { "standard input".into() } else { path.display().to_string() };
    let bytes = read(path, is_stream).map_err(|error| {
        Diagnostic::error("io", format!("cannot read `{name}`: {error}")).in_file(&name)
    })?;
    let source = Source::decode(&name, &bytes)?;
    let text = ordain_syntax::format(&source)?;
    let is_changed = text != source.text();
    if is_changed && check {
        console.count(&Diagnostic::error("not-formatted", "this file is not formatted"));
    } else if is_changed && !is_stream {
        ordain::write_file(path, &ordain_syntax::encode_like(&bytes, &text))?;
    }
    let gives_text = is_stream && !check;
    if console.json {
        let parts = [("file", name.as_str().into()), ("changed", is_changed.into())];
        let text = gives_text.then(|| ("text", text.as_str().into()));
        console.result(Json::object(parts.into_iter().chain(text)));
    } else if gives_text {
        console.bytes(&ordain_syntax::encode_like(&bytes, &text));
    } else if is_changed {
        let verb = if check { "would format" } else { "formatted" };
        console.result(format_args!("{verb} {}", printable(&name)));
    }
    Ok(())
}

fn read(path: &Path, is_stream: bool) -> io::Result<Vec<u8>> {
    let input: Box<dyn Read> =
        if is_stream { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    match input.take(MOST_BYTES).read_to_end(&mut bytes)? as u64 {
        MOST_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Ok(bytes),
    }
}
