//! `trap`: ground that the agent can enter and never leave.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::CheckContext;
use super::finding::Finding;
use super::gates::describe_closed_gates;
use super::occurrence::CLUSTER_DISTANCE_CELLS;
use super::phrases::{describe_traversal, find_originating_traversal, round_area};
use crate::clustering::{find_close_pairs, find_equal_pairs, group_by_pairs};
use crate::geometry::{Aabb3, Point};
use crate::graph::{EdgeKind, RegionId, Traversal, TraversalEnd, TraversalKind};
use crate::level::TriangleId;
use crate::reachability::MIN_PLAY_AREA_M2;
use crate::route::Destination;
use crate::scene::{Kind, Severity};
use crate::traversal::{Ballistics, Departure, MIN_LANDING_WIDTH};

/// Traps smaller than this, in square meters, are reported together with other small traps nearby.
const MAX_MERGED_TRAP_AREA_M2: f64 = 1.0;

/// A trap smaller than this, in square meters, is described as having no room to move.
const MIN_REPORTED_AREA_M2: f64 = 0.01;

/// Rim heights within this many meters are equal, so that rounding does not decide which one is reported.
const RIM_HEIGHT_TIE_TOLERANCE: f64 = 1e-4;

/// A traversal from another region into a trapped region.
#[derive(Clone, Copy)]
struct Entry<'a> {
    traversal_index: usize,
    traversal: &'a Traversal,
    source: RegionId,
    trap: RegionId,
}

/// The extent and the walls of one trapped region.
struct Interior {
    bounds: Aabb3,
    walls: Vec<TriangleId>,
}

/// A point on a trap's rim from which the agent enters.
struct RimPoint {
    position: Point,
    /// The height above the trap's floor or water surface, in meters.
    height: f64,
}

pub(super) fn check(context: &CheckContext) -> Vec<Finding> {
    if context.is_safe_region.iter().all(|&is_safe| is_safe) {
        return Vec::new();
    }
    let harmful_boxes = context.collect_harmful_regions();
    let ends_in_harm =
        |traversal: &Traversal| harmful_boxes.iter().any(|bounds| bounds.contains(traversal.end_position()));
    let can_die = find_regions_leading_to_death(context, ends_in_harm);
    let interiors = collect_interiors(context);
    let mut entries = find_entries(context, &interiors);
    // The agent is not stuck in a volume that kills it, or in a link that launches it to its death.
    entries.retain(|entry| {
        let is_deadly_link =
            entry.traversal.is_link() && context.regions.area(entry.trap) == 0.0 && can_die[entry.trap as usize];
        !ends_in_harm(entry.traversal) && !is_deadly_link
    });
    group_entries(context, entries).iter().map(|entries| report_trap(context, entries, &can_die, &interiors)).collect()
}

fn find_entries<'a>(context: &CheckContext<'a>, interiors: &FxHashMap<RegionId, Interior>) -> Vec<Entry<'a>> {
    let CheckContext { coverage, regions, is_safe_region, .. } = *context;
    let to_entry = |(traversal_index, traversal): (usize, &'a Traversal)| {
        let source = regions.sample_region(traversal.source?);
        let trap = regions.sample_region(traversal.end.sample()?);
        (source != trap && !is_safe_region[trap as usize]).then_some(Entry { traversal_index, traversal, source, trap })
    };
    let mut entries: Vec<Entry> = coverage.traversals.iter().enumerate().filter_map(to_entry).collect();
    // A player slips off a sliver, which only the skin around the agent's shape rests on.
    let drops =
        coverage.traversals.iter().filter(|traversal| traversal.kind == TraversalKind::Drop && traversal.is_airborne);
    let on_ledges: FxHashSet<RegionId> = drops.filter_map(|drop| Some(regions.sample_region(drop.source?))).collect();
    entries.retain(|entry| {
        let is_narrow =
            || regions.area(entry.trap) <= MIN_LANDING_WIDTH * interiors[&entry.trap].bounds.size().length();
        !(matches!(entry.traversal.end, TraversalEnd::Ground(_)) && on_ledges.contains(&entry.trap) && is_narrow())
    });
    // A small ledge on the way down belongs to the trap that it leads to.
    let sources: FxHashSet<RegionId> = entries.iter().map(|entry| entry.source).collect();
    entries.retain(|entry| !sources.contains(&entry.trap) || regions.area(entry.trap) >= MIN_PLAY_AREA_M2);
    entries
}

fn find_regions_leading_to_death(context: &CheckContext, ends_in_harm: impl Fn(&Traversal) -> bool) -> Vec<bool> {
    let CheckContext { coverage, regions, .. } = context;
    let deadly_traversals =
        coverage.traversals.iter().filter(|traversal| traversal.end.is_deadly() || ends_in_harm(traversal));
    let deadly_boundary = coverage.boundary.iter().filter(|boundary| boundary.kind == EdgeKind::Deadly);
    let takeoffs = deadly_traversals.filter_map(|traversal| traversal.source);
    regions.mark_leading_to(
        takeoffs.chain(deadly_boundary.map(|boundary| boundary.sample)).map(|sample| regions.sample_region(sample)),
    )
}

/// Groups the entries that a designer would regard as leading into one trap.
fn group_entries<'a>(context: &CheckContext, entries: Vec<Entry<'a>>) -> Vec<Vec<Entry<'a>>> {
    let CheckContext { coverage, regions, is_safe_region, agent, .. } = context;
    let mut pairs = find_equal_pairs(entries.iter().map(|entry| entry.trap));

    // Traps on both sides of a small trapped ledge are one pit.
    let is_trapped_ledge =
        |region: RegionId| !is_safe_region[region as usize] && regions.area(region) < MIN_PLAY_AREA_M2;
    let with_same_source = find_equal_pairs(entries.iter().map(|entry| entry.source));
    pairs.extend(with_same_source.into_iter().filter(|&(first, _)| is_trapped_ledge(entries[first].source)));

    let into_small_traps: Vec<usize> =
        (0..entries.len()).filter(|&index| regions.area(entries[index].trap) < MAX_MERGED_TRAP_AREA_M2).collect();
    let landings = into_small_traps.iter().map(|&index| entries[index].traversal.end_position());
    let close_landings = find_close_pairs(landings, CLUSTER_DISTANCE_CELLS * coverage.cell_size);
    pairs.extend(close_landings.into_iter().map(|(a, b)| (into_small_traps[a], into_small_traps[b])));

    // The halves of a pit that a thin wall divides are entered from the same positions.
    pairs.extend(find_close_pairs(entries.iter().map(|entry| entry.traversal.path[0]), 2.0 * agent.radius));
    group_by_pairs(entries, pairs)
}

fn collect_interiors(context: &CheckContext) -> FxHashMap<RegionId, Interior> {
    let mut interiors = FxHashMap::default();
    for (sample, &position) in (0..).zip(&context.coverage.samples) {
        let region = context.regions.sample_region(sample);
        if !context.is_safe_region[region as usize] {
            let interior = interiors.entry(region).or_insert(Interior { bounds: Aabb3::EMPTY, walls: Vec::new() });
            interior.bounds = interior.bounds.union(&Aabb3::from_points([position]));
        }
    }
    for boundary in context.coverage.boundary.iter().filter(|boundary| boundary.kind == EdgeKind::Wall) {
        if let Some(interior) = interiors.get_mut(&context.regions.sample_region(boundary.sample)) {
            interior.walls.extend(boundary.contact.map(|(triangle, _)| triangle));
        }
    }
    interiors
}

/// Finds the lowest rim point among `entries`, and appends the triangles that they land on to `triangles`.
fn find_lowest_rim(context: &CheckContext, entries: &[&Entry], triangles: &mut Vec<TriangleId>) -> Option<RimPoint> {
    let mut mover = context.create_reference_mover();
    let mut lowest: Option<RimPoint> = None;
    for traversal in entries.iter().map(|entry| entry.traversal).filter(|traversal| !traversal.is_link()) {
        let rim = context.find_ground(&mut mover, traversal.path[0]);
        let floor = context.find_ground(&mut mover, traversal.end_position());
        // A trap without walls is attributed to its rim too.
        if triangles.is_empty() {
            triangles.extend(rim.map(|ground| ground.triangle));
        }
        triangles.extend(floor.map(|ground| ground.triangle));
        let position = rim.map_or(traversal.path[0], |ground| ground.point);
        let floor_z = floor.map_or(traversal.end_position().z, |ground| ground.point.z);
        let water_z = context.explorer.water.find_surface_height(traversal.end_position());
        let height = position.z - if water_z > traversal.end_position().z { water_z } else { floor_z };
        if lowest.as_ref().is_none_or(|lowest| height < lowest.height - RIM_HEIGHT_TIE_TOLERANCE) {
            lowest = Some(RimPoint { position, height });
        }
    }
    lowest
}

/// Explains why the agent cannot climb from `landing` to `rim`.
fn describe_rim(context: &CheckContext, rim: &RimPoint, landing: Point) -> String {
    let agent = context.agent;
    let position = context.to_level_position(rim.position);
    let height = context.format_length(rim.height);
    // A slide or a launch can end above the point that it began at.
    if rim.height <= 0.0 {
        return format!("The way back to {position} is too steep, too tight or too far.");
    }
    let (limit_name, limit) = if context.explorer.water.is_buoyant_at(landing) {
        (if agent.water_jump > agent.step { "water jump" } else { "step" }, agent.max_bank_height())
    } else {
        let jump_height = Ballistics::with_all_jumps(agent, Departure::Ground).apex_height();
        let limits = [("jump", jump_height), ("mantle", jump_height + agent.mantle)];
        limits.into_iter().fold(("step", agent.step), |best, limit| if limit.1 > best.1 { limit } else { best })
    };
    let limit_text = format!("the {limit_name} height is {}", context.format_length(limit));
    if rim.height <= limit {
        format!("The lowest way out, at {position}, is only {height} high, but too steep, too tight or too far.")
    } else if context.explorer.water.is_buoyant_at(landing) {
        format!("The lowest bank, at {position}, is {height} above the water; {limit_text}.")
    } else {
        format!("The lowest way out, at {position}, is {height} high; {limit_text}.")
    }
}

/// Describes where `traversal` leaves the agent, and how it began, which is with `origin`.
fn describe_entry(context: &CheckContext, traversal: &Traversal, origin: &Traversal, area: f64) -> String {
    let condition = match traversal.end {
        TraversalEnd::Wedged(_) => "wedged between surfaces too steep to stand on".to_string(),
        TraversalEnd::Suspended(_) if area == 0.0 => "stuck with no ground under it".to_string(),
        _ if area < MIN_REPORTED_AREA_M2 => "stuck in a spot with no room to move".to_string(),
        _ => format!("stuck on {} m² of ground", round_area(area)),
    };
    let start = context.to_level_position(origin.path[0]);
    let cause = if origin.is_airborne {
        format!("by {} from {start}", describe_traversal(context, origin))
    } else {
        format!("by walking in at {start}, which it cannot walk back through")
    };
    format!("The agent gets {condition} at {}, {cause}.", context.to_level_position(traversal.end_position()))
}

/// Collects `trap_regions`, and the small ledges that lead into them and to no safe ground.
fn collect_trapped_ledges(context: &CheckContext, trap_regions: &[RegionId]) -> Vec<RegionId> {
    let is_ledge =
        |region: RegionId| !context.is_safe_region[region as usize] && context.regions.area(region) < MIN_PLAY_AREA_M2;
    let mut regions = trap_regions.to_vec();
    let mut seen_regions: FxHashSet<RegionId> = regions.iter().copied().collect();
    let mut next_index = 0;
    while let Some(&region) = regions.get(next_index) {
        regions.extend(
            context.regions.iter_predecessors(region).filter(|&source| is_ledge(source) && seen_regions.insert(source)),
        );
        next_index += 1;
    }
    regions
}

fn report_trap(
    context: &CheckContext,
    entries: &[Entry],
    can_die: &[bool],
    interiors: &FxHashMap<RegionId, Interior>,
) -> Finding {
    let mut trap_regions: Vec<RegionId> = entries.iter().map(|entry| entry.trap).collect();
    trap_regions.sort_unstable();
    trap_regions.dedup();
    let mut outer_entries: Vec<&Entry> =
        entries.iter().filter(|entry| trap_regions.binary_search(&entry.source).is_err()).collect();
    // Climbing to a ledge that is itself trapped is no escape, so entries from safe ground take precedence.
    let is_from_safe_ground = |entry: &&Entry| context.is_safe_region[entry.source as usize];
    if outer_entries.iter().any(is_from_safe_ground) {
        outer_entries.retain(is_from_safe_ground);
    }
    let mut triangles: Vec<TriangleId> =
        trap_regions.iter().flat_map(|region| &interiors[region].walls).copied().collect();
    let lowest_rim = find_lowest_rim(context, &outer_entries, &mut triangles);
    let area: f64 = trap_regions.iter().map(|&region| context.regions.area(region)).sum();
    let bounds = collect_trapped_ledges(context, &trap_regions)
        .iter()
        .fold(Aabb3::EMPTY, |bounds, region| bounds.union(&interiors[region].bounds));
    let can_escape_by_dying = trap_regions.iter().all(|&region| can_die[region as usize]);

    let nearest = context.find_nearest(entries, |entry| Destination::Traversal(entry.traversal_index));
    let landing = nearest.traversal.end_position();
    let origin = find_originating_traversal(context, nearest.traversal);
    let mut sentences = vec![describe_entry(context, nearest.traversal, origin, area)];
    if let Some(gates) = describe_closed_gates(context, &bounds) {
        sentences.push(gates);
    } else if let Some(rim) = lowest_rim.filter(|_| !origin.is_link()) {
        sentences.push(describe_rim(context, &rim, landing));
    }
    if can_escape_by_dying {
        sentences.push("It can get out only by dying.".into());
    }
    let finding =
        Finding::new(Kind::Trap, landing, Some(Destination::Traversal(nearest.traversal_index)), sentences.join(" "))
            .with_triangles(triangles)
            .with_positions(outer_entries.iter().map(|entry| entry.traversal.path[0]));
    let severity = if can_escape_by_dying { Severity::Warning } else { Severity::Error };
    Finding { severity, bounds, area: Some(area), ..finding }
}
