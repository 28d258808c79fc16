//! Remembers which package's table gave each row and cell of the first entities, so that a save
//! can take up just the tables that are new to it.

use ordain_check::{FieldId, KindId, Schema};

use super::patch::Layer;

/// What one table gives to the first entities, which it knows by their ids.
pub(crate) struct Origin {
    pub package: String,
    pub file: String,
    pub kind: KindId,
    /// Whether no earlier package has a table for the kind.
    pub is_first: bool,
    /// The entities that no earlier table has.
    pub added: Vec<u32>,
    /// For each field, the entities whose cell this table is the last to fill.
    pub cells: Vec<(FieldId, Vec<u32>)>,
}

/// `ids` are those of the rows of all the layers together.
pub(super) fn origins(
    schema: &Schema,
    kind: KindId,
    layers: &[Layer],
    ids: &[u32],
    game: &str,
) -> Vec<Origin> {
    let mut is_known = vec![false; ids.len()];
    let origins = layers.iter().enumerate().map(|(at, layer)| Origin {
        package: layer.package.clone(),
        file: layer.file.clone(),
        kind,
        is_first: at == 0,
        added: unmarked(layer.whole_rows(), &mut is_known, ids),
        cells: Vec::new(),
    });
    let mut origins: Vec<_> = origins.collect();
    // The game never joins a save, so the cells of its own first table are never applied one by one.
    let skipped = usize::from(layers[0].package == game);
    for field in schema.declared_fields(kind).filter(|_| layers.len() > skipped) {
        let mut is_filled = vec![false; ids.len()];
        for (layer, origin) in layers.iter().zip(&mut origins).skip(skipped).rev() {
            let Some(cells) = layer.table.column(&schema[field].name) else { continue };
            let filled = layer.whole_rows().enumerate().filter(|&(at, _)| cells.text(at).is_some());
            origin.cells.push((field, unmarked(filled.map(|(_, row)| row), &mut is_filled, ids)));
        }
    }
    origins
}

/// Marks the rows, and gives the ids of those that were not marked before.
fn unmarked(rows: impl Iterator<Item = usize>, marks: &mut [bool], ids: &[u32]) -> Vec<u32> {
    rows.filter(|&row| !std::mem::replace(&mut marks[row], true)).map(|row| ids[row]).collect()
}
