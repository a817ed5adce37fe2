//! The segmenter, its options and its results.

use std::path::PathBuf;
use std::sync::Arc;

use dsgseg::{ChunkIds, Error, Folder, Layout, Options, Segment, Segmented, Source};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use serde::Serialize;

use crate::{DataError, ModelError, OptionError, worker};

#[pyclass(frozen)]
pub(crate) struct Segmenter(Arc<dsgseg::Segmenter>);

/// One text's result, which crosses over as JSON.
#[derive(Serialize)]
struct Outcome<'a> {
    model: &'a str,
    notes: Vec<String>,
    /// Each gap's place in characters, and its score.
    gaps: Vec<(usize, f32)>,
    segments: &'a [Segment<'a>],
}

#[pymethods]
impl Segmenter {
    #[new]
    #[pyo3(signature = (model, vectors, cache, settings = Vec::new()))]
    fn new(
        py: Python,
        model: Option<PathBuf>,
        vectors: Option<PathBuf>,
        cache: Option<PathBuf>,
        settings: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let mut builder = dsgseg::Segmenter::builder();
        if let Some(model) = model {
            builder = builder.model(model);
        }
        if let Some(vectors) = vectors {
            builder = builder.vectors(vectors);
        }
        if let Some(cache) = cache {
            builder = builder.cache(cache);
        }
        for (key, value) in settings {
            builder = builder.set(&key, value);
        }
        worker::run(py, |_| Ok(Self(builder.build().map_err(raise)?.into())))
    }

    fn count_tokens(
        &self,
        py: Python,
        text: String,
        tokenizer: Option<PathBuf>,
    ) -> PyResult<usize> {
        let segmenter = self.0.clone();
        let name = tokenizer.map(|path| path.to_string_lossy().into_owned());
        worker::run(py, move |_| segmenter.count_tokens(&text, name.as_deref()).map_err(raise))
    }

    fn segment_many(
        &self,
        py: Python,
        texts: Vec<String>,
        keywords: &Bound<PyDict>,
    ) -> PyResult<Vec<String>> {
        let (segmenter, options) = (self.0.clone(), options(keywords)?);
        worker::run(py, move |is_stopped| {
            let wanted = texts.par_iter().filter(|_| !is_stopped());
            wanted
                .map(|text| Ok(outcome(text, &segmenter.segment(text, &options).map_err(raise)?)))
                .collect()
        })
    }
}

/// A file's text, and the `input` to read it as.
#[pyfunction]
pub(crate) fn read_file(
    py: Python,
    path: PathBuf,
    input: &str,
    encoding: Option<String>,
) -> PyResult<(String, Option<&'static str>)> {
    let layout = input.parse().map_err(OptionError::new_err)?;
    let read = move || Source::read_as(path, layout, encoding.as_deref());
    let source = worker::run(py, |_| read().map_err(raise))?;
    let named = Layout::NAMES.iter().find(|(_, layout)| *layout == source.layout);
    Ok((source.text, named.map(|&(name, _)| name)))
}

/// A folder's documents, and the line that sums up what was left out.
#[pyfunction]
pub(crate) fn read_folder(
    py: Python,
    path: PathBuf,
    globs: Vec<String>,
) -> PyResult<(Vec<PathBuf>, Option<String>)> {
    worker::run(py, move |_| {
        let globs: Vec<_> = globs.iter().map(String::as_str).collect();
        let folder = Folder::read(path, &globs).map_err(raise)?;
        Ok((folder.documents().to_vec(), folder.left_out()))
    })
}

#[pyfunction]
pub(crate) fn chunk_ids(source: PathBuf, contents: Vec<String>) -> Vec<String> {
    let mut ids = ChunkIds::new();
    contents.iter().map(|content| ids.next(&source.to_string_lossy(), content)).collect()
}

fn options(keywords: &Bound<PyDict>) -> PyResult<Options> {
    let mut options = Options::new();
    for (key, value) in keywords.iter().filter(|(_, value)| !value.is_none()) {
        let key: String = key.extract()?;
        let count = || {
            value.extract::<usize>().map_err(|_| {
                OptionError::new_err(format!(
                    "{key} must be a whole number, 0 or more, not {value:?}"
                ))
            })
        };
        options = match key.as_str() {
            "input" => {
                options.layout(value.extract::<String>()?.parse().map_err(OptionError::new_err)?)
            }
            "lines" => options.lines(value.is_truthy()?),
            "context" => options.context(value.is_truthy()?),
            "language" => options.language(value.extract::<String>()?),
            "tokenizer" => options.tokenizer(value.extract::<PathBuf>()?.to_string_lossy()),
            "threshold" => options.threshold(value.extract()?),
            "detail" => options.detail(value.extract()?),
            "min_seconds" => options.min_seconds(value.extract()?),
            "max_seconds" => options.max_seconds(value.extract()?),
            "file_path" => options.path(value.extract::<PathBuf>()?),
            "segments" => options.segments(count()?),
            "min_sentences" => options.min_sentences(count()?),
            "min_chars" => options.min_chars(count()?),
            "max_chars" => options.max_chars(count()?),
            "max_tokens" => options.max_tokens(count()?),
            "overlap" => options.overlap(count()?),
            "depth" => options.depth(count()?),
            "at_headings" => options.at_headings(count()?),
            _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{key}'"))),
        };
    }
    Ok(options)
}

fn outcome(text: &str, result: &Segmented) -> String {
    let mut gaps = Vec::with_capacity(result.gaps().len());
    let (mut bytes, mut chars) = (0, 0);
    for gap in result.gaps() {
        chars += text[bytes..gap.offset()].chars().count();
        bytes = gap.offset();
        gaps.push((chars, gap.score()));
    }
    let notes = result.notes().iter().map(ToString::to_string).collect();
    let outcome = Outcome { model: result.model(), notes, gaps, segments: result.segments() };
    serde_json::to_string(&outcome).expect("strings and numbers can always be written")
}

fn raise(error: Error) -> PyErr {
    match error {
        Error::InvalidOption(message) | Error::UnknownModel(message) => {
            OptionError::new_err(message)
        }
        Error::Read(message) | Error::Format(message) => DataError::new_err(message),
        error => ModelError::new_err(error.to_string()),
    }
}
