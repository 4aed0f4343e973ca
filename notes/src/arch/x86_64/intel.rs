//! x86-64 operands as `-masm=intel` has them: `edi`, `DWORD PTR g[rip+8]`, `[rsp - 4]`. No other
//! tracer reads these, so they stay [`Operand::Text`] until the built-in one asks.

use winnow::ascii::{Caseless, alpha1, space0, space1};
use winnow::combinator::{alt, delimited, opt, preceded, repeat, terminated};
use winnow::token::one_of;
use winnow::{Parser, Result};

use super::is_register;
use crate::spec::syntax::{number, symbol_name, word};
use crate::spec::{Constant, Index, Layout, Memory, Notation, Number, Operand, Symbol, split};

/// Linux maps nothing below this, so a smaller number is no address.
const LOWEST_ADDRESS: i128 = 1 << 16;

#[derive(Clone, Copy)]
enum Term<'a> {
    Register(&'a str, Option<u8>),
    Number(i128),
    Symbol(&'a str, Option<&'a str>),
}

/// A bare number is a value here and an address in AT&T syntax; `spec` may tell which is meant.
pub(super) fn parse<'a>(text: &'a str, spec: &str) -> Option<Operand<'a>> {
    let Ok(number) = number.parse(text) else { return unmistakably_intel(text) };
    let is_intel =
        split(spec).any(|other| unmistakably_intel(Layout::split_off(other).1).is_some());
    let is_no_address = !(LOWEST_ADDRESS..1 << 57).contains(&number.value);
    (is_intel || is_no_address).then_some(Operand::Immediate(Constant::Number(number)))
}

fn unmistakably_intel(text: &str) -> Option<Operand<'_>> {
    let address = preceded((Caseless("offset"), space1, opt("FLAT:")), terms)
        .verify_map(|terms| sum(&terms).filter(|sum| sum.base.is_none())?.displacement);
    alt((
        address.map(Operand::Immediate),
        memory.map(Operand::Memory),
        register.map(Operand::Register),
    ))
    .parse(text)
    .ok()
}

fn register<'a>(input: &mut &'a str) -> Result<&'a str> {
    symbol_name.verify(is_register).parse_next(input)
}

fn term<'a>(input: &mut &'a str) -> Result<Term<'a>> {
    let scale = || one_of(['1', '2', '4', '8']).map(|digit: char| digit as u8 - b'0');
    alt((
        (terminated(scale(), '*'), register).map(|(scale, name)| Term::Register(name, Some(scale))),
        (register, opt(preceded('*', scale()))).map(|(name, scale)| Term::Register(name, scale)),
        number.map(|number| Term::Number(number.value)),
        (symbol_name, opt(preceded('@', word))).map(|(name, how)| Term::Symbol(name, how)),
    ))
    .parse_next(input)
}

fn terms<'a>(input: &mut &'a str) -> Result<Vec<Term<'a>>> {
    let sign = |sign| delimited(space0, sign, space0);
    let subtracted = preceded(sign('-'), number).map(|number| Term::Number(-number.value));
    (term, repeat(0.., alt((preceded(sign('+'), term), subtracted))))
        .map(|(first, rest): (_, Vec<_>)| [vec![first], rest].concat())
        .parse_next(input)
}

fn memory<'a>(input: &mut &'a str) -> Result<Memory<'a>> {
    let size = (alpha1, space1, Caseless("ptr"), space1);
    let segment = terminated(alt(("fs", "gs")), ':');
    (opt(size), opt(segment), opt(terms), opt(delimited('[', terms, ']')))
        .verify(|(size, segment, _, inside)| {
            size.is_some() || segment.is_some() || inside.is_some()
        })
        .verify_map(|(_, segment, outside, inside)| {
            let terms = [outside.unwrap_or_default(), inside.unwrap_or_default()].concat();
            Some(Memory { segment, ..sum(&terms)? })
        })
        .parse_next(input)
}

fn sum<'a>(terms: &[Term<'a>]) -> Option<Memory<'a>> {
    let (mut memory, mut offset, mut symbol) = (Memory::default(), 0, None);
    for &term in terms {
        match term {
            Term::Number(value) => offset += value,
            Term::Register(name, None) if memory.base.is_none() => memory.base = Some(name),
            Term::Register(register, scale) if memory.index.is_none() => {
                memory.index = Some(Index { register, extend: None, scale });
            }
            Term::Symbol(name, relocation) if symbol.is_none() => symbol = Some((name, relocation)),
            _ => return None,
        }
    }
    memory.displacement = Some(match symbol {
        Some((name, relocation)) => {
            Constant::Symbol(Symbol { name, relocation, offset: Some(offset), offset_first: false })
        }
        None => Constant::Number(Number { value: offset, notation: Notation::Decimal }),
    });
    (!terms.is_empty()).then_some(memory)
}
