//! In real browsers: the parsers with SIMD.
#![cfg(target_arch = "wasm32")]

#[macro_use]
#[path = "../common/with.rs"]
mod with;

#[path = "../parsers/generate.rs"]
mod generate;
#[path = "../common/mirror.rs"]
mod mirror;
#[path = "../parsers/properties.rs"]
mod properties;

use wasm_bindgen_test::wasm_bindgen_test as test;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
