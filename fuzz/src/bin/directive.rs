//! The directives of a case, and the errors that they give.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = usdt_fuzz::as_file("case.c", bytes);
    if let Err(error) = usdt_harness::Case::at([path]) {
        assert!(!error.to_string().is_empty());
    }
});
