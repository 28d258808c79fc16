//! `ordain fmt`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ordain::files::{Links, Listing, Role, is_package};
use ordain::internal::resolve;
use ordain::{Diagnostic, Error, Source, printable};
use walkdir::{DirEntry, WalkDir};

use crate::console::Console;
use crate::interrupt::{will_write, write_whole};
use crate::json::Json;
use crate::permissions::AllowLinks;

/// The most bytes read from one input, so that an endless stream cannot hang the command. It is far
/// more than a game's source may have.
const MOST_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Rules files, folders of them, or `-` to format standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if any file is not formatted
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    links: AllowLinks,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let mut seen = std::collections::BTreeSet::new();
    for path in &args.paths {
        let is_folder = path.is_dir() && path != Path::new("-");
        let links = args.links.policy();
        let files = if is_folder {
            files_in(path, links, console)
        } else if let Err(error) = links.check_output(path) {
            console.report(&error);
            continue;
        } else {
            vec![path.clone()]
        };
        for file in files {
            if seen.insert(resolve(&file)) {
                let outcome = format(&file, args.check, console);
                console.accept(outcome);
            }
        }
    }
    Ok(())
}

/// Lists the rules files in `folder`, including those of nested games and mods, which loading a
/// game would skip.
fn files_in(folder: &Path, links: Links, console: &mut Console) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let inner = entries.filter_entry(|entry| {
        entry.file_type().is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let packages = inner.flatten().map(DirEntry::into_path).filter(|inner| is_package(inner));
    let mut files = Vec::new();
    for folder in [folder.to_owned()].into_iter().chain(packages) {
        let listing = Listing::of(&folder, links, &[Role::Rules]);
        console.report_all(&listing.errors);
        files.extend(listing.files.into_iter().map(|file| file.path));
    }
    files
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
    // Some legacy encodings have characters that can be read but not written.
    if is_changed && !check && ordain_syntax::encode_like(&bytes, source.text()) != bytes {
        let error = Diagnostic::error("encoding", "this file cannot be rewritten in its encoding");
        return Err(error.in_file(&name).with_hint("save it as UTF-8").into());
    }
    if is_changed && check {
        console.count(&Diagnostic::error("not-formatted", "this file is not formatted"));
    } else if is_changed && !is_stream {
        will_write([path], console);
        write_whole(path, || ordain::write_file(path, &ordain_syntax::encode_like(&bytes, &text)))?;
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
