//! Reading a file as the command does.

use std::path::Path;

use dsgseg_io::{Encoding, MAX_TEXT_BYTES};

use crate::formats::Format;
use crate::{Error, Layout};

/// A file's text, and how it is written.
///
/// ```no_run
/// use dsgseg::{Options, Segmenter, Source};
///
/// let source = Source::read("notes.md")?;
/// let options = Options::new().layout(source.layout).path("notes.md");
/// let result = Segmenter::new()?.segment(&source.text, &options)?;
/// # Ok::<(), dsgseg::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// The decoded or converted text, which the segments' offsets count in.
    pub text: String,
    /// What to give [`Options::layout`](crate::Options::layout).
    pub layout: Layout,
}

impl Source {
    /// Reads a file of at most 1 GiB. Its encoding and its layout are judged from its name and its bytes.
    ///
    /// A PDF is read by running `pdftotext`, and DOCX, EPUB, a notebook and the like by running `pandoc`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_as(path, Layout::Auto, None)
    }

    /// As [`Self::read`], in this layout unless it is `Auto`, and in the encoding of this WHATWG label.
    pub fn read_as(
        path: impl AsRef<Path>,
        layout: Layout,
        encoding: Option<&str>,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let encoding = encoding.map(encoding_of_label).transpose()?;
        let bytes = dsgseg_io::read_at_most(path, MAX_TEXT_BYTES).map_err(unreadable)?;
        Self::decode(bytes, path, layout, encoding)?.into_prose(path)
    }

    /// The first step of reading: from bytes to text.
    pub(crate) fn decode(
        bytes: Vec<u8>,
        path: &Path,
        layout: Layout,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, Error> {
        if let Some(format) = Format::of_binary(path, &bytes) {
            return format.read(bytes, path);
        }
        let encoding = encoding.or_else(|| dsgseg_prose::declared_encoding(&bytes));
        let text = match dsgseg_io::decode(bytes, encoding, path) {
            Ok(text) => text,
            Err(error @ dsgseg_io::Error::Binary { format, .. }) => {
                let known = Format::of_file(path).or_else(|| Format::with_extension(format?));
                return match known.filter(|format| !format.is_converted()) {
                    // All that it gives is advice, which needs no bytes.
                    Some(format) => format.read(Vec::new(), path),
                    None => Err(Error::Format(error.to_string())),
                };
            }
            Err(error) => return Err(unreadable(error)),
        };
        let layout = match layout {
            Layout::Auto => Layout::of_file(path).unwrap_or(Layout::Auto),
            named => named,
        };
        Ok(Self { text, layout })
    }

    /// The second step: text in a format that has no reader, such as RTF, is converted or refused.
    pub(crate) fn into_prose(self, path: &Path) -> Result<Self, Error> {
        if !matches!(self.layout, Layout::Auto | Layout::Timed) {
            return Ok(self);
        }
        match Format::of_text(path, &self.text)? {
            Some(format) => format.read(self.text.into_bytes(), path),
            None => Ok(self),
        }
    }
}

pub(crate) fn encoding_of_label(label: &str) -> Result<&'static Encoding, Error> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::InvalidOption(format!(
            "there is no such encoding as `{label}`; use a label of the WHATWG Encoding Standard, such \
             as latin2 or gbk"
        ))
    })
}

fn unreadable(error: dsgseg_io::Error) -> Error {
    Error::Read(error.to_string())
}
