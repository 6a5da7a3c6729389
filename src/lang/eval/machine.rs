//! The state of one evaluation: variables, output, and the journal by which a branch is undone.

use super::exits::Exits;
use super::switches::Switches;
use super::{Lambda, Language, Reach, Scoping};
use crate::lang::value::{Epoch, Member};
use crate::lang::{Map, Value};
use crate::text::budget::Budget;
use crate::text::{Branch, Hole, Span, Traced};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

pub(super) struct Frame {
    pub variables: Map,
    /// The frames below it cannot be seen from it.
    pub is_closed: bool,
}

/// The changes that a branch has made to maps that are older than itself. Variables are entries of maps too.
pub(super) struct Journal {
    pub began: Epoch,
    pub changes: Vec<Change>,
}

/// With what was there before.
pub(super) enum Change {
    Entry {
        map: Map,
        key: Arc<Traced>,
        old: Option<(usize, Arc<Traced>, Member)>,
    },
    Rest {
        map: Map,
        old: Option<Arc<Hole>>,
    },
}

pub struct Machine {
    pub language: &'static Language,
    pub budget: Budget,
    pub reach: Reach,
    pub macros: HashMap<String, Arc<Lambda>>,
    /// The regular expressions that it has paid for.
    pub(super) patterns: HashSet<String>,
    pub(super) frames: Vec<Frame>,
    pub(super) out: Traced,
    pub(super) exits: Exits,
    /// One for each open branch that may have to be undone.
    pub(super) journals: Vec<Journal>,
    pub(super) switches: Switches,
}

impl Machine {
    pub fn new(language: &'static Language) -> Machine {
        Machine {
            language,
            budget: Budget::default(),
            reach: Reach::Sure,
            macros: HashMap::default(),
            patterns: HashSet::default(),
            frames: vec![Frame {
                variables: Map::default(),
                is_closed: true,
            }],
            out: Traced::default(),
            exits: Exits::default(),
            journals: Vec::new(),
            switches: Switches::default(),
        }
    }

    /// Outermost first.
    fn visible_frames(&self) -> &[Frame] {
        let first = self.frames.iter().rposition(|frame| frame.is_closed);
        &self.frames[first.unwrap_or(0)..]
    }

    /// The values that the frames give a variable, innermost first, and whether one of them is sure to.
    pub(super) fn candidates(&self, name: &str) -> Lookup {
        let mut maybe = Vec::new();
        for frame in self.visible_frames().iter().rev() {
            match frame.variables.member(name) {
                Some(member) if member.presence.is_sure() && maybe.is_empty() => {
                    return Lookup::Sure(member.value);
                }
                Some(member) if member.presence.is_sure() => {
                    maybe.push(member.value);
                    return Lookup::Sure(Value::either(maybe));
                }
                Some(member) => maybe.push(member.value),
                None => {}
            }
        }
        let outermost = &self.visible_frames()[0].variables;
        maybe.extend(
            outermost
                .rest()
                .map(|rest| Value::unknown(name, rest.reason, rest.span)),
        );
        Lookup::Perhaps(maybe)
    }

    /// A variable that a frame is sure to hold.
    pub fn get(&self, name: &str) -> Option<Value> {
        match self.candidates(name) {
            Lookup::Sure(value) => Some(value),
            Lookup::Perhaps(_) => None,
        }
    }

    pub fn assign(&mut self, name: &str, value: Value, scoping: Scoping) {
        let frames = self.visible_frames();
        let holder = match scoping {
            Scoping::New => None,
            Scoping::Existing => frames
                .iter()
                .rfind(|frame| frame.variables.get(name).is_some()),
        };
        let variables = holder
            .unwrap_or(&frames[frames.len() - 1])
            .variables
            .clone();
        self.store(&variables, Traced::glue(name).into(), value);
    }

    /// Every variable that can be seen. Of two with one name, the later counts.
    pub fn visible(&self) -> Vec<(Arc<Traced>, Member)> {
        self.visible_frames()
            .iter()
            .flat_map(|frame| frame.variables.members())
            .collect()
    }

    /// With `remove` and `open`, the only way in which evaluation changes a map.
    pub fn store(&mut self, map: &Map, key: Arc<Traced>, member: impl Into<Member>) {
        self.note_entry(map, &key);
        map.insert(key, member);
    }

    pub fn remove(&mut self, map: &Map, key: Arc<Traced>) {
        self.note_entry(map, &key);
        map.remove(key.as_str());
    }

    /// Says that the map may have further entries.
    pub fn open(&mut self, map: &Map, rest: Option<Arc<Hole>>) {
        if let Some(journal) = self.journal_for(map) {
            journal.changes.push(Change::Rest {
                map: map.clone(),
                old: map.rest(),
            });
        }
        map.set_rest(rest);
    }

    /// Gives a map the content of another.
    pub fn overwrite(&mut self, map: &Map, content: &Map) {
        if !self.budget.steps((map.len() + content.len()) / 8) {
            return;
        }
        for key in map
            .keys()
            .into_iter()
            .filter(|key| content.get(key.as_str()).is_none())
        {
            self.remove(map, key);
        }
        for (key, member) in content.members() {
            let is_unchanged = map
                .member(key.as_str())
                .is_some_and(|old| old.is_same_as(&member));
            if !is_unchanged {
                self.store(map, key, member);
            }
        }
        if content.rest().is_some() != map.rest().is_some() {
            self.open(map, content.rest());
        }
    }

    fn journal_for(&mut self, map: &Map) -> Option<&mut Journal> {
        self.journals
            .last_mut()
            .filter(|journal| map.is_older_than(journal.began))
    }

    fn note_entry(&mut self, map: &Map, key: &Arc<Traced>) {
        if let Some(journal) = self.journal_for(map) {
            let old = map.placed(key.as_str());
            journal.changes.push(Change::Entry {
                map: map.clone(),
                key: key.clone(),
                old,
            });
        }
    }

    pub fn truth(&self, value: &Value) -> Option<bool> {
        (self.language.truth)(value)
    }

    pub fn equals(&self, one: &Value, other: &Value) -> Option<bool> {
        (self.language.equals)(one, other)
    }

    /// As the language puts it into a string.
    pub fn text(&self, value: &Value) -> Traced {
        value.text_of(self.language.text)
    }

    pub fn write(&mut self, text: &Traced, via: Option<Span>) {
        if self.budget.copy(text) && self.budget.fits(self.out.len()) {
            self.out.push_all(text, via, Branch::Always);
        }
    }
}

pub(super) enum Lookup {
    Sure(Value),
    /// These, or else whatever the host has under that name.
    Perhaps(Vec<Value>),
}
