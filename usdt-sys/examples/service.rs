//! A small threaded key-value service, instrumented as a real one would be.
//!
//! ```text
//! cargo build --example service
//! sudo bpftrace -c target/debug/examples/service -e '
//!     usdt:target/debug/examples/service:kv:request__done {
//!         @ns[arg1] = hist(arg2 * 1000000000 + arg3)
//!     }'
//! ```

use std::collections::HashMap;
use std::sync::{Mutex, mpsc};
use std::time::Instant;

use usdt_sys::{Arg, enabled, probe, probe_lazy};

#[derive(Debug)]
enum Request {
    Put(String, Vec<u8>),
    Get(String),
}

#[derive(Clone, Copy)]
enum Reply {
    Stored,
    Found,
    Absent,
}

/// Tracers get the number, which is cheap to filter and to count by.
impl Arg for Reply {
    type As<'a> = u8;

    fn as_arg(&self) -> u8 {
        *self as u8
    }
}

type Store = Mutex<HashMap<String, Vec<u8>>>;

fn handle(store: &Store, id: u64, request: Request) {
    // Formatting is costly, so it happens only while this probe is traced.
    probe_lazy!(kv, request__start, id, ?request);
    // So is reading the clock, and that must be done before the probe that reports it.
    let started = enabled!(kv, request__done).then(Instant::now);
    let reply = match request {
        Request::Put(key, value) => {
            // These are at hand, so the probe is a nop and needs no test.
            probe!(kv, put, key, size = value.len());
            store.lock().unwrap().insert(key, value);
            Reply::Stored
        }
        Request::Get(key) if store.lock().unwrap().contains_key(&key) => Reply::Found,
        Request::Get(_) => Reply::Absent,
    };
    if let Some(started) = started {
        probe!(kv, request__done, id, reply, took = started.elapsed());
    }
}

fn main() {
    let store = Store::default();
    let (submit, queue) = mpsc::channel();
    let (acknowledge, replies) = mpsc::channel();
    let queue = Mutex::new(queue);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let next = || queue.lock().unwrap().recv();
                while let Ok((id, request)) = next() {
                    handle(&store, id, request);
                    acknowledge.send(()).unwrap();
                }
            });
        }
        let requests = [
            Request::Put("colour".into(), b"teal".into()),
            Request::Get("colour".into()),
            Request::Get("shape".into()),
        ];
        for job in (1..).zip(requests) {
            submit.send(job).unwrap();
            replies.recv().unwrap();
        }
        drop(submit);
    });
}

// `usdt test service` checks that a tracer sees this:
//@ expect: kv:request__start 1 "Put(\"colour\", [116, 101, 97, 108])" 34
//@ expect: kv:put b"colour" 6 4
//@ expect: kv:request__done 1 0 * *
//@ expect: kv:request__start 2 "Get(\"colour\")" 13
//@ expect: kv:request__done 2 1 * *
//@ expect: kv:request__start 3 "Get(\"shape\")" 12
//@ expect: kv:request__done 3 2 * *
