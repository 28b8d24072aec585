// The classes and the sizes of boxes in each split.
import { ask } from "./server.js";

const SIZES = ["under 2%", "2% to 4%", "4% to 8%", "8% to 16%", "16% to 32%", "32% to 64%", "over 64%"];

export async function open() {
  const classes = await ask("balance");
  const sizes = classes.filter(({ size }) => size !== null);
  const part = (head, text, chart) => element("div", {}, element("h2", {}, head), element("p", {}, text), chart);
  const byClass = splitChart("Label", classes.map((row) => ({ ...row, name: row.label })));
  const bySize = splitChart("Side", sizes.sort((a, b) => a.size - b.size).map((row) => ({ ...row, name: SIZES[row.size] })), true);
  byId("balance").replaceChildren(
    part("Class balance", "A bar is the label's share of its split.", byClass),
    sizes.length ? part("Box sizes", "A box's side, against the picture's.", bySize) : "",
  );
}
