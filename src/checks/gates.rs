//! Attribution of a trap or an unreachable target to closed gates.

use std::collections::BTreeSet;

use super::context::CheckContext;
use super::phrases::format_name_list;
use crate::geometry::{Aabb3, Point};
use crate::level::Pattern;
use crate::scene::{Gate, Inventory};

/// Describes in one sentence the gates near `bounds` whose keys the agent lacks. Returns `None` if there are none.
pub(super) fn describe_closed_gates(context: &CheckContext, bounds: &Aabb3) -> Option<String> {
    let CheckContext { scene, level, agent, .. } = context;
    let search_bounds = bounds.expanded(Point::splat(2.0 * agent.radius + agent.height));
    let matches_nearby_object = |pattern: &String| {
        let pattern = Pattern::new(pattern);
        level.objects().iter().filter(|object| pattern.matches_object_or_owner(object)).any(|object| {
            let vertices = object.triangles.clone().flat_map(|triangle| level.triangle_positions(triangle));
            Aabb3::from_points(vertices).overlaps(&search_bounds)
        })
    };
    let inventory = Inventory { gates: &scene.gates, steps: context.keys };
    let closed_gates = scene.gates.iter().filter(|gate| inventory.is_closed(gate) && !inventory.holds(&gate.opened_by));
    let gates: Vec<&Gate> =
        closed_gates.filter(|gate| gate.without.iter().chain(&gate.with).any(matches_nearby_object)).collect();
    if gates.is_empty() {
        return None;
    }
    let keys = format_name_list(BTreeSet::from_iter(gates.iter().map(|gate| &gate.opened_by)));
    let names = format_name_list(gates.iter().map(|gate| &gate.name));
    let verb = if gates.len() == 1 { "stays" } else { "stay" };
    let is_consumed = gates.iter().all(|gate| inventory.is_consumed(&gate.opened_by));
    let reason = if is_consumed { "has already used" } else { "does not have" };
    Some(format!("It {reason} {keys}, so {names} {verb} closed."))
}
