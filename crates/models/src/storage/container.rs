//! The file that holds a model or a checkpoint: safetensors, with a version and a checksum.
//!
//! The metadata key `dsgseg` holds a [`Label`] as JSON, and the byte tensor `about.json` holds all
//! that is not a weight.

use std::collections::HashMap;
use std::path::Path;

use dsgseg_io::{Cause, Fingerprint};
use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use super::format_1::format_1_name;
use crate::error::{Error, Result};
use crate::layers::{Weight, load_weights, weights_of};
use crate::network::Network;

const LABEL: &str = "dsgseg";
const ABOUT: &str = "about.json";

/// The kind of a file, such as `model`, and the newest version of its layout that we can read.
#[derive(Clone, Copy)]
pub struct Format {
    pub kind: &'static str,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
struct Label {
    kind: String,
    version: u32,
    #[serde(default)]
    checksum: String,
}

/// Collects the tensors of a file.
pub struct Writer {
    tensors: Vec<(String, Dtype, Vec<usize>, Vec<u8>)>,
}

impl Writer {
    /// A file that holds this description.
    pub fn new(about: &impl Serialize) -> Self {
        let json = serde_json::to_vec(about).expect("the description is plain data");
        Self { tensors: vec![(ABOUT.into(), Dtype::U8, vec![json.len()], json)] }
    }

    /// Adds a tensor of bytes.
    pub fn add_bytes(&mut self, name: &str, bytes: Vec<u8>) {
        self.tensors.push((name.into(), Dtype::U8, vec![bytes.len()], bytes));
    }

    /// Adds a tensor, in half or in single precision.
    pub fn add(&mut self, name: String, Weight { shape, values }: Weight, half: bool) {
        let values = values.into_iter();
        let (dtype, bytes) = if half {
            (Dtype::F16, values.flat_map(|value| f16::from_f32(value).to_le_bytes()).collect())
        } else {
            (Dtype::F32, values.flat_map(f32::to_le_bytes).collect())
        };
        self.tensors.push((name, dtype, shape, bytes));
    }

    /// Adds each parameter, named `prefix` and then the parameter's name.
    pub fn add_network(&mut self, prefix: &str, network: &Network, half: bool) {
        for (name, weight) in weights_of(network) {
            self.add(format!("{prefix}{name}"), weight, half);
        }
    }

    /// The file's bytes.
    pub fn finish(self, format: Format) -> Vec<u8> {
        let mut views = Vec::new();
        for (name, dtype, shape, bytes) in &self.tensors {
            let view = TensorView::new(*dtype, shape.clone(), bytes).expect("bytes fill the shape");
            views.push((name.clone(), view));
        }
        let checksum = checksum(views.clone());
        let label = Label { kind: format.kind.into(), version: format.version, checksum };
        let label = serde_json::to_string(&label).expect("the label is plain data");
        safetensors::serialize(views, Some(HashMap::from([(LABEL.into(), label)])))
            .expect("the tensors are valid")
    }
}

/// A file whose kind, version and checksum have been checked.
pub struct Reader<'a> {
    tensors: SafeTensors<'a>,
    origin: &'a Path,
    kind: &'static str,
    version: u32,
}

impl<'a> Reader<'a> {
    /// Checks the bytes, which may be of any version up to `Format::version`.
    pub fn open(bytes: &'a [u8], origin: &'a Path, format: Format) -> Result<Self> {
        let kind = format.kind;
        let damaged = |cause: Cause| Error::Damaged { path: origin.into(), kind, cause };
        let (_, header) =
            SafeTensors::read_metadata(bytes).map_err(|error| damaged(error.into()))?;
        let label = header.metadata().as_ref().and_then(|entries| entries.get(LABEL));
        let label = label.ok_or_else(|| damaged("it has no dsgseg label".into()))?;
        let label: Label = serde_json::from_str(label).map_err(|error| damaged(error.into()))?;
        if label.kind != kind {
            return Err(damaged(format!("it is a {}", label.kind).into()));
        }
        if label.version > format.version {
            let what = format!("{kind} format {}", label.version);
            return Err(Error::Newer { path: origin.into(), what });
        }
        let tensors = SafeTensors::deserialize(bytes).map_err(|error| damaged(error.into()))?;
        if checksum(tensors.tensors()) != label.checksum {
            return Err(damaged("its checksum does not match".into()));
        }
        Ok(Self { tensors, origin, kind, version: label.version })
    }

    /// The version that the file was written in.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The name of each tensor.
    pub fn names(&self) -> Vec<&str> {
        self.tensors.names()
    }

    /// The description that the file was written with.
    pub fn about<T: DeserializeOwned>(&self) -> Result<T> {
        let json = self.tensors.tensor(ABOUT).map_err(|error| self.damaged(error))?;
        serde_json::from_slice(json.data()).map_err(|error| self.damaged(error))
    }

    /// What [`Writer::add_bytes`] stored, if anything.
    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        Some(self.tensors.tensor(name).ok()?.data())
    }

    /// `None` when the file has no tensor of this name.
    pub fn weight(&self, name: &str) -> Result<Option<Weight>> {
        let Ok(tensor) = self.tensors.tensor(name) else { return Ok(None) };
        let bytes = tensor.data();
        let values = match tensor.dtype() {
            Dtype::F16 => {
                bytes.as_chunks().0.iter().map(|&b| f16::from_le_bytes(b).into()).collect()
            }
            Dtype::F32 => bytes.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect(),
            _ => return Err(self.damaged(format!("`{name}` does not hold floats"))),
        };
        Ok(Some(Weight { shape: tensor.shape().to_vec(), values }))
    }

    /// The tensor that is stored as `prefix` and then the parameter's name. It must have this shape.
    pub fn parameter(&self, prefix: &str, name: &str, shape: &[usize]) -> Result<Weight> {
        let name = if self.version == 1 { format_1_name(name) } else { name.to_owned() };
        let name = format!("{prefix}{name}");
        let weight = self.weight(&name)?.filter(|weight| weight.shape == shape);
        weight.ok_or_else(|| self.damaged(format!("it has no `{name}` of shape {shape:?}")))
    }

    /// `network` with the weights that [`Writer::add_network`] stored.
    pub fn network(&self, prefix: &str, network: Network) -> Result<Network> {
        load_weights(network, |name, shape| self.parameter(prefix, name, shape))
    }

    /// The error for something wrong with this file.
    pub fn damaged(&self, cause: impl Into<Cause>) -> Error {
        Error::Damaged { path: self.origin.into(), kind: self.kind, cause: cause.into() }
    }
}

fn checksum(mut tensors: Vec<(String, TensorView<'_>)>) -> String {
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let mut fingerprint = Fingerprint::new();
    for (name, tensor) in &tensors {
        fingerprint.add(name).add(tensor.data());
    }
    fingerprint.hex()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: Format = Format { kind: "model", version: 1 };

    fn file(format: Format) -> Vec<u8> {
        let mut writer = Writer::new(&"about");
        writer.add("w".into(), Weight { shape: vec![2], values: vec![0.1, -2.0] }, false);
        writer.finish(format)
    }

    fn open(bytes: &[u8]) -> Result<(String, Option<Weight>)> {
        let reader = Reader::open(bytes, Path::new("m.safetensors"), FORMAT)?;
        Ok((reader.about()?, reader.weight("w")?))
    }

    #[test]
    fn no_truncation_or_flipped_bit_is_misread() {
        let bytes = file(FORMAT);
        let whole = open(&bytes).unwrap();
        assert_eq!(whole.1.as_ref().unwrap().values, [0.1, -2.0]);
        for place in 0..bytes.len() {
            let message = open(&bytes[..place]).unwrap_err().to_string();
            assert!(message.starts_with("m.safetensors: damaged"), "{message}");
            for bit in 0..8 {
                let mut changed = bytes.clone();
                changed[place] ^= 1 << bit;
                if let Ok(read) = open(&changed) {
                    assert_eq!(read, whole, "byte {place}, bit {bit}");
                }
            }
        }
    }

    #[test]
    fn another_kind_or_a_newer_version_says_so() {
        let message = |format| open(&file(format)).unwrap_err().to_string();
        let newer = message(Format { version: 2, ..FORMAT });
        assert!(newer.contains("format 2 comes from a newer version"));
        assert!(message(Format { kind: "checkpoint", ..FORMAT }).ends_with("it is a checkpoint"));
    }
}
