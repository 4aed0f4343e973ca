// Tracing one probe sets the semaphore for all that share it, and no other.
//@ unattached: gc:begin
//@ unattached: io:read
//@ untraced: gc=0 io=0
//@ traced: began
//@ traced: gc=1 io=0
//@ expect: gc:end 7
use usdt_sys::{enabled, probe, probe_lazy};

mod probes {
    usdt_sys::semaphore! {
        pub static GC = gc;
        pub static IO = io;
    }
}

use probes::GC as RENAMED;

fn main() {
    if probe_lazy!(semaphore = probes::GC, gc, begin) {
        println!("began");
    }
    probe_lazy!(semaphore = RENAMED, gc, end, std::hint::black_box(7));
    probe!(semaphore = probes::IO, io, read);
    let [gc, io] = [enabled!(semaphore = RENAMED), enabled!(semaphore = probes::IO)].map(u8::from);
    println!("gc={gc} io={io}");
}
