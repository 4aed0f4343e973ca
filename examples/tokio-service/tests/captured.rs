//! The probes as tests see them, with no root.

#![cfg(target_os = "linux")]

use std::net::{Ipv4Addr, SocketAddr};
use std::time::SystemTime;

use tokio::net::TcpListener;
use tokio_service::{Store, ask, serve};
use usdt_trace::{Capture, Event, Value};

#[tokio::test]
async fn a_request_reports_its_start_and_its_end() {
    let (store, capture) = (Store::default(), Capture::start());
    store.answer("PUT colour teal").await;
    store.answer("GET colour").await;
    let events = capture.finish();

    assert_eq!(events[0], r#"kv:request-start id=1 method=Put key="colour""#);
    assert_eq!(events[1], r#"kv:stored usage={"keys":1,"bytes":4}"#);
    assert_eq!(events[2]["found"], None::<usize>);
    assert_eq!(events[3], ("kv:request-start", [2.into(), "Get".into(), "colour".into()]));
    assert_eq!(events[4]["found"], Some(4));
    assert_eq!(events.len(), 5);
}

#[tokio::test]
async fn a_long_line_is_refused_in_few_words() {
    let capture = Capture::start();
    Store::default().answer(&"QUIT".repeat(100)).await;
    let reason = format!("\"{}...", "QUIT".repeat(19));
    assert_eq!(capture.finish(), [("kv:refused", [(*b"QUIT").into(), reason.into()])]);
}

/// The workers were started before the capture, so it has to be of the whole process. Under
/// `cargo test` that includes the tests above, so this one picks out its own events.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn clients_are_seen_in_every_worker() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let (server, begun) = (listener.local_addr().unwrap(), SystemTime::now());
    let capture = Capture::process();
    tokio::spawn(serve(listener));
    let client = || tokio::spawn(async move { ask(server, &["GET shared".to_owned()]).await });
    for answers in [client(), client(), client()] {
        assert_eq!(answers.await.unwrap().unwrap(), ["NONE"]);
    }
    let events = capture.finish();

    let is_own = |event: &&Event| event.get("key").is_some_and(|key| *key == "shared");
    assert_eq!(events.iter().filter(is_own).count(), 3);
    let accepted = Vec::from_iter(events.iter().filter(|event| event.name() == "accepted"));
    assert_eq!(accepted.len(), 3);
    for event in accepted {
        assert!(
            matches!(event["peer"], Value::Socket(SocketAddr::V4(peer)) if peer.ip().is_loopback())
        );
        assert!(
            matches!(event["at"], Value::Time(at) if (begun..=SystemTime::now()).contains(&at))
        );
    }
}
