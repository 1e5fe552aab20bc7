//! The GRAPH that a study names: a stencil, a file, or the profiles of a run.

use std::path::PathBuf;

use rackwise_allocation::graph::Stencil;
use rackwise_allocation::read::{self, Processes, Profile};
use serde::{Deserialize, Serialize};

use crate::input::{self, parse_file};
use crate::table::Cell;
use crate::{Context, Error};

/// Where a graph comes from. A text that starts with `stencil:` is one, and any other is a path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum GraphSource {
    /// The text of a [`Stencil`].
    Stencil(String),
    /// A file in any format of [`read::graph`].
    File(PathBuf),
}

impl GraphSource {
    /// About how many processes it has, without building it.
    pub(crate) fn size(&self) -> f64 {
        match self {
            Self::Stencil(text) => text
                .parse()
                .map_or(1.0, |it: Stencil| it.sides.into_iter().map(f64::from).product()),
            Self::File(path) => input::lines_about(path),
        }
    }

    pub(crate) fn file(&mut self) -> Option<&mut PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

/// What titles call a graph.
pub(crate) fn label(sources: &[GraphSource]) -> String {
    match sources {
        [GraphSource::Stencil(text)] => text.clone(),
        [GraphSource::File(path)] => path.file_name().unwrap_or_default().display().to_string(),
        _ => format!("{} profiles", sources.len()),
    }
}

/// Several files are the profiles of one run's ranks.
pub(crate) fn load(sources: &[GraphSource], context: &Context) -> Result<Processes, Error> {
    let blame = |error| Error::from_model("graph", error);
    Ok(match sources {
        [] => {
            return Err(Error::setting(
                "graph",
                "`graph` is missing",
                "give a file, or a stencil such as stencil:32x32",
            ));
        }
        [GraphSource::Stencil(text)] => {
            text.parse().and_then(|it: Stencil| it.graph()).map_err(blame)?.into()
        }
        [GraphSource::File(path)] => {
            let unpacked = if path.extension().is_some_and(|end| end == "gz") {
                path.with_extension("")
            } else {
                path.clone()
            };
            parse_file(path, context, |text| {
                read::graph(text, &unpacked.extension().unwrap_or_default().to_string_lossy())
            })?
        }
        _ => {
            let mut profile = Profile::default();
            sources.iter().try_for_each(|source| {
                parse_file(&PathBuf::from(String::from(source.clone())), context, |text| {
                    profile.add(text).map(Into::into)
                })
            })?;
            profile.finish().map_err(blame)?
        }
    })
}

/// Each process's rank for a launcher. `None` if they are numbered, but not from 0 or 1 without a gap.
pub(crate) fn launch_ranks(processes: &Processes, context: &Context) -> Option<Vec<u32>> {
    let Some(numbers) = processes.ranks() else {
        if !processes.names.is_empty() {
            context.observer.note("Ranks count the graph's processes from 0, in the order in which they first appear.");
        }
        return Some((0..processes.graph.vertex_count() as u32).collect());
    };
    let first = numbers.iter().copied().min()?.min(1);
    let rank =
        |&number: &u64| (number - first < numbers.len() as u64).then_some((number - first) as u32);
    let ranks = numbers.iter().map(rank).collect::<Option<_>>()?;
    if first == 1 {
        context.observer.note("The graph's process 1 is rank 0.");
    }
    Some(ranks)
}

/// A process as tables show it: by its name in the file, or by its place from 0.
pub(crate) fn process(processes: &Processes, vertex: usize) -> Cell {
    processes.names.get(vertex).map_or_else(|| vertex.into(), |name| name.as_str().into())
}

impl From<String> for GraphSource {
    fn from(text: String) -> Self {
        if text.starts_with(Stencil::PREFIX) {
            Self::Stencil(text)
        } else {
            Self::File(text.into())
        }
    }
}

impl From<GraphSource> for String {
    fn from(source: GraphSource) -> Self {
        match source {
            GraphSource::Stencil(text) => text,
            GraphSource::File(path) => path.to_string_lossy().into_owned(),
        }
    }
}
