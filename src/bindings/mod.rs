//! The npm package's private boundary. `www/lib/source` is its other side.
//!
//! JavaScript calls in, and Rust never leaves a callback behind. So every trap, such as running out
//! of memory, surfaces in a call that the library can catch. Rust calls only `Host`'s methods,
//! which run no code of the library's users.

mod config;
mod core;
mod host;
mod interface;
mod rules;
mod values;

/// Smaller and faster than the standard allocator.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
