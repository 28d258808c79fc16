//! A source is named by the path of its file, or by its URI if it is no file. Editors spell one URI
//! in several ways, and so those are never compared.

use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

pub fn to_name(uri: &str) -> String {
    let Some(rest) = uri.strip_prefix("file://") else { return uri.into() };
    let path =
        percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).decode_utf8_lossy();
    let path = match path.as_bytes() {
        [b'/', drive, b':', ..] if cfg!(windows) => {
            format!("{}{}", drive.to_ascii_uppercase() as char, &path[2..])
        }
        [b'/', ..] => path.into(),
        _ => format!("//{path}"),
    };
    tidy(Path::new(&path)).display().to_string()
}

pub fn from_name(name: &str) -> String {
    let path = if cfg!(windows) { name.replace('\\', "/") } else { name.into() };
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(&path, ESCAPED))
}

/// Without `.` and `..`. Links are left as the editor sees them.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir || !tidy.pop() {
            tidy.push(part);
        }
    }
    tidy
}
