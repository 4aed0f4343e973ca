//! Writes events as text or as JSON.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::{Context, Result};
use serde::ser::{Serialize, SerializeMap, Serializer};
use usdt_trace::{Event, Value};

use super::signals::Signals;
use crate::output::json_line;

/// Only a file of our own is buffered. Standard output gets each event at once, in step with the
/// program's lines.
const BUFFER_SIZE: usize = 64 << 10;

pub struct Printer<'a> {
    signals: &'a Signals,
    file: File,
    name: String,
    is_own_file: bool,
    is_json: bool,
    pending: Vec<u8>,
    state: io::Result<()>,
}

impl<'a> Printer<'a> {
    pub fn new(path: Option<&Path>, is_json: bool, signals: &'a Signals) -> Result<Self> {
        let name = path.map_or("standard output".to_owned(), |path| path.display().to_string());
        let file = match path {
            Some(path) => File::options().create(true).append(true).open(path),
            None => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        };
        let file = file.with_context(|| format!("cannot write to {name}"))?;
        Ok(Self {
            signals,
            file,
            name,
            is_own_file: path.is_some(),
            is_json,
            pending: Vec::new(),
            state: Ok(()),
        })
    }

    /// Empties the file only now, so that a mistyped command does not cost an earlier trace.
    pub fn begin(&mut self) {
        if self.is_own_file && self.file.metadata().is_ok_and(|file| file.is_file()) {
            self.state = self.file.set_len(0);
        }
    }

    pub fn print(&mut self, event: &Event) {
        // Neither write can fail, as it goes to memory.
        let _ = match self.is_json {
            true => writeln!(self.pending, "{}", json_line(&Row(event)).unwrap_or_default()),
            false => writeln!(self.pending, "{} {} {event}", event.pid, event.tid),
        };
        if !self.is_own_file || self.pending.len() >= BUFFER_SIZE {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if self.is_open() {
            self.state = self.write_pending();
        }
        self.pending.clear();
    }

    /// The tracer interrupts a write that waits. After a signal we then give up, or a reader that
    /// has stalled would keep the process stopped.
    fn write_pending(&mut self) -> io::Result<()> {
        let mut rest = &self.pending[..];
        while !rest.is_empty() {
            match self.file.write(rest) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => rest = &rest[count..],
                Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
                Err(_) if self.signals.caught().is_some() => {
                    return Err(ErrorKind::BrokenPipe.into());
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    pub fn is_open(&self) -> bool {
        self.state.is_ok()
    }

    /// A reader that has gone, as under `| head`, is no error.
    pub fn finish(mut self) -> Result<()> {
        self.flush();
        match self.state {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            state => state.with_context(|| format!("cannot write to {}", self.name)),
        }
    }
}

struct Row<'a>(&'a Event);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (event, mut row) = (self.0, serializer.serialize_map(None)?);
        row.serialize_entry("provider", event.provider())?;
        row.serialize_entry("name", event.name())?;
        row.serialize_entry("pid", &event.pid)?;
        row.serialize_entry("tid", &event.tid)?;
        row.serialize_entry("args", &Vec::from_iter(event.args.iter().map(Argument)))?;
        row.serialize_entry("names", &Vec::from_iter(event.names()))?;
        row.end()
    }
}

struct Argument<'a>(&'a Value);

impl Serialize for Argument<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        match self.0 {
            Value::Int(value) => value.serialize(serializer),
            Value::Huge(value) => value.serialize(serializer),
            Value::Bool(value) => value.serialize(serializer),
            Value::Char(value) => value.serialize(serializer),
            Value::F32(value) if value.is_finite() => value.serialize(serializer),
            Value::F64(value) if value.is_finite() => value.serialize(serializer),
            Value::Pointer(address) => address.serialize(serializer),
            Value::Text(text) => text.serialize(serializer),
            Value::Null => serializer.serialize_none(),
            Value::Bytes(bytes) => serializer.collect_map([("bytes", hex(bytes))]),
            Value::Duration(duration) => duration.serialize(serializer),
            Value::Unknown { reason, bytes } => {
                serializer.collect_map([("unknown", reason.clone()), ("known", hex(bytes))])
            }
            // JSON has no number for NaN or infinity.
            other => serializer.collect_str(other),
        }
    }
}
