// Comforts only: every page works without this file.
"use strict";

// Say that slow work is under way, and hold back a second click until the page is replaced.
document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  const leaves = button?.dataset.busy || (form.method === "post" && !button?.classList.contains("link"));
  if (!leaves) return;
  if (form.ariaBusy) return event.preventDefault();
  const label = button?.textContent;
  form.ariaBusy = "true";
  if (button?.dataset.busy) button.textContent = button.dataset.busy;
  const again = () => {
    form.ariaBusy = null;
    if (button) button.textContent = label;
  };
  addEventListener("pageshow", again, { once: true });
  form.addEventListener("input", again, { once: true }); // the person stopped the request, and went on
});

// Fill in a usual period without losing the rest of the form.
for (const link of document.querySelectorAll("a[data-from]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    for (const end of ["from", "to"]) link.closest("form").elements[end].value = link.dataset[end];
  });
}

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
  for (const link of links) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const lines = editor.value.split("\n");
      const place = Math.min(link.dataset.line, lines.length) - 1;
      const start = lines.slice(0, place).reduce((sum, line) => sum + line.length + 1, 0);
      editor.focus();
      editor.setSelectionRange(start, start + lines[place].length);
      editor.scrollTop = (editor.scrollHeight * place) / lines.length - editor.clientHeight / 3;
    });
  }
}
