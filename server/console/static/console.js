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

// An edit that was kept for this tab has served its turn once it is proposed, or its owner signs out.
if (/[?&]done=(proposed|signed_out)/.test(location.search)) sessionStorage.removeItem("draft");

// A link to a field opens whatever it is folded into.
document.addEventListener("click", (event) => {
  const to = event.target.closest?.('a[href^="#"]')?.getAttribute("href").slice(1);
  const fold = to && document.getElementById(to)?.closest("details");
  if (fold) fold.open = true;
});
