// Each probe has a semaphore of its own, which is set only while that probe is traced.
//@ unattached: lazy:ignored
//@ untraced: watched=0 plain=0 ignored=0 evaluated=0
//@ traced: watched=1 plain=1 ignored=0 evaluated=1
//@ expect: lazy:watched 1
//@ expect: lazy:plain
use usdt_sys::{enabled, probe, probe_lazy};

fn main() {
    let mut evaluated = 0;
    let mut evaluate = || {
        evaluated += 1;
        evaluated
    };
    let watched = u8::from(probe_lazy!(lazy, watched, evaluate()));
    let ignored = u8::from(probe_lazy!(lazy, ignored, evaluate()));
    if enabled!(lazy, plain) {
        probe!(lazy, plain);
    }
    let plain = u8::from(enabled!(lazy, plain));
    println!("watched={watched} plain={plain} ignored={ignored} evaluated={evaluated}");
}
