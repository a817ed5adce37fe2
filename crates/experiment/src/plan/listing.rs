//! What `--dry-run` prints.

use std::collections::BTreeSet;

use super::{ChosenRun, Plan, captions};
use crate::Result;
use crate::pretrained::Obstacle;
use crate::records::ColumnData;
use crate::status::{self, RunState};

impl Plan {
    /// The data, each chosen run with its state, and what must be downloaded.
    pub fn listing(&self) -> Result<String> {
        let rows: Vec<_> = self.chosen.iter().map(|run| run.row.clone()).collect();
        let mut lines = vec![
            format!("Experiment: {}, on {}", self.experiment.name, self.setup.backend),
            format!("Training corpus: {}", self.corpus_caption()),
            format!("Vectors: {}", captions::vectors(&rows)),
            format!("Scale: {}", self.scale_caption()),
            format!("Output: {}", self.setup.out.display()),
            "Test sets:".to_owned(),
        ];
        lines.extend(self.corpora.tests.iter().map(|test| match &test.column.data {
            ColumnData::Present { .. } => format!("  {}", test.column.corpus),
            ColumnData::Unavailable { reason } => {
                format!("  {}: n/a, {reason}", test.column.corpus)
            }
        }));

        let mut downloads: BTreeSet<&String> = self.corpora.downloads.iter().collect();
        let mut states = Vec::new();
        for run in &self.chosen {
            if let Some(Obstacle::Download(awaited)) = &run.obstacle {
                downloads.extend(awaited);
            }
            states.push((run.title(), run.id(), self.state(run)?));
        }
        lines.push(format!("\n{}", status::table(&states)));
        lines.push(format!("To download:{}", if downloads.is_empty() { " nothing" } else { "" }));
        lines.extend(downloads.iter().map(|download| format!("  {download}")));
        Ok(lines.join("\n") + "\n")
    }

    fn state(&self, run: &ChosenRun) -> Result<RunState> {
        Ok(match (run.id(), &run.obstacle) {
            _ if self.finished_record(run)?.is_some() => RunState::Done,
            (_, Some(Obstacle::Unavailable(reason))) => RunState::Unavailable(reason.clone()),
            (Some(id), _) => RunState::of_unfinished(&self.setup.store, &self.setup.out, &id)?,
            (None, _) => RunState::Waiting,
        })
    }
}
