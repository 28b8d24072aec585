// One finding at a time, or one image that was opened while browsing.
import { chooseLabel, findingsAfter, refreshListsSoon } from "./lists.js";
import { boxOf, marksOf, otherPicture, thumbnail } from "./pictures.js";
import { ask, inTurn, save, say, takeBack } from "./server.js";
import * as stage from "./stage.js";

const AHEAD = 3;
// `last` is where the server's list goes on. `finding` is null for an image alone.
const state = { queue: [], index: 0, last: null, isComplete: false, finding: null, image: null };

const imageOf = ({ image_id: id, width, height }) => ({ id, width, height });
const focusOf = (finding) => marksOf(finding).map(({ box }) => box);
const isOpen = () => state.finding && (!state.finding.image_id || state.image?.findings.some(({ id }) => id === state.finding.id));

async function topUp() {
  if (state.isComplete || state.index + AHEAD < state.queue.length) return;
  const more = await findingsAfter(state.last);
  state.queue.push(...more.filter((finding) => !state.queue.some(({ id }) => id === finding.id)));
  state.last = more.at(-1) ?? state.last;
  state.isComplete = more.length === 0;
}

function marks() {
  const { finding, image } = state;
  const roles = { [finding?.other_region_id]: "other", [finding?.region_id]: "subject" };
  const given = image.objects.filter(({ id, score }) => id !== null && score === null);
  const suggested = image.findings.filter(({ id, action }) => id !== finding?.id && action === "add_box");
  return [
    ...given.map((object) => ({ ...object, box: boxOf(object), role: roles[object.id] })),
    ...suggested.map((other) => ({ role: "waiting", box: boxOf(other) })),
    ...(isOpen() ? marksOf(finding).filter(({ role }) => role === "suggested") : []),
  ];
}

async function showExamples(finding) {
  byId("examples").replaceChildren();
  // They cost more than the finding itself, and somebody who goes on at once has no use for them.
  await new Promise((resolve) => setTimeout(resolve, 250));
  if (state.finding !== finding) return;
  const labels = [...new Set([finding?.label, finding?.suggestion])].filter(Boolean);
  const found = await Promise.all(labels.map((label) => ask("examples", { label })));
  if (state.finding !== finding) return;
  const row = (label, examples) => {
    const views = examples.map((example) =>
      thumbnail(example.image_id, example, boxOf(example) ? [{ box: boxOf(example) }] : [], { size: 128, room: 1.15 }),
    );
    return views.length ? [element("h4", {}, `Typical of ${label}`), element("div", { className: "views" }, ...views)] : [];
  };
  byId("examples").replaceChildren(...labels.flatMap((label, i) => row(label, found[i])));
}

function showTags() {
  const tags = state.image?.objects.filter(({ id, score }) => id === null && score === null) ?? [];
  const button = (text, work) => element("button", { type: "button", onclick: () => inTurn(work) }, text);
  const add = async () => {
    const label = await chooseLabel();
    if (label) await change({ action: "add_tag", label });
  };
  byId("tags").replaceChildren(
    ...tags.map(({ label }) => button(`Remove the tag ${label}`, () => change({ action: "delete_tag", old_label: label }))),
    state.image && !state.image.objects.some(({ id }) => id !== null) ? button("Add a tag", add) : "",
  );
}

function showSide() {
  const { finding, image } = state;
  const note = (head, ...lines) => element("article", {}, element("h3", {}, head), ...lines.map((line) => element("p", {}, line)));
  let card = note("Nothing is left in this list", "Write your decisions into the files with sqlite-scene apply.");
  if (image) card = note(image.name, [image.split, image.scene].filter(Boolean).join("; "));
  if (finding) {
    const others = finding.other_image ? element("small", {}, `Shown here: ${finding.other_image}`) : "";
    card = findingCard({ ...finding, kind: finding.is_new ? `${finding.kind} (new)` : finding.kind }, otherPicture(finding), others);
    card.dataset.id = finding.id;
  }
  byId("finding").replaceChildren(card);
  byId("decisions").hidden = !finding;
  byId("accept").disabled = Boolean(isOpen() && !finding.action);
  byId("accept").lastChild.textContent = isOpen() ? (finding.remedy ?? "This has to be mended by hand") : "Mended. Go on";
  showTags();
}

async function draw(focus) {
  const hasPicture = await stage.show(state.image, state.image ? marks() : [], focus);
  showSide();
  if (!hasPicture) say("This picture cannot be shown. If its file has changed, run the audit again.", true);
}

async function showCurrent() {
  for (;;) {
    await topUp();
    state.index = Math.max(0, Math.min(state.index, state.queue.length - 1));
    state.finding = state.queue[state.index] ?? null;
    state.image = state.finding?.image_id ? await ask("image", { id: state.finding.image_id }) : null;
    if (!state.finding || isOpen()) break;
    // An edit or another tab has overtaken it.
    state.queue.splice(state.index, 1);
  }
  await draw(state.finding ? focusOf(state.finding) : []);
  showExamples(state.finding).catch(() => {});
  prefetch(state.finding);
}

async function prefetch(current) {
  const ahead = state.queue.slice(state.index + 1, state.index + 1 + AHEAD).filter(({ image_id: id }) => id);
  await Promise.all(ahead.map((finding) => stage.prefetch(imageOf(finding))));
  for (const finding of ahead) {
    if (state.finding === current) await stage.prefetch(imageOf(finding), focusOf(finding));
  }
}

async function decide(decision, label) {
  const { finding } = state;
  if (!finding) return;
  if (isOpen()) {
    const box = finding.isDragged ? [finding.x, finding.y, finding.w, finding.h] : null;
    try {
      await save("decide", { findings: [finding.id], decision, label, box });
    } catch (error) {
      await showCurrent();
      throw error;
    }
    say({ accept: label ? `Labelled as ${label}.` : `Done: ${finding.remedy}.`, dismiss: "Dismissed.", rework: "Sent for rework." }[decision]);
  }
  state.queue.splice(state.index, 1);
  await showCurrent();
  refreshListsSoon();
}

async function redraw() {
  state.image = await ask("image", { id: state.image.id });
  await draw();
}

async function change({ box, ...request }) {
  try {
    await save("change", { ...request, image: state.image.id, seen: state.image.seen, box: box && [box.x, box.y, box.w, box.h] });
    say("Saved.");
    refreshListsSoon();
  } finally {
    await redraw();
  }
}

// The box that was clicked, or else the one in question.
const chosenRegion = () => stage.selected()?.id ?? (state.finding?.action === "add_box" ? null : state.finding?.region_id);

async function relabel() {
  const region = chosenRegion();
  const { finding, image } = state;
  const isOwn = isOpen() && !stage.selected()?.id && image && (finding.action === "add_box" || finding.kind === "wrong_label");
  const tags = image?.objects.filter(({ id, score }) => id === null && score === null) ?? [];
  if (!isOwn && !region && tags.length !== 1) throw new Error("Click a box first.");
  const label = await chooseLabel();
  if (label && isOwn) await decide("accept", label);
  else if (label) await change({ action: "relabel", region, old_label: region ? null : tags[0].label, label });
}

async function undo() {
  const { findings, image } = await takeBack();
  const back = findings.length ? await ask("findings", { list: "one", from: findings[0] }) : [];
  state.queue = state.queue.filter(({ id }) => id !== back[0]?.id).toSpliced(state.index, 0, ...back);
  if (image && image === state.image?.id) await redraw();
  else if (image) await showImage(image);
  else await showCurrent();
  say("Undone.");
  refreshListsSoon();
}

function step(by) {
  if (state.finding) state.index += by;
  return showCurrent();
}

async function showImage(id) {
  Object.assign(state, { finding: null, image: await ask("image", { id }) });
  byId("examples").replaceChildren();
  await draw([]);
}

stage.listeners.moved = (mark) =>
  inTurn(async () => {
    if (!mark.id) return Object.assign(state.finding, mark.box, { isDragged: true });
    if (mark.outlined && !confirm("Moving this box drops its outline. Move it?")) return redraw();
    return change({ action: "move_box", region: mark.id, box: mark.box });
  });

stage.listeners.drawn = (mark) =>
  inTurn(async () => {
    const label = await chooseLabel();
    await (label ? change({ action: "add_box", label, box: mark.box }) : redraw());
  });

// By the id of its button: the keys, and what it does.
export const commands = {
  accept: [["a"], () => decide("accept")],
  dismiss: [["d"], () => decide("dismiss")],
  rework: [["r"], () => decide("rework")],
  relabel: [["l"], relabel],
  draw: [["n"], stage.toggleDrawing],
  remove: [["Delete", "Backspace"], () => chosenRegion() && change({ action: "delete_box", region: chosenRegion() })],
  undo: [["u"], undo],
  previous: [["ArrowLeft"], () => step(-1)],
  next: [["ArrowRight"], () => step(1)],
  zoom: [["z"], stage.toggleZoom],
  hide: [["h"], stage.toggleBoxes],
  alike: [["s"], () => state.image && location.assign(`#browse?like=${state.image.id}`)],
};

export async function open(parameters) {
  Object.assign(state, { queue: [], index: 0, last: null, isComplete: false });
  if (parameters.has("image")) return showImage(parameters.get("image"));
  if (parameters.has("finding")) state.queue = await ask("findings", { list: "one", from: parameters.get("finding") });
  return showCurrent();
}
