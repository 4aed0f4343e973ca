// `%` and `?` format only while traced, and a cut is visible and never splits a character.
//@ untraced: formatted 0 times
//@ traced: formatted 1 times
//@ expect: format:both "7 items" 7 "Some(\"a\")" 9
//@ expect: format:length * 255
//@ expect: format:length * 255
//@ expect: format:length * 254
//@ expect: format:failed "half..." 7
//@ expect: format:failed "..." 3
//@ bpftrace: format:length { printf("ends in %r\n", buf(arg0 + arg1 - 4, 5)); }
//@ output: ends in xxxx\x00
//@ output: ends in x...\x00
//@ output: ends in \xa9...\x00
use std::cell::Cell;
use std::fmt;

use usdt_sys::probe_lazy;

struct Counted(Cell<u32>);

impl fmt::Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.set(self.0.get() + 1);
        write!(f, "{} items", 7)
    }
}

#[derive(Clone, Copy)]
struct Failing;

impl fmt::Display for Failing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("half").and(Err(fmt::Error))
    }
}

struct Panicking;

impl fmt::Display for Panicking {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        std::panic::resume_unwind(Box::new("the program must go on"))
    }
}

fn main() {
    let counted = Counted(Cell::new(0));
    probe_lazy!(format, both, %counted, first = ?Some("a"));
    for text in ["x".repeat(255), "x".repeat(256), format!("x{}", "é".repeat(200))] {
        probe_lazy!(format, length, %text);
    }
    probe_lazy!(format, failed, %Failing);
    probe_lazy!(format, failed, %Panicking);
    println!("formatted {} times", counted.0.get());
}
