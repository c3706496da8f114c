//! One field of a small document. Each call scans again, so these stay off the hot path.

use super::scan::{MAX_DEPTH, Scanner};

/// The value at `path`, where a repeated key counts last and an array stands for its first
/// element. `None` too if `json` is not valid.
pub fn find<'a>(json: &'a [u8], path: &[&str]) -> Option<&'a [u8]> {
    path.iter().try_fold(json, |json, name| member(json, name))
}

/// The string at `path`, or an empty one.
pub fn find_text(json: &[u8], path: &[&str]) -> String {
    let text = find(json, path).and_then(|value| Scanner::new(value, 0).text().ok());
    text.unwrap_or_default().into_owned()
}

/// The whole number at `path`.
pub fn find_count(json: &[u8], path: &[&str]) -> Option<u64> {
    find(json, path)?.iter().try_fold(0u64, |count, &digit| {
        count.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
    })
}

fn member<'a>(json: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut scanner = Scanner::new(json, MAX_DEPTH + 8);
    if scanner.enter(b'[').is_ok() {
        scanner.next_element().ok()?;
    }
    scanner.enter(b'{').ok()?;
    let mut found = None;
    while let Some(key) = scanner.next_key().ok()? {
        let value = scanner.value().ok()?;
        if key.name == name {
            found = Some(value);
        }
    }
    found
}
