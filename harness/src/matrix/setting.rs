//! The minor axes: how a case is linked, and which header it is given.

use std::fmt;
use std::path::Path;

use crate::text::unknown;

/// One of the minor axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Axis {
    /// `default`, `bfd`, `gold`, `lld` or `mold`.
    Linker,
    /// `default`, `yes` or `no`.
    Pie,
    /// `dynamic`; `static`; or `shared`, with the whole case in a shared library.
    Link,
    /// `no` or `yes`.
    Lto,
    /// `usdt`, which is ours; `sdt`, for `sys/sdt.h`; or a file.
    Header,
}

/// A value for each [`Axis`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Setting([String; Axis::ALL.len()]);

impl Axis {
    pub(crate) const ALL: [Self; 5] =
        [Self::Linker, Self::Pie, Self::Link, Self::Lto, Self::Header];

    /// Its flag, its field in JSON, and its word in a condition.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linker => "linker",
            Self::Pie => "pie",
            Self::Link => "link",
            Self::Lto => "lto",
            Self::Header => "header",
        }
    }

    /// The default comes first.
    pub(crate) fn values(self) -> &'static [&'static str] {
        match self {
            Self::Linker => &["default", "bfd", "gold", "lld", "mold"],
            Self::Pie => &["default", "yes", "no"],
            Self::Link => &["dynamic", "static", "shared"],
            Self::Lto => &["no", "yes"],
            Self::Header => &["usdt", "sdt"],
        }
    }

    /// A value in its one spelling. The path of a header starts from `folder`.
    pub(crate) fn parse(self, text: &str, folder: &Path) -> Result<String, String> {
        let text = match (self, text) {
            (Self::Pie | Self::Lto, "true") => "yes",
            (Self::Pie | Self::Lto, "false") => "no",
            (Self::Linker, "ld") => "bfd",
            (Self::Header, "sys/sdt.h") => "sdt",
            _ => text,
        };
        if self.values().contains(&text) {
            return Ok(text.to_owned());
        }
        if self != Self::Header || !text.contains(['.', '/']) {
            return Err(unknown(
                &format!("value for {}:", self.name()),
                text,
                self.values().iter().copied(),
            ));
        }
        let path = folder.join(text);
        path.is_file()
            .then(|| path.display().to_string())
            .ok_or_else(|| format!("the header {} is not a file", path.display()))
    }
}

impl Default for Setting {
    fn default() -> Self {
        Self(Axis::ALL.map(|axis| axis.values()[0].to_owned()))
    }
}

impl Setting {
    pub fn get(&self, axis: Axis) -> &str {
        &self.0[axis as usize]
    }

    pub fn with(&self, axis: Axis, value: &str) -> Self {
        let mut setting = self.clone();
        setting.0[axis as usize] = value.to_owned();
        setting
    }

    /// The value, unless it is the default.
    pub fn chosen(&self, axis: Axis) -> Option<&str> {
        Some(self.get(axis)).filter(|value| *value != axis.values()[0])
    }

    pub fn choices(&self) -> impl Iterator<Item = (Axis, &str)> {
        Axis::ALL.into_iter().filter_map(|axis| Some((axis, self.chosen(axis)?)))
    }
}

/// `linker=lld,pie=no`, and nothing for the default.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let choices: Vec<_> =
            self.choices().map(|(axis, value)| format!("{}={value}", axis.name())).collect();
        f.write_str(&choices.join(","))
    }
}
