// The page's sections, in order. html.h describes the document, and history_parts.h a history.

// A name with one of these in it would reorder the words around it.
const REORDERING = /[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;
const readJson = (id) => JSON.parse(document.getElementById(id).textContent,
  (_, value) => typeof value === "string" ? value.replace(REORDERING, "?") : value);
const study = readJson("document");
const COLOURS = 12;
const runs = study.runs.map((run, index) => ({ ...run, colour: `var(--run${index % COLOURS})`,
  dashes: ["none", "5 3", "1.5 2.5"][Math.floor(index / COLOURS) % 3], isShown: true }));
const isComparison = runs.length > 1;
const hasGpus = runs.some(({ report }) => report.cluster.gpus > 0);
const device = hasGpus ? "gpu" : "cpu";
const span = Math.max(...runs.map(({ history }) => history.span));
const caveat = runs.every(({ report }) => report.jobs.started === runs[0].report.jobs.started) ? ""
  : " The runs did not start the same jobs, so a shorter wait may come of rejecting some.";
const shownRuns = () => runs.filter((run) => run.isShown);

// Whatever depends on the width, the colours or a choice is drawn again when one of them changes.
const painters = [];
const repaint = () => painters.forEach((paint) => paint());

function live(draw) {
  const box = html("div", { class: "plot" });
  painters.push(() => box.replaceChildren(...[draw(box.clientWidth)].flat()));
  return box;
}

function chooser(label, options) {
  const select = html("select", { "aria-label": label },
    ...options.map((option) => html("option", {}, option)));
  select.onchange = repaint;
  return select;
}

function runChooser() {
  const select = chooser("Run", runs.map(({ label }) => label));
  select.hidden = !isComparison;
  return select;
}

const HEADLINES = [
  ["Jobs started", (report) => count(report.jobs.started)],
  ["Rejected", (report) => count(report.jobs.rejected)],
  ...(runs.every(({ report }) => report.fill) ? [
    ["GPUs allocated", (report) => percent(report.fill.allocated)],
  ] : [
    ["Mean wait", (report) => duration(report.wait.mean)],
    ["95th percentile wait", (report) => duration(report.wait.p95)],
    [`${device.toUpperCase()} utilisation`, (report) => percent(report.utilization[device])],
  ]),
  ...(hasGpus ? [["Misaligned jobs", (report) => count(report.placement.misaligned)]] : []),
];

function figures() {
  if (!study.table && !isComparison) {
    return html("section", { id: "figures", class: "tiles" }, ...HEADLINES.map(([label, value]) =>
      html("div", {}, html("small", {}, label), html("b", {}, value(runs[0].report)))));
  }
  return html("section", { id: "figures" }, table(study.table ?? [
    ["", ...runs.map(({ label }) => label)],
    ...HEADLINES.map(([label, value]) => [label, ...runs.map(({ report }) => value(report))]),
  ]));
}

function runSwitches() {
  return html("nav", { "aria-label": "Runs to show" }, ...runs.map((run) => {
    const button = html("button", { "aria-pressed": true, title: "Show or hide this run" },
      runSwatch(run), run.label);
    button.onclick = () => {
      run.isShown = !run.isShown;
      button.setAttribute("aria-pressed", run.isShown);
      repaint();
    };
    return button;
  }));
}

// value(run, mean) gives a point, where mean(series) averages the columns that the point covers.
function seriesPoints(run, least, value) {
  const { levels, span: end } = run.history;
  const merged = 2 ** Math.max(0, Math.ceil(Math.log2(least / levels.step)));
  const length = (column) => Math.min(levels.step, end - column * levels.step);
  const points = [];
  for (let first = 0; first < levels.queue.length; first += merged) {
    const covered = Math.min(merged * levels.step, end - first * levels.step);
    const mean = (series) =>
      sum(series.slice(first, first + merged).map((level, i) => level * length(first + i))) / covered;
    points.push([first * levels.step + covered / 2, value(run, mean)]);
  }
  return points;
}

function overTime({ id, title, about, control = null, format, most, value }) {
  return section(id, title, about, control, live((width) => {
    // Many curves are legible only if they are smoother.
    const pixelsAPoint = Math.min(6, 1 + shownRuns().length / 2);
    const curves = shownRuns().map((run) =>
      ({ run, points: seriesPoints(run, (span * pixelsAPoint) / width, value) }));
    const highest = Math.max(0, ...curves.flatMap(({ points }) => points.map(([, level]) => level)));
    return lineChart({
      width, height: isComparison ? 210 : 160, label: title, curves,
      xAxis: timeAxis(span), yAxis: amountAxis(most ?? highest, format),
      heading: (time) => `around ${duration(time)}`,
    });
  }));
}

function utilisation() {
  return overTime({
    id: "utilisation", title: "Utilisation", format: shortPercent, most: 1,
    about: `The share of ${device.toUpperCase()}s that jobs held, by time since the first arrival.`,
    value: ({ history, report }, mean) =>
      share(mean(history.levels[`${device}s`]), report.cluster[`${device}s`]),
  });
}

function queueLength() {
  return overTime({
    id: "queue", title: "Queue length", format: count,
    about: "Eligible jobs that were waiting. Each point is a mean, so brief peaks were higher.",
    value: ({ history }, mean) => mean(history.levels.queue),
  });
}

function fragmentation() {
  const sizes = Object.keys(runs[0].history.levels.unusable).reverse()
    .filter((size) => runs.every(({ history }) => size in history.levels.unusable));
  if (sizes.length === 0) return null;
  const control = chooser("Job size", sizes.map((size) => `for jobs of ${size} GPUs`));
  return overTime({
    id: "fragmentation", title: "Fragmentation", control, format: shortPercent, most: 1,
    about: "The share of idle GPUs that could not have served so many GPUs on one node." +
      (isComparison ? " Each run is measured against its own chunks." : ""),
    value: ({ history: { levels } }, mean) =>
      share(mean(levels.unusable[sizes[control.selectedIndex]]), mean(levels.idle)),
  });
}

function waitsBySize() {
  const { size_classes: names, waits: { marks } } = runs[0].history;
  const groups = runs.flatMap(({ history }) => history.waits.by_class);
  const last = Math.max(...groups.map(({ longer }) => longer.length - 1));
  if (last < 2) return null;
  const highest = Math.max(...groups.map(({ jobs, longer }) => share(longer[1] ?? 0, jobs)));
  const yAxis = amountAxis(highest, shortPercent);
  // Nothing is lost by leaving out the short waits over which all curves are flat.
  const falls = ({ jobs, longer }, mark) => longer[1] - (longer[mark] ?? 0) > (jobs * highest) / 30;
  const bend = marks.findIndex((_, mark) => groups.some((group) => falls(group, mark)));
  const first = Math.max(1, Math.min(bend - 4, last - 20));
  const xAxis = waitAxis(marks[first], marks[last]);
  const panels = names.map((name, index) => {
    const groupOf = (run) => run.history.waits.by_class[index];
    const jobs = runs.map((run) => groupOf(run).jobs);
    const [fewest, most] = [Math.min(...jobs), Math.max(...jobs)];
    if (most === 0) return null;
    const curveOf = (run) => ({
      run,
      points: marks.slice(first, last + 1).map((mark, i) =>
        [mark, (groupOf(run).longer[first + i] ?? 0) / groupOf(run).jobs]),
    });
    const amount = `${fewest < most ? `${count(fewest)} to ` : ""}${counted(most, "job")}`;
    return html("div", {}, html("h3", {}, `${name} `, html("small", {}, amount)), live((width) =>
      lineChart({
        width, height: 150, label: `Waits of jobs with ${name}`, xAxis, yAxis,
        curves: shownRuns().filter((run) => groupOf(run).jobs > 0).map(curveOf),
        heading: (time) => `waited over ${duration(time)}`,
      })));
  });
  return section("waits", "Waits by job size",
    "The share of started jobs that waited longer than each time. Lower is better." + caveat, null,
    html("div", { class: "panels" }, ...panels));
}

const CAUSE_MEANINGS = {
  capacity: "too little was free",
  fragmentation: "enough was free, in the wrong places",
  unavailable: "nodes were out of service or reserved",
  dependency: "the job was not yet eligible",
};

function waitsByCause() {
  const longest = Math.max(...runs.map(({ report }) => report.wait.mean));
  if (longest === 0) return null;
  const causes = Object.keys(CAUSE_MEANINGS)
    .filter((cause) => runs.some(({ report }) => report.wait.causes[cause] > 0));
  const bar = ({ report }, width) => html("div", { class: "bar" }, ...causes.map((cause) => {
    const mean = share(report.wait.causes[cause], report.jobs.started);
    const part = percent(+share(mean, report.wait.mean).toFixed(9));
    return html("div", {
      title: `${cause}: ${duration(mean)}, ${part}`,
      style: `width:${(100 * mean) / longest}%;background:var(--${cause})`,
    }, (width * mean) / longest > 90 ? part : "");
  }));
  return section("causes", "Waits by cause",
    "The mean wait of started jobs, by what blocked the first job in the queue." + caveat, null,
    live((width) => html("div", { class: "bars" }, ...shownRuns().flatMap((run) =>
      [html("span", {}, run.label), bar(run, width), html("b", {}, duration(run.report.wait.mean))]))),
    legend(causes.map((cause) => [`var(--${cause})`, `${cause}: ${CAUSE_MEANINGS[cause]}`])));
}

function occupancy() {
  const control = runChooser();
  const { size_classes: names, occupancy: { by_gpu: byGpu, rows } } = runs[0].history;
  const unit = rows.some(({ first, last }) => first !== last) ? "a run of nodes" : "a node";
  return section("occupancy", "GPU occupancy",
    `Each row is ${byGpu ? "a GPU" : unit}. The hue is the job size that held it most, ` +
    "and it fades as less is held. Blank is idle or out of service.", control,
    live((width) => {
      const { history } = runs[control.selectedIndex];
      return history.occupancy.rows[0]?.cells ? occupancyMap(history, width, span)
        : html("p", {}, "No GPU was held in this run.");
    }),
    legend(names.map((name, index) => [`var(--size${index})`, name]).slice(1)));
}

function longestWaits() {
  if (runs.every(({ history }) => history.waits.longest.length === 0)) return null;
  const control = runChooser();
  return section("longest", "Longest waits", null, control, live(() => table([
    ["Job", "GPUs", "Arrived at", "Waited", "Main cause"],
    ...runs[control.selectedIndex].history.waits.longest.map(({ job, gpus, submit, wait, cause }) =>
      [job, count(gpus), duration(submit), duration(wait), cause]),
  ])));
}

function rejections() {
  const rules = Object.entries(readJson("rules"))
    .filter(([rule]) => runs.some(({ report }) => rule in report.rejections));
  if (rules.length === 0) return null;
  const cell = (work) =>
    (work ? `${counted(work.jobs, "job")}, ${counted(Math.round(work.gpu_hours), "GPU-hour")}` : "none");
  return section("rejections", "Rejected jobs", null, null, table([
    ["Rule", ...runs.map(({ label }) => label)],
    ...rules.map(([rule, meaning]) => [html("span", {}, rule, html("small", {}, `\n${meaning}`)),
      ...runs.map(({ report }) => cell(report.rejections[rule]))]),
  ]));
}

function notes() {
  if (study.notes.length === 0) return null;
  return section("notes", "Notes", null, null,
    html("ul", {}, ...study.notes.map((note) => html("li", {}, note))));
}

document.title = study.title;
filled(document.querySelector("main"), {}, [
  html("h1", {}, study.title),
  html("section", { id: "verdict" }, ...study.verdict.map((sentence) => html("p", {}, sentence))),
  figures(),
  isComparison ? runSwitches() : null,
  ...(span > 0 ? [utilisation(), queueLength(), fragmentation()] : []),
  waitsBySize(), waitsByCause(), hasGpus && span > 0 ? occupancy() : null,
  longestWaits(), rejections(), notes(),
  html("small", {}, "Simulated by chunksim."),
]);
repaint();
new ResizeObserver(() => requestAnimationFrame(repaint)).observe(document.querySelector("h1"));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
addEventListener("scroll", () => { document.getElementById("tip").hidden = true; });
