//! `cargo xtask bench`: our speed and memory beside the PyTorch peer's, against input size, or
//! beside other text splitters.

mod corpus;
mod measure;
mod peer;
mod scaling;
mod segment;
mod splitters;
mod table;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use dsgseg_corpus::Document;
use dsgseg_corpus::datasets::Library;
use dsgseg_io::command::Usage;
use dsgseg_models::{Backend, Precision, Settings};

use self::measure::Programs;
use crate::libtorch;
use crate::options::MirrorOption;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A corpus's path or registry name; its first documents are used
    #[arg(default_value = "wiki-standin/train")]
    corpus: String,
    /// The models to measure; dsg-seg, textseg, bert-tuned and cross-segment have a peer [default:
    /// dsg-seg,textseg; with --scaling, lexical too]
    #[arg(long, value_delimiter = ',')]
    models: Vec<String>,
    /// The pretrained transformer for the models that have one, as a hub name or a folder [default:
    /// each model's own]
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["scaling", "segment", "peers"])]
    bert: Option<String>,
    /// Documents a round [default: 400, but 48 for textseg and the transformers, which are slow]
    #[arg(long, value_name = "N")]
    docs: Option<NonZeroUsize>,
    /// How many times each program runs; medians are printed
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZeroUsize,
    /// ndarray, tch-cpu or tch-cuda; the peer runs on the same device
    #[arg(long, default_value_t)]
    backend: Backend,
    /// Leave out the bf16 rows. PyTorch's are very slow on a processor without bfloat16 instructions
    #[arg(long, conflicts_with_all = ["scaling", "segment", "peers"])]
    no_bf16: bool,
    /// In place of the peer, measure what ten times the input costs
    #[arg(long)]
    scaling: bool,
    /// In place of the peer, time `dsgseg segment` on files of up to 50 MB, and dsg-deep beside
    /// sentence-transformers and ONNX Runtime, which need python/requirements.txt in python3, or in
    /// $PYTHON
    #[arg(long, conflicts_with_all = ["models", "docs", "backend", "scaling"])]
    segment: bool,
    /// With --segment: the size of the text on which dsg-deep and its peers are compared
    #[arg(long, value_name = "N", default_value = "500", requires = "segment")]
    compare_kb: NonZeroUsize,
    /// Compare the shipped model with other text splitters; it needs python/requirements.txt and the
    /// dsgseg package in python3, or in $PYTHON
    #[arg(long, conflicts_with_all = ["corpus", "models", "docs", "rounds", "backend", "scaling", "segment"])]
    peers: bool,
    /// With --peers: the folder or archive of the chunking_evaluation questions, for retrieval [default:
    /// documents/retrieval.tar.xz beside the mirror]
    #[arg(long, value_name = "PATH", requires = "peers")]
    retrieval: Option<PathBuf>,
    #[command(flatten)]
    mirror: MirrorOption,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.peers {
        return splitters::compare(args.mirror.folder()?, args.retrieval);
    }
    let models = args.models()?;
    let library = args.mirror.library()?;
    // A wrong name should not cost a build.
    library.load(&args.corpus, Some(1))?;
    libtorch::ensure_built_for(args.backend)?;
    args.backend.check()?;
    let programs = Programs::build(args.backend, args.rounds.get())?;
    if args.segment {
        let documents = library.load(&args.corpus, None)?;
        args.print("`dsgseg segment` on the text", &segment::measure(&programs, &documents)?)?;
        let bytes = args.compare_kb.get().saturating_mul(1000);
        let table = segment::compare(&programs, &documents, bytes)?;
        return args.print("All of `segment`, and the peers' encoding alone, on the text", &table);
    }
    for model in models {
        let documents = args.documents(&library, model)?;
        let table = if args.scaling {
            scaling::measure(&programs, model, &documents)?
        } else {
            let own = Settings::preset(model)?.model.bert().map(|bert| bert.model);
            let bert = own.as_deref().map(|own| args.bert.as_deref().unwrap_or(own));
            peer::measure(&programs, model, bert, &documents, args.precisions())?
        };
        args.print(&format!("{model} on {} documents", documents.len()), &table)?;
    }
    Ok(())
}

impl Args {
    fn print(&self, subject: &str, table: &str) -> Result<()> {
        let Self { corpus, backend, rounds, .. } = self;
        let cores = std::thread::available_parallelism()?;
        Ok(writeln!(
            std::io::stdout().lock(),
            "{subject} of {corpus}; {backend}, {cores} cores; rounds: {rounds}, medians shown\n\n{table}"
        )?)
    }

    fn models(&self) -> Result<Vec<&str>> {
        let mut models: Vec<&str> = self.models.iter().map(String::as_str).collect();
        if models.is_empty() {
            models = vec!["dsg-seg", "textseg"];
            models.extend(self.scaling.then_some("lexical"));
        }
        for model in &models {
            Settings::preset(model).map_err(|error| Usage(error.to_string()))?;
        }
        Ok(models)
    }

    fn precisions(&self) -> &[Precision] {
        if self.no_bf16 { &[Precision::F32] } else { &[Precision::F32, Precision::Bf16] }
    }

    fn documents(&self, library: &Library, model: &str) -> Result<Vec<Document>> {
        let usual =
            if matches!(model, "textseg" | "bert-tuned" | "cross-segment") { 48 } else { 400 };
        let count = self.docs.map_or(usual, NonZeroUsize::get);
        Ok(library.load(&self.corpus, Some(count))?)
    }
}
