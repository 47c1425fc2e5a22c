// Comforts for the rules editor, which works without this file.
"use strict";

const form = document.getElementById("editor");
const figures = document.getElementById("figures");
const update = document.getElementById("update");
const PAUSE_MS = 400; // in typing, before figures are asked for
const AGAIN_MS = 1000;

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const say = (textContent) => figures.replaceChildren(make("p", { className: "muted", textContent }));

// The figures follow the typing. One request is out at a time, and an answer for older input is thrown away.
let edits = 0;
let timer;
let isAsking = false;

function askLater(ms) {
  clearTimeout(timer);
  timer = setTimeout(ask, ms);
}

async function ask() {
  if (isAsking) return;
  const asked = edits;
  const body = new URLSearchParams(new FormData(form));
  body.set("do", "figures");
  isAsking = true;
  const text = await fetch("/editor", { method: "POST", body, headers: { accept: "text/html" } })
    .then((reply) => reply.text())
    .catch(() => null);
  isAsking = false;
  if (asked !== edits) return askLater(PAUSE_MS);
  const page = new DOMParser().parseFromString(text ?? "", "text/html");
  const fresh = page.getElementById("figures");
  update.hidden = Boolean(fresh);
  if (fresh) {
    show(page);
    if ("pending" in fresh.dataset) askLater(AGAIN_MS);
  } else if (text === null) {
    say("The service does not answer. Your edit is still here: wait until it is back.");
    askLater(3 * AGAIN_MS);
  } else {
    say("There are no figures, perhaps since your sign-in has ended. Your edit is kept: update the figures to go on.");
  }
}

function show(page) {
  for (const old of form.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(old.id);
    // What has not changed stays, so that a screen reader does not say it again.
    if (old.innerHTML !== fresh?.innerHTML) old.replaceChildren(...(fresh?.childNodes ?? []));
  }
  for (const box of form.querySelectorAll('[name^="rule."][id]')) {
    box.ariaInvalid = page.getElementById(box.id)?.getAttribute("aria-invalid") ?? null;
  }
}

function edited() {
  keep();
  edits += 1;
  for (const figure of form.querySelectorAll('[data-live="figure"]')) figure.replaceChildren();
  say("Working it out…");
  document.getElementById("checked")?.setAttribute("hidden", "");
  askLater(PAUSE_MS);
}

form.addEventListener("input", ({ target }) => (target.closest("#checked, .adder") ? keep() : edited()));
// After Back, the browser puts what was typed into a page whose figures are for other values.
const isChanged = (box) =>
  box.options
    ? box.selectedIndex !== Math.max(0, [...box.options].findIndex((option) => option.defaultSelected))
    : box.checked !== box.defaultChecked || box.value !== box.defaultValue;
addEventListener("pageshow", () =>
  setTimeout(() => [...form.querySelectorAll('[name^="rule."], #yaml, [name=table]')].some(isChanged) && edited()),
);
update.hidden = true;
if ("pending" in figures.dataset) askLater(AGAIN_MS);

// The tab keeps the latest edit, in case the page is lost while the service is away.
function keep() {
  const values = [...new FormData(form)].filter(([name]) => !["csrf", "request_id", "checked"].includes(name));
  sessionStorage.setItem("draft", JSON.stringify({ of: form.dataset.draft, values }));
}

function offerToRestore(values) {
  const restore = make("form", { method: "post", action: "/editor", className: "note info" });
  const sent = [...values, ["csrf", form.elements.csrf.value], ["do", "update"]];
  restore.append(
    make("p", { textContent: "You made an edit to these rules that was not proposed." }),
    ...sent.map(([name, value]) => make("input", { type: "hidden", name, value })),
    make("button", { textContent: "Go on with that edit" }),
  );
  form.before(restore);
}

const kept = JSON.parse(sessionStorage.getItem("draft"));
if (!("fresh" in form.dataset)) keep();
else if (kept?.of === form.dataset.draft) offerToRestore(kept.values);

// Number the editor's lines, mark those with a problem, and go to one when its link is followed.
const editor = document.getElementById("yaml");
if (editor) {
  const links = [...document.querySelectorAll("a[data-line]")];
  const marked = new Set(links.map((link) => Number(link.dataset.line)));
  const gutter = Object.assign(document.createElement("div"), { className: "gutter", ariaHidden: "true" });
  const follow = () => (gutter.scrollTop = editor.scrollTop);
  const number = () => {
    const count = editor.value.split("\n").length;
    if (count === gutter.childElementCount) return;
    if (gutter.childElementCount) marked.clear(); // the lines have moved
    gutter.replaceChildren();
    for (let line = 1; line <= count; line++) {
      const className = marked.has(line) ? "marked" : "";
      gutter.append(Object.assign(document.createElement("div"), { textContent: line, className }));
    }
    follow();
  };
  editor.before(gutter);
  editor.addEventListener("input", number);
  editor.addEventListener("scroll", follow);
  number();
  form.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-line]");
    if (link) {
      event.preventDefault();
      const lines = editor.value.split("\n");
      const place = Math.min(link.dataset.line, lines.length) - 1;
      const start = lines.slice(0, place).reduce((sum, line) => sum + line.length + 1, 0);
      editor.focus();
      editor.setSelectionRange(start, start + lines[place].length);
      editor.scrollTop = (editor.scrollHeight * place) / lines.length - editor.clientHeight / 3;
    }
  });
}
