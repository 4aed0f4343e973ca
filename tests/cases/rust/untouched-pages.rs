// A tracer cannot fault a page in, so `probe_lazy!` does. The text straddles two pages, each too
// far from anything else for the kernel to map it along with a neighbour.
//@ expect: pages:lazy b"abcd" 4
//@ expect: pages:c_string "efg"
use std::ffi::CStr;

use usdt_sys::probe_lazy;

const GAP: usize = 1 << 16;

#[repr(align(65536))]
struct Pages([u8; 6 * GAP]);

static PAGES: Pages = {
    let mut bytes = [0; 6 * GAP];
    (bytes[2 * GAP - 2], bytes[2 * GAP - 1], bytes[2 * GAP], bytes[2 * GAP + 1]) =
        (b'a', b'b', b'c', b'd');
    (bytes[4 * GAP], bytes[4 * GAP + 1], bytes[4 * GAP + 2]) = (b'e', b'f', b'g');
    Pages(bytes)
};

static C_STRING: &CStr = match CStr::from_bytes_until_nul(PAGES.0.split_at(4 * GAP).1) {
    Ok(text) => text,
    Err(_) => panic!(),
};

fn main() {
    probe_lazy!(pages, lazy, PAGES.0[2 * GAP - 2..2 * GAP + 2]);
    probe_lazy!(pages, c_string, C_STRING);
}
