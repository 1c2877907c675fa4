//! From luma and chroma to RGB.

use v4l::format::Colorspace;

/// The factors are in 65,536ths.
#[derive(Clone, Copy)]
pub struct YuvMatrix {
    black: i32,
    luma: i32,
    red_from_v: i32,
    green_from_u: i32,
    green_from_v: i32,
    blue_from_u: i32,
}

impl YuvMatrix {
    pub fn new(colorspace: Colorspace, full_range: bool) -> Self {
        // The shares of red and of blue in luma.
        let (red, blue) = match colorspace {
            Colorspace::Rec709 => (0.2126, 0.0722),
            _ => (0.299, 0.114),
        };
        let (black, luma, chroma) = match full_range {
            true => (0, 1.0, 1.0),
            false => (16, 255.0 / 219.0, 255.0 / 224.0),
        };
        let (from_v, from_u) = (2.0 * chroma * (1.0 - red), 2.0 * chroma * (1.0 - blue));
        let fixed = |factor: f64| (factor * 65536.0).round() as i32;
        Self {
            black,
            luma: fixed(luma),
            red_from_v: fixed(from_v),
            green_from_u: fixed(from_u * blue / (red + blue - 1.0)),
            green_from_v: fixed(from_v * red / (red + blue - 1.0)),
            blue_from_u: fixed(from_u),
        }
    }

    /// Two pixels that share their chroma.
    #[inline]
    pub fn pair(&self, luma: [u8; 2], u: u8, v: u8) -> [u8; 6] {
        let (u, v) = (i32::from(u) - 128, i32::from(v) - 128);
        let (red, blue) = (self.red_from_v * v, self.blue_from_u * u);
        let green = self.green_from_u * u + self.green_from_v * v;
        let level = |y: u8| (i32::from(y) - self.black) * self.luma + 32768;
        let (a, b) = (level(luma[0]), level(luma[1]));
        let code = |level: i32| (level >> 16).clamp(0, 255) as u8;
        [
            code(a + red),
            code(a + green),
            code(a + blue),
            code(b + red),
            code(b + green),
            code(b + blue),
        ]
    }
}
