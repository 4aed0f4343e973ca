//! Writes the case for one spec.

use std::fmt::Write;

use usdt_notes::{Arch, arguments};

use super::placement::{ARENA, MARGIN, POISON, Placement};
use super::{aarch64, x86_64};

/// The arguments on each side, which show whether the tracer has lost count.
const NEIGHBOURS: [u64; 2] = [0x1122_3344_5566_7788, 0x0102_0304_0506_0708];

/// What differs between architectures.
pub(super) struct Assembly {
    /// The DWARF number and the operand of some registers that can hold the neighbours.
    pub spare: [(u8, &'static str); 4],
    /// The body of a function that loads the registers, runs `site`, and returns. It may keep the
    /// stack pointer at `usdt_saved`, and finds the vector's bytes at `usdt_vector`.
    pub function: fn(&Placement<'_>, site: &str) -> Result<String, String>,
}

/// What a general register holds if the argument does not use it.
pub(super) fn poison(number: u8) -> u64 {
    u64::from_le_bytes([POISON; 8]) ^ u64::from(number)
}

fn bytes(bytes: impl IntoIterator<Item = u8>) -> String {
    format!(
        ".byte {}\n",
        bytes.into_iter().map(|byte| byte.to_string()).collect::<Vec<_>>().join(",")
    )
}

pub(super) fn case(arch: Arch, spec: &str) -> Result<String, String> {
    let [argument] = arguments(spec, Some(arch)).collect::<Vec<_>>()[..] else {
        return Err("it is not one argument".to_owned());
    };
    let assembly = match arch {
        Arch::X86_64 => x86_64::ASSEMBLY,
        Arch::Aarch64 => aarch64::ASSEMBLY,
    };
    let mut placement = Placement::of(&argument, arch)?;
    let spare: Vec<_> = assembly
        .spare
        .iter()
        .filter(|(number, _)| !placement.general.contains_key(number))
        .collect();
    placement
        .general
        .extend(spare.iter().zip(NEIGHBOURS).map(|((number, _), value)| (*number, value)));
    // As numbers, so that no spec can be anything but text.
    let whole_spec =
        bytes(format!("conform\0form\0-8@{} {spec} -8@{}\0", spare[0].1, spare[1].1).bytes());
    let site = format!(
        "3: nop\n.pushsection .note.stapsdt,\"\",%note\n.balign 4\n.4byte 8, 2f - 1f, 3\n.asciz \"stapsdt\"\n\
         1: .8byte 3b, usdt_base, 0\n{whole_spec}2: .balign 4\n.popsection\n"
    );
    let code = (assembly.function)(&placement, &site)?;
    let text = format!(
        ".pushsection .stapsdt.base,\"a\"\nusdt_base: .byte 0\n.popsection\n{}\
         .pushsection .text\n.balign 4\n.type usdt_site, %function\nusdt_site:\n{code}\
         .size usdt_site, . - usdt_site\n.popsection\n",
        data(&placement)
    );
    let quoted: String =
        text.lines().map(|line| format!("\t\"{}\\n\"\n", line.replace('"', "\\\""))).collect();
    let [before, after] = NEIGHBOURS;
    Ok(format!(
        "//@ flags: -fno-pie -no-pie -Wl,--section-start=.arena={ARENA:#x}\n\
         //@ expect: conform:form {before:#x} {} {after:#x}\n\
         __asm__(\n{quoted});\n\nvoid usdt_site(void);\nextern volatile char usdt_arena[];\n\n\
         int main(void)\n{{\n\t/* A tracer cannot fault a page in. */\n\tusdt_arena[0] = usdt_arena[0];\n\
         \tusdt_site();\n\treturn 0;\n}}\n",
        expectation(&placement)
    ))
}

fn data(placement: &Placement<'_>) -> String {
    let mut text =
        ".pushsection .arena,\"aw\"\nusdt_arena: .8byte 0\nusdt_saved: .8byte 0\nusdt_vector: "
            .to_owned();
    text += &bytes(placement.vector.map_or([POISON; 16], |(_, bytes)| bytes));
    let (start, kind) = match placement.is_thread_local {
        true => ("usdt_thread", "tls_object"),
        false => ("usdt_arena", "object"),
    };
    if placement.is_thread_local {
        text += ".section .tdata,\"awT\"\n.balign 16\nusdt_thread:\n";
    }
    let offset = placement.offset.unwrap_or(MARGIN);
    let _ = writeln!(text, ".org {start} + {offset}, {POISON}");
    text += &bytes(
        placement.value.iter().copied().filter(|_| placement.offset.is_some()).chain([POISON]),
    );
    let _ = writeln!(text, ".fill {MARGIN}, 1, {POISON}");
    // Its name has only letters, digits and `_.$`.
    if let Some((name, offset)) = placement.symbol {
        let _ = writeln!(text, ".set {name}, {start} + {offset}");
        if !name.starts_with(".L") {
            let _ = write!(
                text,
                ".globl {name}\n.type {name}, %{kind}\n.size {name}, {}\n",
                placement.value.len()
            );
        }
    }
    text + ".popsection\n"
}

fn expectation(Placement { value, is_signed, .. }: &Placement<'_>) -> String {
    if ![1, 2, 4, 8].contains(&value.len()) {
        return format!(
            "{{u8{}}}",
            value.iter().map(|byte| format!(" {byte:#x}")).collect::<String>()
        );
    }
    let is_negative = *is_signed && value[value.len() - 1] >= 0x80;
    let mut wide = [if is_negative { 0xff } else { 0 }; 16];
    wide[..value.len()].copy_from_slice(value);
    i128::from_le_bytes(wide).to_string()
}
