//! How a table shows a metric.

pub(crate) use dsgseg_metrics::Metric;

pub(crate) fn title(metric: Metric) -> String {
    match metric.is_lower_better() {
        Some(true) => format!("{} (%, lower is better)", metric.name()),
        Some(false) => format!("{} (%, higher is better)", metric.name()),
        None => format!("{} (%)", metric.name()),
    }
}

/// A value's rank, the best being the least; `None` if neither direction is better.
pub(crate) fn rank(metric: Metric, value: f64) -> Option<f64> {
    // Rounded as it is printed, so that figures which look the same are marked the same.
    let value = (value * 100.0).round();
    metric.is_lower_better().map(|is_lower| if is_lower { value } else { -value })
}
