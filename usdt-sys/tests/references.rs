//! Which references warn. A warning that is expected and does not come is an error too.

#![deny(warnings)]
#![forbid(unused_imports)]

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ptr::{self, NonNull};

use usdt_sys::{Arg, probe, probe_lazy, provider};

struct Opaque;

struct Id(u64);

impl Arg for Id {
    type As<'a> = u64;

    fn as_arg(&self) -> u64 {
        self.0
    }
}

macro_rules! each_warns {
    ($($argument:expr),* $(,)?) => {$(
        #[expect(deprecated)]
        let () = probe!(references, doubtful, $argument);
        #[expect(deprecated)]
        let _ = probe_lazy!(references, doubtful, $argument);
    )*};
}

#[test]
fn a_reference_that_hides_a_value_warns() {
    let mut map = BTreeMap::from([(1_u32, Some(2_u8))]);
    for (key, value) in &map {
        each_warns!(key, value, &key, Some(key), &Some(key));
    }
    each_warns!(map.get(&1), map.get_mut(&1), &mut 1.5_f32, &Id(1), &IpAddr::from([0; 4]));
    each_warns!(&ptr::null::<u8>());
    assert_eq!(map.len(), 1);
}

#[test]
fn so_does_one_to_an_array_of_bytes_even_if_that_is_inferred_later() {
    let mut buffer = [0; 4];
    #[expect(unused_must_use)]
    let () = probe!(references, bytes, 1, &buffer);
    #[expect(unused_must_use)]
    let _ = probe_lazy!(references, bytes, 1, b"GET");
    #[expect(unused_must_use)]
    let () = probe!(references, bytes, 1, &Some(buffer));
    buffer.copy_from_slice(b"read");
    assert_eq!(&buffer, b"read");
}

#[test]
fn both_remedies_and_all_other_references_are_silent() {
    provider! { mod silent { fn declared(id: &mut u64, retry: Option<&u32>, bytes: &[u8; 3]); } }

    let (id, retry, text) = (&Id(1), Some(&2_u32), String::from("text"));
    probe!(references, value, *id, retry.copied(), *b"GET");
    probe!(references, address, ptr::from_ref(id), retry.map(NonNull::from));
    probe!(references, others, &Opaque, Some(&Opaque), &[1_u32, 2], &&text, &Some(&text));
    silent::declared(&mut 1, retry, b"GET");

    let inferred = [200, 100];
    probe!(references, inferred, &inferred, &&inferred, &Some(inferred), &[0.5], b"GET".as_ptr());
    assert_eq!(inferred[0] + inferred[1], 300);
}
