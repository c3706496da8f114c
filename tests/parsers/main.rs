//! Every parser against serde_json, on seeded input.
//!
//! `KUBETIDE_FUZZ_CASES=1000000 cargo test --test parsers` runs longer, and `KUBETIDE_FUZZ_SEED`
//! sets the first seed. A failure names its seed.
#![cfg(not(target_arch = "wasm32"))]

#[macro_use]
#[path = "../common/with.rs"]
mod with;

#[path = "../common/mirror.rs"]
mod mirror;

mod generate;
mod properties;

use core::prelude::v1::test;
