//! Quake's locked doors as gates.

use crate::clustering::group_by_pairs;
use crate::import::quake::{Entity, find_door_key};
use crate::scene::states::Gate;

/// The spawn flag of a door that does not move with the doors that it touches.
const DOOR_DONT_LINK_FLAG: u32 = 4;

/// Groups the doors that open together, which are those whose bounding boxes touch.
fn group_linked_doors(entities: &[Entity]) -> Vec<Vec<&Entity>> {
    let doors: Vec<&Entity> =
        entities.iter().filter(|door| door.class() == "func_door" && !door.brush_vertices.is_empty()).collect();
    let linkable_bounds: Vec<_> =
        doors.iter().map(|door| (!door.has_flag(DOOR_DONT_LINK_FLAG)).then(|| door.bounds())).collect();
    let are_linked =
        |&(a, b): &(usize, usize)| linkable_bounds[a].zip(linkable_bounds[b]).is_some_and(|(a, b)| a.overlaps(&b));
    let pairs = (0..doors.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    group_by_pairs(doors, pairs.filter(are_linked))
}

/// Adds a gate for each pair of a group of locked doors and a key that opens it.
pub(super) fn add_locked_doors(gates: &mut Vec<Gate>, entities: &[Entity]) {
    for doors in group_linked_doors(entities) {
        let locked_doors: Vec<&Entity> = doors.iter().copied().filter(|door| find_door_key(door).is_some()).collect();
        // A trigger can open a named door without the key. Triggers are not simulated, so the key stands in for it.
        let uses_key = doors.iter().all(|door| door.get("targetname").is_none());
        let fits = |key: &&Entity| locked_doors.iter().any(|door| find_door_key(door) == Some(key.class()));
        for key in entities.iter().filter(fits) {
            let door_name = locked_doors[0].name();
            let is_name_free = gates.iter().all(|gate| gate.name != door_name);
            gates.push(Gate {
                name: if is_name_free { door_name } else { format!("{door_name} by {}", key.name()) },
                opened_by: key.name(),
                without: locked_doors.iter().map(|door| door.name()).collect(),
                with: Vec::new(),
                uses_key,
                key_kind: uses_key.then(|| key.class().into()),
            });
        }
    }
}
