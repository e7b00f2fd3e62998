//! Writes the JavaScript that loads a module: `glue MODULE FOLDER`.
//!
//! The `wasm-bindgen` command does the same, but must be installed at just the version in the lock file.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder] = &arguments[..] else { return Err("usage: glue MODULE FOLDER".into()) };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("mazec").web(true)?.typescript(true).remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}
