//! Renders a timelapse: the controls and the data that `assets/map.js` brings to life.

use base64::Engine;
use maud::{Markup, PreEscaped, html};
use serde_json::json;

use super::layer::{PALETTE_SIZE, Spread, Values, group_colour};
use super::{Timelapse, pack};
use crate::{ColourScale, counted};

impl Timelapse {
    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    /// Renders the map. Each group in `group_colours` gets the colour of that line of a chart.
    pub(crate) fn render(&self, group_colours: &[(u32, usize)]) -> Markup {
        let colouring = self.latest.iter().find(|layer| !layer.is_pieces());
        let (Some(frame), Some(layer)) = (self.frames.last(), colouring) else {
            return html! { p.empty { "Nothing to show" } };
        };
        let still = base64::prelude::BASE64_STANDARD.encode(self.atlas.png(layer, &frame.caption));
        html! {
            noscript { img src={ "data:image/png;base64," (still) } alt=(frame.caption); }
            div.player hidden {
                (self.controls())
                div.stage { canvas tabindex="0" role="application" aria-label=(self.title) {} }
                p.caption {}
                div.map-key {}
                div.piece-key {}
                p.note {
                    "Double-click, or scroll with Ctrl, to zoom; drag to move. "
                    "The arrow keys go from cell to cell, and + and − zoom. "
                    "Amounts are rounded to " (self.digits) " digits."
                    @if let [first, second, _, ..] = &self.frames[..] {
                        @let step = second.time - first.time;
                        @if step > 1 { " Frames are " (counted(step, &self.unit.to_lowercase())) " apart." }
                    }
                }
            }
            script type="application/json" { (PreEscaped(self.data(group_colours))) }
        }
    }

    fn controls(&self) -> Markup {
        let last = self.frames.len() - 1;
        html! {
            div.controls {
                button.start type="button" aria-label="To the start" title="To the start" {}
                button.rewind type="button" aria-label="Rewind" title="Rewind" aria-pressed="false" {}
                button.play type="button" aria-label="Play" title="Play" aria-pressed="false" {}
                output {}
                input type="range" min="0" max=(last) value=(last) aria-label=(self.unit) autocomplete="off";
                label { "Colour by" select autocomplete="off" {
                    @for layer in self.latest.iter().filter(|layer| !layer.is_pieces()) {
                        option { (layer.name) }
                    }
                } }
                button.farther type="button" aria-label="Zoom out" title="Zoom out" { "−" }
                button.closer type="button" aria-label="Zoom in" title="Zoom in" { "+" }
            }
        }
    }

    /// Returns the JSON of the `MapData` type in `map-data.js`.
    fn data(&self, group_colours: &[(u32, usize)]) -> String {
        let (distinct, places) = self.table();
        let layers = self.latest.iter().enumerate().map(|(at, layer)| {
            let samples = self.frames.iter().flat_map(|frame| &frame.layers[at].sample);
            let spread = matches!(layer.values, Values::Numbers(_))
                .then(|| Spread::of(samples.copied().collect()));
            json!({
                "name": layer.name,
                "isPieces": layer.is_pieces(),
                "spread": spread,
                "labels": spread.map(Spread::labels),
            })
        });
        let frames = self.frames.iter().zip(places).map(|(frame, layers)| {
            json!({ "time": frame.time, "caption": frame.caption, "layers": layers })
        });
        let scale = ColourScale::sequential(0.0, 255.0);
        let data = json!({
            "unit": self.unit,
            "digits": self.digits,
            "size": self.atlas.size(),
            "cellWidth": self.atlas.cell_width(),
            "shapes": pack::shapes(&self.atlas),
            "names": crate::pack::json(&json!(self.atlas.names)),
            "palette": (0..PALETTE_SIZE).map(|group| group_colour(group).0).collect::<Vec<_>>(),
            "charted": group_colours,
            "ramp": (0..=255).map(|step| scale.colour(step.into()).0).collect::<Vec<_>>(),
            "layers": layers.collect::<Vec<_>>(),
            "frames": frames.collect::<Vec<_>>(),
            "packed": distinct.iter().map(|packed| &***packed).collect::<Vec<_>>(),
        });
        // Escape `<`, so that no text in the JSON can close the enclosing `<script>` element.
        data.to_string().replace('<', "\\u003c")
    }
}
