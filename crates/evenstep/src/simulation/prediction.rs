//! Client-side prediction, with reconciliation against a server.

use super::{Simulation, Snapshot};
use crate::error::{Error, Result};
use crate::scene::Scene;
use crate::step::Input;
use std::collections::VecDeque;

type Read<S> = dyn Fn(&Scene) -> Result<S> + Send + Sync;
type Write<S> = dyn Fn(&mut Scene, &S) -> Result + Send + Sync;

/// Runs a client's steps ahead of its server, and rolls back only when the server's state is not what was predicted.
///
/// `S` is the part of the state that the server sends and the client predicts, such as the player's position. It keeps
/// a snapshot and an input for each unconfirmed step, up to 256 of them. Steps are run by [`Simulation::step`], so the
/// game's code must be in systems.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::<f64>::with_input(Rate::hz(50)?, 0);
/// let player = sim.spawn(Node::new("player"))?;
/// let mut prediction = Prediction::new(
///     move |scene| scene.transform(player).ok_or(Error::StaleNode(player)),
///     move |scene, pose| scene.correct(player, pose.position(), pose.rotation()),
/// );
///
/// prediction.step(&mut sim)?; // in place of sim.step()
/// let to_send: Vec<_> = prediction.unconfirmed().collect();
///
/// // The server answers with the last step whose input it has used, and its state after that.
/// let rolled_back = prediction.confirm(&mut sim, 1, &Transform::IDENTITY)?;
/// assert!(!rolled_back);
/// # Ok::<(), Error>(())
/// ```
#[doc(alias = "reconciliation")]
pub struct Prediction<I, S> {
    read: Box<Read<S>>,
    write: Box<Write<S>>,
    /// They follow one another.
    unconfirmed: VecDeque<Predicted<I, S>>,
    /// Snapshots that are no longer needed, for their memory.
    spare: Vec<Snapshot>,
}

/// A step's input, and what it led to.
struct Predicted<I, S> {
    input: I,
    state: S,
    snapshot: Snapshot,
}

impl<I: Input, S: PartialEq> Prediction<I, S> {
    const MOST_STEPS: usize = 256;

    /// `read` takes the predicted state from the scene, and `write` puts the server's in its place. If the server
    /// rounds what it sends, `read` must round in the same way.
    pub fn new(
        read: impl Fn(&Scene) -> Result<S> + Send + Sync + 'static,
        write: impl Fn(&mut Scene, &S) -> Result + Send + Sync + 'static,
    ) -> Self {
        Self { read: Box::new(read), write: Box::new(write), unconfirmed: VecDeque::new(), spare: Vec::new() }
    }

    /// Runs one step, and keeps its input, its predicted state and a snapshot.
    pub fn step(&mut self, sim: &mut Simulation<I>) -> Result {
        self.forget_if_out_of_step(sim);
        self.forget((self.unconfirmed.len() + 1).saturating_sub(Self::MOST_STEPS));
        let input = sim.input.clone();
        sim.step();
        let state = (self.read)(sim)?;
        let snapshot = match self.spare.pop() {
            Some(mut snapshot) => {
                sim.snapshot_into(&mut snapshot);
                snapshot
            }
            None => sim.snapshot(),
        };
        self.unconfirmed.push_back(Predicted { input, state, snapshot });
        Ok(())
    }

    /// The number and the input of each step that the server has not confirmed, oldest first. Send them all in every
    /// packet, so that a lost one costs nothing.
    pub fn unconfirmed(&self) -> impl Iterator<Item = (u64, &I)> {
        self.unconfirmed.iter().map(|step| (step.snapshot.steps(), &step.input))
    }

    /// Checks the prediction for `step` against the server's `state` after that step, and returns whether it rolled
    /// back. A rollback runs the later steps again from the server's state, and the visible error fades out.
    ///
    /// A step that has been confirmed already, or is too old to be kept, is ignored. If `read` or `write` fails, the
    /// simulation is still brought back to the present, and the first error is returned.
    pub fn confirm(&mut self, sim: &mut Simulation<I>, step: u64, state: &S) -> Result<bool> {
        if step > sim.steps() {
            return Err(Error::invalid("a confirmed step", "one that has been run"));
        }
        self.forget_if_out_of_step(sim);
        let Some(place) = self.unconfirmed.iter().position(|kept| kept.snapshot.steps() == step) else {
            return Ok(false);
        };
        let is_wrong = self.unconfirmed[place].state != *state;
        if is_wrong {
            sim.roll_back(&self.unconfirmed[place].snapshot)?;
        }
        self.forget(place + 1);
        if is_wrong { self.rerun_from(sim, state).map(|()| true) } else { Ok(false) }
    }

    fn rerun_from(&mut self, sim: &mut Simulation<I>, state: &S) -> Result {
        let mut outcome = (self.write)(sim, state);
        let waiting = std::mem::take(&mut sim.input);
        for step in &mut self.unconfirmed {
            sim.input.clone_from(&step.input);
            sim.step();
            sim.snapshot_into(&mut step.snapshot);
            outcome = outcome.and((self.read)(sim).map(|state| step.state = state));
        }
        sim.input = waiting;
        outcome
    }

    /// What is kept no longer leads to the present if the simulation has been stepped or restored by other means.
    fn forget_if_out_of_step(&mut self, sim: &Simulation<I>) {
        if self.unconfirmed.back().is_some_and(|last| last.snapshot.steps() != sim.steps()) {
            self.forget(self.unconfirmed.len());
        }
    }

    fn forget(&mut self, oldest: usize) {
        self.spare.extend(self.unconfirmed.drain(..oldest).map(|step| step.snapshot));
    }
}

impl<I, S> std::fmt::Debug for Prediction<I, S> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Prediction").field("unconfirmed", &self.unconfirmed.len()).finish_non_exhaustive()
    }
}
