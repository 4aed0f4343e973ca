//! `usdt script`

mod action;
mod quoting;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use usdt_notes::check::{Effect, FaultKind, Finding, Severity, Support, check};
use usdt_notes::{FileBytes, Pattern, ProbeFile, Site};

use super::check::choose_tracers;
use crate::output::{Status, complain, emit, remark};
use action::Action;

#[derive(clap::Args)]
pub struct Options {
    /// An executable or shared library
    file: PathBuf,
    /// Such as 'http:*', a provider or a name [default: every probe]
    pattern: Option<Pattern>,
    /// Write for this version alone, such as bpftrace-0.26, which reads more arguments
    #[arg(long, default_value = "bpftrace")]
    tracer: String,
    /// Print argN as a C string, for files without types; may be repeated
    #[arg(short, long, value_name = "N")]
    string: Vec<usize>,
    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<Status> {
    let all = choose_tracers(&Support::built_in(), &["bpftrace".to_owned()])?;
    let tracers = choose_tracers(&all, std::slice::from_ref(&options.tracer))?;
    let name = options.file.display().to_string();
    crate::output::refuse_to_replace(&options.file, options.output.as_deref())?;
    let bytes = FileBytes::open(&options.file).context(name.clone())?;
    let file = ProbeFile::parse(&bytes).context(name.clone())?;
    if !file.is_linked() || file.architecture().is_none() {
        bail!("{name}: a script needs an executable or shared library for x86_64 or arm64");
    }
    let path = quoting::path(&std::path::absolute(&options.file)?).context(name.clone())?;
    let (mut probes, mut status) = (BTreeMap::<_, Vec<Site<'_>>>::new(), Status::Well);
    for site in file.sites() {
        match site {
            Ok(site)
                if options.pattern.as_ref().is_none_or(|p| p.matches(site.provider, site.name)) =>
            {
                probes.entry((site.provider, site.name)).or_default().push(site);
            }
            Ok(_) => {}
            Err(error) => {
                complain(format_args!("{name}: {error}"));
                status = Status::Faulty;
            }
        }
    }
    if probes.is_empty() {
        bail!("{name}: no probe matches; `usdt list` shows those that there are");
    }
    let mut findings = BTreeMap::<_, Vec<_>>::new();
    for finding in check(&file, &tracers) {
        findings.entry((finding.provider, finding.name)).or_default().push(finding);
    }
    let (mut script, mut clauses) = ("// Written by `usdt script`.\n".to_owned(), 0);
    for (probe @ (provider, name), sites) in &probes {
        let findings = findings.get(probe).map_or(&[][..], Vec::as_slice);
        let title = format!("{}:{}", quoting::label(provider), quoting::label(name));
        for finding in findings {
            remark(format_args!("warning: {provider}:{name}: {}", finding.message));
        }
        match attach_point(&path, &sites[0], findings) {
            Ok(point) => {
                let action = Action::new(&title, sites, &tracers, &options.string);
                script += &format!("\n{point}\n{{\n{action}}}\n");
                clauses += 1;
            }
            Err(reason) => {
                remark(format_args!("warning: {provider}:{name} is left out: {reason}"));
                script += &format!("\n// {title} is left out: {reason}.\n");
            }
        }
    }
    if clauses == 0 {
        complain("bpftrace can read none of these probes; `usdt trace` can");
        return Ok(Status::Faulty);
    }
    emit(options.output.as_deref(), &script).map(|()| status)
}

/// One probe that bpftrace refuses would stop the whole script.
fn attach_point(path: &str, site: &Site<'_>, findings: &[Finding<'_>]) -> Result<String, String> {
    let is_fatal = |finding: &&Finding<'_>| {
        let is_refused = finding.tracers.iter().any(|(_, effect)| *effect == Effect::Refused);
        let can_be_skirted = matches!(finding.kind, FaultKind::ArgCount | FaultKind::ArgMismatch);
        is_refused && finding.severity == Severity::Error && !can_be_skirted
    };
    if let Some(finding) = findings.iter().find(is_fatal) {
        return Err(format!("bpftrace refuses it; see {} in `usdt check`", finding.code));
    }
    let [provider, name] = [site.provider, site.name].map(quoting::name);
    let names = provider.zip(name).ok_or("bpftrace cannot spell its name")?;
    Ok(format!("usdt:{path}:{}:{}", names.0, names.1))
}
