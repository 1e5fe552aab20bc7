//! Tests a protocol of one's own: `cargo run -p rackwise-election --example own_protocol`.
//!
//! The idea is tempting: ask for votes, give yours to the first who asks, and lead with a majority.
//! The checker shows the shortest run in which it goes wrong.

use rackwise_election::{
    Election, Error, Id, Message, Outbox, Port, Protocol, Silent, Verdict, check,
};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Call {
    Ask,
    Grant,
}

impl Message for Call {
    const KINDS: &[&str] = &["ASK", "GRANT"];

    fn kind(&self) -> usize {
        self.clone() as usize
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct FirstCome {
    id: Id,
    has_voted: bool,
    votes_missing: usize,
}

impl Protocol for FirstCome {
    type Message = Call;
    const EVERYONE_LEARNS: bool = false;

    fn new(id: Id, nodes: usize) -> Self {
        Self { id, has_voted: false, votes_missing: nodes / 2 + 1 }
    }

    fn wake(&mut self, out: &mut Outbox<Call>) {
        self.has_voted = true;
        self.votes_missing -= 1;
        out.broadcast(Call::Ask, None);
    }

    fn receive(&mut self, port: Port, call: Call, out: &mut Outbox<Call>) {
        match call {
            Call::Ask if !self.has_voted => {
                self.has_voted = true;
                out.send(port, Call::Grant);
            }
            Call::Ask => {}
            Call::Grant => self.votes_missing = self.votes_missing.saturating_sub(1),
        }
    }

    fn leader(&self) -> Option<Id> {
        (self.votes_missing == 0).then_some(self.id)
    }
}

fn verdict() -> Result<Verdict, Error> {
    Ok(check::<FirstCome>(&Election::new(3)?, 1_000_000, &Silent)?.verdict)
}

fn main() -> Result<(), Error> {
    match verdict()? {
        Verdict::Holds { costliest, .. } => {
            println!("It holds, with at most {} messages.", costliest.messages)
        }
        Verdict::Unfinished => println!("The search did not finish."),
        Verdict::Fails { run, .. } => {
            for event in &run.events {
                let to = event.to.map(|to| format!(" -> {to}")).unwrap_or_default();
                println!("{:<8}{}{to} {}", event.event.name(), event.from, event.content);
            }
            run.violation.iter().for_each(|violation| println!("It fails: {violation}."));
        }
    }
    Ok(())
}

#[test]
fn split_votes_deadlock() {
    let Ok(Verdict::Fails { run, shortest: true }) = verdict() else { panic!("it should fail") };
    assert_eq!(run.violation, Some(rackwise_election::Violation::NoLeader));
}
