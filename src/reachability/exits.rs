//! The exits of a level: targets with `exit`, and exit volumes.

use super::target_reach::collect_exit_targets;
use crate::clustering::group_by_pairs;
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{ConvexRegion, Point};
use crate::graph::{Coverage, EdgeKind, RegionId, Regions, SampleId, Traversal, TraversalEnd};
use crate::probe::expand_by_agent_height;
use crate::route::Destination;
use crate::scene::{Agent, Expect, Scene, Volume, VolumeKind};

/// Contours stop up to this far short of an exit volume, in meters.
const CONTACT_MARGIN: f64 = 2.0 * POSITION_TOLERANCE;

/// Exit volumes that touch each other. They are one exit, because the exploration stops at the first of them.
pub struct VolumeExit<'a> {
    /// The volumes, in the scene's order. There is at least one.
    pub volumes: Vec<&'a Volume>,
    /// For each volume, the positions of the feet at which the agent touches it.
    feet_regions: Vec<ConvexRegion>,
}

impl<'a> VolumeExit<'a> {
    /// Groups the exit volumes of `scene` into exits.
    pub fn find_all(scene: &'a Scene, agent: &Agent) -> Vec<Self> {
        let coordinate_system = scene.coordinate_system();
        let volumes: Vec<&Volume> = scene.volumes.iter().filter(|volume| volume.kind == VolumeKind::Exit).collect();
        let pad = |volume: &Volume| volume.to_region(&coordinate_system).expanded(Point::splat(CONTACT_MARGIN));
        let regions: Vec<ConvexRegion> = volumes.iter().map(|volume| pad(volume)).collect();
        let mut touching_pairs = Vec::new();
        for (index, region) in regions.iter().enumerate() {
            let earlier = (0..index).filter(|&other| region.may_overlap(&regions[other]));
            touching_pairs.extend(earlier.map(|other| (other, index)));
        }
        let create_exit = |volumes: Vec<&'a Volume>| Self {
            feet_regions: volumes.iter().map(|volume| expand_by_agent_height(&pad(volume), agent)).collect(),
            volumes,
        };
        group_by_pairs(volumes, touching_pairs).into_iter().map(create_exit).collect()
    }

    /// Whether a contour or a traversal of `coverage` ends at this exit.
    pub fn is_reached_in(&self, coverage: &Coverage) -> bool {
        let on_ground = find_exit_samples(coverage).map(|sample| coverage.sample_position(sample));
        on_ground.chain(find_exit_traversals(coverage).map(Traversal::end_position)).any(|feet| self.contains(feet))
    }

    /// Lists the `state` of each volume that must be reached, unless an exit target inside it already requires that.
    pub fn list_required_states(&self, scene: &Scene) -> Vec<Option<&'a str>> {
        let has_required_target = |volume: &Volume| {
            scene.targets.iter().any(|target| {
                target.exit
                    && target.expect == Expect::Reachable
                    && target.state == volume.state
                    && self.contains(target.world_position(&scene.coordinate_system()))
            })
        };
        let required =
            self.volumes.iter().filter(|volume| volume.expect == Expect::Reachable && !has_required_target(volume));
        required.map(|volume| volume.state.as_deref()).collect()
    }

    fn contains(&self, feet: Point) -> bool {
        self.feet_regions.iter().any(|region| region.contains(feet))
    }
}

fn find_exit_samples(coverage: &Coverage) -> impl Iterator<Item = SampleId> {
    coverage.boundary.iter().filter(|boundary| boundary.kind == EdgeKind::Exit).map(|boundary| boundary.sample)
}

fn find_exit_traversals(coverage: &Coverage) -> impl Iterator<Item = &Traversal> {
    coverage.traversals.iter().filter(|traversal| traversal.end == TraversalEnd::StopVolume(EdgeKind::Exit))
}

/// Whether the agent reaches an exit. `target_destinations` has the result of `find_target_destination` for each
/// of the scene's targets.
pub fn is_any_exit_reached(scene: &Scene, coverage: &Coverage, target_destinations: &[Option<Destination>]) -> bool {
    scene.targets.iter().zip(target_destinations).any(|(target, destination)| target.exit && destination.is_some())
        || coverage.edge_kinds.contains(&EdgeKind::Exit)
        || find_exit_traversals(coverage).next().is_some()
}

/// Finds the regions from which the agent reaches an exit, on the ground or during one traversal.
pub fn find_exit_regions(scene: &Scene, agent: &Agent, coverage: &Coverage, regions: &Regions) -> Vec<RegionId> {
    if !scene.has_exit() {
        return Vec::new();
    }
    let takeoffs = find_exit_traversals(coverage).filter_map(|traversal| traversal.source);
    let mut found: Vec<RegionId> =
        find_exit_samples(coverage).chain(takeoffs).map(|sample| regions.sample_region(sample)).collect();
    for exit in collect_exit_targets(scene, agent) {
        found.extend(exit.find_regions(coverage, regions));
    }
    found
}
