include!(concat!(env!("OUT_DIR"), "/probes.rs"));

#[test]
fn a_generated_probe_is_captured() {
    assert_eq!(usdt_trace::capture(|| shop::sale(3, c"tea")), [r#"shop:sale count=3 item="tea""#]);
}
