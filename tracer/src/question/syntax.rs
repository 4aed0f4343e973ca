//! Parses the text of `--where`.

use std::str::FromStr;

use super::condition::{Comparison, Condition};

/// These keep the parser's stack, and bpftrace's, within bounds.
const LONGEST: usize = 4096;
const DEEPEST: usize = 32;
/// The units of a duration, each in nanoseconds.
const UNITS: [(&str, i128); 4] =
    [("ns", 1), ("us", 1_000), ("ms", 1_000_000), ("s", 1_000_000_000)];

/// A condition whose names have not been looked up yet.
#[derive(Clone, Debug)]
pub struct Filter(pub(super) Condition<Term>);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Term {
    Name(String),
    Integer(i128),
    Float(f64),
    Nanoseconds(i128),
    Text(Vec<u8>),
    /// What a name alone is unequal to: 0, and `null` too.
    Nothing,
}

impl FromStr for Filter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("a filter has at most {LONGEST} bytes"));
        }
        let mut parser = Parser { rest: text, depth: 0 };
        let condition = parser.any()?;
        match parser.rest.trim_start() {
            "" => Ok(Self(condition)),
            rest if rest.starts_with('=') => Err(parser.expected("`==`")),
            _ => Err(parser.expected("a comparison, `&&` or `||`")),
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_in_name)
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

type Parsed<T = Condition<Term>> = Result<T, String>;

impl Parser<'_> {
    fn take(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim_start() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{}`", rest.escape_debug()),
        }
    }

    fn any(&mut self) -> Parsed {
        self.joined("||", Self::all, Condition::Any)
    }

    fn all(&mut self) -> Parsed {
        self.joined("&&", Self::single, Condition::All)
    }

    fn joined(
        &mut self,
        symbol: &str,
        part: fn(&mut Self) -> Parsed,
        join: fn(Vec<Condition<Term>>) -> Condition<Term>,
    ) -> Parsed {
        let mut parts = vec![part(self)?];
        while self.take(symbol) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn single(&mut self) -> Parsed {
        self.depth += 1;
        let condition = if self.depth > DEEPEST {
            return Err(format!("a filter nests at most {DEEPEST} deep"));
        } else if self.take("!") {
            Condition::Not(Box::new(self.single()?))
        } else if self.take("(") {
            let inner = self.any()?;
            if !self.take(")") {
                return Err(self.expected("`)`"));
            }
            inner
        } else {
            let left = self.term()?;
            match Comparison::ALL.into_iter().find(|one| self.take(one.symbol())) {
                Some(comparison) => Condition::Compare(left, comparison, self.term()?),
                None => Condition::Compare(left, Comparison::Unequal, Term::Nothing),
            }
        };
        self.depth -= 1;
        Ok(condition)
    }

    fn term(&mut self) -> Parsed<Term> {
        if let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.take(quote)) {
            return self.text(quote).map(Term::Text);
        }
        let rest = self.rest.trim_start();
        let unsigned = rest.strip_prefix('-').unwrap_or(rest);
        let after = unsigned.trim_start_matches(|c| is_in_name(c) || c == '.');
        let term = match &rest[..rest.len() - after.len()] {
            "true" => Some(Term::Integer(1)),
            "false" => Some(Term::Integer(0)),
            word if is_name(word) => Some(Term::Name(word.to_owned())),
            word => number(&word.replace('_', "")),
        };
        let term = term.ok_or_else(|| self.expected("a name, a number or a string in quotes"))?;
        self.rest = after;
        Ok(term)
    }

    /// The rest of a string, whose opening quote has been taken.
    fn text(&mut self, quote: &str) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::new();
        while !self.rest.starts_with(quote) {
            let mut chars = self.rest.chars();
            match chars.next().ok_or("a string lacks its closing quote")? {
                '\\' => bytes.push(escape(&mut chars).ok_or_else(|| {
                    self.expected(r#"one of the escapes \n \r \t \0 \\ \" \' and \xNN"#)
                })?),
                plain => bytes.extend(plain.to_string().bytes()),
            }
            self.rest = chars.as_str();
        }
        self.rest = &self.rest[quote.len()..];
        Ok(bytes)
    }
}

fn escape(chars: &mut std::str::Chars<'_>) -> Option<u8> {
    Some(match chars.next()? {
        'n' => b'\n',
        'r' => b'\r',
        't' => b'\t',
        '0' => 0,
        'x' => (chars.next()?.to_digit(16)? * 16 + chars.next()?.to_digit(16)?) as u8,
        quoted @ ('\\' | '"' | '\'') => quoted as u8,
        _ => return None,
    })
}

fn number(word: &str) -> Option<Term> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    if !digits.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    if let Some(hex) = digits.strip_prefix("0x") {
        return Some(Term::Integer(sign * i128::from_str_radix(hex, 16).ok()?));
    }
    let with_unit =
        UNITS.into_iter().find_map(|(unit, size)| Some((word.strip_suffix(unit)?, size)));
    match with_unit {
        Some((count, size)) => match count.parse::<i128>() {
            Ok(count) => count.checked_mul(size).map(Term::Nanoseconds),
            Err(_) => {
                Some(Term::Nanoseconds((count.parse::<f64>().ok()? * size as f64).round() as i128))
            }
        },
        None if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            word.parse().ok().map(Term::Integer)
        }
        None => word.parse().ok().map(Term::Float),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Parsed {
        text.parse().map(|Filter(condition)| condition)
    }

    #[test]
    fn and_binds_tighter_than_or() {
        let set = |name: &str| {
            Condition::Compare(Term::Name(name.into()), Comparison::Unequal, Term::Nothing)
        };
        let both = Condition::All(vec![Condition::Not(Box::new(set("b"))), set("c")]);
        assert_eq!(parse("a||!b && (c)"), Ok(Condition::Any(vec![set("a"), both])));
    }

    #[test]
    fn literals_have_their_values() {
        for (text, term) in [
            ("-0x10", Term::Integer(-16)),
            ("1_000", Term::Integer(1000)),
            ("-1.5", Term::Float(-1.5)),
            ("1.5ms", Term::Nanoseconds(1_500_000)),
            ("2s", Term::Nanoseconds(2_000_000_000)),
            (r#"' é"\x00\''"#, Term::Text(" é\"\0'".into())),
        ] {
            let expected = Condition::Compare(Term::Name("a".into()), Comparison::AtMost, term);
            assert_eq!(parse(&format!("a <= {text}")), Ok(expected));
        }
    }

    #[test]
    fn an_error_says_what_is_missing_and_where() {
        for (text, message) in [
            ("a = 1", "expected `==` at `= 1`"),
            ("a == /x", "expected a name, a number or a string in quotes at `/x`"),
            ("(a", "expected `)` at the end"),
            ("a == \"x", "a string lacks its closing quote"),
            ("a and b", "expected a comparison, `&&` or `||` at `and b`"),
            (&"(".repeat(100), "a filter nests at most 32 deep"),
        ] {
            assert_eq!(parse(text), Err(message.to_owned()));
        }
    }
}
