// The pictures, by label, split, scene or likeness.
import { fillWithAny, known } from "./lists.js";
import { boxOf, thumbnail } from "./pictures.js";
import { ask } from "./server.js";

const FILTERS = { label: "labels", split: "splits", scene: "scenes" };
const state = { filters: {}, last: null };

function tile(image) {
  const boxes = image.objects.filter(({ x }) => x !== null);
  const marks = boxes.map((object) => ({ box: boxOf(object), label: object.label, role: object.label === state.filters.label ? "other" : "" }));
  const labels = [...new Set(image.objects.map(({ label }) => label))].join(", ");
  const picture = thumbnail(image.id, image, marks, { crops: false });
  const open = () => location.assign(`#one?image=${image.id}`);
  return element("article", { onclick: open }, picture, element("p", {}, labels), element("small", {}, image.name));
}

async function more() {
  const images = await ask("images", { ...state.filters, from: state.last });
  state.last = images.at(-1)?.id;
  byId("pictures").append(...images.map(tile));
  byId("more-pictures").hidden = images.length === 0 || "like" in state.filters;
}

export function open(parameters) {
  Object.assign(state, { filters: Object.fromEntries(parameters), last: null });
  const chosen = () => Object.keys(FILTERS).map((key) => [key, byId(`browse-${key}`).value]);
  for (const [key, names] of Object.entries(FILTERS)) {
    const select = byId(`browse-${key}`);
    fillWithAny(select, known[names]);
    select.value = parameters.get(key) ?? "";
    select.onchange = () => location.assign(`#browse?${new URLSearchParams(chosen())}`);
  }
  byId("likeness").textContent = parameters.has("like") ? "The most similar pictures come first." : "";
  byId("pictures").replaceChildren();
  return more();
}

export const commands = { "more-pictures": [[], more] };
