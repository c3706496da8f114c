//! Kubernetes list+watch for the browser.
//!
//! Imports run one way: `bindings → web → store → proto`. The last two do no I/O, so they build
//! and are tested natively as well.

pub mod proto;
pub mod store;
pub mod web;

#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
mod bindings;
