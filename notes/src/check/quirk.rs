//! The ways in which an argument departs from the subset that all tracers read.

use super::kind::FaultKind;
use crate::arch::Architecture;
use crate::register::Bank;
use crate::slot::Slot;
use crate::spec::{Constant, Memory, Notation, Operand};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quirk {
    NoSize,
    OddSize,
    SmallOddSize,
    SmallOddSizeInRegister,
    PartlyLost,
    NarrowSigned,
    NarrowInRegister,
    Float,
    VectorRegister,
    HighByte,
    NumberedByte,
    NarrowName,
    WordRegister,
    SpecialRegister,
    LetteredRegister,
    LetteredBase,
    RareRegister,
    PlainConstant,
    Hex,
    Hashed,
    Unhashed,
    HugeConstant,
    WideConstant,
    LowestConstant,
    SymbolAddress,
    SymbolOffset,
    OddSymbol,
    LocalLabel,
    ThreadLocal,
    Index,
    IndexWithoutScale,
    IndexWithoutBase,
    NoOffset,
    OtherBase,
    OtherSyntax,
    Unparsed,
    ProgramCounter,
    LaterRegister,
    OddBase,
    FarOffset,
}

const OUR_MACROS: &str = "use usdt.h or usdt-sys, which keep to registers and constants; \
    with sys/sdt.h, compile with -DSTAP_SDT_ARG_CONSTRAINT=nr";
const CONSTANTS_IN_REGISTERS: &str = "put constants in registers: define \
    USDT_CONSTANTS_IN_REGISTERS for usdt.h, turn on the feature `constants-in-registers` of usdt-sys, \
    or with sys/sdt.h compile with -DSTAP_SDT_ARG_CONSTRAINT=r";
const AS_INTEGER: &str =
    "pass it as an integer; with sys/sdt.h, compile with -DSTAP_SDT_ARG_CONSTRAINT=r";
/// These remedies put a value in registers, where 32-bit tracers lose half of a 64-bit one.
const INTO_REGISTERS: [&str; 3] = [OUR_MACROS, CONSTANTS_IN_REGISTERS, AS_INTEGER];
const SPLIT: &str = "pass its address or its fields, or use a typed provider, which splits it";
const IN_MEMORY: &str = "use usdt.h, our sys/sdt.h or usdt-sys, which keep a 64-bit value in memory; \
    or pass its address";
const WHOLE_REGISTERS: &str =
    "use usdt.h or usdt-sys, which name whole registers; with sys/sdt.h, cast the argument to long";
const NUMBERED: &str = "keep to r0 to r10: pass fewer arguments, or with gcc compile with \
    -fomit-frame-pointer -ffixed-r11";
const MEASURE_IT: &str =
    "ask your tracers with `usdt conform --spec`, or pass the value in a plain register";

/// Whether `name` is a whole general register, called as compilers call it.
fn is_usual_base(name: &str, architecture: Architecture) -> bool {
    let quirks = &architecture.definition().quirks;
    !(quirks.is_alias)(name)
        && architecture.register(name).is_some_and(|register| {
            register.bank == Bank::General
                && usize::from(register.width) == architecture.word_size()
                && register.number < quirks.measured_registers
        })
}

impl Quirk {
    /// `spec` is the argument string that `slot` comes from.
    pub fn of(slot: &Slot<'_>, spec: &str) -> Vec<Self> {
        let mut quirks = Vec::new();
        match slot.layout {
            None => quirks.push(Self::NoSize),
            Some(layout) => {
                let is_in_a_word = match slot.operand {
                    Operand::Register(name) => slot
                        .architecture
                        .and_then(|known| known.register(name))
                        .is_some_and(|one| one.bank != Bank::Vector),
                    operand => matches!(operand, Operand::Immediate(_)),
                };
                let is_in_register = is_in_a_word && matches!(slot.operand, Operand::Register(_));
                let (word_size, narrowest) = slot.architecture.map_or((8, 1), |known| {
                    (known.word_size() as u32, known.definition().narrowest_slot)
                });
                quirks.extend(match layout.size {
                    1 | 2 | 4 if is_in_register && layout.size < narrowest => {
                        Some(Self::NarrowInRegister)
                    }
                    size if is_in_register && size > word_size => Some(Self::PartlyLost),
                    1 | 2 if layout.signed => Some(Self::NarrowSigned),
                    1 | 2 | 4 | 8 => None,
                    3..8 if is_in_a_word => Some(Self::SmallOddSizeInRegister),
                    3..8 => Some(Self::SmallOddSize),
                    9.. if is_in_a_word => Some(Self::PartlyLost),
                    _ => Some(Self::OddSize),
                });
                quirks.extend(layout.float.then_some(Self::Float));
            }
        }
        match &slot.operand {
            Operand::Register(name) => quirks.extend(Self::of_register(name, slot)),
            Operand::Immediate(Constant::Symbol(_)) => quirks.push(Self::SymbolAddress),
            Operand::Immediate(constant) => {
                quirks.push(
                    Self::of_number(constant, slot.architecture).unwrap_or(Self::PlainConstant),
                );
            }
            Operand::Memory(memory) => {
                let quirk = Self::of_memory(memory, slot.architecture);
                quirks.extend(quirk);
                if matches!(quirk, None | Some(Self::NoOffset)) {
                    quirks.extend(Self::of_base(memory, slot.architecture));
                }
            }
            Operand::Text(_) if slot.understood(spec).is_some() => quirks.push(Self::OtherSyntax),
            Operand::Text(_) => quirks.push(Self::Unparsed),
        }
        quirks
    }

    /// Whether compilers write it all the time, so that a tracer is taken to read it until it has
    /// been seen not to.
    pub fn is_common(self) -> bool {
        matches!(
            self,
            Self::NarrowSigned | Self::RareRegister | Self::PlainConstant | Self::OtherBase
        )
    }

    fn of_register(name: &str, slot: &Slot<'_>) -> Option<Self> {
        let architecture = slot.architecture?;
        let quirks = &architecture.definition().quirks;
        let Some(register) = architecture.register(name) else { return Some(Self::ProgramCounter) };
        let size = slot.layout.map_or(0, |layout| layout.size);
        Some(match register.bank {
            Bank::Vector => Self::VectorRegister,
            _ if register.number >= quirks.measured_registers => Self::LaterRegister,
            _ if (quirks.is_alias)(name) => Self::SpecialRegister,
            _ if quirks.lettered_registers.contains(&name) => Self::LetteredRegister,
            _ if quirks.rare_registers.contains(&name) => Self::RareRegister,
            _ if quirks.half_register_prefix.is_some_and(|half| name.starts_with(half)) => {
                Self::WordRegister
            }
            _ if register.offset > 0 => Self::HighByte,
            _ if register.width == 1 && register.number >= 8 => Self::NumberedByte,
            _ if (u32::from(register.width) + 1..=architecture.word_size() as u32)
                .contains(&size) =>
            {
                Self::NarrowName
            }
            _ => return None,
        })
    }

    fn of_number(constant: &Constant<'_>, architecture: Option<Architecture>) -> Option<Self> {
        let Constant::Number(number) = constant else { return None };
        let definition = architecture?.definition();
        let is_usual = number.notation == definition.quirks.usual_notation;
        match number.notation {
            Notation::Hex => Some(Self::Hex),
            Notation::Hashed if !is_usual => Some(Self::Hashed),
            Notation::Decimal if !is_usual => Some(Self::Unhashed),
            _ if definition.word_size == 4 => {
                i32::try_from(number.value).is_err().then_some(Self::WideConstant)
            }
            _ if number.value == i64::MIN.into() => Some(Self::LowestConstant),
            _ => i64::try_from(number.value).is_err().then_some(Self::HugeConstant),
        }
    }

    /// A tracer's parser stops at the first part that it does not know, so one quirk tells.
    fn of_memory(memory: &Memory<'_>, architecture: Option<Architecture>) -> Option<Self> {
        let symbol = match memory.displacement {
            Some(Constant::Symbol(symbol)) => Some(symbol),
            _ => None,
        };
        let architecture = architecture?;
        let quirks = &architecture.definition().quirks;
        let is_far = matches!(
            memory.displacement,
            Some(Constant::Number(number)) if i32::try_from(number.value).is_err()
        );
        Some(match (symbol, memory.index) {
            _ if memory.segment.is_some() => Self::ThreadLocal,
            (Some(symbol), _) if symbol.name.starts_with(".L") => Self::LocalLabel,
            (Some(symbol), _)
                if quirks.minds_odd_symbols
                    && (symbol.relocation.is_some() || symbol.name.contains('.')) =>
            {
                Self::OddSymbol
            }
            (_, Some(_)) if memory.base.is_none() => Self::IndexWithoutBase,
            (Some(_), _) => Self::SymbolOffset,
            (_, Some(index)) if index.scale.is_none() && index.extend.is_none() => {
                Self::IndexWithoutScale
            }
            (_, Some(_)) => Self::Index,
            _ if memory.base.is_some_and(|base| !is_usual_base(base, architecture)) => {
                Self::OddBase
            }
            // Every tracer knows the stack pointer as a base.
            _ if memory
                .base
                .is_some_and(|base| base != "sp" && quirks.lettered_registers.contains(&base)) =>
            {
                Self::LetteredBase
            }
            _ if is_far => Self::FarOffset,
            _ if memory.displacement.is_none() && quirks.minds_missing_offset => Self::NoOffset,
            _ => return Self::of_number(memory.displacement.as_ref()?, Some(architecture)),
        })
    }

    fn of_base(memory: &Memory<'_>, architecture: Option<Architecture>) -> Option<Self> {
        let usual = architecture?.definition().quirks.only_sure_base?;
        (memory.base != Some(usual)).then_some(Self::OtherBase)
    }

    /// The kind of fault that it is, what to say of the argument, and the remedy.
    pub fn advice(
        self,
        slot: &Slot<'_>,
        word_size: usize,
    ) -> (FaultKind, &'static str, &'static str) {
        let (kind, problem, remedy) = self.advice_for_a_word(word_size);
        let is_wide = word_size == 4 && slot.layout.is_some_and(|layout| layout.size == 8);
        let would_harm = is_wide && INTO_REGISTERS.contains(&remedy);
        (kind, problem, if would_harm { IN_MEMORY } else { remedy })
    }

    fn advice_for_a_word(self, word_size: usize) -> (FaultKind, &'static str, &'static str) {
        const OPERAND: FaultKind = FaultKind::ArgOperand;
        match self {
            Self::NoSize => {
                (FaultKind::ArgSize, "has no size", "rebuild with a current probe header")
            }
            Self::OddSize | Self::SmallOddSize | Self::SmallOddSizeInRegister => {
                (FaultKind::ArgSize, "is not of 1, 2, 4 or 8 bytes", SPLIT)
            }
            Self::NarrowSigned => (
                FaultKind::ArgSize,
                "is signed and narrower than 4 bytes, so a negative value prints as a positive one",
                "cast it to int, or in Rust to i32",
            ),
            Self::NarrowInRegister => (
                FaultKind::ArgSize,
                "is narrower than its register, of which a tracer reads the wrong end",
                "cast it to long, or use usdt.h, our sys/sdt.h or usdt-sys, which widen it",
            ),
            Self::PlainConstant => (OPERAND, "is a constant", CONSTANTS_IN_REGISTERS),
            Self::RareRegister => (
                OPERAND,
                "is in the link register or the stack pointer",
                "with gcc, compile with -ffixed-x30; or pass fewer arguments, so that it gets another",
            ),
            Self::OtherBase => {
                (OPERAND, "is addressed by another register than the stack pointer", AS_INTEGER)
            }
            Self::PartlyLost => (
                FaultKind::ArgSize,
                if word_size == 4 {
                    "has more than 4 bytes, and the note says where only 4 are"
                } else {
                    "has more than 8 bytes, and the note says where only 8 are"
                },
                if word_size == 4 { IN_MEMORY } else { SPLIT },
            ),
            Self::LocalLabel => (OPERAND, "is addressed by a label that no file keeps", OUR_MACROS),
            Self::Float => (
                FaultKind::ArgFloat,
                "is marked as a float",
                "pass its bits as an integer, as usdt.h and usdt-sys do",
            ),
            Self::VectorRegister => (OPERAND, "is in a vector register", OUR_MACROS),
            Self::HighByte => (OPERAND, "is in the second byte of a register", WHOLE_REGISTERS),
            Self::NumberedByte | Self::WordRegister => {
                (OPERAND, "names a part of a register", WHOLE_REGISTERS)
            }
            Self::NarrowName => {
                (OPERAND, "is wider than the register that it names", WHOLE_REGISTERS)
            }
            Self::SpecialRegister => (OPERAND, "names a register by an alias", WHOLE_REGISTERS),
            Self::LetteredRegister => {
                (OPERAND, "is in a register that a tracer knows only by its number", NUMBERED)
            }
            Self::LetteredBase => (
                OPERAND,
                "is addressed by a register that a tracer knows only by its number",
                NUMBERED,
            ),
            Self::Hex | Self::Hashed | Self::HugeConstant => (
                OPERAND,
                "has a number that is not a plain, signed 64-bit decimal",
                "write it as one, or pass the value in a register",
            ),
            Self::Unhashed => (OPERAND, "has a number with no `#`", "write one before it"),
            Self::WideConstant => (OPERAND, "has a number that no signed word holds", IN_MEMORY),
            Self::LowestConstant => {
                (OPERAND, "is the lowest 64-bit constant", "pass it in a register")
            }
            Self::SymbolAddress | Self::SymbolOffset | Self::OddSymbol => {
                (OPERAND, "is addressed by a symbol", OUR_MACROS)
            }
            Self::ThreadLocal => (OPERAND, "is a thread-local", OUR_MACROS),
            Self::Index | Self::IndexWithoutScale | Self::IndexWithoutBase => {
                (OPERAND, "has an index register", OUR_MACROS)
            }
            Self::NoOffset => (OPERAND, "is an address with no offset written", OUR_MACROS),
            Self::OtherSyntax => (
                OPERAND,
                "is in Intel syntax, or in none that is known",
                "compile without -masm=intel, or use usdt.h, which is proof against it",
            ),
            Self::Unparsed => (
                OPERAND,
                "is in no syntax that is known for this architecture",
                "correct the assembly that writes the note, or use usdt.h or usdt-sys",
            ),
            Self::ProgramCounter => (OPERAND, "is the program counter", MEASURE_IT),
            Self::LaterRegister => {
                (OPERAND, "is in a register that only later processors have", MEASURE_IT)
            }
            Self::OddBase => (OPERAND, "is addressed by an unusual register", MEASURE_IT),
            Self::FarOffset => (OPERAND, "has an offset of more than 32 bits", MEASURE_IT),
        }
    }
}
