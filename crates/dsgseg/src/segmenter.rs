//! From a text to its segments.

use std::fmt;
use std::path::{Path, PathBuf};

use dsgseg_corpus::Segmentation;
use dsgseg_decode::{Limits, choose};
use dsgseg_inference::{Backend, Context};
use dsgseg_metrics::cut_above;
use dsgseg_prose::{Fragment, Prose};
use dsgseg_text::Language;

use crate::keywords::keywords;
use crate::model::{self, LEXICAL, SHIPPED};
use crate::scores::Scorer;
use crate::{Error, Gap, Note, Options, Segment, Segmented};

/// A loaded model. It is `Send` and `Sync`, so load it once and share it.
pub struct Segmenter {
    scorer: Scorer,
    name: String,
    /// Whether `lexical` takes over for text that is not English.
    is_english_only: bool,
    /// Why this is not the model that was asked for.
    substitution: Option<Note>,
}

impl Segmenter {
    /// The shipped model, whose word-piece table is fetched from the model hub on first use.
    ///
    /// If the table cannot be had, or a text is not English, `lexical` is used instead, and the
    /// result has a [`Note`] that says so.
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// The untrained segmenter that follows word repetition. It needs no download, and reads any
    /// language.
    ///
    /// ```
    /// use dsgseg::{Options, Segmenter};
    ///
    /// let bees = "Bees make honey. Bees guard their honey. ";
    /// let text = format!("{bees}Ships need sails. Ships lower their sails.");
    /// let result = Segmenter::lexical().segment(&text, &Options::new().segments(2))?;
    /// assert_eq!(result.segments()[0].text(), bees);
    /// # Ok::<(), dsgseg::Error>(())
    /// ```
    pub fn lexical() -> Self {
        Self::of(Scorer::Lexical, LEXICAL.to_owned())
    }

    /// For another model, or other places to look for its files.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Cuts `text` where its subject changes, in time that grows in proportion to its length.
    pub fn segment<'a>(&self, text: &'a str, options: &Options) -> Result<Segmented<'a>, Error> {
        let mut limits = options.limits()?;
        let language = options.named_language()?;
        let prose = Prose::read_in(text, options.layout_of(text), language);
        let is_english =
            || language.map_or_else(|| prose.is_english(), |it| it == Language::ENGLISH);
        let mut notes = Vec::from_iter(self.substitution.clone());
        let (scorer, model) = if self.is_english_only && !is_english() {
            notes.push(Note::NotEnglish);
            (&Scorer::Lexical, LEXICAL.to_owned())
        } else {
            (&self.scorer, self.name.clone())
        };
        if text.is_empty() {
            return Ok(Segmented { segments: Vec::new(), gaps: Vec::new(), model, notes });
        }

        let (scores, mut wanted) = scorer.score(&prose)?;
        if let Some(threshold) = options.threshold {
            wanted = cut_above(&scores, threshold);
        }
        let fragments = prose.fragments(limits.max_size);
        let cut = |limits| cut_fragments(&fragments, &scores, &wanted, limits);
        let asked = limits.segments;
        if let (Some(most), Some(_)) = (asked, options.threshold) {
            let above_threshold = cut(Limits { segments: None, ..limits }).segments();
            limits.segments = (above_threshold > most).then_some(most);
        }
        let chosen = cut(limits);

        if let Some(asked) = limits.segments.filter(|&asked| asked != chosen.segments()) {
            notes.push(Note::SegmentCount { asked, given: chosen.segments() });
        }
        if chosen.lengths().iter().any(|&length| length < limits.min_sentences) {
            notes.push(Note::ShortSegment);
        }
        let gap_before = |fragment: &Fragment| {
            Some(Gap { offset: fragment.bytes.start, score: scores[fragment.gap?] })
        };
        let groups: Vec<_> = chosen.ranges().map(|range| &fragments[range]).collect();
        let segments = assemble(text, &groups, &scores, keywords(&prose, &groups));
        Ok(Segmented {
            segments,
            gaps: fragments.iter().filter_map(gap_before).collect(),
            model,
            notes,
        })
    }

    fn of(scorer: Scorer, name: String) -> Self {
        Self { scorer, name, is_english_only: false, substitution: None }
    }
}

impl fmt::Debug for Segmenter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Segmenter").field("model", &self.name).finish_non_exhaustive()
    }
}

/// Groups fragments into segments. A cut inside a sentence scores 0, so it is a last resort.
fn cut_fragments(
    fragments: &[Fragment],
    scores: &[f32],
    wanted: &Segmentation,
    limits: Limits,
) -> Segmentation {
    let is_wanted = wanted.gaps();
    let gaps = fragments[1..].iter().map(|fragment| fragment.gap);
    let wanted =
        Segmentation::from_gaps(gaps.clone().map(|gap| gap.is_some_and(|gap| is_wanted[gap])));
    // Even the least likely gap between sentences must beat that.
    let scores: Vec<_> = gaps.map(|gap| gap.map_or(0.0, |gap| scores[gap].max(1e-12))).collect();
    let sizes: Vec<_> = fragments.iter().map(|fragment| fragment.chars).collect();
    choose(&wanted, &scores, &sizes, limits)
}

fn assemble<'a>(
    text: &'a str,
    groups: &[&[Fragment]],
    scores: &[f32],
    keywords: Vec<Vec<String>>,
) -> Vec<Segment<'a>> {
    let mut chars = 0..0;
    let segments = groups.iter().zip(keywords).map(|(fragments, keywords)| {
        let bytes = fragments[0].bytes.start..fragments[fragments.len() - 1].bytes.end;
        chars =
            chars.end..chars.end + fragments.iter().map(|fragment| fragment.chars).sum::<usize>();
        let score =
            if bytes.start == 0 { 1.0 } else { fragments[0].gap.map_or(0.0, |gap| scores[gap]) };
        Segment { text: &text[bytes.clone()], bytes, chars: chars.clone(), score, keywords }
    });
    segments.collect()
}

/// Chooses the model of a [`Segmenter`], and where its files are.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    model: Option<PathBuf>,
    vectors: Option<PathBuf>,
    cache: Option<PathBuf>,
}

impl Builder {
    /// A file or folder from `dsgseg train`, or a name: `dsg-plus` (the shipped model), `lexical`,
    /// `never-cut` or `every-N`. A model that is named is never replaced by `lexical`.
    pub fn model(self, name_or_path: impl Into<PathBuf>) -> Self {
        Self { model: Some(name_or_path.into()), ..self }
    }

    /// Where the model's word vectors are now. For the shipped model this is a folder with the
    /// files of `sentence-transformers/all-MiniLM-L6-v2`, and defaults to `DSGSEG_VECTORS`. If
    /// vectors that are named here cannot be used, that is an error and `lexical` does not step in.
    pub fn vectors(self, path: impl Into<PathBuf>) -> Self {
        Self { vectors: Some(path.into()), ..self }
    }

    /// Where downloads are kept. The default is `DSGSEG_CACHE`, or else `dsgseg` in the
    /// platform's cache folder.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Loads the model, and downloads its word vectors if need be.
    pub fn build(self) -> Result<Segmenter, Error> {
        let cache = self.cache.unwrap_or_else(dsgseg_files::cache_dir);
        let context = Context { backend: Backend::default(), cache };
        let vectors = self.vectors.as_deref();
        let Some(name) = self.model else {
            return match model::shipped(vectors, &context) {
                Ok(model) => {
                    let segmenter = Segmenter::of(Scorer::Trained(model), SHIPPED.to_owned());
                    Ok(Segmenter { is_english_only: true, ..segmenter })
                }
                Err(Error::Vectors(cause)) if vectors.is_none() => Ok(Segmenter {
                    substitution: Some(Note::NoVectors { cause }),
                    ..Segmenter::lexical()
                }),
                Err(error) => Err(error),
            };
        };
        let scorer = match model::baseline(&name) {
            Some(_) if name == Path::new(LEXICAL) => Scorer::Lexical,
            Some(rule) => Scorer::Rule(rule),
            None => Scorer::Trained(model::trained(&name, vectors, &context)?),
        };
        Ok(Segmenter::of(scorer, name.display().to_string()))
    }
}
