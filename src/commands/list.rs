//! `usdt list`

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use usdt_harness::text::printable_line;
use usdt_notes::{Argument, Operand, Parameter, ProbeFile, Site};

use crate::output::Stdout;
use crate::{Status, complain};

#[derive(clap::Args)]
pub struct Options {
    /// Executables, shared libraries or object files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    file: &'a str,
    provider: &'a str,
    name: &'a str,
    address: u64,
    semaphore: Option<u64>,
    spec: &'a str,
    args: Vec<Slot>,
    signature: Option<String>,
    parameters: Option<Vec<Named<'a>>>,
}

#[derive(Serialize)]
struct Named<'a> {
    name: Option<&'a str>,
    r#type: &'a str,
    slots: usize,
}

#[derive(Serialize)]
struct Slot {
    size: Option<u32>,
    signed: bool,
    float: bool,
    kind: &'static str,
    operand: String,
}

pub fn run(options: &Options) -> Result<Status> {
    let (mut stdout, mut status) = (Stdout::new(), Status::Well);
    for path in &options.files {
        status = status.max(list(path, options, &mut stdout)?);
        stdout.flush()?;
    }
    Ok(status)
}

fn list(path: &Path, options: &Options, stdout: &mut Stdout) -> Result<Status> {
    let name = path.display().to_string();
    let refuse = |error: &dyn std::fmt::Display, status| {
        complain(format_args!("{name}: {error}"));
        status
    };
    let bytes = match read_regular_file(path) {
        Ok(bytes) => bytes,
        Err(error) => return Ok(refuse(&error, Status::CouldNotRun)),
    };
    let file = match ProbeFile::parse(&bytes) {
        Ok(file) => file,
        Err(error) => return Ok(refuse(&error, Status::CouldNotRun)),
    };
    let (mut sites, mut status) = (Vec::new(), Status::Well);
    for site in file.sites() {
        match site {
            Ok(site) => sites.push(site),
            Err(error) => status = refuse(&error, Status::Faulty),
        }
    }
    if options.json {
        sites.iter().try_for_each(|site| stdout.json(&row(&name, site)))?;
    } else if sites.is_empty() && status == Status::Well {
        eprintln!("{}: no probes", printable_line(&name));
    } else {
        table((options.files.len() > 1).then_some(&name), &sites, stdout)?;
    }
    Ok(status)
}

/// A device could be endless.
fn read_regular_file(path: &Path) -> std::io::Result<Vec<u8>> {
    if path.metadata()?.is_file() {
        std::fs::read(path)
    } else {
        Err(std::io::Error::other("not a regular file"))
    }
}

fn row<'a>(file: &'a str, site: &Site<'a>) -> Row<'a> {
    let slot = |argument: Argument<'_>| Slot {
        size: argument.layout.map(|layout| layout.size),
        signed: argument.layout.is_some_and(|layout| layout.signed),
        float: argument.layout.is_some_and(|layout| layout.float),
        kind: match argument.operand {
            Operand::Register(_) => "register",
            Operand::Immediate(_) => "constant",
            Operand::Memory(_) => "memory",
            Operand::Text(_) => "unknown",
        },
        operand: Argument { layout: None, ..argument }.to_string(),
    };
    let named = |Parameter { name, type_name, slots }| Named { name, r#type: type_name, slots };
    let Site { provider, name, address, semaphore, spec, .. } = *site;
    Row {
        file,
        provider,
        name,
        address,
        semaphore,
        spec,
        args: site.arguments().map(slot).collect(),
        signature: site.signature.map(|_| title(site)),
        parameters: site.signature.map(|signature| signature.parameters().map(named).collect()),
    }
}

/// `http:request(id: u64, path: str)`, or just the name if the file has no more.
fn title(site: &Site<'_>) -> String {
    let signature = site.signature.map(|signature| signature.to_string()).unwrap_or_default();
    format!("{}:{}{signature}", site.provider, site.name)
}

fn table(heading: Option<&String>, sites: &[Site<'_>], stdout: &mut Stdout) -> Result<()> {
    const WIDEST_COLUMN: usize = 48;
    let cells = |site: &Site<'_>| {
        let semaphore = site.semaphore.map_or("-".to_owned(), |address| format!("{address:#x}"));
        [
            format!("{:#x}", site.address),
            semaphore,
            printable_line(&title(site)),
            printable_line(site.spec),
        ]
    };
    let titles = ["ADDRESS", "SEMAPHORE", "PROBE", "SPEC"].map(str::to_owned);
    let rows: Vec<_> = [titles].into_iter().chain(sites.iter().map(cells)).collect();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].len()).max().unwrap_or(0).min(WIDEST_COLUMN)
    };
    let [first, second, third] = [0, 1, 2].map(width);
    if let Some(heading) = heading {
        stdout.line(format_args!("{}:", printable_line(heading)))?;
    }
    rows.iter().try_for_each(|[address, semaphore, probe, spec]| {
        stdout.line(
            format!("{address:first$}  {semaphore:second$}  {probe:third$}  {spec}").trim_end(),
        )
    })
}
