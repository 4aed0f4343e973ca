//@ library: rlib
use std::net::Ipv4Addr;

pub struct Id(pub u64);

impl usdt_sys::Arg for Id {
    type As<'a> = u64;

    fn as_arg(&self) -> u64 {
        self.0
    }
}

usdt_sys::provider! {
    #[name = "my-db"]
    pub mod db {
        /// A query has begun.
        #[name = "query-start"]
        /// Its docs may go on.
        fn start(id: &Id, peer: Ipv4Addr, retry: Option<&mut u32>, table: &[u16; 2]);

        fn idle();

        #[cfg(any())]
        fn idle(unknown: Unknown);
    }
}

#[inline(never)]
pub fn start(id: u64) -> bool {
    db::start(&Id(id), Ipv4Addr::LOCALHOST, None, &std::hint::black_box([5, 6]));
    db::start::enabled()
}
