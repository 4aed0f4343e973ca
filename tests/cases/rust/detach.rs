// The tracer leaves at the first event, and the program outlives it to see its semaphores fall.
//@ untraced: was traced: false
//@ traced: was traced: true
//@ bpftrace: detach:shared { printf("shared\n"); }
//@ bpftrace: detach:own { printf("own\n"); exit(); }
//@ output: shared
//@ output: own
//@ timeout: 60
use usdt_sys::{enabled, probe_lazy, semaphore};

semaphore!(static SHARED = shared;);

fn main() {
    let was_traced = probe_lazy!(semaphore = SHARED, detach, shared) && probe_lazy!(detach, own);
    while enabled!(detach, own) || enabled!(semaphore = SHARED) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    println!("was traced: {was_traced}");
}
