//! Spreads a plan's units over threads, and hands out their outcomes in plan order.

mod cores;
mod tracing;
mod unit;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};

use usdt_notes::Arch;

use crate::error::{At, Error, Result};
use crate::machine::{Job, Machine};
use crate::memo::Memo;
use crate::process::{is_interrupted, lock};
use crate::toolchain::Support;
use crate::tools::Kit;
use crate::tracer::Bpftrace;
use crate::{Cache, Cell, Failure, Outcome, Plan, Tools};
use cores::Cores;

/// Runs the cells of a plan.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    /// The cells.
    pub plan: &'a Plan,
    /// Where `usdt setup` put its downloads.
    pub cache: &'a Cache,
    /// How many compilers and guests may work at once.
    pub jobs: NonZero<usize>,
}

/// News of a run.
#[derive(Debug)]
pub enum Progress {
    /// This many more cells have been built, or will not be.
    Built(usize),
    /// This many more cells have their verdicts.
    Judged(usize),
    /// The outcome of the cell at this index. These come in plan order.
    Outcome(usize, Box<Outcome>),
}

/// What the threads of a run share.
struct Session<'a> {
    tools: Tools<'a>,
    tracers: Memo<(String, Arch), Result<Arc<Bpftrace>, Failure>>,
    cores: Cores,
    support: Support,
    scratch: PathBuf,
}

impl Runner<'_> {
    /// Runs the cells at `indices`. The scratch folder stays behind only if one of them fails.
    pub fn run(
        &self,
        indices: impl IntoIterator<Item = usize>,
        mut report: impl FnMut(Progress),
    ) -> Result<()> {
        let mut order: Vec<usize> = indices.into_iter().collect();
        order.sort_unstable();
        order.dedup();
        let temp = std::path::absolute(std::env::temp_dir()).unwrap_or("/tmp".into());
        let mut scratch =
            tempfile::Builder::new().prefix("usdt-test-").tempdir_in(&temp).at(temp)?;
        let session = Session {
            tools: Tools::new(self.plan, self.cache),
            tracers: Memo::default(),
            cores: Cores::new(self.jobs.get()),
            support: Support::write(scratch.path().join("support"))?,
            scratch: scratch.path().to_owned(),
        };
        let units = self.plan.units(order.iter().copied());
        // More threads than cores, because tracing on the host is mostly waiting.
        let threads = units.len().min(self.jobs.get().saturating_mul(2));
        let queue = Mutex::new(units.iter());
        let (sender, receiver) = mpsc::channel();
        std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, threads) {
                let (session, next_unit) =
                    (&session, || lock(&queue).next().filter(|_| !is_interrupted()));
                scope.spawn(move || {
                    while let Some(unit) = next_unit() {
                        unit::run(session, unit, &|progress| drop(sender.send(progress)));
                    }
                });
            }
            let (mut early, mut order) = (BTreeMap::new(), order.iter().peekable());
            // After a signal, cells fail only because their children were killed.
            for progress in receiver.into_iter().take_while(|_| !is_interrupted()) {
                match progress {
                    Progress::Outcome(index, outcome) => drop(early.insert(index, outcome)),
                    count => report(count),
                }
                while let Some((index, outcome)) =
                    order.peek().and_then(|index| early.remove_entry(*index))
                {
                    order.next();
                    if outcome.folder.is_some() {
                        scratch.disable_cleanup(true);
                    }
                    report(Progress::Outcome(index, outcome));
                }
            }
        });
        if is_interrupted() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

impl Session<'_> {
    fn new_job(&self) -> Result<Job> {
        Job::new(&self.scratch)
    }

    fn run_job(&self, machine: &Machine, job: &Job) -> Result<()> {
        let _core = machine.is_busy_work().then(|| self.cores.take());
        machine.run(job, &self.scratch)
    }

    fn tracer(&self, cell: &Cell, kit: &Kit) -> Result<Arc<Bpftrace>, Failure> {
        let greet = || {
            let run = |job: &Job| self.run_job(&kit.machine, job);
            Bpftrace::greet(kit.tracer.clone(), cell.arch, self.new_job()?, run).map(Arc::new)
        };
        (*self.tracers.get((cell.tracer.name.clone(), cell.arch), greet)).clone()
    }
}
