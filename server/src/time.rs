//! Timestamps as the API writes them, and ages as kubectl shows them.

use std::time::{Duration, UNIX_EPOCH};

/// Milliseconds since the Unix epoch.
pub type Millis = u64;

/// The last second of the year 9999: RFC 3339 can write no later one.
const LAST_SECOND: u64 = 253_402_300_799;

pub fn timestamp(now: Millis) -> String {
    let time = UNIX_EPOCH + Duration::from_secs((now / 1000).min(LAST_SECOND));
    humantime::format_rfc3339_seconds(time).to_string()
}

/// Seconds since the epoch, for a timestamp in UTC.
pub fn seconds(timestamp: &str) -> Option<i64> {
    let time = humantime::parse_rfc3339(timestamp).ok()?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs() as i64)
}

/// An age of two or three significant digits, such as `111s`, `3m5s` or `2d7h`.
pub fn age(seconds: i64) -> String {
    const MINUTE: (i64, char) = (60, 'm');
    const HOUR: (i64, char) = (3600, 'h');
    const DAY: (i64, char) = (24 * HOUR.0, 'd');
    const YEAR: (i64, char) = (365 * DAY.0, 'y');
    let (major, minor) = match seconds {
        ..-1 => return "<invalid>".into(),
        -1..120 => return format!("{}s", seconds.max(0)),
        s if s < 10 * MINUTE.0 => (MINUTE, Some((1, 's'))),
        s if s < 3 * HOUR.0 => (MINUTE, None),
        s if s < 8 * HOUR.0 => (HOUR, Some(MINUTE)),
        s if s < 2 * DAY.0 => (HOUR, None),
        s if s < 8 * DAY.0 => (DAY, Some(HOUR)),
        s if s < 2 * YEAR.0 => (DAY, None),
        s if s < 8 * YEAR.0 => (YEAR, Some(DAY)),
        _ => (YEAR, None),
    };
    match minor.map(|(size, unit)| (seconds % major.0 / size, unit)) {
        Some((rest, unit)) if rest > 0 => format!("{}{}{rest}{unit}", seconds / major.0, major.1),
        _ => format!("{}{}", seconds / major.0, major.1),
    }
}
