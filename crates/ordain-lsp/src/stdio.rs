//! Carries messages over standard input and output.

use std::io::{self, BufRead, Read, Write};
use std::thread;

use lsp_server::{Connection, ErrorCode, Message, ResponseError};
use serde_json::json;

/// Serves one editor over standard input and output until it exits or disconnects. Returns whether
/// it sent `shutdown` first.
pub fn serve_stdio() -> bool {
    let (server, Connection { sender, receiver }) = Connection::memory();
    // The reader thread is never joined, since it may block on standard input for ever.
    thread::spawn(move || {
        // Messages are read here because `Connection::stdio` stops at the first malformed one.
        while let Ok(Some(body)) = read_body(&mut io::stdin().lock()) {
            match decode(body) {
                Ok(message) => drop(sender.send(message)),
                Err(error) => drop(refuse(&error)),
            }
        }
    });
    thread::scope(|scope| {
        scope.spawn(move || {
            receiver.iter().try_for_each(|message| message.write(&mut io::stdout().lock()))
        });
        crate::serve(server)
    })
}

/// Reads the body of the next message. Returns `None` at the end of the input.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.split_once("content-length:") {
            length = value.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(body));
        }
    }
}

fn decode(mut body: Vec<u8>) -> serde_json::Result<Message> {
    replace_lone_surrogates(&mut body);
    serde_json::from_str(&String::from_utf8_lossy(&body))
}

/// Replaces each lone UTF-16 surrogate, which a Rust string cannot hold, with U+FFFD. That is also
/// one UTF-16 unit, so all positions stay correct.
fn replace_lone_surrogates(json: &mut [u8]) {
    let escape_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        at += match (escape_at(json, at), &json[at..]) {
            (Some(0xD800..=0xDBFF), _)
                if matches!(escape_at(json, at + 6), Some(0xDC00..=0xDFFF)) =>
            {
                12
            }
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            // Some editors send a lone surrogate as three raw bytes, as if it were valid in UTF-8.
            (_, [0xED, 0xA0..=0xBF, 0x80..=0xBF, ..]) => {
                char::REPLACEMENT_CHARACTER.encode_utf8(&mut json[at..]).len()
            }
            (_, [b'\\', ..]) => 2,
            _ => 1,
        };
    }
}

/// Answers a malformed message. JSON-RPC requires an error with a null id, which `Message` cannot
/// represent, so the response is written directly.
fn refuse(error: &serde_json::Error) -> io::Result<()> {
    let code = if error.is_data() { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
    let failure = ResponseError { code: code as i32, message: error.to_string(), data: None };
    let body = json!({ "jsonrpc": "2.0", "id": null, "error": failure }).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()?;
    writeln!(io::stderr(), "passed over a message: {error}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        for (sent, read) in [
            (&br"a\ud83dz"[..], "a\u{fffd}z"),
            (br"\uDE00\ud83d", "\u{fffd}\u{fffd}"),
            (br"\ud83d\ud83d\ude00", "\u{fffd}😀"),
            (br"\ud83d\n\u00e9", "\u{fffd}\né"),
            (br"\\ud83d\\\ud83d", "\\ud83d\\\u{fffd}"),
            (b"\xed\xa0\xbd\xed\x9f\xbf\xff", "\u{fffd}\u{d7ff}\u{fffd}"),
        ] {
            let body = [br#"{"method":"m","params":""#, sent, br#""}"#].concat();
            let Ok(Message::Notification(note)) = decode(body) else { panic!("{read}") };
            assert_eq!(note.params, read);
        }
    }

    #[test]
    fn messages_are_cut_by_their_lengths() {
        let mut input = &b"content-length:2\r\nContent-Type: x\r\n\r\nab\
            stray\r\n\r\nContent-Length: 1\r\n\r\ncContent-Length: 99999999999999\r\n\r\nd"[..];
        let bodies: Vec<_> = std::iter::from_fn(|| read_body(&mut input).unwrap()).collect();
        assert_eq!(bodies, [&b"ab"[..], b"c", b"d"]);
    }
}
