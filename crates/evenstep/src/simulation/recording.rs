//! Noting what a simulation is handed, and handing it the same again.

use super::Simulation;
use crate::error::Result;
use crate::math::{IntoRotation, IntoVector, Transform, quaternion, vector};
use crate::record::{Changes, Header, Recorder, StepRecord, Taken, Taping};
use crate::scene::{Authority, Command, NodeId};
use crate::state::{StateHash, StateWriter, Tape, decode, encode};
use crate::step::Input;

/// It goes up when a release changes what a step computes, or what is hashed.
const SIMULATION_VERSION: u32 = 1;

/// A recording in progress.
pub(super) struct Session {
    taping: Taping,
    /// For the next step.
    pub changes: Changes,
    /// Whether the scene has been handed out to be changed since the last step.
    pub touched: bool,
}

impl<I: Input> Simulation<I> {
    /// Starts recording: from now on, what each step is handed and what it leaves.
    ///
    /// Between steps, the simulation's own [`teleport`](Simulation::teleport) and the like are kept as commands.
    /// Any other change to shared state is kept as a copy of the whole state, so make frequent ones inside the step.
    pub fn record(&mut self, mut recorder: Recorder) -> Result {
        self.finish_recording()?;
        self.finish_rollback();
        let (hash, tape) = self.state(recorder.fields)?;
        let header = Header {
            simulation_version: self.simulation_version(),
            seed: self.seed(),
            rate: self.rate(),
            files: std::mem::take(&mut recorder.files),
            first_step: self.steps(),
            start: StepRecord::default(),
            has_keyframes: recorder.keyframe_every > 0,
        };
        // Only a simulation that has not begun can be made again by building it.
        let state = (self.steps() > 0).then(|| self.encode_state()).transpose()?.map(Into::into);
        let taping = Taping::start(recorder, header, hash, Changes { state, ..Changes::default() }, tape)?;
        self.recording = Some(Ok(Session { taping, changes: Changes::default(), touched: false }));
        Ok(())
    }

    /// Writes the end of the recording, if there is one, or gives the error that stopped it. A recording that is not
    /// finished reads as one that was cut off. Dropping the simulation still writes every step that finishing would.
    pub fn finish_recording(&mut self) -> Result {
        self.recording.take().map_or(Ok(()), |session| session?.taping.finish())
    }

    pub(crate) fn simulation_version(&self) -> String {
        let resources = self.scene.data.resources.iter().filter(|resource| !resource.version().is_empty());
        let parts = resources.map(|resource| format!(", {} {}", resource.name(), resource.version()));
        format!("evenstep {SIMULATION_VERSION}{}", parts.collect::<String>())
    }

    pub(crate) fn state(&self, fields: bool) -> Result<(StateHash, Option<Tape>)> {
        let mut writer = if fields { StateWriter::taping() } else { StateWriter::hashing() };
        self.describe(&mut writer);
        writer.finish_tape().map(|(hash, tape)| (hash, fields.then_some(tape)))
    }

    /// Runs `part` on the recording, if there is one. After an error nothing more is written.
    fn with_session(&mut self, part: impl FnOnce(&Self, &mut Session) -> Result) {
        let Some(Ok(mut session)) = self.recording.take_if(|session| session.is_ok()) else { return };
        let outcome = part(self, &mut session).map(|()| session);
        outcome.as_ref().err().into_iter().for_each(|error| self.report().errors.push(error.clone()));
        self.recording = Some(outcome);
    }

    pub(super) fn record_step_start(&mut self) {
        self.with_session(|sim, Session { taping, changes, touched }| {
            let recorded = taping.go_on_from(sim.steps())?;
            // Commands that came before a direct change cannot be told from it.
            if std::mem::take(touched) && (*changes != Changes::default() || sim.hash()? != recorded) {
                *changes = Changes { state: Some(sim.encode_state()?.into()), ..Changes::default() };
            }
            // A step that is run again is handed no look input.
            let is_handed = |&(camera, _): &_| !sim.is_local(camera) && !sim.scene.context.replaying;
            changes.looks.extend(sim.cameras.pending().filter(is_handed));
            Ok(())
        });
    }

    pub(super) fn record_step_end(&mut self) {
        self.with_session(|sim, Session { taping, changes, .. }| {
            let (hash, tape) = sim.state(taping.options.fields)?;
            let due = sim.steps().checked_rem(taping.options.keyframe_every) == Some(0);
            let keyframe = due.then(|| sim.encode_state()).transpose()?;
            taping.step(Taken { hash, input: encode(&sim.input)?, changes: std::mem::take(changes), tape, keyframe })
        });
    }

    /// Does what was done before a recorded step, and sets its input.
    pub(crate) fn repeat(&mut self, changes: &Changes, input: Option<&[u8]>) -> Result {
        changes.state.iter().try_for_each(|state| self.restore(&self.decode_snapshot(state)?))?;
        // One that fails now was obeyed then, which the comparison of the states will show.
        changes.commands.iter().for_each(|command| _ = self.command(command.clone()));
        changes.rate.into_iter().for_each(|rate| self.set_rate(rate));
        changes.looks.iter().for_each(|&(camera, by)| _ = self.look(camera, by.x, by.y));
        input.into_iter().try_for_each(|input| decode(input, "input").map(|input| self.input = input))
    }

    fn command(&mut self, command: Command) -> Result {
        // A replay has no local nodes.
        let shared = self.recording.as_ref().and_then(|_| command.shared_part(&self.scene));
        let before = self.scene.data.waiting.len();
        let outcome = self.scene.obey(&command);
        if let Some(Ok(session)) = &mut self.recording {
            session.changes.commands.extend(shared.filter(|_| outcome.is_ok()));
            session.touched |= outcome.is_err() && self.scene.data.waiting.len() != before;
        }
        outcome
    }

    /// [`Scene::teleport`](crate::Scene::teleport), as a command that a recording keeps.
    pub fn teleport(&mut self, node: NodeId, position: impl IntoVector) -> Result {
        self.command(Command::Teleport { node, position: vector(position), rotation: None })
    }

    /// [`Scene::teleport_and_turn`](crate::Scene::teleport_and_turn), as a command that a recording keeps.
    pub fn teleport_and_turn(
        &mut self,
        node: NodeId,
        position: impl IntoVector,
        rotation: impl IntoRotation,
    ) -> Result {
        self.command(Command::Teleport { node, position: vector(position), rotation: Some(quaternion(rotation)) })
    }

    /// [`Scene::correct`](crate::Scene::correct), as a command that a recording keeps.
    pub fn correct(&mut self, node: NodeId, position: impl IntoVector, rotation: impl IntoRotation) -> Result {
        self.command(Command::Correct { node, position: vector(position), rotation: quaternion(rotation) })
    }
}

/// The scene's methods whose arguments are a command's fields.
macro_rules! commands {
    ($($name:ident($($argument:ident: $kind:ty),+) => $command:expr;)+) => {
        impl<I: Input> Simulation<I> {$(
            #[doc = concat!("[`Scene::", stringify!($name), "`](crate::Scene::", stringify!($name), "), as a command that a recording keeps.")]
            pub fn $name(&mut self, $($argument: $kind),+) -> Result {
                self.command($command)
            }
        )+}
    };
}

commands! {
    warp(node: NodeId, by: Transform) => Command::Warp { node, by };
    warp_many(nodes: &[NodeId], by: Transform) => Command::WarpMany { nodes: nodes.to_vec(), by };
    warp_all(by: Transform) => Command::WarpAll { by };
    reparent(node: NodeId, parent: Option<NodeId>) => Command::Reparent { node, parent };
    despawn(node: NodeId) => Command::Despawn { node, linger: false };
    despawn_lingering(node: NodeId) => Command::Despawn { node, linger: true };
    set_enabled(node: NodeId, enabled: bool) => Command::SetEnabled { node, enabled };
    set_authority(node: NodeId, authority: Authority) => Command::SetAuthority { node, authority };
}
