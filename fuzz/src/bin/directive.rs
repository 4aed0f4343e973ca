//! The directives of a case, and the errors that they give.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = usdt_fuzz::as_file("case.c", bytes).display().to_string();
    if let Err(error) = usdt_harness::Case::find(&[path], || Ok(Vec::new())) {
        assert!(!error.to_string().is_empty());
    }
});
