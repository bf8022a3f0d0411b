//! The volumes in which an agent swims.

use crate::geometry::tolerance::{POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{Aabb3, ConvexRegion, Point};
use crate::scene::{Agent, Scene, VolumeKind};

/// Added to the height to which a swimmer can climb out, in meters, so that a bank of exactly one step is included.
const CLIMB_OUT_MARGIN: f64 = POSITION_TOLERANCE;

/// Water volumes stacked with a gap below this many meters are one body of water.
const MAX_STACKING_GAP: f64 = SKIN_WIDTH;

/// The scene's water, as regions for the position of the feet. Empty for an agent that does not swim.
#[derive(Clone, Debug, Default)]
pub(crate) struct Water {
    /// The positions at which the agent floats: some of the lower half of its axis is in the water.
    buoyant_regions: Vec<ConvexRegion>,
    /// `buoyant_regions`, expanded by the banks and the air that the agent passes through as it climbs out.
    swimmable_regions: Vec<ConvexRegion>,
    /// The bounding box of each of `swimmable_regions`.
    swimmable_boxes: Vec<Aabb3>,
    /// The distance between the positions at which a segment is tested, in meters.
    sampling_interval: f64,
}

impl Water {
    /// Collects the water volumes of `scene` for `agent`.
    pub fn new(scene: &Scene, agent: &Agent) -> Self {
        let buoyant_regions: Vec<ConvexRegion> = (scene.volumes.iter())
            .filter(|volume| agent.swims && volume.kind == VolumeKind::Water)
            .map(|volume| volume.to_region(&scene.coordinate_system()).extended_downward(agent.height / 2.0))
            .collect();
        let diameter = 2.0 * agent.radius;
        let margin = Point::new(diameter, diameter, 0.0);
        let offsets = Aabb3 { min: -margin, max: margin.with_z(agent.max_bank_height() + CLIMB_OUT_MARGIN) };
        let swimmable_regions: Vec<ConvexRegion> =
            buoyant_regions.iter().map(|region| region.expanded_by_box(&offsets)).collect();
        let swimmable_boxes = swimmable_regions.iter().map(ConvexRegion::bounds).collect();
        Self { buoyant_regions, swimmable_regions, swimmable_boxes, sampling_interval: agent.radius }
    }

    /// Whether there is no water in which the agent swims.
    pub fn is_empty(&self) -> bool {
        self.buoyant_regions.is_empty()
    }

    /// Whether the agent floats with its feet at `position`.
    pub fn is_buoyant_at(&self, position: Point) -> bool {
        self.buoyant_regions.iter().any(|region| region.contains(position))
    }

    /// The bounding boxes of the regions that a swimmer's feet can be in, ignoring obstacles.
    pub fn swimmable_boxes(&self) -> &[Aabb3] {
        &self.swimmable_boxes
    }

    /// Whether a swimmer can reach any part of `bounds`, ignoring obstacles.
    pub fn overlaps_swimmable(&self, bounds: &Aabb3) -> bool {
        self.swimmable_regions.iter().any(|swimmable| swimmable.overlaps(bounds))
    }

    /// Whether a swimmer can reach `position`, ignoring obstacles.
    pub fn is_swimmable(&self, position: Point) -> bool {
        self.swimmable_regions.iter().any(|swimmable| swimmable.contains(position))
    }

    /// Whether a swimmer can follow the segment from `start` to `end`, ignoring obstacles.
    pub fn is_segment_swimmable(&self, start: Point, end: Point) -> bool {
        let step_count = (start.distance(end) / self.sampling_interval).ceil();
        (1..=step_count as usize).all(|index| self.is_swimmable(start.lerp(end, index as f64 / step_count)))
    }

    /// Finds the height of the water surface above `position`. Returns `position.z` if it is not in the water.
    pub fn find_surface_height(&self, position: Point) -> f64 {
        let mut height = position.z;
        while let Some(region) =
            self.buoyant_regions.iter().find(|region| region.contains(position.with_z(height + MAX_STACKING_GAP)))
        {
            // The lower bound guarantees progress, whatever the rounding.
            height = region.find_height_range(position).1.max(height + MAX_STACKING_GAP);
        }
        height
    }

    /// Finds where `path` first enters the water. Returns the index of that segment and the position.
    pub fn find_entry(&self, path: &[Point]) -> Option<(usize, Point)> {
        path.windows(2).enumerate().find_map(|(index, segment)| {
            let clipped = self.buoyant_regions.iter().filter_map(|region| region.clip_segment(segment[0], segment[1]));
            let fraction = clipped.map(|(entry_fraction, _)| entry_fraction).min_by(f64::total_cmp)?;
            Some((index, segment[0].lerp(segment[1], fraction)))
        })
    }
}
