//! The data files of a project. The checker needs those of content, as their rows declare items.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ecow::EcoString;
use ordain::files::{Links, Listing, Role, read_tables};
use ordain::internal::{Format, ItemTable, table_of};
use ordain::{Diagnostic, Source};
use ordain_check::{ItemTables, KindId, Schema};

#[derive(Clone, Default)]
pub struct Tables {
    /// The data files of each package, in load order.
    packages: Vec<Vec<Arc<TableFile>>>,
    /// The old and the new name of some content, while a rename is tried.
    renaming: Option<[String; 2]>,
}

/// A data file as it was when it was listed.
pub struct TableFile {
    /// The name of the kind that the file is named after.
    subject: String,
    path: PathBuf,
    stamp: Stamp,
    /// The file's table, or the sheets of a workbook.
    sources: OnceLock<Vec<Source>>,
}

/// A file's length and time of change, which tell whether it must be read again.
#[expect(clippy::disallowed_types, reason = "a file's time affects no result")]
type Stamp = Option<(u64, Option<std::time::SystemTime>)>;

/// The latest version of each data file, so that an edit of the rules reads none of them again.
#[derive(Clone, Default)]
pub struct KnownFiles(Arc<Mutex<BTreeMap<PathBuf, Arc<TableFile>>>>);

impl TableFile {
    fn sources(&self) -> &[Source] {
        self.sources.get_or_init(|| read_tables(&self.path).map(|read| read.0).unwrap_or_default())
    }

    /// Returns the names of the file's tables, each with its table's index. Only a workbook is read
    /// for that. Its only sheet goes by the file's name too.
    fn names(&self) -> Vec<(usize, &str)> {
        let is_workbook = Format::of_file(&self.path.to_string_lossy()) == Some(Format::Workbook);
        let sheets = if is_workbook { self.sources() } else { &[] };
        let own = (sheets.len() < 2).then_some((0, self.subject.as_str()));
        sheets.iter().filter_map(Source::sheet_name).map(str::trim).enumerate().chain(own).collect()
    }
}

/// The row that one package's table has for an item.
pub struct Row<'a> {
    pub package: usize,
    pub source: &'a Source,
    /// The bytes of the cell with the item's name.
    pub bytes: Range<usize>,
    table: ItemTable,
    index: usize,
}

impl Row<'_> {
    pub fn cell(&self, column: &str) -> Option<&str> {
        self.table.0.column(column)?.text(self.index)
    }
}

impl Tables {
    pub fn add_package(&mut self, folder: &Path, known: &KnownFiles) {
        let files = Listing::of(folder, Links::Inside, &[Role::Table]).files.into_iter();
        let mut known = known.0.lock().unwrap_or_else(PoisonError::into_inner);
        let files = files.map(|file| {
            let stamp = file.path.metadata().ok().map(|about| (about.len(), about.modified().ok()));
            if known.get(&file.path).is_none_or(|earlier| earlier.stamp != stamp) {
                let (subject, path) = (file.subject().into(), file.path.clone());
                let fresh = TableFile { subject, path, stamp, sources: OnceLock::new() };
                known.insert(file.path.clone(), Arc::new(fresh));
            }
            known[&file.path].clone()
        });
        self.packages.push(files.collect());
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|all| all.packages.iter().flatten().map(Arc::as_ptr));
        own.eq(other)
    }

    /// Lets the tables that are named after `old` stand for the content `new`.
    pub fn rename(&mut self, old: &str, new: &str) {
        self.renaming = Some([old.into(), new.into()]);
    }

    fn source(&self, package: usize, content: &str) -> Option<&Source> {
        let renaming = self.renaming.as_ref().filter(|[_, new]| new == content);
        let tables = self.packages.get(package)?.iter().flat_map(|file| {
            file.names().into_iter().map(move |(sheet, name)| (name, (file, sheet)))
        });
        let (file, sheet) = table_of(tables, renaming.map_or(content, |[old, _]| old))?;
        file.sources().get(sheet)
    }

    /// Returns the rows of an item of `content`, in load order.
    pub fn rows(&self, schema: &Schema, content: KindId, item: &str) -> Vec<Row<'_>> {
        let fields: Vec<_> = schema.field_names(content).collect();
        let row = |package| {
            let source = self.source(package, &schema[content].name)?;
            let table = ItemTable::read(source, &fields);
            let names = table.names()?;
            let index = (0..table.0.len()).find(|&row| names.text(row) == Some(item))?;
            let bytes = names.locate(index, Diagnostic::warning("bad-cell", item)).range()?;
            Some(Row { package, source, bytes, table, index })
        };
        (0..self.packages.len()).filter_map(row).collect()
    }
}

impl ItemTables for Tables {
    fn item_names(&self, package: usize, content: &str, fields: &[&str]) -> Vec<EcoString> {
        self.source(package, content)
            .map_or_else(Vec::new, |source| ItemTable::read(source, fields).item_names())
    }
}
