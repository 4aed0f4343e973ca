// Probes in closures, threads and async functions, with control flow inside their arguments.
//@ expect: contexts:closure 1
//@ expect: contexts:thread 2
//@ expect: contexts:awaited &{i32 3} b"text" 4 4
//@ expect: contexts:inner 5
//@ expect: contexts:outer 1 5 6
use std::future::Future;
use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use usdt_sys::{probe, probe_lazy};

async fn after_a_pause(value: i32) -> i32 {
    let mut has_paused = false;
    std::future::poll_fn(|_| {
        if std::mem::replace(&mut has_paused, true) { Poll::Ready(value) } else { Poll::Pending }
    })
    .await
}

async fn serve(id: i32, text: String) -> Option<()> {
    probe_lazy!(contexts, awaited, &id, text, after_a_pause(id + 1).await);
    probe!(contexts, never, black_box(None::<u8>)?);
    Some(())
}

fn block_on<T>(future: impl Future<Output = T> + Send) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return value;
        }
    }
}

fn main() {
    [black_box(1)].into_iter().for_each(|n| probe!(contexts, closure, n));
    std::thread::spawn(|| probe_lazy!(contexts, thread, black_box(2))).join().unwrap();
    assert_eq!(block_on(serve(black_box(3), "text".to_owned())), None);
    let mut n = black_box(5);
    probe!(contexts, outer, probe_lazy!(contexts, inner, n), n, {
        n += 1;
        n
    });
}
