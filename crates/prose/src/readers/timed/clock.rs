//! Times as transcripts write them.

/// A time at the start of some text.
#[derive(Clone, Copy)]
pub(super) struct Clock<'a> {
    pub(super) seconds: f64,
    /// Whether it has hours, minutes and seconds. Speech and verse numbers seldom do.
    pub(super) has_hours: bool,
    /// Whether it has two digits after each colon, as `1:02` has and `1:2` has not.
    pub(super) is_padded: bool,
    pub(super) rest: &'a str,
}

/// `2:03`, `1:02:03.4` or `0:0:3,5`. Of a video editor's `01:02:03:04` the frames are left out, since
/// the file does not say how long a frame is.
pub(super) fn clock(text: &str) -> Option<Clock<'_>> {
    let (mut seconds, mut rest) = number(text, 4)?;
    let (mut parts, mut is_padded) = (1, true);
    while let Some(after) = rest.strip_prefix([':', ';']).filter(|_| parts < 4)
        && let Some((part, next)) = number(after, 2)
    {
        is_padded &= after.len() - next.len() == 2;
        if parts < 3 {
            seconds = 60.0 * seconds + Some(part).filter(|&part| part <= 60.0)?;
        }
        (parts, rest) = (parts + 1, next);
    }
    let (fraction, rest) = fraction(rest, &['.', ',']);
    (parts > 1).then_some(Clock {
        seconds: seconds + fraction,
        has_hours: parts > 2,
        is_padded,
        rest,
    })
}

/// `12.5s` or `12.50`, and what follows it.
pub(super) fn decimal_seconds(text: &str) -> Option<(f64, &str)> {
    let (whole, after) = number(text, 6)?;
    let (fraction, rest) = fraction(after, &['.']);
    (rest.len() < after.len()).then(|| (whole + fraction, rest.strip_prefix('s').unwrap_or(rest)))
}

/// `1 hour 2 minutes 3 seconds`, or a part of that, and what follows it.
pub(super) fn spelled(text: &str) -> Option<(f64, &str)> {
    let (mut seconds, mut rest) = (0.0, text);
    for (unit, length) in [(" hour", 3600.0), (" minute", 60.0), (" second", 1.0)] {
        if let Some((count, after)) = number(rest.trim_start_matches([' ', ',']), 3)
            && let Some(after) = after.strip_prefix(unit)
        {
            (seconds, rest) = (seconds + count * length, after.strip_prefix('s').unwrap_or(after));
        }
    }
    (rest.len() < text.len()).then_some((seconds, rest))
}

/// The time in a table's cell or a JSON value: a number, with or without `s`, a [`clock`], or `PT1M2.5S`.
pub(super) fn value(text: &str) -> Option<f64> {
    if let Some(parts) = text.strip_prefix("PT") {
        let seconds = |part: &str| {
            let (unit, length) = [('H', 3600.0), ('M', 60.0), ('S', 1.0)]
                .into_iter()
                .find(|(unit, _)| part.ends_with(*unit))?;
            Some(length * part.trim_end_matches(unit).parse::<f64>().ok()?)
        };
        return parts.split_inclusive(['H', 'M', 'S']).map(seconds).sum();
    }
    let on_clock = || clock(text).filter(|time| time.rest.is_empty()).map(|time| time.seconds);
    let seconds =
        text.trim_end_matches('s').replace(',', ".").parse::<f64>().ok().or_else(on_clock)?;
    (seconds.abs() < 1e9).then_some(seconds.max(0.0))
}

/// A whole number of at most `most` digits, and what follows it.
fn number(text: &str, most: usize) -> Option<(f64, &str)> {
    let digits = text.bytes().take(most + 1).take_while(u8::is_ascii_digit).count();
    Some((text[..digits].parse().ok().filter(|_| digits <= most)?, &text[digits..]))
}

/// The decimals after one of the `marks`, or 0, and what follows them.
fn fraction<'a>(text: &'a str, marks: &[char]) -> (f64, &'a str) {
    let decimals = text.strip_prefix(marks).and_then(|after| {
        let (value, rest) = number(after, 9)?;
        Some((value / 10_f64.powi((after.len() - rest.len()) as i32), rest))
    });
    decimals.unwrap_or((0.0, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_writing_a_time_is_read() {
        for (text, seconds) in [
            ("2:03", 123.0),
            ("1:02:03.5", 3723.5),
            ("0:1:5,25", 65.25),
            ("01:02:03:24", 3723.0),
            ("00;00;07;12", 7.0),
            ("7.5s", 7.5),
            ("PT1M2.5S", 62.5),
        ] {
            assert_eq!(value(text), Some(seconds), "{text}");
        }
        for text in ["", "1:99", "1:234", "2024-01-15", "NaN", "inf", "1e300"] {
            assert_eq!(value(text), None, "{text}");
        }
        assert_eq!(spelled("1 hour, 2 minutes 1 second left"), Some((3721.0, " left")));
    }
}
