//! Whether the brushes of an entity block the player, by its class.

use super::entity::Entity;

/// The spawn flags of a Quake door that needs a key, each with the class of that key. With both, the first counts.
const DOOR_KEY_FLAGS: [(u32, &str); 2] = [(8, "item_key2"), (16, "item_key1")];

/// How the geometry of an entity affects the player.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Solidity {
    /// The compiler merges it into the world, so it blocks whatever its keys say.
    World,
    /// It blocks where it was built, unless the game removes it.
    Static,
    /// It never blocks, or it moves out of the way.
    Passable,
    /// The class belongs to a mod or another game.
    Unknown,
}

pub(super) fn classify_entity(entity: &Entity) -> Solidity {
    match entity.class() {
        "worldspawn" | "func_group" | "func_detail" | "func_detail_wall" | "func_detail_fence" => Solidity::World,
        "func_wall" | "func_static" | "func_button" => Solidity::Static,
        // These move, but never out of the way.
        "func_rotating" | "func_pendulum" => Solidity::Static,
        // These have geometry only if the compiler would add it from another file.
        "misc_model" | "misc_external_map" | "func_instance" => Solidity::Static,
        "func_door" | "func_door_secret" | "func_door_rotating" | "func_plat" | "func_train" | "func_bobbing" => {
            Solidity::Passable
        }
        // These open or close with the player's progress through Quake's episodes.
        "func_episodegate" | "func_bossgate" => Solidity::Passable,
        "func_areaportal" | "func_monsterclip" | "func_ladder" | "func_water" => Solidity::Passable,
        class if is_intangible_class(class) => Solidity::Passable,
        _ => Solidity::Unknown,
    }
}

/// Whether the name of the class says that it never blocks, as it does in every mod.
pub(super) fn is_intangible_class(class: &str) -> bool {
    class.starts_with("trigger_") || class.contains("illusionary")
}

/// Returns the class of the Quake key that `entity` needs, if it is a locked door.
pub fn find_door_key(entity: &Entity) -> Option<&'static str> {
    let mut keys = DOOR_KEY_FLAGS.into_iter();
    keys.find(|&(flag, _)| entity.class() == "func_door" && entity.has_flag(flag)).map(|(_, class)| class)
}
