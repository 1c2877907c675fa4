//! Any network, run by rten in floating point.

use rten::{Model, ModelOptions, ShapeInferenceMode};
use rten_tensor::{NdTensor, Tensor};

use super::{Graph, Input, NetworkError};

pub struct Reference(Model);

impl Reference {
    pub fn load(graph: Graph) -> Result<Self, NetworkError> {
        let mut options = ModelOptions::with_all_ops();
        options.shape_inference(ShapeInferenceMode::Off);
        let model = options.load(graph.into_onnx()?);
        model.map(Self).map_err(NetworkError::new)
    }

    pub fn run(&self, input: &Input) -> Result<Vec<Vec<f32>>, NetworkError> {
        let planes =
            (0..3).flat_map(|channel| input.pixels.iter().map(move |pixel| pixel[channel]));
        let planes = NdTensor::from_data(
            [1, 3, input.height, input.width],
            planes.collect::<Vec<_>>(),
        );
        let inputs = vec![(self.0.input_ids()[0], planes.into())];
        let outputs = self
            .0
            .run(inputs, self.0.output_ids(), None)
            .map_err(NetworkError::new)?;
        let values = |output| {
            Tensor::<f32>::try_from(output)
                .map(Tensor::into_data)
                .map_err(NetworkError::new)
        };
        outputs.into_iter().map(values).collect()
    }
}
