//! Runs `Ballot` over real sockets: `cargo run -p rackwise-election --example over_tcp`.
//!
//! Each node is a thread with a loopback connection to each of the others. The protocol does no
//! I/O, so the driver only moves messages between its outbox and the sockets.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;

use rackwise_election::protocols::Ballot;
use rackwise_election::protocols::ballot::Vote;
use rackwise_election::{Id, Outbox, Protocol};

const IDS: [Id; 5] = [40, 7, 23, 91, 15];

fn main() -> io::Result<()> {
    for (id, leader) in IDS.iter().zip(elect()?) {
        println!("node {id} follows {leader}");
    }
    Ok(())
}

/// The leader that each node ends up with.
fn elect() -> io::Result<Vec<Id>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let mut ports: [Vec<TcpStream>; IDS.len()] = Default::default();
    for a in 0..IDS.len() {
        for b in 0..a {
            ports[a].push(TcpStream::connect(listener.local_addr()?)?);
            ports[b].push(listener.accept()?.0);
        }
    }
    let nodes: Vec<_> = IDS
        .into_iter()
        .zip(ports)
        .map(|(id, ports)| thread::spawn(move || drive(id, &ports)))
        .collect();
    nodes
        .into_iter()
        .map(|node| node.join().map_err(|_| io::Error::other("a node panicked"))?)
        .collect()
}

fn drive(id: Id, ports: &[TcpStream]) -> io::Result<Id> {
    let (arrivals, inbox) = mpsc::channel();
    for (port, socket) in (0..).zip(ports) {
        let (lines, arrivals) = (BufReader::new(socket.try_clone()?).lines(), arrivals.clone());
        let mut votes = lines.map_while(|line| decode(&line.ok()?));
        thread::spawn(move || votes.try_for_each(|vote| arrivals.send((port, vote))));
    }
    drop(arrivals);

    let (mut node, mut outbox) = (Ballot::new(id, IDS.len()), Outbox::new(IDS.len()));
    node.wake(&mut outbox);
    loop {
        for (port, vote) in outbox.drain() {
            // A failed write is a lost message, which the protocol is made for.
            let _ = (&ports[usize::from(port)]).write_all(encode(vote).as_bytes());
        }
        if let Some(leader) = node.leader() {
            // Closing a socket with unread input would reset it, and discard what was just sent.
            ports.iter().for_each(|socket| drop(socket.shutdown(Shutdown::Write)));
            inbox.iter().for_each(drop);
            return Ok(leader);
        }
        let (port, vote) = inbox.recv().map_err(io::Error::other)?;
        node.receive(port, vote, &mut outbox);
    }
}

fn encode(vote: Vote) -> String {
    match vote {
        Vote::Prepare(ballot) => format!("prepare {ballot}\n"),
        Vote::Promise(None) => "promise\n".to_owned(),
        Vote::Promise(Some((ballot, leader))) => format!("promise {ballot} {leader}\n"),
        Vote::Accept(ballot, leader) => format!("accept {ballot} {leader}\n"),
        Vote::Ok => "ok\n".to_owned(),
        Vote::Decided(leader) => format!("decided {leader}\n"),
    }
}

fn decode(line: &str) -> Option<Vote> {
    let mut words = line.split(' ');
    let (kind, ids) =
        (words.next()?, words.map(|word| word.parse().ok()).collect::<Option<Vec<Id>>>()?);
    Some(match (kind, &ids[..]) {
        ("prepare", &[ballot]) => Vote::Prepare(ballot),
        ("promise", []) => Vote::Promise(None),
        ("promise", &[ballot, leader]) => Vote::Promise(Some((ballot, leader))),
        ("accept", &[ballot, leader]) => Vote::Accept(ballot, leader),
        ("ok", []) => Vote::Ok,
        ("decided", &[leader]) => Vote::Decided(leader),
        _ => return None,
    })
}

#[test]
fn all_nodes_follow_one_of_them() {
    let leaders = elect().unwrap();
    assert!(IDS.contains(&leaders[0]));
    assert_eq!(leaders, [leaders[0]; 5]);
}
