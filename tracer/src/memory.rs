//! Another process's memory.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

/// Reads fill a buffer as far as there is memory, and return how far that was.
pub(crate) trait Memory {
    fn read(&mut self, address: u64, buffer: &mut [u8]) -> usize;
}

/// Unlike other ways in, this one can write to code and needs no thread to be stopped.
#[derive(Debug)]
pub(crate) struct ProcessMemory(File);

impl ProcessMemory {
    pub fn open(tid: i32) -> io::Result<Self> {
        File::options().read(true).write(true).open(format!("/proc/{tid}/mem")).map(Self)
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all_at(bytes, address)
    }

    pub fn read_exact(&self, address: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.0.read_exact_at(buffer, address)
    }
}

impl Memory for &ProcessMemory {
    fn read(&mut self, address: u64, buffer: &mut [u8]) -> usize {
        self.0.read_at(buffer, address).unwrap_or(0)
    }
}

/// The blocks that one hit has read, since its arguments mostly lie close together.
#[derive(Default)]
pub(crate) struct Blocks(Vec<(u64, Vec<u8>)>);

/// It divides the size of a page, so a block is either all there or not at all.
const BLOCK: usize = 1024;

impl Blocks {
    pub fn read(&mut self, memory: &mut impl Memory, address: u64, buffer: &mut [u8]) -> usize {
        if buffer.len() > BLOCK {
            return memory.read(address, buffer);
        }
        let mut done = 0;
        while done < buffer.len() {
            let next = address.wrapping_add(done as u64);
            let within = next as usize % BLOCK;
            let rest = self.block(memory, next - within as u64).get(within..).unwrap_or_default();
            let count = rest.len().min(buffer.len() - done);
            if count == 0 {
                break;
            }
            buffer[done..done + count].copy_from_slice(&rest[..count]);
            done += count;
        }
        done
    }

    fn block(&mut self, memory: &mut impl Memory, start: u64) -> &[u8] {
        let index = self.0.iter().position(|(known, _)| *known == start).unwrap_or_else(|| {
            let mut bytes = vec![0; BLOCK];
            let count = memory.read(start, &mut bytes);
            bytes.truncate(count);
            self.0.push((start, bytes));
            self.0.len() - 1
        });
        &self.0[index].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Memory up to an end, in which each byte is its address, and the number of reads so far.
    struct Counting(u64, usize);

    impl Memory for Counting {
        fn read(&mut self, address: u64, buffer: &mut [u8]) -> usize {
            self.1 += 1;
            buffer.iter_mut().zip(address..self.0).map(|(byte, at)| *byte = at as u8).count()
        }
    }

    #[test]
    fn neighbours_cost_one_read_a_block_and_the_end_cuts_short() {
        let (mut memory, mut blocks, mut word) = (Counting(2048, 0), Blocks::default(), [0; 8]);
        for address in (980..1076).step_by(8) {
            assert_eq!(blocks.read(&mut memory, address, &mut word), 8);
            assert_eq!(word[7], (address + 7) as u8);
        }
        assert_eq!(memory.1, 2);
        assert_eq!(blocks.read(&mut memory, 2045, &mut word), 3);
    }
}
