//! `wasm-bindgen`, with only the flags that scripts/lib/wasm.js passes. The whole command brings a
//! test runner with an HTTP server and client, and takes several times as long to compile.

use std::error::Error;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let mut bindgen = Bindgen::new();
    bindgen.typescript(true).omit_default_module_path(false);
    let mut folder = None;
    for argument in std::env::args().skip(1) {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--target", "web") => _ = bindgen.web(true)?,
            ("--omit-default-module-path", "") => _ = bindgen.omit_default_module_path(true),
            ("--experimental-reset-state-function", "") => _ = bindgen.reset_state_function(true),
            ("--out-dir", path) => folder = Some(path.to_owned()),
            _ if argument.starts_with('-') => return Err(format!("unknown flag {argument}").into()),
            _ => _ = bindgen.input_path(&argument),
        }
    }
    Ok(bindgen.generate(folder.ok_or("--out-dir is missing")?)?)
}
