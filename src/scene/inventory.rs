//! Which keys an agent holds, and which gates are open, after a sequence of steps.

use std::collections::BTreeSet;

use super::states::Gate;

/// An agent's progress through a scene's gates.
#[derive(Clone, Copy)]
pub(crate) struct Inventory<'a> {
    pub gates: &'a [Gate],
    /// The names of the collected keys, and of the gates that have consumed one.
    pub steps: &'a [String],
}

impl<'a> Inventory<'a> {
    pub fn iter_open_gates(self) -> impl Iterator<Item = &'a Gate> {
        self.gates.iter().filter(move |gate| self.steps.contains(gate.step_name()))
    }

    /// Whether neither `gate` is open, nor another gate that changes the same objects with another key.
    pub fn is_closed(self, gate: &Gate) -> bool {
        !self.iter_open_gates().any(|open| (&open.without, &open.with) == (&gate.without, &gate.with))
    }

    pub fn is_consumed(self, key: &String) -> bool {
        self.iter_open_gates().any(|gate| gate.uses_key && &gate.opened_by == key)
    }

    pub fn holds(self, key: &String) -> bool {
        self.steps.contains(key) && !self.is_consumed(key)
    }

    /// Whether `target` is a key that the agent has not collected, and of whose kind it holds no other.
    pub fn can_collect(self, target: &String) -> bool {
        let holds_kind_of = |gate: &Gate| {
            gate.key_kind.is_some()
                && self.gates.iter().any(|other| other.key_kind == gate.key_kind && self.holds(&other.opened_by))
        };
        let mut own_gates = self.gates.iter().filter(|gate| &gate.opened_by == target).peekable();
        !self.steps.contains(target) && own_gates.peek().is_some() && !own_gates.any(holds_kind_of)
    }

    /// Whether the agent would open `gate` by touching it.
    pub fn can_unlock(self, gate: &Gate) -> bool {
        gate.uses_key && self.holds(&gate.opened_by) && self.is_closed(gate)
    }

    /// Whether both have the same keys and the same objects changed, whichever key was used on which gate.
    pub fn is_equivalent_to(self, other: Self) -> bool {
        let summarize = |inventory: Self| {
            let keys = inventory.gates.iter().map(|gate| &gate.opened_by);
            let key_states: Vec<_> = keys.map(|key| (inventory.steps.contains(key), inventory.holds(key))).collect();
            let changes: BTreeSet<_> = inventory.iter_open_gates().map(|gate| (&gate.without, &gate.with)).collect();
            (key_states, changes)
        };
        self.steps.len() == other.steps.len() && summarize(self) == summarize(other)
    }
}
