//! The compiled networks beside rten, and beside the most that the cores can multiply.

use std::hint::black_box;
use std::time::Instant;

use super::tests::noise;
use super::tests::real_data::published;
use super::*;
use crate::simd::{self, Simd};

/// Multiplications a second on all cores, by the kernel's instruction with nothing else to do.
fn peak<S: Simd>(simd: S) -> f64 {
    const STEPS: usize = 2_000_000;
    #[inline(always)]
    fn spin<const SUMS: usize>(simd: impl Simd) -> usize {
        let (mut sums, values) = ([[[0; 8]; 2]; SUMS], black_box([[0; 16]; 2]));
        let pairs = black_box([[0; SUMS]; 64]);
        for step in 0..STEPS {
            for (nth, sums) in sums.iter_mut().enumerate() {
                *sums = simd.add_wide_times_pair(*sums, values, pairs[step % 64][nth]);
            }
        }
        black_box(sums);
        STEPS * SUMS * 32
    }
    let run = |_| {
        let start = Instant::now();
        let done = rayon::broadcast(|_| {
            simd.vectorize(
                #[inline(always)]
                || {
                    if S::IS_WIDE {
                        spin::<10>(simd)
                    } else {
                        spin::<5>(simd)
                    }
                },
            )
        });
        done.iter().sum::<usize>() as f64 / start.elapsed().as_secs_f64()
    };
    (0..20).map(run).fold(0.0, f64::max)
}

#[test]
#[ignore = "a benchmark that needs ../shared/data: run it with --nocapture"]
fn engine_benchmark() {
    let ([detector, embedding], native) = (published(), simd::native().unwrap());
    let heads = ["cls", "obj", "kps"].map(|name| [8, 16, 32].map(|by| format!("{name}_{by}")));
    for (name, onnx, outputs, input) in [
        ("SFace", &embedding, &[][..], noise(112, 112)),
        ("YuNet", &detector, heads.as_flattened(), noise(192, 160)),
    ] {
        let graph = Graph::parse(onnx, outputs).unwrap();
        let program = compiled::Program::compile(&graph).unwrap();
        let rten = Network::in_rten(graph, InputLayout::Nchw).unwrap();
        // The engines alternate, in bursts long enough to warm the caches.
        let mut best = [f64::MAX; 3];
        for run in 0..600 {
            let (engine, start) = (run / 20 % 3, Instant::now());
            match engine {
                0 => program.run(&input).unwrap(),
                1 => program.run_with(native, &input).unwrap(),
                _ => rten.run(&input).unwrap(),
            };
            best[engine] = best[engine].min(1e3 * start.elapsed().as_secs_f64());
        }
        let [widest, narrow, rten] = best;
        println!(
            "{name}: compiled {widest:.2} ms, without AVX-512 {narrow:.2} ms, rten {rten:.2} ms"
        );
    }
    let [widest, narrow] = [
        simd::wide().map_or_else(|| peak(native), peak),
        peak(native),
    ]
    .map(|rate| rate / 1e9);
    println!("Peak: {widest:.0} billion multiplications a second, without AVX-512 {narrow:.0}");
}
