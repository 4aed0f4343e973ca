//! The reader borrows from the file.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use usdt_notes::{Architecture, Operand, ProbeFile};

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: it leaves all to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: likewise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_to_read(notes: usize) -> usize {
    let bytes =
        Architecture::X86_64
            .probed_program(&vec![("db", "query", "-4@%edi 8@8+g(%rip) 1@$5"); notes]);
    let before = ALLOCATIONS.get();
    let file = ProbeFile::parse(&bytes).unwrap();
    let arguments = file.sites().flat_map(|site| site.unwrap().slots());
    assert_eq!(arguments.filter(|one| !matches!(one.operand, Operand::Text(_))).count(), 3 * notes);
    ALLOCATIONS.get() - before
}

#[test]
fn no_note_costs_an_allocation() {
    let for_one = allocations_to_read(1);
    assert!(for_one > 0, "the count does not work");
    assert_eq!(allocations_to_read(5000), for_one);
}
