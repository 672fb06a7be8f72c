// Axes, line charts and the occupancy map. An axis is {at: value -> 0..1, ticks(pixels), format}.

const MARGIN = { top: 8, right: 14, bottom: 22, left: 52 };

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

const multiples = (step, end) =>
  Array.from({ length: Math.floor(end / step + 1e-9) + 1 }, (_, index) => index * step);

function amountAxis(most, format) {
  const step = roundStep((most || 1) / 5);
  const end = Math.ceil((most || 1) / step - 1e-9) * step;
  return { at: (value) => value / end, ticks: () => multiples(step, end), format };
}

function timeAxis(end) {
  const steps = [15, 30, ...[1, 2, 5, 15, 30].map((n) => n * MINUTE),
    ...[1, 2, 3, 6, 12].map((n) => n * HOUR), DAY];
  const stepFor = (least) => {
    if (least <= 10) return roundStep(Math.max(least, 0.001));
    return steps.find((step) => step >= least) ?? DAY * roundStep(least / DAY);
  };
  return {
    at: (time) => time / end,
    ticks: (pixels) => multiples(stepFor(end / Math.max(2, pixels / 55)), end),
    format: (time) => (time % DAY ? duration(time) : `${time / DAY}${time ? "d" : ""}`),
  };
}

// Logarithmic.
function waitAxis(start, end) {
  const ticks = [1, 10, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY, 100 * DAY, 1000 * DAY];
  return {
    at: (time) => Math.log(time / start) / Math.log(end / start),
    ticks: () => ticks.filter((tick) => tick >= start && tick <= end),
    format: (time) => (time === DAY ? "1d" : duration(time)),
  };
}

// An SVG with its horizontal axis, and the functions from shares of the plot to pixels.
function frame({ width, height, left, label, xAxis }) {
  const inner = { width: width - left - MARGIN.right, height: height - MARGIN.top - MARGIN.bottom };
  const x = (value) => left + xAxis.at(value) * inner.width;
  const y = (part) => MARGIN.top + (1 - part) * inner.height;
  const root = svg("svg", { width, height, role: "img", "aria-label": label });
  let taken = -Infinity;
  for (const tick of xAxis.ticks(inner.width)) {
    if (x(tick) - taken < 26) continue;
    taken = x(tick);
    root.append(svg("line", { class: "rule", x1: taken, x2: taken, y1: y(0), y2: y(0) + 4 }),
      svg("text", { x: taken, y: height - 5, "text-anchor": "middle" }, xAxis.format(tick)));
  }
  const labelRow = (top, text) =>
    root.append(svg("text", { x: left - 6, y: top + 4, "text-anchor": "end" }, text));
  return { root, inner, x, y, labelRow };
}

// Each curve is {run, points: [[x, y]...]}, in order of x.
function lineChart({ width, height, label, xAxis, yAxis, curves, heading }) {
  const { left } = MARGIN;
  const { root, inner, x, y, labelRow } = frame({ width, height, left, label, xAxis });
  for (const tick of yAxis.ticks()) {
    const top = y(yAxis.at(tick));
    root.append(svg("line", { class: "rule", x1: left, x2: left + inner.width, y1: top, y2: top }));
    labelRow(top, yAxis.format(tick));
  }
  const drawn = curves.filter(({ points }) => points.length > 0);
  for (const { run, points } of drawn) {
    const d = `M${points.map(([a, b]) => `${x(a).toFixed(1)},${y(yAxis.at(b)).toFixed(1)}`).join("L")}`;
    if (drawn.length === 1) {
      root.append(svg("path",
        { class: "area", style: `fill:${run.colour}`, d: `${d}V${y(0)}H${x(points[0][0])}Z` }));
    }
    root.append(svg("path",
      { class: "curve", style: `stroke:${run.colour}`, "stroke-dasharray": run.dashes, d }));
  }
  const cursor = svg("line", { class: "cursor", y1: y(0), y2: y(1), visibility: "hidden" });
  root.append(cursor);
  root.addEventListener("pointerleave", () => cursor.setAttribute("visibility", "hidden"));
  explainOnHover(root, (pointer) => {
    const distance = ([at]) => Math.abs(x(at) - pointer);
    const nearest = (points) => points.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const near = drawn.map(({ run, points }) => ({ run, point: nearest(points) }))
      .filter(({ point }) => distance(point) < 12);
    filled(cursor, { x1: pointer, x2: pointer, visibility: "visible" }, []);
    if (near.length === 0) return [];
    return [[heading(nearest(near.map(({ point }) => point))[0])], ...near.map(({ run, point }) =>
      [runSwatch(run), html("b", {}, yAxis.format(point[1])), ` ${run.label}`])];
  });
  return root;
}

const CELL_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

function readCell(digit) {
  const value = CELL_DIGITS.indexOf(digit);
  return { sizeClass: Math.floor(value / 11) + 1, held: (value % 11) / 10 };
}

// A pixel for each cell. The browser stretches them.
function paintCells(rows) {
  const canvas = html("canvas", { width: rows[0].cells.length, height: rows.length });
  const context = canvas.getContext("2d");
  const image = context.createImageData(canvas.width, canvas.height);
  const style = getComputedStyle(document.documentElement);
  const pixels = Object.fromEntries([...CELL_DIGITS].map((digit) => {
    const { sizeClass, held } = readCell(digit);
    const colour = parseInt(style.getPropertyValue(`--size${sizeClass}`).trim().slice(1), 16);
    return [digit, [colour >> 16, (colour >> 8) & 255, colour & 255, held * 255]];
  }));
  rows.forEach(({ cells }, row) => [...cells].forEach((digit, column) =>
    image.data.set(pixels[digit], 4 * (row * canvas.width + column))));
  context.putImageData(image, 0, 0);
  return canvas;
}

function rowName({ first, last, gpu }, byGpu) {
  if (byGpu) return `${first}, GPU ${gpu}`;
  return first === last ? first : `${first} to ${last}`;
}

function occupancyMap(history, width, end) {
  const { rows, step, by_gpu: byGpu } = history.occupancy;
  const rowHeight = Math.min(16, Math.max(1, Math.floor((width < 500 ? 400 : 640) / rows.length)));
  // Nodes differ at either end of their names: rack2-gpu-node01.
  const half = width < 500 ? 6 : 12;
  const shorten = (name) =>
    (name.length > 2 * half + 1 ? `${name.slice(0, half)}…${name.slice(-half)}` : name);
  const left = Math.max(MARGIN.left, ...rows.map(({ first }) => 10 + 7 * shorten(first).length));
  const height = rows.length * rowHeight + MARGIN.top + MARGIN.bottom;
  const { root, inner, x, labelRow } =
    frame({ width, height, left, label: "GPU occupancy", xAxis: timeAxis(end) });
  let taken = -Infinity;
  rows.forEach(({ first, gpu }, index) => {
    const top = MARGIN.top + index * rowHeight;
    if (gpu > 0) return;
    if (byGpu && rows.some((row) => row.gpu > 0))
      root.append(svg("line", { class: "rule", x1: left, x2: left + inner.width, y1: top, y2: top }));
    if (top - taken < (byGpu ? 14 : 32)) return;
    taken = top;
    labelRow(top + 7, shorten(first));
  });
  const canvas = paintCells(rows);
  canvas.style.cssText = `left:${left}px;top:${MARGIN.top}px;height:${inner.height}px;` +
    `width:${x(history.span) - left}px`;
  explainOnHover(root, (pointerX, pointerY) => {
    const row = rows[Math.floor((pointerY - MARGIN.top) / rowHeight)];
    const column = Math.floor(((pointerX - left) / (x(history.span) - left)) * canvas.width);
    if (!row?.cells[column]) return [];
    const { sizeClass, held } = readCell(row.cells[column]);
    const use = held ? `about ${percent(held)} held, most by jobs of ${history.size_classes[sizeClass]}`
      : "under 5% held";
    return [[html("b", {}, rowName(row, byGpu))], [`at ${duration(column * step)}: ${use}`]];
  });
  return [canvas, root];
}
