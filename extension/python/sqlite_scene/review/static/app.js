// Shows the page that the address names, and hands it the keys.
import * as balance from "./balance.js";
import * as browse from "./browse.js";
import * as detector from "./detector.js";
import * as grid from "./grid.js";
import { refreshListsSoon, refreshNames } from "./lists.js";
import * as one from "./one.js";
import { inTurn, say } from "./server.js";

const PAGES = { one, grid, browse, balance, detector };
let current = "one";

async function route() {
  const [name, query] = location.hash.slice(1).split("?");
  current = Object.hasOwn(PAGES, name) ? name : "one";
  for (const page of Object.keys(PAGES)) byId(page).hidden = page !== current;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
  byId("finding-filters").hidden = current !== "one" && current !== "grid";
  say("Loading");
  await PAGES[current].open(new URLSearchParams([...new URLSearchParams(query)].filter(([, value]) => value)));
  if (byId("status").className !== "failed") say("");
}

for (const page of Object.values(PAGES)) {
  for (const [id, [, work]] of Object.entries(page.commands ?? {})) byId(id).onclick = () => inTurn(work);
}

// The letters of a label may be typed before its dialog is there, and must not act as keys.
let awaitsLabel = false;

addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
  // A key that is held down must not decide about findings that nobody has seen.
  if (awaitsLabel || byId("chooser").open || event.repeat || !(isPlain || isUndo)) return;
  const key = isUndo ? "u" : event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const command = Object.values(PAGES[current].commands ?? {}).find(([keys]) => keys.includes(key));
  if (!command) return;
  event.preventDefault();
  const done = inTurn(command[1]);
  if (command !== one.commands.relabel) return;
  awaitsLabel = true;
  done.then(() => (awaitsLabel = false));
});

for (const select of [byId("list"), byId("label")]) {
  select.onchange = () => {
    select.blur();
    history.replaceState(null, "", `#${current}`);
    inTurn(route);
  };
}
addEventListener("hashchange", () => inTurn(route));
inTurn(refreshNames);
inTurn(route).then(() => refreshListsSoon(0));
