//! What `#[derive(Arg)]` takes. The tests of `examples/tokio-service` see the values arrive.

#![forbid(deprecated)]
#![deny(warnings, clippy::pedantic)]

use std::marker::PhantomData;

use usdt_sys::{Arg, probe};

#[derive(Arg)]
struct Id<T>(PhantomData<T>, u64);

#[derive(Arg)]
struct Name<'a> {
    text: &'a str,
}

#[derive(Arg)]
struct Wrapper<T>(T)
where
    T: Clone;

/// It has no `Option` form, which must not stop the derive.
#[derive(Arg)]
struct Wide(u128);

#[derive(Arg)]
#[allow(non_camel_case_types, dead_code)]
enum State {
    Idle = 3,
    r#loop,
    As,
    #[deprecated]
    Old,
    #[cfg(any())]
    Absent,
}

#[derive(Arg)]
enum Never {}

#[test]
fn a_newtype_goes_as_its_field() {
    let id = Id::<String>(PhantomData, 7);
    assert_eq!((id.as_arg(), Name { text: "a" }.as_arg(), Wide(9).as_arg()), (7, "a", 9));
    assert_eq!(Some(Name { text: "b" }).as_arg(), Some("b"));
    assert_eq!(Wrapper(Wrapper(String::from("c")).0).as_arg(), "c");
    probe!(derived, all, id, Some(Wrapper(1_u8)), State::r#loop, Some(State::Idle), None::<Never>);
}
