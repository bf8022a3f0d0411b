//! The scene: which level files to load, which agents explore them, where they start and what they should find.
//!
//! Positions and lengths are in the level's own coordinates and units, except in [`Agent`]. The doc comments of the
//! serialized types become the JSON Schema that editors show.

mod accepted;
mod agent;
mod agent_settings;
mod definition;
mod diff_settings;
mod finding_kind;
mod geometry_file;
mod inventory;
mod links;
mod navmesh_reader;
mod preset;
mod quake_entities;
mod severity;
mod stage_name;
mod states;
mod targets;
mod validation;
mod views;
mod volumes;

pub use accepted::{Accepted, AcceptedFile};
pub use agent::Agent;
pub use agent_settings::AgentSettings;
pub use definition::Scene;
pub use diff_settings::DiffSettings;
pub use finding_kind::Kind;
pub use geometry_file::{GeometryFile, ObjectRule};
pub(crate) use inventory::Inventory;
pub use links::{Link, LinkEntry, LinkKind};
pub(crate) use navmesh_reader::read_navmesh;
pub use preset::Preset;
pub(crate) use quake_entities::{add_entities, add_platform_links};
pub use severity::{FailOn, Severity};
pub(crate) use stage_name::StageName;
pub use states::{Gate, State};
pub use targets::{Expect, Target};
pub(crate) use validation::MAX_COORDINATE;
pub use views::{NavmeshFile, Sight, ViewerBounds, Visibility};
pub use volumes::{OnLeave, PlayBounds, Refinement, Volume, VolumeKind};

pub use crate::collision::Shape;
