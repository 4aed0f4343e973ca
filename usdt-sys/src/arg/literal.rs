//! Gives an integer literal a type that holds it. Left alone, `0xdead_beef` would be an `i32`.

const AS_WRITTEN: u8 = 0;
const I64: u8 = 1;
const U64: u8 = 2;
const I128: u8 = 3;
const U128: u8 = 4;

/// `Literal::<{ literal_type(text) }>::typed` takes the literal at that type.
pub struct Literal<const TYPE: u8>;

impl Literal<AS_WRITTEN> {
    #[inline(always)]
    pub const fn typed<T>(value: T) -> T {
        value
    }
}

macro_rules! widths {
    ($($code:ident $type:ty),*) => {$(
        impl Literal<$code> {
            #[inline(always)]
            pub const fn typed(value: $type) -> $type {
                value
            }
        }
    )*};
}

widths!(I64 i64, U64 u64, I128 i128, U128 u128);

/// Anything with a suffix, and anything that is no integer, stays as written.
#[inline]
pub const fn literal_type(text: &str) -> u8 {
    let (is_negative, unsigned) = match text.as_bytes() {
        [b'-', rest @ ..] => (true, rest.trim_ascii_start()),
        all => (false, all),
    };
    let (radix, mut digits) = match unsigned {
        [b'0', b'x', rest @ ..] => (16, rest),
        [b'0', b'o', rest @ ..] => (8, rest),
        [b'0', b'b', rest @ ..] => (2, rest),
        all => (10, all),
    };
    let mut magnitude: u128 = 0;
    while let [byte, rest @ ..] = digits {
        match (*byte as char).to_digit(radix) {
            Some(digit) => {
                magnitude = magnitude.saturating_mul(radix as u128).saturating_add(digit as u128)
            }
            None if *byte == b'_' => {}
            None => return AS_WRITTEN,
        }
        digits = rest;
    }
    // Signed types reach one further below zero.
    match u128::BITS - magnitude.saturating_sub(is_negative as u128).leading_zeros() {
        ..32 => AS_WRITTEN,
        32..64 => I64,
        64 if !is_negative => U64,
        64..128 => I128,
        _ => U128,
    }
}
