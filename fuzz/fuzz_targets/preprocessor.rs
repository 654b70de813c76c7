#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| shaderlens_fuzz::preprocessor(text));
