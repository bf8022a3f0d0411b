//! The rules by which the games treat entities and shaders.

use std::io::Write;
use std::path::Path;

use serde_json::json;

use super::level_files::*;
use super::quake::*;
use crate::Kind;
use crate::file_access::record_input_paths;
use crate::import::LevelFile;
use crate::level::Role;
use crate::scene::VolumeKind;
use crate::test_support::common::*;

const QUAKE3_STONE: &str = "base/stone 0 0 0 1 1";

#[test]
fn quake3_hurt_trigger_is_deadly_from_ten_damage() {
    for (damage, expected) in [("9", VolumeKind::Harmful), ("10", VolumeKind::Deadly)] {
        let trigger = format_entity(&[("classname", "trigger_hurt"), ("dmg", damage)], &format_divider(QUAKE3_STONE));
        assert_eq!(explore_room("", &trigger).scene.volumes[0].kind, expected);
    }
}

#[test]
fn game_type_decides_which_entities_exist() {
    let flags = ["team_CTF_redflag", "team_CTF_blueflag"].map(|class| format_point_entity(class, "64 64 24")).concat();
    for (key, expected_in_deathmatch, expected_in_ctf) in [
        (("notfree", "1"), false, true),
        (("notfree", "0"), true, true),
        (("notteam", "1"), true, false),
        (("notsingle", "1"), true, true),
        (("notq3a", "1"), false, false),
        (("gametype", "oneflag, ctf"), false, true),
        (("gametype", "ffa team"), true, false),
    ] {
        let wall = format_entity(&[("classname", "func_static"), key], &format_divider(QUAKE3_STONE));
        let has_wall = |entities: &str| read_mesh("a.map", format_room("", entities)).unwrap().objects.len() == 7;
        assert_eq!(
            [has_wall(&wall), has_wall(&(wall.clone() + &flags))],
            [expected_in_deathmatch, expected_in_ctf],
            "{key:?}"
        );
    }
}

#[test]
fn team_and_race_spawns_are_starts() {
    for (class, origin) in [("info_player_team1", 15), ("info_player_race", 15), ("team_human_spawn", 0)] {
        let spawn =
            format_entity(&[("classname", class), ("origin", &format!("64 32 {origin}")), ("notfree", "1")], "");
        let world = format_entity(&[("classname", "worldspawn")], &format_room_brushes(QUAKE3_STONE));
        let spawns = read_mesh("a.map", world + &spawn).unwrap().spawns;
        assert_eq!(Vec::from_iter(spawns.iter().map(|spawn| spawn.at.0)), [[64.0, 32.0, 0.0]], "{class}");
    }
}

fn format_train(brushes: &str, stops: &[&str]) -> String {
    let mut text = format_entity(&[("classname", "func_train"), ("target", "0")], brushes);
    for (index, origin) in stops.iter().enumerate() {
        let [name, next] = [index, index + 1].map(|number| number.to_string());
        text += &format_entity(
            &[("classname", "path_corner"), ("targetname", &name), ("target", &next), ("origin", origin)],
            "",
        );
    }
    text
}

#[test]
fn origin_brush_of_a_train_moves_to_each_stop() {
    let brushes = format_box_brush([128, 64, 16], [192, 128, 32], QUAKE3_STONE)
        + &format_box_brush([152, 88, 16], [168, 104, 32], "common/origin 0 0 0 1 1");
    let mesh = read_mesh("a.map", format_room("", &format_train(&brushes, &["400 100 50"]))).unwrap();
    let stop = mesh.objects.iter().find(|object| object.name == "func_train 3 at stop 1").unwrap();
    let (min, max) = mesh.compute_extent(stop.triangles.clone());
    assert_eq!([min.0, max.0], [[368.0, 68.0, 58.0], [432.0, 132.0, 58.0]]);
}

#[test]
fn lift_does_not_end_inside_the_copy_of_another_platform() {
    let platform = format_box_brush([0, 0, 0], [64, 64, 8], STONE);
    let train = format_train(&platform, &["128 96 0", "320 96 120"]);
    // This lift's lower stop is 30 units above the train's upper one.
    let lift = format_entity(
        &[("classname", "func_plat"), ("height", "30")],
        &format_box_brush([320, 96, 180], [384, 160, 188], STONE),
    );
    let run = explore_room("", &(train + &lift));
    assert!(!list_kinds(&run.report.runs[0].findings).contains(&Kind::StartInWall));
    let stop = run.level.objects().iter().find(|object| object.name == "func_train 3 at stop 2").unwrap();
    assert_eq!((stop.role, run.scene.links[0].to.unwrap().0[2].round()), (Role::Both, 128.0));
}

#[test]
fn doors_that_touch_share_one_key() {
    let exit =
        format_entity(&[("classname", "trigger_changelevel")], &format_box_brush([480, 0, 0], [512, 64, 64], STONE));
    // The flag 4 keeps a door from being linked.
    for (second_x, flags, expected) in [(264, "16", true), (264, "20", false), (360, "16", false)] {
        let doors = [248, second_x].map(|x| {
            let brush = format_box_brush([x, 0, 0], [x + 16, 256, 256], STONE);
            format_entity(&[("classname", "func_door"), ("spawnflags", flags)], &brush)
        });
        let run = explore_room("", &(doors.concat() + &exit + &format_point_entity("item_key1", "128 64 24")));
        assert_eq!(take_first_report(run).finish.unwrap().possible, expected, "{second_x}, flags {flags}");
    }
}

/// Makes "vines" passable and "hellfog" solid, which is the opposite of what their names suggest.
const SCRIPT: &str = "textures/a/vines { surfaceparm nonsolid }\ntextures/a/hellfog { { map a.tga } }";
const EXPECTED_ROLES: [Role; 3] = [Role::Ignore, Role::Both, Role::Clip];

fn format_shaded_map() -> String {
    let dividers = ["a/vines", "a/hellfog", "common/clip"].map(|name| format_divider(&format!("{name} 0 0 0 1 1")));
    format_room(&dividers.concat(), "")
}

fn read_divider_roles(path: &Path) -> Vec<Role> {
    LevelFile::read(path).unwrap().mesh.objects[6..].iter().map(|object| object.role).collect()
}

fn write_archive(path: &Path, entries: &[(&str, &str)]) {
    let mut writer = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
    for (name, content) in entries {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_bytes()).unwrap();
    }
    writer.finish().unwrap();
}

#[test]
fn shader_scripts_override_names_and_are_inputs() {
    let directory = tempfile::tempdir().unwrap();
    let [map_path, script_path] = ["maps/duel/a.map", "scripts/a.shader"].map(|name| directory.path().join(name));
    let write_file = |path: &Path, content: &str| {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    };
    let hash_input = || crate::run::Input::read(crate::Scene::for_level(&map_path)).unwrap().content_hash();
    write_file(&map_path, &format_shaded_map());
    assert_eq!(read_divider_roles(&map_path), [Role::Both, Role::Ignore, Role::Clip]);
    let hash_without_script = hash_input();
    write_file(&script_path, SCRIPT);
    let (roles, input_paths) = record_input_paths(|| read_divider_roles(&map_path));
    assert_eq!(roles, EXPECTED_ROLES);
    assert!(input_paths.contains(&script_path));
    assert_ne!(hash_input(), hash_without_script);
}

#[test]
fn shader_scripts_are_read_from_archives() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    write_archive(&root.join("a.pk3"), &[("maps/a.map", &format_shaded_map()), ("Scripts/a.shader", SCRIPT)]);
    std::fs::create_dir(root.join("maps")).unwrap();
    std::fs::write(root.join("maps/b.map"), format_shaded_map()).unwrap();
    for name in ["a.pk3/maps/a.map", "maps/b.map"] {
        assert_eq!(read_divider_roles(&root.join(name)), EXPECTED_ROLES, "{name}");
    }
    std::fs::write(root.join("a.pk3"), "truncated").unwrap();
    assert_contains(&LevelFile::read(&root.join("maps/b.map")).unwrap_err().to_string(), "a.pk3: ");
}

#[test]
fn agent_taller_than_the_player_fits_under_a_hatch() {
    let hatch = format_entity(
        &[("classname", "func_door"), ("spawnflags", "1")],
        &format_box_brush([128, 96, 120], [192, 160, 128], STONE),
    );
    let run =
        run_file("a.map", format_room("", &hatch), json!({"agents": [{"preset": "quake", "height": 69}]})).unwrap();
    assert_eq!(run.scene.links[0].to.unwrap().0[2], 128.0 - 69.0 - 2.0);
    assert!(!list_kinds(&run.report.runs[0].findings).contains(&Kind::StartInWall));
}
