//! One model against its PyTorch forms, on the same documents.

use anyhow::{Context, Result};
use dsgseg_corpus::Document;

use super::measure::{Figures, Programs};
use super::{corpus, table};

pub(super) fn measure(programs: &Programs, model: &str, documents: &[Document]) -> Result<String> {
    let peers: &[&str] = match model {
        "dsg-seg" => &["sparse", "dense"],
        "textseg" => &["textseg"],
        _ => &[],
    };
    let folder = corpus::write(documents.chunks(1))?;
    let mut commands = vec![programs.ours(model, folder.path(), documents.len())];
    commands.extend(peers.iter().map(|peer| programs.peer(peer, folder.path(), documents.len())));
    let figures = programs
        .in_turns(commands)
        .context("cannot measure (the peer needs numpy and torch in python3, or in $PYTHON)")?;

    let columns =
        |figures: &Figures| [figures.prepare, figures.train, figures.score, figures.peak_memory_mb];
    let ours = columns(&figures[0]);
    let mut text = table::heading(["prepare /s", "train /s", "score /s", "peak MB"]);
    text += &table::row("dsgseg", ours, 1);
    for (peer, theirs) in peers.iter().zip(figures[1..].iter().map(columns)) {
        text += &table::row(&format!("peer.py --model {peer}"), theirs, 1);
        text += &table::ratios(&format!("dsgseg ÷ {peer} peer"), ours, theirs);
    }
    Ok(text)
}
