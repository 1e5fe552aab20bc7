//! Readers of graphs.

mod matrix_market;
mod metis;
mod profile;
mod scotch;
mod table;

use rackwise_core::ParseError;
use rackwise_core::sheet::lines;

pub use self::profile::Profile;
use crate::graph::{Graph, add_up_repeats};
use crate::{Error, Reading};

/// A graph from a file, with what the file says beyond it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Processes {
    /// The graph.
    pub graph: Graph,
    /// Each vertex's name, or none if the file has no names.
    pub names: Vec<String>,
    /// What each vertex sends to each other, if the format tells the two directions apart.
    directed: Option<Vec<(u32, u32, u64)>>,
}

impl Processes {
    fn of_traffic(count: usize, traffic: Vec<(u32, u32, u64)>) -> Result<Self, Error> {
        let graph = Graph::from_traffic(count, traffic.iter().copied())?;
        Ok(Self { directed: Some(traffic), ..graph.into() })
    }

    /// The same with every edge of weight 1, in no direction.
    fn unweighted(self) -> Self {
        Self { graph: self.graph.unweighted(), directed: None, ..self }
    }

    /// What each vertex sends to each other, in order. An edge with no direction sends its weight both ways.
    pub fn traffic(&self) -> Vec<(u32, u32, u64)> {
        let edges = |vertex| {
            self.graph.edges(vertex).map(move |(other, weight)| (vertex as u32, other, weight))
        };
        let mut all = self
            .directed
            .clone()
            .unwrap_or_else(|| (0..self.graph.vertex_count()).flat_map(edges).collect());
        all.retain(|&(from, to, weight)| from != to && weight > 0);
        add_up_repeats(&mut all);
        all
    }

    /// The number in each vertex's name, if all are distinct numbers such as `3`, `3.0` or `rank3`.
    pub fn ranks(&self) -> Option<Vec<u64>> {
        ranks(&self.names)
    }
}

fn ranks(names: &[impl AsRef<str>]) -> Option<Vec<u64>> {
    let first = names.first()?.as_ref();
    let prefix = &first[..first.find(|it: char| it.is_ascii_digit())?];
    let rank =
        |name: &str| name.strip_suffix(".0").unwrap_or(name).strip_prefix(prefix)?.parse().ok();
    let ranks: Vec<u64> = names.iter().map(|name| rank(name.as_ref())).collect::<Option<_>>()?;
    (ranks.iter().collect::<foldhash::HashSet<_>>().len() == ranks.len()).then_some(ranks)
}

impl From<Graph> for Processes {
    fn from(graph: Graph) -> Self {
        Self { graph, names: Vec::new(), directed: None }
    }
}

/// Reads METIS, Scotch, Matrix Market, an Open MPI profile or a table, whichever the text is. A table
/// of numbers with blanks between looks like METIS, so its `extension` must be `csv` or `tsv`.
pub fn graph(text: &str, extension: &str) -> Result<Reading<Processes>, ParseError> {
    let first = lines(text).next().unwrap_or_default();
    let first_data = lines(text).find(|line| !line.starts_with('%')).unwrap_or_default();
    let is_numbers = !first_data.is_empty()
        && first_data
            .split_ascii_whitespace()
            .all(|word| word.bytes().all(|it| it.is_ascii_digit()));
    let extension = extension.to_lowercase();
    if first.to_lowercase().starts_with("%%matrixmarket") || extension == "mtx" {
        matrix_market::read(text)
    } else if Profile::is_one(text) {
        let mut profile = Profile::default();
        profile.add(text)?;
        profile
            .finish()
            .map(Reading::from)
            .map_err(|error| ParseError::caused_by(text, first, error))
    } else if ["csv", "tsv"].contains(&&*extension) {
        table::read(text)
    } else if extension == "grf" || first.trim() == "0" {
        scotch::read(text)
    } else if ["graph", "metis"].contains(&&*extension) {
        metis::read(text).map(|graph| Processes::from(graph).into())
    } else if is_numbers {
        graph(text, "metis").map_err(|fault| ParseError {
            cause: format!("read as a METIS file, {}", fault.cause),
            remedy: format!(
                "{}; if it is a table, add a header such as `src dst bytes`",
                fault.remedy
            ),
            ..fault
        })
    } else {
        table::read(text)
    }
}

/// A whole number of 0 or more.
#[inline]
fn whole(text: &str, word: &str) -> Result<u64, ParseError> {
    word.parse().map_err(|_| {
        ParseError::at(
            text,
            word,
            format!("`{word}` is not a whole number of 0 or more"),
            "this format has no other numbers",
        )
    })
}

/// An error in a graph, at the `line` of its vertex and under the file's `name`s, or else at the `header`.
fn located<'a>(
    text: &'a str,
    header: &'a str,
    error: Error,
    line: impl Fn(u32) -> &'a str,
    name: impl Fn(u32) -> u64,
) -> ParseError {
    match error {
        Error::Edge { vertex, neighbor, fault } => {
            let cause = format!("vertex {} lists {}, {fault}", name(vertex), name(neighbor));
            ParseError::at(
                text,
                line(vertex),
                cause,
                "list each edge once from each of its two ends",
            )
        }
        other => ParseError::caused_by(text, header, other),
    }
}
