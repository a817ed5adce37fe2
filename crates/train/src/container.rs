//! The file that holds a model or a checkpoint: safetensors, with a version and a checksum.
//!
//! The metadata key `dsgseg` holds a [`Label`] as JSON, and the byte tensor `about.json` holds all
//! that is not a matrix.

use std::{collections::HashMap, fmt::Display, path::Path};

use dsgseg_files::Fingerprint;
use dsgseg_kernels::Matrix;
use dsgseg_models::Parameter;
use half::f16;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, Result};

const LABEL: &str = "dsgseg";
const ABOUT: &str = "about.json";

/// What a file holds, and the newest layout of it that this version knows.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) kind: &'static str,
    pub(crate) version: u32,
}

#[derive(Serialize, Deserialize)]
struct Label {
    kind: String,
    version: u32,
    #[serde(default)]
    checksum: String,
}

pub(crate) struct Writer {
    tensors: Vec<(String, Dtype, Vec<usize>, Vec<u8>)>,
}

impl Writer {
    pub(crate) fn new(about: &impl Serialize) -> Self {
        let json = serde_json::to_vec(about).expect("the description is plain data");
        Self { tensors: vec![(ABOUT.into(), Dtype::U8, vec![json.len()], json)] }
    }

    pub(crate) fn add(&mut self, name: String, matrix: &Matrix, half: bool) {
        let values = matrix.values().iter();
        let (dtype, bytes) = match half {
            true => {
                (Dtype::F16, values.flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect())
            }
            false => (Dtype::F32, values.flat_map(|value| value.to_le_bytes()).collect()),
        };
        self.tensors.push((name, dtype, matrix.shape().into(), bytes));
    }

    /// One matrix for each parameter, named `prefix` and then the parameter's name.
    pub(crate) fn add_all(
        &mut self,
        prefix: &str,
        parameters: &[Parameter],
        matrices: &[Matrix],
        half: bool,
    ) {
        for (parameter, matrix) in parameters.iter().zip(matrices) {
            self.add(format!("{prefix}{}", parameter.name), matrix, half);
        }
    }

    pub(crate) fn finish(self, format: Format) -> Vec<u8> {
        let views = self.tensors.iter().map(|(name, dtype, shape, bytes)| {
            (
                name.clone(),
                TensorView::new(*dtype, shape.clone(), bytes).expect("bytes fill the shape"),
            )
        });
        let views: Vec<_> = views.collect();
        let label = Label {
            kind: format.kind.into(),
            version: format.version,
            checksum: checksum(views.clone()),
        };
        let label = serde_json::to_string(&label).expect("the label is plain data");
        safetensors::serialize(views, Some(HashMap::from([(LABEL.into(), label)])))
            .expect("the tensors are valid")
    }
}

pub(crate) struct Reader<'a> {
    tensors: SafeTensors<'a>,
    origin: &'a Path,
    kind: &'static str,
}

impl<'a> Reader<'a> {
    pub(crate) fn open(
        bytes: &'a [u8],
        origin: &'a Path,
        Format { kind, version }: Format,
    ) -> Result<Self> {
        let damaged = |cause: &dyn Display| Error::Damaged {
            path: origin.into(),
            kind,
            cause: cause.to_string(),
        };
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|error| damaged(&error))?;
        let label = header.metadata().as_ref().and_then(|entries| entries.get(LABEL));
        let label: Label =
            serde_json::from_str(label.ok_or_else(|| damaged(&"it has no dsgseg label"))?)
                .map_err(|error| damaged(&error))?;
        if label.kind != kind {
            return Err(damaged(&format_args!("it is a {}", label.kind)));
        }
        if label.version > version {
            return Err(Error::Newer {
                path: origin.into(),
                what: format!("{kind} format {}", label.version),
            });
        }
        let tensors = SafeTensors::deserialize(bytes).map_err(|error| damaged(&error))?;
        if checksum(tensors.tensors()) != label.checksum {
            return Err(damaged(&"its checksum does not match"));
        }
        Ok(Self { tensors, origin, kind })
    }

    pub(crate) fn about<T: DeserializeOwned>(&self) -> Result<T> {
        let json = self.tensors.tensor(ABOUT).map_err(|error| self.damaged(error))?;
        serde_json::from_slice(json.data()).map_err(|error| self.damaged(error))
    }

    /// `None` when the file has no tensor of this name.
    pub(crate) fn matrix(&self, name: &str) -> Result<Option<Matrix>> {
        let Ok(tensor) = self.tensors.tensor(name) else { return Ok(None) };
        let values = match tensor.dtype() {
            Dtype::F16 => Some(
                tensor
                    .data()
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&b| f16::from_le_bytes(b).to_f32())
                    .collect(),
            ),
            Dtype::F32 => {
                Some(tensor.data().as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect())
            }
            _ => None,
        };
        match (values, tensor.shape()) {
            (Some(values), &[rows, columns]) => Ok(Some(Matrix::new(rows, columns, values))),
            _ => Err(self.damaged(format_args!("`{name}` is not a matrix of floats"))),
        }
    }

    /// The reverse of [`Writer::add_all`].
    pub(crate) fn all(&self, prefix: &str, parameters: &[Parameter]) -> Result<Vec<Matrix>> {
        let read = |Parameter { name, shape, .. }: &Parameter| {
            let matrix =
                self.matrix(&format!("{prefix}{name}"))?.filter(|matrix| matrix.shape() == *shape);
            matrix.ok_or_else(|| {
                self.damaged(format_args!("it has no `{prefix}{name}` of shape {shape:?}"))
            })
        };
        parameters.iter().map(read).collect()
    }

    pub(crate) fn damaged(&self, cause: impl Display) -> Error {
        Error::Damaged { path: self.origin.into(), kind: self.kind, cause: cause.to_string() }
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
        writer.add("w".into(), &Matrix::new(1, 2, vec![0.1, -2.0]), false);
        writer.finish(format)
    }

    fn open(bytes: &[u8]) -> Result<(String, Option<Matrix>)> {
        let reader = Reader::open(bytes, Path::new("m.safetensors"), FORMAT)?;
        Ok((reader.about()?, reader.matrix("w")?))
    }

    #[test]
    fn no_truncation_or_flipped_bit_is_misread() {
        let bytes = file(FORMAT);
        let whole = open(&bytes).unwrap();
        assert_eq!(whole.1.as_ref().unwrap().values(), [0.1, -2.0]);
        for place in 0..bytes.len() {
            assert!(
                open(&bytes[..place])
                    .unwrap_err()
                    .to_string()
                    .starts_with("m.safetensors: damaged")
            );
            for bit in 0..8 {
                let mut changed = bytes.clone();
                changed[place] ^= 1 << bit;
                assert!(
                    open(&changed).map_or(true, |read| read == whole),
                    "byte {place}, bit {bit}"
                );
            }
        }
    }

    #[test]
    fn another_kind_or_a_newer_version_says_so() {
        let message = |format| open(&file(format)).unwrap_err().to_string();
        assert!(
            message(Format { version: 2, ..FORMAT })
                .contains("format 2 comes from a newer version")
        );
        assert!(message(Format { kind: "checkpoint", ..FORMAT }).ends_with("it is a checkpoint"));
    }
}
