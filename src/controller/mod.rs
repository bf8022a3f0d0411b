//! The built-in mover: a kinematic character controller that walks, climbs steps, slides, falls, jumps and swims.
//!
//! # Terms
//!
//! - A contact is *walkable* if its normal is within the agent's slope limit of vertical. Contacts with edges and
//!   vertices count, so a capsule can stand with its axis past a ledge.
//! - A steeper contact is *on a step* if there is a walkable contact both uphill and downhill of it, and those two
//!   differ in height by at most the agent's step height.
//! - A position is *supported* if its contact is walkable or on a step. It is *fully supported* if the contact is on
//!   unbroken walkable ground, so that the agent overhangs no edge.
//! - A *substep* is one iteration of a walk. It is never so long that it could pass over an unsupported position.
//!
//! Whether a position is supported does not depend on the path that led to it. Walks are therefore reversible, and an
//! oblique approach climbs no higher than a head-on one.
//!
//! # Structure
//!
//! `Character` holds the shape, its limits and its collision queries. The movement algorithms are functions of a
//! `Character` that keep no state between calls: `step_classifier` decides whether a position is supported,
//! `ground_movement` walks, `air_movement` falls and swims, `flight` executes input in the air, and `open_ground` proves
//! that cells are free of obstacles. `CharacterController` selects the algorithm for a request.

mod air_movement;
mod bisection;
mod builtin_mover;
mod character;
mod character_controller;
mod climb;
mod clipping;
mod collide_and_slide;
mod contact_cache;
mod factory;
mod flight;
mod ground_movement;
mod mantle;
mod obstacle;
mod open_ground;
mod penetration;
mod slope_slide;
mod step_classifier;
mod step_end;
mod step_movement;
mod substep;
mod support;
mod surface_edges;

pub use builtin_mover::{BuiltinMover, GroundContact};
pub(crate) use character::compute_kill_plane_z;
pub use factory::BuiltinMoverFactory;
pub use penetration::resolve_penetration;
