//! Bringing a scenario's nodes into a scene, and finding them there.

use crate::plan::Plan;
use crate::schema::TargetKey;
use crate::{FileError, components, driving};
use evenstep::{ConstraintSystem, Error, Node, NodeId, Resource, Scene, Target, Transform};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;

/// The id of each shared node that has entered, in file order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cast {
    ids: Vec<Option<NodeId>>,
}

impl Resource for Cast {
    const NAME: &'static str = "scenario";
}

impl Plan {
    /// A node's id, which is stale if it has been despawned.
    pub fn id(&self, scene: &Scene, number: usize) -> Option<NodeId> {
        let table = self.node(number);
        // A local node's id is no part of the shared state.
        if table.local || table.free { scene.find(&table.name) } else { *scene.resource::<Cast>()?.ids.get(number)? }
    }

    /// The id of a node that is in the scene.
    pub fn find(&self, scene: &Scene, name: &str) -> Option<NodeId> {
        self.id(scene, self.number(name)?).filter(|&id| scene.contains(id))
    }

    /// A target that has not entered yet is none.
    pub fn target(&self, scene: &Scene, key: &Option<TargetKey>) -> Target {
        match key {
            Some(TargetKey::Point(point)) => point.0.into(),
            Some(TargetKey::Name(name)) => self.find(scene, name).map_or(Target::None, Target::Node),
            None => Target::None,
        }
    }

    /// A refusal by the library, put on the line that it is about.
    pub fn refusal(&self, table: Range<usize>, error: &Error) -> FileError {
        self.refusal_under(table, "", error)
    }

    fn refusal_under(&self, table: Range<usize>, part: &str, error: &Error) -> FileError {
        let key = if let Error::InvalidValue { field, .. } = error { field.rsplit(' ').next() } else { None };
        self.error_under(table, &[part, key.unwrap_or_default()], error)
    }

    /// Spawns nodes, which are listed parents first, and then gives them their components in file order.
    pub fn enter(
        &self,
        scene: &mut Scene,
        constraints: ConstraintSystem,
        nodes: &[usize],
        seed: u64,
    ) -> Result<(), FileError> {
        let blame = |number: usize| move |error| self.refusal(self.document.node[number].span(), &error);
        let mut entered = BTreeSet::new();
        for &number in nodes {
            let parent = self.parent(number).map(|parent| self.id(scene, parent).filter(|&id| scene.contains(id)));
            // A despawn takes the subtree, with those of it that were still to come.
            if parent != Some(None) {
                self.spawn(scene, number, parent.flatten(), seed).map_err(blame(number))?;
                entered.insert(number);
            }
        }
        let late = scene.len() > entered.len();
        let step = nodes.first().map_or(0, |&first| self.enters[first]);
        for &number in self.waiting.get(&step).into_iter().flatten() {
            let is_new = |name: &str| self.number(name).is_some_and(|other| entered.contains(&other));
            if let Some(id) = self.id(scene, number).filter(|&id| scene.contains(id)) {
                components::retarget(self, scene, number, id, &is_new).map_err(blame(number))?;
            }
        }
        for &number in &entered {
            if let Some(id) = self.id(scene, number) {
                let mut part = "";
                let attached = components::attach_all(self, scene, number, id, &mut part);
                attached.map_err(|error| self.refusal_under(self.document.node[number].span(), part, &error))?;
            }
        }
        let any_rig = entered.iter().filter_map(|&number| self.id(scene, number)).any(|id| constraints.has(scene, id));
        for number in (0..self.document.node.len()).filter(|_| late && any_rig) {
            if let Some(id) = self.id(scene, number).filter(|&id| constraints.has(scene, id)) {
                constraints.untrack(scene, id).and_then(|_| constraints.track(scene, id)).map_err(blame(number))?;
            }
        }
        Ok(())
    }

    fn spawn(&self, scene: &mut Scene, number: usize, parent: Option<NodeId>, seed: u64) -> evenstep::Result {
        let table = self.node(number);
        let mut transform = Transform::at(driving::start_pad(table, seed).or(table.position).unwrap_or_default().0);
        transform = table.rotation.map_or(transform, |rotation| transform.with_rotation(rotation.0));
        transform = table.scale.map_or(transform, |scale| transform.with_scale(scale.0));
        let mut node = Node::new(table.name.as_str()).transform(transform).blend(table.blend.unwrap_or_default());
        node = components::given(node, parent, Node::under);
        node = components::given(node, table.authority, Node::authority);
        let switches = [
            (table.enabled == Some(false), Node::disabled as fn(Node) -> Node),
            (table.interpolate == Some(false), Node::untracked),
            (table.launched, Node::launched),
            (table.local, Node::local),
            (table.free, Node::on_frame_time),
        ];
        let id =
            scene.spawn(switches.into_iter().fold(node, |node, (on, switch)| if on { switch(node) } else { node }))?;
        if let (false, Some(cast)) = (scene.is_local(id), scene.resource_mut::<Cast>()) {
            cast.ids.resize(cast.ids.len().max(number + 1), None);
            cast.ids[number] = Some(id);
        }
        Ok(())
    }
}
