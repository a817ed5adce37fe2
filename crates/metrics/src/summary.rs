//! Mean, deviation and quantiles.

/// The centre and spread of some values, such as one model's scores over seeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The arithmetic mean.
    pub mean: f64,
    /// The sample standard deviation (divided by n − 1); `None` for a single value.
    pub deviation: Option<f64>,
    /// The middle value, or the mean of the middle two.
    pub median: f64,
}

impl Summary {
    /// Summarises the values; `None` if there are none.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.into_iter().collect();
        if values.is_empty() {
            return None;
        }
        values.sort_by(f64::total_cmp);
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = (values.iter().map(|value| (value - mean) * (value - mean))).sum();
        Some(Self {
            mean,
            deviation: (values.len() > 1).then(|| (squares / (count - 1.0)).sqrt()),
            median: quantile(&values, 0.5),
        })
    }
}

/// Interpolates linearly between the two nearest of the sorted values, as NumPy does.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let (below, above) = (position.floor() as usize, position.ceil() as usize);
    sorted[below] + position.fract() * (sorted[above] - sorted[below])
}
