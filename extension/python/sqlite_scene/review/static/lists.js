// The lists of findings that can be chosen, and the labels.
import { ask } from "./server.js";

export const known = { labels: [], splits: [], scenes: [] };

export function fill(select, choices) {
  const chosen = select.value;
  select.replaceChildren(...choices.map(([text, value]) => new Option(text, value)));
  if (choices.some(([, value]) => value === chosen)) select.value = chosen;
}

export const fillWithAny = (select, names) => fill(select, [["any", ""], ...names.map((name) => [name, name])]);

export async function refreshNames() {
  const { name, has_run: hasRun, ...names } = await ask("overview");
  Object.assign(known, names);
  byId("name").textContent = name;
  fillWithAny(byId("label"), known.labels);
  const first = hasRun ? "all" : "to_label";
  if (!byId("list").value) fill(byId("list"), [[spaced(first), first]]);
}

async function refreshSizes() {
  const lists = await ask("lists");
  const audited = lists.filter(({ list }) => list !== "rework" && list !== "to_label");
  const sum = (key) => audited.reduce((total, row) => total + row[key], 0);
  const rows = [{ list: "all", findings: sum("findings") }, ...(sum("new") ? [{ list: "new", findings: sum("new") }] : []), ...lists];
  // A list that has been worked through stays chosen.
  if (!rows.some(({ list }) => list === byId("list").value)) rows.push({ list: byId("list").value, findings: 0 });
  fill(byId("list"), rows.map(({ list, findings }) => [`${spaced(list)} (${whole(findings)})`, list]));
}

// Counting takes a while on a long list, so it waits for a pause.
let timer = 0;
export function refreshListsSoon(pause = 700) {
  clearTimeout(timer);
  timer = setTimeout(() => Promise.all([refreshNames(), refreshSizes()]).catch(() => {}), pause);
}

// The next page of the chosen list, after this finding.
export const findingsAfter = (finding) => ask("findings", { list: byId("list").value, label: byId("label").value, from: finding?.id });

// Resolves to a label, which may be a new one, or to null.
export function chooseLabel() {
  const [dialog, typed, matches] = [byId("chooser"), byId("typed"), byId("matches")];
  typed.value = dialog.returnValue = "";
  typed.oninput = () => {
    const text = typed.value.trim();
    const place = (label) => (label === text ? -1 : label.toLowerCase().indexOf(text.toLowerCase()));
    const found = known.labels.filter((label) => label.toLowerCase().includes(text.toLowerCase())).sort((a, b) => place(a) - place(b));
    const fresh = text && !found.includes(text) ? [new Option(`New label: ${text}`, text)] : [];
    matches.replaceChildren(...found.slice(0, 200).map((label) => new Option(label, label)), ...fresh);
    matches.selectedIndex = 0;
  };
  dialog.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (step) matches.selectedIndex = (matches.selectedIndex + step + matches.length) % matches.length;
    else dialog.close(matches.value);
  };
  matches.onclick = () => dialog.close(matches.value);
  typed.oninput();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue || null);
  });
}
