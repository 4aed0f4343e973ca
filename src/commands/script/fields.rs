//! How each kind of argument is shown by a `printf`.

use usdt_notes::Kind;
use usdt_trace::question::Argument;

use super::values::Values;

/// The seconds from 1 March of the year 0, where a cycle of leap years starts, to 1970.
const SECONDS_TO_1970: i64 = 62_162_035_200;

/// A part of the line.
#[derive(Clone, Default)]
pub struct Field {
    pub format: String,
    pub values: Vec<String>,
    pub is_string: bool,
    /// The statements that set the variables in `values`.
    pub preparation: Vec<String>,
    /// A test, and what is shown in place of this field if it holds.
    pub instead: Option<(String, Box<Field>)>,
}

impl Field {
    pub fn new(format: &str, values: impl IntoIterator<Item = String>) -> Self {
        Self { format: format.to_owned(), values: values.into_iter().collect(), ..Self::default() }
    }

    /// In how many ways it may be shown.
    pub fn forms(&self) -> usize {
        1 + self.instead.as_ref().map_or(0, |(_, other)| other.forms())
    }

    /// Shows `other` if `test` holds, whatever else does.
    fn unless(mut self, test: String, other: Self) -> Self {
        self.instead = Some(match self.instead.take() {
            Some((earlier, form)) => {
                (format!("{earlier} || {test}"), form.unless(test, other).into())
            }
            None => (test, other.into()),
        });
        self
    }

    pub fn of(argument: &Argument, values: &Values<'_>) -> Result<Vec<Self>, String> {
        let mut fields = Self::of_value(argument, values)?;
        // A `?` between two strings would take more of the BPF stack than 0.26 allows.
        if let Some(is_none) = values.is_null(argument)? {
            fields[0] = fields[0].clone().unless(is_none, Self::new("null", []));
        }
        Ok(fields)
    }

    /// Versions differ in `%p` and in `print()`, and agree on these.
    fn of_value(argument: &Argument, values: &Values<'_>) -> Result<Vec<Self>, String> {
        let (slots, layout) = (values.slots, argument.layout);
        let word = |index: usize| slots.word(argument.slots[index]);
        let string =
            |format, values: Vec<String>| Self { is_string: true, ..Self::new(format, values) };
        Ok(vec![match argument.kind {
            Kind::CString => string("\\\"%s\\\"", vec![values.c_string(argument)?]),
            _ if argument.is_c_string() => {
                string("%s", vec![format!("str({})", slots.address(argument.slots[0])?)])
            }
            // `str(pointer, length)` drops the last byte in some versions.
            Kind::Text | Kind::Bytes | Kind::Json => {
                let mark = format!("{} > {} ? \"...\" : \"\"", word(1)?, values.limit());
                let format = if argument.kind == Kind::Json { "%r%s" } else { "\\\"%r\\\"%s" };
                string(format, vec![values.buffer(argument)?, mark])
            }
            Kind::U128 | Kind::I128 => Self::new("0x%016lx%016lx", [word(1)?, word(0)?]),
            Kind::Duration => Self::new("%lu.%09lus", [word(0)?, word(1)?]),
            Kind::Time => Self::time(argument.slots[0], word(0)?, word(1)?),
            Kind::Ipv4 => Self::new("%lu.%lu.%lu.%lu", slots.octets(argument.slots[0])?),
            _ if argument.slots.len() == 2 && argument.none.is_none() => {
                Self::new("{0x%lx, 0x%lx}", [word(0)?, word(1)?])
            }
            _ if layout.size > 8 => {
                let words = slots.words(argument.slots[0], values.limit().div_ceil(8).max(2))?;
                let end = if 8 * words.len() < layout.size as usize { ", ...}" } else { "}" };
                let each = words.into_iter().enumerate().map(|(index, word)| {
                    Self::new(if index == 0 { "{0x%lx" } else { ", 0x%lx" }, [word])
                });
                return Ok(each.chain([Self::new(end, [])]).collect());
            }
            kind if kind == Kind::Float || layout.float => Self::new("bits:0x%lx", [word(0)?]),
            Kind::Char => Self::new("U+%04lX", [word(0)?]),
            Kind::Number | Kind::Bool if layout.size.is_power_of_two() => {
                Self::new(if layout.signed { "%ld" } else { "%lu" }, [word(0)?])
            }
            _ => Self::new("0x%lx", [word(0)?]),
        }])
    }

    /// bpftrace's `strftime()` takes only times since boot, so the date is worked out here. Years
    /// start in March, which puts a leap day last, and repeat after 400 of them, or 146,097 days.
    fn time(slot: usize, seconds: String, nanoseconds: String) -> Self {
        let [second, days, year, day, month] =
            ["second", "days", "year", "day", "month"].map(|name| format!("${name}{slot}"));
        let preparation = vec![
            format!("{second} = (uint64){seconds} + (uint64){SECONDS_TO_1970};"),
            format!("{days} = {second} / 86400 % 146097;"),
            format!("{year} = ({days} - {days} / 1460 + {days} / 36524 - {days} / 146096) / 365;"),
            format!("{day} = {days} - (365 * {year} + {year} / 4 - {year} / 100);"),
            format!("{month} = (5 * {day} + 2) / 153;"),
        ];
        let parts = [
            format!("{second} / 86400 / 146097 * 400 + {year} + {month} / 10"),
            format!("({month} + 2) % 12 + 1"),
            format!("{day} - (153 * {month} + 2) / 5 + 1"),
            format!("{second} / 3600 % 24"),
            format!("{second} / 60 % 60"),
            format!("{second} % 60"),
            nanoseconds.clone(),
        ];
        let is_too_early = format!("(int64){seconds} < 0 && (int64){second} < 0");
        Self { preparation, ..Self::new("%04lu-%02lu-%02luT%02lu:%02lu:%02lu.%09luZ", parts) }
            .unless(is_too_early, Self::new("1970%lds+%luns", [seconds, nanoseconds]))
    }
}
