//! Finds the part of an object's text that a path leads to, so that the library parses only that.

use crate::proto::json::{self, Scanner};
use wasm_bindgen::prelude::*;

/// Deeper than any object that a watcher accepts.
const MAX_DEPTH: usize = 10_008;

/// Follows `path`, a JSON array of names, for as long as it runs through objects.
///
/// Gives a JSON array of how many names it followed and the value that it came to, which is `null`
/// if a member is missing. Gives nothing if either argument is not valid.
#[wasm_bindgen(js_name = narrowTo)]
pub fn narrow_to(object: &[u8], path: &str) -> Option<String> {
    let mut names = Scanner::new(path.as_bytes(), 1);
    names.enter(b'[').ok()?;
    let (mut value, mut followed) = (object, 0);
    while value.first() == Some(&b'{') && names.next_element().ok()? {
        value = member(value, &names.text().ok()?)?;
        followed += 1;
    }
    let mut result = b"[".to_vec();
    json::push_number(&mut result, followed);
    result.extend([b",", value, b"]"].concat());
    String::from_utf8(result).ok()
}

fn member<'a>(object: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut scanner = Scanner::new(object, MAX_DEPTH);
    scanner.enter(b'{').ok()?;
    while let Some(key) = scanner.next_key().ok()? {
        let value = scanner.value().ok()?;
        if key.name == name {
            return Some(value);
        }
    }
    Some(b"null")
}
