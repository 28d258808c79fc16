//! Compiles a game for a world of some size, which its constants set, or which is made by repeating
//! the rows of its data files in memory.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use ordain::Rules;
use ordain::files::{Links, Listing, Role};

use super::{Game, Size};

impl Game {
    pub fn rules(&self, size: &Size) -> Result<Rules> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(self.name);
        let files = Listing::of(&folder, Links::Inside, &[Role::Rules]).files;
        let mut paths: Vec<_> = files.into_iter().map(|file| file.path).collect();
        paths.push(folder.join("ordain.toml"));
        for entry in fs::read_dir(folder.join("data"))? {
            paths.push(entry?.path());
        }
        let mut files = Vec::new();
        for path in &paths {
            let name = path.strip_prefix(&folder)?;
            let mut bytes =
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            if let Some((_, keys)) = self.repeated.iter().find(|(file, _)| Path::new(file) == name)
            {
                bytes = repeat_rows(&bytes, keys, size.copies)?;
            }
            files.push((name, bytes));
        }
        files.extend(self.added.iter().map(|&(name, text)| (Path::new(name), text.into())));
        let mut builder = Rules::builder().files(files);
        for &(name, value) in size.constants {
            builder = builder.constant(name, value);
        }
        Ok(builder.build()?)
    }
}

/// Repeats the rows of a CSV table. Every copy after the first appends its number to the cells in
/// the `keys` columns, so that links point within the same copy.
fn repeat_rows(table: &[u8], keys: &[&str], copies: usize) -> Result<Vec<u8>> {
    let mut reader = csv::Reader::from_reader(table);
    let header = reader.headers()?.clone();
    let rows = reader.records().collect::<Result<Vec<_>, _>>()?;
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&header)?;
    for copy in 1..=copies {
        for row in &rows {
            writer.write_record(header.iter().zip(row).map(|(column, cell)| {
                let is_renamed = copy > 1 && keys.contains(&column) && !cell.is_empty();
                if is_renamed { format!("{cell} #{copy}") } else { cell.to_owned() }
            }))?;
        }
    }
    Ok(writer.into_inner()?)
}

#[cfg(test)]
mod tests {
    use super::repeat_rows;

    #[test]
    fn links_stay_within_their_copy() {
        let table = b"name,ally,size\n\"a, b\",c,1\nc,,2\n";
        let twice = repeat_rows(table, &["name", "ally"], 2).unwrap();
        assert_eq!(twice, [&table[..], b"\"a, b #2\",c #2,1\nc #2,,2\n"].concat());
    }
}
