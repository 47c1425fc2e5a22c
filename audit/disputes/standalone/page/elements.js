// Building the page. Text only ever becomes a text node, so nothing in a file can become markup.
"use strict";

const byId = (id) => document.getElementById(id);

/**
 * `what` is a tag with any classes, such as `p.note`. Children may be nested in lists, and empty
 * ones are skipped.
 */
function element(what, ...children) {
  const [tag, ...classes] = what.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const list = (what, items) =>
  element(
    what,
    items.filter(Boolean).map((item) => element("li", item)),
  );
const section = (title, ...children) => element("section", element("h2", title), children);
const folded = (title, ...children) => element("details", element("summary", title), children);

/** Pairs of a name and its value. */
function facts(pairs) {
  return element(
    "dl",
    pairs.filter(Boolean).map(([name, value]) => element("div", element("dt", name), element("dd", value))),
  );
}

function drawCard(card) {
  const { faces } = SETTINGS.languages[language];
  const [kind, corner, name] = Object.hasOwn(faces, card) ? faces[card] : faces.back;
  const drawn = byId("cards").content.querySelector(`.card-${kind}`).cloneNode(true);
  drawn.setAttribute("aria-label", name);
  if (corner) drawn.querySelector("text").textContent = corner;
  return drawn;
}

/** `hand` says what the cards make, where that is to be shown. */
function drawCards(caption, cards, hand = null) {
  if (!cards.length) return null;
  const made = hand?.category && element("p.made", handWords(hand.strength));
  return element("figure", element("figcaption", caption), element("span.cards", cards.map(drawCard)), made);
}
