// The large picture, with zoom, and boxes that can be dragged.
import { around, clamp, frameOf, within } from "./pictures.js";
import { pictureAt } from "./server.js";

const stage = byId("stage");
const world = byId("world");
// A larger picture comes at this size, with a sharper piece for what is zoomed in on.
const BASE_SIDE = 1600;
const CORNERS = ["nw", "ne", "sw", "se"];

// `camera` has the scale, and the picture's point at the stage's top left corner.
const state = { image: null, marks: [], selected: null, camera: null, focus: null, piece: null, timer: 0 };
// Told of a box that was dragged, and of one that was drawn.
export const listeners = { moved: null, drawn: null };
export const selected = () => state.selected;

function cameraFor(image, focus) {
  const frame = frameOf(image);
  const [width, height] = [stage.clientWidth, stage.clientHeight];
  const fit = 0.94 * Math.min(width / frame.w, height / frame.h);
  // The subject gets a third of the stage, unless its pixels would then be too coarse.
  const close = focus ? Math.min(width / focus.w / 3, height / focus.h / 3, 6) : 0;
  const scale = close > 1.3 * fit ? close : fit;
  const start = (at, length, shown, most) =>
    shown >= most ? (most - shown) / 2 : clamp(at + (length - shown) / 2, -24 / scale, most - shown + 24 / scale);
  const { x, y, w, h } = focus ?? frame;
  return { scale, x: start(x, w, width / scale, frame.w), y: start(y, h, height / scale, frame.h) };
}

function baseOf(image) {
  const side = Math.max(image.width, image.height);
  return pictureAt(image.id, side ? Math.min(BASE_SIDE, Math.ceil(side)) : BASE_SIDE);
}

function pieceFor(image, { scale, x, y }) {
  const frame = frameOf(image);
  const side = Math.max(frame.w, frame.h);
  if (side <= BASE_SIDE || side * scale <= 1.2 * BASE_SIDE) return null;
  const [left, top] = [Math.floor(clamp(x, 0, frame.w - 1)), Math.floor(clamp(y, 0, frame.h - 1))];
  const w = Math.min(frame.w - left, Math.ceil(stage.clientWidth / scale) + 1);
  const h = Math.min(frame.h - top, Math.ceil(stage.clientHeight / scale) + 1);
  const box = { x: left, y: top, w, h };
  return { box, src: pictureAt(image.id, Math.ceil(Math.max(w, h) * Math.min(1, scale)), box) };
}

// The last few pictures stay decoded.
const fetched = new Map();
function fetchPicture(src) {
  const picture = fetched.get(src) ?? element("img", { src, alt: "" });
  fetched.delete(src);
  fetched.set(src, picture);
  if (fetched.size > 16) fetched.delete(fetched.keys().next().value);
  return picture.decode().then(
    () => picture,
    () => void fetched.delete(src),
  );
}

const focusOf = (boxes) => (boxes.length ? around(boxes) : null);

// Gets ready to show this image. With boxes, also the sharper piece around them.
export async function prefetch(image, boxes) {
  await fetchPicture(baseOf(image));
  const piece = boxes && pieceFor(image, cameraFor(image, focusOf(boxes)));
  if (piece) await fetchPicture(piece.src);
}

async function sharpen() {
  const { image, camera } = state;
  const piece = image && pieceFor(image, camera);
  const picture = piece && (await fetchPicture(piece.src));
  if (!picture || state.camera !== camera) return;
  state.piece?.remove();
  state.piece = place(picture, within(piece.box, frameOf(image)));
  world.firstChild.after(picture);
}

function look(camera, delay = 150) {
  const frame = frameOf(state.image);
  const pixels = (length) => `${length * camera.scale}px`;
  state.camera = camera;
  Object.assign(world.style, { left: pixels(-camera.x), top: pixels(-camera.y), width: pixels(frame.w), height: pixels(frame.h) });
  clearTimeout(state.timer);
  state.timer = setTimeout(sharpen, delay);
}

function select(mark) {
  state.selected = mark;
  for (const other of state.marks) other.node.classList.toggle("selected", other === mark);
}

function addMark(mark) {
  mark.node = outline({ ...mark, box: within(mark.box, frameOf(state.image)) });
  mark.node.append(...CORNERS.map((className) => element("i", { className })));
  world.append(mark.node);
  return mark;
}

function polygonsOf(marks, frame) {
  const polygons = marks.flatMap((mark) => mark.polygon ?? []).map((points) => shape("polygon", { points }));
  return place(shape("svg", { viewBox: `0 0 ${frame.w} ${frame.h}`, preserveAspectRatio: "none" }, ...polygons), [0, 0, 1, 1]);
}

// Each mark has a box, a label and a role. Without `focus`, the camera stays where it is. Returns
// whether the picture came.
export async function show(image, marks, focus) {
  const base = image && (await fetchPicture(baseOf(image)));
  Object.assign(state, { image, selected: null, piece: null });
  stage.classList.remove("drawing", "bare");
  world.replaceChildren();
  if (!image) return true;
  if (base) world.append(place(base, [0, 0, 1, 1]));
  world.append(polygonsOf(marks, frameOf(image)));
  // A small box lies above a large one, so that both can be reached.
  state.marks = marks.toSorted((a, b) => b.box.w * b.box.h - a.box.w * a.box.h).map(addMark);
  if (focus) state.focus = focusOf(focus);
  look(focus ? cameraFor(image, state.focus) : state.camera, 0);
  return Boolean(base);
}

export function toggleZoom() {
  if (!state.image) return;
  const all = cameraFor(state.image, null);
  look(state.camera.scale > all.scale ? all : cameraFor(state.image, state.selected?.box ?? state.focus));
}

export const toggleBoxes = () => stage.classList.toggle("bare");
export const toggleDrawing = () => stage.classList.toggle("drawing");

function pointOf(event) {
  const { left, top } = stage.getBoundingClientRect();
  const { scale, x, y } = state.camera;
  return { x: x + (event.clientX - left) / scale, y: y + (event.clientY - top) / scale };
}

// The box after the pointer has gone this far. What moves goes to whole pixels inside the picture.
function dragged(box, corner, by) {
  const frame = frameOf(state.image);
  if (!corner) {
    const start = (at, length, most) => clamp(Math.round(at), 0, Math.max(0, Math.floor(most - length)));
    return { ...box, x: start(box.x + by.x, box.w, frame.w), y: start(box.y + by.y, box.h, frame.h) };
  }
  const span = (at, length, movesStart, step, most) => {
    const [fixed, moving] = movesStart ? [at + length, at] : [at, at + length];
    const end = clamp(Math.round(moving + step), 0, most);
    return [Math.min(fixed, end), Math.max(1, Math.abs(end - fixed))];
  };
  const [x, w] = span(box.x, box.w, corner.includes("w"), by.x, frame.w);
  const [y, h] = span(box.y, box.h, corner.includes("n"), by.y, frame.h);
  return { x, y, w, h };
}

stage.addEventListener("pointerdown", (down) => {
  if (!state.image || down.button !== 0) return;
  const from = pointOf(down);
  const frame = frameOf(state.image);
  const draws = stage.classList.contains("drawing");
  const start = { x: clamp(Math.round(from.x), 0, frame.w), y: clamp(Math.round(from.y), 0, frame.h), w: 0, h: 0 };
  const mark = draws ? addMark({ role: "suggested", box: start }) : state.marks.find(({ node }) => node.contains(down.target));
  const corner = draws ? "se" : CORNERS.find((name) => down.target.classList.contains(name));
  const [camera, before] = [state.camera, mark?.box];
  // Only a box that is in question or was clicked before moves, so that a crowded picture can be panned.
  const moves = mark && (corner || mark.role || mark === state.selected);
  let hasMoved = false;
  stage.setPointerCapture(down.pointerId);
  stage.onpointermove = (move) => {
    hasMoved ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 3;
    if (!hasMoved) return;
    const by = { x: (move.clientX - down.clientX) / camera.scale, y: (move.clientY - down.clientY) / camera.scale };
    if (moves) place(mark.node, within((mark.box = dragged(before, corner, by)), frame));
    else look({ ...camera, x: camera.x - by.x, y: camera.y - by.y });
  };
  stage.onpointerup = () => {
    stage.onpointermove = stage.onpointerup = null;
    if (!hasMoved && draws) mark.node.remove();
    else if (!hasMoved) select(mark ?? null);
    else if (moves) listeners[draws ? "drawn" : "moved"](mark);
  };
});

stage.addEventListener("wheel", (event) => {
  if (!state.image) return;
  event.preventDefault();
  const at = pointOf(event);
  const { scale: old, x, y } = state.camera;
  const scale = clamp(old * Math.exp(-event.deltaY / 500), cameraFor(state.image, null).scale, 40);
  look({ scale, x: at.x - ((at.x - x) * old) / scale, y: at.y - ((at.y - y) * old) / scale });
});

addEventListener("resize", () => state.image && stage.clientWidth && look(cameraFor(state.image, state.focus)));
