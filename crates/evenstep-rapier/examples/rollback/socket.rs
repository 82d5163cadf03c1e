use ggrs::{Message, NonBlockingSocket};
use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

/// A UDP socket that holds each packet back for a while, as a real network would.
pub struct Delayed {
    socket: UdpSocket,
    delay: Duration,
    waiting: VecDeque<(Instant, SocketAddr, Vec<u8>)>,
}

impl Delayed {
    pub fn bind(address: SocketAddr, delay: Duration) -> std::io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, delay, waiting: VecDeque::new() })
    }
}

impl NonBlockingSocket<SocketAddr> for Delayed {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        self.waiting.extend(postcard::to_allocvec(message).map(|bytes| (Instant::now() + self.delay, *address, bytes)));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        while let Some((_, address, bytes)) = self.waiting.pop_front_if(|packet| packet.0 <= Instant::now()) {
            // A packet that cannot be sent is one more that is lost, and ggrs sends it again.
            _ = self.socket.send_to(&bytes, address);
        }
        let (mut buffer, mut messages) = ([0; 4096], Vec::new());
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            messages.extend(postcard::from_bytes(&buffer[..length]).map(|message| (from, message)));
        }
        messages
    }
}
