//! Runs an ONNX network on one picture. No I/O.
//!
//! rten runs any network, and is the reference. On x86-64 with AVX2, a network that is built like
//! the two that ninelight ships is [`compiled`] to fused integer kernels, several times faster.

#[cfg(target_arch = "x86_64")]
mod compiled;
mod onnx;
mod reference;
#[cfg(test)]
pub mod tests;

use onnx::Graph;
use reference::Reference;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NetworkError(String);

impl NetworkError {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// A network's input: three channels a pixel, row by row.
pub struct Input {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[f32; 3]>,
}

pub struct Network {
    engine: Engine,
    scales_its_input: bool,
}

enum Engine {
    Reference(Box<Reference>),
    #[cfg(target_arch = "x86_64")]
    Compiled(compiled::Program),
}

impl Network {
    /// Loads an ONNX file, to compute the `outputs` named, or with none named its first.
    pub fn load(onnx: &[u8], outputs: &[String]) -> Result<Self, NetworkError> {
        let graph = Graph::parse(onnx, outputs)?;
        #[cfg(target_arch = "x86_64")]
        if let Some(program) = compiled::Program::compile(&graph) {
            return Ok(Self {
                scales_its_input: graph.scales_its_input(),
                engine: Engine::Compiled(program),
            });
        }
        Self::in_rten(graph)
    }

    fn in_rten(graph: Graph) -> Result<Self, NetworkError> {
        Ok(Self {
            scales_its_input: graph.scales_its_input(),
            engine: Engine::Reference(Box::new(Reference::load(graph)?)),
        })
    }

    /// Whether its first step is arithmetic on the pixels, as in a network that takes 0 to 255.
    pub fn scales_its_input(&self) -> bool {
        self.scales_its_input
    }

    /// Each output's values, in ONNX's order.
    pub fn run(&self, input: &Input) -> Result<Vec<Vec<f32>>, NetworkError> {
        match &self.engine {
            Engine::Reference(reference) => reference.run(input),
            #[cfg(target_arch = "x86_64")]
            Engine::Compiled(program) => program.run(input),
        }
    }
}
