//! `invisible_wall`: collision geometry blocks or supports the agent where nothing is drawn.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::context::CheckContext;
use super::finding::Finding;
use super::occurrence::{Occurrence, PARALLEL_CHUNK_SIZE, cluster_by_object, report_clusters};
use crate::geometry::Point;
use crate::graph::{BoundarySample, EdgeKind};
use crate::level::{Role, TriangleId};
use crate::scene::Kind;
use crate::traversal::{Ballistics, Departure};

/// How far apart drawn and solid geometry may be before a player notices, in meters.
pub(super) const MAX_VISUAL_OFFSET: f64 = 0.1;

/// The vertical spacing of the probes for an opening in the drawn geometry, in meters.
const OPENING_PROBE_SPACING: f64 = MAX_VISUAL_OFFSET / 2.0;

/// Finds where an invisible collider stops a jump over the drawn obstacle at `boundary`.
fn find_blocked_jump(context: &CheckContext, boundary: &BoundarySample) -> Option<Occurrence> {
    let CheckContext { level, coverage, agent, .. } = context;
    let ballistics = Ballistics::with_all_jumps(agent, Departure::Ground);
    let max_cleared_height = ballistics.apex_height() + agent.mantle;
    if max_cleared_height <= agent.step {
        return None;
    }
    let feet = coverage.sample_position(boundary.sample);
    let (direction, distance) = (boundary.contact?.1 - feet).with_z(0.0).normalize_and_length();
    // A collider that ends below this height is jumped onto, whatever is drawn.
    let origin = feet + Point::Z * ballistics.max_rise();
    let ray = direction * (distance + agent.radius);
    let hit = level.solid().find_first_hit(origin, origin + ray, |_| true)?;
    let drawn = level.drawn();
    let is_nothing_drawn_at = |point: Point| drawn.find_nearest(point, MAX_VISUAL_OFFSET).is_none();
    if level.role(hit.triangle) != Role::Collision || !is_nothing_drawn_at(hit.point) {
        return None;
    }
    // The drawn geometry must leave an opening that is as tall as the agent, and begins within reach of a jump.
    let is_open_at = |height: f64| {
        let origin = feet + Point::Z * height;
        is_nothing_drawn_at(hit.point.with_z(origin.z))
            && drawn.find_first_hit(origin, origin + ray, |_| true).is_none()
    };
    let body_height = agent.crouch_height.unwrap_or(agent.height);
    let mut opening_bottom = agent.step;
    let mut height = opening_bottom + MAX_VISUAL_OFFSET;
    while opening_bottom <= max_cleared_height {
        if !is_open_at(height) {
            opening_bottom = height + OPENING_PROBE_SPACING - MAX_VISUAL_OFFSET;
        } else if height + MAX_VISUAL_OFFSET >= opening_bottom + body_height {
            return Some(Occurrence::from_sample(context, boundary.sample, hit.point, hit.triangle));
        }
        height += OPENING_PROBE_SPACING;
    }
    None
}

pub(super) fn check(context: &CheckContext) -> Vec<Finding> {
    let CheckContext { level, coverage, agent, .. } = context;
    let has_drawn_geometry = level.has_role(Role::Visual) || level.has_role(Role::Both);
    if !level.has_role(Role::Collision) || !has_drawn_geometry {
        return Vec::new();
    }
    let drawn = level.drawn();
    let is_nothing_drawn_at = |point: Point| drawn.find_nearest(point, MAX_VISUAL_OFFSET).is_none();
    let is_invisible =
        |triangle: TriangleId, point: Point| level.role(triangle) == Role::Collision && is_nothing_drawn_at(point);
    let wall_samples = coverage.boundary.par_iter().filter(|boundary| boundary.kind == EdgeKind::Wall);
    let find_blocked_walk = |boundary: &BoundarySample| {
        let (triangle, contact) = boundary.contact?;
        let feet = coverage.sample_position(boundary.sample);
        // A vertical wall touches the whole side of the agent, so a railing at any height explains it.
        let mut heights = (0..=(agent.height / MAX_VISUAL_OFFSET) as usize)
            .map(|index| feet.z + agent.step + index as f64 * MAX_VISUAL_OFFSET)
            .take_while(|&height| height <= feet.z + agent.height);
        let is_fault =
            is_invisible(triangle, contact) && heights.all(|height| is_nothing_drawn_at(contact.with_z(height)));
        is_fault.then(|| Occurrence::from_sample(context, boundary.sample, contact, triangle))
    };
    let on_walls = wall_samples.clone().filter_map(find_blocked_walk);
    let in_jumps: Vec<Occurrence> = wall_samples
        .filter_map(|boundary| find_blocked_jump(context, boundary).filter(|_| find_blocked_walk(boundary).is_none()))
        .collect();
    let takeoffs: FxHashSet<_> = in_jumps.iter().map(|occurrence| occurrence.agent_position.sample).collect();
    let on_floors = coverage.polygons.par_chunks(PARALLEL_CHUNK_SIZE).flat_map_iter(|polygons| {
        let mut mover = context.create_reference_mover();
        polygons.iter().filter_map(move |polygon| {
            let sample = coverage.polygon_vertices(polygon)[0];
            let ground = context.find_ground(&mut mover, coverage.sample_position(sample))?;
            is_invisible(ground.triangle, ground.point)
                .then(|| Occurrence::from_sample(context, sample, ground.point, ground.triangle))
        })
    });
    let clusters = cluster_by_object(context, on_walls.chain(on_floors).chain(in_jumps).collect());
    report_clusters(context, Kind::InvisibleWall, &clusters, |occurrence| {
        let is_floor = agent.is_walkable_normal(level.area_normal(occurrence.triangle))
            && occurrence.position.z < occurrence.agent_position.position.z + agent.radius;
        let effect = if is_floor {
            "supports the agent"
        } else if takeoffs.contains(&occurrence.agent_position.sample) {
            "is taller than what is drawn, and blocks a jump"
        } else {
            "blocks the agent"
        };
        format!(
            "{} {effect} at {}, where nothing is visible within {}.",
            context.quote_object_name(occurrence.triangle),
            context.to_level_position(occurrence.position),
            context.format_length(MAX_VISUAL_OFFSET)
        )
    })
}
