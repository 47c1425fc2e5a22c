// C2SP signed notes, checkpoints and cosignatures, and RFC 6962 inclusion proofs.
"use strict";

const MAX_NOTE_CHARACTERS = 131072;
const LOG_KEY = 1;
const WITNESS_KEY = 4;

/** `NAME+ID+KEY`, or null if the text is no verifier key of this type. */
async function parseKey(text, type) {
  const [, name, id, encoded] = /^([^\p{White_Space}+]+)\+([0-9a-f]{8})\+(.{44})$/u.exec(text) ?? [];
  const key = name && fromBase64(encoded);
  if (!key || key.length !== 33 || key[0] !== type) return null;
  if (toHex(await sha256(utf8(`${name}\n`), key)).slice(0, 8) !== id) return null;
  return { text, type, name, id, publicKey: key.slice(1), fingerprint: toHex(await sha256(utf8(text))) };
}

/** A note's text and its signatures, none of them checked. Null if it is no note. */
function splitNote(note) {
  const blank = note.slice(0, -1).lastIndexOf("\n\n");
  if (blank < 0 || !note.endsWith("\n") || /[\x00-\x09\x0b-\x1f]/.test(note)) return null;
  if (characters(note) > MAX_NOTE_CHARACTERS) return null;
  const signatures = [];
  for (const line of note.slice(blank + 2, -1).split("\n")) {
    const [, name, encoded] = /^— ([^\p{White_Space}+]+) ([^=]{4}.*)$/u.exec(line) ?? [];
    const bytes = name && fromBase64(encoded);
    if (!bytes) return null;
    signatures.push({ name, id: toHex(bytes.slice(0, 4)), bytes: bytes.slice(4) });
  }
  return { text: note.slice(0, blank + 1), signatures };
}

const linesBy = (note, key) => note.signatures.filter(({ name, id }) => name === key.name && id === key.id);

/** The head that this key signed, or null. Other keys' lines are left for `cosignedAt`. */
async function openHead(text, key) {
  const note = splitNote(text);
  const lines = note ? linesBy(note, key) : [];
  if (!lines.length) return null;
  for (const line of lines) {
    if (!(await isSignedBy(key.publicKey, line.bytes, utf8(note.text)))) return null;
  }
  const [origin, size, root, ...more] = note.text.slice(0, -1).split("\n");
  const isCheckpoint = /^(0|[1-9][0-9]{0,15})$/.test(size) && /^[A-Za-z0-9+/]{43}=$/.test(root);
  const rootBytes = isCheckpoint && !more.includes("") && fromBase64(root);
  return rootBytes && origin === key.name
    ? { note, origin, size: BigInt(size), root: toHex(rootBytes) }
    : null;
}

/** When this witness cosigned the head, in seconds since 1970. Null unless a line of its own verifies. */
async function cosignedAt(head, key, latest) {
  for (const { bytes } of linesBy(head.note, key)) {
    if (bytes.length !== 72) continue;
    const time = new DataView(bytes.buffer).getBigUint64(0);
    const message = utf8(`cosignature/v1\ntime ${time}\n${head.note.text}`);
    if (within(time, 1, latest) && (await isSignedBy(key.publicKey, bytes.slice(8), message)))
      return Number(time);
  }
  return null;
}

/** `cosigners` are names within the policy. Each group comes after its members. */
function hasQuorum({ groups, quorum }, cosigners) {
  const met = new Set(cosigners);
  for (const { name, threshold, members } of groups) {
    if (members.filter((member) => met.has(member)).length >= threshold) met.add(name);
  }
  return met.has(quorum);
}

/** Where an audit path leads, from the definition of the tree. Null if it has the wrong length. */
async function rootOf(leaf, index, size, path) {
  if (size === 1n) return path.length ? null : sha256([0], leaf);
  if (!path.length) return null;
  let half = 1n;
  while (2n * half < size) half *= 2n;
  const [sibling, rest, isLeft] = [fromHex(path[path.length - 1]), path.slice(0, -1), index < half];
  const below = await (isLeft
    ? rootOf(leaf, index, half, rest)
    : rootOf(leaf, index - half, size - half, rest));
  return below && (isLeft ? sha256([1], below, sibling) : sha256([1], sibling, below));
}

async function isUnderHead(head, index, text, path) {
  const root = 0n <= index && index < head.size && (await rootOf(utf8(text), index, head.size, path));
  return Boolean(root) && toHex(root) === head.root;
}
