//! The program, as users and CI jobs run it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{DAffine3, DVec3};
use serde_json::Value;
use tempfile::TempDir;

use crate::cli::{assert_command, run_program};
use crate::common::*;

/// The output files of the courtyard example, explored with one thread.
static COURTYARD_FILES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    assert_command(
        root,
        "explore SCENES/courtyard/scene.json --threads 1 --graph",
        1,
        "2 of 3 targets: 4 errors, 0 warnings",
    );
    read_directory_files(&root.join("reports/courtyard"))
});

fn list_courtyard_findings() -> Vec<Value> {
    let report: Value = serde_json::from_slice(&COURTYARD_FILES["report.json"]).unwrap();
    report["runs"][0]["findings"].as_array().unwrap().clone()
}

/// Creates a temporary directory with a copy of the courtyard's output files in `again`.
fn copy_courtyard_report() -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    let output_directory = directory.path().join("again");
    std::fs::create_dir(&output_directory).unwrap();
    for (name, bytes) in COURTYARD_FILES.iter() {
        std::fs::write(output_directory.join(name), bytes).unwrap();
    }
    directory
}

#[test]
fn explore_writes_every_report_file() {
    let expected_names = [
        "coverage.png",
        "coverage.svg",
        "graph.png",
        "heatmap.png",
        "junit.xml",
        "report.html",
        "report.json",
        "run.wm",
        "summary.md",
        "walkmonster-files.json",
    ];
    assert_eq!(COURTYARD_FILES.keys().collect::<Vec<_>>(), expected_names);
}

#[test]
fn output_is_identical_for_any_thread_count() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    assert_command(root, "explore SCENES/courtyard/scene.json --threads 5 --graph --out again", 1, "Wrote");
    assert!(*COURTYARD_FILES == read_directory_files(&root.join("again")));
}

#[test]
fn courtyard_has_its_four_intended_errors() {
    let findings = list_courtyard_findings();
    let mut kinds: Vec<&str> = findings[..4].iter().map(|finding| finding["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["fall_out", "forbidden", "trap", "unreachable"]);
}

#[test]
fn replay_confirms_all_routes() {
    assert_command(copy_courtyard_report().path(), "replay again", 0, "confirmed");
}

#[test]
fn replay_selects_a_route_by_finding_id() {
    let directory = copy_courtyard_report();
    let root = directory.path();
    let findings = list_courtyard_findings();
    assert_command(root, &format!("replay again {}", findings[0]["id"].as_str().unwrap()), 0, "1 of 1 route");
    assert_command(root, "replay again trap-000000", 2, "no finding or reached target");
}

#[test]
fn query_reach_reports_whether_a_position_is_reachable() {
    let directory = copy_courtyard_report();
    let root = directory.path();
    assert_command(root, "query again reach -6,0,-4", 0, "is reachable, 4.00 m");
    assert_command(root, "query again reach -14.5,0.46,-2.5", 1, "comes closest at");
}

#[test]
fn query_positions_reports_each_position_in_order() {
    let directory = copy_courtyard_report();
    let root = directory.path();
    std::fs::write(root.join("players.csv"), "time,x,y,z\n0,-6,2,-4\n1,-6,0,-4\n").unwrap();
    let (exit_code, output) = run_program(root, "query again positions players.csv --json");
    let expected = serde_json::json!({"positions": [
        {"at": [-6.0, 2.0, -4.0], "reached": false},
        {"at": [-6.0, 0.0, -4.0], "reached": true},
    ]});
    assert_eq!((exit_code, serde_json::from_str::<Value>(&output).unwrap()), (1, expected));
    assert!(root.join("again/positions.png").is_file());
    assert_command(root, "query again positions players.csv --tolerance 2.1", 0, "2 of 2 positions");
    assert_command(root, "query again positions players.csv --tolerance -1", 2, "tolerance must be");
}

#[test]
fn query_route_writes_an_image() {
    let directory = copy_courtyard_report();
    let root = directory.path();
    assert_command(root, "query again route -6,0,0 3,2.8,-8 --out way.svg", 0, "Wrote way.svg");
}

#[test]
fn query_heatmap_writes_every_kind() {
    let directory = copy_courtyard_report();
    let root = directory.path();
    for kind in ["distance --from -6,0,4", "clearance", "slope", "height", "density"] {
        assert_command(root, &format!("query again heatmap {kind}"), 0, "Wrote again");
    }
}

#[test]
fn test_card_passes() {
    let directory = tempfile::tempdir().unwrap();
    assert_command(
        directory.path(),
        "explore SCENES/test_card/scene.json --no-pictures",
        0,
        "5 of 10 targets: 0 errors",
    );
}

/// Applies `transform` to every vertex of the OBJ file `text`.
fn transform_obj(text: &str, transform: DAffine3) -> String {
    let transform_line = |line: &str| {
        let Some(coordinates) = line.strip_prefix("v ") else { return format!("{line}\n") };
        let coordinates: Vec<f64> = coordinates.split(' ').map(|value| value.parse().unwrap()).collect();
        let [x, y, z] = transform.transform_point3(DVec3::from_slice(&coordinates)).to_array();
        format!("v {x:.5} {y:.5} {z:.5}\n")
    };
    text.lines().map(transform_line).collect()
}

#[test]
fn test_card_fails_when_mirrored_rotated_or_scaled() {
    let directory = tempfile::tempdir().unwrap();
    let obj_text = std::fs::read_to_string("scenes/test_card/test_card.obj").unwrap();
    std::fs::copy("scenes/test_card/scene.json", directory.path().join("scene.json")).unwrap();
    let scales = [[-1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [1.1; 3], [0.9; 3], [1.0, 1.15, 1.0]];
    let scalings = scales.map(|scale| DAffine3::from_scale(scale.into()));
    for transform in scalings.into_iter().chain([DAffine3::from_rotation_y(1.57)]) {
        std::fs::write(directory.path().join("test_card.obj"), transform_obj(&obj_text, transform)).unwrap();
        assert_command(directory.path(), "explore scene.json --no-pictures", 1, "error");
    }
}

const ROOMS_FLAGS: &str = "--up z --units-per-meter 100 --start -400,-100,0";

/// Creates a temporary directory with `rooms.obj`, which is in centimetres with z up.
fn create_rooms_directory() -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    let transform = DAffine3::from_scale([100.0; 3].into()) * DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2);
    std::fs::write(
        directory.path().join("rooms.obj"),
        transform_level(&build_two_rooms(0.9), make_scene(), transform).0.to_obj(),
    )
    .unwrap();
    directory
}

#[test]
fn level_without_a_scene_is_configured_by_flags() {
    let directory = create_rooms_directory();
    let root = directory.path();
    assert_command(root, &format!("explore rooms.obj {ROOMS_FLAGS}"), 0, "Assumed: a capsule with radius 0.3 m");
    assert_command(root, &format!("explore rooms.obj {ROOMS_FLAGS} --radius 50 --no-pictures"), 0, "reaches 35.");
    assert_eq!(
        read_directory_files(&root.join("reports/rooms")).keys().collect::<Vec<_>>(),
        ["junit.xml", "report.json", "run.wm", "summary.md", "walkmonster-files.json"]
    );
}

#[test]
fn inspect_describes_a_level_file() {
    let directory = create_rooms_directory();
    let root = directory.path();
    assert_command(root, "inspect rooms.obj", 0, "from (-520, -520, -20) to (520, 520, 600)");
    let contents: Value = serde_json::from_str(&run_program(root, "inspect rooms.obj --json").1).unwrap();
    assert_eq!((&contents["triangles"], &contents["objects"][2]["name"]), (&84.into(), &"divider".into()));
}

#[test]
fn saved_run_resumes_without_its_level_file() {
    let directory = create_rooms_directory();
    let root = directory.path();
    assert_command(root, &format!("explore rooms.obj {ROOMS_FLAGS} --radius 50 --no-pictures"), 0, "reaches 35.");
    std::fs::remove_file(root.join("rooms.obj")).unwrap();
    assert_command(root, "explore reports/rooms --start 400,0,0 --no-pictures", 0, "reaches 70.");
}

#[test]
fn invalid_input_fails_without_modifying_the_previous_report() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    std::fs::write(root.join("room.obj"), build_room().to_obj()).unwrap();
    std::fs::write(root.join("cut.obj"), "v 0 0 0\nv 1").unwrap();
    assert_command(root, "explore room.obj --out out", 0, "guessed");
    let original_files = read_directory_files(&root.join("out"));
    for (arguments, expected_text) in [
        ("gone.obj", "cannot read gone.obj"),
        ("cut.obj", "cut.obj: line 2"),
        ("room.dae", "export it as .glb"),
        ("room.obj --radius 0", "radius"),
        ("room.obj --start 1,2", "three numbers"),
        ("room.obj --start 1,nan,2", "three numbers"),
        ("room.obj --threads 0", "--threads"),
    ] {
        assert_command(root, &format!("explore {arguments} --out out"), 2, expected_text);
    }
    assert!(original_files == read_directory_files(&root.join("out")));
}

#[test]
fn object_names_are_escaped_in_every_output() {
    let directory = tempfile::tempdir().unwrap();
    let mut blocks = build_room();
    blocks.add_box("</text><script>&\u{1b}[2J", [-1.0, 1.0], [0.0, 3.0], [-1.0, 1.0]);
    std::fs::write(directory.path().join("a.obj"), blocks.to_obj()).unwrap();
    let (exit_code, text) = run_program(directory.path(), "explore a.obj --start 0,0,0 --out out");
    assert!(exit_code == 1 && !text.contains('\u{1b}'));
    for name in ["coverage.svg", "report.html"] {
        let text = std::fs::read_to_string(directory.path().join("out").join(name)).unwrap();
        assert!(text.contains("&lt;/text&gt;&lt;script&gt;&amp;") && !text.contains("<script>"), "{name}");
    }
}

/// Creates a temporary directory with `cm.obj`, a room in centimetres.
fn create_centimeter_directory() -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    let blocks = transform_level(&build_room(), make_scene(), DAffine3::from_scale(DVec3::splat(100.0))).0;
    std::fs::write(directory.path().join("cm.obj"), blocks.to_obj()).unwrap();
    directory
}

#[test]
fn init_suggests_plausible_units() {
    assert_command(create_centimeter_directory().path(), "init cm.obj --out wrong.json", 0, "--units-per-meter 100");
}

#[test]
fn batch_accepts_every_json_file_that_init_writes() {
    let directory = create_centimeter_directory();
    assert_command(directory.path(), "init cm.obj --units-per-meter 100", 0, "Next: walkmonster explore cm.json");
    assert_command(directory.path(), "batch cm.json walkmonster.schema.json --no-pictures", 0, "88.");
}
