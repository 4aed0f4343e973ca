//! Static tracepoints (USDT probes) that cost one `nop` and never deliver a wrong value.
//!
//! ```
//! use usdt_sys::probe;
//!
//! fn main() {
//!     for (id, path) in [(1_u64, "/"), (2, "/about")] {
//!         probe!(http, request, id, path, status = 200);
//!     }
//! }
//! ```
//!
//! ```text
//! $ sudo bpftrace -c ./server -e 'usdt:./server:http:request {
//!       printf("%lu %r %d\n", arg0, buf(arg1, arg2), arg3) }'
//! 1 / 200
//! 2 /about 200
//! ```
//!
//! | Macro | Untraced cost | Use it for |
//! |---|---|---|
//! | [`provider!`] | as `probe!` | probes that are declared once, as typed functions |
//! | [`probe!`] | evaluating the arguments, and a `nop`; with text, a compare and a branch too | values that are at hand |
//! | [`probe_lazy!`] | a compare and a branch | values that take work |
//! | [`enabled!`] | a compare and a branch | preparation that is more than an expression |
//! | [`semaphore!`] | | one switch for several probes |
//! | [`site!`] | a `nop` | a probe inside your own assembly |
//!
//! [`Arg`](trait@Arg) lists the types that a probe takes, and how each reaches the tracer.
//!
//! Probes exist on Linux, on x86-64, arm64, riscv64, s390x, 32-bit x86 and 32-bit Arm with hardware
//! floats, and with a feature on ppc64le. Elsewhere, under Miri, and with the feature `disable`, the
//! macros check their arguments and emit nothing.
//!
//! # Features
//!
//! - `std` (default) and `alloc`: their types as arguments. Turn them off for `no_std`.
//! - `derive`: `#[derive(Arg)]`, for newtypes and for enums without fields.
//! - `serde`: `Json`, for any value that is `Serialize`.
//! - `nop10`: a 10-byte nop at each x86-64 site, which Linux 7.3 traces with a call in place of
//!   a trap. Whether that is faster depends on the kernel and the machine, and it can be slower;
//!   usdt-kit's `docs/performance.md` has figures. **Older kernels, such as 6.12, deliver no events
//!   from it, and no error.**
//! - `constants-in-registers`: puts constant arguments in registers, as perf silently drops those
//!   that are in the note. Each then costs an instruction, traced or not.
//! - `ppc64le`: probes on that architecture, where they need Rust 1.95.
//! - `disable`: turns off every probe in the program.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod arg;
#[rustfmt::skip]
mod blame;
mod checks;
mod emit;
mod macros;
mod provider;
mod semaphore;
mod syntax;

#[cfg(feature = "serde")]
pub use arg::Json;
pub use arg::{Arg, ByValue, Formatted, Primitive};
pub use semaphore::Semaphore;
#[cfg(feature = "derive")]
pub use usdt_derive::Arg;

/// What the macros expand to. Not part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::arg::arguments::{Arguments, cold};
    #[cfg(target_pointer_width = "32")]
    pub use crate::arg::block::Operands;
    pub use crate::arg::by_size::Declared;
    pub use crate::arg::choice::{choose, choose_constant, choose_parameter};
    pub use crate::arg::hold::hold;
    pub use crate::arg::layout::{MISREAD_WORD, immediate, is_misread};
    pub use crate::arg::literal::{Literal, literal_type};
    pub use crate::arg::optional::Optional;
    pub use crate::arg::text::Variant;
    #[cfg(target_pointer_width = "32")]
    pub use crate::arg::widened::Widened;
    pub use crate::checks::{check_name, check_provider};
    pub use crate::emit::HAS_PROBES;
}
