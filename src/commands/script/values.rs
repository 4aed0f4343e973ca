//! Expressions for a question's values and conditions at one site.

use std::cmp::Ordering;

use usdt_notes::{ByteOrder, Kind};
use usdt_trace::question::{Argument, Comparison, Condition, Operand, Source, Type};

use super::limits::DEFAULT_LIMIT;
use super::slots::Slots;

pub struct Values<'a> {
    pub slots: &'a Slots,
    /// Where text is cut, if the user has said.
    pub limit: Option<usize>,
}

/// An expression of 64 bits.
pub struct Number {
    pub text: String,
    pub is_signed: bool,
}

type Written<T = String> = Result<T, String>;

impl Values<'_> {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    pub fn c_string(&self, argument: &Argument) -> Written {
        let address = self.slots.address(argument.slots[0])?;
        Ok(match self.limit {
            Some(limit) => counted_text(&address, &limit.to_string()),
            None => format!("str({address})"),
        })
    }

    pub fn buffer(&self, argument: &Argument) -> Written {
        Ok(format!(
            "buf({}, {})",
            self.slots.address(argument.slots[0])?,
            self.cut_length(argument)?
        ))
    }

    fn cut_length(&self, argument: &Argument) -> Written {
        let (length, limit) = (self.slots.word(argument.slots[1])?, self.limit());
        // A second `?` within the first would crash 0.23.
        let length = match self.slots.layout(argument.slots[1]).signed {
            true => format!("(uint64){length} * (uint64)((int64){length} > 0)"),
            false => length,
        };
        Ok(format!("{length} > {limit} ? {limit} : {length}"))
    }

    /// A whole number, or a duration in nanoseconds.
    pub fn number(&self, source: &Source) -> Written<Number> {
        let (value, is_signed) = match (source, source.value_type()) {
            (Source::Pid, _) => ("pid".to_owned(), true),
            (Source::Tid, _) => ("tid".to_owned(), true),
            // A question has an address as a number whose lowest byte is its first.
            (Source::Argument(Argument { slots, .. }), Type::Ipv4)
                if self.slots.byte_order() == ByteOrder::Big =>
            {
                let [a, b, c, d] = self.slots.octets(slots[0])?;
                (format!("(({a}) | ({b}) << 8 | ({c}) << 16 | ({d}) << 24)"), true)
            }
            (
                Source::Argument(Argument { slots, layout, size, .. }),
                Type::Integer | Type::Ipv4,
            ) => (self.slots.word(slots[0])?, layout.signed || *size < 8),
            (Source::Argument(Argument { slots, .. }), Type::Duration) => {
                let (seconds, nanoseconds) =
                    (self.slots.word(slots[0])?, self.slots.word(slots[1])?);
                (format!("((uint64){seconds} * 1000000000 + (uint64){nanoseconds})"), false)
            }
            (Source::Argument(argument), other) => {
                return Err(format!(
                    "`{}` is {other}, which bpftrace does not have",
                    argument.label()
                ));
            }
        };
        let cast = if is_signed { "(int64)" } else { "(uint64)" };
        Ok(Number {
            text: format!("{cast}{}", value.strip_prefix(cast).unwrap_or(&value)),
            is_signed,
        })
    }

    /// A test that the argument is `None`, if it can be.
    pub fn is_null(&self, argument: &Argument) -> Written<Option<String>> {
        let (slot, null) = match argument.none {
            Some(none) => (argument.slots[1], none),
            None if argument.can_be_null() => (argument.slots[0], 0),
            None => return Ok(None),
        };
        Ok(Some(format!("(uint64){} == (uint64){null}", self.slots.word(slot)?)))
    }

    /// The parts of a map's key. An `Option` has two, of which the first is 1 for `Some`. Text will
    /// not do for that, as 0.17 leaves junk behind text that a `?` has chosen.
    pub fn key(&self, source: &Source) -> Written<Vec<String>> {
        let Some(is_none) = self.is_none(source)? else { return Ok(vec![self.inner(source)?]) };
        Ok(vec![format!("{is_none} ? 0 : 1"), self.inner(source)?])
    }

    /// The value for a variable. An `Option` is a tuple of the same two parts.
    pub fn variable(&self, source: &Source) -> Written {
        Ok(match &self.key(source)?[..] {
            [only] => only.clone(),
            parts => format!("({})", parts.join(", ")),
        })
    }

    fn is_none(&self, source: &Source) -> Written<Option<String>> {
        match source {
            Source::Argument(argument) if argument.none.is_some() => self.is_null(argument),
            _ => Ok(None),
        }
    }

    /// The value, or for an `Option` the one inside it.
    fn inner(&self, source: &Source) -> Written {
        match source {
            Source::Argument(argument) if argument.is_c_string() => self.c_string(argument),
            Source::Argument(argument) if argument.kind == Kind::Ipv4 => {
                Ok(format!("ntop((uint32){})", self.slots.word(argument.slots[0])?))
            }
            Source::Argument(argument) if argument.kind == Kind::Bytes => self.buffer(argument),
            Source::Argument(argument) if matches!(argument.kind, Kind::Text | Kind::Json) => {
                let length = format!("({})", self.cut_length(argument)?);
                Ok(counted_text(&self.slots.address(argument.slots[0])?, &length))
            }
            Source::Argument(argument)
                if source.value_type() == Type::Opaque && argument.slots.len() == 1 =>
            {
                self.slots.word(argument.slots[0])
            }
            _ => Ok(self.number(source)?.text),
        }
    }

    pub fn condition(&self, condition: &Condition<Operand>) -> Written {
        let joined = |parts: &[_], symbol| -> Written {
            let parts = parts.iter().map(|part| match part {
                Condition::Any(_) => Ok(format!("({})", self.condition(part)?)),
                _ => self.condition(part),
            });
            Ok(parts.collect::<Written<Vec<_>>>()?.join(symbol))
        };
        match condition {
            Condition::Not(inner) => Ok(format!("!({})", self.condition(inner)?)),
            Condition::All(parts) => joined(parts, " && "),
            Condition::Any(parts) => joined(parts, " || "),
            Condition::Compare(
                Operand::Source(Source::Argument(argument)),
                how,
                Operand::Text(text),
            ) => {
                let not = if *how == Comparison::Unequal { "!" } else { "" };
                Ok(format!("{not}({})", self.is_text(argument, text)?))
            }
            Condition::Compare(Operand::Source(Source::Argument(argument)), how, Operand::Null) => {
                let not = if *how == Comparison::Unequal { "!" } else { "" };
                Ok(format!("{not}({})", self.is_null(argument)?.unwrap_or_else(|| truth(false))))
            }
            Condition::Compare(Operand::Source(left), how, Operand::Integer(right)) => {
                let test = compare_with_literal(&self.number(left)?, *how, *right);
                self.unless_none(left, *how, test)
            }
            Condition::Compare(Operand::Source(left), how, Operand::Source(right)) => {
                let test = compare(&self.number(left)?, *how, &self.number(right)?);
                self.unless_none(left, *how, self.unless_none(right, *how, test)?)
            }
            Condition::Compare(..) => Err("bpftrace has no floats".to_owned()),
        }
    }

    /// `None` is unequal to every number, and has no order.
    fn unless_none(&self, source: &Source, how: Comparison, test: String) -> Written {
        Ok(match self.is_none(source)? {
            Some(is_none) if how.holds(None) => format!("({is_none} || {test})"),
            Some(is_none) => format!("(!({is_none}) && {test})"),
            None => test,
        })
    }

    /// Text is compared as numbers. `str()` would cut it, and its quotes differ between versions.
    fn is_text(&self, argument: &Argument, text: &[u8]) -> Written {
        let address = format!("(uint64){}", self.slots.address(argument.slots[0])?);
        let (mut tests, mut wanted) = (vec![format!("{address} != 0")], text.to_vec());
        match argument.slots.get(1) {
            Some(&length) => {
                tests.push(format!("(int64){} == {}", self.slots.word(length)?, text.len()))
            }
            None if text.contains(&0) => return Ok(truth(false)),
            None => wanted.push(0),
        }
        for (offset, piece) in (0..).step_by(8).zip(wanted.chunks(8)) {
            let number = self.slots.byte_order().decode(piece);
            tests.push(format!(
                "{} == (uint64){number:#x}",
                self.slots.bytes_at(&address, offset, piece.len() as u32)
            ));
        }
        Ok(tests.join(" && "))
    }
}

/// In some versions, the length that `str()` takes counts a NUL. There, a length of 1 gives no text,
/// as address 0 always does. A plain `""` would draw a warning from 0.17.
fn counted_text(address: &str, length: &str) -> String {
    format!("str({address}, (uint64){length} + (uint64)(str({address}, 1) == str(uptr(0), 1)))")
}

fn truth(holds: bool) -> String {
    format!("1 == {}", u8::from(holds))
}

fn compare_with_literal(left: &Number, how: Comparison, right: i128) -> String {
    let range =
        if left.is_signed { i64::MIN.into()..=i64::MAX.into() } else { 0..=i128::from(u64::MAX) };
    let (text, symbol) = (&left.text, how.symbol());
    match (right, left.is_signed) {
        _ if !range.contains(&right) => truth(how.holds(Some(0.cmp(&right)))),
        // 0.23 takes a wider literal for unsigned, and then compares so.
        (..-0x7fff_ffff | 0x8000_0000.., true) => {
            format!("{text} {symbol} (int64){:#x}", right as i64)
        }
        (_, true) => format!("{text} {symbol} {right}"),
        (_, false) => format!("{text} {symbol} (uint64){right}"),
    }
}

/// bpftrace would take a negative number for a great one beside an unsigned one.
fn compare(left: &Number, how: Comparison, right: &Number) -> String {
    let (one, symbol, other) = (&left.text, how.symbol(), &right.text);
    match (left.is_signed, right.is_signed) {
        (false, true) => compare(right, how.mirrored(), left),
        (true, false) if how.holds(Some(Ordering::Less)) => {
            format!("({one} < 0 || (uint64){one} {symbol} {other})")
        }
        (true, false) => format!("({one} >= 0 && (uint64){one} {symbol} {other})"),
        _ => format!("{one} {symbol} {other}"),
    }
}
