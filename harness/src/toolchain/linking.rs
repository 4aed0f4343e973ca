//! The flags that make a [`Setting`].

use crate::matrix::{Axis, Setting};

/// For compiling C, and for linking it.
pub(super) fn c_common(setting: &Setting) -> Option<&'static str> {
    setting.chosen(Axis::Lto).map(|_| "-flto")
}

/// For C that goes into the executable.
pub(super) fn c_compile(setting: &Setting) -> Option<&'static str> {
    setting.chosen(Axis::Pie).map(|pie| if pie == "yes" { "-fPIE" } else { "-fno-pie" })
}

pub(super) fn c_link(setting: &Setting) -> Option<&'static str> {
    match (setting.get(Axis::Link), setting.chosen(Axis::Pie)?.eq("yes")) {
        ("static", true) => Some("-static-pie"),
        (_, true) => Some("-pie"),
        (_, false) => Some("-no-pie"),
    }
}

pub(super) fn c_static(setting: &Setting) -> Option<&'static str> {
    (setting.get(Axis::Link) == "static" && setting.get(Axis::Pie) != "yes").then_some("-static")
}

/// For the crate that is the executable.
pub(super) fn rust(setting: &Setting) -> impl Iterator<Item = &'static str> {
    let flags = [
        (Axis::Pie, "no", "-Crelocation-model=static"),
        (Axis::Link, "static", "-Ctarget-feature=+crt-static"),
        (Axis::Lto, "yes", "-Clto=fat"),
    ];
    flags.into_iter().filter(|(axis, value, _)| setting.get(*axis) == *value).map(|(.., flag)| flag)
}
