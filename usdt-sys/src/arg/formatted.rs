//! The text of `%value` and `?value`.

use core::fmt::{self, Write};

use super::Arg;

const MAX_LENGTH: usize = 255;
const CUT_MARK: &str = "...";

/// Formatted text in a buffer of fixed size, followed by a NUL.
#[derive(Debug)]
pub struct Formatted {
    bytes: [u8; MAX_LENGTH + 1],
    length: usize,
    is_cut: bool,
}

impl Formatted {
    pub(super) fn new(arguments: fmt::Arguments<'_>) -> Self {
        let mut text = Self { bytes: [0; MAX_LENGTH + 1], length: 0, is_cut: false };
        // An error from the value's own `fmt` leaves the text incomplete too.
        if text.write_fmt(arguments).is_err() || text.is_cut {
            text.length = longest_prefix(text.as_arg(), MAX_LENGTH - CUT_MARK.len()).len();
            text.bytes[text.length..].fill(0);
            text.append(CUT_MARK);
        }
        text
    }

    fn append(&mut self, text: &str) {
        self.bytes[self.length..][..text.len()].copy_from_slice(text.as_bytes());
        self.length += text.len();
    }
}

fn longest_prefix(text: &str, limit: usize) -> &str {
    (0..=limit.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

impl Write for Formatted {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if !self.is_cut {
            let part = longest_prefix(text, MAX_LENGTH - self.length);
            self.append(part);
            self.is_cut = part.len() < text.len();
        }
        // Failing stops the formatting of a large value early.
        if self.is_cut { Err(fmt::Error) } else { Ok(()) }
    }
}

impl Arg for Formatted {
    type As<'a> = &'a str;

    #[inline]
    fn as_arg(&self) -> &str {
        // SAFETY: only whole characters are appended or removed.
        unsafe { core::str::from_utf8_unchecked(&self.bytes[..self.length]) }
    }
}
