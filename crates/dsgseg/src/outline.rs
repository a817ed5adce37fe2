//! Which of a text's own headings start sections, and which start subsections.

use dsgseg_corpus::Segmentation;
use dsgseg_prose::Prose;

/// What kind of heading stands at a gap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rank {
    Section,
    Subsection,
    Deeper,
}

/// The rank of the heading at each gap.
pub(crate) struct Outline(Vec<Option<Rank>>);

impl Outline {
    pub(crate) fn of(prose: &Prose) -> Self {
        let mut levels: Vec<usize> = prose.heading_levels().flatten().collect();
        levels.sort_unstable();
        // A heading that is alone on the highest level is the title, so the second highest decides.
        let section = levels.get(1).copied().unwrap_or(usize::MAX);
        let subsection = levels.iter().copied().find(|&level| level > section);
        let rank = |level| match level {
            _ if level <= section => Rank::Section,
            _ if Some(level) == subsection => Rank::Subsection,
            _ => Rank::Deeper,
        };
        Self(prose.heading_levels().skip(1).map(|level| level.map(rank)).collect())
    }

    pub(crate) fn ranks(&self) -> &[Option<Rank>] {
        &self.0
    }

    /// The author's sections, if the text has any.
    pub(crate) fn sections(&self) -> Option<Segmentation> {
        let cuts = self.0.iter().map(|&rank| rank == Some(Rank::Section));
        cuts.clone().any(|is_cut| is_cut).then(|| Segmentation::from_gaps(cuts))
    }

    /// The `sections`, each divided at its own subsections or, if it has none, at the `proposed` cuts.
    pub(crate) fn divide(&self, sections: &Segmentation, proposed: &Segmentation) -> Segmentation {
        let (mut cuts, proposed) = (sections.gaps(), proposed.gaps());
        let is_heading = |gap: usize| matches!(self.0[gap], Some(Rank::Section | Rank::Subsection));
        for sentences in sections.ranges() {
            let gaps = sentences.start..sentences.end - 1;
            let has_headings = gaps.clone().any(is_heading);
            for gap in gaps {
                cuts[gap] = if has_headings { is_heading(gap) } else { proposed[gap] };
            }
        }
        Segmentation::from_gaps(cuts)
    }
}

#[cfg(test)]
mod tests {
    use dsgseg_prose::Markup;

    use super::*;

    /// A sentence under a heading of each level, where 0 is no heading.
    fn outline(levels: &[usize]) -> Outline {
        let section = |&level: &usize| match level {
            0 => "More words here.\n\n".to_owned(),
            _ => format!("{} Name\n\nSome words here.\n\n", "#".repeat(level)),
        };
        Outline::of(&Prose::read(&levels.iter().map(section).collect::<String>(), Markup::Markdown))
    }

    #[test]
    fn a_title_is_not_the_level_of_the_sections() {
        let lengths = |levels| outline(levels).sections().map(|cuts| cuts.lengths().to_vec());
        assert_eq!(lengths(&[1, 2, 3, 2]), Some(vec![1, 2, 1]));
        assert_eq!(lengths(&[0, 1, 2, 3, 2]), Some(vec![1, 1, 2, 1]));
        assert_eq!(lengths(&[1, 2, 2, 1, 2]), Some(vec![3, 2]));
        assert_eq!(lengths(&[1, 0, 0]), None);
    }

    #[test]
    fn the_model_divides_only_a_section_that_has_no_subsections() {
        let outline = outline(&[2, 0, 3, 4, 2, 0, 0]);
        let everywhere = Segmentation::from_gaps([true; 6]);
        let divided = outline.divide(&outline.sections().unwrap(), &everywhere);
        assert_eq!(divided.lengths(), [2, 2, 1, 1, 1]);
    }
}
