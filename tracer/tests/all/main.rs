//! These need nothing but this one program, so that they can also run in a guest of another
//! architecture. It is its own tracee, too.

mod attach;
mod capture;
mod spawn;
mod tracee;
