//! The jump planner: chooses which jumps and swims to try from newly reached ground.

mod approach_points;
mod goal_jumps;
mod landing_candidates;
mod ledge_jumps;
mod line_of_sight;
mod pass;
mod planner;
mod search;
mod step_takeoffs;
mod swims;
mod takeoffs;
mod trajectories;
mod untargeted_jumps;

pub(crate) use landing_candidates::CandidateCache;
pub(crate) use pass::Effort;
pub(crate) use planner::{MIN_LANDING_WIDTH, plan_jumps_and_swims};
