use std::fmt::Write;

use usdt_notes::Architecture;

use super::Assembly;
use crate::conform::placement::{Conventions, Placement};

pub(super) const ASSEMBLY: Assembly = Assembly {
    architecture: Architecture::Armv7,
    spare: [(8, "r8"), (9, "r9"), (10, "r10"), (6, "r6")],
    function,
    // The kernel probes only A32 code. Thumb code has rows of its own.
    flags: "-marm",
    conventions: Conventions {
        upper_half: |number| (number < 12).then_some(number + 1),
        ..Conventions::PLAIN
    },
    macros: include_str!("armv7.h"),
    own_faults: &[
        ("thumb site", "-mthumb -DPAST_A_WORD=0"),
        ("unaligned thumb site", "-mthumb -DPAST_A_WORD=2"),
    ],
    families_without_parser: &["bcc", "bpftrace", "libbpf", "perf"],
};

const STACK_POINTER: u8 = 13;

fn function(placement: &Placement<'_>, site: &str) -> Result<String, String> {
    let mut code = ".arm\npush {r4-r12, lr}\nldr r0, =usdt_saved\nstr sp, [r0]\n".to_owned();
    match placement.vector {
        Some((16.., _)) => return Err("not every processor has that register".to_owned()),
        Some((number, _)) => {
            let _ = write!(code, "ldr r0, =usdt_vector\nvldr d{number}, [r0]\n");
        }
        None => {}
    }
    for number in 0..15 {
        if number != STACK_POINTER || placement.general.contains_key(&number) {
            let _ = writeln!(code, "ldr r{number}, ={:#x}", placement.word_in(number));
        }
    }
    Ok(format!("{code}{site}ldr r0, =usdt_saved\nldr sp, [r0]\npop {{r4-r12, pc}}\n.ltorg\n"))
}
