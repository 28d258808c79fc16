//! Turns the bytes of a file into text, whichever way an editor or a spreadsheet saved it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{Diagnostic, Source};

impl Source {
    /// Reads UTF-8, UTF-16 with a byte order mark, or a legacy encoding such as Windows-1252 or
    /// Shift JIS, which is detected as a web browser would detect it.
    ///
    /// Binary files, and bytes that do not fit a byte order mark, give an error.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Source, Diagnostic> {
        Ok(Self::decode_with_warning(name, bytes, None)?.0)
    }

    /// Like [`decode`](Self::decode), but also returns a warning if the encoding had to be guessed.
    /// `declared` is the encoding that the file claims to have, which is used instead of a guess.
    pub fn decode_with_warning(
        name: impl Into<String>,
        bytes: &[u8],
        declared: Option<&str>,
    ) -> Result<(Source, Option<Diagnostic>), Diagnostic> {
        let known = known_encoding(bytes, declared);
        let (text, encoding, is_damaged) = known.unwrap_or_else(|| guess(bytes)).decode(bytes);
        let source = Source::new(name, text);
        if source.text().contains('\0') {
            let kind = match bytes.starts_with(b"PK") {
                true => "a workbook or an archive, not text",
                false => "binary, or UTF-16 without a byte order mark",
            };
            return Err(Diagnostic::error("encoding", format!("this file is {kind}"))
                .in_file(source.name())
                .with_hint("save it as text in UTF-8; for a table, choose CSV UTF-8"));
        }
        if is_damaged {
            let at = source.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let message = format!("this file is {}, but these bytes are not", encoding.name());
            return Err(Diagnostic::error("encoding", message)
                .at(&source, at..at + 1)
                .with_hint("type the character again, and save the file as UTF-8"));
        }
        let warning = known.is_none().then(|| guess_warning(&source, encoding));
        Ok((source, warning))
    }
}

/// The bytes of `text` in the encoding of `original`, with its byte order mark if it has one.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let encoding = known_encoding(original, None).unwrap_or_else(|| guess(original));
    let mark = Encoding::for_bom(original).map_or(0, |(_, length)| length);
    let mut bytes = original[..mark].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend_from_slice(&encoding.encode(text).0);
    }
    bytes
}

fn known_encoding(bytes: &[u8], declared: Option<&str>) -> Option<&'static Encoding> {
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let declared = declared.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    // If the encoding declaration was readable as ASCII, the file cannot be UTF-16, so a declared
    // UTF-16 is treated as UTF-8.
    let declared = declared.map(Encoding::output_encoding);
    marked.or_else(|| str::from_utf8(bytes).ok().map(|_| UTF_8)).or(declared)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// Warns that the encoding was guessed. A guess from a few letters may be wrong, so the warning
/// points at the first non-ASCII character for the user to check.
fn guess_warning(source: &Source, encoding: &'static Encoding) -> Diagnostic {
    let at = source.text().find(|c: char| !c.is_ascii()).unwrap_or(0);
    let message = format!("this file is not UTF-8, and was read as {}", encoding.name());
    Diagnostic::warning("encoding", message)
        .at(source, at..at + 1)
        .with_hint("check that this reads right, and save the file as UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> (String, Option<Diagnostic>) {
        let (source, warning) = Source::decode_with_warning("file", bytes, None).unwrap();
        (source.text().to_owned(), warning)
    }

    #[test]
    fn every_form_of_unicode_gives_the_same_text_and_no_warning() {
        let (wanted, marked) = ("São Paulo,1\n", "\u{feff}São Paulo,1\n");
        let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [Vec::from(wanted), marked.into(), little, big] {
            let (text, warning) = read(&bytes);
            assert_eq!((text.as_str(), warning.is_none()), (wanted, true));
            assert_eq!(encode_like(&bytes, wanted), bytes);
        }
    }

    #[test]
    fn legacy_encodings_are_detected_and_named() {
        for (label, wanted) in [
            ("windows-1252", "name\nSão Paulo\nKöln\n"),
            ("windows-1251", "name\nМосква\nНижний Новгород\n"),
            ("windows-1250", "name\nŁódź\nGdańsk\nBiałystok\nŚwinoujście\n"),
            ("Shift_JIS", "name\n東京\nさいたま\n名古屋\n"),
        ] {
            let (bytes, ..) = Encoding::for_label(label.as_bytes()).unwrap().encode(wanted);
            let (text, warning) = read(&bytes);
            assert_eq!(text, wanted);
            assert!(
                warning.is_some_and(|it| it.message().ends_with(label) && it.line() == Some(2))
            );
            assert_eq!(encode_like(&bytes, wanted), *bytes);
        }
    }

    #[test]
    fn damaged_text_is_never_read_in_silence() {
        assert_eq!(read(b"Her\xc4\x81t\nS\xe3o").1.map(|it| it.code()), Some("encoding"));
        let error = Source::decode("file", b"\xef\xbb\xbfHer\xc4\x81t\nS\xe3o").unwrap_err();
        assert_eq!((error.code(), error.line(), error.column()), ("encoding", Some(2), Some(2)));
    }

    #[test]
    fn what_is_not_text_is_named() {
        let message = |bytes: &[u8]| Source::decode("file", bytes).unwrap_err().to_string();
        assert!(message(b"PK\x03\x04\x14\x00\x00\x00\x08\x00").contains("workbook"));
        assert!(message(b"a\0,\0b\0").contains("UTF-16 without a byte order mark"));
    }
}
