//! One channel of floating-point pixels.

use image::{DynamicImage, GrayImage};

/// Rec. 601 weights of red, green and blue in brightness, as cameras and JPEG use.
pub(super) const LUMA: [f32; 3] = [0.299, 0.587, 0.114];

/// A grid of values, row by row from the top left. For brightness, 1 is the sensor's full scale.
#[derive(Clone, PartialEq)]
pub struct Plane {
    width: usize,
    height: usize,
    values: Vec<f32>,
}

impl Plane {
    pub fn new(width: usize, height: usize, values: Vec<f32>) -> Self {
        assert_eq!(values.len(), width * height, "one value a pixel");
        Self {
            width,
            height,
            values,
        }
    }

    pub fn filled(width: usize, height: usize, value: f32) -> Self {
        Self::new(width, height, vec![value; width * height])
    }

    pub fn from_fn(
        width: usize,
        height: usize,
        mut value: impl FnMut(usize, usize) -> f32,
    ) -> Self {
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            values.extend((0..width).map(|x| value(x, y)));
        }
        Self::new(width, height, values)
    }

    /// The brightness of a picture file, as stored: its tone curve is unknown.
    pub fn from_image(image: &DynamicImage) -> Self {
        let values = if image.color().has_color() {
            let luma =
                |rgb: &image::Rgb<u16>| (0..3).map(|c| LUMA[c] * f32::from(rgb[c])).sum::<f32>();
            image
                .to_rgb16()
                .pixels()
                .map(|rgb| luma(rgb) / 65535.0)
                .collect()
        } else {
            image
                .to_luma16()
                .iter()
                .map(|&gray| f32::from(gray) / 65535.0)
                .collect()
        };
        Self::new(image.width() as usize, image.height() as usize, values)
    }

    /// Eight-bit pixels, with 0 to 1 mapped straight to black to white.
    pub fn to_gray(&self) -> GrayImage {
        GrayImage::from_fn(self.width as u32, self.height as u32, |x, y| {
            [(self.at(x as usize, y as usize) * 255.0 + 0.5) as u8].into()
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    #[inline]
    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.values[y * self.width + x]
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self::new(
            self.width,
            self.height,
            self.values.iter().map(|&v| change(v)).collect(),
        )
    }

    /// Combines two planes of one size, pixel by pixel.
    pub fn zip(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        assert_eq!((self.width, self.height), (other.width, other.height));
        let pairs = self.values.iter().zip(&other.values);
        Self::new(
            self.width,
            self.height,
            pairs.map(|(&a, &b)| combine(a, b)).collect(),
        )
    }

    pub fn mean(&self) -> f32 {
        (self.values.iter().map(|&v| f64::from(v)).sum::<f64>() / self.values.len() as f64) as f32
    }

    /// The value that `share` (0 to 1) of the pixels lie below.
    pub fn quantile(&self, share: f32) -> f32 {
        let mut values = self.values.clone();
        let rank = ((values.len() - 1) as f32 * share).round() as usize;
        *values.select_nth_unstable_by(rank, f32::total_cmp).1
    }
}

/// Shows the size alone, which keeps faces out of logs and failed assertions.
impl std::fmt::Debug for Plane {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Plane({}x{})", self.width, self.height)
    }
}
