//! The steps that lead out of a stage: collecting a key, or using one on a gate.

use super::object_states::find_matching_objects;
use super::stage::{StageContext, Step};
use crate::geometry::tolerance::{POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{Aabb3, ConvexRegion, Plan, Point};
use crate::graph::{Coverage, RegionId, Regions, SampleId};
use crate::level::Level;
use crate::reachability::{find_target_destination, find_target_regions};
use crate::route::Destination;
use crate::scene::{Gate, Inventory};

/// The agent touches a gate from this distance, in meters, because contours stop short of it.
const TOUCH_MARGIN: f64 = 2.0 * POSITION_TOLERANCE;

/// For each triangle of the objects of `gate`, the positions of the feet at which the agent's box touches it.
fn collect_touch_regions(context: &StageContext, gate: &Gate) -> Vec<ConvexRegion> {
    let StageContext { level, agent, .. } = *context;
    let half_width = Plan::splat(agent.radius);
    let offsets = Aabb3 { min: -half_width.extend(agent.height), max: half_width.extend(0.0) };
    let offsets = offsets.expanded(Point::splat(TOUCH_MARGIN));
    let objects = gate.without.iter().chain(&gate.with).flat_map(|pattern| find_matching_objects(level, pattern));
    let to_region = |triangle| {
        // A hull needs thickness.
        let thickness = level.area_normal(triangle).normalize_or_zero() * SKIN_WIDTH;
        let vertices = level.triangle_positions(triangle);
        ConvexRegion::from_points(&[vertices, vertices.map(|vertex| vertex - thickness)].concat())
            .expanded_by_box(&offsets)
    };
    objects.flat_map(|object| object.triangles.clone()).map(to_region).collect()
}

/// Finds where the agent can touch `gate`: pairs of a sample before the touch and the sample after it.
fn find_gate_contacts(context: &StageContext, gate: &Gate, coverage: &Coverage) -> Vec<[SampleId; 2]> {
    let touch_regions = collect_touch_regions(context, gate);
    let bounds = touch_regions.iter().fold(Aabb3::EMPTY, |bounds, region| bounds.union(&region.bounds()));
    if bounds.is_empty() {
        return Vec::new();
    }
    let touches = |(start, end): (Point, Point)| {
        bounds.clip_segment(start, end).is_some()
            && touch_regions.iter().any(|region| region.clip_segment(start, end).is_some())
    };
    let polygons = coverage.find_polygons_near(&bounds.footprint());
    let on_ground = (polygons.into_iter().flat_map(|polygon| coverage.iter_edges(polygon)))
        .filter(|&(start, end, _)| touches((coverage.sample_position(start), coverage.sample_position(end))))
        .map(|(start, ..)| [start; 2]);
    let in_flight = (coverage.traversals.iter())
        .filter(|traversal| traversal.iter_segments().any(touches))
        .filter_map(|traversal| Some([traversal.source?, traversal.end.sample()?]));
    on_ground.chain(in_flight).collect()
}

/// Finds one step through `gate` for each region in which the agent can be after touching it.
fn find_gate_steps(context: &StageContext, gate: &Gate, coverage: &Coverage, regions: &Regions) -> Vec<Step> {
    let mut steps: Vec<(RegionId, Step)> = Vec::new();
    for [before, after] in find_gate_contacts(context, gate, coverage) {
        let (source, destination) = (regions.sample_region(before), regions.sample_region(after));
        let index = steps.iter().position(|&(region, _)| region == destination).unwrap_or_else(|| {
            let position = coverage.sample_position(after);
            steps
                .push((destination, Step { name: gate.name.clone(), position, sources: Vec::new(), next_stage: None }));
            steps.len() - 1
        });
        let sources = &mut steps[index].1.sources;
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    steps.into_iter().map(|(_, step)| step).collect()
}

/// Finds the steps that can follow `taken_steps` in `coverage`. Their next stages are not assigned yet.
pub(super) fn find_next_steps(
    context: &StageContext,
    taken_steps: &[String],
    level: &Level,
    (coverage, regions): (&Coverage, &Regions),
) -> Vec<Step> {
    let StageContext { scene, agent, .. } = *context;
    let inventory = Inventory { gates: &scene.gates, steps: taken_steps };
    let keys = scene.targets.iter().filter(|target| inventory.can_collect(&target.name));
    let key_steps = keys.filter_map(|key| {
        let sample = match find_target_destination(scene, agent, level, coverage, key)? {
            Destination::Ground(point) => point.sample,
            Destination::Traversal(index) => coverage.traversals[index].end.sample()?,
        };
        let sources = find_target_regions(scene, agent, key, coverage, regions);
        Some(Step { name: key.name.clone(), position: coverage.sample_position(sample), sources, next_stage: None })
    });
    let gates = scene.gates.iter().filter(|gate| inventory.can_unlock(gate));
    key_steps.chain(gates.flat_map(|gate| find_gate_steps(context, gate, coverage, regions))).collect()
}
