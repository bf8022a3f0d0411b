//! Finds the traversals that the flood fill does not: jumps, swims, links, and the moves of closer searches.
//!
//! Everything here reads the current graph and returns new edges that the mover has confirmed. Nothing modifies it.

mod ballistics;
mod context;
mod hints;
mod jump_planner;
mod links;
mod moves;
mod reachability;
mod refinement;
mod steering;
mod swimming;
mod timing;
mod wedge_exits;

pub(crate) use ballistics::{Ballistics, Departure};
pub(crate) use context::{PlanningContext, ProposedEdge};
pub use hints::Hint;
pub(crate) use hints::try_hints;
pub(crate) use jump_planner::{CandidateCache, Effort, MIN_LANDING_WIDTH, plan_jumps_and_swims};
pub(crate) use links::{ENTRY_INTERVAL, find_link_entries, find_link_interceptions, plan_link_departures};
pub(crate) use moves::list_moves;
pub use refinement::RefinementRequest;
pub(crate) use refinement::run_refinement;
pub(crate) use swimming::find_swimmer_connections;
pub(crate) use wedge_exits::plan_wedge_exits;
