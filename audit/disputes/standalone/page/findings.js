// The two ways in which a file does not pass: a check fails, or it cannot be made at all.
"use strict";

/** Marks a message for the catalogs. It is translated when it is shown. */
const N_ = (message) => message;

/** A check that failed. `step` is its line on the page, and `seq` the entry at fault, if there is one. */
class Finding extends Error {
  constructor(step, code, message, values = {}, seq = null) {
    super(message);
    Object.assign(this, { step, code, values, seq });
  }
}

/** Neither a pass nor a failure. `detail` is for a programmer, and stays in English. */
class CannotCheck extends Error {
  constructor(code, message, detail = "") {
    super(message);
    Object.assign(this, { code, detail });
  }
}

function notKnown(detail) {
  const message = N_("The file has rules or entries that this page does not know. Ask for a newer page.");
  return new CannotCheck("newer_format", message, detail);
}
