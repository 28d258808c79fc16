//! Reads `[map]`, and the images that a model names.

use std::path::Path;

use ordain::Diagnostic;
use ordain_report::grouped;

use super::reader::{Item, Reader, Section, offsets};
use crate::grid::{FINEST_RESOLUTION, Grid, Neighbours};
use crate::image::Image;

/// The limit on a flat map's hexes: about as many as the H3 grid has at the finest resolution.
const MOST_FLAT_HEXES: usize = 2_000_000;

pub(crate) struct Map {
    pub grid: Grid,
    pub is_land: Vec<bool>,
    /// For each hex, the adjacent land hexes.
    pub land_beside: Vec<Neighbours>,
    /// For each hex, how many water hexes lie beside it.
    pub shore: Vec<u8>,
}

impl Map {
    fn new(grid: Grid, is_land: Vec<bool>) -> Self {
        let land = |hex| {
            let all = grid.neighbours(hex).as_slice().iter().copied();
            all.filter(|&next| is_land[next as usize]).collect()
        };
        let land_beside: Vec<Neighbours> = grid.hexes().map(land).collect();
        let shore = |hex| (grid.neighbours(hex).len() - land_beside[hex as usize].len()) as u8;
        Self { shore: grid.hexes().map(shore).collect(), land_beside, grid, is_land }
    }

    pub fn land(&self) -> impl Iterator<Item = u32> {
        self.grid.hexes().filter(|&hex| self.is_land[hex as usize])
    }
}

impl Reader<'_> {
    /// Reads `[map]`. Returns whether the grid is a globe (`None` if its kind is unknown), and the
    /// map (`None` if an error was reported).
    pub(super) fn map(&mut self, file: &Section, folder: &Path) -> (Option<bool>, Option<Map>) {
        if file.get("map").is_none() {
            let hint =
                r###"add `[map]`, and below it `grid = "flat"` and `rows = [".##.", ".###"]`"###;
            self.error(0..0, "the model has no map", hint);
        }
        let Some(section) = self.section(file, "map") else { return (None, None) };
        let Some(item) = self.require(&section, "grid", "\"globe\"") else { return (None, None) };
        match self.text("grid", item).map(str::to_lowercase).as_deref() {
            Some("globe") => (Some(true), self.globe(&section, folder)),
            Some("flat") => (Some(false), self.flat(&section)),
            Some(other) => {
                let hint = r#"write "globe" for the H3 grid, or "flat" for rows of hexes"#;
                self.error(item.span(), format!("there is no grid `{other}`"), hint);
                (None, None)
            }
            None => (None, None),
        }
    }

    fn globe(&mut self, section: &Section, folder: &Path) -> Option<Map> {
        self.allow(section, &["grid", "resolution", "terrain"]);
        let resolution = self.require(section, "resolution", "3");
        let resolution = resolution
            .and_then(|item| self.whole("resolution", item, 0..=FINEST_RESOLUTION.into()));
        let terrain = self.require(section, "terrain", "\"earth.png\"")?;
        let image = self.image("terrain", terrain, folder)?;
        let grid = Grid::sphere((resolution? as u8).try_into().ok()?);
        let is_land: Vec<_> = grid.hexes().map(|hex| image.at(grid.in_image(hex)) > 0.0).collect();
        if image.is_coloured() && !is_land.contains(&false) {
            let hint = "only black and transparent pixels are water; paint the sea black";
            self.warn(terrain.span(), "this image gives a map with no water", hint);
        }
        Some(Map::new(grid, is_land))
    }

    pub(super) fn image(&mut self, key: &str, item: Item, folder: &Path) -> Option<Image> {
        // A model that was written on Windows must find its images on other systems too.
        let path = folder.join(self.text(key, item)?.replace('\\', "/"));
        if let Err(error) = self.links.check(folder, &path) {
            self.found.add(error.at(self.source, item.span()));
            return None;
        }
        self.images.push(path.clone());
        let refuse = |(code, why, hint)| {
            let message = format!("cannot read the image `{}`: {why}", path.display());
            self.found
                .add(Diagnostic::error(code, message).at(self.source, item.span()).with_hint(hint));
        };
        Image::read(&path).map_err(refuse).ok()
    }

    fn flat(&mut self, section: &Section) -> Option<Map> {
        const EXAMPLE: &str = r###"[".##.", ".###"]"###;
        self.allow(section, &["grid", "rows"]);
        let item = self.require(section, "rows", EXAMPLE)?;
        let rows = item.get_ref().as_array().and_then(|rows| {
            rows.iter()
                .map(|row| Some((row.get_ref().as_str()?, row.span())))
                .collect::<Option<Vec<_>>>()
        });
        let Some(rows) = rows.filter(|rows| rows.iter().any(|(row, _)| !row.is_empty())) else {
            let hint = format!("write `rows = {EXAMPLE}`, with `#` for land and `.` for water");
            self.error(item.span(), "`rows` must be a list of texts, with at least one hex", hint);
            return None;
        };
        // Expect the median width, so that the row that differs is blamed even if it comes first.
        let mut widths: Vec<_> = rows.iter().map(|(row, _)| row.chars().count()).collect();
        widths.sort_unstable();
        let (width, mistakes) = (widths[widths.len() / 2], self.found.errors());
        for (y, (row, span)) in rows.iter().enumerate() {
            let length = row.chars().count();
            if let Some((at, other)) = row.char_indices().find(|(_, c)| !matches!(c, '#' | '.')) {
                let offsets = offsets(self.source.text(), span.clone(), row);
                let hint = "write `#` for land and `.` for water, and do not indent odd rows";
                let span = offsets[at]..offsets[at + other.len_utf8()];
                self.error(span, format!("{other:?} is neither land nor water"), hint);
            } else if length != width {
                let message = format!("row {y} has {length} hexes, but others have {width}");
                self.error(span.clone(), message, "make every row as long, with `.` for water");
            }
        }
        if width.saturating_mul(rows.len()) > MOST_FLAT_HEXES {
            let message = format!("a flat map has at most {} hexes", grouped(MOST_FLAT_HEXES));
            self.passes_limit(section.span.clone(), message, "use fewer or shorter rows");
        }
        (self.found.errors() == mistakes).then(|| {
            let is_land = rows.iter().flat_map(|(row, _)| row.bytes()).map(|byte| byte == b'#');
            Map::new(Grid::flat(width as u32, rows.len() as u32), is_land.collect())
        })
    }
}
