//! An axis with round ticks.

/// The most intervals between an axis's ticks, before its ends are rounded outwards.
const MAX_INTERVALS: f64 = 5.0;

/// A range that starts and ends on a tick.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    first: i64,
    last: i64,
    step: f64,
    /// Whether the ticks are powers of ten.
    is_logarithmic: bool,
}

impl Axis {
    /// The axis that holds all the values, with ticks at least `least_step`, a power of ten, apart.
    pub(super) fn covering(values: impl IntoIterator<Item = f64>, least_step: f64) -> Self {
        let (low, high) = (values.into_iter())
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        let step = std::iter::successors(Some(least_step), |power| Some(power * 10.0))
            .flat_map(|power| [power, 2.0 * power, 5.0 * power])
            .find(|step| high - low <= step * MAX_INTERVALS)
            .unwrap_or(least_step);
        let first = (low / step).floor() as i64;
        Self {
            first,
            last: ((high / step).ceil() as i64).max(first.saturating_add(1)),
            step,
            is_logarithmic: false,
        }
    }

    /// An axis that holds all the values, which must be at least 1, on a logarithmic scale.
    pub(super) fn logarithmic(values: impl IntoIterator<Item = f64>) -> Self {
        Self { is_logarithmic: true, ..Self::covering(values.into_iter().map(f64::log10), 1.0) }
    }

    /// Where `value` falls when the axis runs from `start` to `end`.
    pub(super) fn place(&self, value: f64, (start, end): (f64, f64)) -> f64 {
        let value = if self.is_logarithmic { value.log10() } else { value };
        let share = (value / self.step - self.first as f64) / (self.last - self.first) as f64;
        start + share * (end - start)
    }

    /// Each tick's value and label.
    pub(super) fn ticks(self) -> impl Iterator<Item = (f64, String)> {
        let decimals = [1.0, 0.1, 0.01].iter().filter(|&&at| self.step < at).count();
        (self.first..=self.last).map(move |tick| {
            let value = tick as f64 * self.step;
            let value = if self.is_logarithmic { 10_f64.powf(value) } else { value };
            (value, format!("{value:.decimals$}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], least_step: f64) -> String {
        let ticks = Axis::covering(values.iter().copied(), least_step).ticks();
        Vec::from_iter(ticks.map(|(_, label)| label)).join(" ")
    }

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        assert_eq!(labels(&[22.3, 54.1], 0.1), "20 30 40 50 60");
        assert_eq!(labels(&[-0.3, 0.5], 0.1), "-0.4 -0.2 0.0 0.2 0.4 0.6");
        assert_eq!(labels(&[3.0], 1.0), "3 4");
        assert_eq!(labels(&[], 1.0), "0 1");
    }

    #[test]
    fn values_are_placed_in_proportion() {
        let axis = Axis::covering([20.0, 60.0], 1.0);
        assert_eq!(axis.place(30.0, (100.0, 20.0)), 80.0);
        assert_eq!(Axis::logarithmic([30.0, 400.0]).place(100.0, (0.0, 2.0)), 1.0);
    }
}
