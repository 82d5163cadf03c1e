//! Rollback netcode on ggrs: two karts, in two processes, over UDP on loopback with added delay.
//!
//! With no arguments it starts both peers, and checks that they end on one hash.

mod race;
mod socket;

use evenstep::Snapshot;
use ggrs::{GgrsError, GgrsRequest, PlayerType, SessionBuilder, SessionState};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::process::{Command, Stdio};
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

fn peer(player: usize, ports: [u16; 2]) -> Outcome {
    let [own, other] = [player, 1 - player].map(|player| SocketAddr::from((Ipv4Addr::LOCALHOST, ports[player])));
    let builder = SessionBuilder::<Net>::new().with_fps(50)?.with_max_prediction_window(MOST_PREDICTED);
    let builder = builder.add_player(PlayerType::Local, player)?.add_player(PlayerType::Remote(other), 1 - player)?;
    let mut session = builder.start_p2p_session(socket::Delayed::bind(own, Duration::from_millis(60))?)?;
    let (mut sim, camera) = race::build(player)?;
    let (start, mut last, mut finished, mut hash, mut rollbacks) = (Instant::now(), Instant::now(), None, None, 0);

    // It stays a moment after finishing, since the other peer may still need its last inputs.
    while finished.is_none_or(|at: Instant| at.elapsed() < Duration::from_secs(1)) {
        if start.elapsed() > Duration::from_secs(60) {
            return Err("the other peer did not answer".into());
        }
        std::thread::sleep(Duration::from_millis(4));
        session.poll_remote_clients();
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

fn start_both() -> Outcome {
    let free = [UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?, UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?];
    let ports = [free[0].local_addr()?, free[1].local_addr()?].map(|address| address.port().to_string());
    drop(free);
    let start =
        |player: &str| Command::new(std::env::current_exe()?).arg(player).args(&ports).stdout(Stdio::piped()).spawn();
    let (mut hashes, mut all_rolled_back) = (Vec::new(), true);
    for (player, peer) in [start("0")?, start("1")?].into_iter().enumerate() {
        let said = String::from_utf8(peer.wait_with_output()?.stdout)?;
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
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => start_both(),
        [player, first, second] if player == "0" || player == "1" => {
            peer(player.parse()?, [first.parse()?, second.parse()?])
        }
        _ => Err("give no arguments, or a player (0 or 1) and both players' ports".into()),
    }
}
