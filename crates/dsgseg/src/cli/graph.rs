//! `dsgseg graph`: print the graph that dsg-seg builds of one document.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::ensure;
use dsgseg_corpus::Reader;
use dsgseg_corpus::text::Sentence;
use dsgseg_graph::{Graph, Words};
use dsgseg_prose::Prose;
use serde::Serialize;

use super::flags::Overrides;
use super::summary::printable;
use crate::{Layout, Options, Source};

const EXAMPLES: &str = "\
Examples:
  dsgseg graph docs/example.txt | neato -Tsvg > graph.svg
  dsgseg graph my-corpus/test/bees --format json --set graph.window=5

Every node also has a loop of weight 1, which is not printed. Weights are those before normalising.";

/// Print the graph of sentences and words that dsg-seg builds of a document
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Any file that `segment` reads, or one document of a corpus in the wiki or ref format
    file: PathBuf,
    /// DOT for Graphviz, or nodes and edges for a script
    #[arg(long, value_name = "F", default_value = "dot")]
    format: Format,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Dot,
    Json,
}

/// The field names are those of NetworkX's `node_link_graph`.
#[derive(Serialize)]
struct NodesAndEdges<'a> {
    directed: bool,
    multigraph: bool,
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct Node<'a> {
    id: usize,
    kind: Kind,
    text: &'a str,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Sentence,
    Word,
}

#[derive(Serialize)]
struct Edge {
    source: u32,
    target: u32,
    weight: f32,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let settings = args.overrides.settings("dsg-seg")?;
    let sentences = read_sentences(args)?;
    ensure!(!sentences.is_empty(), "{} has no sentence to make a graph of", args.file.display());
    let (words, spellings) = Words::number(sentences.iter().map(Sentence::words));

    let mut nodes = Vec::new();
    for sentence in &sentences {
        nodes.push(Node { id: nodes.len(), kind: Kind::Sentence, text: sentence.text() });
    }
    for text in spellings {
        nodes.push(Node { id: nodes.len(), kind: Kind::Word, text });
    }
    let mut edges = Vec::new();
    for (source, target, weight) in Graph::links(&words, settings.model.encoders.graph.edges()) {
        edges.push(Edge { source, target, weight });
    }
    let graph = NodesAndEdges { directed: false, multigraph: false, nodes, edges };

    let mut out = BufWriter::new(io::stdout().lock());
    match args.format {
        Format::Dot => write_dot(&graph, &mut out)?,
        Format::Json => writeln!(out, "{}", serde_json::to_string(&graph)?)?,
    }
    Ok(out.flush()?)
}

fn read_sentences(args: &Args) -> anyhow::Result<Vec<Sentence>> {
    let Source { text, layout, .. } = Source::read(&args.file)?;
    let has_separators = text.lines().any(|line| line.starts_with("========"));
    if layout == Layout::Auto && has_separators {
        let documents = Reader::default().parse(&text, &args.file.to_string_lossy())?;
        return Ok(documents.into_iter().flat_map(|document| document.sentences).collect());
    }
    let prose = Prose::read(&text, Options::new().layout(layout).layout_of(&text));
    Ok((0..prose.sentence_count()).map(|index| prose.sentence(index)).collect())
}

fn write_dot(graph: &NodesAndEdges, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "graph document {{")?;
    writeln!(out, "  graph [overlap=false, outputorder=edgesfirst];")?;
    writeln!(out, "  node [fontname=\"sans-serif\", style=filled, fillcolor=white];")?;
    writeln!(out, "  edge [fontname=\"sans-serif\", fontsize=10];")?;
    for Node { id, kind, text } in &graph.nodes {
        let text = quoted(text);
        match kind {
            Kind::Sentence => {
                let number = id + 1;
                writeln!(
                    out,
                    "  {id} [label=S{number}, tooltip={text}, shape=box, fillcolor=lightblue];"
                )?;
            }
            Kind::Word => writeln!(out, "  {id} [label={text}];")?,
        }
    }
    for Edge { source, target, weight } in &graph.edges {
        let is_from_sentence = graph.nodes[*source as usize].kind == Kind::Sentence;
        let colour = if is_from_sentence { "lightblue" } else { "black" };
        write!(out, "  {source} -- {target} [color={colour}")?;
        if !is_from_sentence || *weight != 1.0 {
            write!(out, ", label=\"{weight:.2}\"")?;
        }
        writeln!(out, "];")?;
    }
    writeln!(out, "}}")
}

/// A DOT string that shows this text as it is. Graphviz would obey backslashes and HTML entities.
fn quoted(text: &str) -> String {
    let escaped = printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{escaped}\"")
}
