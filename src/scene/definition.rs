//! The root of a scene file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::accepted::{Accepted, AcceptedFile};
use super::agent::Agent;
use super::agent_settings::AgentSettings;
use super::diff_settings::DiffSettings;
use super::finding_kind::Kind;
use super::geometry_file::{GeometryFile, ObjectRule};
use super::links::Link;
use super::severity::{FailOn, Severity};
use super::states::{Gate, State, validate_run_name};
use super::targets::Target;
use super::validation::{
    Validation, validate_box, validate_each, validate_position, validate_unique_names, validate_units_per_meter,
};
use super::views::{NavmeshFile, Sight};
use super::volumes::{PlayBounds, Refinement, Volume, VolumeKind};
use crate::error::{Error, Result};
use crate::geometry::{CoordinateSystem, LevelPoint, Up};
use crate::import::Format;

/// The smallest cell size, in meters. It is the smallest agent radius.
const MIN_CELL_SIZE: f64 = 0.05;

/// The default cell size in meters, which only very narrow or very wide agents change.
const DEFAULT_CELL_SIZE: f64 = 0.5;

/// All the settings of a run. See `docs/scene.md`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// The location of the JSON Schema, for editors. It has no effect on a run.
    #[serde(rename = "$schema", skip_serializing)]
    pub schema: Option<String>,
    /// The level files. There must be at least one.
    pub geometry: Vec<GeometryFile>,
    /// Rules that assign roles to objects by name. The last matching rule applies.
    pub objects: Vec<ObjectRule>,
    /// The up axis of level coordinates. The default depends on the first file's format.
    pub up: Option<Up>,
    /// The number of level units in a meter, such as 100 for centimeters. The default depends on the first file's format.
    pub units_per_meter: Option<f64>,
    /// Whether a Quake level's entities add targets, volumes, links and gates to the scene. The default is `true`.
    pub entities: Option<bool>,
    /// The agents, each of which explores the level separately. The default is one person who does not jump.
    pub agents: Vec<AgentSettings>,
    /// The start positions of the feet, in level coordinates. The default is the level's spawn markers, or else a guess.
    pub starts: Vec<LevelPoint>,
    /// The points that agents should, or should not, reach.
    pub targets: Vec<Target>,
    /// The box at which the exploration stops. By default it is unlimited.
    pub bounds: Option<PlayBounds>,
    /// Boxes with a meaning in the game, such as water, lava and exits.
    pub volumes: Vec<Volume>,
    /// Connections that the geometry does not show, such as ladders, lifts, teleporters and jump pads.
    pub links: Vec<Link>,
    /// Additional runs with some objects removed or added.
    pub states: Vec<State>,
    /// Objects that change once the agent has reached a key or a switch.
    pub gates: Vec<Gate>,
    /// The points and objects that should, or should not, be visible from the reached ground.
    pub sights: Vec<Sight>,
    /// Whether to look for cracks and visible back faces. The default is `true` if some geometry is drawn but not solid.
    pub see_through: Option<bool>,
    /// The game's navmesh, to compare with the reached ground.
    pub navmesh: Option<NavmeshFile>,
    /// The height below which the agent dies as the designer intends, in level units.
    pub kill_height: Option<f64>,
    /// The distance between samples on open ground, in level units. It must not exceed any agent's width.
    pub spacing: Option<f64>,
    /// Boxes that are sampled more densely.
    pub refine: Vec<Refinement>,
    /// Overrides of the default severity, by kind of finding.
    pub severities: BTreeMap<Kind, Severity>,
    /// The lowest severity that fails a run. The default is `error`.
    pub fail_on: FailOn,
    /// How much must change before a diff reports it.
    pub diff: DiffSettings,
    /// Findings that do not fail a run. Opening a scene adds those of its accepted-findings file.
    pub accepted: Vec<Accepted>,
}

impl Scene {
    /// The file name under which [`Self::schema`] is stored beside scene files.
    pub(crate) const SCHEMA_FILE: &str = "walkmonster.schema.json";

    /// Creates a scene with one level file and every default.
    pub fn for_level(file: impl Into<PathBuf>) -> Self {
        Self { geometry: vec![GeometryFile::new(file)], ..Self::default() }
    }

    /// Reads a `.json` scene file, or creates a scene for a level file, and adds the findings accepted for it.
    ///
    /// # Errors
    ///
    /// Fails if the scene file or its accepted-findings file cannot be read or is invalid. Level files are not read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let is_scene_file = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let mut scene = if is_scene_file { Self::read_scene_file(path)? } else { Self::for_level(path) };
        scene.accepted.extend(AcceptedFile::open(&AcceptedFile::path_for(path))?.accepted);
        Ok(scene)
    }

    /// Reads the scene at `path`, and resolves its file paths relative to that file's directory.
    fn read_scene_file(path: &Path) -> Result<Self> {
        let mut scene: Self = crate::json::read_json(path)?;
        if let Some(problem) = scene.find_invalid_value_before_import() {
            return Err(Error::bad_file(path, problem));
        }
        for file in scene.file_paths_mut() {
            *file = path.with_file_name("").join(file.to_string_lossy().replace('\\', "/"));
        }
        Ok(scene)
    }

    fn file_paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.geometry.iter_mut().map(|entry| &mut entry.file).chain(self.navmesh.as_mut().map(|entry| &mut entry.file))
    }

    /// Returns a copy whose file paths have no directories, so that it does not depend on where the files are.
    pub(crate) fn without_directories(&self) -> Self {
        let mut scene = self.clone();
        for file in scene.file_paths_mut() {
            *file = file.file_name().unwrap_or_default().to_string_lossy().into_owned().into();
        }
        scene
    }

    /// The scene's severity for `kind`, or else `default_severity`.
    pub(crate) fn resolve_severity(&self, kind: Kind, default_severity: Severity) -> Severity {
        self.severities.get(&kind).copied().unwrap_or(default_severity)
    }

    /// Whether a target or a volume ends the level.
    pub fn has_exit(&self) -> bool {
        self.targets.iter().any(|target| target.exit)
            || self.volumes.iter().any(|volume| volume.kind == VolumeKind::Exit)
    }

    /// Returns the default state, followed by the scene's states.
    pub fn all_states(&self) -> Vec<State> {
        [&[State { name: State::DEFAULT.into(), ..State::default() }], &self.states[..]].concat()
    }

    /// The name of the first level file.
    pub fn title(&self) -> String {
        let name = self.geometry.first().and_then(|entry| entry.file.file_name());
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The up axis and the units of level coordinates.
    pub fn coordinate_system(&self) -> CoordinateSystem {
        let default = self
            .geometry
            .first()
            .map_or(Format::Obj.default_coordinate_system(), |first| first.resolve_coordinate_system(None));
        CoordinateSystem {
            up: self.up.unwrap_or(default.up),
            units_per_meter: self.units_per_meter.unwrap_or(default.units_per_meter),
        }
    }

    /// The default up axis and units of a navmesh file in `format`. They are the level's, except that a glTF navmesh
    /// for a level in another format follows the glTF specification.
    pub(crate) fn navmesh_coordinate_system(&self, format: Option<Format>) -> CoordinateSystem {
        let level_format = self.geometry.first().and_then(GeometryFile::format);
        if format == Some(Format::Gltf) && level_format != format {
            Format::Gltf.default_coordinate_system()
        } else {
            self.coordinate_system()
        }
    }

    /// Generates the JSON Schema of a scene file.
    pub fn schema() -> String {
        crate::json::to_json(&schemars::schema_for!(Self))
    }

    /// Returns the scene's agents in meters, or the default agent if it has none.
    pub fn resolved_agents(&self) -> Vec<Agent> {
        if self.agents.is_empty() {
            return vec![Agent::default()];
        }
        self.agents.iter().map(|agent| agent.resolve(&self.coordinate_system())).collect()
    }

    /// The grid's cell size for `agent`, in meters.
    ///
    /// The default is a power of two that does not exceed the agent's width, so that no obstacle fits inside one cell.
    pub(crate) fn cell_size_for(&self, agent: &Agent) -> f64 {
        if let Some(spacing) = self.spacing {
            return spacing / self.coordinate_system().units_per_meter;
        }
        let max_cell_size = 2_f64.powf((2.0 * agent.radius).log2().floor());
        max_cell_size.min(DEFAULT_CELL_SIZE.max(max_cell_size / 2.0))
    }

    /// Validates the scene's values.
    ///
    /// # Errors
    ///
    /// Fails with a message that names the first invalid key.
    pub fn validate(&self) -> Result<()> {
        self.validate_values().map_err(Error::InvalidScene)
    }

    /// Describes the first invalid value, beginning with the path of its key. Returns `None` if the scene is valid.
    pub(crate) fn find_invalid_value(&self) -> Option<String> {
        self.validate_values().err()
    }

    /// Like [`Self::find_invalid_value`], but accepts any scene whose first file may still supply units, or targets for gates.
    pub(crate) fn find_invalid_value_before_import(&self) -> Option<String> {
        let format = self.geometry.first().and_then(GeometryFile::format);
        if matches!(format, Some(Format::Fbx | Format::Map | Format::Bsp)) { None } else { self.find_invalid_value() }
    }

    fn validate_values(&self) -> Validation {
        let coordinate_system = &self.coordinate_system();
        if self.geometry.is_empty() {
            return Err(r#"geometry: no level file is listed; add "geometry": [{"file": "level.glb"}]"#.into());
        }
        validate_units_per_meter("units_per_meter", coordinate_system.units_per_meter)?;
        validate_each("geometry", &self.geometry, GeometryFile::validate)?;
        if let Some(height) = self.kill_height.filter(|height| !height.is_finite()) {
            return Err(format!("kill_height: must be finite, but is {height}"));
        }
        self.diff.validate()?;
        validate_each("agents", &self.agents, |agent| agent.validate(coordinate_system))?;
        self.validate_names()?;
        let states = self.all_states();
        validate_each("sights", &self.sights, |sight| sight.validate(&states, &self.gates, coordinate_system))?;
        if let Some(units_per_meter) = self.navmesh.as_ref().and_then(|navmesh| navmesh.units_per_meter) {
            validate_units_per_meter("navmesh.units_per_meter", units_per_meter)?;
        }
        validate_each("states", &self.states, State::validate)?;
        validate_each("gates", &self.gates, |gate| gate.validate(&self.targets))?;
        validate_each("volumes", &self.volumes, |volume| volume.validate(coordinate_system))?;
        validate_each("links", &self.links, |link| link.validate(coordinate_system))?;
        validate_each("starts", &self.starts, |&start| validate_position("", start, coordinate_system))?;
        validate_each("targets", &self.targets, |target| target.validate(coordinate_system))?;
        let validate_state = |state: &Option<String>| validate_run_name(state.as_deref(), &states, &self.gates);
        validate_each("targets", &self.targets, |target| validate_state(&target.state))?;
        validate_each("volumes", &self.volumes, |volume| validate_state(&volume.state))?;
        if let Some(bounds) = &self.bounds {
            validate_box("bounds", bounds.min, bounds.max)?;
        }
        validate_each("refine", &self.refine, |refinement| refinement.validate(coordinate_system))?;
        self.validate_spacing()
    }

    fn validate_names(&self) -> Validation {
        validate_unique_names("agents", &self.resolved_agents(), |agent| &agent.name)?;
        validate_unique_names("targets", &self.targets, |target| &target.name)?;
        validate_unique_names("volumes", &self.volumes, |volume| &volume.name)?;
        validate_unique_names("links", &self.links, |link| &link.name)?;
        validate_unique_names("states", &self.states, |state| &state.name)?;
        validate_unique_names("gates", &self.gates, |gate| &gate.name)?;
        validate_unique_names("sights", &self.sights, |sight| &sight.name)
    }

    fn validate_spacing(&self) -> Validation {
        for agent in self.resolved_agents() {
            let cell_size = self.cell_size_for(&agent);
            let agent_width = 2.0 * agent.radius;
            if !(MIN_CELL_SIZE..=agent_width).contains(&cell_size) {
                let [value, min, max] = [cell_size, MIN_CELL_SIZE, agent_width]
                    .map(|meters| self.coordinate_system().length_to_level(meters));
                return Err(format!(
                    "spacing: must be from {min} to {max} (the width of \"{}\"), but is {value}",
                    agent.name
                ));
            }
        }
        Ok(())
    }
}
