// Where the user's own detector fails.
import { boxOf, thumbnail } from "./pictures.js";
import { ask } from "./server.js";

const MISTAKES = { added: "False boxes", removed: "Missed boxes", relabelled: "Boxes with the wrong label", moved: "Badly placed boxes" };

function tile(mistake) {
  const mark = { box: boxOf(mistake), label: mistake.label, role: mistake.change === "removed" ? "other" : "subject" };
  const facts = [mistake.score?.toFixed(2), mistake.change === "relabelled" && `labelled ${mistake.other_label}`, mistake.image];
  const open = () => location.assign(`#one?image=${mistake.image_id}`);
  return element("article", { onclick: open }, thumbnail(mistake.image_id, mistake, [mark]), element("small", {}, facts.filter(Boolean).join(", ")));
}

export async function open(parameters) {
  const { sources, source, weaknesses, mistakes } = await ask("detector", Object.fromEntries(parameters));
  if (sources.length === 0) {
    byId("detector").replaceChildren(element("p", {}, "Give the audit your detector's boxes with --predictions, and this page shows where it fails."));
    return;
  }
  const link = (text, chosen) => element("a", { href: `#detector?${new URLSearchParams({ source, ...chosen })}` }, text);
  const ranking = (aspect) => {
    const rows = weaknesses
      .filter((row) => row.aspect === aspect)
      .map(({ name, ap, boxes }) => [aspect === "size" ? name : link(name, { [aspect]: name }), bar(ap, ap.toFixed(2)), whole(boxes)]);
    return element("div", { className: "scrolls" }, table([`By ${aspect}`, "AP", "Boxes"], rows, 1));
  };
  const gallery = ([change, head]) => {
    const rows = mistakes.filter((row) => row.change === change);
    return rows.length ? [element("h2", {}, `${head} (${whole(rows[0].total)})`), element("div", { className: "tiles" }, ...rows.map(tile))] : [];
  };
  const only = parameters.get("label") ?? parameters.get("scene");
  byId("detector").replaceChildren(
    element("p", {}, "COCO's average precision, the worst first, for: ", ...sources.map((name) => link(name, { source: name }))),
    element("div", {}, ...["label", "scene", "size"].map(ranking)),
    only ? element("p", {}, `Only ${only} is shown below. `, link("Show all")) : "",
    ...Object.entries(MISTAKES).flatMap(gallery),
  );
}
