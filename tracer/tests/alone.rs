//! What only a process with no other capture can show, here with a probe in its allocator.

use std::alloc::{GlobalAlloc, Layout, System};

use usdt_sys::{enabled, probe};

struct Probed;

// SAFETY: it leaves all to the system's allocator.
unsafe impl GlobalAlloc for Probed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        probe!(heap, alloc, size = layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: likewise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Probed = Probed;

#[test]
fn only_the_closure_is_seen_and_the_semaphore_falls_after_it() {
    let events = usdt_trace::capture(|| {
        assert!(enabled!(heap, alloc));
        drop(std::hint::black_box(Box::new([0_u8; 123])));
    });
    assert_eq!(events, ["heap:alloc size=123"]);
    assert!(!enabled!(heap, alloc));
}
