//! Real faces through every vector kernel, for `.ci/arm64` to compare between processors.

use std::path::Path;

use super::embedding::{ChannelOrder, PerChannel};
use super::*;
use crate::face::{Detector, Finder};
use crate::network::InputLayout;
use crate::picture::{self, Plane};
use crate::portrait;

/// Each of two probes' embedding, its nearest code's cosine, and its scores against two records.
fn scores() -> Vec<f32> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let model = |name| std::fs::read(data.join("models").join(name)).unwrap();
    let finder =
        Finder::with_detector(Detector::new(&model("face_detection_yunet_2023mar.onnx")).unwrap());
    let plain_rgb = Preprocessing {
        channels: ChannelOrder::Rgb,
        layout: InputLayout::Nchw,
        mean: PerChannel::All(0.0),
        scale: PerChannel::All(1.0),
    };
    let embedder = Embedder::new(
        &model("face_recognition_sface_2021dec_int8bq.onnx"),
        plain_rgb,
    );
    let matcher = Matcher::new(finder, embedder.unwrap(), Calibration::UNTUNED, 0.01);
    let photo = |person: &str, kind: &str| {
        let image = picture::open(&data.join(format!("london/{person}/{kind}.jpg"))).unwrap();
        let light = Plane::from_image(&image);
        (
            image.into_rgb8(),
            matcher.finder().find(&light).unwrap(),
            light,
        )
    };
    let (people, mut index, mut templates) = (["001", "002"], Index::new(), Vec::new());
    for (key, person) in people.into_iter().enumerate() {
        let (pixels, face, light) = photo(person, "neutral");
        let picture = LitPicture {
            plane: face.crop(&light),
            light: None,
        };
        let template = matcher
            .template(&[picture], Some(&portrait::of_head(&pixels, &face.pose)))
            .unwrap();
        index.insert(key, vec![template.code(); 4]);
        templates.push([template]);
    }
    let mut scores = Vec::new();
    for (key, person) in people.into_iter().enumerate() {
        let (pixels, face, light) = photo(person, "smiling");
        let probe = matcher.probe(&pixels, &light, &face).unwrap();
        let embedding = probe.embedding.as_ref().unwrap();
        scores.extend(
            embedding
                .values()
                .iter()
                .chain([&index.nearest(embedding, 1, None)[0].1]),
        );
        let shortlist = index.shortlist(&probe, Search::default());
        let fetched = Vec::from_iter(shortlist.keys.iter().map(|&key| &templates[key]));
        let found = matcher
            .compare(&probe, shortlist, &fetched)
            .identification(0.01);
        assert_eq!(found.candidates[0].key, key);
        scores.extend(
            found
                .candidates
                .iter()
                .flat_map(|one| [one.score, one.parts.subspace.unwrap()]),
        );
    }
    scores
}

/// The first run writes the file, and later ones must agree with it.
#[test]
#[ignore = "needs ../shared/data, and .ci/arm64 to run it on each processor"]
fn another_processor_gives_the_same_scores() {
    let (file, own) = (std::env::var("NINELIGHT_TEST_SCORES").unwrap(), scores());
    match &std::fs::read(&file).unwrap()[..] {
        [] => std::fs::write(file, postcard::to_stdvec(&own).unwrap()).unwrap(),
        bytes => {
            let first: Vec<f32> = postcard::from_bytes(bytes).unwrap();
            let error = own
                .iter()
                .zip(&first)
                .map(|(a, b)| (a - b).abs())
                .fold(0.0, f32::max);
            eprintln!("the largest difference is {error}");
            assert!(own.len() == first.len() && error < 0.005, "{error}");
        }
    }
}
