//! The order of resourceVersions.

use std::cmp::Ordering;

/// Decimals of any size are ordered. An extension server's other strings only compare equal.
#[inline(never)]
pub fn compare(a: &str, b: &str) -> Option<Ordering> {
    let decimal = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    (a == b || decimal(a) && decimal(b)).then(|| a.len().cmp(&b.len()).then(a.cmp(b)))
}

/// How many revisions `to` is after `from`. 0 if it is not, or if that cannot be told.
#[inline(never)]
pub fn distance(from: &str, to: &str) -> u64 {
    from.parse::<u64>().ok().zip(to.parse::<u64>().ok()).map_or(0, |(from, to)| to.saturating_sub(from))
}

/// To a server, no version and `"0"` both mean "start from any state", which would hide deletions.
pub fn is_resumable(version: &str) -> bool {
    !matches!(version, "" | "0")
}
