//! Slot specs keep their meaning when printed, and can be evaluated and checked.
#![no_main]

use usdt_notes::{Architecture, Slot, slots};

libfuzzer_sys::fuzz_target!(|spec: &str| {
    for &arch in Architecture::ALL {
        for argument in slots(spec, Some(arch)) {
            assert_eq!(Slot::parse(&argument.to_string(), Some(arch)), argument);
        }
        usdt_fuzz::use_file(&arch.probed_program(&[("a", "b", spec)]));
    }
});
