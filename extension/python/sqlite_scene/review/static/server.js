// Asking the server, and telling it of decisions.
const given = (parameters) => new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));

async function answerTo(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server does not answer, so this was not saved. Start sqlite-scene review again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.replace(/^scene_\w+: (.)/, (_, first) => first.toUpperCase()));
  return answer;
}

export const ask = (name, parameters = {}) => answerTo(`${name}?${given(parameters)}`);

const tell = (name, request) =>
  answerTo(name, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) });

// Each tab takes back only its own decisions, also after a reload.
const history = JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]");
const keepHistory = () => sessionStorage.setItem(location.pathname, JSON.stringify(history.slice(-500)));

// `name` is decide or change. Returns how many were made.
export async function save(name, request) {
  const { decisions } = await tell(name, request);
  if (decisions.length) history.push({ decisions, findings: request.findings ?? [], image: request.image });
  keepHistory();
  return decisions.length;
}

// Returns the `findings` or the `image` that it was about.
export async function takeBack() {
  const last = history.at(-1);
  if (!last) throw new Error("There is nothing to undo.");
  await tell("undo", last);
  history.pop();
  keepHistory();
  return last;
}

// `part` is a box of the picture. Its longer side comes at `size` pixels.
export const pictureAt = (id, size, part) => `picture/${id}?${given({ size, ...part })}`;

export function say(text, failed = false) {
  Object.assign(byId("status"), { textContent: text, className: failed ? "failed" : "" });
}

// One thing happens after another, so that a quick key never acts on a finding that is gone.
let turn = Promise.resolve();
export const inTurn = (work) => (turn = turn.then(work).catch((error) => say(error.message, true)));
