//@ library: rlib
//@ flags: -Ccodegen-units=1
use usdt_sys::{probe, probe_lazy};

#[inline(never)]
pub fn dead(value: i32) {
    probe!(linked, step, value);
    probe_lazy!(linked, never, value);
}

#[inline(never)]
pub fn live(value: i32) {
    probe!(linked, step, value);
}

#[inline(never)]
pub fn left() {
    probe!(linked, left);
}

#[inline(never)]
pub fn right() {
    probe!(linked, right);
}
