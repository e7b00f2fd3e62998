//! Memory, as far as it is known with no operating system to ask.

/// A reading costs nothing here, so there is no need for a clock to space them out.
#[derive(Debug, Default)]
pub struct Gauge {}

impl Gauge {
    pub fn is_due(&self, _has_own_limit: bool, _now: Option<web_time::Instant>) -> bool {
        true
    }
}

/// The module's memory, less the stack that is set aside in it and hardly touched.
#[cfg(target_arch = "wasm32")]
pub fn held_bytes() -> usize {
    const PAGE: usize = 64 << 10;
    let bytes = std::arch::wasm32::memory_size::<0>().saturating_mul(PAGE);
    bytes.saturating_sub(crate::limits::THREAD_STACK)
}

#[cfg(not(target_arch = "wasm32"))]
pub fn held_bytes() -> usize {
    0
}

/// A quarter of the smallest address space, since a growing vector takes up to three times its contents.
pub fn default_limit() -> usize {
    1 << 30
}
