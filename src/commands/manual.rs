//! `usdt completions` and `usdt man`, both from the command's own definition.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::output::{Status, emit};

pub fn completions(shell: Shell, mut usdt: Command) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut usdt, "usdt", &mut script);
    emit(None, &String::from_utf8(script)?).map(|()| Status::Well)
}

/// One page, with a section for each command.
pub fn man(usdt: Command) -> Result<Status> {
    let (mut usdt, mut page) = (usdt.disable_help_subcommand(true), Vec::new());
    usdt.build();
    let whole = Man::new(usdt.clone());
    for render in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_extra_section,
    ] {
        render(&whole, &mut page)?;
    }
    let mut page = String::from_utf8(page)?.replace(".SH EXTRA", ".SH DESCRIPTION");
    for command in usdt.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (part, mut text) = (Man::new(command.clone()), Vec::new());
        for render in [
            Man::render_synopsis_section,
            Man::render_description_section,
            Man::render_options_section,
        ] {
            render(&part, &mut text)?;
        }
        if command.get_after_help().is_some() {
            part.render_extra_section(&mut text)?;
        }
        page += &format!(".SH \"USDT {}\"\n", command.get_name().to_uppercase());
        let text = String::from_utf8(text)?;
        page.extend(
            text.lines()
                .map(|line| format!("{}\n", if line.starts_with(".SH") { ".PP" } else { line })),
        );
    }
    emit(None, &page).map(|()| Status::Well)
}
