//@ library: static
use usdt_sys::{probe, probe_lazy, semaphore};

semaphore! {
    static FROM_C = from_c;
    static FROM_RUST = from_rust;
}

#[no_mangle]
pub extern "C" fn is_from_c_traced() -> i32 {
    probe!(semaphore = FROM_RUST, shared, sets_from_rust);
    probe_lazy!(semaphore = FROM_C, shared, in_rust).into()
}
