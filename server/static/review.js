// The review pages. The server's HTML says what each button sends, and which key presses it.
import { choose, chosenRow, fill, rowsOf } from "./desk.js";
import { picker } from "./picker.js";
import { complain, request, root } from "./requests.js";

const byId = (id) => document.getElementById(id);
const queue = byId("queue");
const signIn = byId("sign-in");
const TOKEN = `mathkg-token${root}`;
const MOVES = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
const DOWNLOAD_MS = 60_000; // How long the browser may take to save a file.
const KEYS = /^([1-9ajkprux/]|Enter|Arrow.*)$/;
let pending = Promise.resolve();
let failures = 0;

// One thing at a time, so that keys typed ahead act on the page that the last one left. A failure drops them.
function inTurn(work, failure = "Not saved") {
  const earlier = failures;
  pending = pending.then(() => earlier === failures && work()).catch((error) => {
    failures++;
    byId("saved").textContent = "";
    if (error.status === 401) signOut();
    complain(error.status === 401 ? "The server does not accept this token." : `${failure}: ${error.message}.`);
  });
}

function ask(url, options) {
  return request(url, { ...options, headers: { Authorization: `Bearer ${localStorage.getItem(TOKEN)}` } });
}

async function show(search, json) {
  const html = await (await ask(queue.dataset.source + search, { json })).text();
  const [before, row] = [queue.firstElementChild?.dataset.view, chosenRow(queue)];
  const typing = document.activeElement === byId("add-class") ? document.activeElement.value : null;
  const named = json?.code ?? json?.keyword ?? json?.name; // After an undo, the row that has come back.
  fill(queue, html, named ?? row?.dataset.row, Math.max(rowsOf(queue).indexOf(row), 0));
  const { at, view, saved } = queue.firstElementChild.dataset;
  if (view !== before) {
    choose(queue, rowsOf(queue)[0]);
    scrollTo(0, 0);
  }
  history.replaceState(null, "", at ? `?at=${at}` : location.pathname);
  byId("saved").textContent = saved ?? "";
  signIn.hidden = true;
  byId("sign-out").hidden = false;
  complain();
  const adder = byId("add-class");
  const accept = ({ code }) => show("", { action: "accept", place: Number(adder.dataset.place), code });
  if (adder) picker(adder, { type: "class", pick: (entry) => (adder.blur(), inTurn(() => accept(entry))) });
  if (adder && typing !== null) {
    Object.assign(adder, { value: typing }).focus();
    adder.dispatchEvent(new Event("input"));
  }
}

async function press(control, fields) {
  const { send, go, download, ask: question } = control.dataset;
  if (question && !confirm(question)) return;
  if (send) await show(location.search, { ...JSON.parse(send), ...fields });
  else if (go) await show(`?at=${go}`);
  else if (download) await save(await ask(download));
  else control.focus();
}

async function save(reply) {
  const download = reply.headers.get("Content-Disposition").split('"')[1];
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

async function upload(form) {
  const button = form.querySelector("button");
  button.disabled = form.ariaBusy = true;
  byId("saved").textContent = "Reading and ranking…";
  try {
    const reply = await ask(form.dataset.upload, { method: "POST", body: new FormData(form) });
    location.assign((await reply.json()).url);
  } finally {
    button.disabled = form.ariaBusy = false;
  }
}

function act(key) {
  const rows = rowsOf(queue);
  const row = key in MOVES ? rows[rows.indexOf(chosenRow(queue)) + MOVES[key]] : rows[key - 1];
  choose(queue, row);
  row?.scrollIntoView({ block: "nearest" });
  const keyed = [...queue.querySelectorAll(`[data-key="${key}"]`)];
  const control = keyed.find((found) => [null, chosenRow(queue)].includes(found.closest("[data-row]")));
  return control && press(control);
}

function signOut() {
  localStorage.removeItem(TOKEN);
  queue.replaceChildren();
  byId("saved").textContent = "";
  byId("sign-out").hidden = true;
  signIn.hidden = false;
  signIn.reset();
}

// A link carries the token after `#`, which no browser sends to a server.
function start(token = new URLSearchParams(location.hash.slice(1)).get("token")) {
  if (token) localStorage.setItem(TOKEN, token.replace(/[^ -~]/g, ""));
  history.replaceState(null, "", location.pathname + location.search);
  if (localStorage.getItem(TOKEN)) inTurn(() => show(location.search), "Cannot show this");
  else signOut();
}

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "Escape") event.target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || !KEYS.test(key)) return;
  if (event.target.closest("input, textarea, select") || !queue.querySelector("[data-key]")) return;
  if (key === "Enter" && event.target.closest("a, summary, button:not(.choose)")) return;
  event.preventDefault();
  if (key === "/") act(key); // At once, or the letters that follow would count as commands.
  else if (!event.repeat || key in MOVES) inTurn(() => act(key));
});
queue.addEventListener("click", ({ target, detail: clicks }) => {
  choose(queue, target.closest("[data-row]"));
  const button = target.closest("button:is([data-send], [data-go], [data-download])");
  if (clicks > 1 && button?.dataset.send) return; // The second half of a double click would decide the next row.
  if (button) inTurn(() => press(button), button.dataset.send ? "Not saved" : "Cannot fetch this");
});
queue.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.dataset.upload) inTurn(() => upload(form), "Not uploaded");
  else inTurn(() => press(form, Object.fromEntries(new FormData(form))));
});
signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  start(signIn.elements.token.value.trim());
});
byId("sign-out").addEventListener("click", signOut);
addEventListener("hashchange", () => location.hash.startsWith("#token=") && start());
start();
