//! Kubernetes list+watch for the browser.
//!
//! Imports run one way: `bindings → web → store → proto`. The last two do no I/O, so they build
//! and are tested natively as well.

pub mod proto;
pub mod store;

#[cfg(target_arch = "wasm32")]
mod bindings;
#[cfg(target_arch = "wasm32")]
pub mod web;
