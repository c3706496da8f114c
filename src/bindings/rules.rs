//! The rules that the library needs outside a watcher, so that it keeps no copy of them.

use crate::proto::{self, BackoffSettings};
use wasm_bindgen::prelude::*;

/// -1, 0 or 1; or nothing, if the two have no order.
#[wasm_bindgen(js_name = compareVersions)]
pub fn compare_versions(a: &str, b: &str) -> Option<i8> {
    proto::compare_versions(a, b).map(|order| order as i8)
}

/// The wait after `failures` in a row. `is_slow` is for what only a person can mend.
#[wasm_bindgen(js_name = retryDelay)]
pub fn retry_delay(initial: u32, max: u32, failures: u32, is_slow: bool, retry_after: f64, seed: f64) -> f64 {
    let settings = BackoffSettings { initial: initial.into(), max: max.into(), ..BackoffSettings::default() };
    settings.delay(failures, is_slow, retry_after as u64, seed as u64) as f64
}
