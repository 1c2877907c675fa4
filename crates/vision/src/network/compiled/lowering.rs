//! From ONNX nodes to fused layers. Anything unexpected gives `None`, and rten runs the network.

use std::collections::HashMap;

use rayon::prelude::*;
use rten_onnx::onnx::NodeProto;

use super::convolution::{Convolution, Filters, Receptive};
use super::{Layer, Operation, PANEL};
use crate::network::onnx::{Constant, Graph, attribute, operator};

/// How ONNX sees a map at some point in the graph.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Image,
    /// One row, channel by channel. Only a fully connected layer may read it.
    Flattened,
    /// Pixel by pixel, as maps are kept here, so it may be an output.
    Listed,
}

#[derive(Clone, Copy)]
struct Value {
    map: usize,
    channels: usize,
    layout: Layout,
    /// Whether one node alone reads the map, which may then be fused with it.
    is_private: bool,
}

/// A convolution whose weights are still floats, so that more can be folded in.
struct Draft {
    receptive: Receptive,
    filters: Option<Filters>,
}

impl Draft {
    fn last_filters(&mut self) -> Option<&mut Filters> {
        match (&mut self.filters, &mut self.receptive) {
            (Some(filters), _) | (None, Receptive::Depthwise { filters, .. }) => Some(filters),
            _ => None,
        }
    }
}

struct Lowering<'a> {
    graph: &'a Graph,
    values: HashMap<&'a str, Value>,
    layers: Vec<Layer<Draft>>,
}

/// The layers, and each output's map and channels.
type Lowered = (Vec<Layer>, Vec<(usize, usize)>);

pub(super) fn lower(graph: &Graph) -> Option<Lowered> {
    let input = Value {
        map: 0,
        channels: 3,
        layout: Layout::Image,
        is_private: false,
    };
    let mut lowering = Lowering {
        graph,
        values: HashMap::from([(graph.input.as_str(), input)]),
        layers: Vec::new(),
    };
    for node in &graph.nodes {
        let name = node.output.first()?;
        let readers = graph
            .nodes
            .iter()
            .flat_map(|node| &node.input)
            .chain(&graph.outputs);
        let mut value = lowering.node(node)?;
        value.is_private &= readers.filter(|read| *read == name).count() == 1;
        lowering.values.insert(name, value);
    }
    let output = |name: &String| {
        let value = lowering.values.get(name.as_str())?;
        (value.layout == Layout::Listed).then_some((value.map, value.channels))
    };
    let outputs = graph.outputs.iter().map(output).collect::<Option<_>>()?;
    Some((lowering.layers.into_par_iter().map(pack).collect(), outputs))
}

fn pack(Layer { input, operation }: Layer<Draft>) -> Layer {
    let operation = match operation {
        Operation::Convolve(draft) => {
            Operation::Convolve(Convolution::new(draft.receptive, draft.filters))
        }
        Operation::Affine(lines) => Operation::Affine(lines),
        Operation::MaxPool => Operation::MaxPool,
        Operation::Upsample => Operation::Upsample,
        Operation::Add(other) => Operation::Add(other),
        Operation::Sigmoid => Operation::Sigmoid,
    };
    Layer { input, operation }
}

impl<'a> Lowering<'a> {
    fn node(&mut self, node: &NodeProto) -> Option<Value> {
        use Layout::{Flattened, Image, Listed};
        let input = *self.values.get(node.input.first()?.as_str())?;
        let seen_as = |layout| Some(Value { layout, ..input });
        let text = |name| attribute(node, name).and_then(|attribute| attribute.s.as_deref());
        match (operator(node), input.layout) {
            ("Conv", Image) => self.convolution(node, input),
            ("Gemm", Flattened) => self.fully_connected(node, input),
            ("BatchNormalization", Image) => self.batch_norm(node, input),
            ("BatchNormalization", Listed) if self.draft(input).is_some() => {
                self.batch_norm(node, input)
            }
            ("Relu", Image) => self.activation(input, vec![0.0; input.channels]),
            ("PRelu", Image) => {
                let slopes = self
                    .constant(node, 1)
                    .filter(|slopes| slopes.dims == [input.channels, 1, 1])?;
                self.activation(input, slopes.values.clone())
            }
            (arithmetic @ ("Sub" | "Mul"), Image) => {
                let &[by] = &self.constant(node, 1)?.values[..] else {
                    return None;
                };
                let line = if arithmetic == "Sub" {
                    (1.0, -by)
                } else {
                    (by, 0.0)
                };
                self.push(input, Operation::Affine(vec![line; input.channels]))
            }
            ("Add", Image) => {
                let other = self.values.get(node.input.get(1)?.as_str())?;
                let fits =
                    (other.layout, other.channels) == (Image, input.channels) && input.channels > 3;
                self.push(input, fits.then_some(Operation::Add(other.map))?)
            }
            ("MaxPool", Image)
                if ints(node, "kernel_shape", 0) == Some(2)
                    && ints(node, "strides", 1) == Some(2)
                    && ints(node, "pads", 0) == Some(0)
                    && int(node, "ceil_mode", 0) == 0 =>
            {
                self.push(input, Operation::MaxPool)
            }
            ("Resize", Image)
                if text("mode") == Some("nearest")
                    && self.constant(node, 2)?.values == [1.0, 1.0, 2.0, 2.0] =>
            {
                self.push(input, Operation::Upsample)
            }
            ("Sigmoid", Listed) => self.push(input, Operation::Sigmoid),
            ("Transpose", Image) if attribute(node, "perm")?.ints == [0, 2, 3, 1] => {
                seen_as(Listed)
            }
            ("Flatten", Image) if int(node, "axis", 1) == 1 => seen_as(Flattened),
            ("Reshape", Listed) => Some(Value {
                is_private: false,
                ..input
            }),
            ("Identity", _) => Some(input),
            _ => None,
        }
    }

    fn convolution(&mut self, node: &NodeProto, input: Value) -> Option<Value> {
        let weights = self.constant(node, 1)?;
        let &[count, depth, rows, columns] = &weights.dims[..] else {
            return None;
        };
        let (stride, pad) = (ints(node, "strides", 1)?, ints(node, "pads", 0)?);
        if ints(node, "dilations", 1) != Some(1)
            || attribute(node, "auto_pad").is_some()
            || stride == 0
        {
            return None;
        }
        let filters = self.filters(node, count, rows * columns)?;
        let groups = usize::try_from(int(node, "group", 1)).ok()?;
        let is_dense = groups == 1 && depth == input.channels;
        let is_padded = input.channels != 3;
        let (receptive, filters) = match (rows, columns, pad) {
            (1, 1, 0) if is_dense && is_padded && stride == 1 => {
                if let Some(draft) = self.draft(input).filter(|draft| draft.filters.is_none()) {
                    draft.filters = Some(filters);
                    return Some(Value {
                        channels: count,
                        ..input
                    });
                }
                (Receptive::Pixel, Some(filters))
            }
            (3, 3, 1) if depth == 1 && [groups, count] == [input.channels; 2] && is_padded => {
                (Receptive::Depthwise { stride, filters }, None)
            }
            (3, 3, 1) if is_dense && !is_padded && count != 3 => {
                (Receptive::Window { stride }, Some(filters))
            }
            _ => return None,
        };
        let output = self.push(input, Operation::Convolve(Draft { receptive, filters }))?;
        Some(Value {
            channels: count,
            ..output
        })
    }

    fn fully_connected(&mut self, node: &NodeProto, input: Value) -> Option<Value> {
        let &[count, length] = &self.constant(node, 1)?.dims[..] else {
            return None;
        };
        let is_plain = (int(node, "transA", 0), int(node, "transB", 0)) == (0, 1)
            && ["alpha", "beta"]
                .iter()
                .all(|name| attribute(node, name).is_none_or(|by| by.f == Some(1.0)));
        if !is_plain
            || !input.channels.is_multiple_of(PANEL)
            || !length.is_multiple_of(input.channels)
        {
            return None;
        }
        let draft = Draft {
            receptive: Receptive::Whole,
            filters: Some(self.filters(node, count, length / input.channels)?),
        };
        let output = self.push(input, Operation::Convolve(draft))?;
        Some(Value {
            channels: count,
            layout: Layout::Listed,
            ..output
        })
    }

    /// A node's weights, reordered from channel by channel to tap by tap.
    fn filters(&self, node: &NodeProto, count: usize, taps: usize) -> Option<Filters> {
        let weights = &self
            .constant(node, 1)
            .filter(|weights| !weights.values.is_empty())?
            .values;
        let depth = weights.len() / count / taps;
        let reordered = |filter: &[f32]| {
            let mut reordered = Vec::with_capacity(filter.len());
            (0..taps).for_each(|tap| reordered.extend(filter[tap..].iter().step_by(taps)));
            reordered
        };
        let biases = match node.input.get(2) {
            Some(_) => self.constant(node, 2)?.values.clone(),
            None => vec![0.0; count],
        };
        (biases.len() == count).then(|| Filters {
            weights: weights.par_chunks(depth * taps).map(reordered).collect(),
            biases,
            slopes: None,
        })
    }

    fn batch_norm(&mut self, node: &NodeProto, input: Value) -> Option<Value> {
        let each = |index| {
            Some(
                &self
                    .constant(node, index)
                    .filter(|c| c.dims == [input.channels])?
                    .values,
            )
        };
        let (gamma, beta, mean, variance) = (each(1)?, each(2)?, each(3)?, each(4)?);
        let epsilon = attribute(node, "epsilon").map_or(Some(1e-5), |epsilon| epsilon.f)?;
        let lines = (0..input.channels).map(|channel| {
            let scale = gamma[channel] / (variance[channel] + epsilon).sqrt();
            (scale, beta[channel] - scale * mean[channel])
        });
        let Some(filters) = self.linear_filters(input) else {
            return self.push(input, Operation::Affine(lines.collect()));
        };
        for ((weights, bias), (scale, offset)) in filters
            .weights
            .iter_mut()
            .zip(&mut filters.biases)
            .zip(lines)
        {
            weights.iter_mut().for_each(|weight| *weight *= scale);
            *bias = *bias * scale + offset;
        }
        Some(input)
    }

    fn activation(&mut self, input: Value, slopes: Vec<f32>) -> Option<Value> {
        self.linear_filters(input)?.slopes = Some(slopes);
        Some(input)
    }

    /// The convolution that makes `value`, if nothing else reads that.
    fn draft(&mut self, value: Value) -> Option<&mut Draft> {
        match &mut self.layers.get_mut(value.map.checked_sub(1)?)?.operation {
            Operation::Convolve(draft) if value.is_private => Some(draft),
            _ => None,
        }
    }

    fn linear_filters(&mut self, value: Value) -> Option<&mut Filters> {
        self.draft(value)?
            .last_filters()
            .filter(|filters| filters.slopes.is_none())
    }

    fn push(&mut self, input: Value, operation: Operation<Draft>) -> Option<Value> {
        self.layers.push(Layer {
            input: input.map,
            operation,
        });
        Some(Value {
            map: self.layers.len(),
            is_private: true,
            ..input
        })
    }

    fn constant(&self, node: &NodeProto, index: usize) -> Option<&'a Constant> {
        self.graph.constants.get(node.input.get(index)?)
    }
}

fn int(node: &NodeProto, name: &str, default: i64) -> i64 {
    attribute(node, name)
        .and_then(|attribute| attribute.i)
        .unwrap_or(default)
}

/// An attribute with a value for each axis or side, if they are all the same.
fn ints(node: &NodeProto, name: &str, default: usize) -> Option<usize> {
    let Some(attribute) = attribute(node, name) else {
        return Some(default);
    };
    let first = *attribute.ints.first()?;
    attribute
        .ints
        .iter()
        .all(|&value| value == first)
        .then(|| usize::try_from(first).ok())?
}
