//! The segmenter, its options and its results.

use std::path::PathBuf;
use std::sync::Arc;

use dsgseg::{Builder, Error, Layout, Options, Segment, Segmented};
use dsgseg_io::{Encoding, MAX_TEXT_BYTES};
use dsgseg_prose::{Markup, Unread};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;

use crate::{DataError, ModelError, OptionError, worker};

/// The command's names for `--input`.
const INPUTS: [(&str, Layout); 9] = [
    ("text", Layout::Text),
    ("markdown", Layout::Markdown),
    ("html", Layout::Html),
    ("rst", Layout::Rst),
    ("latex", Layout::Latex),
    ("wikitext", Layout::Wikitext),
    ("srt", Layout::Timed),
    ("vtt", Layout::Timed),
    ("whisper", Layout::Timed),
];

#[pyclass(frozen)]
pub(crate) struct Segmenter(Arc<dsgseg::Segmenter>);

/// One text's result.
#[derive(IntoPyObject)]
struct Outcome {
    model: String,
    notes: Vec<String>,
    /// Each gap's place in characters, and its score.
    gaps: Vec<(usize, f32)>,
    segments: Vec<Fields>,
}

/// The command's JSON fields, but for `text`, which Python slices from its own string.
#[derive(IntoPyObject)]
struct Fields {
    start: usize,
    end: usize,
    char_start: usize,
    char_end: usize,
    score: f32,
    keywords: Vec<String>,
    title: String,
    topic: Option<String>,
    headings: Vec<String>,
    line_start: usize,
    line_end: usize,
    page: Option<usize>,
    time_start: Option<f64>,
    time_end: Option<f64>,
    tokens: Option<usize>,
    content: String,
}

#[pymethods]
impl Segmenter {
    #[new]
    fn new(
        py: Python,
        model: Option<PathBuf>,
        vectors: Option<PathBuf>,
        cache: Option<PathBuf>,
    ) -> PyResult<Self> {
        let builder = model.into_iter().fold(dsgseg::Segmenter::builder(), Builder::model);
        let builder = cache
            .into_iter()
            .fold(vectors.into_iter().fold(builder, Builder::vectors), Builder::cache);
        worker::run(py, |_| Ok(Self(builder.build().map_err(raise)?.into())))
    }

    fn count_tokens(
        &self,
        py: Python,
        text: String,
        tokenizer: Option<PathBuf>,
    ) -> PyResult<usize> {
        let (segmenter, name) =
            (self.0.clone(), tokenizer.map(|it| it.to_string_lossy().into_owned()));
        worker::run(py, move |_| segmenter.count_tokens(&text, name.as_deref()).map_err(raise))
    }

    fn segment_many(
        &self,
        py: Python,
        texts: Vec<String>,
        keywords: &Bound<PyDict>,
    ) -> PyResult<Vec<Outcome>> {
        let (segmenter, options) = (self.0.clone(), options(keywords)?);
        worker::run(py, move |is_stopped| {
            let wanted = texts.par_iter().filter(|_| !is_stopped());
            wanted
                .map(|text| Ok(outcome(text, &segmenter.segment(text, &options).map_err(raise)?)))
                .collect()
        })
    }
}

/// A file's text, and the `input` that its extension stands for. A format that we do not read is
/// refused, unless the caller `has_input` of their own.
#[pyfunction]
pub(crate) fn read_file(
    path: PathBuf,
    encoding: Option<&str>,
    has_input: bool,
) -> PyResult<(String, Option<&'static str>)> {
    let named = |label: &str| {
        let unknown = || {
            OptionError::new_err(format!("`{label}` is no label of the WHATWG Encoding Standard"))
        };
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)
    };
    let encoding = encoding.map(named).transpose()?;
    let text = match path.metadata() {
        Ok(file) if file.len() > MAX_TEXT_BYTES => {
            Err(dsgseg_io::Error::TooLarge { path: path.clone(), limit: MAX_TEXT_BYTES })
        }
        _ => dsgseg_io::read(&path).and_then(|bytes| {
            let encoding = encoding.or_else(|| dsgseg_prose::declared_encoding(&bytes));
            dsgseg_io::decode(bytes, encoding, &path)
        }),
    };
    let unread = match &text {
        Ok(text) => Unread::of(&path, text).filter(|_| !has_input),
        Err(dsgseg_io::Error::Binary { format, .. }) => {
            let extensions = [path.extension().and_then(|it| it.to_str()), *format];
            extensions.into_iter().flatten().find_map(Unread::with_extension)
        }
        Err(_) => None,
    };
    if let Some(format) = unread {
        return Err(DataError::new_err(format!("{} {format}", path.display())));
    }
    let input = Markup::of_file(&path).and_then(|markup| match markup {
        Markup::Markdown => Some("markdown"),
        Markup::Html => Some("html"),
        Markup::Rst => Some("rst"),
        Markup::Latex => Some("latex"),
        Markup::Wikitext => Some("wikitext"),
        Markup::Plain | Markup::Timed | Markup::Lines => None,
    });
    Ok((text.map_err(|error| DataError::new_err(error.to_string()))?, input))
}

fn options(keywords: &Bound<PyDict>) -> PyResult<Options> {
    let (mut options, mut is_lines) = (Options::new(), false);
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
            "input" => options.layout(layout(&value.extract::<String>()?)?),
            "lines" => {
                is_lines = value.is_truthy()?;
                options
            }
            "language" => options.language(value.extract::<String>()?),
            "tokenizer" => options.tokenizer(value.extract::<PathBuf>()?.to_string_lossy()),
            "threshold" => options.threshold(value.extract()?),
            "detail" => options.detail(value.extract()?),
            "min_seconds" => options.min_seconds(value.extract()?),
            "segments" => options.segments(count()?),
            "min_sentences" => options.min_sentences(count()?),
            "min_chars" => options.min_chars(count()?),
            "max_chars" => options.max_chars(count()?),
            "max_tokens" => options.max_tokens(count()?),
            "overlap" => options.overlap(count()?),
            "at_headings" => options.at_headings(count()?),
            _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{key}'"))),
        };
    }
    Ok(if is_lines { options.layout(Layout::Lines) } else { options })
}

fn layout(input: &str) -> PyResult<Layout> {
    let unknown = || {
        OptionError::new_err(format!(
            "input must be one of {}, not `{input}`",
            INPUTS.map(|it| it.0).join(", ")
        ))
    };
    INPUTS.iter().find(|(name, _)| *name == input).map(|(_, layout)| *layout).ok_or_else(unknown)
}

fn outcome(text: &str, result: &Segmented) -> Outcome {
    let (mut byte, mut char) = (0, 0);
    let gaps = result.gaps().iter().map(|gap| {
        char += text[std::mem::replace(&mut byte, gap.offset())..gap.offset()].chars().count();
        (char, gap.score())
    });
    Outcome {
        model: result.model().to_owned(),
        notes: result.notes().iter().map(ToString::to_string).collect(),
        gaps: gaps.collect(),
        segments: result.segments().iter().map(fields).collect(),
    }
}

fn fields(segment: &Segment) -> Fields {
    Fields {
        start: segment.byte_range().start,
        end: segment.byte_range().end,
        char_start: segment.char_range().start,
        char_end: segment.char_range().end,
        score: segment.score(),
        keywords: segment.keywords().to_vec(),
        title: segment.title().to_owned(),
        topic: segment.topic().map(str::to_owned),
        headings: segment.headings().to_vec(),
        line_start: *segment.lines().start(),
        line_end: *segment.lines().end(),
        page: segment.page(),
        time_start: segment.seconds().map(|seconds| seconds.start),
        time_end: segment.seconds().map(|seconds| seconds.end),
        tokens: segment.tokens(),
        content: segment.content().to_owned(),
    }
}

fn raise(error: Error) -> PyErr {
    match error {
        Error::InvalidOption(message) | Error::UnknownModel(message) => {
            OptionError::new_err(message)
        }
        error => ModelError::new_err(error.to_string()),
    }
}
