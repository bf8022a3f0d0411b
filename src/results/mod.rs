//! The results of a run in the level's own coordinates: the content of `report.json`.

mod agent_report;
mod finding_group;
mod finding_id;
mod finding_report;
mod mesh_cause;
mod report;
mod route_report;

pub(crate) use agent_report::format_agent_title;
pub use agent_report::{AgentReport, Finish, NavmeshReport, SightReport, TargetReport};
pub(crate) use finding_group::{FindingGroup, deserialize_findings};
pub(crate) use finding_id::is_same_location;
pub use finding_report::{FindingReport, ObjectBounds};
pub(crate) use finding_report::{RoutedFinding, describe_objects, find_stale_accepted};
pub use report::Report;
pub use route_report::{FlightReport, InputReport, RouteReport};

pub use crate::checks::Subject;
pub use crate::route::WaypointAction;
pub use crate::visibility::VisibilityLevel;
