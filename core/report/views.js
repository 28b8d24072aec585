"use strict";
// What the report and the review app both draw. The data set's text reaches the page only as text
// nodes and properties, never as markup.
const byId = (id) => document.getElementById(id);
const whole = (number) => number.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;
const spaced = (kind) => kind.replace("_", " ");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// `box` is x, y, w and h, in fractions of the element that it lies in.
function place(node, box) {
  ["left", "top", "width", "height"].forEach((side, i) => {
    node.style[side] = `${100 * box[i]}%`;
  });
  return node;
}

// A role is subject, suggested, other or nothing.
function outline({ role = "", label, box }) {
  // A suggestion's name is below its box, and any other above. At the picture's edge it goes inside.
  const room = role === "suggested" ? 1 - box[1] - box[3] : box[1];
  const name = label ? element("span", { className: room < 0.08 ? "inside" : "" }, label) : "";
  return place(element("div", { className: `box ${role}`, title: label ?? "" }, name), box);
}

function view(src, outlines = []) {
  return element("div", { className: "view" }, element("img", { loading: "lazy", src, alt: "" }), ...outlines.map(outline));
}

function findingCard(finding, views, ...controls) {
  const where = [finding.image, finding.region && `region ${finding.region}`].filter(Boolean);
  return element(
    "article",
    {},
    element("h3", {}, spaced(finding.kind), element("span", {}, finding.score?.toFixed(2) ?? "")),
    element("div", { className: "views" }, ...views),
    element("p", {}, finding.reason),
    element("small", {}, where.join(", ")),
    ...controls,
  );
}

// Each row is a list of cells, and the first `texts` of them are not numbers.
function table(heads, rows, texts) {
  const line = (tag, cells) =>
    element("tr", {}, ...cells.map((cell, i) => element(tag, { className: i < texts ? "" : "number" }, cell)));
  return element("table", {}, line("th", heads), ...rows.map((cells) => line("td", cells)));
}

// A number, on a bar whose length is a share of the cell.
function bar(share, text) {
  const made = element("div", { className: "bar" }, text);
  made.style.setProperty("--share", percent(share));
  return made;
}

// From rows of `name`, `split` and `n`. A bar shows the row's share of its split, so that splits of
// any size can be compared. The rows keep their order, or else the commonest comes first.
function splitChart(title, counts, keepsOrder = false) {
  const sums = (key) => new Map([...Map.groupBy(counts, key)].map(([name, rows]) => [name, rows.reduce((sum, { n }) => sum + n, 0)]));
  const ofSplit = sums((row) => row.split);
  const ofName = sums((row) => row.name);
  const cells = sums((row) => JSON.stringify([row.name, row.split]));
  const splits = [...ofSplit.keys()].sort();
  const names = [...ofName.keys()].sort((a, b) => (keepsOrder ? 0 : ofName.get(b) - ofName.get(a)));
  const count = (name, split) => cells.get(JSON.stringify([name, split])) ?? 0;
  const longest = counts.reduce((most, { name, split }) => Math.max(most, count(name, split) / ofSplit.get(split)), 0);
  const cell = (name, split) => bar(count(name, split) / ofSplit.get(split) / longest, whole(count(name, split)));
  const rows = names.map((name) => [name, ...splits.map((split) => cell(name, split)), whole(ofName.get(name))]);
  return table([title, ...splits.map((split) => split || "no split"), "Total"], rows, 1);
}
