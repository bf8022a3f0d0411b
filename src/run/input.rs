//! Reads a scene's files into the input of a run.

use rayon::prelude::*;

use super::input_hash::{hash_input, level_fingerprint};
use super::platforms::connect_platforms;
use super::settings_warnings::check_level;
use super::start_selection::select_starts;
use super::statistics::RunStatistics;
use crate::error::{Error, Result};
use crate::geometry::LevelPoint;
use crate::import::LevelFile;
use crate::import::quake::GameplayData;
use crate::level::{Level, Mesh, Pattern, Role, Spawn};
use crate::scene::{MAX_COORDINATE, Scene, add_entities, read_navmesh};

/// A scene together with the geometry that its files hold.
pub struct Input {
    /// The scene, including the axes, units and entities that its files contribute.
    pub scene: Scene,
    pub(super) level: Level,
    pub(super) navmesh: Option<Level>,
    pub(super) spawns: Vec<Spawn>,
    pub(super) statistics: RunStatistics,
}

/// Reads the scene's files, transforms them into its coordinates and assigns roles. A scene without an up axis or units
/// takes those that its first file states.
fn read_files(scene: &mut Scene) -> Result<Vec<LevelFile>> {
    // Collecting the results before the errors makes the reported error independent of thread timing.
    let results: Vec<Result<LevelFile>> =
        scene.geometry.par_iter().map(|entry| LevelFile::read_with(&entry.file, entry.outside_buffers)).collect();
    let mut files = results.into_iter().collect::<Result<Vec<_>>>()?;
    let authored_up = scene.up;
    let authored_units = scene.units_per_meter;
    if let Some(stated) = files.first().and_then(|first| first.mesh.coordinate_system) {
        scene.up = scene.up.or(Some(stated.up));
        scene.units_per_meter = scene.units_per_meter.or(Some(stated.units_per_meter));
    }
    // Gates are validated later, because they may refer to targets that entities have yet to add.
    Scene { gates: Vec::new(), ..scene.clone() }.validate()?;
    for (index, (entry, file)) in scene.geometry.iter().zip(&mut files).enumerate() {
        let mut entry = entry.clone();
        // The scene's own up axis and units describe the first file, and every other file that does not state its own.
        if index == 0 || file.mesh.coordinate_system.is_none() {
            entry.up = entry.up.or(authored_up);
            entry.units_per_meter = entry.units_per_meter.or(authored_units);
        }
        entry.transform_into_scene(file, &scene.coordinate_system(), scene.entities != Some(false))?;
        entry.assign_roles(file, &scene.objects)?;
    }
    for (index, rule) in scene.objects.iter().enumerate() {
        let pattern = Pattern::new(&rule.name);
        let mut objects = files.iter().flat_map(|file| &file.mesh.objects);
        if !objects.any(|object| pattern.matches(&object.name, &object.path())) {
            return Err(Error::InvalidScene(format!(
                "objects[{index}].name: the level has no object \"{}\"; `walkmonster inspect` lists them",
                rule.name
            )));
        }
    }
    Ok(files)
}

/// Reads the scene's files into one level, and collects their spawn markers.
fn read_level(scene: &mut Scene) -> Result<(Level, Vec<Spawn>)> {
    let (meshes, games): (Vec<Mesh>, Vec<Option<GameplayData>>) =
        read_files(scene)?.into_iter().map(|file| (file.mesh, file.game)).unzip();
    let mut level = Level::from_meshes(&meshes, &scene.coordinate_system());
    let first_path = &scene.geometry[0].file;
    if level.solid_triangles().next().is_none() {
        let problem = "no triangle with an area is solid; give a file the role both or collision";
        return Err(Error::bad_file(first_path, problem));
    }
    let bounds = level.bounds();
    if bounds.min.abs().max(bounds.max.abs()).max_element() > MAX_COORDINATE {
        let problem = "it extends over 1,000 km from the origin; remove the stray vertex or set units_per_meter";
        return Err(Error::bad_file(first_path, problem));
    }
    if scene.entities != Some(false)
        && let Some(game) = games.iter().flatten().next()
    {
        add_entities(scene, game, &level);
        scene.validate()?;
        level = connect_platforms(scene, game, level);
    }
    Ok((level, meshes.into_iter().flat_map(|mesh| mesh.spawns).collect()))
}

impl Input {
    /// Reads the level files and the navmesh that `scene` names.
    ///
    /// # Errors
    ///
    /// Fails if the scene is invalid, if a file cannot be read, or if an object that may be solid cannot be read and
    /// the scene does not exclude it.
    pub fn read(mut scene: Scene) -> Result<Self> {
        if let Some(problem) = scene.find_invalid_value_before_import() {
            return Err(Error::InvalidScene(problem));
        }
        let mut statistics = RunStatistics::default();
        let (level, spawns) = statistics.measure("read", || read_level(&mut scene))?;
        let navmesh = scene.navmesh.as_ref().map(|file| read_navmesh(file, &scene)).transpose()?;
        Ok(Self { scene, level, navmesh, spawns, statistics })
    }

    /// Pairs `scene` with a level that is already in memory. The scene's files are not read.
    pub fn new(scene: Scene, level: Level) -> Self {
        Self { scene, level, navmesh: None, spawns: Vec::new(), statistics: RunStatistics::default() }
    }

    /// Adds a game's navmesh that is already in memory.
    #[cfg(test)]
    pub fn with_navmesh(self, navmesh: Level) -> Self {
        Self { navmesh: Some(navmesh), ..self }
    }

    /// Returns a note for the report if the files alone made some objects non-solid, which the user may not expect.
    pub(super) fn collect_notes(&self) -> Vec<String> {
        let count_objects = |role: Role| self.level.objects().iter().filter(|object| object.role == role).count();
        let [visual_count, collision_count] = [Role::Visual, Role::Collision].map(count_objects);
        let has_explicit_roles =
            !self.scene.objects.is_empty() || self.scene.geometry.iter().any(|entry| entry.role.is_some());
        if has_explicit_roles || visual_count == 0 {
            return Vec::new();
        }
        vec![format!(
            "By the level's colliders or collision names, {visual_count} of its objects are drawn only and \
             {collision_count} are solid only. To make all of them solid, give the file the role \"both\" in a scene."
        )]
    }

    /// Returns the scene's starts, else the level's spawn markers, else a guessed position.
    ///
    /// # Errors
    ///
    /// Fails if a start must be guessed and the level has no ground on which the agent fits.
    pub fn resolve_starts(&self) -> Result<Vec<LevelPoint>> {
        if !self.scene.starts.is_empty() {
            return Ok(self.scene.starts.clone());
        }
        Ok(select_starts(&self.scene, &self.level, &self.scene.resolved_agents()[0], &self.spawns)?.starts)
    }

    /// Returns warnings that the level appears to be read with the wrong up axis or units.
    pub fn collect_settings_warnings(&self) -> Vec<String> {
        check_level(&self.scene, &self.level, &self.scene.resolved_agents()[0])
    }

    /// A hash that is equal for two inputs that give the same run with this build of the program. It covers what was
    /// read, so a new texture or export date does not change it, and a glTF file's buffers do.
    pub fn content_hash(&self) -> String {
        hash_input(&self.scene, &self.spawns, std::iter::once(&self.level).chain(&self.navmesh))
    }

    pub(crate) fn level_fingerprint(&self) -> String {
        level_fingerprint(&self.level, &self.scene.coordinate_system())
    }

    /// Whether the level's files have spawn markers.
    pub fn has_spawns(&self) -> bool {
        !self.spawns.is_empty()
    }
}
