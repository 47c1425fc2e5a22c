// Readers that turn parsed JSON into plain records, and refuse anything that they were not told of.
// Each is a function of a value and its path.
"use strict";

/** A field or a name that a later version may have added. */
class Unknown extends Malformed {}

function reader(what, holds, convert = (value) => value) {
  return (value, path) => {
    if (!holds(value)) throw new Malformed(`${path} is not ${what}`);
    return convert(value, path);
  };
}

const TEXT = reader("text", (value) => typeof value === "string");
const FLAG = reader("true or false", (value) => typeof value === "boolean");
/** Money and odds stay BigInt. */
const BIG = reader("an integer", (value) => typeof value === "bigint");

function integer(least, most = Number.MAX_SAFE_INTEGER) {
  const holds = (value) => typeof value === "bigint" && least <= value && value <= most;
  return reader(`an integer from ${least} to ${most}`, holds, Number);
}

/** Never money. One that is too large for a Number is far from any that a check would accept. */
const INTEGER = (value, path) => Number(BIG(value, path));
const COUNT = integer(0);

const characters = (text) => [...text].length;

function textUpTo(most) {
  const holds = (value) => typeof value === "string" && value !== "" && characters(value) <= most;
  return reader(`text of 1 to ${most} characters`, holds);
}

const matching = (what, pattern) => reader(what, (value) => typeof value === "string" && pattern.test(value));

function oneOf(...names) {
  return (value, path) => {
    if (!names.includes(TEXT(value, path))) throw new Unknown(`${path} is "${value.slice(0, 40)}"`);
    return value;
  };
}

function listOf(item, least = 0, most = Infinity) {
  const holds = (value) => Array.isArray(value) && least <= value.length && value.length <= most;
  const what = most === Infinity ? "a list" : `a list of ${least} to ${most}`;
  return reader(what, holds, (list, path) => list.map((one, at) => item(one, `${path}[${at}]`)));
}

const objectOf = (convert) => reader("an object", (value) => value instanceof Map, convert);

/** It stays a Map, since an operator may call a wager `constructor`. */
function mapOf(item, key = TEXT) {
  const pair = (name, value, path) => [key(name, path), item(value, `${path}.${name.slice(0, 40)}`)];
  return objectOf((fields, path) => new Map([...fields].map(([name, value]) => pair(name, value, path))));
}

const nullable = (shape) => (value, path) => (value === null ? null : shape(value, path));

/** A log leaves out a field that has its default, so one that spells it out is refused. */
const optional = (shape, absent = null) => ({ shape, absent });

function record(shapes) {
  return objectOf((fields, path) => {
    for (const name of fields.keys()) {
      if (!Object.hasOwn(shapes, name)) throw new Unknown(`${path} has the field "${name.slice(0, 40)}"`);
    }
    const read = {};
    for (const [name, field] of Object.entries(shapes)) {
      const isOptional = typeof field !== "function";
      if (fields.has(name)) {
        read[name] = (isOptional ? field.shape : field)(fields.get(name), `${path}.${name}`);
        if (isOptional && same(read[name], field.absent)) {
          throw new Malformed(`${path}.${name} spells out its default`);
        }
      } else if (isOptional) {
        read[name] = field.absent;
      } else {
        throw new Malformed(`${path} lacks "${name}"`);
      }
    }
    return read;
  });
}

/** One of several records, chosen by the field `tag`. */
function tagged(tag, variants) {
  const tags = oneOf(...Object.keys(variants));
  return objectOf((fields, path) => {
    const chosen = variants[tags(fields.get(tag), `${path}.${tag}`)];
    return record({ [tag]: TEXT, ...chosen })(fields, path);
  });
}

/** Equal all the way down. */
function same(one, other) {
  if (one === null || other === null || typeof one !== "object" || typeof other !== "object") {
    return one === other;
  }
  if (one instanceof Map) return other instanceof Map && same([...one], [...other]);
  const keys = Object.keys(one);
  return keys.length === Object.keys(other).length && keys.every((key) => same(one[key], other[key]));
}
