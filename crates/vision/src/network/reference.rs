//! Any network, run by rten in floating point.

use rten::{ModelOptions, ShapeInferenceMode};
use rten_tensor::{NdTensor, Tensor};

use super::{Graph, Input, InputLayout, NetworkError};

pub struct Reference {
    model: rten::Model,
    layout: InputLayout,
}

impl Reference {
    pub fn load(graph: Graph, layout: InputLayout) -> Result<Self, NetworkError> {
        let mut options = ModelOptions::with_all_ops();
        options.shape_inference(ShapeInferenceMode::Off);
        let model = options.load(graph.into_onnx()?)?;
        Ok(Self { model, layout })
    }

    pub fn run(&self, input: &Input) -> Result<Vec<Vec<f32>>, NetworkError> {
        let Input {
            width,
            height,
            pixels,
        } = input;
        let plane = |channel: usize| pixels.iter().map(move |pixel| pixel[channel]);
        let (shape, values): (_, Vec<f32>) = match self.layout {
            InputLayout::Nchw => ([1, 3, *height, *width], (0..3).flat_map(plane).collect()),
            InputLayout::Nhwc => ([1, *height, *width, 3], pixels.as_flattened().to_vec()),
        };
        let tensor = NdTensor::from_data(shape, values);
        let inputs = vec![(self.model.input_ids()[0], tensor.into())];
        let outputs = self.model.run(inputs, self.model.output_ids(), None)?;
        let values = |output| Tensor::<f32>::try_from(output).map(Tensor::into_data);
        let values = outputs.into_iter().map(values).collect::<Result<_, _>>();
        values.map_err(NetworkError::NotFloats)
    }
}
