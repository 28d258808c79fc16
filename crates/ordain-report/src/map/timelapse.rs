//! A map that plays through time, as a card of a page.

use std::sync::Arc;

use serde_json::json;

use super::layer::Values;
use super::{Atlas, Layer, pack};

/// The usual limit on the encoded size of all frames. It keeps the page, with its shapes and charts,
/// under 20 MB.
const MOST_BYTES: usize = 15_000_000;

/// The limit on frames. With more, the slider could not select each one.
const MOST_FRAMES: usize = 501;

/// A map with more cells than this stores three significant digits of each value instead of six.
const FEW_CELLS: usize = 2000;

/// The frames of a changing map, with a slider, a choice of layers and values under the pointer.
///
/// However long the run is, the frames stay evenly spaced and within about 15 MB, unless
/// [`room`](Self::room) says otherwise: every second frame is dropped when they would exceed that
/// size. The latest frame is always kept.
#[derive(Clone, Debug)]
#[must_use]
pub struct Timelapse {
    pub(super) title: String,
    pub(super) unit: String,
    pub(super) atlas: Atlas,
    pub(super) frames: Vec<Frame>,
    /// The time between kept frames. It doubles whenever the frames are thinned.
    stride: u64,
    room: usize,
    /// The significant digits that are kept of each number.
    pub(super) digits: i32,
    pub(super) latest: Vec<Layer>,
}

#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub time: u64,
    pub caption: String,
    /// The frame's encoded layers. An unchanged layer is shared with the previous frame.
    pub layers: Vec<Arc<Packed>>,
}

/// An encoded layer, matching the `Packed` type in `map-data.js`.
#[derive(Debug, serde::Serialize)]
pub(super) struct Packed {
    words: String,
    /// The names of the groups and the pieces, or nothing if the layer has neither.
    labels: String,
    marks: Vec<u32>,
    #[serde(skip)]
    pub sample: Vec<f64>,
}

impl Packed {
    fn size(&self) -> usize {
        self.words.len() + self.labels.len() + 8 * self.marks.len()
    }
}

impl Timelapse {
    /// Starts a timelapse with no frames. `unit` is the name of its unit of time, such as "Turn".
    pub fn new(title: impl Into<String>, unit: impl Into<String>, atlas: Atlas) -> Self {
        Self {
            title: title.into(),
            unit: unit.into(),
            digits: if atlas.names.len() > FEW_CELLS { 3 } else { 6 },
            atlas,
            frames: Vec::new(),
            stride: 1,
            room: MOST_BYTES,
            latest: Vec::new(),
        }
    }

    /// Sets the number of bytes that all frames together may take.
    pub fn room(mut self, bytes: usize) -> Self {
        self.room = bytes;
        self
    }

    /// Replaces the atlas, for a map that gains cells. The earlier cells must keep their indexes.
    pub fn atlas(mut self, atlas: Atlas) -> Self {
        self.atlas = atlas;
        self
    }

    /// Returns whether a frame at `time` fits the current spacing, and so is worth building. Any
    /// other frame is dropped by the next `push`.
    pub fn wants(&self, time: u64) -> bool {
        self.frames
            .first()
            .is_none_or(|first| time.saturating_sub(first.time).is_multiple_of(self.stride))
    }

    /// Adds a frame, replacing any frames at `time` or later. All frames must have the same layers
    /// in the same order: if `layers` differs in that, the earlier frames are discarded.
    pub fn push(&mut self, time: u64, caption: impl Into<String>, layers: Vec<Layer>) {
        let continues = layers.iter().zip(&self.latest).all(|(now, before)| now.continues(before));
        if !continues || layers.len() != self.latest.len() {
            self.frames.clear();
        }
        let packed = layers.iter().enumerate().map(|(at, layer)| match self.frames.last() {
            Some(frame) if layer.looks_like(&self.latest[at]) => frame.layers[at].clone(),
            _ => Arc::new(self.packed(layer)),
        });
        let frame = Frame { time, caption: caption.into(), layers: packed.collect() };
        self.frames.retain(|frame| frame.time < time);
        loop {
            let (first, stride) =
                (self.frames.first().map_or(time, |first| first.time), self.stride);
            self.frames.retain(|frame| (frame.time - first).is_multiple_of(stride));
            self.frames.push(frame.clone());
            let bytes: usize = self.table().0.iter().map(|packed| packed.size()).sum();
            if self.frames.len() <= 2 || (self.frames.len() <= MOST_FRAMES && bytes <= self.room) {
                break;
            }
            self.frames.pop();
            self.stride = self.stride.saturating_mul(2);
        }
        self.latest = layers;
    }

    fn packed(&self, layer: &Layer) -> Packed {
        let (words, pieces) = match &layer.values {
            Values::Groups(groups) => (groups.clone(), &[][..]),
            Values::Numbers(numbers) => {
                (numbers.iter().map(|&n| pack::number(n, self.digits)).collect(), &[][..])
            }
            Values::Pieces(pieces) => (Vec::new(), &pieces[..]),
        };
        let pieces: Vec<_> = pieces.iter().map(|it| (it.cell, it.group, &it.label)).collect();
        let labels = match pieces.is_empty() && layer.group_names.is_empty() {
            true => String::new(),
            false => crate::pack::json(&json!({ "names": layer.group_names, "pieces": pieces })),
        };
        let words = crate::pack::words(&words);
        Packed { words, labels, marks: layer.marks.clone(), sample: layer.sample() }
    }

    /// Returns the distinct encoded layers, and for each frame its layers' indexes in that list.
    pub(super) fn table(&self) -> (Vec<&Arc<Packed>>, Vec<Vec<usize>>) {
        let (mut distinct, mut places) = (Vec::new(), Vec::<Vec<usize>>::new());
        for frame in &self.frames {
            let mut own = Vec::new();
            for (at, layer) in frame.layers.iter().enumerate() {
                let before = places.last().map(|places| places[at]);
                let shared = before.filter(|&place| Arc::ptr_eq(distinct[place], layer));
                own.push(shared.unwrap_or(distinct.len()));
                distinct.extend(shared.is_none().then_some(layer));
            }
            places.push(own);
        }
        (distinct, places)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timelapse(cells: u32) -> Timelapse {
        let triangle = || vec![[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
        Timelapse::new(
            "Map",
            "Turn",
            (0..cells).fold(Atlas::new(triangle()), |atlas, _| atlas.cell("", [])),
        )
    }

    #[test]
    fn a_long_run_keeps_evenly_spaced_frames_and_the_last() {
        let mut map = timelapse(1);
        for time in 5..=3006 {
            if map.wants(time) || time == 3006 {
                map.push(
                    time,
                    "",
                    vec![Layer::numbers("age", vec![time as f64]), Layer::groups("fixed", vec![7])],
                );
            }
        }
        let times: Vec<_> = map.frames.iter().map(|frame| frame.time).collect();
        assert_eq!(times, (5..3006).step_by(8).chain([3006]).collect::<Vec<_>>());
        assert_eq!(map.table().0.len(), times.len() + 1, "what never changes is stored once");
    }

    #[test]
    fn frames_are_dropped_to_keep_within_the_size() {
        let (mut map, mut random) = (timelapse(250_000), fastrand::Rng::with_seed(1));
        for time in 0..14 {
            map.push(
                time,
                "",
                vec![Layer::groups("noise", (0..250_000).map(|_| random.u32(..)).collect())],
            );
        }
        assert_eq!(
            map.frames.iter().map(|frame| frame.time).collect::<Vec<_>>(),
            [0, 2, 4, 6, 8, 10, 12, 13]
        );
    }
}
