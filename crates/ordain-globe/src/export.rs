//! Writes a globe as CSV.

use std::io;
use std::path::{Path, PathBuf};

use ordain::table::Writer;
use ordain::{Diagnostic, Error, FloatGuard};

use crate::Globe;
use crate::model::position;

/// One of the tables of a globe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sheet {
    /// One row per pop: `id`, `identity`, `hex`, the coordinates and the properties.
    Pop,
    /// One row per hex: `hex`, `h3` (on an H3 grid only), the coordinates and the properties.
    Hex,
    /// One row per identity: `id`, `capital` and its coordinates, `founded`, `parent`, `pops` and
    /// `size`.
    Identity,
}

impl Globe {
    /// Writes `Pop.csv`, `Hex.csv` and `Identity.csv` into a folder, which is made if need be.
    pub fn export(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let folder = folder.as_ref();
        let paths = Self::export_paths(folder);
        paths.iter().try_for_each(|path| self.model.0.links.check_output(path))?;
        std::fs::create_dir_all(folder).map_err(|error| {
            Diagnostic::error("io", format!("cannot create `{}`: {error}", folder.display()))
        })?;
        let mut files = Vec::new();
        for (sheet, path) in [Sheet::Pop, Sheet::Hex, Sheet::Identity].into_iter().zip(paths) {
            let mut bytes = Vec::new();
            self.write_table(sheet, &mut bytes)?;
            files.push((path, bytes));
        }
        ordain::files::write_files(&files)
    }

    /// Returns the paths of the files that [`export`](Self::export) writes into `folder`.
    pub fn export_paths(folder: &Path) -> [PathBuf; 3] {
        ["Pop.csv", "Hex.csv", "Identity.csv"].map(|file| folder.join(file))
    }

    /// Writes one table as CSV, sorted by id, or by index for hexes.
    pub fn write_table(&self, sheet: Sheet, out: impl io::Write) -> Result<(), Error> {
        let _mode = FloatGuard::enter();
        let model = &self.model.0;
        let grid = &model.map.grid;
        let [first, second] = grid.axes();
        let written = match sheet {
            Sheet::Pop => {
                let people = &self.people;
                let header = ["id", "identity", "hex", first, second]
                    .into_iter()
                    .chain(self.model.pop_properties());
                table(out, header, people.len(), |row, writer| {
                    let hex = people.hex[row];
                    let own = [people.id[row], people.identity_of(row).id, hex].map(f64::from);
                    let values = people.values.iter().map(|column| column[row]);
                    own.into_iter()
                        .chain(grid.coordinates(hex))
                        .chain(values)
                        .try_for_each(|n| writer.number(n))
                })
            }
            Sheet::Hex => {
                let hexes = model.store.hexes(&self.world)?;
                // Omit a built-in column if a hex property has the same name, to avoid duplicates.
                let own = ["h3", first, second]
                    .map(|name| position(&model.names.hex, name).is_none().then_some(name));
                let h3 = own[0].filter(|_| grid.is_globe());
                let header = [Some("hex"), h3, own[1], own[2]]
                    .into_iter()
                    .flatten()
                    .chain(self.model.hex_properties());
                table(out, header, grid.len(), |row, writer| {
                    writer.number(row as f64)?;
                    if let Some(cell) = h3.and(grid.h3_index(row as u32)) {
                        writer.text(&cell.to_string())?;
                    }
                    let place = own[1..]
                        .iter()
                        .zip(grid.coordinates(row as u32))
                        .filter_map(|(name, n)| name.and(Some(n)));
                    place
                        .chain(hexes.iter().map(|column| column[row]))
                        .try_for_each(|n| writer.number(n))
                })
            }
            Sheet::Identity => {
                let realms = self.realms()?;
                let header = ["id", "capital", first, second, "founded", "parent", "pops", "size"];
                table(out, header, realms.len(), |row, writer| {
                    let realm = realms[row];
                    let [a, b] = grid.coordinates(realm.capital as u32);
                    let known = [realm.id as f64, realm.capital as f64, a, b, realm.founded as f64]
                        .map(Some);
                    let rest = [
                        realm.parent.map(|id| id as f64),
                        Some(realm.pops as f64),
                        Some(realm.size),
                    ];
                    known.into_iter().chain(rest).try_for_each(|cell| match cell {
                        Some(number) => writer.number(number),
                        None => writer.empty(),
                    })
                })
            }
        };
        Ok(written
            .map_err(|error| Diagnostic::error("io", format!("cannot write the table: {error}")))?)
    }
}

fn table<'a, W: io::Write>(
    out: W,
    header: impl IntoIterator<Item = &'a str>,
    rows: usize,
    cells: impl Fn(usize, &mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = Writer::new(out, &header.into_iter().collect::<Vec<_>>())?;
    for row in 0..rows {
        cells(row, &mut writer)?;
        writer.end_row()?;
    }
    writer.finish().map(drop)
}
