//! Noting what a simulation is handed, and handing it the same again.

use super::Simulation;
use crate::error::Result;
use crate::record::{ChangedParts, Changes, Header, Recorder, SIMULATION_VERSION, StepRecord, Taken, Taping, Watcher};
use crate::scene::{Command, Edited, Loading};
use crate::state::{StateWriter, Tape, decode, encode};
use crate::step::Input;
use crate::time::Rate;

/// A recording in progress.
pub(super) struct Session {
    taping: Taping,
    /// What came before the step that is running.
    changes: Changes,
    /// The rate that the last step left.
    rate: Rate,
}

impl<I: Input> Simulation<I> {
    /// Starts recording the input and the resulting state of each step.
    ///
    /// Between steps, jumps, despawns and changes of authority or of the enabled flag are kept as commands.
    /// Any other change to shared state is kept as a copy of the whole state, so make frequent ones inside the step.
    pub fn record(&mut self, mut recorder: Recorder) -> Result {
        self.end_open_step();
        self.finish_recording()?;
        self.finish_rollback();
        let scene_hash = self.scene.hash()?;
        let mut watcher = Watcher::default();
        let parts = recorder.fields.then(|| self.changed_parts(&mut watcher)).transpose()?;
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
        let taping =
            Taping::start((recorder, watcher), header, self.hash()?, Changes { state, ..Changes::default() }, parts)?;
        self.recording = Some(Ok(Session { taping, changes: Changes::default(), rate: self.rate() }));
        self.scene.listen_for_edits(scene_hash);
        self.scene.take_jolted();
        Ok(())
    }

    /// Writes the end of the recording, if there is one, or gives the error that stopped it. A recording that is not
    /// finished reads as one that was cut off. Dropping the simulation still writes every step that finishing would.
    pub fn finish_recording(&mut self) -> Result {
        self.scene.stop_listening();
        self.scene.stop_keeping_jolted();
        self.recording.take().map_or(Ok(()), |session| session?.taping.finish())
    }

    pub(crate) fn simulation_version(&self) -> String {
        let parts = self.scene.resource_versions().map(|(name, version)| format!(", {name} {version}"));
        format!("evenstep {SIMULATION_VERSION}{}", parts.collect::<String>())
    }

    /// Every field of the state.
    pub(crate) fn tape(&self) -> Result<Tape> {
        let mut writer = StateWriter::taping();
        self.describe(&mut writer);
        writer.finish_tape()
    }

    fn changed_parts(&self, watcher: &mut Watcher) -> Result<ChangedParts> {
        let mut survey = watcher.survey();
        self.scene.each_section(&mut |section| survey.add(section))?;
        survey.finish(|out| {
            self.scene.describe_rest(out);
            self.describe_progress(out);
        })
    }

    /// Runs `part` on the recording, if there is one. After an error nothing more is written.
    fn with_session(&mut self, part: impl FnOnce(&mut Self, &mut Session) -> Result) {
        let Some(Ok(mut session)) = self.recording.take_if(|session| session.is_ok()) else { return };
        let outcome = part(self, &mut session).map(|()| session);
        if let Err(error) = &outcome {
            self.scene.stop_listening();
            self.report().errors.push(error.clone());
        }
        self.recording = Some(outcome);
    }

    pub(super) fn record_step_start(&mut self) {
        self.with_session(|sim, session| {
            let recorded = session.taping.go_on_from(sim.steps())?;
            session.changes = match sim.scene.take_edits()? {
                Edited::Changed { copies, commands } => {
                    let rate = Some(sim.rate()).filter(|&rate| rate != session.rate);
                    Changes { copies, commands, rate, ..Changes::default() }
                }
                Edited::Restored if sim.hash()? == recorded => Changes::default(),
                Edited::Restored => Changes { state: Some(sim.encode_state()?.into()), ..Changes::default() },
            };
            Ok(())
        });
    }

    pub(super) fn record_step_end(&mut self) {
        self.with_session(|sim, session| {
            let (hash, scene_hash) = (sim.hash()?, sim.scene.hash()?);
            let Taping { options, watcher, .. } = &mut session.taping;
            let parts = options.fields.then(|| sim.changed_parts(watcher)).transpose()?;
            let (jolted, picture) = (sim.scene.take_jolted(), sim.rollback.captured().unwrap_or(sim.poses.captured()));
            let departures = if options.fields { picture.departures(&jolted, sim.local_slots()) } else { Vec::new() };

            let due = sim.steps().checked_rem(session.taping.options.keyframe_every) == Some(0);
            // A seek can do without a keyframe, so state that cannot be saved does not end the recording.
            let keyframe = due.then(|| sim.encode_state().inspect_err(|error| log::warn!("{error}")).ok()).flatten();
            let mut changes = std::mem::take(&mut session.changes);
            changes.looks.extend(sim.looks.handed_to(sim.steps()));
            session.rate = sim.rate();
            sim.scene.listen_for_edits(scene_hash);
            session.taping.step(Taken { hash, input: encode(&sim.input)?, changes, parts, departures, keyframe })
        });
    }

    /// Does what was done before a recorded step, and sets its input.
    pub(crate) fn repeat(&mut self, changes: &Changes, input: Option<&[u8]>, memory_limit: usize) -> Result {
        if let Some(state) = &changes.state {
            self.restore(&self.decode_snapshot(state, memory_limit)?)?;
        }
        for copy in &changes.copies {
            self.repeat_commands(&copy.commands);
            // The picture takes in the commands while the transforms are still those that they left.
            self.sync_picture();
            let state =
                self.scene.load(decode(&copy.scene, "state")?, &mut Loading::strict(memory_limit, &copy.scene))?;
            self.scene.adopt(&state)?;
        }
        self.repeat_commands(&changes.commands);
        if let Some(rate) = changes.rate {
            self.set_rate(rate);
        }
        for &(camera, by) in &changes.looks {
            _ = self.look(camera, by.x, by.y);
        }
        if let Some(input) = input {
            self.input = decode(input, "input")?;
        }
        Ok(())
    }

    fn repeat_commands(&mut self, commands: &[Command]) {
        for command in commands {
            // One that fails now and did not then leaves a difference, which the comparison of the states will show.
            _ = self.scene.command(command.clone());
        }
    }
}
