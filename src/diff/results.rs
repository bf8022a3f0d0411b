//! The content of `diff.json`.

use serde::{Deserialize, Serialize};

use crate::checks::format_name_list;
use crate::geometry::LevelPoint;
use crate::results::{AgentReport, FindingReport, ObjectBounds, deserialize_findings, format_agent_title};

/// The differences between two runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DiffReport {
    /// The version of this format.
    pub format: u32,
    /// A hash of the new build's vertices, by which `accept` recognizes the level.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level_fingerprint: Option<String>,
    /// The differences other than those between the levels, such as in the settings.
    pub notes: Vec<String>,
    /// The ids of accepted findings that no longer occur.
    pub stale_accepted: Vec<String>,
    /// One entry for each run of the new report.
    pub runs: Vec<AgentDiff>,
}

/// The differences for one agent in one state with one set of keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentDiff {
    /// The agent's name in the new run.
    pub agent: String,
    /// The state's name, followed by the keys that are held.
    pub state: String,
    /// The area that only the new build reaches, in square meters.
    pub gained_m2: f64,
    /// The area that only the old build reaches, in square meters.
    pub lost_m2: f64,
    /// The gained and lost ground, largest first.
    pub regions: Vec<RegionReport>,
    /// The findings that are new, larger or more severe, most severe first.
    #[serde(deserialize_with = "deserialize_findings")]
    pub new_findings: Vec<FindingReport>,
    /// The old build's findings of which nothing remains.
    #[serde(deserialize_with = "deserialize_findings")]
    pub fixed_findings: Vec<FindingReport>,
    /// The targets whose routes changed significantly.
    pub route_changes: Vec<RouteChange>,
}

/// Which of the two builds reaches some ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Only the new build reaches the ground.
    Gained,
    /// Only the old build reaches the ground.
    Lost,
}

/// Connected ground in one layer that only one build reaches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegionReport {
    /// Which build reaches the ground.
    pub change: Change,
    /// The area in square meters.
    pub area_m2: f64,
    /// A position on the ground, near its center.
    pub at: LevelPoint,
    /// The minimum corner of the box around the ground.
    pub min: LevelPoint,
    /// The maximum corner of that box.
    pub max: LevelPoint,
    /// Whether the agent has room there in both builds. If not, the ground is the footprint of a changed object.
    pub fits_in_both: bool,
    /// The names of the changed objects that are the cause.
    pub objects: Vec<String>,
    /// For each of `objects`, the box around the changed surfaces.
    pub object_bounds: Vec<ObjectBounds>,
}

/// A target whose route has become much longer or shorter, has appeared or has disappeared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RouteChange {
    /// The target's name.
    pub target: String,
    /// The old route's length in meters, or `None` if the target was not reached.
    pub old_m: Option<f64>,
    /// The new route's length in meters, or `None` if the target is not reached.
    pub new_m: Option<f64>,
}

impl AgentDiff {
    /// Creates an entry without differences for the agent and state of `run`.
    pub(super) fn empty_for(run: &AgentReport) -> Self {
        Self { agent: run.agent.clone(), state: run.state.clone(), ..Self::default() }
    }

    /// The agent's name, followed by the state unless that is the default.
    pub fn title(&self) -> String {
        format_agent_title(&self.agent, &self.state)
    }
}

impl RegionReport {
    /// Formats the change and its cause as one sentence.
    pub fn describe(&self) -> String {
        let effect = match self.change {
            Change::Gained if self.fits_in_both => "opened up",
            Change::Lost if self.fits_in_both => "cut off",
            Change::Gained => "gained",
            Change::Lost => "lost",
        };
        let cause = if self.objects.is_empty() {
            String::new()
        } else {
            format!(", by the change to {}", format_name_list(&self.objects))
        };
        format!("{:.2} m² {effect} at {}{cause}.", self.area_m2, self.at)
    }
}

impl RouteChange {
    /// Formats both lengths as one sentence.
    pub fn describe(&self) -> String {
        let describe =
            |meters: Option<f64>| meters.map_or("out of reach".into(), |meters| format!("{meters:.1} m away"));
        format!("Target \"{}\" was {} and is {}.", self.target, describe(self.old_m), describe(self.new_m))
    }
}
