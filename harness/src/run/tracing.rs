//! Serves many requests with few runs of a tracer, since starting one costs more than all else.

use std::sync::Arc;
use std::time::Duration;

use super::session::Session;
use crate::matrix::TracerFamily;
use crate::tools::Station;
use crate::tracer::{Request, Trace};
use crate::{Failure, Stage};

/// Beyond this, attaching slows down, and newer tracers run out of room for argument specs.
const SITES_PER_RUN: usize = 200;

pub(super) struct Order<'a> {
    pub station: &'a Arc<Station>,
    pub request: Request<'a>,
    pub sites: usize,
    /// Whether it is expected to make the tracer fail.
    pub is_doomed: bool,
}

/// With its share of the time that its runs took.
pub(super) type Served = (Result<Trace, Failure>, Duration);

impl Order<'_> {
    /// One bad probe stops a watcher, whereas the other tracers go on to the next program.
    fn can_share(&self) -> bool {
        let is_watcher =
            matches!(self.station.driver.family(), TracerFamily::Bpftrace | TracerFamily::Libbpf);
        !(self.is_doomed && is_watcher) && self.request.clauses.is_empty()
    }
}

/// A result for each order. Those for byte-identical programs are traced once.
pub(super) fn serve(session: &Session<'_>, orders: &[Order<'_>]) -> Vec<Served> {
    let first_like = |order: &Order<'_>| {
        orders.iter().position(|other| {
            Arc::ptr_eq(other.station, order.station) && other.request.is_same_as(&order.request)
        })
    };
    let firsts: Vec<_> = orders.iter().filter_map(first_like).collect();
    let (mut results, mut times) = (vec![None; orders.len()], vec![Duration::ZERO; orders.len()]);
    let mut pending = batches(orders, (0..orders.len()).filter(|&index| firsts[index] == index));
    while let Some(batch) = pending.pop() {
        let mut time = Duration::ZERO;
        let ran =
            run(session, &batch.iter().map(|&index| &orders[index]).collect::<Vec<_>>(), &mut time);
        batch.iter().for_each(|&index| times[index] += time / batch.len() as u32);
        match ran {
            Ok(traces) => {
                batch.iter().zip(traces).for_each(|(&index, trace)| results[index] = Some(trace))
            }
            // Halve the batch until the culprit is alone.
            Err(failure) if batch.len() > 1 && failure.stage != Stage::Setup => {
                pending.extend(batch.chunks(batch.len().div_ceil(2)).map(<[_]>::to_vec));
            }
            Err(failure) => {
                batch.iter().for_each(|&index| results[index] = Some(Err(failure.clone())))
            }
        }
    }
    let result = |&first: &usize| results[first].clone().expect("every batch has been served");
    firsts.iter().map(result).zip(times).collect()
}

fn batches(orders: &[Order<'_>], indices: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for index in indices {
        let order = &orders[index];
        let has_room = |batch: &&mut Vec<usize>| {
            let first = &orders[batch[0]];
            let sites: usize = batch.iter().map(|&member| orders[member].sites).sum();
            order.can_share()
                && first.can_share()
                && Arc::ptr_eq(first.station, order.station)
                && sites + order.sites <= SITES_PER_RUN
        };
        match batches.iter_mut().find(has_room) {
            Some(batch) => batch.push(index),
            None => batches.push(vec![index]),
        }
    }
    batches
}

fn run(
    session: &Session<'_>,
    batch: &[&Order<'_>],
    time: &mut Duration,
) -> Result<Vec<Result<Trace, Failure>>, Failure> {
    let requests: Vec<_> = batch.iter().map(|order| &order.request).collect();
    let (Station { machine, driver, .. }, mut job) = (&**batch[0].station, session.new_job()?);
    driver.prepare(&mut job, &requests, session.tools.plan.timeouts.tracer)?;
    *time = session.run_job(machine, &job)?;
    driver.collect(&job, &requests)
}
