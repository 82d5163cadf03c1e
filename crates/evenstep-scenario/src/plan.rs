//! A scenario that has been read, with its names resolved and its order worked out.

use crate::error::{excerpt, listed};
use crate::readers::Text;
use crate::schema::{Document, NodeTable};
use crate::{FileError, Scenario};
use evenstep::Trajectory;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use toml::Spanned;

#[derive(Debug)]
pub(crate) struct Plan {
    pub text: Text,
    pub document: Document,
    numbers: HashMap<String, usize>,
    /// The nodes that enter at each step, parents first. Step 0 is the start.
    pub entrances: BTreeMap<u64, Vec<usize>>,
    /// The step at which each node enters.
    pub enters: Vec<u64>,
    /// The nodes that refer to one that enters after them, by the step at which that enters.
    pub waiting: BTreeMap<u64, BTreeSet<usize>>,
    /// The events of each step, in file order.
    pub events: BTreeMap<u64, Vec<usize>>,
    pub trajectories: HashMap<String, Trajectory>,
    /// Every priority that a shot ever has, with its node counted from the end, in order.
    ranks: Vec<(i32, usize)>,
}

/// Whether a line has `word` before any comment, and not as part of a longer one.
fn has_word(line: &str, word: &str) -> bool {
    let (code, joins) =
        (line.split('#').next().unwrap_or(line), |letter: char| letter.is_alphanumeric() || "_-".contains(letter));
    let stands_alone =
        |(at, _): (usize, &str)| !code[..at].ends_with(joins) && !code[at + word.len()..].starts_with(joins);
    !word.is_empty() && code.match_indices(word).any(stands_alone)
}

impl Plan {
    pub fn parse(text: Text) -> Result<Self, FileError> {
        if text.content.trim().is_empty() {
            return Err(text.error(None, "it is empty. A scenario needs a [[node]] table with a name."));
        }
        let most = Scenario::MAX_NODES;
        let too_many = || text.error(None, format!("it has over {most} nodes, which is the limit."));
        // Counted first, so that a file past the limit is refused without being parsed.
        if text.content.lines().filter(|line| line.trim() == "[[node]]").count() > most {
            return Err(too_many());
        }
        let document: Document = toml::from_str(&text.content).map_err(|error| {
            let line = error.span().map(|span| text.line_of(span.start));
            let shown = line
                .and_then(|line| text.content.lines().nth(line - 1))
                .map(|shown| format!(", in {}", excerpt(shown.trim())));
            text.error(line, format!("{}{}", error.message().trim().replace('\n', ", "), shown.unwrap_or_default()))
        })?;
        if document.node.len() > most {
            return Err(too_many());
        }
        let (numbers, entrances, waiting, enters, events, trajectories, ranks) = Default::default();
        let mut plan = Self { text, document, numbers, entrances, waiting, enters, events, trajectories, ranks };
        plan.check_names()?;
        plan.order_nodes()?;
        plan.order_references()?;
        plan.order_events()?;
        plan.rank_shots();
        Ok(plan)
    }

    pub fn node(&self, number: usize) -> &NodeTable {
        self.document.node[number].get_ref()
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    /// A priority for the library under which ties go to file order.
    pub fn rank(&self, priority: i32, node: usize) -> i32 {
        self.ranks.partition_point(|&rank| rank < (priority, usize::MAX - node)) as i32
    }

    /// An error on the line of a table that has `key`, or else on the table's first.
    pub fn error_in(&self, table: Range<usize>, key: &str, cause: impl std::fmt::Display) -> FileError {
        self.error_under(table, &[key], cause)
    }

    /// As [`Plan::error_in`], where each key is looked for from the line of the one before it.
    pub fn error_under(&self, table: Range<usize>, keys: &[&str], cause: impl std::fmt::Display) -> FileError {
        let lines = self.text.content.get(table.start..).unwrap_or_default().lines().enumerate();
        let own = lines.take_while(|&(below, line)| below == 0 || !line.trim_start().starts_with("[["));
        let below = keys.iter().fold(0, |from, key| {
            own.clone().skip(from).find(|(_, line)| has_word(line, key)).map_or(from, |(below, _)| below)
        });
        self.text.error(self.text.line_of(table.start) + below, cause)
    }

    fn known<T>(&self, table: &Spanned<T>, name: &str) -> Result<usize, FileError> {
        self.number(name).ok_or_else(|| self.error_in(table.span(), name, self.unknown(name)))
    }

    pub fn unknown(&self, name: &str) -> String {
        let nodes = listed(self.document.node.iter().map(|node| &node.get_ref().name));
        format!("there is no node named {}. The nodes are: {nodes}.", excerpt(name))
    }

    fn check_names(&mut self) -> Result<(), FileError> {
        for (number, table) in self.document.node.iter().enumerate() {
            let name = &table.get_ref().name;
            if name.is_empty() {
                return Err(self.error_in(table.span(), "name", "a node's name must not be empty."));
            }
            if let Some(first) = self.numbers.insert(name.clone(), number) {
                let first = self.text.line_of(self.document.node[first].span().start);
                let cause =
                    format!("the node on line {first} is named {} too. Each name must be different.", excerpt(name));
                return Err(self.error_in(table.span(), "name", cause));
            }
        }
        for table in &self.document.node {
            let parent = table.get_ref().parent.as_deref().filter(|parent| !parent.is_empty());
            table.get_ref().references().chain(parent).try_for_each(|name| self.known(table, name).map(drop))?;
        }
        let mut controls = self.document.control.iter();
        controls
            .try_for_each(|table| table.get_ref().node.iter().try_for_each(|name| self.known(table, name).map(drop)))
    }

    pub fn parent(&self, number: usize) -> Option<usize> {
        self.number(self.node(number).parent.as_ref()?)
    }

    fn order_nodes(&mut self) -> Result<(), FileError> {
        let count = self.document.node.len();
        let (mut enters, mut visited_from, mut path) = (vec![None; count], vec![usize::MAX; count], Vec::new());
        for start in 0..count {
            let mut next = Some(start);
            while let Some(number) = next.filter(|&number| enters[number].is_none()) {
                if std::mem::replace(&mut visited_from[number], start) == start {
                    let cycle =
                        listed(path.iter().skip_while(|&&other| other != number).map(|&other| &self.node(other).name));
                    let cause = format!(
                        "these nodes are each other's parents in a cycle: {cycle}. One of them must be a root."
                    );
                    return Err(self.error_in(self.document.node[number].span(), "parent", cause));
                }
                path.push(number);
                next = self.parent(number);
            }
            while let Some(number) = path.pop() {
                let earliest = self.parent(number).and_then(|parent| enters[parent]).unwrap_or(0);
                let step = self.node(number).spawn.unwrap_or(earliest);
                if step < earliest {
                    let cause = format!(
                        "{}: spawn must be at least {earliest}, when its parent enters.",
                        excerpt(&self.node(number).name)
                    );
                    return Err(self.error_in(self.document.node[number].span(), "spawn", cause));
                }
                enters[number] = Some(step);
                self.entrances.entry(step).or_default().push(number);
            }
        }
        self.enters = enters.into_iter().flatten().collect();
        Ok(())
    }

    fn order_references(&mut self) -> Result<(), FileError> {
        for (number, table) in self.document.node.iter().enumerate() {
            let node = table.get_ref();
            if node.targets().any(|target| target == node.name) {
                let cause = format!("{} is its own target. Name another node, or a point.", excerpt(&node.name));
                return Err(self.error_in(table.span(), "target", cause));
            }
            for name in node.references() {
                let step = self.enters[self.known(table, name)?];
                if step > self.enters[number] {
                    self.waiting.entry(step).or_default().insert(number);
                }
            }
        }
        Ok(())
    }

    fn order_events(&mut self) -> Result<(), FileError> {
        for (number, table) in self.document.event.iter().enumerate() {
            let (event, refuse) =
                (table.get_ref(), |key: &str, cause: String| Err(self.error_in(table.span(), key, cause)));
            let action = match event.actions()[..] {
                [action] => action,
                [] => {
                    return refuse(
                        "",
                        "an event needs one action, such as teleport, warp, set, parent or despawn.".to_owned(),
                    );
                }
                [first, second, ..] => {
                    return refuse(
                        second,
                        format!("an event has one action, and this has {first} and {second}. Make it two events."),
                    );
                }
            };
            let needs_node = !["warp_scene", "rate", "impulse", "hit_stop", "slow_motion"].contains(&action);
            if event.step == 0 {
                return refuse("step", "step must be at least 1, since steps are counted from 1.".to_owned());
            } else if event.nodes.is_some() && action != "warp" {
                return refuse("nodes", "only a warp takes nodes. Give one node.".to_owned());
            } else if needs_node == event.subjects().next().is_none() {
                return refuse(
                    action,
                    format!("{action} {} a node.", if needs_node { "needs" } else { "does not take" }),
                );
            } else if event.linger && action != "despawn" {
                return refuse("linger", "linger goes only with despawn.".to_owned());
            }
            for name in event.names() {
                let enters = self.enters[self.known(table, name)?];
                if event.step < enters {
                    return refuse(
                        "step",
                        format!("{} is not spawned until step {enters}, so step must be at least that.", excerpt(name)),
                    );
                }
            }
            self.events.entry(event.step).or_default().push(number);
        }
        Ok(())
    }

    fn rank_shots(&mut self) {
        let first =
            (0..self.document.node.len()).filter_map(|node| Some((self.node(node).shot.as_ref()?.priority, node)));
        let events = self.document.event.iter().map(Spanned::get_ref);
        let later = events.filter_map(|event| Some((event.priority?, self.number(event.node.as_ref()?)?)));
        let ranks: BTreeSet<_> = first.chain(later).map(|(priority, node)| (priority, usize::MAX - node)).collect();
        self.ranks = ranks.into_iter().collect();
    }
}
