//! `dsgseg segment`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::ensure;
use rayon::prelude::*;

use super::flags::EncodingFlag;
use super::input::{self, Document, Input};
use super::output::{Format, Printer};
use super::usage;
use crate::{Layout, Note, Options, Segmenter};

const EXAMPLES: &str = "\
Examples:
  dsgseg segment essay.txt
  dsgseg segment transcript.txt --lines --segments 6
  dsgseg segment docs/ --max-chars 2000 --format jsonl
  dsgseg segment posts.jsonl --field body --format jsonl
  pdftotext paper.pdf - | dsgseg segment --format html > paper.html

When limits conflict, --max-chars wins, then --min-sentences, and a note says what gave way.";

/// Cut text where its subject changes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, or - for standard input [default: -]
    #[arg(value_name = "FILE|DIR|-")]
    paths: Vec<PathBuf>,
    /// A model saved by `dsgseg train`, or dsg-plus, lexical or every-N [default: the shipped
    /// dsg-plus, or lexical where that cannot be used]
    #[arg(long, value_name = "M")]
    model: Option<PathBuf>,
    /// Where the model's word vectors are; for the shipped model, a folder with the files of
    /// all-MiniLM-L6-v2 [env: DSGSEG_VECTORS]
    #[arg(long, value_name = "PATH")]
    vectors: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How the input is written [default: judged from the extension and the content]
    #[arg(long, value_enum)]
    input: Option<Input>,
    #[command(flatten)]
    text: EncodingFlag,
    /// The language, such as de or zh, whose rules split the sentences [default: detected]
    #[arg(long, value_name = "L")]
    language: Option<String>,
    /// Take each line as one sentence or utterance
    #[arg(long)]
    lines: bool,
    /// The field of a JSON Lines record that holds its text; implies --input jsonl [default: text]
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// Make exactly N segments, or at most N with --threshold
    #[arg(long, value_name = "N")]
    segments: Option<usize>,
    /// Cut at the gaps that score above P, from 0 to 1, in place of the model's own rule
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    threshold: Option<f32>,
    /// Keep each segment at least N sentences long
    #[arg(long, value_name = "N")]
    min_sentences: Option<usize>,
    /// Keep each segment within N characters, even if a sentence must be divided
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let options = args.options()?;
    if args.field.is_some() && args.input.is_some_and(|input| input != Input::Jsonl) {
        return Err(usage("--field is for JSON Lines, so it cannot go with another --input"));
    }
    if args.paths.is_empty() && io::stdin().is_terminal() {
        return Err(usage("name a file or a folder, or pipe text in; see `dsgseg segment --help`"));
    }
    let sources =
        input::sources(&args.paths, args.input.or(args.field.as_ref().map(|_| Input::Jsonl)))?;
    let segmenter = args.segmenter()?;
    let is_batch = sources.len() > 1 || sources.iter().any(input::InputFile::is_collection);
    let printer = Printer::new(BufWriter::new(io::stdout().lock()), args.format, is_batch);
    let mut queue = Queue {
        segmenter,
        options,
        is_lines: args.lines,
        printer,
        waiting: Vec::new(),
        has_warned: false,
    };

    // One bad file or record must not cost the rest of a batch.
    let mut failures = 0;
    for source in &sources {
        source.read(args.field.as_deref().unwrap_or("text"), args.text.encoding, |document| {
            match document {
                Ok(document) => queue.push(document),
                Err(error) if is_batch => {
                    failures += 1;
                    dsgseg_command::report(&error);
                    Ok(())
                }
                Err(error) => Err(error),
            }
        })?;
    }
    queue.flush()?;
    queue.printer.finish()?;
    ensure!(failures == 0, "{failures} of the inputs could not be read");
    Ok(())
}

/// Segments documents several at a time, since a short one cannot fill the cores, and prints them
/// in order.
struct Queue<W> {
    segmenter: Segmenter,
    options: Options,
    is_lines: bool,
    printer: Printer<W>,
    waiting: Vec<Document>,
    /// Whether the user has been told that the model is missing, which is the same for every document.
    has_warned: bool,
}

impl<W: Write> Queue<W> {
    const MAX_DOCUMENTS: usize = 64;
    const MAX_BYTES: usize = 1 << 19;

    fn push(&mut self, document: Document) -> anyhow::Result<()> {
        self.waiting.push(document);
        let bytes: usize = self.waiting.iter().map(|document| document.text.len()).sum();
        if self.waiting.len() >= Self::MAX_DOCUMENTS || bytes >= Self::MAX_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> anyhow::Result<()> {
        let documents = std::mem::take(&mut self.waiting);
        let results = documents.par_iter().map(|document| {
            let layout = if self.is_lines { Layout::Lines } else { document.layout };
            self.segmenter.segment(&document.text, &self.options.clone().layout(layout))
        });
        for (document, result) in documents.iter().zip(results.collect::<Vec<_>>()) {
            let result = result?;
            for note in result.notes() {
                match note {
                    Note::NoVectors { .. } if std::mem::replace(&mut self.has_warned, true) => {}
                    Note::NoVectors { .. } => tracing::warn!("{note}"),
                    _ => tracing::warn!("{}: {note}", document.name()),
                }
            }
            self.printer.print(document, &result)?;
        }
        Ok(())
    }
}

impl Args {
    fn options(&self) -> Result<Options, crate::Error> {
        let options = Options::new();
        let options = self.segments.into_iter().fold(options, Options::segments);
        let options = self.threshold.into_iter().fold(options, Options::threshold);
        let options = self.min_sentences.into_iter().fold(options, Options::min_sentences);
        let options = self.max_chars.into_iter().fold(options, Options::max_chars);
        let options = self.language.iter().fold(options, Options::language);
        // A bad call should fail before any download.
        options.named_language()?;
        options.limits()?;
        Ok(options)
    }

    fn segmenter(&self) -> Result<Segmenter, crate::Error> {
        let builder = self.model.iter().fold(Segmenter::builder(), crate::Builder::model);
        self.vectors.iter().fold(builder, crate::Builder::vectors).build()
    }
}
