//! AT&T operands: `%rax`, `$5`, `%fs:8+name@tpoff(%rax,%rdx,4)`.

use std::fmt;

use winnow::combinator::{alt, delimited, opt, preceded, terminated};
use winnow::token::take_while;
use winnow::{Parser, Result};

use super::Definition;
use crate::spec::syntax::{is_numbered, number, symbol_name, symbol_offset, word, write_symbol};
use crate::{Constant, Index, Memory, Operand, Symbol};

pub(super) const DEFINITION: Definition = Definition {
    name: "x86_64",
    alias: "amd64",
    machine: object::elf::EM_X86_64,
    parse,
    print,
    nop_then_exit: &[
        0x90, // nop
        0xb8, 0x3c, 0, 0, 0, // mov $60, %eax
        0x31, 0xff, // xor %edi, %edi
        0x0f, 0x05, // syscall
    ],
};

fn is_register(name: &str) -> bool {
    const WORDS: [&str; 9] = ["ax", "bx", "cx", "dx", "si", "di", "bp", "sp", "ip"];
    const BYTES: [&str; 12] =
        ["al", "bl", "cl", "dl", "ah", "bh", "ch", "dh", "sil", "dil", "bpl", "spl"];
    let without_width = name.strip_suffix(['d', 'w', 'b']).unwrap_or(name);
    WORDS.contains(&name.strip_prefix(['r', 'e']).unwrap_or(name))
        || BYTES.contains(&name)
        || is_numbered(without_width, &["r"], 8..32)
        || is_numbered(name, &["xmm", "ymm", "zmm"], 0..32)
}

fn parse(text: &str) -> Option<Operand<'_>> {
    alt((
        preceded('$', constant).map(Operand::Immediate),
        memory.map(Operand::Memory),
        register.map(Operand::Register),
    ))
    .parse(text)
    .ok()
}

fn register<'a>(input: &mut &'a str) -> Result<&'a str> {
    preceded('%', word).verify(is_register).parse_next(input)
}

fn constant<'a>(input: &mut &'a str) -> Result<Constant<'a>> {
    alt((symbol.map(Constant::Symbol), number.map(Constant::Number))).parse_next(input)
}

fn symbol<'a>(input: &mut &'a str) -> Result<Symbol<'a>> {
    let before = opt(terminated(number, '+')).parse_next(input)?;
    let name = symbol_name(input)?;
    let relocation = opt(preceded('@', word)).parse_next(input)?;
    let offset = match before {
        Some(before) => Some(before.value),
        None => opt(symbol_offset).parse_next(input)?,
    };
    Ok(Symbol { name, relocation, offset, offset_first: before.is_some() })
}

fn index<'a>(input: &mut &'a str) -> Result<Index<'a>> {
    let scale = take_while(1, ['1', '2', '4', '8']).parse_to();
    (preceded(',', register), opt(preceded(',', scale)))
        .map(|(register, scale)| Index { register, extend: None, scale })
        .parse_next(input)
}

fn memory<'a>(input: &mut &'a str) -> Result<Memory<'a>> {
    let segment = delimited('%', alt(("fs", "gs")), ':');
    let registers = delimited('(', (opt(register), opt(index)), ')')
        .verify(|(base, index)| base.is_some() || index.is_some());
    (opt(segment), opt(constant), opt(registers))
        .verify_map(|(segment, displacement, registers)| {
            // A bare `5` or `rax` is an address in AT&T syntax but a value in Intel's: don't guess.
            let is_address = registers.is_some() || (segment.is_some() && displacement.is_some());
            let (base, index) = registers.unwrap_or_default();
            is_address.then_some(Memory { segment, base, index, displacement })
        })
        .parse_next(input)
}

fn print(operand: &Operand<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match operand {
        Operand::Register(name) => write!(f, "%{name}"),
        Operand::Immediate(constant) => {
            f.write_str("$")?;
            print_constant(constant, f)
        }
        Operand::Memory(memory) => print_memory(memory, f),
        Operand::Text(text) => f.write_str(text),
    }
}

fn print_constant(constant: &Constant<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match constant {
        Constant::Number(number) => write!(f, "{number}"),
        Constant::Symbol(symbol) => write_symbol(symbol, f, |f| match symbol.relocation {
            Some(relocation) => write!(f, "{}@{relocation}", symbol.name),
            None => f.write_str(symbol.name),
        }),
    }
}

fn print_memory(memory: &Memory<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if let Some(segment) = memory.segment {
        write!(f, "%{segment}:")?;
    }
    if let Some(displacement) = &memory.displacement {
        print_constant(displacement, f)?;
    }
    if memory.base.is_none() && memory.index.is_none() {
        return Ok(());
    }
    f.write_str("(")?;
    if let Some(base) = memory.base {
        write!(f, "%{base}")?;
    }
    if let Some(index) = &memory.index {
        write!(f, ",%{}", index.register)?;
        if let Some(scale) = index.scale {
            write!(f, ",{scale}")?;
        }
    }
    f.write_str(")")
}
