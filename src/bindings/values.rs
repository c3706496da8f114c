//! Takes parts of a cached object's text, so that the library need not parse it.

use super::config::shape_of;
use crate::proto::json::{self, Scanner};
use crate::proto::{Decoder, Limits, Query};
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

/// The text that a core with these options would have stored. Gives nothing if `object` is not valid.
#[wasm_bindgen(js_name = keepFields)]
pub fn keep_fields(object: &str, select_json: Option<String>, managed_fields: bool) -> Option<String> {
    let query = Query { shape: shape_of(select_json), managed_fields, ..Query::default() };
    let mut decoder = Decoder::new(&query, Limits { max_depth: MAX_DEPTH, ..Limits::default() });
    let mut kept = Vec::new();
    decoder.trim(object.as_bytes()).ok()?.write_json(&mut kept);
    String::from_utf8(kept).ok()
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
