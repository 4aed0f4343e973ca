//! Turns the fields of an event or a span into text.

use std::fmt::Debug;

use tracing_core::Event;
use tracing_core::field::{Field, Visit};

use crate::text::Text;

/// Fields as the `fmt` layer writes them: `rows=3 table="users"`.
#[derive(Default)]
pub(crate) struct Fields(pub(crate) Text);

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        if !self.0.is_empty() {
            self.0.push(" ");
        }
        self.0.push(field.name());
        self.0.push("=");
        self.0.push_debug(value);
    }
}

/// What the probe of an event delivers.
pub(crate) struct EventParts {
    pub(crate) target: Text,
    pub(crate) message: Text,
    pub(crate) fields: Fields,
    pub(crate) file: Text,
    pub(crate) line: u64,
    /// The `log` crate's records share one site for each level, and have their origin in fields.
    is_log_record: bool,
}

impl EventParts {
    pub(crate) fn of(event: &Event<'_>) -> Self {
        let site = event.metadata();
        let mut parts = Self {
            target: site.target().into(),
            message: Text::default(),
            fields: Fields::default(),
            file: site.file().unwrap_or_default().into(),
            line: site.line().unwrap_or_default().into(),
            is_log_record: site.target() == "log" && site.name() == "log event",
        };
        event.record(&mut parts);
        parts
    }
}

impl Visit for EventParts {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        match field.name() {
            "message" if self.message.is_empty() => self.message.push_debug(value),
            _ => self.fields.record_debug(field, value),
        }
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "message" if self.message.is_empty() => self.message.push(value),
            "log.target" if self.is_log_record => self.target = value.into(),
            "log.file" if self.is_log_record => self.file = value.into(),
            "log.module_path" if self.is_log_record => {}
            _ => self.fields.record_str(field, value),
        }
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        match field.name() {
            "log.line" if self.is_log_record => self.line = value,
            _ => self.record_debug(field, &value),
        }
    }
}
