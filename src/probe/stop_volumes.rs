//! Stop volumes: the regions at which exploration ends.
//!
//! They are the outside of the scene's bounds, deadly volumes, everything below the kill height, exits, and links that
//! trigger on entry.

use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Aabb3, ConvexRegion, LevelPoint, Plan, Point};
use crate::graph::EdgeKind;
use crate::scene::{Agent, MAX_COORDINATE, Scene, VolumeKind};

/// A launch that starts within this many meters of a jump pad's entry starts on that pad. It exceeds the margin within
/// which a link can be used.
const PAD_MARGIN: f64 = 3.0 * POSITION_TOLERANCE;

/// A face whose unit normal has a larger vertical component is a top or a bottom.
const MAX_SIDE_NORMAL_Z: f64 = 0.95;

/// The first point at which a segment enters a stop volume.
#[derive(Clone, Copy, Debug)]
pub struct StopCrossing {
    /// The position of the crossing along the segment, from 0 to 1.
    pub fraction: f64,
    /// The kind of the stop volume.
    pub kind: EdgeKind,
    /// The horizontal unit direction into the stop volume. `None` if it is entered through its top or bottom.
    pub outward: Option<Plan>,
}

/// The stop volumes for one agent, as regions for the position of its feet.
#[derive(Clone, Debug, Default)]
pub struct StopVolumes {
    /// The box that the feet must stay inside.
    allowed_bounds: Option<Aabb3>,
    /// The regions that the feet must stay outside, each with its kind.
    excluded_regions: Vec<(ConvexRegion, EdgeKind)>,
}

impl StopVolumes {
    /// Collects the stop volumes of `scene`. `forced_link_entries` are the entries of the links that trigger on entry.
    pub(crate) fn new(scene: &Scene, agent: &Agent, forced_link_entries: impl Iterator<Item = ConvexRegion>) -> Self {
        let coordinate_system = scene.coordinate_system();
        // The feet sink below the floor at a ledge, and bounds are often drawn flush with the floor.
        let allowed_bounds = (scene.bounds.as_ref())
            .map(|bounds| coordinate_system.box_to_world(bounds.min, bounds.max))
            .map(|bounds| Aabb3 { min: bounds.min - Point::Z * agent.radius, ..bounds });
        let mut excluded_regions = Vec::new();
        for volume in &scene.volumes {
            let region = || volume.to_region(&coordinate_system);
            match volume.kind {
                // The collision shape has the crouched height, so a hazard that the agent can crouch under is passable.
                VolumeKind::Deadly => {
                    excluded_regions
                        .push((region().extended_downward(agent.collision_shape().height), EdgeKind::Deadly));
                }
                VolumeKind::Exit => excluded_regions.push((expand_by_agent_height(&region(), agent), EdgeKind::Exit)),
                VolumeKind::Forbidden | VolumeKind::Water | VolumeKind::Harmful => {}
            }
        }
        if let Some(kill_height) = scene.kill_height {
            let max_z = coordinate_system.to_world(LevelPoint([kill_height; 3])).z;
            excluded_regions.push((Aabb3 { min: Point::MIN, max: Point::MAX.with_z(max_z) }.into(), EdgeKind::Deadly));
        }
        excluded_regions.extend(forced_link_entries.map(|entry| (entry, EdgeKind::Link)));
        Self { allowed_bounds, excluded_regions }
    }

    /// Intersects the allowed bounds with `limit`.
    pub(crate) fn restrict_bounds(&mut self, limit: Aabb3) {
        self.allowed_bounds = Some(match self.allowed_bounds {
            Some(bounds) => Aabb3 { min: bounds.min.max(limit.min), max: bounds.max.min(limit.max) },
            None => limit,
        });
    }

    /// Whether there are no stop volumes.
    pub fn is_empty(&self) -> bool {
        self.allowed_bounds.is_none() && self.excluded_regions.is_empty()
    }

    /// Whether no stop volume overlaps `bounds`.
    pub(crate) fn is_clear(&self, bounds: &Aabb3) -> bool {
        self.allowed_bounds.is_none_or(|allowed| allowed.contains(bounds.min) && allowed.contains(bounds.max))
            && !self.excluded_regions.iter().any(|(excluded, _)| excluded.overlaps(bounds))
    }

    /// Finds the height of the highest top above `position`, among the excluded regions that contain it.
    pub(crate) fn find_top_height(&self, position: Point) -> Option<f64> {
        let containing = self.excluded_regions.iter().filter(|(excluded, _)| excluded.contains(position));
        containing.map(|(excluded, _)| excluded.find_height_range(position).1).reduce(f64::max)
    }

    /// Finds where the segment from `start` to `end` first enters a stop volume.
    ///
    /// A segment that starts inside a stop volume and ends outside it does not cross that volume.
    pub fn find_crossing(&self, start: Point, end: Point) -> Option<StopCrossing> {
        find_first_crossing(self.allowed_bounds.as_ref(), self.excluded_regions.iter(), start, end)
    }

    /// Truncates `path` at the first stop volume that it enters, and returns the kind of that volume.
    ///
    /// If `falls_out_of_world`, the path continues straight down from its last point, and the bottom of the scene's
    /// bounds does not stop it. If `is_pad_launch`, the jump pad on which the path starts does not stop it.
    pub(crate) fn truncate_path(
        &self,
        path: &mut Vec<Point>,
        falls_out_of_world: bool,
        is_pad_launch: bool,
    ) -> Option<EdgeKind> {
        let last = *path.last()?;
        let final_point = if falls_out_of_world { last - Point::Z * MAX_COORDINATE } else { last };
        let first_index = if is_pad_launch { self.count_points_on_pad(path).min(path.len() - 1) } else { 0 };
        let path_bounds = Aabb3::from_points(path.iter().copied().chain([final_point]));
        let near_regions: Vec<_> =
            self.excluded_regions.iter().filter(|(region, _)| region.bounds().overlaps(&path_bounds)).collect();
        for index in first_index..path.len() {
            let start = path[index];
            let end = path.get(index + 1).copied().unwrap_or(final_point);
            let mut crossing =
                find_first_crossing(self.allowed_bounds.as_ref(), near_regions.iter().copied(), start, end);
            if falls_out_of_world
                && crossing.is_some_and(|crossing| crossing.kind == EdgeKind::Bounds)
                && self.allowed_bounds.is_some_and(|allowed| end.z < allowed.min.z)
            {
                crossing = find_first_crossing(None, near_regions.iter().copied(), start, end);
            }
            if let Some(crossing) = crossing {
                path.truncate(index + 1);
                path.push(start.lerp(end, crossing.fraction));
                return Some(crossing.kind);
            }
        }
        None
    }

    /// Counts the leading points of `path` that are in the entry of a link that also contains its first point.
    fn count_points_on_pad(&self, path: &[Point]) -> usize {
        let is_on_pad = |point: Point| {
            self.excluded_regions.iter().any(|(entry, kind)| {
                *kind == EdgeKind::Link && entry.is_near(path[0], PAD_MARGIN) && entry.is_near(point, PAD_MARGIN)
            })
        };
        path.iter().take_while(|&&point| is_on_pad(point)).count()
    }
}

/// Finds where a segment first leaves `allowed_bounds` or enters one of `excluded_regions`.
fn find_first_crossing<'a>(
    allowed_bounds: Option<&Aabb3>,
    excluded_regions: impl Iterator<Item = &'a (ConvexRegion, EdgeKind)>,
    start: Point,
    end: Point,
) -> Option<StopCrossing> {
    let bounds_crossing = allowed_bounds.filter(|allowed| !allowed.contains(end)).map(|allowed| {
        let fraction = allowed.clip_segment(start, end).map_or(0.0, |(_, exit_fraction)| exit_fraction);
        let outward = to_side_direction(allowed.find_face_normal(start.lerp(end, fraction)));
        StopCrossing { fraction, kind: EdgeKind::Bounds, outward }
    });
    let region_crossings = excluded_regions.filter_map(|&(ref excluded, kind)| {
        let (fraction, _) = excluded.clip_segment(start, end)?;
        if excluded.contains(start) && !excluded.contains(end) {
            return None;
        }
        let outward = to_side_direction(-excluded.find_face_normal(start.lerp(end, fraction)));
        Some(StopCrossing { fraction, kind, outward })
    });
    region_crossings.chain(bounds_crossing).min_by(|a, b| a.fraction.total_cmp(&b.fraction))
}

/// Returns the positions of the feet at which any part of the agent's axis is inside `region`.
pub fn expand_by_agent_height(region: &ConvexRegion, agent: &Agent) -> ConvexRegion {
    region.extended_downward(agent.height)
}

/// Returns the horizontal direction of a face's `normal`, or `None` for a top or bottom face.
fn to_side_direction(normal: Point) -> Option<Plan> {
    (normal.z.abs() <= MAX_SIDE_NORMAL_Z).then(|| normal.truncate().normalize())
}
