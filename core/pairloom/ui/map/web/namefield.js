/** Type-ahead for names. Enter takes the highlighted line, and Shift+Enter makes a new name. */

const MOST_MATCHES = 6;

const wordsOf = (text) => text.toLowerCase().split(/[\s_]+/).filter(Boolean);
const bare = (text) => wordsOf(text).join("");

/**
 * Rank a name, 0 being best. Only the starts of words match, so "male" does not offer "female".
 * @param {string} name @param {string} typed
 */
function rank(name, typed) {
  if (name === typed) return 0;
  if (bare(name) === bare(typed)) return 1;
  if (bare(name).startsWith(bare(typed))) return 2;
  const words = [...wordsOf(name), ...name.toLowerCase().split(/[^\p{L}\p{N}]+/u)];
  return wordsOf(typed).every((part) => words.some((word) => word.startsWith(part))) ? 3 : Infinity;
}

/** @returns {{name: string, isNew: boolean}[]} The known names that fit, and then the new one. */
function matches(names, text) {
  const typed = text.trim().replace(/\s+/g, " ");
  if (!bare(typed)) return [];
  const ranked = names.map((name) => ({ name, isNew: false, rank: rank(name, typed) }));
  const known = ranked.filter((each) => each.rank < Infinity);
  known.sort((a, b) => a.rank - b.rank || a.name.length - b.name.length);
  const fresh = known[0]?.rank <= 1 ? [] : [{ name: typed, isNew: true }];
  return [...known.slice(0, MOST_MATCHES), ...fresh];
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** @param {HTMLInputElement} field */
function lines(field) {
  return [...field.nextElementSibling.querySelectorAll("li")];
}

function highlight(field, chosen) {
  for (const line of lines(field)) line.ariaSelected = String(line === chosen);
  field.setAttribute("aria-activedescendant", chosen?.id ?? "");
}

export function isNameField(target) {
  return Boolean(target?.matches?.(".name-field input"));
}

/** @param {HTMLInputElement} field @param {string[]} names */
export function listMatches(field, names) {
  const found = matches(names, field.value).map(({ name, isNew }, place) => {
    const line = element("li", { id: `name-match-${place}`, role: "option" });
    line.append(element("span", { className: "name" }, isNew ? `New name: ${name}` : name));
    if (isNew && place) line.append(element("kbd", { ariaHidden: true }, "Shift+Enter"));
    Object.assign(line.dataset, { name, testid: isNew ? "new-name" : "known-name" });
    return line;
  });
  field.nextElementSibling.replaceChildren(...found);
  field.nextElementSibling.toggleAttribute("hidden", !found.length);
  field.ariaExpanded = String(found.length > 0);
  highlight(field, found[0]);
}

/** @param {HTMLInputElement} field @param {1 | -1} step */
export function moveHighlight(field, step) {
  const all = lines(field);
  const place = all.findIndex((line) => line.ariaSelected === "true");
  highlight(field, all.at((place + step) % all.length));
}

/** @returns {string | undefined} A near miss of a known name is that name, even if a new one is wanted. */
export function chosenName(field, wantsNew) {
  const all = lines(field);
  const fresh = wantsNew && all.find((line) => line.dataset.testid === "new-name");
  return (fresh || all.find((line) => line.ariaSelected === "true"))?.dataset.name;
}
