//! The checks, which derive findings from a finished exploration without changing it.
//!
//! [`run_checks`] runs all of them. Each kind of finding has its own file.

mod context;
mod deadly_fall;
mod fall_out;
mod finding;
mod forbidden;
mod gates;
mod invisible_wall;
mod island;
mod minimal_fix;
mod missing_collision;
mod navmesh;
mod occurrence;
mod one_way;
mod phrases;
mod registry;
mod route_difficulty;
mod see_through;
mod sights;
mod snag;
mod squeeze;
mod start_cut_off;
mod start_in_wall;
mod steep_climb;
mod subject;
mod trap;
mod tunnel;
mod unreachable;
mod wall_snag;

pub use context::{CheckContext, DistanceCache};
pub use finding::Finding;
pub(crate) use phrases::format_name_list;
pub use registry::{StageInputs, run_checks};
pub use start_cut_off::{StartReach, find_start_groups, find_start_traversals};
pub use subject::Subject;
