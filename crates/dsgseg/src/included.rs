//! The files that a LaTeX document reads with `\input`.
//!
//! Their text is put after each command, and the whole is segmented. The segments are then moved back to
//! the main file's own bytes, so that their texts still join to it.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use dsgseg_io::MAX_TEXT_BYTES;
use dsgseg_prose::{LatexFile, LatexInput, Prose};

use crate::{Gap, Layout, Note, Segment, Segmented};

/// As in TeX.
const MAX_DEPTH: usize = 15;
/// Files that are read again may add this many bytes. Each that reads the next twice would double the text.
const MAX_REPEATED: u64 = 256 << 10;

/// A document with its files put in.
#[derive(Default)]
pub(crate) struct Expanded {
    pub(crate) text: String,
    pub(crate) notes: Vec<Note>,
    /// The bytes that were put in, each with its offset in the main file.
    insertions: Vec<(Range<usize>, usize)>,
    /// The main file's folder, without links.
    folder: Option<PathBuf>,
    /// The files that are being read, outermost first.
    open: Vec<PathBuf>,
    read: HashSet<PathBuf>,
    repeated: u64,
    noted: HashSet<String>,
}

impl Expanded {
    /// `None` if the text names no file. Without a `path`, each file that it names gets a note.
    pub(crate) fn of(text: &str, path: Option<&Path>) -> Option<Self> {
        // Finding the commands takes a pass over the text, which most files can be spared.
        if !["\\input", "\\include", "\\subfile", "import"].iter().any(|name| text.contains(name)) {
            return None;
        }
        let inputs = LatexFile::of(text).inputs;
        if inputs.is_empty() {
            return None;
        }
        let path = path.and_then(|path| std::path::absolute(path).ok());
        let folder = path.as_ref().and_then(|path| path.parent()?.canonicalize().ok());
        let main = path.and_then(|path| path.canonicalize().ok()).unwrap_or_default();
        let mut expanded = Self { folder, open: vec![main], ..Self::default() };
        expanded.add(text, LatexFile { body: 0..text.len(), inputs });
        Some(expanded)
    }

    fn add(&mut self, text: &str, file: LatexFile) {
        let mut copied = file.body.start;
        for LatexInput { name, end } in file.inputs {
            let Some(end) = end else {
                self.note(name, "a macro names it");
                continue;
            };
            if end < copied {
                continue;
            }
            self.text += &text[copied..end];
            copied = end;
            let start = self.text.len();
            if let Err(cause) = self.include(&name) {
                self.note(name, &cause);
            } else if self.open.len() == 1 {
                self.insertions.push((start..self.text.len(), end));
            }
        }
        self.text += &text[copied..file.body.end.max(copied)];
    }

    /// Adds the text of the file with this name, or says why it cannot.
    fn include(&mut self, name: &str) -> Result<(), String> {
        let folder = self.folder.as_ref().ok_or("only a file that is named reads others")?;
        let path = self.find(folder, name).ok_or("it is not in or below the main file's folder")?;
        if self.open.contains(&path) || self.open.len() > MAX_DEPTH {
            return Err("it includes itself, or is nested too deeply".into());
        }
        if !self.read.insert(path.clone()) {
            self.repeated += path.metadata().map_or(0, |file| file.len()).max(256);
            if self.repeated > MAX_REPEATED {
                return Err("it has been included already, and too much is repeated".into());
            }
        }
        let room = MAX_TEXT_BYTES.saturating_sub(self.text.len() as _);
        let text = dsgseg_io::read_at_most(&path, room)
            .and_then(|bytes| dsgseg_io::decode(bytes, None, &path))
            .map_err(|error| error.to_string())?;
        let text = text.trim_end();

        self.open.push(path);
        self.text.push(' ');
        self.add(text, LatexFile::of(text));
        // A comment on the last line must not take in what follows the command.
        if text.rsplit('\n').next().is_some_and(|line| line.contains('%')) {
            self.text.push('\n');
        }
        self.open.pop();
        Ok(())
    }

    /// TeX looks in the main file's folder, and `\subimport` in that of the file that it stands in.
    fn find(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let name = name.trim_matches('"');
        for base in [folder, self.open.last()?.parent().unwrap_or(folder)] {
            for name in [&format!("{name}.tex"), name] {
                if let Ok(path) = base.join(name).canonicalize()
                    && path.starts_with(folder)
                    && path.is_file()
                {
                    return Some(path);
                }
            }
        }
        None
    }

    fn note(&mut self, mut name: String, cause: &str) {
        name.truncate(name.floor_char_boundary(200));
        if self.noted.insert(name.clone()) {
            self.notes.push(Note::NotIncluded { name, cause: cause.to_owned() });
        }
    }

    /// Moves the segments of the expanded text to the `main` file.
    pub(crate) fn restore<'a>(&self, main: &'a str, result: Segmented) -> Segmented<'a> {
        let mut gaps: Vec<_> = result
            .gaps
            .iter()
            .map(|gap| Gap { offset: self.in_main(gap.offset), ..*gap })
            .collect();
        gaps.dedup_by_key(|gap| gap.offset);
        let mut parents = result.segments;
        let counts: Vec<usize> = parents.iter().map(|parent| parent.children.len()).collect();
        let children = parents.iter_mut().flat_map(|parent| parent.children.drain(..)).collect();
        let lines = Prose::read(main, Layout::Lines);
        let mut children = self.in_main_file(main, &lines, children).into_iter();
        let mut segments = self.in_main_file(main, &lines, parents);
        for (parent, count) in segments.iter_mut().zip(counts) {
            parent.children.extend(children.by_ref().take(count));
        }
        Segmented {
            segments,
            gaps,
            layout: result.layout,
            model: result.model,
            notes: [result.notes, self.notes.clone()].concat(),
        }
    }

    /// The segments, which have no children, cover the whole text.
    fn in_main_file<'a>(
        &self,
        main: &'a str,
        lines: &Prose,
        segments: Vec<Segment>,
    ) -> Vec<Segment<'a>> {
        let bytes_of = |segment: &Segment| self.in_main(segment.start)..self.in_main(segment.end);
        let ranges: Vec<_> = segments.iter().map(bytes_of).collect();
        let places = lines.places(ranges.iter().cloned());
        let (mut moved, mut char_end) = (Vec::new(), 0);
        for ((segment, bytes), place) in segments.into_iter().zip(&ranges).zip(places) {
            let (text, char_start) = (&main[bytes.clone()], char_end);
            char_end += text.chars().count();
            moved.push(Segment {
                start: bytes.start,
                end: bytes.end,
                char_start,
                char_end,
                line_start: *place.lines.start(),
                line_end: *place.lines.end(),
                text,
                children: Vec::new(),
                has_included_text: text.len() < segment.text.len(),
                ..segment
            });
        }
        moved
    }

    /// An offset in the expanded text, as one in the main file.
    fn in_main(&self, at: usize) -> usize {
        let before = self.insertions.partition_point(|(bytes, _)| bytes.start < at);
        match self.insertions[..before].last() {
            Some((bytes, offset)) => offset + at.saturating_sub(bytes.end),
            None => at,
        }
    }
}
