//! One model against its PyTorch forms, on the same documents and in each precision.

use anyhow::{Context, Result};
use dsgseg_corpus::Document;
use dsgseg_models::Precision;

use super::measure::{Figures, Programs};
use super::{corpus, table};

/// A program's label and its figures.
type Row = (String, Figures);

/// `bert` is the pretrained transformer, if the model has one.
pub(super) fn measure(
    programs: &Programs,
    model: &str,
    bert: Option<&str>,
    documents: &[Document],
    precisions: &[Precision],
) -> Result<String> {
    let peers: &[&str] = match model {
        "dsg-seg" => &["sparse", "dense"],
        "textseg" => &["textseg"],
        "bert-tuned" | "cross-segment" => &[model],
        _ => &[],
    };
    let script = if bert.is_some() { "transformer_peer.py" } else { "peer.py" };
    let folder = corpus::write(documents.chunks(1))?;
    let (mut labels, mut commands) = (Vec::new(), Vec::new());
    for precision in precisions {
        let mut command = programs.ours(model, folder.path(), documents.len());
        command.args(["--set", &format!("precision={precision}")]);
        if let Some(bert) = bert {
            command.args(["--set", &format!("bert.model={bert}")]);
        }
        labels.push(format!("dsgseg, {precision}"));
        commands.push(command);
    }
    for peer in peers {
        for precision in precisions {
            let mut command = programs.peer(script, peer, folder.path(), documents.len());
            command.args(["--precision", &precision.to_string()]);
            if let Some(bert) = bert {
                command.args(["--bert", bert]);
            }
            labels.push(format!("the peer's {peer}, {precision}"));
            commands.push(command);
        }
    }
    let figures = programs.in_turns(commands).context(
        "cannot measure (the peer needs reference/requirements.txt in python3, or in $PYTHON)",
    )?;
    let rows: Vec<Row> = labels.into_iter().zip(figures).collect();
    let (ours, theirs) = rows.split_at(precisions.len());
    Ok(render(ours, theirs))
}

fn render(ours: &[Row], theirs: &[Row]) -> String {
    let mut text = table::heading(["prepare /s", "train /s", "score /s", "peak MB"]);
    for (label, figures) in ours.iter().chain(theirs) {
        text += &table::row(label, columns(figures), 2);
    }
    if let [(first, below), (second, above)] = ours {
        text += &table::ratios(&format!("{second} ÷ {first}"), columns(above), columns(below));
    }
    if !theirs.is_empty() {
        for (label, figures) in ours {
            let label = format!("{label} ÷ the peer's best");
            text += &table::ratios(&label, columns(figures), columns(&best(theirs)));
        }
    }
    text
}

fn columns(figures: &Figures) -> [Option<f64>; 4] {
    [figures.prepare, figures.train, figures.score, figures.peak_memory_mb]
}

/// The highest of each rate and the least memory, whichever row has it.
fn best(rows: &[Row]) -> Figures {
    let all =
        |figure: fn(&Figures) -> Option<f64>| rows.iter().filter_map(move |row| figure(&row.1));
    Figures {
        prepare: all(|figures| figures.prepare).reduce(f64::max),
        train: all(|figures| figures.train).reduce(f64::max),
        score: all(|figures| figures.score).reduce(f64::max),
        peak_memory_mb: all(|figures| figures.peak_memory_mb).reduce(f64::min),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_is_divided_by_the_peers_best_in_any_mode() {
        let row = |label: &str, train, score, memory| {
            let (train, score, peak_memory_mb) = (Some(train), Some(score), Some(memory));
            (label.to_owned(), Figures { prepare: None, train, score, peak_memory_mb })
        };
        let ours = [row("a", 20.0, 60.0, 100.0), row("b", 30.0, 120.0, 100.0)];
        let text = render(&ours, &[row("c", 10.0, 30.0, 500.0), row("d", 5.0, 40.0, 400.0)]);
        let text = text.replace(' ', "");
        assert!(text.contains("|b÷a|–|1.50|2.00|1.00|"), "{text}");
        assert!(text.contains("|b÷thepeer'sbest|–|3.00|3.00|0.25|"), "{text}");
    }
}
