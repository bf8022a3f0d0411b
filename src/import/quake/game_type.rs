//! Quake 3's game types, which decide which of a level's entities exist.

use super::entity::Entity;
use super::spawns::is_quake3_spawn;

/// The classes of the two teams' flags, in Quake 3 and in Xonotic.
const FLAG_CLASSES: [[&str; 2]; 2] =
    [["team_CTF_redflag", "team_CTF_blueflag"], ["item_flag_team1", "item_flag_team2"]];

#[derive(Clone, Copy)]
pub(super) struct GameType {
    /// The word that stands for it in an entity's `gametype` key.
    name: &'static str,
    /// The keys that remove an entity from it, besides `notq3a`.
    excluding_keys: &'static [&'static str],
}

const CAPTURE_THE_FLAG: GameType = GameType { name: "ctf", excluding_keys: &["notteam"] };

/// The game types that need no flags, in order of preference.
const OTHER_GAME_TYPES: [GameType; 4] = [
    GameType { name: "ffa", excluding_keys: &["notfree"] },
    GameType { name: "team", excluding_keys: &["notteam"] },
    GameType { name: "tournament", excluding_keys: &["notfree"] },
    GameType { name: "single", excluding_keys: &["notfree", "notsingle"] },
];

impl GameType {
    /// Selects capture the flag if the level has both flags in it, and otherwise the first type that has a spawn.
    pub fn select(entities: &[Entity]) -> Self {
        let has_flag =
            |class: &&str| entities.iter().any(|entity| entity.class() == *class && CAPTURE_THE_FLAG.includes(entity));
        if FLAG_CLASSES.iter().any(|classes| classes.iter().all(has_flag)) {
            return CAPTURE_THE_FLAG;
        }
        let has_spawn =
            |game_type: &Self| entities.iter().any(|entity| is_quake3_spawn(entity) && game_type.includes(entity));
        OTHER_GAME_TYPES.into_iter().find(has_spawn).unwrap_or(OTHER_GAME_TYPES[0])
    }

    /// Whether the game creates `entity` in this game type.
    pub fn includes(self, entity: &Entity) -> bool {
        let is_set = |key: &&str| entity.get_number(key).is_some_and(|value| value.trunc() != 0.0);
        // The game searches the value for the name as a substring.
        !self.excluding_keys.iter().chain(&["notq3a"]).any(is_set)
            && entity.get("gametype").is_none_or(|names| names.contains(self.name))
    }
}
