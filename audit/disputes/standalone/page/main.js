// The page's controls. The file is read on this device, and the page's content policy forbids any request.
"use strict";

const isKeyFixed = SETTINGS.trust.keys.length > 0 || SETTINGS.trust.policy?.logs.length > 0;

let chosenFile = null;
let shown = {}; // as `examine` gives it
let checksBegun = 0;

function show() {
  document.documentElement.lang = language;
  document.title = _("Check a round");
  const texts = {
    title: document.title,
    "language-label": _("Language"),
    introduction: _(
      "Choose the dispute file that the casino gave you. It is checked on this device, and is sent nowhere.",
    ),
    "file-label": chosenFile ? _("Choose another file") : _("Choose the dispute file"),
    "file-name": chosenFile ? printable(chosenFile.name) : "",
    "key-label": _("Paste the casino's key and witness policy, if you got them from somewhere else"),
    "key-read": pastedWords(shown),
    "key-fixed": isKeyFixed
      ? _("The casino's key is fixed in this page, so trust the page only as far as whoever gave it to you.")
      : "",
  };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
  byId("report").replaceChildren(element("div", shown.report && showReport(shown.report)));
}

/** What is pasted adds to what is fixed in the page, and never replaces it. */
async function trustWith(text) {
  if (isKeyFixed) return SETTINGS.trust;
  const { keys, policy } = await readPasted(text);
  if (policy && SETTINGS.trust.policy) {
    throw new CannotCheck("bad_policy", N_("This page has its own witness policy. Paste only the key."));
  }
  return { keys, policy: policy ?? SETTINGS.trust.policy };
}

/** The `report` on the file, if one is chosen, and the `trust` that it used or else the `fault` in that. */
async function examine(file, pasted) {
  const cannot = (obstacle) => ({ ...emptyReport(), verdict: "cannot", obstacle });
  let trust;
  try {
    await requireWebCrypto();
    trust = await trustWith(pasted);
    if (!file) return { trust };
    // One byte past the limit is enough to refuse a file, however large it is.
    const bytes = new Uint8Array(await file.slice(0, MAX_FILE_BYTES + 1).arrayBuffer());
    return { trust, report: await checkDisputeFile(bytes, trust) };
  } catch (error) {
    if (["bad_key", "bad_policy"].includes(error.code))
      return { fault: error, report: file && cannot(error) };
    if (error instanceof CannotCheck) return { report: cannot(error) };
    const message = N_("The file cannot be opened. Choose it again.");
    return { trust, report: cannot(new CannotCheck("unreadable", message, String(error))) };
  }
}

function pastedWords({ trust, fault }) {
  if (fault) return _(fault.message);
  if (!trust || !byId("key").value.trim()) return "";
  return _("Keys of the casino: {keys}. Witnesses: {witnesses}.", {
    keys: new Set([...trust.keys, ...(trust.policy?.logs ?? [])]).size,
    witnesses: trust.policy?.witnesses.length ?? 0,
  });
}

async function checkChosenFile() {
  const thisCheck = ++checksBegun;
  shown = {}; // an earlier file's verdict must never stand beside this one's name
  show();
  const examined = await examine(chosenFile, byId("key").value);
  if (thisCheck !== checksBegun) return;
  shown = examined;
  show();
}

async function choose(file) {
  if (!file) return;
  chosenFile = file;
  await checkChosenFile();
  byId("report").focus({ preventScroll: true });
  byId("file-name").scrollIntoView();
}

function start() {
  const wanted = [location.hash.slice(1), ...navigator.languages].map(
    (tag) => tag.toLowerCase().split("-")[0],
  );
  language = byId("language").value = wanted.find((tag) => Object.hasOwn(SETTINGS.languages, tag)) ?? "en";
  byId("language").addEventListener("change", ({ target }) => {
    language = target.value;
    show();
  });
  byId("file").addEventListener("change", ({ target }) => {
    choose(target.files[0]);
    target.value = ""; // so that a file of the same name can be chosen again
  });
  byId("key").addEventListener("input", checkChosenFile);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    choose(event.dataTransfer.files[0]);
  });
  byId("own-key").hidden = isKeyFixed;
  byId("not-running").hidden = true;
  byId("controls").hidden = false;
  checkChosenFile();
}

start();
