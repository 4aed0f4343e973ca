// A provider's struct takes the same slots on every target and in both languages, with its fields in
// the same places, though its own size differs.
//@ provider: probes.d
//@ sizes: demo:padding 8 8 word -4
//@ sizes: demo:words 8 8 8 8 -4
//@ sizes: demo:nesting 8 8 4 -4
//@ expect: 2x demo:padding tagged_value={u32 1, u64 0x200000003} framed_value=&{u32 4, u64 0x500000006, u32 7} last=-8
//@ expect: demo:words 0x1000 9 {i64 -10} 11 -18
//@ expect: demo:nesting both={i16 -12 13, i64 -14} shade={u8 15 16 17} last=-19
//@ expect: demo:words where={u64 0x1000 9} within={i64 -10 11} last=-18
//@ expect: demo:nesting * {i64 -14} {u8 15 16 17 0} -19
use std::hint::black_box;

include!(concat!(env!("OUT_DIR"), "/probes.rs"));
use types::*;

extern "C" {
    fn padding_from_c(tagged_value: tagged, framed_value: framed, last: i32);
    fn words_from_c(place: span, within: range, both: nested, shade: colour, last: i32);
}

fn main() {
    let tagged = black_box(tagged { tag: 1, value: 0x2_0000_0003 });
    let framed = black_box(framed { before: 4, value: 0x5_0000_0006, after: 7 });
    demo::padding(tagged, framed, black_box(-8));
    // SAFETY: the types on both sides come from the same provider.
    unsafe { padding_from_c(tagged, framed, -8) };

    let span = black_box(span { start: 0x1000 as *const _, length: 9 });
    let range = black_box(range { ends: [-10, 11] });
    let nested = black_box(nested { class: limits { low: -12, high: 13 }, r#type: -14 });
    let colour = black_box(colour { red: 15, green: 16, blue: 17 });
    demo::words(span, range, black_box(-18));
    demo::nesting(nested, colour, black_box(-19));
    // SAFETY: as above.
    unsafe { words_from_c(span, range, nested, colour, -18) };
}
