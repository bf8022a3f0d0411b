//! `forbidden`: the agent reaches a target, a volume or the outside of the bounds that should be inaccessible.

use super::context::CheckContext;
use super::finding::Finding;
use super::occurrence::CLUSTER_DISTANCE_CELLS;
use super::route_difficulty::{HardestSection, find_hardest_section};
use super::subject::Subject;
use crate::clustering::group_by_distance;
use crate::geometry::{Aabb3, ConvexRegion, Point};
use crate::graph::{Distances, EdgeKind, TraversalEnd};
use crate::probe::expand_by_agent_height;
use crate::route::Destination;
use crate::scene::{Expect, Kind, OnLeave};

/// Something that the agent must not reach.
#[derive(Clone, Copy, PartialEq)]
enum Restricted<'a> {
    Target(&'a str),
    Volume(&'a str),
    OutsideBounds,
}

impl Restricted<'_> {
    fn describe(&self) -> String {
        match self {
            Self::Target(name) => format!("target \"{name}\""),
            Self::Volume(name) => format!("volume \"{name}\""),
            Self::OutsideBounds => "the outside of the bounds".into(),
        }
    }
}

/// One position at which the agent reaches something restricted.
#[derive(Clone, Copy)]
struct Entry {
    position: Point,
    destination: Destination,
}

/// Something restricted that is reached.
struct Violation<'a> {
    restricted: Restricted<'a>,
    easiest_entry: Entry,
    /// The box around all entries.
    bounds: Aabb3,
}

/// Finds one entry for each polygon and each traversal that intersects `region`.
fn find_entries_into(context: &CheckContext, region: &ConvexRegion) -> Vec<Entry> {
    let coverage = context.coverage;
    let clip_segment =
        |(start, end): (Point, Point)| region.clip_segment(start, end).map(|(fraction, _)| start.lerp(end, fraction));
    let on_ground = coverage.find_polygons_near(&region.bounds().footprint()).into_iter().filter_map(|polygon| {
        // A region that is smaller than the polygon may intersect none of its edges.
        let mut interior_points = (region.inner_boxes().iter())
            .map(|bounds| coverage.find_nearest_in_polygon(polygon, bounds.center().truncate()).position);
        let on_edge = coverage.iter_segments(polygon).find_map(clip_segment);
        let position = on_edge.or_else(|| interior_points.find(|&point| region.contains(point)))?;
        Some(Entry {
            position,
            destination: Destination::Ground(coverage.find_nearest_in_polygon(polygon, position.truncate())),
        })
    });
    let on_traversals = coverage.traversals.iter().enumerate().filter_map(|(index, traversal)| {
        Some(Entry {
            position: traversal.iter_segments().find_map(clip_segment)?,
            destination: Destination::Traversal(index),
        })
    });
    on_ground.chain(on_traversals).collect()
}

/// Finds the positions at which the agent leaves the bounds, grouped by opening.
fn find_bounds_crossings(context: &CheckContext) -> Vec<Vec<Entry>> {
    let coverage = context.coverage;
    let mut entries = Vec::new();
    for boundary in coverage.boundary.iter().filter(|boundary| boundary.kind == EdgeKind::Bounds) {
        let sample = boundary.sample;
        entries.push(Entry { position: coverage.sample_position(sample), destination: context.to_destination(sample) });
    }
    for (index, traversal) in coverage.traversals.iter().enumerate() {
        if traversal.end == TraversalEnd::StopVolume(EdgeKind::Bounds) {
            entries.push(Entry { position: traversal.end_position(), destination: Destination::Traversal(index) });
        }
    }
    let max_distance = CLUSTER_DISTANCE_CELLS * coverage.cell_size.max(context.agent.radius);
    group_by_distance(entries, max_distance, |entry| entry.position)
}

/// Computes a cost that is lower for fewer jumps, for easier jumps, and then for a shorter route.
fn compute_route_cost(context: &CheckContext, destination: Destination) -> f64 {
    let final_penalty = match destination {
        Destination::Traversal(index) => Distances::edge_penalty(&context.coverage.traversals[index]),
        _ => 0.0,
    };
    destination.distance(context.coverage, context.easiest_distances()) + final_penalty
}

fn find_violations<'a>(context: &CheckContext<'a>, target_destinations: &[Option<Destination>]) -> Vec<Violation<'a>> {
    let scene = context.scene;
    let mut violations = Vec::new();
    let mut add_violation = |restricted: Restricted<'a>, entries: &[Entry]| {
        let cost = |entry: &Entry| compute_route_cost(context, entry.destination);
        if let Some(&easiest_entry) = entries.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))) {
            let bounds = Aabb3::from_points(entries.iter().map(|entry| entry.position));
            violations.push(Violation { restricted, easiest_entry, bounds });
        }
    };
    for (target, &destination) in scene.targets.iter().zip(target_destinations) {
        if let Some(destination) = destination
            && target.get_expectation(context.state) == Expect::Unreachable
        {
            let entry = Entry { position: target.world_position(&scene.coordinate_system()), destination };
            add_violation(Restricted::Target(&target.name), &[entry]);
        }
    }
    for volume in scene.volumes.iter().filter(|volume| volume.is_forbidden_in(context.state)) {
        let feet_region = expand_by_agent_height(&volume.to_region(&scene.coordinate_system()), context.agent);
        add_violation(Restricted::Volume(&volume.name), &find_entries_into(context, &feet_region));
    }
    if scene.bounds.as_ref().is_some_and(|bounds| bounds.on_leave == OnLeave::Forbidden) {
        for entries in find_bounds_crossings(context) {
            add_violation(Restricted::OutsideBounds, &entries);
        }
    }
    violations
}

/// Creates the finding for violations whose routes share their hardest section. The nearest comes first in `group`.
fn report_group(context: &CheckContext, group: &[(Violation, Option<HardestSection>)]) -> Finding {
    let (nearest, hardest_section) = &group[0];
    let Entry { position, destination } = nearest.easiest_entry;
    let mut restricted: Vec<Restricted> = group.iter().map(|(violation, _)| violation.restricted).collect();
    restricted.dedup();
    let names: Vec<String> = restricted.iter().map(Restricted::describe).collect();
    let (explanation, triangles) = match hardest_section {
        Some(section) => (section.describe(context), section.triangles.clone()),
        None => {
            let ground = context.find_ground_triangle(&mut context.create_reference_mover(), position);
            ("Nothing hard lies on the way.".into(), Vec::from_iter(ground))
        }
    };
    let message = format!(
        "The agent reaches {} at {}, which should be blocked off. {explanation}",
        names.join(" and "),
        context.to_level_position(position)
    );
    Finding {
        bounds: group.iter().fold(Aabb3::EMPTY, |bounds, (violation, _)| bounds.union(&violation.bounds)),
        // The bounds can have many openings, which only their positions distinguish.
        subject: (restricted != [Restricted::OutsideBounds]).then(|| Subject::from_names(names)),
        ..Finding::new(Kind::Forbidden, position, Some(destination), message).with_triangles(triangles)
    }
}

pub(super) fn check(context: &CheckContext, target_destinations: &[Option<Destination>]) -> Vec<Finding> {
    let mut violations = find_violations(context, target_destinations);
    let distance = |violation: &Violation| context.distance_to(violation.easiest_entry.destination);
    violations.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let mut analyzed = Vec::new();
    for violation in violations {
        let mut router = context.explorer.create_router(context.scene.coordinate_system());
        let route = router.build_route(
            context.coverage,
            context.easiest_distances(),
            violation.easiest_entry.destination,
            false,
        );
        analyzed.push((violation, find_hardest_section(context, &route)));
    }
    // Everything that is reached through the same hard section has one cause.
    let groups = group_by_distance(analyzed, 2.0 * context.agent.radius, |(violation, section)| {
        section.as_ref().map_or(violation.easiest_entry.position, |section| section.position)
    });
    groups.iter().map(|group| report_group(context, group)).collect()
}
