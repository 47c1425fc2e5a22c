// Bytes and their spellings, and the two things that are asked of the browser's WebCrypto.
"use strict";

const utf8 = (text) => new TextEncoder().encode(text);
const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromHex = (text) => Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));

function joinBytes(...parts) {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/**
 * Null unless it is spelled as an encoder would. `atob` alone forgives spaces, lost padding and
 * spare bits.
 */
function fromBase64(text) {
  try {
    const binary = atob(text);
    return btoa(binary) === text ? Uint8Array.from(binary, (letter) => letter.charCodeAt(0)) : null;
  } catch {
    return null;
  }
}

async function sha256(...parts) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", joinBytes(...parts)));
}

async function isSignedBy(publicKey, signature, message) {
  try {
    const key = await crypto.subtle.importKey("raw", publicKey, "Ed25519", false, ["verify"]);
    return await crypto.subtle.verify("Ed25519", key, signature, message);
  } catch (error) {
    if (error.name === "DataError") return false; // 32 bytes that are no key
    throw error;
  }
}

/** Tried on RFC 8032's first example, so that a browser's gap is never reported as the casino's forgery. */
async function requireWebCrypto() {
  if (!globalThis.crypto?.subtle) {
    const message = N_(
      "The browser gives this page no WebCrypto. Open it from an https address, or as a saved file.",
    );
    throw new CannotCheck("no_webcrypto", message);
  }
  const key = fromHex("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
  const signature = fromHex(
    "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155" +
      "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
  );
  const verifies = (text) => isSignedBy(key, signature, utf8(text)).catch(() => null);
  if ((await verifies("")) !== true || (await verifies("another message")) !== false) {
    const message = N_("This browser cannot check Ed25519 signatures. Update it, or use another.");
    throw new CannotCheck("no_ed25519", message);
  }
}
