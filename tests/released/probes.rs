//! usdt-sys.

use std::time::Duration;

use usdt_sys::{Arg, ByValue, Primitive, Semaphore, enabled, probe, probe_lazy, semaphore, site};

semaphore! {
    static SHARED = released;
}

struct Id(u16);

impl Arg for Id {
    type As<'a> = u16;

    fn as_arg(&self) -> u16 {
        self.0
    }
}

fn generic<T: Arg + Primitive>(value: T) {
    probe!(sys, generic, value);
}

#[test]
fn each_macro_fires_as_it_did() {
    let _: *const Semaphore = &raw const SHARED;
    let events = usdt_trace::capture(|| {
        let (id, path) = (Id(7), String::from("/"));
        probe!(sys, eager, id, status = -1, const { 2_u8 }, ByValue([1_u8, 2]));
        assert!(probe_lazy!(sys, lazy, path, %1.5, debug = ?Some(1), Duration::from_secs(2)));
        assert!(enabled!(sys, lazy) && enabled!(semaphore = SHARED));
        probe!(semaphore = SHARED, sys, shared);
        generic('x');
        // SAFETY: the site is a nop.
        unsafe { std::arch::asm!(site!(sys, own)) };
    });
    let expected = [
        r#"sys:eager id=7 status=-1 2 b"\x01\x02""#,
        r#"sys:lazy path="/" "1.5" debug="Some(1)" 2s"#,
        "sys:shared",
        "sys:generic value='x'",
        "sys:own",
    ];
    assert_eq!(events, expected);
}
