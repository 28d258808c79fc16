//! Honours the encoding that a file declares.

use encoding_rs::Encoding;
use ordain::{Diagnostic, Source};
use ordain_report::quoted;

/// With a warning if the declaration is probably wrong.
pub fn decode(name: &str, bytes: &[u8]) -> Result<(Source, Option<Diagnostic>), Diagnostic> {
    // A byte order mark, or UTF-16, hides the declaration from this search, and rightly overrules it.
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
    let Some((at, label)) = declared(&head) else {
        return Ok((Source::decode(name, bytes)?, None));
    };
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        return Err(Diagnostic::error(
            "encoding",
            format!("the encoding {} is unknown", quoted(label)),
        )
        .at(&Source::new(name, head.as_ref()), at..at + label.len())
        .with_hint("save the file as UTF-8, and declare that"));
    };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let (text, is_damaged) = encoding.output_encoding().decode_without_bom_handling(bytes);
    let source = Source::new(name, text);
    if is_damaged {
        let at = source.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let message =
            format!("this file declares the encoding {label}, but these bytes are not in it");
        return Err(Diagnostic::error("encoding", message)
            .at(&source, at..at + 1)
            .with_hint("save the file as UTF-8, or declare its encoding, such as windows-1252"));
    }
    // Accented letters of one byte each hardly ever form UTF-8 by chance.
    let is_utf_8 = encoding.is_single_byte() && !bytes.is_ascii() && str::from_utf8(bytes).is_ok();
    let doubt = is_utf_8.then(|| {
        Diagnostic::warning(
            "encoding",
            format!("this file declares {label}, but seems to be UTF-8"),
        )
        .at(&source, at..at + label.len())
        .with_hint("declare UTF-8, or names with accents are garbled")
    });
    Ok((source, doubt))
}

/// The label in `<?xml … encoding="label"?>`, and where it starts.
fn declared(head: &str) -> Option<(usize, &str)> {
    let declaration = head.split_once("?>").filter(|_| head.starts_with("<?xml"))?.0;
    let value = declaration.split_once("encoding")?.1.split_once(['"', '\''])?.1;
    Some((declaration.len() - value.len(), value.split_once(['"', '\''])?.0))
}
