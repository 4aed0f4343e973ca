// Sites and tests of one probe in two crates, some of them inlined across the boundary.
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
    println!("here={} there={}", enabled!(crates, only_there), service::is_only_here_traced());
}
