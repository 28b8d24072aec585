// The report, which views.js helps to draw.
const data = JSON.parse(byId("data").textContent);

function views(places, finding = {}) {
  const roles = { [finding.other_region]: "other", [finding.region]: "subject", [finding.suggested]: "suggested" };
  const outlines = (boxes) =>
    boxes
      .map(({ id, label, box }) => ({ id, box, role: roles[id], label: id === finding.suggested ? finding.suggestion : label }))
      .filter(({ id, role }) => role || !id.startsWith("s"));
  return places
    .map((place) => data.views[place])
    .filter(Boolean)
    .map(({ jpeg, boxes }) => view(`data:image/jpeg;base64,${jpeg}`, outlines(boxes)));
}

// A tick is remembered with its SQL, so it never passes to a finding of another report. A browser
// may refuse to store anything.
const memory = {
  key: (finding) => `sqlite-scene ${finding.dismiss.check} ${finding.accept?.change} ${finding.dismiss.change}`,
  recall(finding) {
    try {
      return localStorage.getItem(this.key(finding));
    } catch {
      return null;
    }
  },
  keep(finding, name) {
    try {
      if (name) localStorage.setItem(this.key(finding), name);
      else localStorage.removeItem(this.key(finding));
    } catch {
      byId("ticked").append(" (this browser will forget them)");
    }
  },
};

const decisions = new Map();

function showScript() {
  const ticked = [...decisions.values()].sort((a, b) => a.turn - b.turn);
  // Every check comes first, so that no change upsets the check of another finding.
  const statements = [...ticked.map((step) => step.check), ...ticked.map((step) => step.change)];
  byId("script").hidden = ticked.length === 0;
  byId("ticked").textContent = `${ticked.length} ticked`;
  byId("sql").value = [data.opening, ...statements, data.closing, ""].join("\n");
}

function tick(finding, name, text) {
  const input = element("input", { type: "checkbox", className: name });
  input.addEventListener("change", () => {
    for (const other of input.closest("article").querySelectorAll("input")) {
      if (other !== input) other.checked = false;
    }
    if (input.checked) decisions.set(finding, finding[name]);
    else decisions.delete(finding);
    showScript();
    memory.keep(finding, input.checked && name);
  });
  input.checked = memory.recall(finding) === name;
  if (input.checked) decisions.set(finding, finding[name]);
  return element("label", {}, input, " ", text);
}

function card(finding) {
  const accept = finding.accept ? tick(finding, "accept", finding.action) : "";
  return findingCard(finding, views(finding.views, finding), accept, tick(finding, "dismiss", finding.dismissal));
}

function showFindings() {
  const cards = data.findings.map(card);
  // Those of one kind in one picture go together, where the likeliest of them would be.
  const groups = new Map();
  data.findings.forEach(({ kind, image }, i) => {
    const key = image ? `${kind} ${image}` : i;
    if (!groups.has(key)) groups.set(key, { kind, image, members: [] });
    groups.get(key).members.push(cards[i]);
  });
  for (const { kind, image, members } of groups.values()) {
    const head = element("h4", {}, `${image}: ${members.length} \u00d7 ${spaced(kind)}`);
    byId("cards").append(members.length > 1 ? element("div", { className: "together" }, head, ...members) : members[0]);
  }
  const named = data.findings.flatMap((finding) => [finding.label, finding.suggestion]);
  const labels = [...new Set(named)].filter(Boolean).sort();
  const kinds = data.kinds.map(({ kind, count }) => new Option(`${spaced(kind)} (${whole(count)})`, kind));
  byId("kind").append(new Option("all", ""), ...kinds);
  byId("label").append(new Option("all", ""), ...labels.map((label) => new Option(label, label)));
  const total = data.kinds.reduce((sum, { count }) => sum + count, 0);
  const filter = () => {
    const [kind, label] = [byId("kind").value, byId("label").value];
    data.findings.forEach((finding, i) => {
      const hasLabel = !label || finding.label === label || finding.suggestion === label;
      cards[i].hidden = !hasLabel || (kind !== "" && finding.kind !== kind);
    });
    const shown = cards.filter((made) => !made.hidden).length;
    const more = total > cards.length ? "; scene_audit lists them all" : "";
    byId("shown").textContent = total ? `${whole(shown)} of ${whole(total)} shown${more}` : "Nothing to list.";
  };
  byId("kind").onchange = byId("label").onchange = filter;
  filter();
  byId("copy").onclick = () => {
    byId("sql").select();
    // The clipboard API is withheld from pages served over plain HTTP.
    document.execCommand("copy");
  };
}

function showScenes() {
  const subTopic = ({ topic, weight, labels, views: places }) =>
    element(
      "article",
      {},
      element("small", {}, `Sub-topic ${topic}, ${percent(weight)}`),
      labels.map((entry) => `${entry.label} ${percent(entry.weight)}`).join(", "),
      element("div", { className: "views" }, ...views(places)),
    );
  for (const { super_topic: number, share, topics } of data.scenes) {
    const head = element("h3", {}, `Super-topic ${number}`, element("small", {}, percent(share)));
    byId("scenes").append(element("div", { className: "scene" }, head, ...topics.map(subTopic)));
  }
}

function showConfusions() {
  const rows = data.confusions.map((row) => [row.given, row.preferred, whole(row.regions), percent(row.regions / row.of)]);
  byId("confusions").append(rows.length ? table(["Given", "Preferred", "Regions", "Share of given"], rows, 2) : "None.");
}

function showCalibration() {
  const x = (share) => 50 + 280 * share;
  const y = (share) => 295 - 280 * share;
  const line = (x1, y1, x2, y2) => shape("line", { x1: x(x1), y1: y(y1), x2: x(x2), y2: y(y2) });
  const grid = [0, 0.25, 0.5, 0.75, 1].flatMap((at) => [
    line(at, 0, at, 1),
    line(0, at, 1, at),
    shape("text", { x: x(at), y: 310 }, percent(at)),
    shape("text", { x: 33, y: y(at) + 4 }, percent(at)),
  ]);
  const most = Math.max(...data.calibration.map((bin) => bin.regions));
  const dot = (bin) =>
    shape(
      "circle",
      { cx: x(bin.probability), cy: y(bin.agreed), r: 2 + 6 * Math.sqrt(bin.regions / most) },
      shape("title", {}, `${whole(bin.regions)} regions: said ${percent(bin.probability)}, was ${percent(bin.agreed)}`),
    );
  const plot = shape(
    "svg",
    { viewBox: "0 0 350 335", role: "img", "aria-label": "Agreement against probability" },
    ...grid,
    line(0, 0, 1, 1),
    shape("polyline", { points: data.calibration.map((bin) => `${x(bin.probability)},${y(bin.agreed)}`).join(" ") }),
    ...data.calibration.map(dot),
    shape("text", { x: x(0.5), y: 328 }, "Probability of the top label"),
    shape("text", { transform: `translate(12 ${y(0.5)}) rotate(-90)` }, "Share that is the given label"),
  );
  byId("calibration").append(data.calibration.length ? plot : "No region was judged.");
}

function showCounts() {
  const counts = data.counts.flatMap(({ label, splits }) => splits.map(([split, n]) => ({ name: label, split, n })));
  byId("counts").append(splitChart("Label", counts));
}

const { images, regions, labels } = data.totals;
byId("totals").textContent = `${whole(images)} images, ${whole(regions)} regions, ${whole(labels)} labels. Model: ${data.model}`;
byId("notice").textContent = data.notice;
byId("notice").hidden = !data.notice;
showFindings();
showScript();
showScenes();
showConfusions();
showCalibration();
showCounts();
