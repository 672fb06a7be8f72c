// Elements and numbers. Strings reach the page only as text nodes, never as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter((child) => child !== null));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const share = (part, whole) => (whole > 0 ? part / whole : 0);
const swatch = (colour) => html("span", { class: "swatch", style: `background:${colour}` });
const runSwatch = ({ colour, dashes }) => (dashes === "none" ? swatch(colour)
  : svg("svg", { class: "swatch", viewBox: "0 0 13 13" }, svg("path",
    { d: "M0,6.5H13", style: `stroke:${colour};stroke-width:4`, "stroke-dasharray": dashes })));
const count = (value) => value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 2 : 0 });
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

function percent(value) {
  if (value > 0 && value < 0.0005) return "<0.1%";
  if (value >= 0.9995 && value < 1) return ">99.9%";
  return `${(value * 100).toFixed(value > 0 && value < 1 ? 1 : 0)}%`;
}

const shortPercent = (value) => percent(value).replace(".0%", "%");

const MINUTE = 60, HOUR = 3600, DAY = 86400;

// As text_add_time() writes it, so that charts and sentences agree: "45s", "2h25m", "137d4h".
function duration(seconds) {
  if (seconds < 59.5) return `${seconds < 10 ? +seconds.toPrecision(2) : Math.round(seconds)}s`;
  const [small, perLarge, , [largeName, smallName]] =
    [[1, 60, 60, "ms"], [MINUTE, 60, 48, "hm"], [HOUR, 24, Infinity, "dh"]]
      .find(([unit, per, below]) => Math.round(seconds / unit) / per < below);
  const smalls = Math.round(seconds / small);
  const rest = smalls % perLarge;
  return `${Math.floor(smalls / perLarge)}${largeName}${rest ? rest + smallName : ""}`;
}

function section(id, title, about, control, ...content) {
  return html("section", { id }, html("header", {}, html("h2", {}, title), control),
    about ? html("p", { class: "about" }, about) : null, ...content);
}

function table([header, ...rows]) {
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  return html("div", { class: "scroll" },
    html("table", {}, row("th", header), ...rows.map((cells) => row("td", cells))));
}

function legend(entries) {
  return html("div", { class: "legend" },
    ...entries.map(([colour, label]) => html("span", {}, swatch(colour), label)));
}

// Shows the lines that describe(x, y) gives for the point under the pointer; none hides them.
function explainOnHover(node, describe) {
  const tip = document.getElementById("tip");
  node.onpointermove = node.onpointerdown = (event) => {
    const box = node.getBoundingClientRect();
    const lines = describe(event.clientX - box.left, event.clientY - box.top);
    tip.replaceChildren(...lines.map((parts) => html("div", {}, ...parts)));
    tip.hidden = lines.length === 0;
    const beside = (at, size, room) => Math.max(0, at + 24 + size < room ? at + 12 : at - 12 - size);
    tip.style.left = `${beside(event.clientX, tip.offsetWidth, innerWidth)}px`;
    tip.style.top = `${beside(event.clientY, tip.offsetHeight, innerHeight)}px`;
  };
  node.onpointerleave = (event) => { tip.hidden ||= event.pointerType !== "touch"; };
}
