//! Asks tracers to decode argument specs, each from a program of its own that has a known value
//! exactly there. Those programs are ordinary cases, so one that a tracer refuses is set apart from
//! its batch like any other.

mod assembly;
mod placement;
mod program;
mod table;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Serialize;
use usdt_notes::check::{Effect, Support};
use usdt_notes::{Architecture, Operand, Slot};

use self::assembly::assembly;
use crate::base::error::{Error, Result};
use crate::base::files::write_file;
use crate::base::text::distinct;
use crate::case::Case;
use crate::matrix::Matrix;
use crate::model::{Compiler, CompilerFamily, Outcome, Stage, Verdict};
use crate::plan::{Choices, KERNEL_AXIS, Plan};
pub use table::{Format, table};

const PROFILE: &str = "conform";

/// Every tracer reads this. One that does not is broken or misdriven, and its refusals mean nothing.
const CONTROL: &str = "<control>";
/// This takes its place for a tracer that may have no parser for the architecture's operands.
const BARE_CONTROL: &str = "<no arguments>";

/// A plan whose cases are specs.
#[derive(Debug)]
pub struct Survey {
    /// The cells to run.
    pub plan: Plan,
    /// The spec that each case tries, by the selector of the case.
    specs: HashMap<String, String>,
    /// Why some specs have no case.
    untried: Vec<String>,
}

/// What one tracer has made of one spec.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The architecture.
    pub arch: String,
    /// The argument, or the name of a fault in angle brackets.
    pub spec: String,
    /// The tracer's name in the matrix.
    pub tracer: String,
    /// The kernel, if the run has named one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    /// What the tracer says its version is.
    pub tracer_version: String,
    /// `ok`, `wrong` or `refused`.
    pub verdict: &'static str,
    /// The event that should have come.
    pub expected: Option<String>,
    /// What came instead: another event, or the tracer's complaint.
    pub found: Option<String>,
}

/// Why some readings are lacking.
#[derive(Debug)]
#[non_exhaustive]
pub struct Gap {
    /// Which readings are lacking, and why.
    pub message: String,
    /// Whether a tool is not installed, as opposed to broken.
    pub is_missing_tool: bool,
}

impl Survey {
    /// Writes a case for each of `specs` into `folder`, or for each built-in one if there are none.
    /// A spec is tried on those of the chosen architectures whose syntax it has.
    pub fn of(
        matrix: &Matrix,
        specs: &[String],
        mut choices: Choices,
        folder: &Path,
    ) -> Result<Self> {
        if choices.profile.is_none() && matrix.profile(PROFILE).is_ok() {
            choices.profile = Some(PROFILE.to_owned());
        }
        let profile = matrix.chosen_profile(choices.profile.as_deref()).map_err(Error::Other)?;
        let is_c = |compiler: &&Compiler| compiler.family != CompilerFamily::Rustc;
        let compiler = profile.compilers.iter().find(is_c).map_or("gcc", |compiler| &compiler.name);
        (choices.compilers, choices.opts) =
            (vec![compiler.to_owned()], vec!["O1".parse().map_err(Error::Other)?]);
        let architectures = if choices.architectures.is_empty() {
            profile.architectures
        } else {
            choices.architectures.clone()
        };
        let (mut forms, mut untried): (Vec<(Architecture, &str)>, _) = (Vec::new(), Vec::new());
        for spec in specs.iter().map(|spec| spec.trim()) {
            let before = forms.len();
            // A bare number is a constant on arm64, and only in Intel syntax on x86-64.
            let is_own = |arch: Architecture| {
                !matches!(Slot::parse(spec, Some(arch)).operand, Operand::Text(_))
            };
            let has_owner = architectures.iter().copied().any(is_own);
            let problems: Vec<_> = architectures
                .iter()
                .filter(|&&arch| !has_owner || is_own(arch))
                .filter_map(|&arch| {
                    source(arch, spec)
                        .map(|_| forms.push((arch, spec)))
                        .err()
                        .map(|why| format!("on {arch}, {why}"))
                })
                .collect();
            if forms.len() == before {
                untried.push(format!("cannot try `{spec}`: {}", problems.join("; ")));
            }
        }
        if specs.is_empty() {
            forms.extend(
                Support::built_in().forms().iter().map(|form| (form.architecture, form.spec)),
            );
        } else if forms.is_empty() {
            return Err(Error::Other(untried.join("\n")));
        }
        write_file(&folder.join("note.h"), include_str!("note.h"))?;
        let (mut selectors, mut by_selector) = (Vec::new(), HashMap::new());
        for &arch in &architectures {
            let own = distinct(forms.iter().filter(|(of, _)| *of == arch).map(|(_, spec)| *spec));
            if own.is_empty() {
                continue;
            }
            let bare = (!assembly(arch).families_without_parser.is_empty()).then_some(BARE_CONTROL);
            for (index, spec) in [CONTROL].into_iter().chain(bare).chain(own).enumerate() {
                let (text, variant) = source(arch, spec).map_err(Error::Other)?;
                let path = folder.join(format!("{arch}-{index}.c"));
                let selector = format!("{}{variant}", path.display());
                write_file(
                    &path,
                    format!("//@ only: {arch}\n{}{text}", flags(assembly(arch).flags)),
                )?;
                by_selector.insert(selector.clone(), spec.to_owned());
                selectors.push(selector);
            }
        }
        let plan = Plan::of(matrix, Case::at(&selectors)?, choices)?;
        Ok(Self { plan, specs: by_selector, untried })
    }

    /// The readings in the `outcomes` of all cells, and what has kept any from being taken.
    pub fn readings(&self, outcomes: &[Outcome]) -> (Vec<Reading>, Vec<Gap>) {
        let untried =
            self.untried.iter().map(|why| Gap { message: why.clone(), is_missing_tool: false });
        let (mut readings, mut gaps, mut unfit) =
            (Vec::new(), Vec::from_iter(untried), HashSet::new());
        for (cell, outcome) in self.plan.cells.iter().zip(outcomes) {
            let (spec, tracer) =
                (&self.specs[&cell.case.selector], (cell.tracer_title(), &outcome.arch));
            let may_lack_parser =
                assembly(cell.arch).families_without_parser.contains(&cell.tracer.family.name());
            let (control, what_it_has) = match may_lack_parser {
                true => (BARE_CONTROL, "a probe with no arguments"),
                false => (CONTROL, "a plain register"),
            };
            let is_control = [CONTROL, BARE_CONTROL].contains(&spec.as_str());
            let problem = match Reading::of(spec, outcome) {
                _ if unfit.contains(&tracer) || is_control && spec != control => continue,
                Ok(reading) if !is_control => {
                    readings.push(reading);
                    continue;
                }
                Ok(Reading { found: None, .. }) => continue,
                Ok(Reading { found: Some(found), .. }) => {
                    format!("it fails even on {what_it_has}\n{found}")
                }
                Err(problem) => problem,
            };
            unfit.extend(is_control.then_some(tracer));
            let what = if is_control { String::new() } else { format!(" for `{spec}`") };
            let message =
                format!("{} is left out on {}{what}: {problem}", cell.tracer_title(), outcome.arch);
            gaps.push(Gap { message, is_missing_tool: outcome.verdict == Verdict::Skip });
        }
        (readings, gaps)
    }
}

impl Reading {
    fn of(spec: &str, outcome: &Outcome) -> Result<Self, String> {
        let verdict = match (&outcome.failure, outcome.verdict) {
            (_, Verdict::Skip) => return Err(outcome.reason.clone().unwrap_or_default()),
            (None, _) => Effect::Ok,
            (Some(failure), _) => match failure.stage {
                Stage::Events => Effect::Wrong,
                // A tracer that runs out of time on a slow machine has refused nothing.
                Stage::Attach | Stage::Trace if !outcome.ran_out_of_time => Effect::Refused,
                _ => {
                    return Err(format!("{}\n{}", failure.message, failure.found));
                }
            },
        };
        let failure = outcome.failure.as_ref();
        let expectation = failure
            .and_then(|failure| Some(failure.expectation.as_ref()?.text.split_once(": ")?.1));
        Ok(Self {
            arch: outcome.arch.clone(),
            spec: spec.to_owned(),
            tracer: outcome.tracer.clone(),
            kernel: outcome.setting.get(KERNEL_AXIS).cloned(),
            tracer_version: outcome.tracer_version.clone().unwrap_or_default(),
            verdict: verdict.name(),
            expected: expectation.map(str::to_owned),
            found: failure.map(|failure| match failure.found.as_str() {
                "" => failure.message.clone(),
                found => found.to_owned(),
            }),
        })
    }
}

/// The text of the case, and what to add to its path to select it.
fn source(arch: Architecture, spec: &str) -> Result<(String, String), String> {
    let Some(fault) = spec.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) else {
        return Ok((program::case(arch, spec)?, String::new()));
    };
    let (assembly, variant) = (assembly(arch), fault.replace(' ', "-"));
    let text = [assembly.macros, include_str!("faults.c")].concat();
    if let Some((_, own)) = assembly.own_faults.iter().find(|(name, _)| *name == fault) {
        return Ok((flags(own) + &text, "@control".to_owned()));
    }
    let mut declared = text
        .lines()
        .filter_map(|line| line.strip_prefix("//@ variants:"))
        .flat_map(str::split_whitespace);
    if !declared.any(|known| known == variant) {
        return Err("there is no such fault".to_owned());
    }
    Ok((text, format!("@{variant}")))
}

/// The directive for these flags of the compiler, if there are any.
fn flags(words: &str) -> String {
    if words.is_empty() { String::new() } else { format!("//@ flags: {words}\n") }
}
