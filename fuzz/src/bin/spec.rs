//! Argument specs keep their meaning when printed, and can be evaluated and checked.
#![no_main]

use usdt_notes::{Arch, Argument, arguments, probed_program};

libfuzzer_sys::fuzz_target!(|spec: &str| {
    for arch in Arch::ALL {
        for argument in arguments(spec, Some(arch)) {
            assert_eq!(Argument::parse(&argument.to_string(), Some(arch)), argument);
        }
        usdt_fuzz::use_file(&probed_program(arch, &[("a", "b", spec)]));
    }
});
