//! Fragments that the messages of several checks share.

use super::context::CheckContext;
use crate::geometry::round_to_decimals;
use crate::graph::{Traversal, TraversalKind};

/// A list with more names than this is abbreviated. The count of the rest replaces the last name.
const MAX_LISTED_NAME_COUNT: usize = 4;

/// Formats `names` as `"a"`, `"a" and "b"`, `"a", "b" and "c"` or `"a", "b", "c" and 2 more`.
pub(crate) fn format_name_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("\"{}\"", name.as_ref())).collect();
    match &names[..] {
        [] | [_] => names.concat(),
        [leading @ .., last] if names.len() <= MAX_LISTED_NAME_COUNT => format!("{} and {last}", leading.join(", ")),
        _ => {
            let (listed, omitted) = names.split_at(MAX_LISTED_NAME_COUNT - 1);
            format!("{} and {} more", listed.join(", "), omitted.len())
        }
    }
}

/// Rounds an area in square meters for a message, with a second decimal below 1 m².
pub(super) fn round_area(area: f64) -> f64 {
    round_to_decimals(area, if area < 1.0 { 2 } else { 1 })
}

/// Describes how the agent begins `traversal`, as a phrase that follows "by".
pub(super) fn describe_traversal(context: &CheckContext, traversal: &Traversal) -> String {
    match &traversal.kind {
        TraversalKind::Drop if !traversal.is_airborne => "walking".into(),
        TraversalKind::Drop => "dropping".into(),
        TraversalKind::Flight(flight) => flight.description.to_string(),
        TraversalKind::Swim { .. } => "swimming".into(),
        &TraversalKind::Link(index) => format!("taking the {}", context.scene.links[index as usize]),
    }
}

/// Finds the traversal that a message should name: the link at whose end `traversal` begins, or else `traversal`.
pub(super) fn find_originating_traversal<'a>(context: &CheckContext<'a>, traversal: &'a Traversal) -> &'a Traversal {
    let mut links = context.coverage.traversals.iter().filter(|other| other.is_link());
    links.find(|link| link.end.sample() == traversal.source).unwrap_or(traversal)
}

/// Explains in two sentences why the agent does not survive `traversal`.
pub(super) fn describe_fatal_fall(context: &CheckContext, traversal: &Traversal) -> String {
    format!(
        "The fall from {} is {} high, and the agent survives at most {}, so it is not a usable route.",
        context.to_level_position(traversal.path[0]),
        context.format_length(traversal.fall_height() + context.agent.max_ledge_sink()),
        context.format_length(context.agent.max_fall.unwrap_or_default())
    )
}

#[cfg(test)]
mod tests {
    use super::format_name_list;

    #[test]
    fn name_list_is_abbreviated_after_four_names() {
        assert_eq!(format_name_list(["a"]), r#""a""#);
        assert_eq!(format_name_list(["a", "b", "c", "d"]), r#""a", "b", "c" and "d""#);
        assert_eq!(format_name_list(["a", "b", "c", "d", "e"]), r#""a", "b", "c" and 2 more"#);
    }
}
