//! The steps of a job, and the shell code for each. `job.sh` and `listener.sh` have the functions.

use std::time::Duration;

use crate::base::process::Command;
use crate::base::text::shell_line;

pub(crate) enum Step {
    Program(ProgramStep),
    Tool(ToolStep),
    /// Runs the programs in turn while the listener runs in the background.
    Listen(Listener, Vec<ProgramStep>),
}

/// Runs a program that the job holds. Its result goes by its index.
pub(crate) struct ProgramStep {
    pub index: usize,
    pub deadline: Duration,
    /// A command that is given the program's path, and starts it.
    pub launcher: Option<Command>,
}

/// Runs a command in the job's folder. Its result goes by its name.
pub(crate) struct ToolStep {
    pub name: &'static str,
    pub command: Command,
    pub deadline: Duration,
    /// Whether standard error goes into standard output, so that their order is kept.
    pub merges_streams: bool,
}

/// A command that reports on the programs that run beside it, into the file [`Self::REPORTS`].
/// Its result goes by [`Self::NAME`], with those reports as standard output, and all that it has
/// printed as standard error.
pub(crate) struct Listener {
    /// What to call it in a message.
    pub title: &'static str,
    pub command: Command,
    pub deadline: Duration,
    /// The programs start once it has reported this.
    pub ready_mark: String,
    /// It reports this when the job's file [`Self::LAST_PROGRAM`] has run, behind all that it has
    /// to say of the others.
    pub done_mark: String,
    /// Whether it then exits by itself. Otherwise the machine ends it with the job.
    pub exits: bool,
}

impl Listener {
    pub const NAME: &str = "listener";
    pub const REPORTS: &str = "reports";
    pub const LAST_PROGRAM: &str = "stop";
}

impl ProgramStep {
    fn code(&self, function: &str) -> String {
        let launcher = self.launcher.as_ref().map(Command::line).unwrap_or_default();
        format!("{function} {} {} {launcher}\n", self.index, self.deadline.as_secs())
    }
}

impl Step {
    /// The time within which it ends by itself.
    pub(super) fn deadline(&self) -> Duration {
        match self {
            Self::Program(ProgramStep { deadline, .. })
            | Self::Tool(ToolStep { deadline, .. })
            | Self::Listen(Listener { deadline, .. }, _) => *deadline,
        }
    }

    pub(super) fn code(&self) -> String {
        match self {
            Self::Program(program) => program.code("run_program"),
            Self::Tool(ToolStep { name, command, deadline, merges_streams }) => {
                let (seconds, errors) = (deadline.as_secs(), if *merges_streams { 1 } else { 2 });
                format!("run_tool {name} {seconds} {errors} {}\n", command.line())
            }
            Self::Listen(listener, programs) => format!(
                "if start_listener {} {} {}; then\n{}{}\nelse\nawait_listener\nfi\n",
                listener.deadline.as_secs(),
                shell_line([&listener.ready_mark, &listener.done_mark]),
                listener.command.line(),
                programs.iter().map(|program| program.code("run_heard")).collect::<String>(),
                if listener.exits { "stop_listener" } else { "leave_listener" },
            ),
        }
    }
}
