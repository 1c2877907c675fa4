//! Reads an ONNX file, and simplifies it to what inference needs.
//!
//! rten cannot load the published SFace file: its weights are quantized in blocks, it has a dropout,
//! and it lists its weights as inputs. YuNet declares one input size, though it takes any.

use std::collections::{HashMap, HashSet};

use rten_onnx::onnx::{
    AttributeProto, DataType, GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto,
};

use super::NetworkError;

/// A weight, as floats.
pub struct Constant {
    pub dims: Vec<usize>,
    pub values: Vec<f32>,
}

pub struct Graph {
    pub input: String,
    pub outputs: Vec<String>,
    /// Only those that the outputs depend on, each after its inputs.
    pub nodes: Vec<NodeProto>,
    pub constants: HashMap<String, Constant>,
    /// Tensors of other types, such as shapes, by name.
    others: HashMap<String, TensorProto>,
    header: ModelProto,
}

impl Graph {
    pub fn parse(onnx: &[u8], outputs: &[String]) -> Result<Self, NetworkError> {
        let mut header = ModelProto::parse_buf(onnx).map_err(NetworkError::NotOnnx)?;
        let proto = header.graph.take().ok_or(NetworkError::NoGraph)?;
        let (mut constants, mut others) = (HashMap::new(), HashMap::new());
        for tensor in proto.initializer {
            let name = tensor.name.clone().unwrap_or_default();
            match floats(&tensor) {
                Some(constant) => drop(constants.insert(name, constant)),
                None => drop(others.insert(name, tensor)),
            }
        }
        let mut inputs = proto.input.into_iter().filter_map(|input| input.name);
        let input = inputs.find(|name| !constants.contains_key(name) && !others.contains_key(name));
        let first_output = proto
            .output
            .into_iter()
            .filter_map(|output| output.name)
            .take(1);
        let mut graph = Self {
            input: input.ok_or(NetworkError::NoInput)?,
            outputs: match outputs {
                [] => first_output.collect(),
                named => named.to_vec(),
            },
            nodes: Vec::new(),
            constants,
            others,
            header,
        };
        for node in proto.node {
            graph.add(node);
        }
        graph.prune();
        Ok(graph)
    }

    /// The simplified network, as an ONNX file that takes an input of any size.
    pub fn into_onnx(self) -> Result<Vec<u8>, NetworkError> {
        let value = |name| ValueInfoProto {
            name: Some(name),
            r#type: None,
        };
        let tensor = |(name, constant): (String, Constant)| TensorProto {
            name: Some(name),
            dims: constant.dims.iter().map(|&dim| dim as i64).collect(),
            data_type: Some(DataType::FLOAT),
            raw_data: Some(bytemuck::cast_slice(&constant.values).to_vec().into()),
            ..TensorProto::default()
        };
        let weights = self.constants.into_iter().map(tensor);
        let graph = GraphProto {
            node: self.nodes,
            initializer: weights.chain(self.others.into_values()).collect(),
            input: vec![value(self.input)],
            output: self.outputs.into_iter().map(value).collect(),
            value_info: Vec::new(),
        };
        let model = ModelProto {
            graph: Some(graph),
            ..self.header
        };
        model.write_buf().map_err(NetworkError::NotOnnx)
    }

    fn add(&mut self, mut node: NodeProto) {
        let folded = match operator(&node) {
            "DequantizeLinear" => self.dequantized(&node),
            "Reshape" => self.reshaped(&node),
            "Dropout" => {
                node.op_type = Some("Identity".into());
                node.input.truncate(1);
                node.output.truncate(1);
                node.attribute.clear();
                None
            }
            _ => None,
        };
        match (folded, node.output.first()) {
            (Some(constant), Some(name)) => drop(self.constants.insert(name.clone(), constant)),
            _ => self.nodes.push(node),
        }
    }

    /// Signed bytes, with a scale and a zero point for each block along the last axis.
    fn dequantized(&self, node: &NodeProto) -> Option<Constant> {
        let [levels, scales, zeros] = &node.input[..] else {
            return None;
        };
        let block = usize::try_from(attribute(node, "block_size")?.i?)
            .ok()
            .filter(|&size| size > 0)?;
        let (levels, zeros) = (self.others.get(levels)?, self.others.get(zeros)?);
        let axis = attribute(node, "axis").map_or(Some(1), |axis| axis.i)?;
        let dims = dims(levels)?;
        if levels.data_type != Some(DataType::INT8) || axis + 1 != dims.len() as i64 {
            return None;
        }
        let (levels, zeros) = (
            levels.raw_data.as_ref()?.borrow(),
            zeros.raw_data.as_ref()?.borrow(),
        );
        let rows = levels.chunks(*dims.last().filter(|&&length| length > 0)?);
        let blocks = rows.flat_map(|row| row.chunks(block));
        let mut values = Vec::with_capacity(levels.len());
        for ((levels, scale), &zero) in blocks.zip(&self.constants.get(scales)?.values).zip(&*zeros)
        {
            let value = |&level: &u8| (f32::from(level as i8) - f32::from(zero as i8)) * scale;
            values.extend(levels.iter().map(value));
        }
        Constant::new(dims, values)
    }

    fn reshaped(&self, node: &NodeProto) -> Option<Constant> {
        let values = &self.constants.get(node.input.first()?)?.values;
        let shape = self.others.get(node.input.get(1)?)?;
        let dims = match &shape.raw_data {
            Some(bytes) => bytemuck::pod_collect_to_vec(&bytes.borrow()),
            None => shape.int64_data.clone(),
        };
        let dims = dims.into_iter().map(|dim| usize::try_from(dim).ok());
        Constant::new(dims.collect::<Option<_>>()?, values.clone())
    }

    fn prune(&mut self) {
        let mut needed: HashSet<String> = self.outputs.iter().cloned().collect();
        self.nodes.reverse();
        self.nodes.retain(|node| {
            let is_needed = node.output.iter().any(|name| needed.contains(name));
            if is_needed {
                needed.extend(node.input.iter().cloned());
            }
            is_needed
        });
        self.nodes.reverse();
        self.constants.retain(|name, _| needed.contains(name));
        self.others.retain(|name, _| needed.contains(name));
    }
}

impl Constant {
    fn new(dims: Vec<usize>, values: Vec<f32>) -> Option<Self> {
        let count = dims
            .iter()
            .try_fold(1usize, |count, &dim| count.checked_mul(dim))?;
        (count == values.len()).then_some(Self { dims, values })
    }
}

pub fn operator(node: &NodeProto) -> &str {
    node.op_type.as_deref().unwrap_or_default()
}

pub fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    (node.attribute.iter()).find(|attribute| attribute.name.as_deref() == Some(name))
}

fn dims(tensor: &TensorProto) -> Option<Vec<usize>> {
    tensor
        .dims
        .iter()
        .map(|&dim| usize::try_from(dim).ok())
        .collect()
}

fn floats(tensor: &TensorProto) -> Option<Constant> {
    if tensor.data_type != Some(DataType::FLOAT) {
        return None;
    }
    let values = match &tensor.raw_data {
        Some(bytes) => bytemuck::pod_collect_to_vec(&bytes.borrow()),
        None => tensor.float_data.clone(),
    };
    Constant::new(dims(tensor)?, values)
}
