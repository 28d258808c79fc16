//! Records which package's table supplied each row and cell of the initial entities, so that
//! loading a save can apply only the tables that are new to it.

use ordain_check::{FieldId, KindId, Schema};

use super::patch::Layer;

/// What one table contributes to the initial entities, which are identified by id.
pub(crate) struct Origin {
    pub package: String,
    pub file: String,
    pub kind: KindId,
    /// Whether no earlier package has a table for the kind.
    pub is_first: bool,
    /// The ids of the entities that no earlier table has.
    pub added: Vec<u32>,
    /// For each field, the ids of the entities whose cell this table is the last to fill.
    pub cells: Vec<(FieldId, Vec<u32>)>,
}

/// Returns the origin of each layer. `ids` holds the id of each row of the merged table.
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
    // The game is never new to a save, so the cells of its own first table need no record.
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

/// Marks the rows, and returns the ids of those that were not marked before.
fn unmarked(rows: impl Iterator<Item = usize>, marks: &mut [bool], ids: &[u32]) -> Vec<u32> {
    rows.filter(|&row| !std::mem::replace(&mut marks[row], true)).map(|row| ids[row]).collect()
}
