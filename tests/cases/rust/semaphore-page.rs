// lld lays .probes right behind RELRO and .data. Where the three share a file page, the kernel
// counts in the wrong mapping of it. These sizes move both boundaries around a page.
//@ variants: bare some much
//@ only: O2
//@ linker: lld
//@ flags(some): --cfg=some
//@ flags(much): --cfg=much
// Guests have 4 KiB pages, so for larger ones the layout is all that can be checked.
//@ untraced(x86_64): /^.probes at 0x\w+000$/
//@ untraced(aarch64): /^.probes at 0x\w+0000$/
//@ expect: layout:tick 1
use std::hint::black_box;
use std::sync::atomic::AtomicU8;

const SIZE: usize = if cfg!(some) {
    1360
} else if cfg!(much) {
    2720
} else {
    16
};

static RELRO: [&str; SIZE / 16] = ["relocated"; SIZE / 16];
static DATA: [AtomicU8; SIZE / 8] = [const { AtomicU8::new(1) }; SIZE / 8];

extern "C" {
    static __ehdr_start: u8;
    #[link_name = "usdt.page"]
    static PAGE: u8;
}

fn main() {
    println!(".probes at {:#x}", (&raw const PAGE).addr() - (&raw const __ehdr_start).addr());
    black_box((&RELRO, &DATA));
    usdt_sys::probe_lazy!(layout, tick, 1);
}
