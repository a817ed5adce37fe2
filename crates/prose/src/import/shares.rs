//! Dealing documents into train, dev and test.

/// Shares are counted in these parts, so that no rounding moves a document.
const PARTS: u64 = 1_000_000;

/// The parts of a corpus that go to train, dev and test. By default dev and test get a tenth each.
#[derive(Clone, Copy, Debug)]
pub struct Shares([u64; 3]);

impl Default for Shares {
    fn default() -> Self {
        Self([8 * PARTS / 10, PARTS / 10, PARTS / 10])
    }
}

impl Shares {
    /// `None` unless both are fractions that leave something to train on.
    pub fn new(dev: f64, test: f64) -> Option<Self> {
        let parts =
            |share: f64| (0.0..1.0).contains(&share).then(|| (share * PARTS as f64).round() as u64);
        let (dev, test) = (parts(dev)?, parts(test)?);
        Some(Self([PARTS.checked_sub(dev + test).filter(|&train| train > 0)?, dev, test]))
    }

    /// Whether the split with this number is meant to get any documents.
    pub(super) fn fills(self, split: usize) -> bool {
        self.0[split] > 0
    }

    /// The number of the split for a document with this random ticket.
    pub(super) fn split_of(self, ticket: u64) -> usize {
        // The last digit comes first, so that a share of a tenth depends on that digit alone.
        let place = ticket % 10 * (PARTS / 10) + ticket / 10 % (PARTS / 10);
        let [train, dev, _] = self.0;
        usize::from(place >= train) + usize::from(place >= train + dev)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_split_gets_its_share_of_the_tickets() {
        let sizes = |shares: Shares| {
            let mut sizes = [0; 3];
            (0..PARTS).for_each(|ticket| sizes[shares.split_of(ticket)] += 1);
            sizes
        };
        assert_eq!(sizes(Shares::new(0.15, 0.333).unwrap()), [517_000, 150_000, 333_000]);
        assert_eq!(sizes(Shares::new(0.0, 0.5).unwrap()), [500_000, 0, 500_000]);
        assert_eq!([997, 998, 999].map(|ticket| Shares::default().split_of(ticket)), [0, 1, 2]);
        for (dev, test) in [(0.5, 0.5), (-0.1, 0.1), (0.1, 20.0), (f64::NAN, 0.1)] {
            assert!(Shares::new(dev, test).is_none(), "{dev} and {test}");
        }
    }
}
