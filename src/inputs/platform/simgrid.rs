//! SimGrid's platform XML: hosts and clusters, with their speeds and state profiles.

use std::collections::HashMap;
use std::io::Cursor;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};
use serde::{Deserialize, Serialize};

use super::{Format, Platform};
use crate::base::error::{Error, Result, printable, quoted};
use crate::base::limits;
use crate::base::units::Time;
use crate::inputs::text::{Lines, NameIndex};
use crate::inputs::trace::Profile;

const PREFIXES: [(&str, &str); 9] = [
    ("", ""),
    ("k", "kilo"),
    ("M", "mega"),
    ("G", "giga"),
    ("T", "tera"),
    ("P", "peta"),
    ("E", "exa"),
    ("Z", "zetta"),
    ("Y", "yotta"),
];

/// Flop/s: a number, or text such as "25Mf".
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(with = "serde_json::Value")]
pub(crate) struct Flops(f64);

impl Flops {
    fn parse(text: &str) -> Result<Self, String> {
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let unit = &text.trim()[number.len()..];
        let power = PREFIXES.iter().position(|&(short, long)| {
            unit.is_empty()
                || unit.strip_suffix('f') == Some(short)
                || unit.strip_suffix("flops") == Some(long)
        });
        let flops = number
            .trim()
            .parse::<f64>()
            .ok()
            .zip(power)
            .map(|(number, power)| number * libm::pow(1000.0, power as f64));
        flops.filter(|flops| (1e-100..1e100).contains(flops)).map(Self).ok_or_else(|| {
            format!(
                "the speed {} is not a number above 0 with a unit such as Mf or Gf",
                quoted(text)
            )
        })
    }
}

impl TryFrom<toml::Value> for Flops {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        Self::parse(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }
}

pub(crate) fn is_xml(path: &Path) -> bool {
    let opens_a_tag =
        |word: &&str| ["<?xml", "<!", "<platform"].iter().any(|opening| word.starts_with(opening));
    Lines::open(path).is_ok_and(|mut lines| {
        lines.extension() == "xml"
            || lines.first_words(&[]).is_ok_and(|words| words.first().is_some_and(opens_a_tag))
    })
}

struct Reader<'a> {
    path: &'a Path,
    unit: f64,
    names: NameIndex,
    platform: Platform,
    files: HashMap<(String, Option<Time>), Arc<Profile>>,
    /// The `trace` elements by id, and which hosts they are for.
    traces: HashMap<&'a str, Node<'a, 'a>>,
    connections: Vec<(&'a str, &'a str)>,
}

pub(super) fn read(path: &Path, unit: Option<Flops>) -> Result<Platform> {
    let text = Lines::open(path)?.into_text(limits::WHOLE_FILE_BYTES)?;
    if memchr::memchr_iter(b'<', text.as_bytes()).count() > limits::XML_TAGS {
        return Err(Error::in_file(
            path,
            format!("the file is over the limit of {} tags", limits::XML_TAGS),
        ));
    }
    // XML allows nothing before its declaration, but a pasted file often has a blank line there.
    let xml = text.trim_start();
    let skipped = text[..text.len() - xml.len()].matches('\n').count() as u64;
    let refused =
        |row: u32, cause: &str| Error::at_line(path, skipped + u64::from(row), printable(cause));
    let options = ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = Document::parse_with_options(xml, options).map_err(|cause| match cause {
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            refused(xml.lines().count() as u32, "the file ends inside an element")
        }
        _ => refused(cause.pos().row, &format!("the XML is damaged: {cause}")),
    })?;
    let mut reader = Reader {
        path,
        unit: unit.map_or(1e9, |unit| unit.0),
        names: NameIndex::default(),
        platform: Platform { format: Format::Simgrid, ..Platform::default() },
        files: HashMap::new(),
        traces: HashMap::new(),
        connections: Vec::new(),
    };
    for element in document.descendants().filter(Node::is_element) {
        let row = || document.text_pos_at(element.range().start).row;
        reader.element(element).map_err(|cause| refused(row(), &cause))?;
    }
    reader.finish().map_err(|cause| Error::in_file(path, cause))
}

fn required<'a>(element: Node<'a, 'a>, name: &str) -> Result<&'a str, String> {
    element.attribute(name).ok_or_else(|| format!("the element has no `{name}`"))
}

/// Ranges such as `1-29,58-60`.
fn radicals(text: &str) -> Result<Vec<RangeInclusive<u64>>, String> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
            .filter(|range| !range.is_empty())
    };
    text.split(',').map(range).collect::<Option<_>>().ok_or_else(|| {
        format!("the radical {} is not a list of ranges such as 1-29,58", quoted(text))
    })
}

impl<'a> Reader<'a> {
    fn element(&mut self, element: Node<'a, 'a>) -> Result<(), String> {
        match element.tag_name().name() {
            "host" | "peer" => {
                self.add_hosts(element, 1, [required(element, "id")?.to_owned()].into_iter())?
            }
            "cluster" | "cabinet" => {
                let [prefix, suffix] =
                    ["prefix", "suffix"].map(|name| element.attribute(name).unwrap_or_default());
                if prefix.len() + suffix.len() > limits::NAME_BYTES {
                    return Err(format!(
                        "the hosts' names are over the limit of {} bytes",
                        limits::NAME_BYTES
                    ));
                }
                let ranges = radicals(required(element, "radical")?)?;
                let count = ranges.iter().fold(0, |count: u64, range| {
                    count.saturating_add(range.end() - range.start()).saturating_add(1)
                });
                self.add_hosts(
                    element,
                    count,
                    ranges
                        .into_iter()
                        .flatten()
                        .map(|radical| format!("{prefix}{radical}{suffix}")),
                )?;
            }
            "trace" => drop(self.traces.insert(required(element, "id")?, element)),
            "trace_connect"
                if element.attribute("kind").is_none_or(|kind| kind == "HOST_AVAIL") =>
            {
                self.connections.push((required(element, "trace")?, required(element, "element")?))
            }
            "trace_connect" => {
                self.platform.repairs.add("profiles of speed or of links ignored", 1)
            }
            "include" => return Err("`include` is not supported; paste the file in".to_owned()),
            "link" | "backbone" => self.platform.repairs.add("links ignored", 1),
            "router" => self.platform.repairs.add("routers ignored", 1),
            "route" | "zoneRoute" | "ASroute" | "bypassRoute" | "bypassZoneRoute"
            | "bypassASroute" => self.platform.repairs.add("routes ignored", 1),
            "disk" | "storage" => self.platform.repairs.add("disks ignored", 1),
            _ => {}
        }
        Ok(())
    }

    fn add_hosts(
        &mut self,
        element: Node<'a, 'a>,
        count: u64,
        names: impl Iterator<Item = String>,
    ) -> Result<(), String> {
        if count > (limits::MACHINES - self.names.len()) as u64 {
            return Err(format!("the file is over the limit of {} machines", limits::MACHINES));
        }
        let get =
            |name: &str| element.attribute(name).map(str::trim).filter(|value| !value.is_empty());
        let speeds = get("power").map_or_else(|| required(element, "speed"), Ok)?;
        let chosen = get("pstate")
            .map_or(Some(0), |state| state.parse().ok())
            .and_then(|state| speeds.split(',').nth(state));
        let speed =
            Flops::parse(chosen.ok_or("`pstate` is not the position of one of the speeds")?)?.0
                / self.unit;
        let profile = match (get("state_file"), get("state")) {
            (Some(file), _) => Some(self.profile_in(file, None)?),
            (None, state) => (state == Some("OFF")).then(|| Arc::new(Profile::always_off())),
        };
        let repairs = &mut self.platform.repairs;
        repairs.add(
            "hosts with several cores given one",
            count * u64::from(get("core").is_some_and(|cores| cores != "1")),
        );
        repairs.add(
            "hosts with several speeds given their first or chosen one",
            count * u64::from(speeds.contains(',')),
        );
        repairs.add(
            "profiles of speed or of links ignored",
            get("speed_file").or(get("availability_file")).is_some().into(),
        );
        for name in names {
            if !self.names.insert(&name).1 {
                return Err(format!("host {} is listed twice", quoted(&name)));
            }
            self.platform.speeds.push(speed);
            self.platform.profiles.push(profile.clone());
        }
        Ok(())
    }

    fn profile_in(&mut self, file: &str, period: Option<Time>) -> Result<Arc<Profile>, String> {
        let key = (file.to_owned(), period);
        if !self.files.contains_key(&key) {
            let profile = Lines::open(&self.path.with_file_name(file))
                .and_then(|lines| Profile::read(lines, period))
                .map_err(|error| error.to_string())?;
            self.platform.companions.push(file.into());
            self.files.insert(key.clone(), Arc::new(profile));
        }
        Ok(self.files[&key].clone())
    }

    fn profile_of_trace(&mut self, id: &str) -> Result<Arc<Profile>, String> {
        let trace = self.traces.get(id).copied().ok_or_else(|| {
            format!("trace_connect names the trace {}, which is not defined", quoted(id))
        })?;
        let seconds = trace
            .attribute("periodicity")
            .map_or(Ok(0.0), |text| text.trim().parse::<f64>())
            .map_err(|_| "is not a number");
        let period = seconds
            .and_then(|seconds| Time::checked_secs(seconds.max(0.0)))
            .map_err(|fault| format!("the periodicity of {} {fault}", quoted(id)))?;
        let period = (period > Time::ZERO).then_some(period);
        let body = || {
            trace
                .children()
                .filter(Node::is_text)
                .filter_map(|part| part.text())
                .collect::<String>()
        };
        match trace.attribute("file").filter(|file| !file.is_empty()) {
            Some(file) => self.profile_in(file, period),
            None => Lines::of(Path::new(&format!("trace {}", quoted(id))), Cursor::new(body()))
                .and_then(|lines| Profile::read(lines, period))
                .map(Arc::new)
                .map_err(|error| error.to_string()),
        }
    }

    fn finish(mut self) -> Result<Platform, String> {
        let mut connections = std::mem::take(&mut self.connections);
        connections.sort();
        for same_trace in connections.chunk_by(|a, b| a.0 == b.0) {
            let profile = self.profile_of_trace(same_trace[0].0)?;
            for (_, host) in same_trace {
                let machine = self.names.find(host).ok_or_else(|| {
                    format!("trace_connect names the host {}, which is not defined", quoted(host))
                })?;
                self.platform.profiles[machine] = Some(profile.clone());
            }
        }
        if self.platform.profiles.iter().all(Option::is_none) {
            self.platform.profiles = Vec::new();
        }
        if self.names.len() == 0 {
            Err("the platform has no host".to_owned())
        } else {
            Ok(Platform { names: self.names.into_names(), ..self.platform })
        }
    }
}
