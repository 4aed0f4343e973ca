//@ library: rlib
use usdt_sys::{enabled, probe, probe_lazy};

#[inline(never)]
pub fn outlined(value: u32) {
    probe_lazy!(crates, shared, value);
}

#[inline]
pub fn inlined(value: u32) {
    probe_lazy!(crates, shared, value);
}

pub fn generic(value: impl Into<u32>) {
    probe_lazy!(crates, shared, value.into());
}

#[inline(never)]
pub fn fire_only_there() {
    probe!(crates, only_there);
}

#[inline(never)]
pub fn is_only_here_traced() -> bool {
    enabled!(crates, only_here)
}

pub fn never_fires() {
    if false {
        probe_lazy!(crates, removed);
    }
}
