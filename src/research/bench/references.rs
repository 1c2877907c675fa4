//! What this machine can do, measured beside the product so that figures carry to other machines.

use std::hint::black_box;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::NdTensorView;

/// The baseline's subspaces: dimensions, and values a picture (42 x 48).
const RANK: usize = 9;
const VALUES: usize = 2016;
/// People in the baseline's matrix, which at 726 MB is far larger than any cache. For more people
/// it is scanned again and again.
const BLOCK: usize = 10_000;
const REPEATS: usize = 7;

pub struct References {
    /// An exhaustive f32 scan of everyone's subspace, by a tuned matrix library on every core.
    pub baseline: Duration,
    pub bytes_per_second: f64,
}

impl References {
    pub fn measure(people: usize) -> Self {
        let bases: Vec<f32> = (0..(BLOCK * RANK * VALUES) as u32)
            .into_par_iter()
            .map(|index| (index % 251) as f32)
            .collect();
        let baseline = median_time(|| {
            for first in (0..people).step_by(BLOCK) {
                black_box(best_projection(
                    &bases[..(people - first).min(BLOCK) * RANK * VALUES],
                ));
            }
        });
        let reading = median_time(|| {
            black_box(
                bases
                    .par_chunks(1 << 20)
                    .map(read)
                    .reduce(|| 0, |a, b| a ^ b),
            );
        });
        // Whichever read memory faster shows what the machine can do.
        let by_baseline =
            size_of::<f32>() as f64 * (people * RANK * VALUES) as f64 / baseline.as_secs_f64();
        let by_reading = size_of_val(bases.as_slice()) as f64 / reading.as_secs_f64();
        Self {
            baseline,
            bytes_per_second: if people >= BLOCK {
                by_reading.max(by_baseline)
            } else {
                by_reading
            },
        }
    }
}

pub fn median_time(mut work: impl FnMut()) -> Duration {
    let mut times = [(); REPEATS].map(|()| {
        let start = Instant::now();
        work();
        start.elapsed()
    });
    times.sort();
    times[REPEATS / 2]
}

fn best_projection(bases: &[f32]) -> f32 {
    let rows = bases.len() / VALUES;
    let probe = NdTensorView::from_data([1, VALUES], &bases[..VALUES]);
    let bases = NdTensorView::from_data([rows, VALUES], bases);
    let mut products = vec![0.0; rows];
    GemmExecutor::<f32>::new()
        .gemm(
            &mut products,
            GemmInputA::Unpacked(probe),
            GemmInputB::Unpacked(bases.transposed()),
            GemmOptions::default(),
        )
        .expect("the shapes agree");
    products
        .chunks(RANK)
        .map(|person| person.iter().map(|dot| dot * dot).sum())
        .fold(0.0, f32::max)
}

/// Touches one value of each cache line, so that memory and not arithmetic sets the pace.
fn read(values: &[f32]) -> u32 {
    values
        .as_chunks::<16>()
        .0
        .iter()
        .fold(0, |all, line| all ^ line[0].to_bits())
}
