//! Quake-family levels, as sources and compiled.

use std::io::Write;

use serde_json::json;

use super::level_files::*;
use crate::results::AgentReport;
use crate::test_support::common::*;
use crate::{Kind, Run};

pub type Position = [i32; 3];

/// Formats an axis-aligned box between two corners. `texture` is all the text after a face's three points.
pub fn format_box_brush([x, y, z]: Position, [a, b, c]: Position, texture: &str) -> String {
    let faces = [
        [[x, y, z], [x, b, z], [x, y, c]],
        [[x, y, z], [x, y, c], [a, y, z]],
        [[x, y, z], [a, y, z], [x, b, z]],
        [[a, b, c], [a, y, c], [x, b, c]],
        [[a, b, c], [x, b, c], [a, b, z]],
        [[a, b, c], [a, b, z], [a, y, c]],
    ];
    let face = |points: [Position; 3]| {
        format!("{} {texture}\r\n", points.map(|[x, y, z]| format!("( {x} {y} {z} )")).join(" "))
    };
    format!("// a brush\r\n{{\r\n{}}}\r\n", faces.map(face).concat())
}

pub const STONE: &str = "stone 0 0 0 1 1";

/// Formats the walls of a sealed room from (0, 0, 0) to (512, 256, 256).
pub fn format_room_brushes(texture: &str) -> String {
    let walls = [
        ([0, 0, -16], [512, 256, 0]),
        ([0, 0, 256], [512, 256, 272]),
        ([-16, 0, 0], [0, 256, 256]),
        ([512, 0, 0], [528, 256, 256]),
        ([0, -16, 0], [512, 0, 256]),
        ([0, 256, 0], [512, 272, 256]),
    ];
    walls.map(|(min, max)| format_box_brush(min, max, texture)).concat()
}

pub fn format_entity(keys: &[(&str, &str)], brushes: &str) -> String {
    format!(
        "{{\r\n{}{brushes}}}\r\n",
        String::from_iter(keys.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\r\n")))
    )
}

pub fn format_point_entity(class: &str, origin: &str) -> String {
    format_entity(&[("classname", class), ("origin", origin)], "")
}

/// Explores a map with default settings, and asserts that every route replays.
fn explore_file(name: &str, bytes: &[u8]) -> Run {
    let run = run_file(name, bytes, json!({})).unwrap();
    assert!(
        (0..run.coverages.len())
            .flat_map(|index| run.queries_at(index).replay(None))
            .all(|route| route.missed.is_none())
    );
    run
}

/// Formats the room with a start in its west and a shotgun in its east, plus more world brushes and entities.
pub fn format_room(world_brushes: &str, entities: &str) -> String {
    // The backslash before the closing quote is part of a Windows path, not an escape.
    let properties = [("classname", "worldspawn"), ("wad", "C:\\wads\\")];
    format_entity(&properties, &(format_room_brushes(STONE) + world_brushes))
        + &format_point_entity("info_player_start", "64 128 24")
        + &format_point_entity("weapon_shotgun", "448 128 200")
        + entities
}

pub fn explore_room(world_brushes: &str, entities: &str) -> Run {
    explore_file("a.MAP", format_room(world_brushes, entities).as_bytes())
}

pub fn take_first_report(run: Run) -> AgentReport {
    run.report.runs.into_iter().next().unwrap()
}

/// Formats a wall between the start and the shotgun.
pub fn format_divider(texture: &str) -> String {
    format_box_brush([248, 0, 0], [264, 256, 256], texture)
}

#[test]
fn every_map_dialect_gives_the_same_room() {
    let valve = "{fence [ 1 0 0 0 ] [ 0 -1 0 0 ] 0 1 1";
    let primitives = format_room_brushes("( ( 0.5 0 0 ) ( 0 0.5 0 ) ) base/stone 0 0 0")
        .replace("{\r\n", "{ brushDef {\n")
        .replace("}\r\n", "} }\n");
    for (brushes, agent, width) in [
        (format_room_brushes(STONE), "quake", 32.0),
        (format_room_brushes(valve), "quake", 32.0),
        (primitives, "quake3", 30.0),
    ] {
        let text = format_entity(&[("classname", "worldspawn")], &brushes)
            + &format_point_entity("info_player_start", "64 128 24")
            + &format_point_entity("item_armor1", "448 128 200");
        let report = take_first_report(explore_file("a.map", text.as_bytes()));
        assert_close(report.area_m2, (512.0 - width) * (256.0 - width) / 1024.0, 0.15);
        // The item drops to the floor, and is still reported where the editor has it.
        assert_eq!(
            (report.agent.as_str(), report.targets[0].at.0, report.targets[0].reached),
            (agent, [448.0, 128.0, 200.0], true)
        );
        assert_eq!(warning_and_error_kinds(&report), []);
    }
}

/// Whether the player gets past the divider that `world_brushes` or `entities` hold. There must be no finding.
fn is_divider_passable(world_brushes: &str, entities: &str) -> bool {
    let report = take_first_report(explore_room(world_brushes, entities));
    assert_eq!(warning_and_error_kinds(&report), [], "{world_brushes}{entities}");
    report.targets[0].reached
}

#[test]
fn texture_decides_whether_a_world_brush_blocks() {
    for (texture, expected) in [
        ("clip", false),
        ("hint", true),
        ("trigger", false),
        ("common/trigger", true),
        ("castle/foggy_bricks", false),
        ("sfx/hellfogdense", true),
    ] {
        assert_eq!(is_divider_passable(&format_divider(&format!("{texture} 0 0 0 1 1")), ""), expected, "{texture}");
    }
}

#[test]
fn class_decides_whether_a_brush_entity_blocks() {
    for (class, expected) in [
        ("func_wall", false),
        ("func_detail", false),
        ("func_rotating", false),
        ("func_detail_illusionary", true),
        ("trigger_once", true),
        ("func_door", true),
    ] {
        let entity = format_entity(&[("classname", class)], &format_divider(STONE));
        assert_eq!(is_divider_passable("", &entity), expected, "{class}");
    }
}

#[test]
fn skill_flag_removes_an_entity_but_not_world_detail() {
    for (class, expected) in [("func_wall", true), ("func_detail", false)] {
        let entity = format_entity(&[("classname", class), ("spawnflags", "512")], &format_divider(STONE));
        assert_eq!(is_divider_passable("", &entity), expected, "{class}");
    }
}

#[test]
fn exit_behind_a_locked_door_needs_the_key() {
    let door = format_entity(&[("classname", "func_door"), ("spawnflags", "16")], &format_divider(STONE));
    let exit = format_entity(
        &[("classname", "trigger_changelevel")],
        &format_box_brush([480, 0, 0], [512, 64, 64], "trigger 0 0 0 1 1"),
    );
    for (key, possible) in [("128 64 24", true), ("400 64 24", false)] {
        let run = explore_room("", &format!("{door}{exit}{}", format_point_entity("item_key1", key)));
        assert_eq!((run.report.runs[0].finish.as_ref().unwrap().possible, run.fails()), (possible, !possible));
    }
}

fn format_trigger_brush() -> String {
    format_box_brush([128, 96, 0], [192, 160, 32], "trigger 0 0 0 1 1")
}

#[test]
fn teleporter_carries_the_player_one_way() {
    let trigger = format_trigger_brush();
    let teleporter = format_entity(&[("classname", "trigger_teleport"), ("target", "t")], &trigger)
        + &format_entity(
            &[("classname", "info_teleport_destination"), ("targetname", "t"), ("origin", "320 128 0")],
            "",
        );
    let report = take_first_report(explore_room(&format_divider(STONE), &teleporter));
    assert_eq!((report.targets[0].reached, warning_and_error_kinds(&report)), (true, vec![Kind::Trap]));
}

/// Formats a prism over the triangle (256, 0), (512, 0), (512, 256), from height 0 to `top`.
fn format_wedge_brush(top: i32, texture: &str) -> String {
    let diagonal_face = format!("( 256 0 0 ) ( 512 256 0 ) ( 256 0 64 ) {texture}\r\n}}");
    format_box_brush([256, 0, 0], [512, 256, top], texture).replace('}', &diagonal_face)
}

#[test]
fn trigger_has_its_brush_shape_in_quake3_and_its_bounding_box_in_quake() {
    // Quake 3's player, 15 units from its axis to each side, is clear of the diagonal x - y = 256 up to x - y = 226.
    let quake3_area = 482.0 * 226.0 - (256.0 * 256.0 - 30.0 * 30.0) / 2.0;
    for (texture, expected_area) in [("common/trigger 0 0 0 1 1", quake3_area), ("trigger 0 0 0 1 1", 224.0 * 224.0)] {
        let brush = format_wedge_brush(256, texture);
        let destination = [("classname", "info_teleport_destination"), ("targetname", "t"), ("origin", "64 64 32")];
        for keys in
            [[("classname", "trigger_hurt"), ("dmg", "999")], [("classname", "trigger_teleport"), ("target", "t")]]
        {
            let run = explore_room("", &(format_entity(&keys, &brush) + &format_entity(&destination, "")));
            assert_close(take_first_report(run).area_m2, expected_area / 1024.0, 0.15);
        }
    }
}

#[test]
fn lava_has_its_brush_shape() {
    let report = take_first_report(explore_room(&format_wedge_brush(200, "*lava1 0 0 0 1 1"), ""));
    assert_close(report.area_m2, (480.0 * 224.0 - 224.0 * 224.0 / 2.0) / 1024.0, 0.15);
}

#[test]
fn lift_or_strong_push_reaches_a_high_deck() {
    let trigger = format_trigger_brush();
    let deck = format_box_brush([256, 0, 0], [512, 256, 128], STONE);
    let lift = format_entity(
        &[("classname", "func_plat"), ("height", "120")],
        &format_box_brush([192, 96, 112], [256, 160, 128], STONE),
    );
    let format_push =
        |speed| format_entity(&[("classname", "trigger_push"), ("angle", "-1"), ("speed", speed)], &trigger);
    for (entities, reached) in
        [(String::new(), false), (lift, true), (format_push("45"), true), (format_push("35"), false)]
    {
        assert_eq!(take_first_report(explore_room(&deck, &entities)).targets[0].reached, reached, "{entities}");
    }
}

#[test]
fn liquid_in_a_pit_decides_the_outcome() {
    let banks =
        format_box_brush([0, 0, 0], [128, 256, 128], STONE) + &format_box_brush([432, 0, 0], [512, 256, 128], STONE);
    for (liquid, top, reached, expected_kinds) in [
        ("*water", 120, true, vec![]),
        ("*lava1", 120, false, vec![]),
        ("*slime", 64, false, vec![]),
        ("*water", 64, false, vec![Kind::Trap]),
    ] {
        let world = format_entity(
            &[("classname", "worldspawn")],
            &(format_room_brushes(STONE)
                + &banks
                + &format_box_brush([128, 0, 0], [432, 256, top], &format!("{liquid} 0 0 0 1 1"))),
        );
        let report = take_first_report(explore_file(
            "a.map",
            (world
                + &format_point_entity("info_player_start", "48 128 152")
                + &format_point_entity("weapon_shotgun", "490 128 200"))
                .as_bytes(),
        ));
        assert_eq!(
            (report.targets[0].reached, warning_and_error_kinds(&report)),
            (reached, expected_kinds),
            "{liquid} to {top}"
        );
    }
}

#[test]
fn patch_is_tessellated_as_coarsely_as_in_the_game() {
    let column = |x: i32, z: i32| format!("( {} )\n", [0, 128, 256].map(|y| format!("( {x} {y} {z} 0 0 )")).join(" "));
    let patch = |top: i32| {
        format!(
            "{{ patchDef2 {{ base/arch ( 3 3 0 0 0 ) ( {}{}{} ) }} }}\n",
            column(128, 0),
            column(256, top),
            column(384, 0)
        )
    };
    for (top, expected_triangle_count) in [(30, 2), (40, 4), (200, 8)] {
        let run = explore_room(&patch(top), "");
        assert_eq!(
            run.level.objects().iter().find(|object| object.name == "patch 6 (base/arch)").unwrap().triangles.len(),
            expected_triangle_count
        );
    }
}

/// Builds a compiled map from its lumps, each with its index in the lump directory.
fn build_bsp(magic: &[u8], lump_count: usize, lumps: &[(usize, Vec<u8>)]) -> Vec<u8> {
    let mut file = [magic, &vec![0; 8 * lump_count]].concat();
    for (index, bytes) in lumps {
        let entry = [file.len() as u32, bytes.len() as u32].map(u32::to_le_bytes).concat();
        file[magic.len() + 8 * index..][..8].copy_from_slice(&entry);
        file.extend(bytes);
    }
    file
}

fn encode_floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn encode_ints(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn build_entity_lump() -> Vec<u8> {
    (format_entity(&[("classname", "worldspawn")], "") + &format_point_entity("info_player_start", "64 128 24") + "\0")
        .into_bytes()
}

/// Builds the player's clip hull of the room, with a clip brush that fills the corner beyond (256, 128).
fn build_quake_bsp(extra_lumps: &[(usize, Vec<u8>)]) -> Vec<u8> {
    let splits = [(0, 16.0), (0, 496.0), (1, 16.0), (1, 240.0), (2, 24.0), (2, 224.0), (0, 240.0), (1, 112.0)];
    let planes = splits.iter().flat_map(|&(axis, distance)| {
        encode_floats(&[f32::from(axis == 0), f32::from(axis == 1), f32::from(axis == 2), distance, 0.0])
    });
    let planes = planes.chain(encode_floats(&[0.6, 0.8, 0.0, 48.0, 0.0]));
    let children: [[i16; 2]; 8] = [[1, -2], [-2, 2], [3, -2], [-2, 4], [5, -2], [-2, 6], [7, -1], [-2, -1]];
    let nodes = (0..)
        .zip(children)
        .flat_map(|(plane, children)| [encode_ints(&[plane]), children.map(i16::to_le_bytes).concat()].concat());
    let model = [encode_floats(&[0.0, 0.0, 0.0, 512.0, 256.0, 256.0, 0.0, 0.0, 0.0]), encode_ints(&[0; 7])].concat();
    let lumps = [(0, build_entity_lump()), (1, planes.collect()), (9, nodes.collect()), (14, model)];
    build_bsp(&[29, 0, 0, 0], 15, &[&lumps, extra_lumps].concat())
}

/// Builds a map with a floor, a player clip over half of it, and a trigger.
fn build_quake3_bsp() -> Vec<u8> {
    let boxes = [
        ([0.0, 0.0, -16.0], [512.0, 256.0, 0.0]),
        ([256.0, -64.0, 0.0], [600.0, 320.0, 256.0]),
        ([100.0, 0.0, 0.0], [200.0, 256.0, 99.0]),
    ];
    let sides = |(min, max): ([f32; 3], [f32; 3])| {
        let side = move |axis: usize, sign: f32| {
            [
                encode_floats(&[0, 1, 2].map(|own| sign * f32::from(own == axis))),
                encode_floats(&[sign * if sign > 0.0 { max } else { min }[axis]]),
            ]
            .concat()
        };
        (0..3).flat_map(move |axis| [side(axis, -1.0), side(axis, 1.0)].concat())
    };
    let shaders = [1, 0x1_0000, 0x4000_0000].map(|contents| [vec![0; 64], encode_ints(&[0, contents])].concat());
    let lumps = [
        (0, build_entity_lump()),
        (1, shaders.concat()),
        (2, boxes.into_iter().flat_map(sides).collect()),
        (7, [encode_floats(&[0.0; 6]), encode_ints(&[0, 0, 0, 3])].concat()),
        (8, encode_ints(&[0, 6, 0, 6, 6, 1, 12, 6, 2])),
        (9, (0..18).flat_map(|plane| encode_ints(&[plane, 0])).collect()),
    ];
    build_bsp(b"IBSP\x2e\0\0\0", 17, &lumps)
}

#[test]
fn quake_bsp_recovers_clip_brushes_from_its_hull() {
    let run = explore_file("a.bsp", &build_quake_bsp(&[]));
    assert_close(run.report.runs[0].area_m2, (480.0 * 224.0 - 256.0 * 128.0) / 1024.0, 0.15);
    assert_eq!(
        (run.level.bounds().max.to_array(), warning_and_error_kinds(&run.report.runs[0])),
        ([16.0, 8.0, 8.0], vec![])
    );
}

#[test]
fn quake_bsp_liquid_has_the_shape_of_its_leaf() {
    let encode_shorts = |numbers: &[i16]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    // The oblique plane 8 has the empty leaf 0 in front of it, and the lava leaf 1 behind it.
    let node = [encode_ints(&[8]), encode_shorts(&[!0, !1]), vec![0; 16]].concat();
    let leaves = [-1, -5]
        .map(|contents| [encode_ints(&[contents, 0]), encode_shorts(&[0, 0, 0, 80, 60, 200]), vec![0; 8]].concat());
    let run = explore_file("a.bsp", &build_quake_bsp(&[(5, node), (10, leaves.concat())]));
    // The plane cuts a triangle off the corner at (16, 16).
    let lava_area = (48.0_f64 - 16.0 * 1.4).powi(2) / (0.6 * 0.8) / 2.0;
    assert_close(run.report.runs[0].area_m2, (480.0 * 224.0 - 256.0 * 128.0 - lava_area) / 1024.0, 0.15);
}

fn build_pk3(entry_names: &[&str]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in entry_names {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(&build_quake3_bsp()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn pk3_level_is_selected_by_name_or_as_the_only_one() {
    for (path, entry_names) in [("a.pk3", &["maps/one.bsp"][..]), ("a.pk3/two.bsp", &["maps/one.bsp", "maps/Two.bsp"])]
    {
        let run = run_scene(json!({"geometry": [{"file": path}]}), &[("a.pk3", &build_pk3(entry_names))]).unwrap();
        let report = take_first_report(run);
        assert_close(report.area_m2, 256.0 * 286.0 / 1024.0, 0.05);
        assert_eq!(warning_and_error_kinds(&report), [Kind::FallOut]);
    }
}

#[test]
fn pk3_with_several_levels_lists_them() {
    let error = read_mesh("a.pk3", build_pk3(&["maps/one.bsp", "maps/Two.bsp"])).unwrap_err();
    assert_contains(&error, "the archive holds maps/one.bsp, maps/Two.bsp");
}

#[test]
fn open_brush_stops_the_run() {
    let divider = format_divider(STONE);
    let first_face = divider.lines().find(|line| line.starts_with('(')).unwrap();
    let map = format_room(&divider.replace(first_face, ""), "");
    assert_stops_run_until_ignored("a.map", map, "brush 6 (stone)", "do not enclose a finite volume");
}

#[test]
fn brush_without_volume_is_skipped() {
    let flat_brush = format_box_brush([248, 0, 0], [248, 256, 256], STONE);
    assert_eq!(read_mesh("a.map", format_room(&flat_brush, "")).unwrap().objects.len(), 6);
}

#[test]
fn unsupported_brush_syntax_stops_the_run() {
    let brush = "{\nbrushDef3\n{\n( 0 0 1 -64 ) ( ( 1 0 0 ) ( 0 1 0 ) ) \"base/stone\" 0 0 0\n}\n}\n";
    assert_stops_run_until_ignored("a.map", format_room(brush, ""), "brush 6", "brushDef3 is not supported");
}

#[test]
fn solid_external_model_stops_the_run() {
    for (properties, name) in [
        ([("classname", "misc_model"), ("model", "rock.md3"), ("spawnflags", "6")], "misc_model 3, model (rock.md3)"),
        (
            [("classname", "misc_external_map"), ("_external_map", "b.map"), ("_external_map_classname", "func_wall")],
            "misc_external_map 3, model (b.map)",
        ),
    ] {
        assert_stops_run_until_ignored("a.map", format_room("", &format_entity(&properties, "")), name, "another file");
    }
}

#[test]
fn decorative_external_model_is_skipped() {
    let model = format_entity(&[("classname", "misc_model"), ("model", "fern.md3"), ("spawnflags", "4")], "");
    assert_eq!(read_mesh("a.map", format_room("", &model)).unwrap().objects.len(), 6);
}

#[test]
fn unknown_brush_entity_needs_a_rule() {
    let map = format_room("", &format_entity(&[("classname", "func_breakable")], &format_divider(STONE)));
    assert_contains(
        &run_file("a.map", &map, json!({})).err().unwrap(),
        "the entity class \"func_breakable\" is unknown",
    );
    for (role, is_reached) in [("both", false), ("ignore", true)] {
        let run = run_file("a.map", &map, json!({"objects": [{"name": "func_breakable *", "role": role}]})).unwrap();
        assert_eq!(take_first_report(run).targets[0].reached, is_reached, "{role}");
    }
}

#[test]
fn missing_brace_between_brushes_is_rejected() {
    let map = format_room(&(format_divider(STONE).replace('}', "") + &format_trigger_brush()), "");
    assert_contains(&read_mesh("a.map", map).unwrap_err(), "expected }, but found {");
}

fn build_each_format() -> [(&'static str, Vec<u8>); 3] {
    let source = format_entity(&[("classname", "worldspawn")], &format_room_brushes(STONE));
    [("a.bsp", build_quake_bsp(&[])), ("a.bsp", build_quake3_bsp()), ("a.map", source.into_bytes())]
}

#[test]
fn truncated_map_is_rejected() {
    for (name, bytes) in build_each_format() {
        assert_contains(&read_mesh(name, &bytes[..bytes.len() - 9]).unwrap_err(), "truncated");
    }
}

#[test]
fn mutated_map_is_rejected_or_read_without_panic() {
    for (name, bytes) in build_each_format() {
        check_mutated_copies(name, &bytes, 400);
    }
}
