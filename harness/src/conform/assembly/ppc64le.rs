use usdt_notes::Architecture;

use super::Assembly;
use crate::conform::placement::{Conventions, Placement};

pub(super) const ASSEMBLY: Assembly = Assembly {
    architecture: Architecture::Ppc64le,
    spare: [(20, "20"), (21, "21"), (22, "22"), (23, "23")],
    function,
    flags: "",
    conventions: Conventions::PLAIN,
    macros: include_str!("ppc64le.h"),
    own_faults: &[],
    families_without_parser: &["libbpf"],
};

/// The stack pointer and the thread pointer, without which gdb cannot tell the thread.
const KEPT: [u8; 2] = [1, 13];

fn function(placement: &Placement<'_>, site: &str) -> Result<String, String> {
    // The ABI leaves 288 bytes below the stack pointer to a function that calls no other.
    let each_saved = |verb: &str| -> String {
        (2..32).map(|number| format!("{verb} {number}, -{}(1)\n", 8 * number)).collect()
    };
    let load = |number: u8| {
        let [a, b, c, d] = [48, 32, 16, 0].map(|shift| (placement.word_in(number) >> shift) as u16);
        let (a, twice) = (a.cast_signed(), format!("{number}, {number}"));
        format!(
            "lis {number}, {a}\nori {twice}, {b}\nsldi {twice}, 32\noris {twice}, {c}\nori {twice}, {d}\n"
        )
    };
    let is_loaded = |number: &u8| !KEPT.contains(number) || placement.general.contains_key(number);
    let loads: String = (0..32).filter(is_loaded).map(load).collect();
    Ok(format!(
        "{}lis 3, usdt_saved@ha\nstd 1, usdt_saved@l(3)\n{loads}{site}\
         lis 3, usdt_saved@ha\nld 1, usdt_saved@l(3)\n{}blr\n",
        each_saved("std"),
        each_saved("ld")
    ))
}
