// Sites and tests of one probe in two crates, some of them inlined across the boundary, built
// in each of the ways that cargo's profiles offer.
//@ variants: plain thin fat stripped abort
//@ only(!plain): O2
//@ flags(thin): -Clto=thin
//@ flags(fat): -Clto=fat -Ccodegen-units=1
//@ flags(stripped): -Cstrip=symbols
//@ flags(abort): -Cpanic=abort
//@ untraced: here=false there=false
//@ traced: here=true there=true
//@ expect: crates:shared 1
//@ expect: crates:shared 2
//@ expect: crates:shared 3
//@ expect: crates:shared 4
//@ expect: crates:only_there
//@ expect: crates:only_here
use std::hint::black_box;

use usdt_sys::{enabled, probe, probe_lazy};

fn main() {
    probe_lazy!(crates, shared, black_box(1_u32));
    service::outlined(black_box(2));
    service::inlined(black_box(3));
    service::generic(black_box(4_u8));
    service::fire_only_there();
    probe!(crates, only_here);
    // LTO removes every site of this probe, and must leave the test its semaphore.
    service::never_fires();
    assert!(!enabled!(crates, removed));
    println!("here={} there={}", enabled!(crates, only_there), service::is_only_here_traced());
}
