//! A generator and its parameters as one line of text.

use std::str::FromStr;

use rackwise_core::{Progress, Refuse, Seed, Share};

use super::designs::check_hypercube;
use super::grid::check_ibt;
use super::switched::{check_fat_tree, check_star};
use super::{Design, Shortcuts, SmallWorld, fat_tree, grid, hypercube, ibt, star};
use crate::{Error, Lattice, Network};

/// A network described as `NAME:SIZE,KEY=VALUE,...`. Parsing checks it without building it.
///
/// | Text | Network |
/// | --- | --- |
/// | `torus:16x16x16`, `mesh:8x8` | [`grid`] |
/// | `ibt:128x128,bypass=8+32` | [`ibt`]; `dimensions=M` keeps bypasses to the first M |
/// | `small-world:128x128,p=1,alpha=2` | [`SmallWorld`]; `degree=6` in place of `p` fixes the degree, and `best-of=100` draws an ensemble |
/// | `star:1024` | [`star`] |
/// | `fat-tree:16` | [`fat_tree`] |
/// | `hypercube:10` | [`hypercube`] |
/// | The rest of the [`EXAMPLES`](Self::EXAMPLES) | [`Design`] |
///
/// ```
/// use rackwise_topology::generate::Generator;
/// use rackwise_topology::{Seed, Silent};
///
/// let generator: Generator = "fat-tree:16".parse()?;
/// assert_eq!(generator.build(Seed(1), &Silent)?.host_count(), 1024);
/// # Ok::<(), rackwise_topology::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Generator(Kind);

#[derive(Debug, Clone, PartialEq)]
enum Kind {
    Grid(Lattice),
    Ibt { lattice: Lattice, lengths: Vec<u32>, dimensions: usize },
    SmallWorld { design: SmallWorld, instances: usize },
    Star(usize),
    FatTree(usize),
    Hypercube(usize),
    Design(Design),
}

const MAX_INSTANCES: usize = 100_000;

impl Generator {
    /// One example of each generator.
    pub const EXAMPLES: &[&str] = &[
        "torus:16x16x16",
        "mesh:32x32",
        "ibt:128x128,bypass=8+32",
        "small-world:128x128,p=1,alpha=2",
        "star:1024",
        "fat-tree:16",
        "leaf-spine:leaves=16,hosts=32,oversubscription=2,spines=8",
        "rail:servers=128,rails=8,group=32",
        "dragonfly:p=4,a=8,h=4",
        "hyperx:8x8,hosts=4",
        "hypercube:10",
        "slim-fly:q=5,hosts=1",
        "jellyfish:switches=100,degree=8,hosts=4",
    ];

    /// The lattice of a plain torus or mesh.
    pub(crate) fn into_grid(self) -> Option<Lattice> {
        if let Kind::Grid(lattice) = self.0 { Some(lattice) } else { None }
    }

    /// Whether `text` starts with a generator's name and a colon, and so is meant as one.
    pub fn is_named_by(text: &str) -> bool {
        text.split_once(':').is_some_and(|(name, _)| example_of(name).is_some())
    }

    /// Whether the network depends on the seed.
    pub fn is_random(&self) -> bool {
        matches!(self.0, Kind::SmallWorld { .. } | Kind::Design(Design::Jellyfish { .. }))
    }

    /// The number of nodes that it would have.
    pub fn node_count(&self) -> usize {
        match &self.0 {
            Kind::Grid(lattice) | Kind::Ibt { lattice, .. } => lattice.cell_count() as usize,
            Kind::SmallWorld { design, .. } => design.lattice.cell_count() as usize,
            Kind::Star(hosts) => hosts + 1,
            Kind::FatTree(ports) => ports * ports * (ports + 5) / 4,
            Kind::Hypercube(dimensions) => 1 << dimensions,
            Kind::Design(design) => (design.size().0 + design.size().1) as usize,
        }
    }

    /// Builds the network. Only a small world and a Jellyfish use `seed`, and only an ensemble takes long.
    pub fn build(&self, seed: Seed, progress: &dyn Progress) -> Result<Network, Error> {
        let network = match &self.0 {
            Kind::SmallWorld { design, instances } => {
                return design.best_of(*instances, seed, progress);
            }
            Kind::Grid(lattice) => grid(lattice.clone()),
            Kind::Ibt { lattice, lengths, dimensions } => {
                ibt(lattice.clone(), lengths, *dimensions)
            }
            Kind::Star(hosts) => star(*hosts),
            Kind::FatTree(ports) => fat_tree(*ports),
            Kind::Hypercube(dimensions) => hypercube(*dimensions),
            Kind::Design(design) => design.build(seed),
        };
        progress.advance(1.0);
        network
    }
}

fn normal(word: &str) -> impl Iterator<Item = char> {
    word.trim().chars().filter(|it| !['-', '_'].contains(it)).map(|it| it.to_ascii_lowercase())
}

fn example_of(name: &str) -> Option<&'static str> {
    let is_it = |example: &&str| normal(example).take_while(|&it| it != ':').eq(normal(name));
    Generator::EXAMPLES.iter().copied().find(is_it)
}

impl FromStr for Generator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let Some(example) = example_of(name) else {
            let remedy = format!("use one like {}", Self::EXAMPLES.join(" or "));
            return Err(Error::parameters(format!("`{name}` is not a generator"), remedy));
        };
        let mut fields = rest.split(',').map(str::trim).peekable();
        let size = fields.next_if(|first| !first.contains('=')).unwrap_or_default();
        let mut options = Options { fields: fields.collect(), known: Vec::new(), example };

        let kind = match normal(name).collect::<String>().as_str() {
            "torus" => Kind::Grid(Lattice::torus(&options.sides(size)?)?),
            "mesh" => Kind::Grid(Lattice::mesh(&options.sides(size)?)?),
            "ibt" => options.ibt(size)?,
            "smallworld" => options.small_world(size)?,
            "star" => Kind::Star(options.count(size, check_star)?),
            "fattree" => Kind::FatTree(options.count(size, check_fat_tree)?),
            "hypercube" => Kind::Hypercube(options.count(size, check_hypercube)?),
            name => Kind::Design(options.design(name, size)?),
        };
        options.finish().map(|()| Self(kind))
    }
}

/// The `KEY=VALUE` fields that are still unread.
struct Options<'a> {
    fields: Vec<&'a str>,
    known: Vec<&'static str>,
    example: &'static str,
}

impl<'a> Options<'a> {
    fn ibt(&mut self, size: &str) -> Result<Kind, Error> {
        let lattice = Lattice::torus(&self.sides(size)?)?;
        let bypass =
            self.take("bypass").ok_or_else(|| self.error("an iBT needs bypass lengths"))?;
        let lengths = bypass.split('+').map(|length| self.parse(length, "a bypass length"));
        let lengths: Vec<u32> = lengths.collect::<Result<_, _>>()?;
        let dimensions = self.value("dimensions", "a count")?.unwrap_or(lattice.sides().len());
        check_ibt(&lattice, &lengths, dimensions)?;
        Ok(Kind::Ibt { lattice, lengths, dimensions })
    }

    fn small_world(&mut self, size: &str) -> Result<Kind, Error> {
        let lattice = Lattice::torus(&self.sides(size)?)?;
        let p = self.value("p", "a probability from 0 to 1")?;
        let shortcuts = match (p, self.value("degree", "a count")?) {
            (None | Some(Share::ALL), Some(degree)) => Shortcuts::Degree(degree),
            (Some(_), Some(_)) => return Err(self.error("a fixed degree leaves no choice of p")),
            (p, None) => Shortcuts::Probability(p.unwrap_or(Share::ALL)),
        };
        // At alpha = D, shortcuts of every scale are equally common.
        let alpha = self.value("alpha", "a number")?.unwrap_or(lattice.sides().len() as f64);
        let instances = self.value("best-of", "a count")?.unwrap_or(1);
        if !(1..=MAX_INSTANCES).contains(&instances) {
            let remedy = format!("use 1 to {MAX_INSTANCES}");
            return Err(Error::parameters(format!("best-of cannot be {instances}"), remedy));
        }
        Ok(Kind::SmallWorld { design: SmallWorld::new(lattice, shortcuts, alpha)?, instances })
    }

    fn design(&mut self, name: &str, size: &str) -> Result<Design, Error> {
        if name != "hyperx" && !size.is_empty() {
            return Err(self.error(format!("`{size}` does not say what it counts")));
        }
        let design = match name {
            "leafspine" => {
                let (leaves, hosts) = (self.number("leaves", None)?, self.number("hosts", None)?);
                let (uplinks, spines) = self.uplinks(hosts)?;
                Design::LeafSpine { leaves, hosts, uplinks, spines }
            }
            "rail" => {
                let (servers, rails) =
                    (self.number("servers", None)?, self.number("rails", Some(8))?);
                let group = self.number("group", Some(servers.min(32)))?;
                let (uplinks, spines) = self.uplinks(group)?;
                Design::Rail { servers, rails, group, uplinks, spines }
            }
            "dragonfly" => Design::Dragonfly {
                p: self.number("p", None)?,
                a: self.number("a", None)?,
                h: self.number("h", None)?,
            },
            "hyperx" => Design::HyperX {
                sides: self.sides(size)?.into_iter().map(|side| side as usize).collect(),
                hosts: self.number("hosts", Some(1))?,
            },
            "slimfly" => Design::SlimFly {
                q: self.number("q", None)?,
                hosts: self.number("hosts", Some(1))?,
            },
            _ => Design::Jellyfish {
                switches: self.number("switches", None)?,
                degree: self.number("degree", None)?,
                hosts: self.number("hosts", Some(1))?,
            },
        };
        design.check().map(|()| design)
    }

    /// The uplinks of a leaf with so many hosts, and the spines.
    fn uplinks(&mut self, hosts: usize) -> Result<(usize, usize), Error> {
        let ratio = self.take("oversubscription").map_or("1", |text| text.trim_end_matches(":1"));
        let exact = hosts as f64 / self.parse::<f64>(ratio, "a ratio such as 2")?;
        let uplinks = exact.round().clamp(1.0, 1e6);
        if !(0.0..=0.001 * uplinks).contains(&(exact - uplinks).abs()) {
            let ratios = [exact.ceil(), exact.floor()]
                .map(|uplinks| (1e3 * hosts as f64 / uplinks.clamp(1.0, 1e6)).round() / 1e3);
            let cause =
                format!("{hosts} hosts on a leaf at {ratio} to 1 make no whole number of uplinks");
            return Err(Error::parameters(
                cause,
                format!("use oversubscription={} or {}", ratios[0], ratios[1]),
            ));
        }
        Ok((uplinks as usize, self.number("spines", Some(uplinks as usize))?))
    }

    /// A count of at least 1.
    fn number(&mut self, key: &'static str, default: Option<usize>) -> Result<usize, Error> {
        match self
            .take(key)
            .map(|text| self.size(text))
            .transpose()?
            .map(|count| count as usize)
            .or(default)
        {
            None => Err(self.error(format!("`{key}` is missing"))),
            Some(0) => Err(Error::parameters(format!("`{key}` cannot be 0"), "give at least 1")),
            Some(count) => Ok(count),
        }
    }

    fn sides(&self, size: &str) -> Result<Vec<u32>, Error> {
        size.split(['x', 'X', '×']).map(|side| self.size(side)).collect()
    }

    fn count(&self, size: &str, check: fn(usize) -> Result<(), Error>) -> Result<usize, Error> {
        let count = self.size(size)? as usize;
        check(count).map(|()| count)
    }

    fn size(&self, text: &str) -> Result<u32, Error> {
        match text.trim().parse::<u32>() {
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                Err(Error::TooManyNodes)
            }
            _ => self.parse(text, "a size"),
        }
    }

    fn take(&mut self, key: &'static str) -> Option<&'a str> {
        self.known.push(key);
        let value_of = |field: &'a str| {
            field.split_once('=').filter(|(name, _)| normal(name).eq(normal(key))).map(|kv| kv.1)
        };
        let place = self.fields.iter().position(|field| value_of(field).is_some())?;
        value_of(self.fields.remove(place))
    }

    fn value<T: FromStr>(&mut self, key: &'static str, what: &str) -> Result<Option<T>, Error> {
        self.take(key).map(|text| self.parse(text, what)).transpose()
    }

    fn parse<T: FromStr>(&self, text: &str, what: &str) -> Result<T, Error> {
        text.trim().parse().map_err(|_| match text.trim() {
            "" => self.error(format!("{what} is missing")),
            text => self.error(format!("`{text}` is not {what}")),
        })
    }

    fn finish(self) -> Result<(), Error> {
        match (self.fields.iter().find(|field| !field.is_empty()), self.known.join(", ")) {
            (None, _) => Ok(()),
            (Some(field), known) if known.is_empty() => {
                Err(self.error(format!("`{field}` is extra: this generator takes only a size")))
            }
            (Some(field), known) => {
                Err(self.error(format!("`{field}` is extra: the options are {known}, each once")))
            }
        }
    }

    fn error(&self, cause: impl Into<String>) -> Error {
        Error::parameters(cause, format!("write it like {}", self.example))
    }
}
