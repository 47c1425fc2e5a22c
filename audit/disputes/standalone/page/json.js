// A strict reader of JSON. JSON.parse would keep the last of two equal keys, and round large integers.
// Here an object is a Map, an integer is a BigInt, and any other number is a Number, which no field takes.
"use strict";

const MAX_DEPTH = 32;
const MAX_DIGITS = 40;

class Malformed extends Error {}

function parseJson(text) {
  let at = 0;

  function fail(why) {
    const lines = text.slice(0, at).split("\n");
    throw new Malformed(`${why}: line ${lines.length}, column ${lines[lines.length - 1].length + 1}`);
  }

  const expected = (what) => fail(at < text.length ? `${what} was expected` : "the text is cut short");

  function match(pattern) {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    if (found) at = pattern.lastIndex;
    return found && found[0];
  }

  const skipSpace = () => match(/[ \t\r\n]*/y);

  function take(mark) {
    skipSpace();
    if (text[at] !== mark) return false;
    at += 1;
    return true;
  }

  /** Its opening quote has been taken. */
  function string() {
    const start = at - 1;
    while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
    if (at >= text.length) expected("a quote");
    at += 1;
    let value;
    try {
      value = JSON.parse(text.slice(start, at));
    } catch {
      fail("a string is misspelled");
    }
    // TextEncoder would turn it into U+FFFD, so that two different texts had one hash.
    if (/\p{Surrogate}/u.test(value)) fail("a string holds half a surrogate pair");
    return value;
  }

  function items(close, readOne) {
    if (take(close)) return;
    do readOne();
    while (take(","));
    if (!take(close)) expected(`a comma or ${close}`);
  }

  function value(depth) {
    if (depth > MAX_DEPTH) fail(`it is nested more than ${MAX_DEPTH} deep`);
    if (take('"')) return string();
    if (take("[")) {
      const list = [];
      items("]", () => list.push(value(depth + 1)));
      return list;
    }
    if (take("{")) {
      const fields = new Map();
      items("}", () => {
        const key = take('"') ? string() : expected("a key");
        if (fields.has(key)) fail(`it has the key "${key.slice(0, 40)}" twice`);
        if (!take(":")) expected("a colon");
        fields.set(key, value(depth + 1));
      });
      return fields;
    }
    const word = match(/true|false|null/y);
    if (word) return JSON.parse(word);
    const number = match(/-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?/y) ?? expected("a JSON value");
    if (number.length > MAX_DIGITS) fail("a number is too long");
    return /[.eE]/.test(number) ? Number(number) : BigInt(number);
  }

  const whole = value(0);
  skipSpace();
  if (at < text.length) fail("more text follows the end");
  return whole;
}

/** The one spelling that a log allows: sorted keys, and no spaces. */
function canonicalJson(value) {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (value instanceof Map) {
    const field = (key) => `${JSON.stringify(key)}:${canonicalJson(value.get(key))}`;
    return `{${[...value.keys()].sort(byCodePoint).map(field).join(",")}}`;
  }
  return typeof value === "bigint" ? String(value) : JSON.stringify(value);
}

/** JavaScript's own order is by UTF-16 unit, which differs above U+FFFF. */
function byCodePoint(one, other) {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at += 1;
  return (one.codePointAt(at) ?? -1) - (other.codePointAt(at) ?? -1);
}

/**
 * A file's text, as an editor may have saved it: UTF-8, UTF-16 or UTF-32, with or without a
 * byte-order mark.
 */
function decodeText(bytes) {
  const [a, b, c, d] = bytes;
  const bigEndian = a === 0 || (a === 0xfe && b === 0xff);
  const littleEndian = !bigEndian && (b === 0 || (a === 0xff && b === 0xfe));
  try {
    if (bigEndian ? b === 0 : littleEndian && c === 0 && d === 0) {
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      const character = (_unused, at) => String.fromCodePoint(view.getUint32(4 * at, littleEndian));
      return Array.from({ length: Math.ceil(bytes.length / 4) }, character)
        .join("")
        .replace(/^\ufeff/, "");
    }
    const encoding = bigEndian ? "utf-16be" : littleEndian ? "utf-16le" : "utf-8";
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Malformed("it is not text");
  }
}
