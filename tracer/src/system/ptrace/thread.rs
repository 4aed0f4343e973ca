//! A thread that is stopped at a breakpoint.

use libc::user_regs_struct;

use super::memory::TraceeMemory;
use crate::system::arch::native;
use crate::system::memory::Memory;
use crate::system::probes::Thread;
use crate::system::syscalls;

const VECTOR_SET_SIZE: usize = 512;

pub(super) struct TracedThread<'a> {
    registers: &'a user_regs_struct,
    memory: TraceeMemory<'a>,
    /// These cost a system call, so they are read only when an argument needs them.
    vectors: Option<Box<[u8; VECTOR_SET_SIZE]>>,
}

impl<'a> TracedThread<'a> {
    pub fn new(registers: &'a user_regs_struct, memory: TraceeMemory<'a>) -> Self {
        Self { registers, memory, vectors: None }
    }
}

impl Memory for TracedThread<'_> {
    fn read(&mut self, address: u64, buffer: &mut [u8]) -> usize {
        self.memory.read(address, buffer)
    }
}

impl Thread for TracedThread<'_> {
    fn general(&mut self, number: u8) -> Option<u64> {
        native::general(self.registers, number)
    }

    fn vector(&mut self, number: u8) -> Option<[u8; 16]> {
        if self.vectors.is_none() {
            self.vectors =
                syscalls::register_bytes(self.memory.tid, libc::NT_PRFPREG).ok().map(Box::new);
        }
        let vectors =
            &self.vectors.as_ref().filter(|_| number < native::VECTORS)?[native::FIRST_VECTOR..];
        vectors.get(16 * usize::from(number)..)?.first_chunk().copied()
    }

    fn thread_pointer(&mut self) -> Option<u64> {
        native::thread_pointer(self.registers, self.memory.tid)
    }
}
