//! The example in `docs/testing.md`.

pub async fn sell(item: &str) {
    usdt_sys::probe!(shop, sale, item);
}

#[tokio::test]
async fn a_sale_is_reported() {
    let capture = usdt_trace::Capture::start();
    sell("tea").await;
    assert_eq!(capture.finish(), [("shop:sale", ["tea".into()])]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_reports_its_sale() {
    let capture = usdt_trace::Capture::process();
    tokio::spawn(sell("jam")).await.unwrap();
    let events = capture.finish();
    assert!(events.iter().any(|event| *event == ("shop:sale", ["jam".into()])));
}
