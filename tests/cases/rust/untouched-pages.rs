// A tracer cannot fault a page in, so every form of probe does that for its text. Each text has
// pages of its own, too far from anything else for the kernel to map them along with a neighbour.
//@ expect: pages:lazy b"abcd" 4
//@ expect: pages:c_string "abcd"
//@ expect: pages:eager 1 b"abcd" 4 "abcd"
//@ expect: pages:own_type b"abcd" 4
//@ expect: pages:optional b"abcd" 4 0 0
//@ expect: pages:shared b"abcd" 4
//@ expect: pages:beside_formatted b"abcd" 4 "::1"
//@ expect: pages:declared b"abcd" 4
use std::ffi::CStr;
use std::hint::black_box;
use std::net::Ipv6Addr;

use usdt_sys::{Arg, probe, probe_lazy, provider, semaphore};

const GAP: usize = 1 << 16;
const TEXTS: usize = 9;

#[repr(align(65536))]
struct Pages([u8; 4 * GAP * (TEXTS + 1)]);

/// Each text straddles two pages.
const fn start(text: usize) -> usize {
    4 * GAP * (text + 1) - 2
}

static PAGES: Pages = {
    let (mut bytes, mut at) = ([0; 4 * GAP * (TEXTS + 1)], 0);
    while at < 4 * TEXTS {
        bytes[start(at / 4) + at % 4] = b"abcd"[at % 4];
        at += 1;
    }
    Pages(bytes)
};

fn bytes(text: usize) -> &'static [u8] {
    &PAGES.0[start(text)..][..4]
}

fn c_string(text: usize) -> &'static CStr {
    // SAFETY: four letters and a NUL are there. Checking that would touch them.
    unsafe { &*(&raw const PAGES.0[start(text)..][..5] as *const CStr) }
}

struct Own;

impl Arg for Own {
    type As<'a> = &'a [u8];

    fn as_arg(&self) -> &[u8] {
        bytes(4)
    }
}

semaphore! { static SHARED = shared; }
provider! { mod pages { fn declared(text: &[u8]); } }

fn main() {
    probe_lazy!(pages, lazy, bytes(0));
    probe_lazy!(pages, c_string, c_string(1));
    probe!(pages, eager, black_box(1_u8), bytes(2), c_string(3));
    probe!(pages, own_type, Own);
    probe!(pages, optional, Some(bytes(5)), black_box(None::<&str>));
    probe!(semaphore = SHARED, pages, shared, bytes(6));
    probe!(pages, beside_formatted, bytes(7), Ipv6Addr::LOCALHOST);
    pages::declared(bytes(8));
}
