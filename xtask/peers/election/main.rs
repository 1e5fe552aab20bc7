//! The peers' side of `cargo xtask bench election`. All run rackwise's own `Ballot` state machine,
//! so that only the engines differ.

mod checking;
mod simulating;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["simcore", nodes, runs] => {
            println!("delivered\n{}", simulating::on_simcore(nodes.parse()?, runs.parse()?))
        }
        ["rackwise", nodes, runs] => {
            println!("delivered\n{}", simulating::on_rackwise(nodes.parse()?, runs.parse()?)?)
        }
        ["stateright-bfs", nodes] => {
            println!("states\n{}", checking::states(nodes.parse()?, true)?)
        }
        ["stateright-dfs", nodes] => {
            println!("states\n{}", checking::states(nodes.parse()?, false)?)
        }
        _ => bail!(
            "usage: election-peers simcore|rackwise NODES RUNS, or stateright-bfs|stateright-dfs NODES"
        ),
    }
    Ok(())
}
