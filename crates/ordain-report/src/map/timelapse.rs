//! A map that plays through time, as a card of a page.

use std::sync::Arc;

use base64::Engine;
use maud::{Markup, PreEscaped, html};
use serde_json::json;

use super::layer::{PALETTE_SIZE, Spread, Values, group_class, group_colour};
use super::{Atlas, Layer, pack};
use crate::ColourScale;

/// The limit on the encoded size of all frames. It keeps the page, with its shapes and charts,
/// under 20 MB.
const MOST_BYTES: usize = 15_000_000;

/// The limit on frames. With more, the slider could not select each one.
const MOST_FRAMES: usize = 501;

/// A map with more cells than this stores three significant digits of each value instead of six.
const FEW_CELLS: usize = 2000;

/// The map's JavaScript modules. They are inlined as one script, without their `import` lines.
const SCRIPTS: [&str; 3] = [
    include_str!("../../assets/map-data.js"),
    include_str!("../../assets/map-view.js"),
    include_str!("../../assets/map.js"),
];

/// The frames of a changing map, with a slider, a choice of layers and values under the pointer.
///
/// However long the run is, the frames stay evenly spaced and within about 15 MB: every second
/// frame is dropped when they would exceed that size. The latest frame is always kept.
#[derive(Clone, Debug)]
#[must_use]
pub struct Timelapse {
    title: String,
    unit: String,
    atlas: Atlas,
    frames: Vec<Frame>,
    /// The time between kept frames. It doubles whenever the frames are thinned.
    stride: u64,
    latest: Vec<Layer>,
}

#[derive(Clone, Debug)]
struct Frame {
    time: u64,
    caption: String,
    /// The frame's encoded layers. An unchanged layer is shared with the previous frame.
    layers: Vec<Arc<Packed>>,
}

#[derive(Debug)]
struct Packed {
    text: String,
    marks: Vec<u32>,
    sample: Vec<f64>,
}

impl Timelapse {
    /// Starts a timelapse with no frames. `unit` is the name of its unit of time, such as "Turn".
    pub fn new(title: impl Into<String>, unit: impl Into<String>, atlas: Atlas) -> Self {
        Self {
            title: title.into(),
            unit: unit.into(),
            atlas,
            frames: Vec::new(),
            stride: 1,
            latest: Vec::new(),
        }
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
        let kind = |layer: &Layer| (layer.name.clone(), std::mem::discriminant(&layer.values));
        if !layers.iter().map(kind).eq(self.latest.iter().map(kind)) {
            self.frames.clear();
        }
        let packed = layers.iter().enumerate().map(|(at, layer)| match self.frames.last() {
            Some(frame) if is_same(layer, &self.latest[at]) => frame.layers[at].clone(),
            _ => Arc::new(self.packed(layer)),
        });
        let frame = Frame { time, caption: caption.into(), layers: packed.collect() };
        self.frames.retain(|frame| frame.time < time);
        loop {
            let (first, stride) =
                (self.frames.first().map_or(time, |first| first.time), self.stride);
            self.frames.retain(|frame| (frame.time - first).is_multiple_of(stride));
            self.frames.push(frame.clone());
            let bytes: usize = self
                .table()
                .0
                .iter()
                .map(|packed| packed.text.len() + 8 * packed.marks.len())
                .sum();
            if self.frames.len() <= 2 || (self.frames.len() <= MOST_FRAMES && bytes <= MOST_BYTES) {
                break;
            }
            self.frames.pop();
            self.stride = self.stride.saturating_mul(2);
        }
        self.latest = layers;
    }

    fn digits(&self) -> i32 {
        if self.atlas.names.len() > FEW_CELLS { 3 } else { 6 }
    }

    fn packed(&self, layer: &Layer) -> Packed {
        let mut words = match &layer.values {
            Values::Groups(groups) => groups.clone(),
            Values::Numbers(numbers) => {
                numbers.iter().map(|&n| pack::number(n, self.digits())).collect()
            }
        };
        words.resize(self.atlas.names.len(), 0);
        Packed { text: pack::words(&words), marks: layer.marks.clone(), sample: layer.sample() }
    }

    /// Returns the distinct encoded layers, and for each frame its layers' indexes in that list.
    fn table(&self) -> (Vec<&Arc<Packed>>, Vec<Vec<usize>>) {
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

    fn data(&self) -> String {
        let (distinct, places) = self.table();
        let layers = self.latest.iter().enumerate().map(|(at, layer)| {
            let samples = self.frames.iter().flat_map(|frame| &frame.layers[at].sample);
            let spread = matches!(layer.values, Values::Numbers(_))
                .then(|| Spread::of(samples.copied().collect()));
            json!({ "name": layer.name, "spread": spread, "labels": spread.map(Spread::labels) })
        });
        let frames = self.frames.iter().zip(places).map(|(frame, layers)| {
            json!({ "time": frame.time, "caption": frame.caption, "layers": layers })
        });
        let packed =
            distinct.iter().map(|packed| json!({ "text": packed.text, "marks": packed.marks }));
        let scale = ColourScale::sequential(0.0, 255.0);
        let data = json!({
            "unit": self.unit,
            "digits": self.digits(),
            "size": self.atlas.size(),
            "cellWidth": self.atlas.cell_width(),
            "shapes": pack::shapes(&self.atlas),
            "names": pack::bytes(json!(self.atlas.names).to_string().as_bytes()),
            "palette": (0..PALETTE_SIZE).map(|group| group_colour(group).0).collect::<Vec<_>>(),
            "ramp": (0..=255).map(|step| scale.colour(step.into()).0).collect::<Vec<_>>(),
            "layers": layers.collect::<Vec<_>>(),
            "frames": frames.collect::<Vec<_>>(),
            "packed": packed.collect::<Vec<_>>(),
        });
        // Escape `<`, so that no text in the JSON can close the enclosing `<script>` element.
        data.to_string().replace('<', "\\u003c")
    }

    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    pub(crate) fn render(&self) -> Markup {
        let (Some(frame), Some(layer)) = (self.frames.last(), self.latest.first()) else {
            return html! { p.empty { "Nothing to show" } };
        };
        let still = base64::prelude::BASE64_STANDARD.encode(self.atlas.png(layer, &frame.caption));
        let last = self.frames.len() - 1;
        html! {
            noscript { img src={ "data:image/png;base64," (still) } alt=(frame.caption); }
            div.player hidden {
                div.controls {
                    button.start type="button" aria-label="To the start" title="To the start" {}
                    button.rewind type="button" aria-label="Rewind" title="Rewind" aria-pressed="false" {}
                    button.play type="button" aria-label="Play" title="Play" aria-pressed="false" {}
                    input type="range" min="0" max=(last) value=(last) aria-label=(self.unit) autocomplete="off";
                    output {}
                    label { "Colour by " select autocomplete="off" {
                        @for layer in &self.latest { option { (layer.name) } }
                    } }
                }
                div.stage {
                    canvas role="img" aria-label=(self.title) {}
                    div.zoom {
                        button.closer type="button" aria-label="Zoom in" title="Zoom in" { "+" }
                        button.farther type="button" aria-label="Zoom out" title="Zoom out" { "−" }
                    }
                }
                p.caption {}
                div.map-key {}
                p.note {
                    "Double-click, or scroll with Ctrl, to zoom; drag to move. Amounts are rounded to "
                    (self.digits()) " digits."
                }
            }
            script type="application/json" { (PreEscaped(self.data())) }
        }
    }

    /// Returns the style sheet and script that a page with any timelapse must include once.
    pub(crate) fn assets() -> Markup {
        let lines = SCRIPTS.iter().flat_map(|script| script.split_inclusive('\n'));
        let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
        let rule = |group| format!(".{}{{--colour:{}}}", group_class(group), group_colour(group));
        let groups: String = (0..PALETTE_SIZE).map(rule).collect();
        html! {
            style { (PreEscaped(include_str!("../../assets/map.css"))) (groups) }
            script type="module" { (PreEscaped(script)) }
        }
    }
}

fn is_same(a: &Layer, b: &Layer) -> bool {
    let bits = |number: &f64| number.to_bits();
    a.marks == b.marks
        && match (&a.values, &b.values) {
            (Values::Groups(a), Values::Groups(b)) => a == b,
            (Values::Numbers(a), Values::Numbers(b)) => a.iter().map(bits).eq(b.iter().map(bits)),
            _ => false,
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
