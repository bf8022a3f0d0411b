//! `wall_snag`: trim, pipes and door frames that stop a player who slides along a wall.

mod report;
mod slide;
mod traffic;

pub(super) use report::check;
