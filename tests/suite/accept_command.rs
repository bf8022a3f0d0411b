//! The `accept` command.

use crate::cli::{assert_command, read_json, run_program, write_level};
use crate::common::*;

#[test]
fn accept_all_makes_only_new_errors_fail() {
    let directory = tempfile::tempdir().unwrap();
    let (root, explore_command) = (directory.path(), "explore levels/a.json --out run --no-pictures");
    let holes = [([-2.0, -1.0], [2.0, 3.0]), ([1.0, 2.0], [-3.0, -2.0]), ([3.0, 4.0], [2.0, 3.0])];
    write_level(root, "a", &build_room_with_holes(&holes[..2]));
    assert_command(root, explore_command, 1, "2 errors");
    assert_command(root, "accept levels/a.json run --all", 0, "Accepted 2 findings");
    assert_command(root, "accept levels/a.json run --all", 0, "Accepted 0 findings");
    assert_command(root, explore_command, 0, "2 errors");
    write_level(root, "a", &build_room_with_holes(&holes));
    assert_command(root, explore_command, 1, "3 errors");
}

#[test]
fn accept_rejects_a_run_of_another_level_with_the_same_file_name() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    let with_hole = build_room_with_holes(&[([1.0, 2.0], [1.0, 2.0])]);
    write_level(&root.join("one"), "level", &with_hole);
    write_level(&root.join("two"), "level", &build_room());
    write_level(&root.join("clone"), "level", &with_hole);
    assert_command(root, "explore one/levels/level.json --out run --no-pictures", 1, "fall_out");
    assert_command(root, "accept two/levels/level.json run --all", 2, "which is not the level of");
    assert_command(root, "accept clone/levels/level.json run --all", 0, "Accepted 1 finding");
    // The level's own file is recognised after an edit too.
    write_level(&root.join("one"), "level", with_hole.clone().add_box("crate", [-2.0, -1.0], [0.0, 1.0], [3.0, 4.0]));
    assert_command(root, "accept one/levels/level.json run --all", 0, "Accepted 1 finding");
    assert_eq!(read_json(root.join("one/levels/level.accepted.json"))["accepted"][0]["state"], "default");
}

#[test]
fn group_is_listed_once_and_accepting_it_covers_only_its_present_members() {
    let directory = tempfile::tempdir().unwrap();
    let (root, explore_command) = (directory.path(), "explore levels/a.json --out run");
    let mut slots = [-3.0, -1.0, 1.0, 3.0].map(|x| ([x, x + 1.0], [1.0, 2.0]));
    write_level(root, "a", &build_room_with_holes(&slots[..3]));
    let (_, terminal_output) = run_program(root, explore_command);
    let read_output = |name: &str| std::fs::read_to_string(root.join("run").join(name)).unwrap();
    for text in [terminal_output, read_output("summary.md"), read_output("coverage.svg")] {
        assert_eq!(text.matches("3 findings with one cause").count(), 1, "{text}");
        assert_eq!(text.matches("The agent can fall").count(), 1, "{text}");
    }
    assert_contains(&read_output("junit.xml"), "failures=\"1\"");
    assert_contains(&read_output("junit.xml"), "3 findings with one cause");

    let report = read_json(root.join("run/report.json"));
    let group = report["runs"][0]["findings"][0]["group"].as_str().unwrap();
    let accept_command = format!("accept levels/a.json run {group} --reason grate");
    assert_command(root, &accept_command, 0, "Accepted 3 findings");
    assert_command(root, &accept_command, 0, "Accepted 0 findings");
    assert_command(root, explore_command, 0, &format!("{group} (accepted): 3 findings"));
    // A new member fails, and so does one that has grown.
    write_level(root, "a", &build_room_with_holes(&slots));
    assert_command(root, explore_command, 1, "4 errors");
    slots[0].1 = [-2.0, 2.0];
    write_level(root, "a", &build_room_with_holes(&slots[..3]));
    assert_command(root, explore_command, 1, "(accepted): 2 findings");
}

#[test]
fn courtyard_errors_are_four_groups() {
    let directory = tempfile::tempdir().unwrap();
    let (_, output) = run_program(directory.path(), "explore SCENES/courtyard/scene.json --out run --no-pictures");
    assert_eq!(output.matches(". error ").count(), 4, "{output}");
}
