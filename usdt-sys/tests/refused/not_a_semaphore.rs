//~ expected `*const Semaphore`
fn main() {
    static COUNT: u16 = 0;
    usdt_sys::probe!(semaphore = COUNT, a, b);
}
