//! C's integer constant expressions, for `#if`, enum values and array lengths.

/// The binary operators, from those that bind loosest to those that bind tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
/// The limit on length bounds the recursion too, so that no expression overflows the stack.
const MAX_WORDS: usize = 256;

/// `None` if it is malformed, overflows, or has a name that `lookup` does not know.
pub(crate) fn evaluate(words: &[String], lookup: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
    let mut rest = Some(words).filter(|words| words.len() <= MAX_WORDS)?;
    binary(&mut rest, 0, lookup).filter(|_| rest.is_empty())
}

fn binary(
    rest: &mut &[String],
    loosest: usize,
    lookup: &dyn Fn(&str) -> Option<i64>,
) -> Option<i64> {
    let mut left = unary(rest, lookup)?;
    loop {
        let level = rest
            .first()
            .and_then(|word| LEVELS.iter().position(|level| level.contains(&word.as_str())));
        let Some(level) = level.filter(|&level| level >= loosest) else { return Some(left) };
        let operator = rest.split_off_first()?;
        left = apply(operator, left, binary(rest, level + 1, lookup)?)?;
    }
}

fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    Some(match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<<" => left.checked_mul(2_i64.checked_pow(right.try_into().ok()?)?)?,
        ">>" => left.checked_shr(right.try_into().ok()?)?,
        "+" => left.checked_add(right)?,
        "-" => left.checked_sub(right)?,
        "*" => left.checked_mul(right)?,
        "/" => left.checked_div(right)?,
        _ => left.checked_rem(right)?,
    })
}

fn unary(rest: &mut &[String], lookup: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
    match rest.split_off_first()?.as_str() {
        "(" => binary(rest, 0, lookup)
            .filter(|_| rest.split_off_first().is_some_and(|word| word == ")")),
        "!" => Some((unary(rest, lookup)? == 0).into()),
        "~" => Some(!unary(rest, lookup)?),
        "-" => unary(rest, lookup)?.checked_neg(),
        "+" => unary(rest, lookup),
        word if super::is_identifier(word) => lookup(word),
        word => number(word),
    }
}

fn number(word: &str) -> Option<i64> {
    let digits = word.trim_end_matches(['u', 'U', 'l', 'L']).to_ascii_lowercase();
    match digits.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => i64::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

#[cfg(test)]
mod tests {
    fn value(text: &str) -> Option<i64> {
        let words: Vec<_> = text.split(' ').map(str::to_owned).collect();
        super::evaluate(&words, &|name| (name == "TWO").then_some(2))
    }

    #[test]
    fn precedence_and_literals_are_those_of_c() {
        assert_eq!(value("1 + TWO * 3 << 1 | 0x10UL"), Some(30));
        assert_eq!(value("10 - 3 - 010"), Some(-1));
        assert_eq!(value("! ( TWO > 1 && 0 ) || 0"), Some(1));
    }

    #[test]
    fn what_has_no_value_gets_none() {
        for text in ["1 / 0", "1 << 63", "( 1", "1 2", "THREE", "1 +", "09"] {
            assert_eq!(value(text), None, "{text}");
        }
    }
}
