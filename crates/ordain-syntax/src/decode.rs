//! Turns the bytes of a file into text, whichever way an editor or a spreadsheet saved it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Diagnostic, Source};

impl Source {
    /// Reads UTF-8, UTF-16 or Windows-1252, with or without a byte order mark.
    ///
    /// Binary files, and text that is damaged or mixes encodings, give an error.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Source, Diagnostic> {
        let (encoding, mark) = detect(bytes);
        let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
        let source = Source::new(name, text);
        if source.text().contains('\0') {
            let kind = if bytes.starts_with(b"PK") { "a workbook or an archive" } else { "binary" };
            return Err(Diagnostic::error("encoding", format!("this file is {kind}, not text"))
                .in_file(source.name())
                .with_hint("save it as text in UTF-8; for a table, choose CSV"));
        }
        if damaged {
            let at = source.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let message = format!("this file is {}, but these bytes are not", encoding.name());
            return Err(Diagnostic::error("encoding", message)
                .at(&source, at..at + 1)
                .with_hint("type the character again, and save the file as UTF-8"));
        }
        Ok(source)
    }
}

/// The bytes of `text` in the encoding of `original`, with its byte order mark if it has one.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = detect(original);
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

/// The encoding, and the length of the byte order mark.
fn detect(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0))
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // In UTF-16, every second byte of a Latin letter, digit or separator is zero.
    let head = &bytes[..bytes.len().min(512)];
    let zeros = |first: usize| head.iter().skip(first).step_by(2).filter(|&&b| b == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    if odd * 8 > head.len() && odd > even * 4 {
        return UTF_16LE;
    }
    if even * 8 > head.len() && even > odd * 4 {
        return UTF_16BE;
    }
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    // Windows-1252 rarely forms a UTF-8 sequence by chance, so many of them mean damaged UTF-8.
    let (mut sequences, mut strays) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        strays += usize::from(!chunk.invalid().is_empty());
        sequences += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
    }
    if strays > sequences { WINDOWS_1252 } else { UTF_8 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(bytes: &[u8]) -> String {
        Source::decode("file", bytes).unwrap().text().to_owned()
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let wanted = "São Paulo,1\n";
        let little: Vec<u8> = wanted.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = wanted.encode_utf16().flat_map(u16::to_be_bytes).collect();
        assert_eq!(text(wanted.as_bytes()), wanted);
        assert_eq!(text(format!("\u{feff}{wanted}").as_bytes()), wanted);
        assert_eq!(text(b"S\xe3o Paulo,1\n"), wanted);
        assert_eq!(text(&little), wanted);
        assert_eq!(text(&big), wanted);
        assert_eq!(text(&[&[0xff, 0xfe], &little[..]].concat()), wanted);
    }

    #[test]
    fn mixed_encodings_are_located() {
        let error = Source::decode("file", b"Her\xc4\x81t\nS\xe3o").unwrap_err();
        assert_eq!((error.code(), error.line(), error.column()), ("encoding", Some(2), Some(2)));
    }

    #[test]
    fn a_workbook_is_named() {
        let error = Source::decode("file", b"PK\x03\x04\x14\x00\x00\x00\x08\x00").unwrap_err();
        assert!(error.message().contains("workbook"), "{error}");
    }
}
