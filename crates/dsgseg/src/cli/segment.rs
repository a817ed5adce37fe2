//! `dsgseg segment`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use clap::builder::PossibleValuesParser;
use dsgseg_corpus::text::Language;
use dsgseg_models::Shipped;
use rayon::prelude::*;

use super::batches::Batches;
use super::flags::EncodingFlag;
use super::input::{Document, Event, InputFile, Reader, Selection};
use super::output::{Format, Printer};
use super::usage;
use crate::{Builder, Layout, Options, Segmented, Segmenter, program};

const EXAMPLES: &str = "\
Examples:
  dsgseg segment essay.txt
  dsgseg segment transcript.txt --lines --segments 6
  dsgseg segment docs/ --max-tokens 256 --context --format chunks
  dsgseg segment report.txt --depth 2 --format markdown
  dsgseg segment episode.srt --format chapters
  dsgseg segment posts.jsonl --field body --format jsonl
  dsgseg segment paper.pdf --format html > paper.html

--max-chars, --max-tokens and --at-headings always hold. The minimums come next, and then
--segments. A note says what gave way.";

/// The `--input` that is no layout: one JSON object a line, or an array of them, each a document.
const RECORDS: &str = "jsonl";
/// A failed download takes long, so a folder's documents should not each try it again.
const RETRY_PAUSE: Duration = Duration::from_secs(300);

/// With this many bytes of text the default model takes seconds, and a note names the fast one.
const LONG_INPUT: usize = 500_000;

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
    /// In a folder, take only the files that match, or leave them out if it starts with !; may be repeated
    #[arg(long, short, value_name = "GLOB")]
    glob: Vec<String>,
    /// A model saved by `dsgseg train`, or dsg-deep, the faster dsg-plus, dsg-multi, lexical or
    /// every-N [default: dsg-deep for English and dsg-multi for other languages]
    #[arg(long, value_name = "M")]
    model: Option<PathBuf>,
    /// Where the model's word vectors are; for dsg-deep and dsg-plus, a folder with the files of
    /// all-MiniLM-L6-v2 [env: DSGSEG_VECTORS]
    #[arg(long, value_name = "PATH")]
    vectors: Option<PathBuf>,
    /// Change how a trained model cuts: segment.share, segment.spacing, segment.window, precision
    /// or bert.int8; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How the input is written [default: judged from the extension and the content]
    #[arg(long, value_parser = input_names())]
    input: Option<String>,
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
    /// Keep each segment's text and content within N characters, even if a sentence must be divided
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
    /// Keep each segment of a timed text at least N seconds long [default for chapters: by its length]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    min_seconds: Option<f64>,
    /// Keep each segment of a timed text at most N seconds long [default for chapters: by its length]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_seconds: Option<f64>,
    /// Start each segment's content with the N sentences before it, back to a heading
    #[arg(long, value_name = "N", default_value_t = 0)]
    overlap: usize,
    /// Start each segment's content with the page's title and the headings above it
    #[arg(long)]
    context: bool,
    /// Give each segment's content to this program, with no shell, and take its first line as the title
    #[arg(long, value_name = "COMMAND", value_parser = command_line)]
    titles_with: Option<CommandLine>,
    /// Always cut before a heading of this level or a higher one, where 1 is the highest
    #[arg(long, value_name = "LEVEL")]
    at_headings: Option<usize>,
    /// With 2, divide each segment into children, for which the size limits hold
    #[arg(long, value_name = "N", default_value_t = 1)]
    depth: usize,
    /// Multiply the odds of a cut: 2 gives more segments, and 0.5 fewer
    #[arg(long, value_name = "X", default_value_t = 1.0, allow_negative_numbers = true)]
    detail: f32,
}

#[derive(Clone)]
struct CommandLine {
    program: String,
    arguments: Vec<String>,
}

/// Splits a command into words by a shell's rules for quotes, and expands nothing.
fn command_line(line: &str) -> Result<CommandLine, &'static str> {
    let mut words = shlex::split(line).ok_or("a quote is not closed")?.into_iter();
    let program = words.next().ok_or("it names no program")?;
    Ok(CommandLine { program, arguments: words.collect() })
}

impl CommandLine {
    fn answer(&self, content: &str) -> Result<String, String> {
        let mut command = Command::new(&self.program);
        // A local model may first have to be downloaded, so it is given all the time that it takes.
        let answer = program::run(command.args(&self.arguments), content.into(), Duration::MAX)
            .map_err(|error| format!("`{}` failed: {error}", self.program))?;
        Ok(title_in(&answer).to_owned())
    }
}

/// The first line of an answer that is not blank. Language models often make it a heading, or put it in bold
/// or in quotation marks, and those marks are dropped.
fn title_in(answer: &str) -> &str {
    const PAIRS: [(&str, &str); 6] =
        [("**", "**"), ("*", "*"), ("\"", "\""), ("'", "'"), ("“", "”"), ("«", "»")];
    let line = answer.trim_start().split(['\n', '\r']).next().unwrap_or_default();
    let mut title = line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line).trim();
    while let Some(inside) = PAIRS.iter().find_map(|(opener, closer)| {
        // The marks of `"Bees" and "Wasps"` do not enclose it.
        title.strip_prefix(opener)?.strip_suffix(closer).filter(|inside| !inside.contains(closer))
    }) {
        title = inside.trim();
    }
    title
}

fn input_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Layout::NAMES.iter().map(|&(name, _)| name).chain([RECORDS]))
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    // A bad call should fail before any download.
    let options = args.options();
    options.check()?;
    let (layout, has_records) = match (args.input.as_deref(), &args.field) {
        (None | Some("auto"), None) => (Layout::Auto, None),
        (None | Some(RECORDS), _) => (Layout::Auto, Some(true)),
        (Some(name), None) => (name.parse().map_err(usage)?, Some(false)),
        (Some(_), Some(_)) => {
            return Err(usage("--field is for JSON Lines, so it cannot go with another --input"));
        }
    };
    if args.paths.is_empty() && io::stdin().is_terminal() {
        return Err(usage("name a file or a folder, or pipe text in; see `dsgseg segment --help`"));
    }
    let field = args.field.clone().unwrap_or("text".into());
    let globs: Vec<_> = args.glob.iter().map(String::as_str).collect();
    let files =
        Selection { paths: &args.paths, globs: &globs, has_records, field: &field }.files()?;
    let is_batch = files.len() > 1 || files.iter().any(InputFile::is_collection);

    let encoding = args.text.encoding;
    let mut batches = Batches::start(move |send| {
        let reader = Reader { layout, field, encoding, send };
        for file in &files {
            if !reader.read(file) {
                break;
            }
        }
    });
    // The model loads while the first file is read.
    let segmenter = args.builder().build()?;
    segmenter.counter(&options)?;

    let printer = Printer::new(BufWriter::new(io::stdout().lock()), args.format, is_batch);
    let mut job = Job { args, segmenter, options, printer, failures: 0, bytes: 0 };
    while let Some(batch) = batches.next() {
        job.answer(batch)?;
    }
    job.printer.finish()?;
    batches.finish()?;
    ensure!(job.failures == 0, "{} of the inputs could not be read or segmented", job.failures);
    Ok(())
}

struct Job<'a, W> {
    args: &'a Args,
    segmenter: Segmenter,
    options: Options,
    printer: Printer<W>,
    failures: usize,
    /// The size of the documents so far.
    bytes: usize,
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
        self.name_the_fast_model(&documents);
        let (segmenter, options) = (&self.segmenter, &self.options);
        let results: Vec<_> = documents
            .par_iter()
            .map(|document| {
                let options = Options {
                    layout: document.layout,
                    path: document.path.clone(),
                    ..options.clone()
                };
                segmenter.segment(&document.text, &options)
            })
            .collect();
        for (document, result) in documents.iter().zip(results) {
            self.printer.is_batch |= document.record.is_some();
            let result = match &self.args.titles_with {
                Some(command) => {
                    result.and_then(|result| result.titles_with(|content| command.answer(content)))
                }
                None => result,
            };
            match result {
                Ok(result) => self.print(document, &result)?,
                Err(error) if self.printer.is_batch => {
                    self.fail(anyhow!("{}: {error}", document.name()))?;
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(self.printer.flush()?)
    }

    /// Says once, before the wait, that a long input in English could be cut faster.
    fn name_the_fast_model(&mut self, documents: &[Document]) {
        for document in documents {
            let was_short = self.bytes < LONG_INPUT;
            self.bytes += document.text.len();
            if was_short && self.bytes >= LONG_INPUT && self.args.model.is_none() {
                let named = self.options.named_language().ok().flatten();
                let lines: Vec<&str> = document.text.lines().collect();
                let language = named.unwrap_or_else(|| Language::detect(lines.into_iter()));
                if language == Language::ENGLISH {
                    let fast = Shipped::fast().name;
                    tracing::info!(
                        "`--model {fast}` is many times as fast, and cuts a little worse"
                    );
                }
            }
        }
    }

    fn print(&mut self, document: &Document, result: &Segmented) -> anyhow::Result<()> {
        let (name, count) = (document.name(), result.leaves().count());
        let is_chapters = self.args.format == Format::Chapters;
        if is_chapters && result.segments().first().is_none_or(|first| first.seconds().is_none()) {
            return self.fail(anyhow!(
                "{name} has no times, so it has no chapters; give subtitles or a timed transcript"
            ));
        }
        for note in result.notes() {
            tracing::warn!("{name}: {note}");
        }
        if is_chapters && count < MIN_CHAPTERS {
            tracing::warn!(
                "{name}: YouTube ignores fewer than three chapters, and the text and the limits allow only {count}"
            );
        }
        Ok(self.printer.print(document, result)?)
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
    fn options(&self) -> Options {
        let is_chapters = self.format == Format::Chapters;
        let has_own_count = self.segments.is_some() || self.threshold.is_some();
        let has_own_lengths = self.min_seconds.or(self.max_seconds).is_some() || self.detail != 1.0;
        let least = MIN_CHAPTER_SECONDS.min(self.max_seconds.unwrap_or(f64::MAX).max(0.0));
        Options {
            layout: Layout::Auto,
            path: None,
            lines: self.lines,
            language: self.language.clone(),
            threshold: self.threshold,
            detail: Some(self.detail),
            segments: self.segments,
            fewest_segments: if is_chapters && !has_own_count { MIN_CHAPTERS } else { 0 },
            min_sentences: self.min_sentences,
            min_chars: self.min_chars,
            min_seconds: self.min_seconds.or(is_chapters.then_some(least)),
            max_seconds: self.max_seconds,
            has_chapter_lengths: is_chapters && !has_own_count && !has_own_lengths,
            max_chars: self.max_chars,
            max_tokens: self.max_tokens,
            tokenizer: self.tokenizer.clone(),
            overlap: self.overlap,
            context: self.context,
            at_headings: self.at_headings,
            depth: Some(self.depth),
        }
    }

    fn builder(&self) -> Builder {
        Builder {
            model: self.model.clone(),
            vectors: self.vectors.clone(),
            cache: None,
            settings: self.settings.clone(),
            retry_pause: RETRY_PAUSE,
        }
    }
}
