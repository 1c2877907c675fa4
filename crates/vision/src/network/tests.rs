//! The compiled engine against rten, on small made-up networks and on the published ones.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rten_onnx::onnx::*;

use super::*;

/// An ONNX file, built a layer at a time, with random weights.
struct Builder {
    graph: GraphProto,
    random: Pcg32,
    last: String,
}

impl Builder {
    fn layer(mut self, operator: &str, weights: &[&[i64]], attributes: &[(&str, &[i64])]) -> Self {
        let mut input = vec![self.last.clone()];
        for dims in weights {
            input.push(format!("weight{}", self.graph.initializer.len()));
            // A batch norm's variance must be positive.
            let least = if input.len() == 5 { 0.5 } else { -1.0 };
            self.graph.initializer.push(TensorProto {
                name: input.last().cloned(),
                dims: dims.to_vec(),
                data_type: Some(DataType::FLOAT),
                float_data: (0..dims.iter().product())
                    .map(|_| self.random.random_range(least..1.0))
                    .collect(),
                ..TensorProto::default()
            });
        }
        let attribute = |&(name, values): &(&str, &[i64])| AttributeProto {
            name: Some(name.into()),
            i: (values.len() == 1).then(|| values[0]),
            ints: if values.len() > 1 {
                values.to_vec()
            } else {
                Vec::new()
            },
            r#type: Some(if values.len() > 1 {
                AttributeType::INTS
            } else {
                AttributeType::INT
            }),
            ..AttributeProto::default()
        };
        self.last = format!("value{}", self.graph.node.len());
        self.graph.node.push(NodeProto {
            op_type: Some(operator.into()),
            input,
            output: vec![self.last.clone()],
            attribute: attributes.iter().map(attribute).collect(),
            ..NodeProto::default()
        });
        self
    }

    fn convolution(self, weights: [i64; 4], stride: i64, group: i64) -> Self {
        let (size, channels) = (weights[3], weights[0]);
        let attributes: [(_, &[_]); 4] = [
            ("kernel_shape", &[size; 2]),
            ("pads", &[size / 2; 4]),
            ("strides", &[stride; 2]),
            ("group", &[group]),
        ];
        self.layer("Conv", &[&weights, &[channels]], &attributes)
            .layer("BatchNormalization", &[&[channels][..]; 4], &[])
            .layer("PRelu", &[&[channels, 1, 1]], &[])
    }

    fn finish(mut self) -> Vec<u8> {
        let value = |name: &str| {
            vec![ValueInfoProto {
                name: Some(name.into()),
                r#type: None,
            }]
        };
        (self.graph.input, self.graph.output) = (value("data"), value(&self.last));
        let model = ModelProto {
            ir_version: Some(8),
            opset_import: vec![OperatorSetIdProto {
                domain: None,
                version: Some(13),
            }],
            graph: Some(self.graph),
            ..ModelProto::default()
        };
        model.write_buf().unwrap()
    }
}

/// A small network shaped like SFace, for 112x112 pictures. The first layer's `kernel` is 3 there.
pub fn embedding_network(seed: u64, kernel: i64) -> Vec<u8> {
    embedding_network_for(InputLayout::Nchw, seed, kernel)
}

/// The same function of a picture, whichever `layout` it takes that in.
pub fn embedding_network_for(layout: InputLayout, seed: u64, kernel: i64) -> Vec<u8> {
    let mut builder = Builder {
        graph: GraphProto::default(),
        random: Pcg32::seed_from_u64(seed),
        last: "data".into(),
    };
    if layout == InputLayout::Nhwc {
        builder = builder.layer("Transpose", &[], &[("perm", &[0, 3, 1, 2])]);
    }
    builder
        .convolution([24, 3, kernel, kernel], 2, 1)
        .convolution([24, 1, 3, 3], 2, 24)
        .convolution([32, 24, 1, 1], 1, 1)
        .layer(
            "MaxPool",
            &[],
            &[("kernel_shape", &[2, 2]), ("strides", &[2, 2])],
        )
        .convolution([32, 1, 3, 3], 2, 32)
        .layer("Dropout", &[], &[])
        .layer("Flatten", &[], &[])
        .layer("Gemm", &[&[70, 32 * 7 * 7], &[70]], &[("transB", &[1])])
        .finish()
}

/// The error of what `Network::load` gives, as a share of the length of what rten gives.
fn error(onnx: &[u8], outputs: &[String], input: &Input) -> f32 {
    let run = |network: Network| network.run(input).unwrap().concat();
    let fast = run(Network::load(onnx, outputs).unwrap());
    let exact =
        run(Network::in_rten(Graph::parse(onnx, outputs).unwrap(), InputLayout::Nchw).unwrap());
    relative_error(&fast, &exact)
}

fn relative_error(fast: &[f32], exact: &[f32]) -> f32 {
    assert_eq!(fast.len(), exact.len());
    let error: f32 = fast.iter().zip(exact).map(|(a, b)| (a - b).powi(2)).sum();
    (error / exact.iter().map(|value| value * value).sum::<f32>()).sqrt()
}

pub(super) fn noise(width: usize, height: usize) -> Input {
    let mut random = Pcg32::seed_from_u64(0);
    Input {
        width,
        height,
        pixels: (0..width * height).map(|_| random.random()).collect(),
    }
}

fn is_compiled(onnx: &[u8], outputs: &[String]) -> bool {
    !matches!(
        Network::load(onnx, outputs).unwrap().engine,
        Engine::Reference(_)
    )
}

fn has_vectors() -> bool {
    crate::simd::native().is_some()
}

#[test]
fn the_compiled_engine_gives_the_same_in_plain_arithmetic() {
    let graph = Graph::parse(&embedding_network(1, 3), &[]).unwrap();
    let Some(program) = compiled::Program::compile(&graph) else {
        return assert!(!has_vectors());
    };
    let input = noise(112, 112);
    let plain = program.run_with(crate::simd::Portable, &input).unwrap();
    assert!(relative_error(&program.run(&input).unwrap()[0], &plain[0]) < 1e-3);
}

#[test]
fn the_compiled_engine_agrees_with_rten_and_leaves_it_what_it_cannot_run() {
    for (kernel, compiles) in [(3, has_vectors()), (5, false)] {
        let onnx = embedding_network(1, kernel);
        assert_eq!(is_compiled(&onnx, &[]), compiles);
        assert!(error(&onnx, &[], &noise(112, 112)) < 1e-3);
        assert!(
            Network::load(&onnx, &[])
                .unwrap()
                .run(&noise(64, 64))
                .is_err()
        );
    }
}

#[test]
fn a_network_runs_in_its_stated_layout_and_fails_in_the_other() {
    use InputLayout::{Nchw, Nhwc};
    let run = |built, stated| {
        let network = Network::load_as(&embedding_network_for(built, 1, 5), &[], stated);
        network.unwrap().run(&noise(112, 112))
    };
    assert_eq!(run(Nhwc, Nhwc).unwrap(), run(Nchw, Nchw).unwrap());
    assert!(run(Nhwc, Nchw).is_err() && run(Nchw, Nhwc).is_err());
}

#[test]
fn a_cut_or_garbled_file_is_an_error_or_a_network_and_never_a_panic() {
    let onnx = embedding_network(1, 3);
    let mut random = Pcg32::seed_from_u64(2);
    assert!(Network::load(&onnx[..onnx.len() / 2], &[]).is_err());
    for _ in 0..40 {
        let mut garbled = onnx.clone();
        // The nodes come first, before the weights.
        garbled[random.random_range(0..1200)] = random.random_range(0..8);
        if let Ok(network) = Network::load(&garbled, &[]) {
            drop(network.run(&noise(112, 112)));
        }
    }
}

pub(super) mod real_data {
    use super::*;
    use crate::face::Chip;

    fn data() -> std::path::PathBuf {
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data")
    }

    /// YuNet and SFace.
    pub fn published() -> [Vec<u8>; 2] {
        [
            "face_detection_yunet_2023mar.onnx",
            "face_recognition_sface_2021dec_int8bq.onnx",
        ]
        .map(|model| std::fs::read(data().join("models").join(model)).unwrap())
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn both_published_networks_compile_and_agree_with_rten_on_real_faces() {
        let [detector, embedding] = published();
        let outputs = ["cls_8", "obj_16", "kps_32"].map(String::from);
        assert_eq!(
            [
                is_compiled(&detector, &outputs),
                is_compiled(&embedding, &[])
            ],
            [has_vectors(); 2]
        );
        for photo in [
            "london/001/neutral.jpg",
            "lfw/0002/1.jpg",
            "yale-b/yaleB01/yaleB01_P00A+110E+15.pgm",
        ] {
            let image = crate::picture::open(&data().join(photo)).unwrap();
            let input = |side: usize| {
                let small = image.thumbnail_exact(side as u32, side as u32).to_rgb8();
                Input {
                    width: side,
                    height: side,
                    pixels: small.pixels().map(|pixel| pixel.0.map(f32::from)).collect(),
                }
            };
            assert!(
                error(&embedding, &[], &input(Chip::SIDE)) < 0.003,
                "{photo}"
            );
            assert!(error(&detector, &outputs, &input(160)) < 0.003, "{photo}");
        }
    }
}
