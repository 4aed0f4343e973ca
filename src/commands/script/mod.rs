//! `usdt script`

mod body;
mod branches;
mod clauses;
mod fields;
mod limits;
mod lines;
mod printing;
mod quoting;
mod slots;
mod targets;
mod values;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use usdt_notes::check::Support;
use usdt_notes::{Pattern, ProbeFile};
use usdt_trace::question::{Question, Summary};

use super::check::choose_tracers;
use crate::output::{Status, complain, emit, refuse_to_replace, remark};
use crate::question::QuestionOptions;
use body::Bodies;
use clauses::Probe;
use limits::{Size, uses_libbpf};

#[derive(clap::Args)]
pub struct Options {
    /// An executable or shared library; with -p there is none
    #[arg(required_unless_present = "pid")]
    file: Option<OsString>,
    /// Such as 'http:*', a provider or a name, as with -e [default: every probe]
    #[arg(conflicts_with = "pid")]
    pattern: Option<Pattern>,
    /// Only this running process, with its libraries; may be repeated
    #[arg(short, long, value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..1 << 31))]
    pid: Vec<u32>,
    /// With -p, also the descendants that are running now
    #[arg(long, requires = "pid")]
    children: bool,
    /// Write for this version alone, such as bpftrace-0.23
    #[arg(long, default_value = "bpftrace")]
    tracer: String,
    /// Your own bpftrace code for each hit, in which an argument is $NAME or $argN
    #[arg(long, value_name = "CODE", conflicts_with_all = ["count", "by", "hist", "latency", "time"])]
    action: Option<String>,
    /// Cut text at this length [default: 56, and a C string where bpftrace does]
    #[arg(long, value_name = "BYTES", value_parser = clap::value_parser!(u16).range(1..=32_000))]
    limit: Option<u16>,
    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    question: QuestionOptions,
}

pub fn run(options: &Options) -> Result<Status> {
    let all = choose_tracers(&Support::built_in(), &["bpftrace".to_owned()])?;
    let tracers = choose_tracers(&all, std::slice::from_ref(&options.tracer))?;
    let (question, pids) = (question(options)?, processes(options)?);
    let targets = match options.file.as_deref().map(Path::new).filter(|_| pids.is_empty()) {
        Some(path) => vec![targets::named(path)?],
        None => targets::loaded(&pids)?,
    };
    for input in targets.iter().map(|target| &target.path).chain(&options.question.provider) {
        refuse_to_replace(input, options.output.as_deref())?;
    }
    let files =
        targets.iter().map(|target| ProbeFile::parse(&target.bytes).context(target.name.clone()));
    let files = files.collect::<Result<Vec<_>>>()?;
    let (mut probes, mut status) = (Vec::new(), Status::Well);
    for (target, file) in targets.iter().zip(&files) {
        let (more, is_whole) = clauses::probes(target, file, &question, &tracers)?;
        probes.extend(more);
        status = status.max(if is_whole { Status::Well } else { Status::Faulty });
    }
    let fault = question.fault();
    let unused = question.unused(fault.is_some());
    for warning in unused.iter().chain(&question.take_warnings()) {
        remark(format_args!("warning: {warning}"));
    }
    if let Some(fault) = fault {
        bail!("{}", fault.message);
    }
    let Some(script) = script(options, &question, &probes, &tracers, &pids)? else {
        complain("bpftrace can read none of these probes; `usdt trace` can");
        return Ok(Status::Faulty);
    };
    emit(options.output.as_deref(), &script).map(|()| status)
}

fn question(options: &Options) -> Result<Question> {
    let mut question = options.question.question()?;
    let asked = &mut question.asked;
    let in_place_of_file = options.file.as_ref().filter(|_| !options.pid.is_empty());
    asked.patterns.extend(in_place_of_file.map(|text| Pattern::new(&text.to_string_lossy())));
    asked.patterns.extend(options.pattern.clone());
    asked.bound = options.action.as_deref().map(quoting::free_variables).unwrap_or_default();
    Ok(question)
}

fn processes(options: &Options) -> Result<Vec<u32>> {
    if options.pid.is_empty() {
        return Ok(Vec::new());
    }
    let descendants = usdt_trace::descendants(&options.pid)?;
    if options.children {
        remark(
            "note: children that start later are not seen; for those, name the file in place of -p",
        );
    } else if !descendants.is_empty() {
        let count = descendants.len();
        remark(format_args!(
            "warning: children that are running are left out ({count}); --children takes them"
        ));
    }
    Ok(options
        .pid
        .iter()
        .copied()
        .chain(descendants.into_iter().filter(|_| options.children))
        .collect())
}

/// `None` if it would have no clause.
fn script(
    options: &Options,
    question: &Question,
    probes: &[Probe<'_>],
    tracers: &Support,
    pids: &[u32],
) -> Result<Option<String>> {
    let is_latency = matches!(question.asked.summary, Summary::Latency { .. });
    let plans = |probe: &Probe<'_>| Vec::from_iter(probe.plans.iter().flatten().cloned());
    let mut probes = Vec::from_iter(
        probes
            .iter()
            .filter(|one| !is_latency || plans(one).iter().any(|plan| plan.roles.is_in_pair())),
    );
    // bpftrace learns the type of a map where it is first written.
    probes.sort_by_key(|probe| !plans(probe).iter().any(|plan| plan.roles.is_start));
    let mut notes = Vec::new();
    let tracers = &versions_to_serve(&probes, tracers, is_latency, &mut notes)?;
    notes.extend(caveats(&probes, tracers)?);
    let starts = Vec::from_iter(
        probes.iter().flat_map(|probe| plans(probe)).filter(|plan| plan.roles.is_start),
    );
    let is_at_start = |index: usize| starts.iter().any(|plan| plan.group_by[index].is_some());
    let mut bodies = Bodies {
        asked: &question.asked,
        shows_time: options.question.time,
        shows_figures: options.question.count,
        has_short_histograms: !tracers.tracers().iter().all(|tracer| limits::is_roomy(tracer)),
        action: options.action.as_deref(),
        start_has_filter: starts.iter().any(|plan| plan.filter.is_some()),
        start_has_key: (0..question.asked.group_by.len()).map(is_at_start).collect(),
        map_owners: Default::default(),
        scratch_maps: Default::default(),
        warnings: Default::default(),
    };
    let tests = Vec::from_iter(pids.iter().map(|pid| format!("pid == {pid}"))).join(" || ");
    let predicate = if pids.is_empty() { tests } else { format!("/{tests}/\n") };
    let limit = options.limit.map(usize::from);
    let (mut text, mut size) = (String::new(), Size { text_limit: limit, ..Size::default() });
    for probe in probes {
        let (provider, name) = probe.name();
        probe
            .faults()
            .for_each(|fault| remark(format_args!("warning: {provider}:{name}: {fault}")));
        match probe.clause(&mut bodies, tracers, limit, &predicate) {
            Ok(clause) => {
                text += &format!("\n{clause}");
                size.programs += probe.sites.len();
                size.specs += probe.specs();
            }
            Err(cause) => {
                ensure!(
                    !is_latency,
                    "{provider}:{name} cannot be timed by bpftrace: {cause}; `usdt trace` can"
                );
                remark(format_args!("warning: {provider}:{name} is left out: {cause}"));
                let title = format!("{}:{}", quoting::label(provider), quoting::label(name));
                text += &format!("\n// {title} is left out: {}.\n", quoting::comment(&cause));
            }
        }
    }
    bodies.warnings.iter().for_each(|warning| remark(format_args!("warning: {warning}")));
    if size.programs == 0 {
        return Ok(None);
    }
    if !bodies.scratch_maps.is_empty() {
        let clearing: String =
            bodies.scratch_maps.iter().map(|map| format!("\tclear(@{map});\n")).collect();
        text += &format!("\nEND\n{{\n{clearing}}}\n");
        size.programs += 1;
    }
    if !pids.is_empty() && targets::is_in_pid_namespace()? {
        let older = tracers.tracers().iter().filter(|tracer| !limits::is_roomy(tracer));
        notes.extend(older.map(|tracer| {
            format!("{tracer} sees no hit with this, as its ids are those outside this PID namespace; for that version, name the file in place of -p")
        }));
    }
    notes.extend(tracers.tracers().iter().flat_map(|tracer| size.excesses(tracer)));
    notes.iter().for_each(|note| remark(format_args!("warning: {note}")));
    let notes: String = notes.iter().map(|note| format!("// {note}.\n")).collect();
    Ok(Some(format!("// Written by `usdt script`.\n{notes}{text}")))
}

/// What keeps a version of bpftrace from running any script on the probes' architectures.
fn caveats(probes: &[&Probe<'_>], tracers: &Support) -> Result<Vec<String>> {
    let all = Support::built_in();
    let [bpftrace, libbpf] =
        ["bpftrace", "libbpf"].map(|family| choose_tracers(&all, &[family.into()]));
    let (bpftrace, libbpf, mut caveats) = (bpftrace?, libbpf?, Vec::new());
    for architecture in BTreeSet::from_iter(probes.iter().map(|probe| probe.architecture)) {
        if !bpftrace.tracers().iter().any(|one| bpftrace.has_been_run(one, architecture)) {
            caveats.push(format!(
                "bpftrace is not built for {architecture}, so this needs a 64-bit kernel and its bpftrace"
            ));
        }
        // A later libbpf may have gained a parser.
        let blind = libbpf.without_parser(architecture).len();
        let run = libbpf.tracers().iter().filter(|one| libbpf.has_been_run(one, architecture));
        if blind > 0 && blind == run.count() {
            let newer = tracers.tracers().iter().filter(|tracer| uses_libbpf(tracer));
            caveats.extend(newer.map(|tracer| {
                format!("{tracer} attaches through libbpf, which refuses every argument on {architecture}")
            }));
        }
    }
    Ok(caveats)
}

/// All of `tracers`, unless only the older ones would have anything to attach to.
fn versions_to_serve(
    probes: &[&Probe<'_>],
    tracers: &Support,
    needs_all: bool,
    notes: &mut Vec<String>,
) -> Result<Support> {
    let older = tracers.tracers().iter().filter(|tracer| !uses_libbpf(tracer));
    let older = Vec::from_iter(older.map(|&tracer| tracer.to_owned()));
    let mut refusals = probes.iter().map(|probe| probe.refusal(tracers));
    let is_blocked = if needs_all {
        refusals.any(|one| one.is_some())
    } else {
        refusals.all(|one| one.is_some())
    };
    if older.is_empty() {
        return Ok(tracers.clone());
    }
    let only_older = choose_tracers(tracers, &older)?;
    let would_gain = probes
        .iter()
        .any(|one| one.refusal(tracers).is_some() && one.refusal(&only_older).is_none());
    if would_gain && is_blocked {
        notes.push(format!(
            "This is for {}, as later versions refuse to attach",
            older.join(" and ")
        ));
        return Ok(only_older);
    }
    if would_gain {
        remark(format_args!(
            "with `--tracer {}`, fewer probes are left out",
            older[older.len() - 1]
        ));
    }
    Ok(tracers.clone())
}
