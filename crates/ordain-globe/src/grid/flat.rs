//! A rectangle of hexes, numbered row by row. Odd rows sit half a hex to the right.

/// The distance from a hex's centre to a corner, when neighbouring centres are 1 apart: 1 / √3.
const RADIUS: f64 = 0.577_350_269_189_625_8;

/// The width, in hexes, of the margin of sea that is drawn around the map.
const MARGIN: f64 = 0.4;

#[derive(Clone, Copy)]
pub(super) struct Flat {
    pub width: u32,
    pub height: u32,
}

impl Flat {
    #[inline]
    pub fn place(self, hex: u32) -> [u32; 2] {
        [hex % self.width, hex / self.width]
    }

    pub fn neighbours(self, hex: u32) -> impl Iterator<Item = u32> {
        let [x, y] = self.place(hex);
        let shift = (y % 2) as i32;
        let steps = [(shift - 1, -1), (shift, -1), (-1, 0), (1, 0), (shift - 1, 1), (shift, 1)];
        steps.into_iter().filter_map(move |(across, down)| {
            let (x, y) = (x.checked_add_signed(across)?, y.checked_add_signed(down)?);
            (x < self.width && y < self.height).then(|| y * self.width + x)
        })
    }

    #[inline]
    pub fn distance(self, from: u32, to: u32) -> u32 {
        let [[x, y], [to_x, to_y]] = [from, to].map(|hex| self.place(hex).map(i64::from));
        let (along, down) = ((to_x - to_y / 2) - (x - y / 2), to_y - y);
        along.abs().max(down.abs()).max((along + down).abs()) as u32
    }

    fn extent(self) -> f64 {
        f64::from(self.width) + if self.height > 1 { 0.5 } else { 0.0 }
    }

    fn across(self, hex: u32) -> f64 {
        let [x, y] = self.place(hex);
        f64::from(x) + 0.5 + f64::from(y % 2) / 2.0
    }

    pub fn in_image(self, hex: u32) -> [f64; 2] {
        let down = f64::from(self.place(hex)[1]) + 0.5;
        [self.across(hex) / self.extent(), down / f64::from(self.height)]
    }

    pub fn polygon(self, hex: u32) -> Vec<[f64; 2]> {
        let (x, y) = (self.across(hex), (1.0 + 1.5 * f64::from(self.place(hex)[1])) * RADIUS);
        let corners = [(0.0, -1.0), (0.5, -0.5), (0.5, 0.5), (0.0, 1.0), (-0.5, 0.5), (-0.5, -0.5)];
        corners.iter().map(|(across, down)| [x + across, y + down * RADIUS]).collect()
    }

    pub fn outline(self) -> Vec<[f64; 2]> {
        let right = self.extent() + MARGIN;
        let bottom = (0.5 + 1.5 * f64::from(self.height)) * RADIUS + MARGIN;
        vec![[-MARGIN, -MARGIN], [right, -MARGIN], [right, bottom], [-MARGIN, bottom]]
    }
}
