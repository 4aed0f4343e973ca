//! Probes in unit tests.

use std::sync::Barrier;

use usdt_sys::{probe, probe_lazy};
use usdt_trace::{capture, try_capture};

#[test]
fn every_kind_of_value_arrives() {
    assert_eq!(capture(crate::tracee::kinds), crate::spawn::KINDS);
}

#[test]
fn values_compare_with_rust_values() {
    let (fired, events) =
        try_capture(|| probe_lazy!(shop, sale, item = "tea", price = 2.5, count = 3_u8)).unwrap();
    assert!(fired);
    assert_eq!(events, [("shop:sale", ["tea".into(), 2.5.into(), 3.into()])]);
    assert!(events[0]["item"] == "tea" && events[0][2] == 3 && events[0][2] != 4);
}

#[test]
fn captures_side_by_side_see_only_their_own() {
    const CAPTURES: usize = 8;
    let together = &Barrier::new(CAPTURES + 1);
    let fire = |owner: usize| {
        together.wait();
        (0..50).for_each(|_| probe!(shared, site, owner));
        together.wait();
    };
    std::thread::scope(|scope| {
        for owner in 0..CAPTURES {
            scope.spawn(move || {
                let events = capture(|| fire(owner));
                assert!(events.len() == 50 && events.iter().all(|event| event["owner"] == owner));
            });
        }
        fire(CAPTURES);
    });
}

#[test]
fn captures_that_come_and_go_disturb_nobody() {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for round in 0..20 {
                    probe!(shared, between);
                    assert_eq!(
                        capture(|| probe_lazy!(shared, round, round)),
                        [("shared:round", [round.into()])]
                    );
                }
            });
        }
    });
}

#[test]
fn threads_started_inside_count_and_so_do_inner_captures() {
    let outer = capture(|| {
        probe!(nest, first);
        let inner = capture(|| std::thread::spawn(|| probe!(nest, second)).join());
        assert_eq!(inner, ["nest:second"]);
        probe!(nest, third);
    });
    assert_eq!(outer, ["nest:first", "nest:second", "nest:third"]);
}

#[test]
fn a_panic_ends_its_capture() {
    assert!(std::panic::catch_unwind(|| capture(|| panic!("as intended"))).is_err());
    probe!(nest, unseen);
    assert_eq!(capture(|| probe!(nest, seen)), ["nest:seen"]);
}
