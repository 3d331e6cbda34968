//! Which figures an experiment gets, and which of its runs each one shows.

use crate::base::error::{find_name, folded, quoted};
use crate::base::output::slug;
use crate::experiments::measure::Measure;
use crate::experiments::runs::{Manifest, RunIndex};
use crate::experiments::scenario::FigureKind::{
    self, Availability, Bars, Boxes, Choices, Flow, Gantt, Heatmap, Lines, Profile, Raster, Ratios,
    TradeOff,
};
use crate::experiments::scenario::{Drawing, Fault, FigureSpec, Group, Order, Style, value_text};

/// The tasks and machines up to which a timeline is kept of each policy, and up to which one is drawn unasked.
const SMALL: usize = 5000;
const DRAWABLE: usize = 400_000;
/// A sweep gets its usual figures for this many of its keys, and a heat map up to this many values of each.
const MOST_KEYS: usize = 4;
const MOST_CELLS: usize = 30;

/// The policy, the predictor or a swept key, with the values to show.
#[derive(Clone)]
pub(super) struct Dimension {
    pub(super) key: String,
    pub(super) values: Vec<String>,
}

pub(super) const POLICY: usize = 0;
pub(super) const PREDICTOR: usize = 1;
pub(super) const SWEPT: usize = 2;

pub(crate) struct Request {
    pub(super) name: String,
    pub(super) spec: FigureSpec,
    pub(super) style: Style,
    pub(super) is_usual: bool,
    /// One that the figure does not spread out has a single value.
    pub(super) dimensions: Vec<Dimension>,
    /// The positions of those along its axes.
    pub(super) axes: Vec<usize>,
    pub(super) replication: Option<usize>,
    /// For a figure of one run.
    pub(super) run: Option<RunIndex>,
}

pub(super) fn dimensions(manifest: &Manifest) -> Vec<Dimension> {
    fn distinct<'a>(key: &str, values: impl Iterator<Item = &'a String>) -> Dimension {
        let mut seen = std::collections::HashSet::new();
        Dimension {
            key: key.to_owned(),
            values: values.filter(|&value| seen.insert(value)).cloned().collect(),
        }
    }
    let cells = || manifest.points.iter().flat_map(|point| &point.cells);
    let swept =
        manifest.swept_keys.iter().enumerate().map(|(index, key)| {
            distinct(key, manifest.points.iter().map(|point| &point.swept[index]))
        });
    [
        distinct("policy", cells().map(|cell| &cell.policy)),
        distinct("predictor", cells().map(|cell| &cell.predictor)),
    ]
    .into_iter()
    .chain(swept)
    .collect()
}

/// The usual figures, and those that the scenario asks for.
pub(crate) fn requests(manifest: &Manifest, drawing: &Drawing) -> Result<Vec<Request>, Fault> {
    let all = dimensions(manifest);
    let resolve = |spec: &FigureSpec| Request::new(spec, &drawing.figures, manifest, all.clone());
    let mut asked: Vec<Request> = Vec::new();
    for (index, spec) in drawing.figure.iter().enumerate() {
        let mut request =
            resolve(spec).map_err(|fault| fault.within(&format!("figure.{index}")))?;
        if asked.iter().any(|earlier| earlier.name == request.name) {
            if spec.name.is_some() {
                return Err(Fault::at(
                    &format!("figure.{index}.name"),
                    "another figure has this name",
                ));
            }
            request.name += &format!("-{}", index + 1);
        }
        asked.push(request);
    }
    // With swept lists of policies, a usual figure may have nothing to show.
    let usual = usual(manifest, &all)
        .into_iter()
        .filter_map(|spec| resolve(&spec).ok())
        .map(|request| Request { is_usual: true, ..request });
    let usual: Vec<Request> =
        usual.filter(|request| asked.iter().all(|other| other.name != request.name)).collect();
    Ok(asked.into_iter().chain(usual).collect())
}

/// The runs to keep timelines of. A small experiment keeps some more, so that `plot` can draw any policy's.
pub(crate) fn timelines(manifest: &Manifest, requests: &[Request], draws: bool) -> Vec<RunIndex> {
    let first = &manifest.points[0];
    let spare = (0..first.cells.len())
        .filter(|_| first.tasks + first.machines <= SMALL)
        .map(|cell| RunIndex { point: 0, replication: 0, cell });
    requests
        .iter()
        .filter(|request| draws || !request.is_usual)
        .filter_map(|request| request.run)
        .chain(spare)
        .collect()
}

fn usual(manifest: &Manifest, all: &[Dimension]) -> Vec<FigureSpec> {
    let first = &manifest.points[0];
    let of = |kind| FigureSpec { kind, ..FigureSpec::default() };
    let varied: Vec<&Dimension> = all[SWEPT..]
        .iter()
        .filter(|dimension| dimension.values.len() > 1)
        .take(MOST_KEYS)
        .collect();
    let mut specs = Vec::new();
    for measure in [Measure::Makespan, Measure::Failures] {
        let along = |(number, dimension): (usize, &&Dimension)| {
            let name = (number > 0).then(|| {
                format!("{}-by-{}", measure.stem(), dimension.key.replace(['.', '_'], "-"))
            });
            FigureSpec { name, x: Some(dimension.key.clone()), measure: Some(measure), ..of(Lines) }
        };
        specs.extend(varied.iter().enumerate().map(along));
        specs.extend(varied.is_empty().then(|| FigureSpec { measure: Some(measure), ..of(Bars) }));
    }
    if let [x, y, ..] = varied[..]
        && x.values.len().max(y.values.len()) <= MOST_CELLS
    {
        specs.push(FigureSpec { x: Some(x.key.clone()), y: Some(y.key.clone()), ..of(Heatmap) });
    }
    let (compares, has_trace, is_drawable) =
        (first.cells.len() > 1, first.has_trace, first.tasks + first.machines <= DRAWABLE);
    let kinds = [
        (Ratios, compares),
        (TradeOff, compares && has_trace),
        (Profile, compares && first.replications > 1),
        (Flow, true),
        (Choices, true),
        (Gantt, is_drawable),
        (Availability, is_drawable && has_trace),
        (Raster, is_drawable && has_trace),
    ];
    specs.extend(kinds.into_iter().filter(|kind| kind.1).map(|kind| of(kind.0)));
    specs
}

impl Dimension {
    fn keep(&mut self, wanted: &[String]) -> Result<(), String> {
        let known: Vec<&str> = self.values.iter().map(String::as_str).collect();
        let mut kept = wanted
            .iter()
            .map(|value| find_name(&self.key, value, &known))
            .collect::<Result<Vec<_>, _>>()?;
        let mut seen = std::collections::HashSet::new();
        kept.retain(|&position| seen.insert(position));
        self.values = kept.into_iter().map(|position| known[position].to_owned()).collect();
        if self.values.is_empty() { Err("list at least one value".to_owned()) } else { Ok(()) }
    }
}

fn position(dimensions: &[Dimension], key: &str) -> Result<usize, String> {
    find_name(
        "policy, predictor or swept key",
        key,
        &dimensions.iter().map(|dimension| dimension.key.as_str()).collect::<Vec<_>>(),
    )
}

/// A filter's keys with their values. A dotted key without quotes reads as tables within tables.
fn conditions(filter: &toml::Table, outer: &str) -> Vec<(String, Vec<String>)> {
    let condition = |(key, value): (&String, &toml::Value)| match value {
        toml::Value::Table(inner) => conditions(inner, &format!("{outer}{key}.")),
        toml::Value::Array(values) => {
            vec![(format!("{outer}{key}"), values.iter().map(value_text).collect())]
        }
        value => vec![(format!("{outer}{key}"), vec![value_text(value)])],
    };
    filter.iter().flat_map(condition).collect()
}

impl Request {
    fn new(
        spec: &FigureSpec,
        common: &Style,
        manifest: &Manifest,
        dimensions: Vec<Dimension>,
    ) -> Result<Self, Fault> {
        check_keys(spec)?;
        let name = spec.name.as_deref().map_or_else(
            || usual_name(spec),
            |name| if is_plain(name) { name.to_owned() } else { slug(name) },
        );
        let mut request = Self {
            name,
            spec: spec.clone(),
            style: spec.style(common),
            is_usual: false,
            dimensions,
            axes: Vec::new(),
            replication: None,
            run: None,
        };
        request.choose_axes()?;
        let filtered = request.filter().map_err(|cause| Fault::at("filter", cause))?;
        if let Some(Order::Listed(first)) = &spec.order {
            let dimension = &mut request.dimensions[usize::from(spec.grouped_by_predictor())];
            dimension
                .keep(&[first.clone(), dimension.values.clone()].concat())
                .map_err(|cause| Fault::at("order", cause))?;
        }
        let baseline = &manifest.points[0].cells[manifest.points[0].baseline];
        let is_single = matches!(spec.kind, Heatmap | Gantt | Availability | Raster);
        for (index, dimension) in
            request.dimensions.iter_mut().enumerate().filter(|(index, _)| {
                !request.axes.contains(index) && (is_single || *index >= SWEPT)
            })
        {
            match [&baseline.policy, &baseline.predictor].get(index) {
                Some(&label) if !filtered.contains(&index) => {
                    dimension.values = vec![label.clone()]
                }
                _ => dimension.values.truncate(1),
            }
        }
        let first = request
            .cells(manifest)
            .next()
            .ok_or_else(|| Fault::at("filter", "no run meets this filter"))?;
        let replications = manifest.points[first.point].replications;
        if first.replication >= replications {
            return Err(Fault::at(
                "filter",
                format!("replications count from 0, and there are {replications}"),
            ));
        }
        request.run = matches!(spec.kind, Gantt | Availability | Raster).then_some(first);
        Ok(request)
    }

    fn choose_axes(&mut self) -> Result<(), Fault> {
        let count = match self.spec.kind {
            Lines => 1,
            Heatmap => 2,
            _ => 0,
        };
        let named = |key: &str, name: &Option<String>| {
            name.as_ref()
                .map(|name| position(&self.dimensions, name).map_err(|cause| Fault::at(key, cause)))
                .transpose()
        };
        let given = [named("x", &self.spec.x)?, named("y", &self.spec.y)?];
        let mut spare = (SWEPT..self.dimensions.len())
            .chain([POLICY, PREDICTOR])
            .filter(|&index| !given.contains(&Some(index)));
        self.axes =
            given[..count].iter().filter_map(|index| index.or_else(|| spare.next())).collect();
        match self.axes[..] {
            [x] if x < SWEPT => Err(Fault::at("x", "lines need a key of [sweep] to run along")),
            [x, y] if x == y => Err(Fault::at("y", "this is the same as `x`")),
            _ => Ok(()),
        }
    }

    /// Returns the dimensions that the filter names.
    fn filter(&mut self) -> Result<Vec<usize>, String> {
        let mut named = Vec::new();
        for (key, values) in conditions(&self.spec.filter, "") {
            if folded(&key) != "replication" {
                let index = position(&self.dimensions, &key)?;
                self.dimensions[index].keep(&values)?;
                named.push(index);
            } else if matches!(self.spec.kind, Gantt | Availability | Raster | Choices) {
                self.replication = Some(
                    values
                        .concat()
                        .parse()
                        .ok()
                        .filter(|_| values.len() == 1)
                        .ok_or("`replication` takes one whole number")?,
                );
            } else {
                return Err("this kind of figure shows all replications".to_owned());
            }
        }
        Ok(named)
    }

    /// A run of each series that the figure shows.
    pub(super) fn cells<'a>(
        &'a self,
        manifest: &'a Manifest,
    ) -> impl Iterator<Item = RunIndex> + 'a {
        let replication = self.replication.unwrap_or(0);
        let points = manifest.points.iter().enumerate().filter(|(_, point)| {
            point
                .swept
                .iter()
                .zip(&self.dimensions[SWEPT..])
                .all(|(value, dimension)| dimension.values.contains(value))
        });
        points.flat_map(move |(point, plan)| {
            let is_shown = |&cell: &usize| {
                self.dimensions[POLICY].values.contains(&plan.cells[cell].policy)
                    && self.dimensions[PREDICTOR].values.contains(&plan.cells[cell].predictor)
            };
            (0..plan.cells.len()).filter(is_shown).map(move |cell| RunIndex {
                point,
                replication,
                cell,
            })
        })
    }

    pub(super) fn measure(&self) -> Measure {
        self.spec.measure.unwrap_or(Measure::Makespan)
    }
}

impl FigureSpec {
    pub(super) fn grouped_by_predictor(&self) -> bool {
        self.group == Some(Group::Predictor)
    }
}

fn is_plain(name: &str) -> bool {
    (1..100).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte))
}

fn kind_name(kind: FigureKind) -> String {
    serde_json::json!(kind).as_str().unwrap_or_default().to_owned()
}

fn usual_name(spec: &FigureSpec) -> String {
    let measure = spec.measure.unwrap_or(Measure::Makespan);
    match spec.kind {
        Bars | Lines => measure.stem().to_owned(),
        kind if measure == Measure::Makespan => kind_name(kind),
        kind => format!("{}-{}", kind_name(kind), measure.stem()),
    }
}

/// Refuses a key that would have no effect on this kind of figure.
fn check_keys(spec: &FigureSpec) -> Result<(), Fault> {
    let keys: [(&str, bool, &[FigureKind]); 7] = [
        (
            "measure",
            spec.measure.is_some(),
            &[Bars, Boxes, Lines, Heatmap, Ratios, TradeOff, Profile],
        ),
        ("x", spec.x.is_some(), &[Lines, Heatmap]),
        ("y", spec.y.is_some(), &[Heatmap]),
        ("group", spec.group.is_some(), &[Bars, Boxes, Ratios]),
        (
            "order",
            spec.order.is_some(),
            &[Bars, Boxes, Lines, Heatmap, Ratios, TradeOff, Profile, Flow],
        ),
        ("log_x", spec.log_x, &[Bars, Boxes, Lines, Ratios, TradeOff, Profile, Flow]),
        ("log_y", spec.log_y, &[Bars, Boxes, Lines, Ratios, TradeOff]),
    ];
    match keys.iter().find(|(_, is_given, kinds)| *is_given && !kinds.contains(&spec.kind)) {
        Some((key, ..)) => Err(Fault::at(
            key,
            format!(
                "a figure of the kind {} has no use for this key",
                quoted(&kind_name(spec.kind))
            ),
        )),
        None if spec.kind == Profile && spec.measure == Some(Measure::Utilisation) => {
            Err(Fault::at("measure", "a profile needs a measure of which less is better"))
        }
        None => Ok(()),
    }
}
