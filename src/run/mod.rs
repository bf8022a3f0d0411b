//! The pipeline from a scene to its results, and queries on those results.

mod derived_cache;
mod finished_run;
mod ground_index;
mod input;
mod input_hash;
mod missed_goals;
mod mover_conformance;
mod object_states;
mod pipeline;
mod platforms;
mod progression;
mod queries;
mod replay;
mod reuse;
mod settings;
mod settings_warnings;
mod stage;
mod stage_checks;
mod start_reach;
mod start_selection;
mod statistics;
mod steps;

pub use finished_run::{Options, Run};
pub use input::Input;
pub(crate) use input_hash::level_fingerprint;
pub use mover_conformance::ConformanceCheck;
pub use queries::Queries;
pub use replay::ReplayResult;
pub(crate) use reuse::match_triangles;
pub use settings::MoverFactoryFn;
pub(crate) use settings::StageHints;
pub use statistics::RunStatistics;
