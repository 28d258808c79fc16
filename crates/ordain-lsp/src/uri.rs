//! Converts between URIs and source names. A source's name is its file path, or its URI if it is
//! not a file. Editors spell one URI in several ways, so the server compares only names.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// The internal scheme of a URI that wraps other text, percent-encoded. No editor ever sees it.
const WRAPPER: &str = "ordain-verbatim:";

/// Converts any text to a `Uri`. Editors leave characters such as `[` and `é` unescaped, which
/// `Uri` rejects, and may know a document only by that spelling. Such text is wrapped in a URI with
/// the scheme `WRAPPER`, so that it can be sent back unchanged.
pub fn wrap(text: &str) -> Uri {
    match text.parse() {
        Ok(uri) if !text.starts_with(WRAPPER) => uri,
        _ => {
            let wrapped = format!("{WRAPPER}{}", utf8_percent_encode(text, NON_ALPHANUMERIC));
            wrapped.parse().expect("a scheme and escaped text make a URI")
        }
    }
}

/// Returns the original text of a URI that [`wrap`] made.
pub fn unwrap(uri: &str) -> Cow<'_, str> {
    uri.strip_prefix(WRAPPER)
        .map_or(uri.into(), |text| percent_decode_str(text).decode_utf8_lossy())
}

pub fn to_name(uri: &Uri) -> String {
    let uri = unwrap(uri.as_str());
    let Some((_, rest)) =
        uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))
    else {
        return uri.into();
    };
    // RFC 8089 lets the host be left out with its slashes, be empty, or be `localhost`.
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", rest),
    };
    let [host, path] = [host, path].map(|part| percent_decode_str(part).decode_utf8_lossy());
    let path = match path.trim_start_matches('/').as_bytes() {
        _ if !host.is_empty() && !host.eq_ignore_ascii_case("localhost") => {
            format!("//{host}{path}")
        }
        [drive, b':', ..] if cfg!(windows) => {
            format!("{}{}", drive.to_ascii_uppercase() as char, &path.trim_start_matches('/')[1..])
        }
        _ => path.into(),
    };
    normalized(Path::new(&path)).display().to_string()
}

pub fn from_name(name: &str) -> Uri {
    let path = if cfg!(windows) { name.replace('\\', "/") } else { name.into() };
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    wrap(&format!("{start}{}", utf8_percent_encode(&path, ESCAPED)))
}

/// Removes `.` and `..` from a path. Symlinks are not resolved, so paths match the editor's.
pub fn normalized(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir || !normalized.pop() {
            normalized.push(part);
        }
    }
    normalized
}
