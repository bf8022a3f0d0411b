//! The name of a stage: a state together with the keys that the agent holds.

use std::fmt;

const SEPARATOR: &str = " + ";

/// A state and a set of keys. A gate that has consumed a key is listed among the keys.
///
/// Reports, accepted findings, sights and `--state` all spell it as one string, such as `default + red key`. That format
/// has no escaping, so a key whose name contains the separator is parsed as several keys.
#[derive(Clone, Debug)]
pub(crate) struct StageName<'a> {
    pub state: &'a str,
    pub keys: Vec<&'a str>,
}

impl<'a> StageName<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut parts = text.split(SEPARATOR);
        Self { state: parts.next().unwrap_or_default(), keys: parts.collect() }
    }

    /// Whether this stage has the state of `earlier`, and at least its keys.
    pub fn is_same_or_later_than(&self, earlier: &StageName) -> bool {
        self.state == earlier.state && earlier.keys.iter().all(|key| self.keys.contains(key))
    }

    /// Whether each of the parsed keys belongs to one of the targets called `target_names`.
    pub fn has_only_keys_among<'n>(&self, target_names: impl Iterator<Item = &'n str>) -> bool {
        let known_keys: Vec<&str> = target_names.flat_map(|name| name.split(SEPARATOR)).collect();
        self.keys.iter().all(|key| known_keys.contains(key))
    }

    pub fn format_keys(&self) -> String {
        self.keys.join(SEPARATOR)
    }
}

/// The order of the keys does not matter.
impl PartialEq for StageName<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.is_same_or_later_than(other) && other.is_same_or_later_than(self)
    }
}

impl fmt::Display for StageName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.state)?;
        self.keys.iter().try_for_each(|key| write!(formatter, "{SEPARATOR}{key}"))
    }
}

/// Whether an expectation with `state` applies to the run called `run_name`. The order of the keys does not matter.
pub(super) fn applies_to_run(state: Option<&str>, run_name: &str) -> bool {
    state.is_none_or(|state| StageName::parse(state) == StageName::parse(run_name))
}

#[cfg(test)]
mod tests {
    use super::StageName;

    #[test]
    fn stages_are_ordered_by_their_keys() {
        let [none, both, swapped] = ["night", "night + red + blue", "night + blue + red"].map(StageName::parse);
        assert_eq!(both, swapped);
        assert!(both.is_same_or_later_than(&none));
        assert!(!none.is_same_or_later_than(&both));
        assert!(!both.is_same_or_later_than(&StageName::parse("default")));
    }

    #[test]
    fn key_with_the_separator_in_its_name_is_recognized() {
        let text = StageName { state: "default", keys: vec!["lever A + B"] }.to_string();
        assert!(StageName::parse(&text).has_only_keys_among(["lever A + B"].into_iter()));
        assert!(!StageName::parse(&text).has_only_keys_among(["lever A"].into_iter()));
    }
}
