//! Which of a level's objects are present in each state, and with each set of open gates.

use std::collections::BTreeSet;

use crate::error::{Error, Result};
use crate::level::{Level, Object, Pattern, Role};
use crate::scene::{Gate, Scene, State};

pub(super) fn find_matching_objects<'a>(level: &'a Level, pattern: &str) -> impl Iterator<Item = &'a Object> + use<'a> {
    let pattern = Pattern::new(pattern);
    level.objects().iter().filter(move |object| object.role != Role::Ignore && pattern.matches_object_or_owner(object))
}

fn collect_matching_names<'a>(level: &'a Level, patterns: impl Iterator<Item = &'a String>) -> BTreeSet<&'a String> {
    patterns.flat_map(|pattern| find_matching_objects(level, pattern)).map(|object| &object.name).collect()
}

/// Fails if a pattern in a state, gate or sight matches no object, because the run would then test nothing.
pub(super) fn check_patterns(scene: &Scene, level: &Level) -> Result<()> {
    let check = |key: &str, index: usize, pattern: &String| {
        if find_matching_objects(level, pattern).next().is_some() {
            return Ok(());
        }
        Err(Error::InvalidScene(format!(
            "{key}[{index}]: the level has no object \"{pattern}\"; `walkmonster inspect` lists them, and * stands for any text"
        )))
    };
    for (index, state) in scene.states.iter().enumerate() {
        state.without.iter().chain(&state.with).try_for_each(|pattern| check("states", index, pattern))?;
    }
    for (index, gate) in scene.gates.iter().enumerate() {
        gate.without.iter().chain(&gate.with).try_for_each(|pattern| check("gates", index, pattern))?;
    }
    for (index, sight) in scene.sights.iter().enumerate() {
        sight.object.iter().try_for_each(|pattern| check("sights", index, pattern))?;
    }
    Ok(())
}

/// The sorted names of the objects that are absent in `state` with `open_gates` open.
pub(super) fn find_absent_objects(scene: &Scene, level: &Level, state: &State, open_gates: &[&Gate]) -> Vec<String> {
    // An object that any `with` names is present only where that `with` applies.
    let all_additions =
        scene.states.iter().flat_map(|one| &one.with).chain(scene.gates.iter().flat_map(|one| &one.with));
    let conditional = collect_matching_names(level, all_additions);
    let added = collect_matching_names(level, state.with.iter().chain(open_gates.iter().flat_map(|gate| &gate.with)));
    let removed =
        collect_matching_names(level, state.without.iter().chain(open_gates.iter().flat_map(|gate| &gate.without)));
    (&(&conditional - &added) | &removed).into_iter().cloned().collect()
}
