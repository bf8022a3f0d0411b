//! Levels that must fail although the agent walks them without falling out or getting stuck.

use crate::results::AgentReport;
use crate::scene::{AgentSettings, Expect, Gate, Target, Volume, VolumeKind};
use crate::test_support::common::*;
use crate::{Diff, Kind, LevelPoint, Run, Scene, Severity};

const WEST: LevelPoint = LevelPoint([-4.0, 0.0, 0.0]);
const EAST: LevelPoint = LevelPoint([4.0, 0.0, 0.0]);

fn make_east_exit() -> Volume {
    make_volume("way out", VolumeKind::Exit, [3.0, 0.0, 3.0], [5.0, 2.0, 5.0])
}

fn make_two_start_scene() -> Scene {
    Scene { starts: vec![WEST, EAST], ..make_scene() }
}

fn list_severities(report: &AgentReport) -> Vec<(Kind, Severity)> {
    let serious = report.findings.iter().filter(|finding| finding.severity != Severity::Info);
    serious.map(|finding| (finding.kind, finding.severity)).collect()
}

fn list_new_findings(old: &Run, new: &Run) -> Vec<(Kind, Severity)> {
    let diff = Diff::new(old, new).unwrap();
    diff.report.runs[0].new_findings.iter().map(|finding| (finding.kind, finding.severity)).collect()
}

#[test]
fn unreached_exit_volume_is_an_error_that_names_the_gap() {
    let scene = Scene { volumes: vec![make_east_exit()], ..make_scene() };
    assert_eq!(warning_and_error_kinds(&explore_blocks(&build_two_rooms(1.0), scene.clone())), []);
    let report = explore_blocks(&build_two_rooms(0.5), scene);
    assert_eq!(list_severities(&report), [(Kind::Unreachable, Severity::Error)]);
    assert_contains(&report.findings[0].message, "The exit \"way out\" cannot be reached");
    assert_contains(&report.findings[0].message, "is 0.5 m wide");
}

#[test]
fn optional_exit_is_an_error_only_if_no_exit_is_reached() {
    let optional_target = Target { exit: true, ..make_target("end", EAST.0, Expect::Either) };
    let optional_volume = Volume { expect: Expect::Either, ..make_east_exit() };
    let west_exit = make_volume("front door", VolumeKind::Exit, [-5.0, 0.0, 3.0], [-3.0, 2.0, 5.0]);
    for mut scene in [
        Scene { targets: vec![optional_target], ..make_scene() },
        Scene { volumes: vec![optional_volume], ..make_scene() },
    ] {
        assert_eq!(warning_and_error_kinds(&explore_blocks(&build_two_rooms(0.0), scene.clone())), [Kind::Unreachable]);
        scene.volumes.push(west_exit.clone());
        assert_eq!(warning_and_error_kinds(&explore_blocks(&build_two_rooms(0.0), scene)), []);
    }
}

#[test]
fn exit_volume_inside_another_is_the_same_exit() {
    let inner = make_volume("inner", VolumeKind::Exit, [4.0, 0.0, 4.0], [5.0, 2.0, 5.0]);
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(
            &build_room(),
            Scene { volumes: vec![make_east_exit(), inner], ..make_scene() }
        )),
        []
    );
}

#[test]
fn start_that_leads_to_no_exit_is_an_error() {
    let report =
        explore_blocks(&build_two_rooms(0.0), Scene { volumes: vec![make_east_exit()], ..make_two_start_scene() });
    assert_eq!(list_severities(&report), [(Kind::StartCutOff, Severity::Error)]);
    assert_eq!(report.findings[0].at, WEST);
}

#[test]
fn start_counts_only_the_keys_that_it_can_fetch_itself() {
    let mut blocks = build_two_rooms(1.0);
    blocks.add_box("door", [-0.05, 0.05], [0.0, 6.0], [-0.5, 0.5]);
    let gate = Gate { name: "door".into(), opened_by: "key".into(), without: vec!["door".into()], ..Gate::default() };
    let find_faults = |key_position| {
        let targets = vec![make_target("key", key_position, Expect::Reachable)];
        warning_and_error_kinds(&explore_blocks(
            &blocks,
            Scene { targets, gates: vec![gate.clone()], volumes: vec![make_east_exit()], ..make_two_start_scene() },
        ))
    };
    assert_eq!(find_faults([-3.0, 0.0, 3.0]), []);
    assert_eq!(find_faults([3.0, 0.0, -3.0]), [Kind::StartCutOff]);
}

#[test]
fn start_that_falls_to_its_death_is_an_error() {
    let starts = vec![WEST, LevelPoint([20.0, 0.0, 0.0])];
    let report = explore_blocks(&build_room(), Scene { starts, kill_height: Some(-3.0), ..make_scene() });
    assert_eq!(list_severities(&report), [(Kind::StartCutOff, Severity::Error)]);
    assert_contains(&report.findings[0].message, "falls to its death");
}

#[test]
fn start_that_is_wedged_is_an_error() {
    let mut blocks = Blocks::default();
    blocks.add_ramp("slope", [-2.0, 0.0], -1.0, [4.0, 0.0], [-2.0, 2.0]).add_ramp(
        "slope",
        [0.0, 2.0],
        -1.0,
        [0.0, 4.0],
        [-2.0, 2.0],
    );
    let report = explore_blocks(&blocks, Scene { starts: vec![LevelPoint([0.0, 2.0, 0.0])], ..make_scene() });
    assert_eq!(list_severities(&report), [(Kind::StartCutOff, Severity::Error)]);
}

#[test]
fn separated_starts_are_a_warning_that_a_diff_makes_an_error() {
    let [connected, separated] =
        [1.0, 0.0].map(|doorway| run_level(build_level(&build_two_rooms(doorway)), make_two_start_scene()));
    assert_eq!(list_severities(&connected.report.runs[0]), []);
    assert_eq!(list_severities(&separated.report.runs[0]), [(Kind::StartCutOff, Severity::Warning)]);
    assert_eq!(list_new_findings(&connected, &separated), [(Kind::StartCutOff, Severity::Error)]);
    assert_eq!(list_new_findings(&separated, &separated), []);
}

#[test]
fn start_added_in_a_separate_room_is_no_error_in_a_diff() {
    let [old, new] =
        [make_scene(), make_two_start_scene()].map(|scene| run_level(build_level(&build_two_rooms(0.0)), scene));
    let findings = list_new_findings(&old, &new);
    assert!(findings.contains(&(Kind::StartCutOff, Severity::Warning)), "{findings:?}");
    assert!(!findings.contains(&(Kind::StartCutOff, Severity::Error)), "{findings:?}");
}

#[test]
fn one_way_spawn_rooms_over_common_ground_are_not_reported() {
    let mut blocks = build_room();
    blocks.add_box("balcony", [-5.0, -3.0], [2.4, 2.5], [-1.0, 1.0]).add_box(
        "balcony",
        [3.0, 5.0],
        [2.4, 2.5],
        [-1.0, 1.0],
    );
    let starts = vec![LevelPoint([-4.0, 2.5, 0.0]), LevelPoint([4.0, 2.5, 0.0])];
    assert_eq!(warning_and_error_kinds(&explore_blocks(&blocks, Scene { starts, ..make_scene() })), []);
}

/// Whether a jumping agent reaches a target that hangs 1.5 m past the edge of its platform, over a deadly drop.
fn reaches_target_over_void(far_platform_x: f64, is_exit: bool) -> bool {
    let mut blocks = Blocks::default();
    blocks.add_floor([-6.0, 0.0], [-2.0, 2.0], &[]).add_floor([far_platform_x, far_platform_x + 3.0], [-2.0, 2.0], &[]);
    let scene = Scene {
        agents: vec![AgentSettings { jump: Some(1.0), ..AgentSettings::default() }],
        targets: vec![Target { exit: is_exit, ..make_target("coin", [1.5, 1.2, 0.0], Expect::Either) }],
        kill_height: Some(-5.0),
        ..make_scene()
    };
    explore_blocks(&blocks, scene).targets[0].reached
}

#[test]
fn target_touched_only_by_a_deadly_jump_is_not_reached() {
    assert!(!reaches_target_over_void(20.0, false));
}

#[test]
fn target_over_a_gap_is_reached_by_the_jump_that_clears_the_gap() {
    // At 5 m/s, a jump of 1 m carries 4.5 m.
    assert!(reaches_target_over_void(4.2, false));
}

#[test]
fn exit_touched_by_a_deadly_jump_is_reached() {
    assert!(reaches_target_over_void(20.0, true));
}

/// A 20 × 10 m hall whose east half has its floor at `wing_height`, or is walled off and has none.
fn build_hall(wing_height: Option<f64>) -> Blocks {
    let mut blocks = Blocks::default();
    blocks.add_floor([-10.0, 0.0], [-5.0, 5.0], &[]).add_walls("wall", [-10.0, 10.0], [-0.2, 8.0], [-5.0, 5.0]);
    match wing_height {
        Some(height) => blocks.add_box("wing", [0.0, 10.0], [height - 0.2, height], [-5.0, 5.0]),
        None => blocks.add_box("end wall", [0.0, 0.2], [-0.2, 8.0], [-5.0, 5.0]),
    };
    if wing_height > Some(1.8) {
        blocks.add_box("end wall", [0.0, 0.2], [-0.2, wing_height.unwrap()], [-5.0, 5.0]);
    }
    blocks
}

fn find_changes(old: &Blocks, new: &Blocks) -> Vec<(Kind, Severity)> {
    list_new_findings(&run_level(build_level(old), make_scene()), &run_level(build_level(new), make_scene()))
}

#[test]
fn wing_that_is_lifted_or_deleted_is_cut_off() {
    for wing_height in [Some(0.5), Some(0.8), Some(1.5), Some(4.0), None] {
        let changes = find_changes(&build_hall(Some(0.0)), &build_hall(wing_height));
        assert_eq!(changes, [(Kind::CutOff, Severity::Error)], "{wing_height:?}");
    }
}

#[test]
fn lifted_wing_with_new_stairs_is_not_cut_off() {
    let mut lifted = build_hall(Some(1.0));
    lifted.add_stairs("stairs", [-2.0, 0.0], [0.0, 1.0], [2.0, 4.0], 5);
    assert_eq!(find_changes(&build_hall(Some(0.0)), &lifted), []);
}

#[test]
fn building_on_the_floor_is_not_cut_off() {
    assert_eq!(
        find_changes(
            &build_hall(Some(0.0)),
            build_hall(Some(0.0)).add_box("house", [1.0, 10.0], [0.0, 4.0], [-5.0, 5.0])
        ),
        []
    );
}

#[test]
fn building_with_the_floor_cut_away_under_it_is_not_cut_off() {
    let build_yard = |holes: &[([f64; 2], [f64; 2])]| {
        let mut blocks = Blocks::default();
        blocks.add_floor([-10.0, 10.0], [-10.0, 10.0], holes).add_walls(
            "wall",
            [-10.0, 10.0],
            [-0.2, 8.0],
            [-10.0, 10.0],
        );
        blocks
    };
    let mut built = build_yard(&[([0.0, 7.0], [0.0, 7.0])]);
    built.add_box("house", [0.0, 7.0], [-0.2, 4.0], [0.0, 7.0]);
    assert_eq!(find_changes(&build_yard(&[]), &built), []);
}

#[test]
fn ground_below_a_small_deck_is_a_trap_unless_it_is_four_times_as_large() {
    // The agent's axis has about 3.9 × 3.4 m on the deck, and `length` - 0.6 by 3.4 m below it.
    for (length, expected) in [(8.0, vec![Kind::Trap]), (15.0, vec![Kind::Trap]), (17.5, vec![])] {
        let mut blocks = Blocks::default();
        blocks.add_box("deck", [-6.0, -2.0], [-3.0, 0.0], [-2.0, 2.0]);
        blocks.add_box("floor", [-2.0, length - 2.0], [-3.2, -3.0], [-2.0, 2.0]);
        blocks.add_walls("wall", [-6.0, length - 2.0], [-3.2, 6.0], [-2.0, 2.0]);
        assert_eq!(warning_and_error_kinds(&explore_blocks(&blocks, make_scene())), expected, "length {length}");
    }
}
