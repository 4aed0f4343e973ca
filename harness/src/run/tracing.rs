//! Serves many requests with few runs of a tracer, since starting one costs more than all else.

use std::sync::Arc;

use super::Session;
use crate::machine::Machine;
use crate::tracer::{Bpftrace, Request, Trace};
use crate::{Failure, Stage};

/// Beyond this, attaching slows down, and newer tracers run out of room for argument specs.
const SITES_PER_RUN: usize = 200;

pub(super) struct Order<'a> {
    pub machine: &'a Machine,
    pub tracer: &'a Arc<Bpftrace>,
    pub request: Request<'a>,
    pub sites: usize,
    /// Whether it is expected to make the tracer fail.
    pub is_doomed: bool,
}

impl Order<'_> {
    fn can_share(&self) -> bool {
        !self.is_doomed && self.request.clauses.is_empty()
    }
}

/// A result for each order.
pub(super) fn serve(session: &Session<'_>, orders: &[Order<'_>]) -> Vec<Result<Trace, Failure>> {
    let mut results = Vec::new();
    let mut pending = batches(orders);
    while let Some(batch) = pending.pop() {
        match run(session, &batch.iter().map(|&index| &orders[index]).collect::<Vec<_>>()) {
            Ok(traces) => results.extend(batch.into_iter().zip(traces.into_iter().map(Ok))),
            // One bad probe fails a whole script, so halve the batch until the culprit is alone.
            Err(failure) if batch.len() > 1 && failure.stage != Stage::Setup => {
                pending.extend(batch.chunks(batch.len().div_ceil(2)).map(<[_]>::to_vec));
            }
            Err(failure) => {
                results.extend(batch.into_iter().map(|index| (index, Err(failure.clone()))))
            }
        }
    }
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn batches(orders: &[Order<'_>]) -> Vec<Vec<usize>> {
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for (index, order) in orders.iter().enumerate() {
        let has_room = |batch: &&mut Vec<usize>| {
            let first = &orders[batch[0]];
            let sites: usize = batch.iter().map(|&member| orders[member].sites).sum();
            order.can_share()
                && first.can_share()
                && Arc::ptr_eq(first.tracer, order.tracer)
                && sites + order.sites <= SITES_PER_RUN
        };
        match batches.iter_mut().find(has_room) {
            Some(batch) => batch.push(index),
            None => batches.push(vec![index]),
        }
    }
    batches
}

fn run(session: &Session<'_>, batch: &[&Order<'_>]) -> Result<Vec<Trace>, Failure> {
    let requests: Vec<_> = batch.iter().map(|order| &order.request).collect();
    let mut job = session.new_job()?;
    batch[0].tracer.prepare(&mut job, &requests, session.tools.plan.timeouts.tracer)?;
    session.run_job(batch[0].machine, &job)?;
    Bpftrace::collect(&job, &requests)
}
