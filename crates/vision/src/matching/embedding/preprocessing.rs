//! How a network wants its pixels. An ONNX file does not say, so a model's description must.

use serde::{Deserialize, Serialize};

use crate::network::{Input, InputLayout};

/// A channel's value, from 0 to 255, becomes `(value - mean) * scale`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preprocessing {
    pub channels: ChannelOrder,
    pub layout: InputLayout,
    pub mean: PerChannel,
    pub scale: PerChannel,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum ChannelOrder {
    #[serde(alias = "rgb")]
    Rgb,
    #[serde(alias = "bgr")]
    Bgr,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "give one number, or a list of three")]
pub enum PerChannel {
    All(f32),
    /// In the network's own order of channels.
    Each([f32; 3]),
}

impl PerChannel {
    fn each(self) -> [f32; 3] {
        match self {
            Self::All(value) => [value; 3],
            Self::Each(values) => values,
        }
    }
}

impl Preprocessing {
    pub(super) fn apply(&self, rgb: &Input) -> Input {
        let (mean, scale) = (self.mean.each(), self.scale.each());
        let order = self.order();
        let pixel = |rgb: &[f32; 3]| std::array::from_fn(|c| (rgb[order[c]] - mean[c]) * scale[c]);
        Input {
            pixels: rgb.pixels.iter().map(pixel).collect(),
            ..*rgb
        }
    }

    /// What tells its embeddings from those of the same file fed otherwise. Nothing for plain RGB,
    /// so that such a model is known by its file's hash.
    pub(super) fn identity(&self) -> Vec<u8> {
        let numbers = |order: [usize; 3], mean, scale| [order.map(|c| c as f32), mean, scale];
        let own = numbers(self.order(), self.mean.each(), self.scale.each());
        match own == numbers([0, 1, 2], [0.0; 3], [1.0; 3]) {
            true => Vec::new(),
            false => (own.as_flattened().iter().flat_map(|one| one.to_le_bytes())).collect(),
        }
    }

    fn order(&self) -> [usize; 3] {
        match self.channels {
            ChannelOrder::Rgb => [0, 1, 2],
            ChannelOrder::Bgr => [2, 1, 0],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_are_fed_as_stated_and_another_feeding_is_another_model() {
        let plain = Preprocessing {
            channels: ChannelOrder::Rgb,
            layout: InputLayout::Nchw,
            mean: PerChannel::All(0.0),
            scale: PerChannel::Each([1.0; 3]),
        };
        let caffe = Preprocessing {
            channels: ChannelOrder::Bgr,
            mean: PerChannel::Each([10.0, 20.0, 30.0]),
            scale: PerChannel::All(0.5),
            ..plain
        };
        let input = Input {
            width: 1,
            height: 1,
            pixels: vec![[200.0, 100.0, 50.0]],
        };
        assert_eq!(plain.apply(&input).pixels, input.pixels);
        assert_eq!(caffe.apply(&input).pixels, [[20.0, 40.0, 85.0]]);
        assert!(plain.identity().is_empty() && !caffe.identity().is_empty());
    }
}
