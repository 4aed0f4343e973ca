//! A question about hits: which of them count, and how to sum them up.
//!
//! It is parsed once, and [planned](Question::plan) for each site against that site's names and types.
//! An `Answer` follows the plans under our own tracer, and `usdt script` writes them out for bpftrace.
//!
//! This is for the `usdt` command, and no promise to anyone else.

mod arguments;
mod comparing;
mod condition;
mod histogram;
mod plan;
mod source;
mod survey;
mod syntax;

use std::sync::{Mutex, PoisonError};

pub use arguments::{Argument, Declared, StringHint, Type, Typing};
pub(crate) use comparing::in_slot;
pub use condition::{Comparison, Condition};
pub use histogram::{Bucket, Histogram};
pub use plan::{Asked, Plan, Roles, Summary};
pub use source::{Operand, Source};
pub use survey::Fault;
use survey::Survey;
pub use syntax::Filter;
use usdt_notes::Site;

#[derive(Debug)]
pub struct Question {
    pub asked: Asked,
    pub typing: Typing,
    /// What the sites so far have made of it.
    survey: Mutex<Survey>,
}

impl Question {
    pub fn new(asked: Asked, typing: Typing) -> Self {
        Self { asked, typing, survey: Mutex::default() }
    }

    fn survey<T>(&self, work: impl FnOnce(&mut Survey) -> T) -> T {
        work(&mut self.survey.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// What to do at a hit of `site`, or `None` if it has no part in the question.
    pub fn plan(&self, site: &Site<'_>) -> Option<Plan> {
        self.survey(|survey| {
            let roles = survey.meet(&self.asked, site)?;
            let (arguments, fit) = self.typing.arguments(site);
            survey.doubts.extend(fit.doubt);
            survey.used_hints.extend(fit.used_hints);
            let (plan, misfits) = self.asked.plan(roles, arguments);
            survey.record(&self.asked, site, plan, misfits)
        })
    }

    /// Why the sites so far cannot answer it, if they cannot.
    pub fn fault(&self) -> Option<Fault> {
        self.survey(|survey| survey.fault(&self.asked))
    }

    /// A warning for each pattern, hint and provider that has matched nothing so far. If a fault
    /// `is_reported`, the pattern that it names is left out.
    pub fn unused(&self, is_reported: bool) -> Vec<String> {
        self.survey(|survey| survey.unused(&self.asked, &self.typing, is_reported))
    }

    /// What has been left out or doubted since the last call, while other sites do answer.
    pub fn take_warnings(&self) -> Vec<String> {
        self.survey(|survey| survey.take_warnings(&self.asked))
    }
}
