//! Providers in both syntaxes, through to their C and Rust.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["p.d", "p.toml"] {
        match usdt_gen::ProviderFile::read(&usdt_fuzz::as_file(name, bytes), &[]) {
            Ok(file) => drop((file.c(), file.rust())),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});
