//! The elements of an XML text, one after another. No entity or DTD is ever fetched.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use rackwise_core::ParseError;

pub(super) const DEEPEST: usize = 100;

pub(super) struct Element<'a> {
    /// Its name without a prefix, and its parent's.
    pub(super) name: &'a str,
    pub(super) parent: &'a str,
    /// Its opening tag, for errors.
    pub(super) tag: &'a str,
    attributes: Vec<(String, String)>,
    /// The text up to the next tag.
    pub(super) content: Cow<'a, str>,
}

impl Element<'_> {
    pub(super) fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|it| it.0 == attribute).map(|it| it.1.as_str())
    }

    pub(super) fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().map(|it| it.0.as_str())
    }

    pub(super) fn require(&self, text: &str, attribute: &str) -> Result<&str, ParseError> {
        self.get(attribute).ok_or_else(|| {
            ParseError::at(
                text,
                self.tag,
                format!("this <{}> has no `{attribute}`", self.name),
                "give it one",
            )
        })
    }
}

/// Calls `visit` with each element until it returns false.
pub(super) fn each_element<'a>(
    text: &'a str,
    mut visit: impl FnMut(Element<'a>) -> Result<bool, ParseError>,
) -> Result<(), ParseError> {
    let (mut reader, mut open) = (Reader::from_str(text), Vec::new());
    let broken = |at: usize, cause: &dyn std::fmt::Display| {
        ParseError::in_span(
            text,
            at..at,
            format!("this XML is broken: {cause}"),
            "check that the file is whole",
        )
    };
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader
            .read_event()
            .map_err(|error| broken(reader.error_position() as usize, &error))?;
        let (tag, rest) = text
            .get(start..)
            .and_then(|it| it.split_at_checked(reader.buffer_position() as usize - start))
            .unwrap_or_default();
        match &event {
            Event::Start(element) | Event::Empty(element) => {
                let name = tag
                    .trim_start_matches('<')
                    .split(|it: char| it.is_whitespace() || "/>".contains(it))
                    .next()
                    .unwrap_or_default();
                let name = name.rsplit(':').next().unwrap_or(name);
                let mut attributes = Vec::new();
                for attribute in element.attributes() {
                    let attribute = attribute.map_err(|error| broken(start, &error))?;
                    let value =
                        unescape(&attribute.value).map_err(|error| broken(start, &error))?;
                    attributes.push((attribute.key.as_ref().to_owned(), value.into_owned()));
                }
                let content = match rest.trim_start().strip_prefix("<![CDATA[") {
                    _ if matches!(event, Event::Empty(_)) => "".into(),
                    Some(raw) => raw.split("]]>").next().unwrap_or_default().into(),
                    None => unescape(rest.split('<').next().unwrap_or_default().trim())
                        .map_err(|error| broken(start, &error))?,
                };
                if !visit(Element {
                    name,
                    parent: open.last().copied().unwrap_or_default(),
                    tag,
                    attributes,
                    content,
                })? {
                    return Ok(());
                }
                open.extend(matches!(event, Event::Start(_)).then_some(name));
                if open.len() > DEEPEST {
                    return Err(broken(start, &format!("it nests more than {DEEPEST} deep")));
                }
            }
            Event::End(_) => _ = open.pop(),
            Event::Eof => {
                return open.last().map_or(Ok(()), |name| {
                    Err(broken(text.trim_end().len(), &format!("it ends inside <{name}>")))
                });
            }
            _ => {}
        }
    }
}
