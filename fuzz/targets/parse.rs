//! Any text is refused, or prints in both forms as text that reads back.

#![no_main]

use spirl::ir::PrintOptions;
use spirl_fuzz::{assert_readable, load, mutate};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::text(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(module) = load(text) {
        assert_readable(&module, &PrintOptions::default());
        assert_readable(&module, &PrintOptions { generic: true, debug_info: true, ..PrintOptions::default() });
    }
});
