//! `usdt check`

mod debug_file;
mod row;
mod sarif;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use usdt_gen::ProviderFile;
use usdt_notes::ProbeFile;
use usdt_notes::check::{Effect, Members, Support, check_with_debug_file};

use crate::inputs::{Input, Inputs};
use crate::output::{Status, Stdout, complain, remark};
use row::Row;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// A tracer that you deploy, such as perf or bpftrace-0.23; may be repeated [default: all but
    /// perf and bcc]
    #[arg(long)]
    tracer: Vec<String>,
    /// A .d or .toml file, each of whose probes must be in one of the files; may be repeated
    #[arg(long, value_name = "FILE")]
    provider: Vec<PathBuf>,
    /// Define a macro for the provider's #if lines; may be repeated
    #[arg(short = 'D', value_name = "NAME[=VALUE]", requires = "provider")]
    define: Vec<String>,
    /// A folder of debug files, to search by build id and by debug link; may be repeated
    #[arg(long, value_name = "FOLDER", default_value = SYSTEM_DEBUG_FOLDER)]
    debug_dir: Vec<PathBuf>,
    /// Print one JSON object for each finding
    #[arg(long)]
    json: bool,
    /// Print one SARIF 2.1.0 log of all findings
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

const SYSTEM_DEBUG_FOLDER: &str = "/usr/lib/debug";

enum Format {
    Text,
    Json,
    Sarif(sarif::Log),
}

struct Report {
    stdout: Stdout,
    format: Format,
    sites: usize,
    errors: usize,
    warnings: usize,
    /// Why some files could not be checked.
    skipped: Vec<String>,
}

/// The part of `table` for the tracers of these names, or all of it if there are none.
pub fn choose_tracers(table: &Support, names: &[String]) -> Result<Support> {
    table.only(names).map_err(|name| {
        anyhow!("unknown tracer `{name}`; these have been measured: {}", table.tracers().join(", "))
    })
}

pub fn run(options: &Options) -> Result<Status> {
    let tracers = match &options.tracer[..] {
        [] => Support::built_in(),
        names => choose_tracers(&Support::measured(), names)?,
    };
    let providers = options.provider.iter().map(|path| ProviderFile::read(path, &options.define));
    let providers = providers.collect::<Result<Vec<_>, _>>()?;
    let is_missing =
        |folder: &&PathBuf| !folder.is_dir() && *folder != Path::new(SYSTEM_DEBUG_FOLDER);
    if let Some(folder) = options.debug_dir.iter().find(is_missing) {
        bail!("--debug-dir {}: there is no such folder", folder.display());
    }
    let (mut report, mut present) = (Report::new(options), HashSet::new());
    let (mut archive, mut members) = (PathBuf::new(), Members::default());
    let unread = options.inputs.each(|input| {
        let Some(file) = input.file else { return Ok(()) };
        let live = input.sites.iter().filter(|site| file.is_live(site));
        present.extend(live.map(|site| (site.provider.to_owned(), site.name.to_owned())));
        check_file(&input, file, &options.debug_dir, &tracers, &mut report)?;
        if !input.is_member {
            return Ok(());
        }
        if input.path != archive {
            (archive, members) = (input.path.to_owned(), Members::default());
        }
        let findings = members.add(input.name, file, &tracers);
        findings.iter().try_for_each(|finding| report.add(&Row::of(&input, finding)))
    })?;
    if let Some((name, path)) = unread.intermediate.first() {
        let others = unread.intermediate.len() - 1;
        let more = if others == 0 { String::new() } else { format!(", as do {others} more files") };
        let message = format!("it holds only intermediate code for LTO, and so no notes yet{more}");
        report.add(&Row::warning(name, path, "lto-object", &message, "check the linked file"))?;
    }
    for (path, declared) in options.provider.iter().zip(&providers) {
        let is_missing =
            |&(provider, name): &(&str, &str)| !present.contains(&(provider.into(), name.into()));
        for (provider, name) in declared.probes().filter(is_missing) {
            report.add(&Row {
                file: &path.display().to_string(),
                path,
                provider,
                name,
                address: None,
                code: "probe-missing",
                severity: "error",
                message: "it is declared, and none of the files has a site of it",
                remedy: "fire it somewhere, build with probes enabled, or take it out of the provider",
                tracers: tracers.tracers().iter().map(|&name| (name, Effect::Refused.name())).collect(),
                arguments: Vec::new(),
            })?;
        }
    }
    Ok(report.finish(unread.messages)?.max(unread.status))
}

fn check_file(
    input: &Input<'_>,
    file: &ProbeFile<'_>,
    debug_folders: &[PathBuf],
    tracers: &Support,
    report: &mut Report,
) -> Result<()> {
    let has_had_probes = !input.sites.is_empty() || file.has_lost_notes();
    if file.architecture().is_none() {
        if has_had_probes {
            let known = usdt_notes::Architecture::all_names();
            report.skip(format!("{}: only files for {known} can be checked", input.name));
        }
        return Ok(());
    }
    if has_had_probes && !file.has_code() {
        remark(format_args!(
            "{}: this is a debug file; check the program too, for its code, base and semaphores",
            input.name
        ));
    }
    let found = debug_file::find(file, input.path, debug_folders);
    let bytes = found.as_ref().ok().and_then(Option::as_ref);
    let debug_file = bytes.map(|bytes| ProbeFile::parse(bytes)).transpose()?;
    report.sites += input.sites.len();
    let findings = check_with_debug_file(file, debug_file.as_ref(), tracers);
    findings.iter().try_for_each(|finding| report.add(&Row::of(input, finding)))?;
    match &found {
        Err(problem) if has_had_probes => report.add(&Row::warning(
            input.name,
            input.path,
            "debug-mismatch",
            &format!("the debug file {problem}"),
            "install the debug file of this build, or name its folder with --debug-dir",
        )),
        _ => Ok(()),
    }
}

impl Report {
    fn new(options: &Options) -> Self {
        let format = match options {
            Options { sarif: true, .. } => Format::Sarif(sarif::Log::default()),
            Options { json: true, .. } => Format::Json,
            _ => Format::Text,
        };
        Self {
            stdout: Stdout::new(),
            format,
            sites: 0,
            errors: 0,
            warnings: 0,
            skipped: Vec::new(),
        }
    }

    fn add(&mut self, row: &Row<'_>) -> Result<()> {
        *(if row.severity == "error" { &mut self.errors } else { &mut self.warnings }) += 1;
        match &mut self.format {
            Format::Text => row.print(&mut self.stdout)?,
            Format::Json => self.stdout.json(row)?,
            Format::Sarif(log) => log.add(row),
        }
        self.stdout.flush()
    }

    fn skip(&mut self, why: String) {
        complain(&why);
        self.skipped.push(why);
    }

    /// `unread` has the errors from reading the files.
    fn finish(self, unread: Vec<String>) -> Result<Status> {
        let Self { mut stdout, format, sites, errors, warnings, skipped } = self;
        let status = match errors {
            _ if !skipped.is_empty() => Status::CouldNotRun,
            0 => Status::Well,
            _ => Status::Faulty,
        };
        if let Format::Sarif(log) = format {
            stdout.json(&log.finish([unread, skipped].concat()))?;
            stdout.flush()?;
        }
        remark(format_args!("sites checked: {sites}; errors: {errors}; warnings: {warnings}"));
        Ok(status)
    }
}
