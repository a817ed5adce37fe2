//! An axis with round ticks.

/// The most intervals between an axis's ticks, before its ends are rounded outwards.
const MAX_INTERVALS: f64 = 5.0;

/// A labelled range that starts and ends on a tick.
#[derive(Clone, Default)]
pub(super) struct Axis {
    pub(super) label: String,
    /// The ends. On a logarithmic axis these and the step are exponents of ten.
    start: f64,
    end: f64,
    step: f64,
    is_logarithmic: bool,
}

impl Axis {
    /// The axis that holds all the values, with ticks at least `least_step`, a power of ten, apart.
    pub(super) fn covering(label: &str, values: &[f64], least_step: f64) -> Self {
        let low = values.iter().copied().reduce(f64::min).unwrap_or_default();
        let high = values.iter().copied().reduce(f64::max).unwrap_or_default();
        let powers = std::iter::successors(Some(least_step), |power| Some(power * 10.0));
        let mut steps = powers.flat_map(|power| [power, 2.0 * power, 5.0 * power]);
        let step = steps.find(|step| high - low <= step * MAX_INTERVALS).unwrap_or(least_step);
        let start = (low / step).floor() * step;
        let end = ((high / step).ceil() * step).max(start + step);
        Self { label: label.to_owned(), start, end, step, is_logarithmic: false }
    }

    /// An axis that holds all the values, which must be at least 1, on a logarithmic scale.
    pub(super) fn logarithmic(label: &str, values: &[f64]) -> Self {
        let exponents: Vec<f64> = values.iter().map(|value| value.log10()).collect();
        Self { is_logarithmic: true, ..Self::covering(label, &exponents, 1.0) }
    }

    /// An upright axis without ticks, on which row 0 is at the top.
    pub(super) fn of_rows(rows: usize) -> Self {
        Self { start: rows as f64 - 0.5, end: -0.5, ..Self::default() }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let value = if self.is_logarithmic { value.log10() } else { value };
        (value - self.start) / (self.end - self.start)
    }

    /// Each tick's value and text.
    pub(super) fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = [1.0, 0.1, 0.01].iter().filter(|&&unit| self.step < unit).count();
        let count = |value: f64| (value / self.step).round() as i64;
        (count(self.start)..=count(self.end)).map(move |tick| {
            let value = tick as f64 * self.step;
            let value = if self.is_logarithmic { 10_f64.powf(value) } else { value };
            (value, format!("{value:.decimals$}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(values: &[f64], least_step: f64) -> Vec<String> {
        Axis::covering("", values, least_step).ticks().map(|(_, text)| text).collect()
    }

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        assert_eq!(ticks(&[22.3, 54.1], 0.1), ["20", "30", "40", "50", "60"]);
        assert_eq!(ticks(&[-0.3, 0.5], 0.1), ["-0.4", "-0.2", "0.0", "0.2", "0.4", "0.6"]);
        assert_eq!(ticks(&[3.0], 1.0), ["3", "4"]);
        assert_eq!(ticks(&[], 1.0), ["0", "1"]);
    }

    #[test]
    fn values_are_placed_in_proportion() {
        assert_eq!(Axis::covering("", &[20.0, 60.0], 1.0).share(30.0), 0.25);
        assert_eq!(Axis::logarithmic("", &[30.0, 400.0]).share(100.0), 0.5);
    }
}
