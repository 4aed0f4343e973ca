//! The names and types in `.note.usdt`, as the body of a sound note and as the whole section.
#![no_main]

use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};

const SITE: [u8; 8] = 16_u64.to_le_bytes();

fn note(owner: &[u8], kind: u32, body: &[u8]) -> Vec<u8> {
    let mut note = [owner.len() as u32, body.len() as u32, kind].map(u32::to_le_bytes).concat();
    for part in [owner, body] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(4), 0);
    }
    note
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let probe =
        note(b"stapsdt\0", 3, &[&SITE[..], &[0; 16], b"a\0b\08@%rax 4@$1 -8@%rdx\0"].concat());
    for signatures in [note(b"usdt\0", 1, &[&SITE, bytes].concat()), bytes.to_vec()] {
        let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
        for (name, contents) in [(".note.stapsdt", &probe), (".note.usdt", &signatures)] {
            let section = file.add_section(Vec::new(), name.into(), SectionKind::Note);
            file.append_section_data(section, contents, 4);
        }
        usdt_fuzz::use_file(&file.write().unwrap());
    }
});
