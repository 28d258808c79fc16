//! A map as a PNG file, with a caption and a key.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::layer::{Spread, Values};
use super::paint::{Canvas, INK, PAPER, paint};
use super::{Atlas, Layer};
use crate::ColourScale;

/// The largest width and height of a map, in pixels. A map with few cells is drawn smaller, so that
/// no cell is wider than `WIDEST_CELL`.
const LARGEST_MAP: [f64; 2] = [1760.0, 1100.0];
const WIDEST_CELL: f64 = 72.0;
const LEAST_WIDTH: usize = 800;
const MARGIN: usize = 20;
const LINE: usize = 28;
const KEY_WIDTH: usize = 240;

const WEIGHT: FontWeight = FontWeight::Regular;
const TEXT_HEIGHT: RasterHeight = RasterHeight::Size20;
const LETTER_WIDTH: usize = get_raster_width(WEIGHT, TEXT_HEIGHT);

impl Atlas {
    /// Draws a layer as a PNG file. Letters outside Latin-1 show as `?`.
    #[must_use]
    pub fn png(&self, layer: &Layer, caption: &str) -> Vec<u8> {
        let [across, down] = self.size();
        let scale = (LARGEST_MAP[0] / across)
            .min(LARGEST_MAP[1] / down)
            .min(WIDEST_CELL / self.cell_width());
        let spread = Spread::of(layer.sample());
        // Paint at twice the size and then average each 2 × 2 block, to anti-alias the edges.
        let map = paint(self, layer, spread, 2.0 * scale);
        let (map_width, map_height) = (map.width / 2, map.pixels.len() / map.width / 2);
        let has_key = matches!(layer.values, Values::Numbers(_));
        let width = (map_width + 2 * MARGIN).max(LEAST_WIDTH);
        let height = map_height + 2 * MARGIN + LINE * (1 + usize::from(has_key));
        let mut picture = Canvas { width, pixels: vec![PAPER; width * height] };
        for (x, y) in (0..map_height).flat_map(|y| (0..map_width).map(move |x| (x, y))) {
            let four =
                [0, 1, map.width, map.width + 1].map(|by| map.pixels[2 * (y * map.width + x) + by]);
            let mean = |channel| {
                (four.iter().map(|pixel: &[u8; 3]| u16::from(pixel[channel])).sum::<u16>() / 4)
                    as u8
            };
            picture.pixels[(MARGIN + y) * width + (width - map_width) / 2 + x] =
                [0, 1, 2].map(mean);
        }
        let top = map_height + MARGIN + LINE / 2;
        picture.write(caption, width.saturating_sub(text_width(caption)) / 2, top);
        if has_key {
            picture.key(&layer.name, spread, top + LINE);
        }
        picture.encoded()
    }
}

fn text_width(text: &str) -> usize {
    text.chars().count() * LETTER_WIDTH
}

impl Canvas {
    /// Draws a line of text, cutting it off at the right edge of the canvas.
    fn write(&mut self, text: &str, left: usize, top: usize) {
        let raster = |letter| get_raster(letter, WEIGHT, TEXT_HEIGHT);
        let places = (left..self.width - LETTER_WIDTH).step_by(LETTER_WIDTH);
        for (left, letter) in places.zip(text.chars().filter_map(|c| raster(c).or(raster('?')))) {
            for (y, row) in (top..).zip(letter.rows()) {
                for (x, &cover) in (left..).zip(row) {
                    let blend =
                        |ink: u8| 255 - (u16::from(255 - ink) * u16::from(cover) / 255) as u8;
                    self.pixels[y * self.width + x] = INK.map(blend);
                }
            }
        }
    }

    fn key(&mut self, name: &str, spread: Spread, top: usize) {
        let [low, high] = spread.labels();
        let room = (self.width - KEY_WIDTH) / LETTER_WIDTH;
        let name: String =
            name.chars().take(room.saturating_sub(low.len() + high.len() + 6)).collect();
        let (before, after) = (format!("{name}:  {low} "), format!(" {high}"));
        let left =
            (self.width - KEY_WIDTH).saturating_sub(text_width(&before) + text_width(&after)) / 2;
        self.write(&before, left, top);
        let left = left + text_width(&before);
        let scale = ColourScale::sequential(0.0, KEY_WIDTH as f64);
        for (x, y) in (top + 3..top + 17).flat_map(|y| (0..KEY_WIDTH).map(move |x| (x, y))) {
            self.pixels[y * self.width + left + x] = scale.colour(x as f64).0;
        }
        self.write(&after, left + KEY_WIDTH, top);
    }

    fn encoded(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(
            &mut file,
            self.width as u32,
            (self.pixels.len() / self.width) as u32,
        );
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_filter(png::Filter::NoFilter);
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()));
        written.expect("the size is that of the pixels, and memory takes any write");
        file
    }
}
