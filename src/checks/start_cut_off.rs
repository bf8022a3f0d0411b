//! `start_cut_off`: a start leads to death, to no exit, or to no ground that the other starts lead to.

use rustc_hash::FxHashMap;

use super::context::CheckContext;
use super::finding::Finding;
use crate::controller::resolve_penetration;
use crate::geometry::{Aabb3, Point};
use crate::graph::{Coverage, EdgeKind, RegionId, TraversalEnd};
use crate::level::Level;
use crate::reachability::collect_exit_targets;
use crate::route::Destination;
use crate::scene::{Agent, Kind, Scene, Severity};

/// A message lists at most this many starts.
const MAX_LISTED_START_COUNT: usize = 4;

/// What one start leads to on its own.
pub struct StartReach {
    /// The start's index in the scene.
    pub index: usize,
    /// The index of the traversal from the start to the ground. `None` if the mover could not complete it.
    pub traversal_index: Option<usize>,
    /// Whether the start leads to an exit, with any keys.
    pub reaches_exit: bool,
    /// The regions that the start leads to, in ascending order.
    pub regions: Vec<RegionId>,
    /// Those of `regions` that are not traps.
    pub safe_regions: Vec<RegionId>,
}

/// Finds the index of each start that is not inside geometry, with the index of its traversal in `coverage`.
pub fn find_start_traversals(
    scene: &Scene,
    agent: &Agent,
    level: &Level,
    coverage: &Coverage,
) -> Vec<(usize, Option<usize>)> {
    let start_traversals: Vec<_> =
        coverage.traversals.iter().enumerate().filter(|(_, traversal)| traversal.source.is_none()).collect();
    let find_traversal = |position: Point| {
        let distances =
            start_traversals.iter().map(|(index, traversal)| (traversal.path[0].distance(position), *index));
        let nearby = distances.filter(|&(distance, _)| distance <= agent.radius);
        nearby.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, index)| index)
    };
    let positions =
        scene.starts.iter().map(|&start| resolve_penetration(level, agent, scene.coordinate_system().to_world(start)));
    positions.enumerate().filter_map(|(index, position)| Some((index, find_traversal(position.ok()?)))).collect()
}

fn start_position(context: &CheckContext, start: &StartReach) -> Point {
    context.scene.coordinate_system().to_world(context.scene.starts[start.index])
}

/// Whether `start` leads to any ground on which the agent can stay alive.
fn reaches_survivable_ground(context: &CheckContext, start: &StartReach) -> bool {
    let CheckContext { coverage, regions, .. } = context;
    let harmful = context.collect_harmful_regions();
    if harmful.is_empty() {
        return start.regions.iter().any(|&region| regions.area(region) > 0.0);
    }
    coverage.vertex_ids.iter().any(|&sample| {
        start.regions.binary_search(&regions.sample_region(sample)).is_ok()
            && !harmful.iter().any(|volume| volume.contains(coverage.sample_position(sample)))
    })
}

enum StartStatus {
    /// The start leads to ground or to an exit, and is compared with the other starts.
    Playable,
    /// Another finding or a note covers the start.
    ReportedElsewhere,
    /// The end of a sentence that says what is wrong.
    Unplayable(String),
}

fn classify_start(context: &CheckContext, start: &StartReach) -> StartStatus {
    let Some(traversal) = start.traversal_index.map(|index| &context.coverage.traversals[index]) else {
        return StartStatus::Unplayable("does not come to rest anywhere".into());
    };
    let end = context.to_level_position(traversal.end_position());
    if collect_exit_targets(context.scene, context.agent).iter().any(|exit| exit.is_reached_by(traversal)) {
        return StartStatus::ReportedElsewhere;
    }
    match traversal.end {
        TraversalEnd::OutOfWorld | TraversalEnd::StopVolume(EdgeKind::Exit) => StartStatus::ReportedElsewhere,
        // A start outside the bounds belongs to a part of the level that is excluded on purpose.
        TraversalEnd::StopVolume(EdgeKind::Bounds) if context.is_in_stop_volume(traversal.path[0]) => {
            StartStatus::ReportedElsewhere
        }
        TraversalEnd::StopVolume(EdgeKind::Bounds) => {
            StartStatus::Unplayable(format!("falls out of the bounds at {end}"))
        }
        TraversalEnd::Fatal | TraversalEnd::StopVolume(_) => {
            StartStatus::Unplayable(format!("falls to its death at {end}, in a deadly volume or below the kill height"))
        }
        _ if start.reaches_exit || reaches_survivable_ground(context, start) => StartStatus::Playable,
        _ => StartStatus::Unplayable(format!("ends up at {end}, and reaches no safe ground from there")),
    }
}

/// Splits `starts` into groups that each lead to one common safe region. The largest group is first, and of equal
/// ones that with the earliest start, so that the order does not depend on small changes to the level.
fn group_by_common_ground(mut starts: Vec<&StartReach>) -> Vec<Vec<&StartReach>> {
    let mut groups = Vec::new();
    while !starts.is_empty() {
        let mut start_counts: FxHashMap<RegionId, usize> = FxHashMap::default();
        for region in starts.iter().flat_map(|start| &start.safe_regions) {
            *start_counts.entry(*region).or_default() += 1;
        }
        let candidates = starts.iter().flat_map(|start| &start.safe_regions);
        let Some(&common) = candidates.min_by_key(|region| std::cmp::Reverse(start_counts[region])) else {
            groups.extend(starts.into_iter().map(|start| vec![start]));
            break;
        };
        let (group, rest) = starts.into_iter().partition(|start| start.safe_regions.contains(&common));
        groups.push(group);
        starts = rest;
    }
    groups
}

fn find_playable_starts<'a>(context: &CheckContext, starts: &'a [StartReach]) -> Vec<&'a StartReach> {
    starts.iter().filter(|start| matches!(classify_start(context, start), StartStatus::Playable)).collect()
}

/// Groups the `starts` that lead to common ground. Empty if the scene has an exit, or if there is only one group.
pub fn find_start_groups<'a>(context: &CheckContext, starts: &'a [StartReach]) -> Vec<Vec<&'a StartReach>> {
    if context.scene.has_exit() || starts.len() < 2 {
        return Vec::new();
    }
    let groups = group_by_common_ground(find_playable_starts(context, starts));
    if groups.len() > 1 { groups } else { Vec::new() }
}

/// Formats `starts` as `the start at A` or `the starts at A, B`.
fn describe_starts(context: &CheckContext, starts: &[&StartReach]) -> String {
    let listed = starts.iter().take(MAX_LISTED_START_COUNT);
    let positions: Vec<String> = listed.map(|start| context.scene.starts[start.index].to_string()).collect();
    match starts.len() {
        1 => format!("the start at {}", positions[0]),
        count if count <= MAX_LISTED_START_COUNT => format!("the starts at {}", positions.join(", ")),
        count => format!("the starts at {} and {} more", positions.join(", "), count - MAX_LISTED_START_COUNT),
    }
}

fn create_finding(context: &CheckContext, starts: &[&StartReach], severity: Severity, message: String) -> Finding {
    let position = start_position(context, starts[0]);
    Finding {
        severity,
        bounds: Aabb3::from_points(starts.iter().map(|start| start_position(context, start))),
        ..Finding::new(Kind::StartCutOff, position, starts[0].traversal_index.map(Destination::Traversal), message)
    }
}

pub(super) fn check(context: &CheckContext, starts: &[StartReach]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for start in starts {
        if let StartStatus::Unplayable(cause) = classify_start(context, start) {
            let message = format!("From {}, the agent {cause}.", describe_starts(context, &[start]));
            findings.push(create_finding(context, &[start], Severity::Error, message));
        }
    }
    // If no start leads to an exit, the exit is reported as `unreachable` instead.
    if let Some(finishing) = starts.iter().find(|start| context.scene.has_exit() && start.reaches_exit) {
        let cut_off = find_playable_starts(context, starts).into_iter().filter(|start| !start.reaches_exit).collect();
        for group in group_by_common_ground(cut_off) {
            let message = format!(
                "No exit can be reached from {}, although one can from {}.",
                describe_starts(context, &group),
                describe_starts(context, &[finishing])
            );
            findings.push(create_finding(context, &group, Severity::Error, message));
        }
    }
    if let Some((main_group, other_groups)) = find_start_groups(context, starts).split_first() {
        for group in other_groups {
            let message = format!(
                "Players from {} cannot meet those from {}: they reach no common ground.",
                describe_starts(context, group),
                describe_starts(context, main_group)
            );
            findings.push(create_finding(context, group, Severity::Warning, message));
        }
    }
    findings
}
