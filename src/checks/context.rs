//! The inputs that all checks share.

use std::sync::OnceLock;

use crate::controller::{BuiltinMover, BuiltinMoverFactory, GroundContact};
use crate::explore::Explorer;
use crate::geometry::{ConvexRegion, LevelPoint, Point};
use crate::graph::{Coverage, Distances, Regions, SampleId};
use crate::level::{Level, TriangleId};
use crate::probe::expand_by_agent_height;
use crate::route::Destination;
use crate::scene::{Agent, Scene, VolumeKind};

/// The distance fields of one exploration. Each is computed when a finding or a route first needs it.
#[derive(Default)]
pub struct DistanceCache {
    shortest: OnceLock<Distances>,
    easiest: OnceLock<Distances>,
}

impl DistanceCache {
    /// Returns the shortest distances from the starts, if they have been computed.
    pub fn into_shortest(self) -> Option<Distances> {
        self.shortest.into_inner()
    }
}

/// One agent's finished exploration of one level, in one state and with one set of keys.
#[derive(Clone, Copy)]
pub struct CheckContext<'a> {
    /// The scene, which also gives the coordinate system of messages.
    pub scene: &'a Scene,
    /// The level, without the objects that the state and the keys remove.
    pub level: &'a Level,
    /// The agent that explored the level.
    pub agent: &'a Agent,
    /// The explorer that produced `coverage`, with the mover under test.
    pub explorer: &'a Explorer<'a>,
    /// The factory of built-in movers, which serve as the reference for what the geometry allows.
    pub reference: &'a BuiltinMoverFactory<'a>,
    /// The reached ground and its traversals.
    pub coverage: &'a Coverage,
    /// The strongly connected regions of `coverage`.
    pub regions: &'a Regions,
    /// For each region, whether it is safe, that is, not a trap.
    pub is_safe_region: &'a [bool],
    /// The distance fields of `coverage`.
    pub distance_cache: &'a DistanceCache,
    /// The name of the state, including the keys.
    pub state: &'a str,
    /// The names of the keys that the agent has collected, and of the gates that have consumed one.
    pub keys: &'a [String],
}

impl<'a> CheckContext<'a> {
    /// The shortest distances from the starts.
    pub fn shortest_distances(&self) -> &'a Distances {
        self.distance_cache.shortest.get_or_init(|| Distances::from_starts(self.coverage))
    }

    /// The distances from the starts along the routes with the fewest and easiest jumps.
    pub fn easiest_distances(&self) -> &'a Distances {
        if self.agent.jump == 0.0 {
            self.shortest_distances()
        } else {
            self.distance_cache.easiest.get_or_init(|| Distances::from_starts_by_difficulty(self.coverage))
        }
    }

    /// The length of the shortest route from a start to `destination`, in meters.
    pub(super) fn distance_to(&self, destination: Destination) -> f64 {
        destination.distance(self.coverage, self.shortest_distances())
    }

    /// Finds the item with the shortest route from a start. `group` must not be empty.
    pub(super) fn find_nearest<'t, T>(&self, group: &'t [T], destination_of: impl Fn(&T) -> Destination) -> &'t T {
        let distance = |item: &T| self.distance_to(destination_of(item));
        group.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("group must not be empty")
    }

    pub(super) fn to_destination(self, sample: SampleId) -> Destination {
        Destination::from_sample(self.coverage, sample)
    }

    pub(super) fn to_level_position(self, position: Point) -> LevelPoint {
        self.scene.coordinate_system().to_level(position)
    }

    pub(super) fn format_length(self, meters: f64) -> String {
        self.scene.coordinate_system().format_length(meters)
    }

    /// Formats the name of the object that `triangle` belongs to, in quotation marks.
    pub(super) fn quote_object_name(&self, triangle: TriangleId) -> String {
        format!("\"{}\"", self.level.format_part_name(triangle))
    }

    pub(super) fn create_reference_mover(&self) -> BuiltinMover<'a> {
        self.reference.create_mover_for(self.agent)
    }

    /// Finds the ground under a sample at `feet`.
    pub(super) fn find_ground(&self, mover: &mut BuiltinMover, feet: Point) -> Option<GroundContact> {
        mover.find_ground_contact(feet, self.agent.ground_search_distance())
    }

    /// Finds the triangle that supports the agent at `feet`.
    pub(super) fn find_ground_triangle(&self, mover: &mut BuiltinMover, feet: Point) -> Option<TriangleId> {
        Some(self.find_ground(mover, feet)?.triangle)
    }

    /// Whether `feet` is outside the bounds, or in a volume at which the exploration stops.
    pub(super) fn is_in_stop_volume(&self, feet: Point) -> bool {
        self.explorer.stop_volumes.find_crossing(feet, feet).is_some()
    }

    /// Collects, for each harmful volume, the positions of the feet at which the agent is inside it.
    pub(super) fn collect_harmful_regions(&self) -> Vec<ConvexRegion> {
        let volumes = self.scene.volumes.iter().filter(|volume| volume.kind == VolumeKind::Harmful);
        volumes
            .map(|volume| expand_by_agent_height(&volume.to_region(&self.scene.coordinate_system()), self.agent))
            .collect()
    }

    /// The slope of `triangle` in degrees, whichever side faces up.
    pub(super) fn slope_degrees(&self, triangle: TriangleId) -> f64 {
        self.level.area_normal(triangle).normalize().z.abs().acos().to_degrees()
    }
}
