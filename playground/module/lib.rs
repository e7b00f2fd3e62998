//! The one function that the worker calls.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    /// The worker defines it.
    #[wasm_bindgen(js_name = reportProgress)]
    fn report_progress(message: &str);
}

#[wasm_bindgen]
pub fn serve(request: &str) -> String {
    mazec::playground_serve(request, &report_progress)
}
