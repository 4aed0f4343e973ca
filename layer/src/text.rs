//! Text for a probe: a C string, which takes one of the six slots that bpftrace 0.17 reads.

use std::cell::Cell;
use std::ffi::CString;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// With its NUL, this is as much as `usdt trace` reads by default.
const MAX_LENGTH: usize = 4095;
const CUT_MARK: &str = "...";

thread_local! {
    static IS_FORMATTING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside a `Debug` or `Display` that was called for a probe.
#[inline]
pub(crate) fn is_formatting() -> bool {
    IS_FORMATTING.get()
}

#[derive(Default)]
pub(crate) struct Text {
    text: String,
    is_cut: bool,
}

impl Text {
    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Appends what fits. A NUL would end the string early, so it is written as `\0`.
    pub(crate) fn push(&mut self, text: &str) {
        for (index, part) in text.split('\0').enumerate() {
            if index > 0 {
                self.push_without_nul("\\0");
            }
            self.push_without_nul(part);
        }
    }

    fn push_without_nul(&mut self, text: &str) {
        if !self.is_cut {
            let part = longest_prefix(text, MAX_LENGTH - self.text.len());
            self.text.push_str(part);
            self.is_cut = part.len() < text.len();
        }
    }

    /// Runs the program's own code, which must not bring it down only because a tracer came.
    pub(crate) fn push_debug(&mut self, value: &dyn fmt::Debug) {
        let was_formatting = IS_FORMATTING.replace(true);
        let outcome = catch_unwind(AssertUnwindSafe(|| write!(self, "{value:?}")));
        IS_FORMATTING.set(was_formatting);
        match outcome {
            Ok(Ok(())) => {}
            Ok(Err(fmt::Error)) => self.push("<failed>"),
            Err(_) => self.push("<panicked>"),
        }
    }

    pub(crate) fn finish(mut self) -> CString {
        if self.is_cut {
            let kept = longest_prefix(&self.text, MAX_LENGTH - CUT_MARK.len()).len();
            self.text.replace_range(kept.., CUT_MARK);
        }
        CString::new(self.text).expect("`push` has replaced every NUL")
    }
}

impl From<&str> for Text {
    fn from(start: &str) -> Self {
        let mut text = Self::default();
        text.push(start);
        text
    }
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        // Failing stops the formatting of a large value early.
        if self.is_cut { Err(fmt::Error) } else { Ok(()) }
    }
}

fn longest_prefix(text: &str, limit: usize) -> &str {
    (0..=limit.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}
