//! How a segmentation's cuts differ from the reference's, as Boundary Similarity counts it.

/// What happened at a gap where either side cuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CutKind {
    /// Both cut.
    Right,
    /// Only the reference cuts.
    Missed,
    /// Only the prediction cuts.
    False,
    /// The prediction cuts here, and the reference one sentence away.
    Near,
    /// The reference's cut that goes with a near one.
    NearlyFound,
}

/// Each gap where either side cuts, in order. Near cuts are paired from the start of the document,
/// as segeval pairs them.
pub fn classify_cuts(truth: &[bool], guess: &[bool]) -> Vec<(usize, CutKind)> {
    let mut cuts: Vec<(usize, CutKind)> = Vec::new();
    for (gap, (&truth, &guess)) in truth.iter().zip(guess).enumerate() {
        let before = cuts.last_mut().filter(|(at, _)| at + 1 == gap).map(|(_, kind)| kind);
        let kind = match (truth, guess, before) {
            (false, false, _) => continue,
            (true, true, _) => CutKind::Right,
            (true, false, Some(before @ CutKind::False)) => {
                *before = CutKind::Near;
                CutKind::NearlyFound
            }
            (false, true, Some(before @ CutKind::Missed)) => {
                *before = CutKind::NearlyFound;
                CutKind::Near
            }
            (true, false, _) => CutKind::Missed,
            (false, true, _) => CutKind::False,
        };
        cuts.push((gap, kind));
    }
    cuts
}
