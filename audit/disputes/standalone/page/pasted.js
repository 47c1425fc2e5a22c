// Keys and a witness policy, out of a pasted message. It may be quoted, wrapped, or amid other words.
// That is safe because a key's id is a hash of the rest of it, and a policy must account for every witness.
"use strict";

const MAX_PASTED_CHARACTERS = 65536;
const MAX_NAME_CHARACTERS = 200;
const POLICY_WORDS = ["log", "witness", "group", "quorum", "#"];

/** `keys` and `policy`, as `checkDisputeFile` takes them. */
async function readPasted(text) {
  if (/housebook-dispute|verifier_key/.test(text)) {
    const message = N_("That is the file's own text. A key proves something only if it comes from elsewhere.");
    throw new CannotCheck("bad_key", message);
  }
  const words = text.length > MAX_PASTED_CHARACTERS ? [] : await wordsAndKeys(text);
  if (text.trim() && !words.some((word) => word.type)) {
    const message = N_("No key was found in the pasted text. Paste all of the key, or leave the box empty.");
    throw new CannotCheck("bad_key", message);
  }
  const policy = words.some((word) => word.type === WITNESS_KEY) ? policyIn(words) : null;
  const keys = words.filter((word, at) => word.type === LOG_KEY && !(policy && words[at - 1] === "log"));
  return { keys: keys.map((key) => key.text), policy };
}

/** A word is a string, a key is as `parseKey` gives it, and a line of comment is `#`. */
async function wordsAndKeys(text) {
  const plain = text
    .replace(/\p{Cf}/gu, "")
    .replace(/["`„“”‘’«»]/g, " ")
    .replace(/^(?:[^\S\r\n]|>)+/gm, "")
    .replace(/^#.*/gm, "#");
  const wordsOf = (part) => part.match(/\S+/g) ?? [];
  const words = [];
  let end = 0;
  for (const found of plain.matchAll(/\+(?:\s*[0-9a-f]){8}\s*\+(?:\s*[A-Za-z0-9+/]){0,44}/g)) {
    const [before, key] = await keyEnding(plain.slice(end, found.index), found[0]);
    words.push(...wordsOf(before), key);
    end = found.index + found[0].length;
  }
  return [...words, ...wordsOf(plain.slice(end))];
}

/** `tail` is `+ID+KEY`. The key's name is as much of the end of `before` as gives that id. */
async function keyEnding(before, tail) {
  const starts = [...before.matchAll(/\S/g)].slice(-MAX_NAME_CHARACTERS).map(({ index }) => index);
  for (const start of starts.reverse()) {
    const text = (before.slice(start) + tail).replace(/\s/g, "");
    const key = (await parseKey(text, LOG_KEY)) ?? (await parseKey(text, WITNESS_KEY));
    if (key) return [before.slice(0, start), key];
  }
  throw new CannotCheck("bad_key", N_("A pasted key is cut short or mistyped. Copy it again."));
}

/** Read by words and not by lines, so that a wrapped `group` loses no member. Other words are passed over. */
function policyIn(words) {
  const policy = { logs: [], witnesses: [], groups: [], quorum: undefined };
  const [names, members, publicKeys] = [new Set(), new Set(), new Set()];
  const insist = (holds) => {
    if (holds) return;
    const message = N_("The pasted witness policy is incomplete or has a mistake. Copy all of it again.");
    throw new CannotCheck("bad_policy", message);
  };
  const once = (seen, item) => insist(!seen.has(item) && seen.add(item));
  const define = (name) => {
    insist(typeof name === "string" && name !== "none");
    once(names, name);
  };

  for (let at = 0; at < words.length; at++) {
    const [word, name, third] = words.slice(at, at + 3);
    insist(word.type !== WITNESS_KEY); // its line was not understood
    if (word === "log" && name?.type === LOG_KEY) {
      once(publicKeys, toHex(name.publicKey));
      policy.logs.push(name.text);
    } else if (word === "witness" && third?.type === WITNESS_KEY) {
      define(name);
      once(publicKeys, toHex(third.publicKey));
      policy.witnesses.push({ name, key: third.text });
      at += 2;
    } else if (word === "group" && /^(all|any|[0-9]+)$/.test(third)) {
      const rest = words.slice(at + 3);
      const end = rest.findIndex((next) => POLICY_WORDS.includes(next) && !names.has(next));
      const own = end < 0 ? rest : rest.slice(0, end);
      for (const member of own) once(members, member);
      const threshold = { any: 1, all: own.length }[third] ?? Number(third);
      insist(own.every((member) => names.has(member)) && within(threshold, 1, own.length));
      define(name);
      policy.groups.push({ name, threshold, members: own });
      at += 2 + own.length;
    } else if (word === "quorum" && (names.has(name) || name === "none")) {
      insist(policy.quorum === undefined && !names.has(name + third)); // which may be one name, wrapped
      policy.quorum = name === "none" ? null : name;
      at += 1;
    }
  }
  insist(policy.quorum !== undefined);
  return policy;
}
