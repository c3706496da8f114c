//! Turns the decoder's object into the caller's type.

use crate::proto::Object;
use crate::proto::json::{self, Scanner};
use serde_core::de::DeserializeOwned;

/// The error is serde's own text, which may quote a value.
pub fn deserialize<K: DeserializeOwned>(object: &Object) -> Result<K, String> {
    let json = whole_json(object).map_err(|_| "it is not valid JSON")?;
    serde_json::from_slice(&json).map_err(|error| {
        // The position is one in our copy, which the user never sees.
        let text = error.to_string();
        text.rsplit_once(" at line ").map_or(&*text, |(why, _)| why).into()
    })
}

/// The object's JSON, with the name, namespace, uid and version put back in its metadata.
fn whole_json(object: &Object) -> json::Result<Vec<u8>> {
    let mut blank = Vec::with_capacity(object.members.len() + 128);
    object.write_json(&mut blank);
    let mut from = Scanner::new(&blank, json::MAX_DEPTH);
    let (mut whole, mut copied) = (Vec::with_capacity(blank.len() + 256), 0);
    from.enter(b'{')?;
    while let Some(key) = from.next_key()? {
        if key.name != "metadata" {
            from.value()?;
            continue;
        }
        from.enter(b'{')?;
        while let Some(key) = from.next_key()? {
            let start = from.position();
            let is_blank = from.value()? == b"\"\"";
            if let Some(text) = identity(object, &key.name).filter(|_| is_blank) {
                whole.extend_from_slice(&blank[copied..start]);
                json::push_string(&mut whole, text);
                copied = from.position();
            }
        }
    }
    whole.extend_from_slice(&blank[copied..]);
    Ok(whole)
}

fn identity<'a>(object: &'a Object, field: &str) -> Option<&'a str> {
    match field {
        "name" => Some(&object.name),
        "namespace" => Some(&object.namespace),
        "uid" => Some(&object.uid),
        "resourceVersion" => Some(&object.resource_version),
        _ => None,
    }
}
