//! Any binary is refused, or gives IR whose text reads back and whose export does not panic.

#![no_main]

use spirl_fuzz::{assert_readable, mutate};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::binary(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(module) = spirl::spirv::import(bytes) {
        assert_readable(&module, &Default::default());
        _ = spirl::spirv::export(module.op());
    }
});
