//! Works out what registers and memory must hold for an argument to have a known value.

use std::collections::BTreeMap;

use usdt_notes::{Architecture, Bank, Constant, Layout, Memory, Operand, Register, Slot, Symbol};

/// The address of the program's data, which is linked there so that every address is known here.
pub(super) const ARENA: u64 = 0x2000_0000;
/// The poison on each side of a value in memory.
pub(super) const MARGIN: u64 = 256;
pub(super) const POISON: u8 = 0x5a;
const LARGEST_SIZE: u32 = 256;
/// The parts of an address that are free to choose are small, and no power of two.
const INDEX: u64 = 3;
const BASE: u64 = 24;

#[derive(Default)]
pub(super) struct Placement<'a> {
    pub value: Vec<u8>,
    pub is_signed: bool,
    /// The values of general registers, by DWARF number. The others hold poison.
    pub general: BTreeMap<u8, u64>,
    pub vector: Option<(u8, [u8; 16])>,
    /// Where in the arena the value is.
    pub offset: Option<u64>,
    /// Whether the arena is a thread-local.
    pub is_thread_local: bool,
    /// A register to which the arena's offset from the thread pointer must be added.
    pub thread_register: Option<u8>,
    /// A symbol to define, and its offset in the arena.
    pub symbol: Option<(&'a str, i64)>,
}

/// Each byte differs from the others and from the poison, and has its top bit set, so that the
/// wrong size, sign or offset all show.
fn distinctive(size: usize) -> Vec<u8> {
    (0..size).map(|index| 0x80 | (0x11 * index + 1) as u8).collect()
}

impl<'a> Placement<'a> {
    pub fn of(argument: &Slot<'a>, arch: Architecture) -> Result<Self, String> {
        let register =
            |name| arch.register(name).ok_or_else(|| format!("nothing can be put in `{name}`"));
        let operand = argument.understood("").ok_or("its operand is not understood")?;
        let natural =
            if let Operand::Register(name) = operand { register(name)?.width.min(8) } else { 8 };
        let layout =
            argument.layout.unwrap_or(Layout { size: natural.into(), signed: false, float: false });
        if !(1..=LARGEST_SIZE).contains(&layout.size) {
            return Err(format!("its size is not from 1 to {LARGEST_SIZE}"));
        }
        let size = layout.size as usize;
        let mut placement =
            Self { value: distinctive(size), is_signed: layout.signed, ..Self::default() };
        // Tracers differ on the sign of an argument with no size, and neither is wrong.
        placement.value[size - 1] &= if argument.layout.is_some() { 0xff } else { 0x7f };
        match operand {
            Operand::Register(name) => placement.in_register(register(name)?),
            Operand::Immediate(Constant::Number(number)) => placement.set_value(number.value),
            Operand::Immediate(Constant::Symbol(symbol)) => placement.as_address(&symbol),
            Operand::Memory(Memory { displacement: Some(Constant::Symbol(symbol)), .. })
                if symbol.is_got_entry() =>
            {
                placement.as_address(&symbol);
            }
            Operand::Memory(memory) => {
                let is_relative = memory.base == Some("rip")
                    && matches!(memory.displacement, Some(Constant::Symbol(_)));
                let base = memory.base.filter(|_| !is_relative).map(register).transpose()?;
                let index = memory.index.map(|index| register(index.register)).transpose()?;
                placement
                    .in_memory(&memory, base, index)
                    .ok_or("no program can have a value at that address")?;
            }
            Operand::Text(_) => unreachable!("an operand that is understood is no text"),
        }
        let is_taken =
            |name: &str| name == "main" || name.starts_with("usdt_") || name.starts_with("_start");
        match placement.symbol {
            Some((name, _)) if is_taken(name) => Err(format!("the program has its own `{name}`")),
            _ => Ok(placement),
        }
    }

    fn set_value(&mut self, value: i128) {
        let extension = std::iter::repeat(if value < 0 { 0xff } else { 0 });
        self.value =
            value.to_le_bytes().into_iter().chain(extension).take(self.value.len()).collect();
    }

    fn as_address(&mut self, symbol: &Symbol<'a>) {
        self.symbol = Some((symbol.name, MARGIN as i64));
        self.set_value(i128::from(ARENA + MARGIN) + symbol.offset.unwrap_or(0));
    }

    /// The register gets as much of the value as fits.
    fn in_register(&mut self, register: Register) {
        let mut bytes = [POISON; 16];
        bytes[register.offset.into()..]
            .iter_mut()
            .zip(&self.value)
            .for_each(|(to, from)| *to = *from);
        match register.bank {
            Bank::General => {
                self.general.insert(register.number, u128::from_le_bytes(bytes) as u64);
            }
            Bank::Vector => self.vector = Some((register.number, bytes)),
            Bank::Zero => self.set_value(0),
        }
    }

    /// One part of the address is solved for: the symbol, or else the base, or else the index.
    fn in_memory(
        &mut self,
        memory: &Memory<'a>,
        base: Option<Register>,
        index: Option<Register>,
    ) -> Option<()> {
        let are_general =
            [base, index].iter().flatten().all(|one| one.bank == Bank::General && one.width >= 4);
        if !are_general || memory.segment == Some("gs") {
            return None;
        }
        self.is_thread_local = memory.segment.is_some();
        let origin = if self.is_thread_local { 0 } else { ARENA };
        let scale = u64::from(memory.index.and_then(|index| index.scale).unwrap_or(1));
        let (base, index) = (base.map(|one| one.number), index.map(|one| one.number));
        self.general.extend(
            base.map(|number| (number, BASE))
                .into_iter()
                .chain(index.map(|number| (number, INDEX))),
        );
        let sum = |general: &BTreeMap<u8, u64>| {
            let part = |number: Option<u8>| number.map_or(0, |number| general[&number]);
            part(base).wrapping_add(part(index).wrapping_mul(scale))
        };
        let fixed = match memory.displacement {
            Some(Constant::Symbol(symbol)) => {
                let (added, how) = (symbol.offset.unwrap_or(0) as i64, symbol.relocation);
                let registers = match (how, self.is_thread_local) {
                    (None, false) | (Some("tpoff" | "TPOFF"), true) => sum(&self.general) as i64,
                    // The register has the page, and the symbol the rest.
                    (Some("lo12"), false) => self.general.insert(base?, ARENA).map(|_| 0)?,
                    _ => return None,
                };
                self.symbol = Some((
                    symbol.name,
                    (MARGIN as i64).wrapping_sub(added).wrapping_sub(registers),
                ));
                self.offset = Some(MARGIN);
                return Some(());
            }
            Some(Constant::Number(number)) => number.value as u64,
            None => 0,
        };
        let unknown = base.or(index)?;
        let factor =
            u64::from(base == Some(unknown)) + if index == Some(unknown) { scale } else { 0 };
        self.general.insert(unknown, 0);
        let rest = fixed.wrapping_add(sum(&self.general));
        // The register stays 16-aligned, as a stack pointer must.
        let needed = |offset: u64| (origin + offset).wrapping_sub(rest).cast_signed();
        let offset =
            (MARGIN..2 * MARGIN).find(|&offset| needed(offset) % (16 * factor as i64) == 0)?;
        self.general.insert(unknown, (needed(offset) / factor as i64).cast_unsigned());
        (self.offset, self.thread_register) =
            (Some(offset), self.is_thread_local.then_some(unknown));
        if factor == 1 || !self.is_thread_local { Some(()) } else { None }
    }
}
