//! A key-value service whose requests are lines: `PUT key value` and `GET key`.

pub mod probes;

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Instant, SystemTime};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tracing::{Instrument, debug, debug_span, warn};
use usdt_sys::{Formatted, Json};

use probes::{Method, RequestId, Usage, kv};

/// The keys and their values.
#[derive(Debug, Default)]
pub struct Store {
    values: Mutex<HashMap<String, String>>,
    requests: AtomicU64,
}

impl Store {
    /// Gives the line that answers `line`.
    pub async fn answer(&self, line: &str) -> String {
        let (method, key, value) = match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
            ["GET", key] => (Method::Get, key, None),
            ["PUT", key, value] => (Method::Put, key, Some(value)),
            _ => {
                let head = std::array::from_fn(|at| line.as_bytes().get(at).copied().unwrap_or(0));
                kv::refused(head, Formatted(&format_args!("{line:?} is neither GET nor PUT")));
                return "ERROR".to_owned();
            }
        };
        let id = RequestId(self.requests.fetch_add(1, Ordering::Relaxed) + 1);
        kv::start(id, method, key);
        // Reading the clock costs more than a probe, so that waits for a tracer too.
        let started = kv::done::enabled().then(Instant::now);
        // The task may go on in another thread, so a tracer pairs the two probes by `id`.
        tokio::task::yield_now().await;
        let found = self.exchange(key, value);
        debug!(key, ?found, "answered");
        if let Some(started) = started {
            kv::done(id, found.as_ref().map(String::len), started.elapsed());
        }
        found.unwrap_or_else(|| "NONE".to_owned())
    }

    /// Gives the key's value, and stores a new one if there is one.
    fn exchange(&self, key: &str, value: Option<&str>) -> Option<String> {
        let mut values = self.values.lock().expect("nothing panics under this lock");
        let Some(value) = value else { return values.get(key).cloned() };
        let previous = values.insert(key.to_owned(), value.to_owned());
        if kv::stored::enabled() {
            let bytes = values.values().map(String::len).sum();
            kv::stored(Json(&Usage { keys: values.len(), bytes }));
        }
        previous
    }
}

/// Serves each client in a task of its own, until accepting fails.
pub async fn serve(listener: TcpListener) -> io::Result<()> {
    let store = Arc::new(Store::default());
    loop {
        let (stream, peer) = listener.accept().await?;
        if kv::accepted::enabled() {
            kv::accepted(peer, SystemTime::now());
        }
        let store = store.clone();
        let client = async move {
            if let Err(error) = converse(stream, &store).await {
                warn!(%peer, %error, "lost a client");
            }
        };
        tokio::spawn(client.instrument(debug_span!("client", %peer)));
    }
}

async fn converse(mut stream: TcpStream, store: &Store) -> io::Result<()> {
    let (reader, mut writer) = stream.split();
    let mut lines = BufReader::new(reader).lines();
    while let Some(line) = lines.next_line().await? {
        let answer = store.answer(&line).await + "\n";
        writer.write_all(answer.as_bytes()).await?;
    }
    Ok(())
}

/// Sends `requests` as one client, and gives the answers.
pub async fn ask(server: SocketAddr, requests: &[String]) -> io::Result<Vec<String>> {
    let (mut stream, mut answers) = (TcpStream::connect(server).await?, Vec::new());
    let (reader, mut writer) = stream.split();
    let mut lines = BufReader::new(reader).lines();
    for request in requests {
        writer.write_all(format!("{request}\n").as_bytes()).await?;
        answers.push(lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?);
    }
    Ok(answers)
}
