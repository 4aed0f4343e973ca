//! Traces USDT probes with no root and no BPF.
//!
//! In a unit test, [`capture`] runs a closure and returns the probes that it fired:
//!
//! ```
//! let events = usdt_trace::capture(|| {
//!     let (id, path) = (7_u64, "/index.html");
//!     usdt_sys::probe_lazy!(http, request, id, path);
//! });
//! assert_eq!(events, [("http:request", [7.into(), "/index.html".into()])]);
//! assert_eq!(events[0]["path"], "/index.html");
//! ```
//!
//! A [`Tracer`] follows another process, and is what `usdt trace` runs.

#[doc(hidden)]
#[allow(missing_docs, reason = "only the `usdt` command uses it")]
pub mod answer;
mod arch;
mod capture;
mod decode;
mod error;
mod event;
mod excerpt;
mod image;
mod images;
mod ledger;
mod loaded;
mod loader_list;
mod maps;
mod memory;
mod module;
mod notice;
mod options;
mod probe;
mod probes;
mod problem;
mod procfs;
mod ptrace;
#[doc(hidden)]
#[allow(missing_docs, reason = "only the `usdt` command uses it")]
pub mod question;
mod released;
mod stub;
mod syscalls;
mod tracer;
mod value;

pub use capture::{capture, try_capture};
pub use error::Error;
pub use event::{Event, Hit};
pub use loaded::{LoadedFile, descendants, loaded_files};
pub use notice::{Ending, Notice};
pub use problem::{Problem, ProblemKind};
pub use tracer::Tracer;
pub use usdt_notes::Pattern;
pub use value::Value;
