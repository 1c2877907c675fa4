//! Runs an ONNX network on one picture. No I/O.
//!
//! rten runs any network, and is the reference. With AVX2 or NEON, a network that is built like
//! the two that ninelight ships is [`compiled`] to fused integer kernels, which are faster.

#[cfg(test)]
mod benchmark;
mod compiled;
mod onnx;
mod reference;
#[cfg(test)]
pub mod tests;

use serde::{Deserialize, Serialize};

use onnx::Graph;
use reference::Reference;

#[derive(Debug, thiserror::Error)]
pub enum NetworkError {
    #[error("it is not an ONNX file: {0}")]
    NotOnnx(rten_onnx::protobuf::ProtobufError),
    #[error("it has no graph")]
    NoGraph,
    #[error("it has no input")]
    NoInput,
    #[error(transparent)]
    Load(#[from] rten::LoadError),
    #[error(transparent)]
    Run(#[from] rten::RunError),
    #[error("its output is not floating point: {0}")]
    NotFloats(rten::TryFromValueError),
    #[error("its layers do not fit an input of this size")]
    WrongSize,
}

/// The order of the axes of a network's input. An ONNX file does not say which is which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum InputLayout {
    /// Channel by channel, as from PyTorch and MXNet.
    #[default]
    #[serde(alias = "nchw")]
    Nchw,
    /// Pixel by pixel, as from TensorFlow.
    #[serde(alias = "nhwc")]
    Nhwc,
}

/// A network's input: three channels a pixel, row by row.
pub struct Input {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[f32; 3]>,
}

pub struct Network {
    engine: Engine,
}

enum Engine {
    Reference(Box<Reference>),
    Compiled(compiled::Program),
}

impl Network {
    /// Loads an ONNX file that takes NCHW, to compute the `outputs` named, or with none named its first.
    pub fn load(onnx: &[u8], outputs: &[String]) -> Result<Self, NetworkError> {
        Self::load_as(onnx, outputs, InputLayout::Nchw)
    }

    /// The same, for a network whose input has this `layout`.
    pub fn load_as(
        onnx: &[u8],
        outputs: &[String],
        layout: InputLayout,
    ) -> Result<Self, NetworkError> {
        let graph = Graph::parse(onnx, outputs)?;
        if layout == InputLayout::Nchw
            && let Some(program) = compiled::Program::compile(&graph)
        {
            let engine = Engine::Compiled(program);
            return Ok(Self { engine });
        }
        Self::in_rten(graph, layout)
    }

    fn in_rten(graph: Graph, layout: InputLayout) -> Result<Self, NetworkError> {
        let engine = Engine::Reference(Box::new(Reference::load(graph, layout)?));
        Ok(Self { engine })
    }

    /// Each output's values, in ONNX's order.
    pub fn run(&self, input: &Input) -> Result<Vec<Vec<f32>>, NetworkError> {
        match &self.engine {
            Engine::Reference(reference) => reference.run(input),
            Engine::Compiled(program) => program.run(input),
        }
    }
}
