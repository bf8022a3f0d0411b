//! Movement queries for the exploration: a mover combined with the scene's volumes.
//!
//! A mover knows only the level's geometry. This module adds stop volumes, water, links and fatal falls, and separates
//! two-way walks from one-way traversals.

mod environment;
mod goal_volumes;
mod links;
mod move_queries;
mod platforms;
mod stop_volumes;
mod target_volume;
mod walk;
mod water;

pub(crate) use environment::Environment;
pub(crate) use goal_volumes::{GoalVolume, collect_goal_volumes};
pub use links::Link;
pub(crate) use links::LinkExit;
pub(crate) use move_queries::MoveQueries;
pub(crate) use platforms::Station;
pub use stop_volumes::{StopVolumes, expand_by_agent_height};
pub use target_volume::TargetVolume;
pub(crate) use walk::{Walk, WalkStop};
pub(crate) use water::Water;
