#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| shaderlens_fuzz::link(text));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    shaderlens_fuzz::mutate(data, size, max, seed)
});
