//! `dsgseg segment`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use anyhow::{anyhow, ensure};
use rayon::prelude::*;

use super::flags::EncodingFlag;
use super::input::{self, Document, Event, Input, Reader};
use super::output::{Format, Printer};
use super::usage;
use crate::{Options, Segmenter};

const EXAMPLES: &str = "\
Examples:
  dsgseg segment essay.txt
  dsgseg segment transcript.txt --lines --segments 6
  dsgseg segment docs/ --max-tokens 256 --overlap 1 --format jsonl
  dsgseg segment episode.srt --min-seconds 120 --format chapters
  dsgseg segment posts.jsonl --field body --format jsonl
  pdftotext paper.pdf - | dsgseg segment --format html > paper.html

--max-chars, --max-tokens and --at-headings always hold. The minimums come next, and then
--segments. A note says what gave way.";

/// Video sites refuse a shorter chapter.
const MIN_CHAPTER_SECONDS: f64 = 10.0;
/// YouTube ignores a shorter list of chapters.
const MIN_CHAPTERS: usize = 3;

/// Cut text where its subject changes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, or - for standard input [default: -]
    #[arg(value_name = "FILE|DIR|-")]
    paths: Vec<PathBuf>,
    /// A model saved by `dsgseg train`, or dsg-plus, dsg-multi, lexical or every-N [default: dsg-plus
    /// for English and dsg-multi for other languages]
    #[arg(long, value_name = "M")]
    model: Option<PathBuf>,
    /// Where the model's word vectors are; for dsg-plus, a folder with the files of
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
    /// The language, such as de or zh [default: detected]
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
    /// Keep each segment's content within N tokens, with its overlap and the special tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// What counts tokens: a Hugging Face model, its folder or its tokenizer.json, or a tiktoken
    /// encoding such as cl100k_base [default: sentence-transformers/all-MiniLM-L6-v2]
    #[arg(long, value_name = "T")]
    tokenizer: Option<String>,
    /// Keep each segment at least N characters long
    #[arg(long, value_name = "N")]
    min_chars: Option<usize>,
    /// Keep each segment of a timed text at least N seconds long [default: 10 for chapters]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    min_seconds: Option<f64>,
    /// Start each segment's content with the N sentences before it
    #[arg(long, value_name = "N", default_value_t = 0)]
    overlap: usize,
    /// Always cut before a heading of this level or a higher one, where 1 is the highest
    #[arg(long, value_name = "LEVEL")]
    at_headings: Option<usize>,
    /// Multiply the odds of a cut: 2 gives more segments, and 0.5 fewer
    #[arg(long, value_name = "X", default_value_t = 1.0, allow_negative_numbers = true)]
    detail: f32,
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
    let is_batch = sources.len() > 1 || sources.iter().any(input::InputFile::is_collection);

    // Reading has a thread of its own, so that waiting for a record holds back none that has arrived.
    // It is never joined, since it may be waiting for input when the output is closed.
    let (sender, events) = mpsc::sync_channel(MAX_DOCUMENTS);
    let (done, has_room) = mpsc::channel();
    let send = move |event: Event| {
        // A large document waits its turn alone, which keeps a folder of them out of memory.
        let is_large =
            matches!(&event, Event::Document(document) if document.text.len() > MAX_BYTES);
        sender.send(event).is_ok() && (!is_large || has_room.recv().is_ok())
    };
    let reader = Reader {
        field: args.field.clone().unwrap_or("text".into()),
        encoding: args.text.encoding,
        send,
    };
    std::thread::spawn(move || sources.iter().all(|source| reader.read(source)));
    // The model loads while the first file is read.
    let segmenter = args.segmenter()?;
    segmenter.counter(&options)?;

    let printer = Printer::new(BufWriter::new(io::stdout().lock()), args.format, is_batch);
    let mut job = Job { args, segmenter, options, printer, failures: 0 };
    while let Some(batch) = next_batch(&events) {
        let large = batch
            .iter()
            .filter(|it| matches!(it, Event::Document(it) if it.text.len() > MAX_BYTES))
            .count();
        job.answer(batch)?;
        (0..large).for_each(|_| done.send(()).unwrap_or_default());
    }
    job.printer.finish()?;
    ensure!(job.failures == 0, "{} of the inputs could not be read", job.failures);
    Ok(())
}

/// Documents are segmented several at a time, since a short one cannot fill the cores.
const MAX_DOCUMENTS: usize = 64;
const MAX_BYTES: usize = 1 << 19;

/// Waits for one event, and takes with it those that have arrived.
fn next_batch(events: &Receiver<Event>) -> Option<Vec<Event>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for event in [events.recv().ok()?].into_iter().chain(events.try_iter()) {
        if let Event::Document(document) = &event {
            bytes += document.text.len();
        }
        batch.push(event);
        if batch.len() >= MAX_DOCUMENTS || bytes >= MAX_BYTES {
            break;
        }
    }
    Some(batch)
}

struct Job<'a, W> {
    args: &'a Args,
    segmenter: Segmenter,
    options: Options,
    printer: Printer<W>,
    failures: usize,
}

impl<W: Write> Job<'_, W> {
    /// Prints the batch's results in order. One bad file or record must not cost the others.
    fn answer(&mut self, batch: Vec<Event>) -> anyhow::Result<()> {
        let mut documents = Vec::new();
        for event in batch {
            match event {
                Event::Document(document) => documents.push(document),
                Event::BadFile(error) => self.fail(error)?,
                Event::BadRecord(error) => {
                    self.printer.is_batch = true;
                    self.fail(error)?;
                }
            }
        }
        let (segmenter, options, is_lines) = (&self.segmenter, &self.options, self.args.lines);
        let results = documents.par_iter_mut().map(|document| {
            document.layout = document.resolved_layout(is_lines);
            let document: &Document = document;
            (document, segmenter.segment(&document.text, &options.clone().layout(document.layout)))
        });
        for (document, result) in results.collect::<Vec<_>>() {
            self.printer.is_batch |= document.record.is_some();
            let result = match result {
                Err(error) if self.printer.is_batch => {
                    self.fail(anyhow!("{}: {error}", document.name()))?;
                    continue;
                }
                result => result?,
            };
            if self.args.format == Format::Chapters
                && result.segments().first().is_none_or(|it| it.seconds().is_none())
            {
                self.fail(anyhow!(
                    "{} has no times, so it has no chapters; give subtitles or a timed transcript",
                    document.name()
                ))?;
                continue;
            }
            for note in result.notes() {
                tracing::warn!("{}: {note}", document.name());
            }
            if self.args.format == Format::Chapters && result.segments().len() < MIN_CHAPTERS {
                let (name, count) = (document.name(), result.segments().len());
                tracing::warn!(
                    "{name}: YouTube ignores fewer than three chapters, and the text and the limits allow only {count}"
                );
            }
            self.printer.print(document, &result)?;
        }
        Ok(self.printer.flush()?)
    }

    fn fail(&mut self, error: anyhow::Error) -> anyhow::Result<()> {
        if !self.printer.is_batch {
            return Err(error);
        }
        self.failures += 1;
        dsgseg_io::command::report(&error);
        Ok(())
    }
}

impl Args {
    fn options(&self) -> Result<Options, crate::Error> {
        let min_seconds =
            self.min_seconds.or((self.format == Format::Chapters).then_some(MIN_CHAPTER_SECONDS));
        let options = Options::new().overlap(self.overlap).detail(self.detail);
        let options = self.segments.into_iter().fold(options, Options::segments);
        let options = self.threshold.into_iter().fold(options, Options::threshold);
        let options = self.min_sentences.into_iter().fold(options, Options::min_sentences);
        let options = self.min_chars.into_iter().fold(options, Options::min_chars);
        let options = min_seconds.into_iter().fold(options, Options::min_seconds);
        let options = self.max_chars.into_iter().fold(options, Options::max_chars);
        let options = self.max_tokens.into_iter().fold(options, Options::max_tokens);
        let options = self.tokenizer.iter().fold(options, Options::tokenizer);
        let options = self.at_headings.into_iter().fold(options, Options::at_headings);
        let mut options = self.language.iter().fold(options, Options::language);
        let has_own_count = self.segments.is_some() || self.threshold.is_some();
        if self.format == Format::Chapters && !has_own_count {
            options.fewest_segments = MIN_CHAPTERS;
        }
        // A bad call should fail before any download.
        options.check()?;
        Ok(options)
    }

    fn segmenter(&self) -> Result<Segmenter, crate::Error> {
        let builder = self.model.iter().fold(Segmenter::builder(), crate::Builder::model);
        self.vectors.iter().fold(builder, crate::Builder::vectors).build()
    }
}
