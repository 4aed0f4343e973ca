//! Whole files: ELF, and archives of it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    usdt_fuzz::use_file(bytes);
    let members = usdt_notes::archive_members(bytes).into_iter().flatten().flatten();
    members.filter_map(|member| member.data).for_each(usdt_fuzz::use_file);
});
