//! Rollback netcode on ggrs: two karts, in two processes, over UDP on loopback with added delay.
//!
//! With no arguments it starts both peers, and checks that they end on one hash. `--desync` changes one bit on one
//! peer, and checks that ggrs reports it.

mod race;
mod socket;

use evenstep::Snapshot;
use ggrs::{DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const STEPS: i32 = 200;
const MOST_PREDICTED: usize = 10;

struct Net;

impl ggrs::Config for Net {
    type Input = race::Pad;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Snapshot;
    type Address = SocketAddr;
}

/// Acts on what the session has to say. Gives how many steps this peer should sit out, since it is that far ahead.
fn read_events(session: &mut P2PSession<Net>, has_finished: bool) -> Outcome<u32> {
    let mut to_sit_out = 0;
    for event in session.events() {
        match event {
            GgrsEvent::WaitRecommendation { skip_frames } => to_sit_out += skip_frames,
            GgrsEvent::DesyncDetected { frame, .. } => return Err(format!("desync found at step {frame}").into()),
            GgrsEvent::Disconnected { .. } if !has_finished => return Err("the other peer has gone".into()),
            GgrsEvent::NetworkInterrupted { .. } if !has_finished => eprintln!("the other peer is not answering"),
            _ => {}
        }
    }
    Ok(to_sit_out)
}

fn peer(player: usize, ports: [u16; 2], desyncs: bool) -> Outcome {
    let [own, other] = [player, 1 - player].map(|player| SocketAddr::from((Ipv4Addr::LOCALHOST, ports[player])));
    let builder = SessionBuilder::<Net>::new().with_fps(50)?.with_max_prediction_window(MOST_PREDICTED);
    let builder = builder.with_desync_detection_mode(DesyncDetection::On { interval: 10 });
    let builder = builder.add_player(PlayerType::Local, player)?.add_player(PlayerType::Remote(other), 1 - player)?;
    let mut session = builder.start_p2p_session(socket::Delayed::bind(own, Duration::from_millis(60))?)?;
    let (mut sim, camera) = race::build(player)?;
    if desyncs && player == 1 {
        sim.nudge_in(50, "left");
    }
    let (start, mut last, mut finished, mut hash, mut rollbacks) = (Instant::now(), Instant::now(), None, None, 0);
    let mut steps_to_slow: u32 = 0;

    // It stays a moment after finishing, since the other peer may still need its last inputs.
    while finished.is_none_or(|at: Instant| at.elapsed() < Duration::from_secs(1)) {
        if start.elapsed() > Duration::from_secs(60) {
            return Err("the other peer did not answer".into());
        }
        std::thread::sleep(Duration::from_millis(4));
        session.poll_remote_clients();
        // To sit a step out would hold the picture. Running a tenth slower for nine steps loses the same time unseen.
        steps_to_slow += 9 * read_events(&mut session, finished.is_some())?;
        let is_ahead = steps_to_slow > 0 || session.frames_ahead() > 1;
        sim.clock_mut().set_time_scale(if is_ahead { 0.9 } else { 1.0 })?;
        let now = Instant::now();
        sim.begin_frame(now - std::mem::replace(&mut last, now));
        while sim.take_due_step() && session.current_state() == SessionState::Running && finished.is_none() {
            session.add_local_input(player, race::pad(player, session.current_frame()))?;
            let requests = match session.advance_frame() {
                Err(GgrsError::PredictionThreshold) => break,
                requests => requests?,
            };
            for request in requests {
                match request {
                    GgrsRequest::SaveGameState { cell, frame } => {
                        let now = sim.hash()?;
                        cell.save(frame, Some(sim.snapshot()), Some(now.to_bits().into()));
                        hash = if frame == STEPS { Some(now) } else { hash };
                    }
                    GgrsRequest::LoadGameState { cell, .. } => {
                        let saved = cell.data().ok_or("ggrs lost a state")?;
                        sim.roll_back(&saved)?;
                        rollbacks += 1;
                    }
                    GgrsRequest::AdvanceFrame { inputs } => {
                        *sim.input_mut() = [inputs[0].0, inputs[1].0];
                        sim.step();
                    }
                }
            }
            steps_to_slow = steps_to_slow.saturating_sub(1);
            // No rollback can reach further back than this.
            finished = (session.current_frame() > STEPS + MOST_PREDICTED as i32 + 1).then(Instant::now);
        }
        let frame = sim.draw();
        frame.errors().first().cloned().map_or(Ok(()), Err)?;
        frame.view(camera).ok_or("the camera did not survive a rollback")?;
    }
    println!("{} {rollbacks}", hash.ok_or("the last step was not saved")?);
    Ok(())
}

/// Runs both peers to their ends.
fn run_both(flags: &[&str]) -> Outcome<[Output; 2]> {
    let free = [UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?, UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?];
    let ports = [free[0].local_addr()?, free[1].local_addr()?].map(|address| address.port().to_string());
    drop(free);
    let start = |player: &str| {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(player).args(&ports).args(flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    };
    let [first, second] = [start("0")?, start("1")?];
    Ok([first.wait_with_output()?, second.wait_with_output()?])
}

fn check_desync() -> Outcome {
    let said = run_both(&["--desync"])?.map(|peer| String::from_utf8_lossy(&peer.stderr).into_owned());
    println!("{}", said.iter().find(|said| said.contains("desync found")).ok_or("the desync was not found")?.trim());
    Ok(())
}

fn check_same() -> Outcome {
    let (mut hashes, mut all_rolled_back) = (Vec::new(), true);
    for (player, peer) in run_both(&[])?.into_iter().enumerate() {
        let said = String::from_utf8(peer.stdout)?;
        eprint!("{}", String::from_utf8_lossy(&peer.stderr));
        let (hash, rollbacks) = said.trim().split_once(' ').ok_or("a peer failed")?;
        println!("player {player}: hash {hash} at step {STEPS}, after {rollbacks} rollbacks");
        all_rolled_back &= rollbacks != "0";
        hashes.push(hash.to_owned());
    }
    match (hashes[0] == hashes[1], all_rolled_back) {
        (true, true) => Ok(()),
        (false, _) => Err("the peers ended on different hashes".into()),
        (true, false) => Err("a peer never rolled back, so nothing was shown".into()),
    }
}

fn main() -> Outcome {
    let mut arguments: Vec<_> = std::env::args().skip(1).collect();
    let desyncs = arguments.pop_if(|last| last == "--desync").is_some();
    match &arguments[..] {
        [] if desyncs => check_desync(),
        [] => check_same(),
        [player, first, second] if player == "0" || player == "1" => {
            peer(player.parse()?, [first.parse()?, second.parse()?], desyncs)
        }
        _ => Err("give no arguments, or a player (0 or 1) and both players' ports".into()),
    }
}
