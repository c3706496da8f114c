//! The Rust API in a page and in a Worker. `stream.test.js` starts the cluster, and runs this.
#![cfg(target_arch = "wasm32")]

mod cluster;
mod mocked;
mod support;
