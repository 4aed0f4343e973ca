//! With `--serve`, this listens on the loopback interface until it is stopped. Otherwise it answers
//! three requests of its own, so that there is something to trace:
//!
//! ```text
//! cargo build -p tokio-service
//! usdt trace -e 'kv:*' -e tracing:event_debug -- target/debug/tokio-service
//! usdt trace --latency request-start request-done --key id --by method -- target/debug/tokio-service --serve
//! ```

use std::net::Ipv4Addr;

use tokio::net::TcpListener;
use tokio_service::{Store, serve};
use tracing_subscriber::{filter::LevelFilter, fmt, prelude::*};

#[tokio::main]
async fn main() -> std::io::Result<()> {
    // The log has only `info!` and above, and a tracer can still see `debug!`.
    tracing_subscriber::registry().with(usdt_layer::layer(fmt::layer(), LevelFilter::INFO)).init();

    if std::env::args().any(|argument| argument == "--serve") {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        tracing::info!(address = %listener.local_addr()?, "listening");
        return serve(listener).await;
    }
    let store = Store::default();
    for request in ["PUT colour teal", "GET colour", "QUIT"] {
        println!("{request}: {}", store.answer(request).await);
    }
    Ok(())
}
