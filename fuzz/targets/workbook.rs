//! Fuzzes workbooks. The input is an `.xls` file, or else the parts of an `.xlsx` or `.ods` file, each
//! with its path on its first line and ending at a form feed. The parts are zipped here, as a
//! mutated archive would only fail its checksums.

#![no_main]

use std::io::{Cursor, Write};

use ordain::{Rules, World};
use ordain_fuzz::{accepted, check_diagnostics, limits, parts};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// The kinds that the seeds' sheets are named for.
const RULES: &str = "
    enum Season { dry, wet }
    content Tech { cost: int = 5; needs: set Tech }
    kind Good {
      name: key; basePrice: number = 1; rare: bool; sizes: [number]; motto: text
      rivals: [Good]; stock: int by Season
    }
";

fn zipped(input: &[u8]) -> Option<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for part in parts(input) {
        let (path, bytes) = part.split_at(part.iter().position(|&byte| byte == b'\n')?);
        archive.start_file(str::from_utf8(path).ok()?, options).ok()?;
        archive.write_all(&bytes[1..]).ok()?;
    }
    Some(archive.finish().ok()?.into_inner())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Ordain tells the format from the content, so one extension serves for all three.
    let Some(book) =
        input.starts_with(b"\xd0\xcf").then(|| input.to_vec()).or_else(|| zipped(input))
    else {
        return;
    };
    let builder = Rules::builder().source("rules.ord", RULES).limits(limits());
    let Some(rules) = accepted(builder.files([("data/world.xlsx", book)]).build()) else { return };
    check_diagnostics(rules.warnings());
    accepted(World::builder(&rules).threads(1).start());
});
