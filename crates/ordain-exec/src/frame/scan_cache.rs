//! A cache of the latest scans from parents to their descendants. Most rules scan the same families
//! several times, and few ticks change them.

use std::sync::Arc;

use ordain_check::KindId;
use ordain_world::{FamilyVersion, State};

use super::{RowOrder, Rows};

const MOST_SCANS: usize = 12;
/// The most anchors plus spans or listed slots that a cached scan may have. It bounds the memory.
const MOST_ENTRIES: usize = 1 << 17;

#[derive(Clone)]
pub struct Scanned {
    pub rows: Arc<Rows>,
    pub order: RowOrder,
    /// The number of intermediate entities that the scan visited to reach the rows.
    pub passed: usize,
}

/// The cached scans, least recently used first.
#[derive(Clone, Default)]
pub struct ScanCache(Vec<Entry>);

#[derive(Clone)]
struct Entry {
    /// The kinds that the scan descended through, each with the version of its parent links.
    path: Vec<(KindId, FamilyVersion)>,
    anchors: Vec<u32>,
    scanned: Scanned,
}

impl ScanCache {
    /// Returns the cached descendants of `anchors` through the kinds of `path`. Scans whose
    /// families have changed are evicted first.
    pub fn get(
        &mut self,
        state: &State,
        path: &[KindId],
        anchors: &[u32],
        order: RowOrder,
    ) -> Option<Scanned> {
        self.0.retain(|entry| {
            entry.path.iter().all(|(kind, version)| state.has_families(*kind, version))
        });
        let at = self.0.iter().rposition(|entry| {
            entry.scanned.order == order
                && entry.path.iter().map(|(kind, _)| kind).eq(path)
                && entry.anchors == anchors
        })?;
        self.0[at..].rotate_left(1);
        self.0.last().map(|entry| entry.scanned.clone())
    }

    pub fn insert(&mut self, state: &State, path: &[KindId], anchors: &[u32], scanned: &Scanned) {
        let slots = scanned.rows.list().map_or(scanned.rows.spans().len(), <[_]>::len);
        if anchors.len() + slots > MOST_ENTRIES {
            return;
        }
        if self.0.len() == MOST_SCANS {
            self.0.remove(0);
        }
        let path = path.iter().map(|&kind| (kind, state.family_version(kind))).collect();
        self.0.push(Entry { path, anchors: anchors.to_vec(), scanned: scanned.clone() });
    }
}
