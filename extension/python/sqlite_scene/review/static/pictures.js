// Boxes, and the small pictures of them.
import { pictureAt } from "./server.js";

export const boxOf = (row, prefix = "") =>
  row[`${prefix}x`] == null ? null : Object.fromEntries([..."xywh"].map((side) => [side, row[prefix + side]]));

// An image that states no size has none of its own boxes either.
export const frameOf = ({ width, height }) => ({ x: 0, y: 0, w: width ?? 1000, h: height ?? 1000 });

export const within = (box, frame) => [(box.x - frame.x) / frame.w, (box.y - frame.y) / frame.h, box.w / frame.w, box.h / frame.h];

export function around(boxes) {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  return { x, y, w: Math.max(...boxes.map((box) => box.x + box.w)) - x, h: Math.max(...boxes.map((box) => box.y + box.h)) - y };
}

export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

// What a finding draws: the box that it doubts, and the one that it suggests.
export const marksOf = (finding) =>
  [
    { role: "subject", label: finding.label, box: boxOf(finding, "region_") },
    { role: "suggested", label: finding.suggestion, box: boxOf(finding) },
  ].filter(({ box }) => box);

// Of the whole picture, or of a square around the marks.
export function thumbnail(id, image, marks, { crops = true, size = 320, room = 1.5 } = {}) {
  const frame = frameOf(image);
  let part = null;
  if (crops && marks.length) {
    const box = around(marks.map((mark) => mark.box));
    const side = Math.max(room * Math.max(box.w, box.h), frame.w / 16);
    const [w, h] = [Math.ceil(Math.min(side, frame.w)), Math.ceil(Math.min(side, frame.h))];
    const start = (at, length, shown, most) => Math.round(clamp(at + (length - shown) / 2, 0, most - shown));
    part = { x: start(box.x, box.w, w, frame.w), y: start(box.y, box.h, h, frame.h), w, h };
  }
  return view(pictureAt(id, size, part), marks.map((mark) => ({ ...mark, box: within(mark.box, part ?? frame) })));
}

export const otherPicture = (finding) =>
  finding.other_image ? [thumbnail(finding.other_image_id, { width: finding.other_width, height: finding.other_height }, [])] : [];
