// Many findings at once.
import { findingsAfter, refreshListsSoon } from "./lists.js";
import { marksOf, otherPicture, thumbnail } from "./pictures.js";
import { save, say, takeBack } from "./server.js";

let shown = [];

function tile(finding) {
  const tick = element("input", { type: "checkbox" });
  const views = finding.image_id ? [thumbnail(finding.image_id, finding, marksOf(finding)), ...otherPicture(finding)] : [];
  const larger = element("a", { href: `#one?finding=${finding.id}` }, "Open");
  const card = findingCard(finding, views, element("label", {}, tick, " ", finding.remedy ?? "Select"), larger);
  card.onclick = ({ target }) => {
    if (!target.closest("label, a")) tick.click();
  };
  return { finding, tick, card };
}

async function more() {
  const tiles = (await findingsAfter(shown.at(-1)?.finding)).map(tile);
  shown.push(...tiles);
  byId("finding-cards").append(...tiles.map(({ card }) => card));
  byId("more-findings").hidden = tiles.length === 0;
}

export function open() {
  shown = [];
  byId("finding-cards").replaceChildren();
  return more();
}

function tickAll(checked) {
  for (const { tick } of shown) tick.checked = checked;
}

async function decide(decision) {
  const ticked = shown.filter(({ tick }) => tick.checked).map(({ finding }) => finding);
  if (ticked.length === 0) throw new Error("Select some findings first.");
  const findings = ticked.filter(({ action }) => action || decision !== "accept").map(({ id }) => id);
  const made = await save("decide", { findings, decision });
  say(`Saved ${made} of ${ticked.length}.${made < ticked.length ? " The others need a hand, or have been overtaken." : ""}`);
  refreshListsSoon();
  await open();
}

async function undo() {
  await takeBack();
  say("Undone.");
  refreshListsSoon();
  await open();
}

export const commands = {
  all: [[], () => tickAll(true)],
  none: [[], () => tickAll(false)],
  "accept-chosen": [["a"], () => decide("accept")],
  "dismiss-chosen": [["d"], () => decide("dismiss")],
  "rework-chosen": [["r"], () => decide("rework")],
  "undo-chosen": [["u"], undo],
  "more-findings": [[], more],
};
