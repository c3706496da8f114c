# What the build needs. rust.js names the cache folder after the Rust version: change both together.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - wasm-pack
  - binaryen>=121
