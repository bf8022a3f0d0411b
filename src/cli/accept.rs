//! `walkmonster accept`.

use std::path::PathBuf;

use super::terminal::{CommandOutput, format_count};
use crate::accept::{Selection, accept_findings};
use crate::error::Result;
use crate::scene::AcceptedFile;

const EXAMPLES: &str = "Examples:
  walkmonster accept castle.json reports/castle trap-3fa9c1 --reason \"The oubliette is meant\"
  walkmonster accept castle.json reports/castle --all";

/// The reason that `--all` records if none is given.
const ADOPTION_REASON: &str = "Already there when the level was first checked";

/// Accept findings, so that they are still listed but fail no run
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Accept {
    /// The scene or level file that is explored. NAME.accepted.json is kept beside it
    scene: PathBuf,
    /// The directory that `explore` or `diff` wrote
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The ids of findings, or of groups. A group accepts the members that it has now
    #[arg(value_name = "FINDING_ID", required_unless_present = "all")]
    ids: Vec<String>,
    /// Accept every error and warning that is not accepted yet, so that only new ones fail
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Accept them in this state only [default: each state that has them now]
    #[arg(long, value_name = "NAME")]
    state: Option<String>,
    /// Why these findings can stay
    #[arg(long, required_unless_present = "all")]
    reason: Option<String>,
}

impl Accept {
    pub fn run(&self) -> Result<CommandOutput> {
        let selection = Selection { ids: (!self.all).then_some(&self.ids), state: self.state.as_deref() };
        let reason = self.reason.as_deref().unwrap_or(ADOPTION_REASON);
        let count = accept_findings(&self.scene, &self.directory, &selection, reason)?;
        let text = format!(
            "Accepted {} in {}. It counts from the next `explore`.\n",
            format_count(count, "finding"),
            AcceptedFile::path_for(&self.scene).display()
        );
        Ok(CommandOutput::success(text))
    }
}
