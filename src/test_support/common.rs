//! Standard levels and scenes, and assertions on their reports. Only the public API is used, because the integration
//! tests include this file by path.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DAffine3;
use walkmonster::geometry::{CoordinateSystem, Up};
use walkmonster::level::{Level, Role};
use walkmonster::results::{AgentReport, FindingReport};
use walkmonster::scene::{AgentSettings, Expect, Target, Volume, VolumeKind};
use walkmonster::{Kind, LevelPoint, Options, Run, Scene, Severity};

use super::poses::make_pose;

pub use super::blocks::Blocks;

/// The coordinate system of the test levels.
pub const Y_UP_METERS: CoordinateSystem = CoordinateSystem { up: Up::Y, units_per_meter: 1.0 };

/// Builds a walled 10 × 10 m room around the origin. `holes` are the x and z ranges of holes in its floor.
pub fn build_room_with_holes(holes: &[([f64; 2], [f64; 2])]) -> Blocks {
    let mut blocks = Blocks::default();
    blocks.add_floor([-5.0, 5.0], [-5.0, 5.0], holes).add_walls("wall", [-5.0, 5.0], [-0.2, 6.0], [-5.0, 5.0]);
    blocks
}

pub fn build_room() -> Blocks {
    build_room_with_holes(&[])
}

/// Builds the room with a wall along x = 0 that has a central doorway of `doorway_width`.
pub fn build_two_rooms(doorway_width: f64) -> Blocks {
    let mut blocks = build_room();
    blocks.add_box("divider", [-0.1, 0.1], [0.0, 6.0], [-5.0, -doorway_width / 2.0]);
    blocks.add_box("divider", [-0.1, 0.1], [0.0, 6.0], [doorway_width / 2.0, 5.0]);
    blocks
}

/// Returns a scene for the default agent with one start at (-4, 0, 0).
pub fn make_scene() -> Scene {
    Scene { starts: vec![LevelPoint([-4.0, 0.0, 0.0])], ..Scene::for_level("test.obj") }
}

pub fn make_target(name: &str, position: [f64; 3], expect: Expect) -> Target {
    Target { expect, ..Target::new(name.into(), LevelPoint(position)) }
}

pub fn make_scene_with_goal(position: [f64; 3], expect: Expect) -> Scene {
    Scene { targets: vec![make_target("goal", position, expect)], ..make_scene() }
}

pub fn build_level(blocks: &Blocks) -> Level {
    Level::new(&[(blocks.0.clone(), Role::Both)], &Y_UP_METERS)
}

/// Explores `level` with the mover audit enabled, and asserts that every route replays.
pub fn run_level(level: Level, scene: Scene) -> Run {
    let run = Run::with_level(scene, level, &Options { audit_mover: true, ..Options::default() }).unwrap();
    for replayed in super::list_queries(&run).iter().flat_map(|queries| queries.replay(None)) {
        assert_eq!(replayed.missed, None, "{}", replayed.name);
    }
    run
}

pub fn explore_blocks(blocks: &Blocks, scene: Scene) -> AgentReport {
    run_level(build_level(blocks), scene).report.runs.remove(0)
}

pub fn format_findings(report: &AgentReport) -> String {
    report.findings.iter().map(|finding| format!("\n{}: {}", finding.kind, finding.message)).collect()
}

pub fn warning_and_error_kinds(report: &AgentReport) -> Vec<Kind> {
    report.findings.iter().filter(|finding| finding.severity != Severity::Info).map(|finding| finding.kind).collect()
}

/// Asserts that `report` has exactly one finding of `kind`, and returns it.
#[track_caller]
pub fn expect_single_finding(report: &AgentReport, kind: Kind) -> &FindingReport {
    let matching_findings: Vec<_> = report.findings.iter().filter(|finding| finding.kind == kind).collect();
    assert_eq!(matching_findings.len(), 1, "{kind} among {}", format_findings(report));
    matching_findings[0]
}

/// Asserts that `actual` is within `tolerance` of `expected`.
#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "expected {expected} ± {tolerance}, but the value is {actual}");
}

#[track_caller]
pub fn assert_contains(text: &str, fragment: &str) {
    assert!(text.contains(fragment), "\"{fragment}\" is not in: {text}");
}

/// Applies `pose` to the vertices of `blocks` and to the starts and targets of `scene`.
pub fn transform_level(blocks: &Blocks, mut scene: Scene, pose: DAffine3) -> (Blocks, Scene) {
    let mut blocks = blocks.clone();
    for vertex in &mut blocks.0.vertices {
        *vertex = pose.transform_point3(*vertex);
    }
    for position in scene.starts.iter_mut().chain(scene.targets.iter_mut().map(|target| &mut target.at)) {
        position.0 = pose.transform_point3(position.0.into()).into();
    }
    (blocks, scene)
}

/// Returns whether `agent` reaches `goal`, and asserts that the result is the same in four poses of the level.
#[track_caller]
pub fn reaches_goal(blocks: &Blocks, goal: [f64; 3], agent: AgentSettings) -> bool {
    let scene = Scene { agents: vec![agent], ..make_scene_with_goal(goal, Expect::Either) };
    let poses = [
        DAffine3::IDENTITY,
        make_pose([-32.65503703997899, -27.480849116323032, 4.880586675460208], 1.6584945136693916),
        make_pose([32.60681139303789, -48.83457143349669, 32.176304048569165], 5.84602399034684),
        make_pose([17789.075492022697, -7114.947799581449, -4821.600629161578], 4.681824302973904),
    ];
    let results = poses.map(|pose| {
        let (blocks, scene) = transform_level(blocks, scene.clone(), pose);
        let report = explore_blocks(&blocks, scene);
        assert!(
            warning_and_error_kinds(&report).iter().all(|&kind| kind == Kind::Trap),
            "{}",
            format_findings(&report)
        );
        report.targets[0].reached
    });
    assert_eq!(results, [results[0]; 4]);
    results[0]
}

pub fn make_volume(name: &str, kind: VolumeKind, min: [f64; 3], max: [f64; 3]) -> Volume {
    Volume::from_box(name.into(), kind, LevelPoint(min), LevelPoint(max))
}

pub fn list_kinds(findings: &[FindingReport]) -> Vec<Kind> {
    findings.iter().map(|finding| finding.kind).collect()
}

/// Returns the text between the first `prefix` and the next `suffix`.
pub fn extract_between<'a>(text: &'a str, prefix: &str, suffix: &str) -> &'a str {
    text.split_once(prefix).unwrap().1.split_once(suffix).unwrap().0
}

/// Reads every file under `directory`, recursively. The keys are relative paths with `/` as the separator.
pub fn read_directory_files(directory: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut contents = BTreeMap::new();
    for entry in std::fs::read_dir(directory).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            for (relative_path, bytes) in read_directory_files(&entry.path()) {
                contents.insert(format!("{name}/{relative_path}"), bytes);
            }
        } else {
            contents.insert(name, std::fs::read(entry.path()).unwrap());
        }
    }
    contents
}
