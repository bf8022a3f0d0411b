//! Doors, lifts and trains. They are treated as out of the way, but their top surface is ground wherever they stop.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::entity::{Entity, compute_heading};
use super::game::Engine;
use super::polyhedron::Polygon;
use crate::geometry::Aabb3;

// Spawn flags.
const DOOR_STARTS_OPEN: u32 = 1;
const BOBS_ALONG_X: u32 = 1;
const BOBS_ALONG_Y: u32 = 2;

/// The games' default for `lip`, the part of a door or lift that does not retract, in units.
const DEFAULT_LIP: f64 = 8.0;

/// Quake 3's default for the amplitude of a `func_bobbing`, in units.
const DEFAULT_BOB_AMPLITUDE: f64 = 32.0;

/// Upper limit on the stops of a train, each of which adds geometry.
const MAX_STOP_COUNT: usize = 64;

/// The games let a player stand on a face whose unit normal has a z component above this.
const MIN_FLOOR_NORMAL_Z: f64 = 0.7;

/// The width of Quake 3's player, in units. A narrower surface does not count as a floor.
const MIN_FLOOR_WIDTH: f64 = 30.0;

/// Faces at most this many units below the top, which is the height of a step, belong to the top surface.
const TOP_SURFACE_DEPTH: f64 = 18.0;

/// A stop this many units above another leaves no headroom on the lower one, because the player is 56 units tall.
const OBSTRUCTING_HEIGHTS: RangeInclusive<f64> = 1.0..=57.0;

/// The faces of a moving entity on which a player can stand.
pub(super) struct TopSurface<'a> {
    pub faces: Vec<&'a Polygon>,
    pub bounds: Aabb3,
}

impl<'a> TopSurface<'a> {
    /// Returns `None` if the entity has no surface that is wide enough to stand on.
    pub fn find(entity: &'a Entity) -> Option<Self> {
        let is_floor =
            |face: &&Polygon| (face[1] - face[0]).cross(face[2] - face[0]).normalize_or_zero().z > MIN_FLOOR_NORMAL_Z;
        let is_wide = |bounds: &Aabb3| bounds.size().truncate().min_element() >= MIN_FLOOR_WIDTH;
        let solid_faces =
            entity.brushes.iter().filter(|brush| brush.contents.is_solid()).flat_map(|brush| &brush.faces);
        let floors: Vec<(&Polygon, Aabb3)> =
            solid_faces.filter(is_floor).map(|face| (face, Aabb3::from_points(face.iter().copied()))).collect();
        // A lift's floor may be below its railings, so wide faces take precedence.
        let all_bounds = floors.iter().map(|&(_, bounds)| bounds);
        let highest_wide = all_bounds.clone().filter(is_wide).map(|bounds| bounds.max.z).reduce(f64::max);
        let height = highest_wide.or(all_bounds.map(|bounds| bounds.max.z).reduce(f64::max))?;
        let mut surface = Self { faces: Vec::new(), bounds: Aabb3::EMPTY };
        for (face, bounds) in floors {
            if (height - TOP_SURFACE_DEPTH..=height).contains(&bounds.max.z) {
                surface.faces.push(face);
                surface.bounds = surface.bounds.union(&bounds);
            }
        }
        is_wide(&surface.bounds).then_some(surface)
    }

    /// Whether the surface at `offset` would take the headroom of another stop. Such a stop can be omitted, because it
    /// is within a jump of the lower one.
    pub fn obstructs_lower_stop(&self, offset: DVec3, stop_offsets: &[DVec3]) -> bool {
        stop_offsets.iter().map(|&lower| offset - lower).any(|difference| {
            OBSTRUCTING_HEIGHTS.contains(&difference.z)
                && difference.abs().truncate().cmplt(self.bounds.size().truncate()).all()
        })
    }
}

/// Returns the offset of each stop from where the entity was built, or `None` if its class has no stops.
pub(super) fn compute_stop_offsets(entity: &Entity, entities: &[Entity], engine: Engine) -> Option<Vec<DVec3>> {
    // Quake cannot tell a value of 0 from a missing key.
    let lip = entity.get_number("lip").filter(|&lip| lip != 0.0 || engine == Engine::Quake3).unwrap_or(DEFAULT_LIP);
    match entity.class() {
        "func_door" => Some(compute_door_offsets(entity, lip)),
        "func_plat" => {
            let height = entity.get_number("height").filter(|&height| height != 0.0);
            Some(vec![DVec3::NEG_Z * height.unwrap_or(entity.bounds().size().z - lip), DVec3::ZERO])
        }
        "func_bobbing" => Some(compute_bobbing_offsets(entity)),
        "func_train" => Some(compute_train_offsets(entity, entities, engine)),
        _ => None,
    }
}

fn compute_door_offsets(door: &Entity, lip: f64) -> Vec<DVec3> {
    let direction = compute_heading(door);
    let travel = direction * (direction.abs().dot(door.bounds().size()) - lip);
    // A door that moves vertically is a lift. One that slides is a hatch or a bridge, and counts at its destination.
    if travel.z.abs() > travel.truncate().length() {
        vec![DVec3::ZERO, travel]
    } else if door.has_flag(DOOR_STARTS_OPEN) {
        vec![DVec3::ZERO]
    } else {
        vec![travel]
    }
}

fn compute_bobbing_offsets(entity: &Entity) -> Vec<DVec3> {
    let axis = if entity.has_flag(BOBS_ALONG_X) {
        DVec3::X
    } else if entity.has_flag(BOBS_ALONG_Y) {
        DVec3::Y
    } else {
        DVec3::Z
    };
    let amplitude = entity.get_number("height").unwrap_or(DEFAULT_BOB_AMPLITUDE);
    [-1.0, 0.0, 1.0].map(|phase| axis * phase * amplitude).into()
}

fn collect_waypoints<'a>(train: &'a Entity, entities: &'a [Entity]) -> Vec<&'a Entity> {
    let mut waypoints: Vec<&Entity> = Vec::new();
    while let Some(next) =
        waypoints.last().unwrap_or(&train).find_targets(entities).find(|next| next.class() == "path_corner")
        && waypoints.len() < MAX_STOP_COUNT
        && waypoints.iter().all(|visited| visited.index != next.index)
    {
        waypoints.push(next);
    }
    waypoints
}

fn compute_train_offsets(train: &Entity, entities: &[Entity], engine: Engine) -> Vec<DVec3> {
    let waypoints = collect_waypoints(train, entities);
    // The anchor is the point of the train that the game moves to each waypoint.
    let anchor = if engine == Engine::Quake { train.bounds().min } else { train.origin() };
    waypoints.iter().map(|waypoint| waypoint.origin() - anchor).collect()
}

/// Whether `train` goes on from its last waypoint to its first.
pub fn has_closed_path(train: &Entity, entities: &[Entity]) -> bool {
    let waypoints = collect_waypoints(train, entities);
    waypoints
        .first()
        .zip(waypoints.last())
        .is_some_and(|(first, last)| last.find_targets(entities).any(|next| next.index == first.index))
}
