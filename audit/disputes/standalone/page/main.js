// The page's controls. The file is read on this device, and the page's content policy forbids any request.
"use strict";

const byId = (id) => document.getElementById(id);
const isKeyFixed = SETTINGS.trust.keys.length > 0 || SETTINGS.trust.policy?.logs.length > 0;

let chosenFile = null;
let shownReport = null;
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
    "key-label": _("The casino's key, if you got it from somewhere else"),
    "key-fixed": isKeyFixed
      ? _("The casino's key is fixed in this page, so trust the page only as far as whoever gave it to you.")
      : "",
  };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
  byId("report").replaceChildren(element("div", shownReport && showReport(shownReport)));
}

async function reportOn(file, typedKey) {
  const cannot = (...why) => ({ ...emptyReport(), verdict: "cannot", obstacle: new CannotCheck(...why) });
  try {
    await requireWebCrypto();
    if (!file) return null;
    if (typedKey && !(await parseKey(typedKey, LOG_KEY))) {
      return cannot("bad_key", N_("That is not a key. Paste the whole line, or leave the box empty."));
    }
    // One byte past the limit is enough to refuse a file, however large it is.
    const bytes = new Uint8Array(await file.slice(0, MAX_FILE_BYTES + 1).arrayBuffer());
    return await checkDisputeFile(bytes, typedKey ? { ...SETTINGS.trust, keys: [typedKey] } : SETTINGS.trust);
  } catch (error) {
    if (error instanceof CannotCheck) return cannot(error.code, error.message);
    return cannot("unreadable", N_("The file cannot be opened. Choose it again."), String(error));
  }
}

async function checkChosenFile() {
  const thisCheck = ++checksBegun;
  shownReport = null; // an earlier file's verdict must never stand beside this one's name
  show();
  const report = await reportOn(chosenFile, isKeyFixed ? "" : byId("key").value.trim());
  if (thisCheck !== checksBegun) return;
  shownReport = report;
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
