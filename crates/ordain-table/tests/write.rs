//! Tests that written tables read back unchanged, and that no input makes the reader panic.

use fastrand::Rng;
use ordain_syntax::{Diagnostic, Source};
use ordain_table::{Table, Writer};

const NAMES: &[&str] = &["a", "b", "c", "A"];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "'", "'", "\"", ",", ";", "\t", "|", "\n", "\r", " ", "\u{a0}", "\u{feff}", "=", "+", "-", "@",
    "a", "b", "a;b;c", "é", "1", "1,5", "1.234", ".", "e", "sep=;", "\x1a", "#", "# ", "\r\n",
];

fn random_text(rng: &mut Rng, longest: usize) -> String {
    let piece = |rng: &mut Rng| match PIECES.get(rng.usize(..=PIECES.len())) {
        Some(piece) => piece.to_string(),
        None => rng.char('\x01'..).to_string(),
    };
    (0..rng.usize(..=longest)).map(|_| piece(rng)).collect()
}

fn random_number(rng: &mut Rng) -> f64 {
    let any = f64::from_bits(rng.u64(..));
    match rng.u8(..3) {
        0 if any.is_finite() => any,
        1 => rng.i64(-999_999_999_999..999_999_999_999) as f64 / 10_u64.pow(rng.u32(..14)) as f64,
        _ => f64::from(rng.i32(-99_999..99_999)) / 1000.0,
    }
}

fn written(header: &[&str], write: impl FnOnce(&mut Writer<Vec<u8>>)) -> String {
    let mut writer = Writer::new(Vec::new(), header).unwrap();
    write(&mut writer);
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

#[test]
fn written_forms() {
    let check =
        |text, cell: &str| assert_eq!(written(&["a"], |w| w.text(text).unwrap())[2..], *cell);
    check("'s-Hertogenbosch", "'s-Hertogenbosch\n");
    check("=1+1", "'=1+1\n");
    check("'=1+1", "''=1+1\n");
    check("", "'\n");
    check("# a", "'# a\n");
    check("Total", "\"Total\"\n");
    check(" a", "' a\n");
    check("a ", "'a '\n");
    check("1,5", "\"'1,5\"\n");
    check("a;\"b\"", "\"a;\"\"b\"\"\"\n");
    let text = written(NAMES, |writer| {
        [-3.0, 0.1, -0.0, 1e-300].into_iter().for_each(|n| writer.number(n).unwrap());
        writer.end_row().unwrap();
        writer.end_row().unwrap();
        writer.bool(true).unwrap();
    });
    assert_eq!(text, "a,b,c,A\n-3,0.1,-0,1e-300\n\"\",,,\ntrue,,,\n");
}

#[test]
fn what_would_not_read_back_is_refused() {
    assert!(Writer::new(Vec::new(), &[]).is_err());
    let text = written(&["a"], |writer| {
        assert!(writer.number(f64::NAN).is_err());
        writer.number(1.0).unwrap();
        assert!(writer.empty().is_err());
    });
    assert_eq!(text, "a\n1\n");
}

#[test]
fn any_rows_read_back_the_same() {
    for seed in 0..5000 {
        let rng = &mut Rng::with_seed(seed);
        let header = &NAMES[..rng.usize(1..=NAMES.len())];
        let numeric = rng.usize(..=header.len());
        let height = if seed == 0 { 30_000 } else { rng.usize(..5) };
        let numbers: Vec<_> =
            (0..height).map(|_| (rng.u8(..4) > 0).then(|| random_number(rng))).collect();
        let mut cell = || (rng.u8(..4) > 0).then(|| random_text(rng, 4));
        let texts: Vec<Vec<_>> =
            (0..height).map(|_| header.iter().map(|_| cell()).collect()).collect();
        let file = written(header, |writer| {
            for (row, number) in texts.iter().zip(&numbers) {
                for (at, text) in row.iter().enumerate() {
                    match (at == numeric, number, text) {
                        (true, Some(number), _) => writer.number(*number).unwrap(),
                        (false, _, Some(text)) => writer.text(text).unwrap(),
                        _ => writer.empty().unwrap(),
                    }
                }
                writer.end_row().unwrap();
            }
        });

        let table = Table::read(&Source::decode("t.csv", file.as_bytes()).unwrap(), NAMES).unwrap();
        let plain: Vec<_> = csv::Reader::from_reader(file.as_bytes()).into_records().collect();
        assert_eq!((table.len(), plain.len()), (height, height), "{file:?}");
        for (at, name) in header.iter().enumerate() {
            let column = table.column(name).expect(&file);
            if at == numeric {
                assert_eq!(column.numbers(&mut Vec::new()), numbers, "{file:?}");
                continue;
            }
            for (row, cells) in texts.iter().enumerate() {
                assert_eq!(column.text(row), cells[at].as_deref(), "{file:?}");
                let shown = plain[row].as_ref().unwrap()[at].trim_start();
                assert!(!shown.starts_with(['=', '+', '-', '@']), "{file:?}");
            }
        }
    }
}

#[test]
fn any_text_gives_finite_numbers_or_errors_in_the_file() {
    for seed in 0..10_000 {
        let rng = &mut Rng::with_seed(seed);
        let text = ["", "a\n", "a,b\n", "a;b\n"][rng.usize(..4)].to_owned() + &random_text(rng, 20);
        let mut errors = Vec::new();
        match Table::read(&Source::new("t.csv", &text), NAMES) {
            Ok(table) => {
                for column in NAMES.iter().filter_map(|name| table.column(name)) {
                    assert!(column.numbers(&mut errors).iter().flatten().all(|n| n.is_finite()));
                    errors.push(column.locate_within(0, 1..3, Diagnostic::error("x", "x")));
                }
            }
            Err(found) => errors = found,
        }
        assert!(errors.iter().all(|error| error.file() == Some("t.csv")), "{text:?}");
    }
}
