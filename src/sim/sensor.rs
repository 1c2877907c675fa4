//! From light to a frame's codes: mixing the lights, the tone curve, clipping and noise.
//!
//! Thousands of sweeps go through here in tests. So the picture without noise is kept for as long
//! as nothing changes, and each frame only adds a stretch of ready-made noise to it.

use std::sync::{Arc, LazyLock};

use image::RgbImage;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg32;

use super::build::Tone;
use super::scene::Layer;
use vision::picture::Point;

/// Codes are kept in 64ths.
const FRACTION_BITS: u32 = 6;
/// Shot noise grows as the root of the light, which a tone curve makes nearly even in codes.
const NOISE_CODES: f32 = 1.1;
const NOISE_SAMPLES: usize = 1 << 16;
/// The tone curve is tabled by the root of the light, up to this much past full scale.
const TABLE_STEPS: usize = 4096;
const TABLE_TOP: f32 = 1.5;

static NOISE: LazyLock<Vec<i16>> = LazyLock::new(|| {
    let mut random = Pcg32::seed_from_u64(0);
    // The half makes the shift that follows round to the nearest code.
    let sample = |_| fixed(0.5 + NOISE_CODES * random.sample::<f32, _>(StandardNormal));
    (0..NOISE_SAMPLES).map(sample).collect()
});

fn fixed(code: f32) -> i16 {
    (code * (1 << FRACTION_BITS) as f32).round() as i16
}

/// One light's picture, and how much of it each row catches, in full scales.
pub struct Dose {
    pub layer: Arc<Layer>,
    pub rows: Vec<f32>,
}

impl PartialEq for Dose {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.layer, &other.layer) && self.rows == other.rows
    }
}

pub struct Sensor {
    width: usize,
    height: usize,
    table: Vec<i16>,
    drawn: Option<(Vec<Dose>, Point)>,
    noiseless: Vec<i16>,
    random: Pcg32,
}

impl Sensor {
    pub fn new((width, height): (usize, usize), tone: Tone) -> Self {
        let light = |step: usize| TABLE_TOP * (step as f32 / TABLE_STEPS as f32).powi(2);
        let codes = (0..=TABLE_STEPS).map(|step| fixed(tone.code(light(step)).min(300.0)));
        Self {
            width,
            height,
            table: codes.collect(),
            drawn: None,
            noiseless: vec![0; 3 * width * height],
            random: Pcg32::seed_from_u64(tone.gamma.to_bits().into()),
        }
    }

    /// A frame of the doses added up, and moved by `shift` pixels.
    pub fn expose(&mut self, doses: Vec<Dose>, shift: Point) -> RgbImage {
        let wanted = (doses, shift);
        if self.drawn.as_ref() != Some(&wanted) {
            self.draw(&wanted.0, shift);
            self.drawn = Some(wanted);
        }
        let stride = 3 * self.width;
        let mut codes = Vec::with_capacity(self.noiseless.len());
        for row in self.noiseless.chunks_exact(stride) {
            let noise = &NOISE[self.random.random_range(0..NOISE_SAMPLES - stride)..];
            codes.extend(row.iter().zip(noise).map(|(&code, &noise)| {
                (code.saturating_add(noise) >> FRACTION_BITS).clamp(0, 255) as u8
            }));
        }
        RgbImage::from_raw(self.width as u32, self.height as u32, codes).expect("sizes agree")
    }

    fn draw(&mut self, doses: &[Dose], shift: Point) {
        let stride = 3 * self.width;
        let (mut mixed, mut light) = (vec![0.0; stride], vec![0.0; stride]);
        for (y, codes) in self.noiseless.chunks_exact_mut(stride).enumerate() {
            mixed.fill(0.0);
            for (up, share) in taps(shift.y) {
                let source = y.saturating_add_signed(-up).min(self.height - 1);
                for dose in doses {
                    add(
                        &mut mixed,
                        &dose.layer[source * stride..],
                        share * dose.rows[y],
                    );
                }
            }
            light.fill(0.0);
            for (right, share) in taps(shift.x) {
                let skipped = (3 * right.unsigned_abs()).min(stride);
                match right > 0 {
                    true => add(&mut light[skipped..], &mixed, share),
                    false => add(&mut light, &mixed[skipped..], share),
                }
            }
            for value in &mut light {
                *value = (*value / TABLE_TOP).sqrt() * TABLE_STEPS as f32 + 0.5;
            }
            for (code, &step) in codes.iter_mut().zip(&light) {
                *code = self.table[usize::from(step as u16).min(TABLE_STEPS)];
            }
        }
    }
}

/// A shift as two whole shifts, each with its share.
fn taps(shift: f32) -> [(isize, f32); 2] {
    let (whole, rest) = (shift.floor() as isize, shift - shift.floor());
    [(whole, 1.0 - rest), (whole + 1, rest)]
}

fn add(sum: &mut [f32], values: &[f32], weight: f32) {
    if weight > 0.0 {
        for (sum, value) in sum.iter_mut().zip(values) {
            *sum += weight * value;
        }
    }
}
