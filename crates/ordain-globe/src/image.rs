//! PNG files, read as one number for each pixel.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

use png::{BitDepth, ColorType, Decoder, Limits, Transformations};

/// The limit on an image's decoded size. A 21,600 by 10,800 map, with a pixel for each minute of
/// arc, fits in any format but 16-bit colour.
const MOST_BYTES: usize = 1 << 30;

pub(crate) struct Image {
    width: usize,
    height: usize,
    colour: ColorType,
    is_deep: bool,
    bytes: Vec<u8>,
}

/// Why an image could not be read: the diagnostic's code, the reason, and a hint.
pub(crate) type Refusal = (&'static str, String, &'static str);

impl Image {
    pub fn read(path: &Path) -> Result<Self, Refusal> {
        let hint =
            "the path counts from the model's folder; put the image there, or correct the name";
        // Accept only regular files, because opening a named pipe could block for ever.
        let file = match path.metadata() {
            Ok(found) if !found.is_file() => Err(("io", "it is not a file".into(), hint)),
            _ => File::open(path).map_err(|error| ("io", error.to_string(), hint)),
        };
        Self::decode(BufReader::new(file?))
    }

    fn decode(input: impl BufRead + Seek) -> Result<Self, Refusal> {
        let damaged = |error: png::DecodingError| {
            ("io", format!("it is not a whole PNG file ({error})"), "save it again as PNG")
        };
        let mut decoder = Decoder::new_with_limits(input, Limits { bytes: MOST_BYTES });
        decoder.set_transformations(Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(damaged)?;
        let size = reader.output_buffer_size().filter(|&size| size <= MOST_BYTES);
        let too_large = |why: &str| ("limit", why.into(), "scale it down: a hex reads one pixel");
        let (size, mut bytes) =
            (size.ok_or_else(|| too_large("its pixels take more than 1 GiB"))?, Vec::new());
        bytes
            .try_reserve_exact(size)
            .map_err(|_| too_large("there is no memory for its pixels"))?;
        bytes.resize(size, 0);
        let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
        Ok(Self {
            width: frame.width as usize,
            height: frame.height as usize,
            colour: frame.color_type,
            is_deep: frame.bit_depth == BitDepth::Sixteen,
            bytes,
        })
    }

    pub fn is_coloured(&self) -> bool {
        self.colour.samples() >= 3
    }

    /// Returns the brightness, from 0 to 255, at a position whose coordinates run from 0 to 1. A
    /// 16-bit image yields fractions on the same scale, and a fully transparent pixel is 0.
    pub fn at(&self, [across, down]: [f64; 2]) -> f64 {
        let cell = |share: f64, size: usize| ((share * size as f64) as usize).min(size - 1);
        let pixel = cell(down, self.height) * self.width + cell(across, self.width);
        let samples = self.colour.samples();
        let sample = |channel: usize| {
            let at = pixel * samples + channel;
            match self.is_deep {
                true => f64::from(u16::from_be_bytes([self.bytes[2 * at], self.bytes[2 * at + 1]])),
                false => f64::from(self.bytes[at]),
            }
        };
        if samples.is_multiple_of(2) && sample(samples - 1) == 0.0 {
            return 0.0;
        }
        // The weights are integers, so that a grey pixel keeps its exact value.
        let brightness = match self.is_coloured() {
            true => (299.0 * sample(0) + 587.0 * sample(1) + 114.0 * sample(2)) / 1000.0,
            false => sample(0),
        };
        if self.is_deep { brightness / 257.0 } else { brightness }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 2, 1);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(&[41, 41, 41, 0, 0, 0]);
        }
        encoder.write_header().unwrap().write_image_data(data).unwrap();
        file
    }

    #[test]
    fn every_format_reads_on_one_scale() {
        use {BitDepth::*, ColorType::*};
        let cases: [(_, _, &[u8], _); 9] = [
            (Grayscale, Eight, &[0, 41], 41.0),
            (Grayscale, One, &[0b0100_0000], 255.0),
            (Grayscale, Sixteen, &[0, 0, 41, 41], 41.0),
            (Grayscale, Sixteen, &[0, 0, 0, 1], 1.0 / 257.0),
            (GrayscaleAlpha, Eight, &[200, 0, 41, 128], 41.0),
            (Indexed, Eight, &[1, 0], 41.0),
            (Rgb, Eight, &[0, 0, 0, 41, 41, 41], 41.0),
            (Rgb, Sixteen, &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255], 29.07),
            (Rgba, Eight, &[9, 9, 9, 0, 100, 0, 0, 255], 29.9),
        ];
        for (colour, depth, data, right) in cases {
            let image = Image::decode(std::io::Cursor::new(encoded(colour, depth, data))).unwrap();
            assert_eq!(image.at([0.0, 0.0]), 0.0, "{colour:?} {depth:?}");
            assert!((image.at([1.0, 1.0]) - right).abs() < 1e-12, "{colour:?} {depth:?}");
        }
    }

    #[test]
    fn a_file_that_is_cut_short_is_refused() {
        let file = encoded(ColorType::Grayscale, BitDepth::Eight, &[0, 41]);
        for length in 0..file.len() - 20 {
            assert!(Image::decode(std::io::Cursor::new(&file[..length])).is_err());
        }
    }
}
