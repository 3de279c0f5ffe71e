// Strings and elements. Text only ever enters the page as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const language = chooseLanguage([new URLSearchParams(location.search).get("lang") ?? "", ...navigator.languages]);
const MAX_SHOWN = 2000;

function chooseLanguage(wishes) {
  const wish = wishes.find((tag) => /^(en|zh)([-_]|$)/i.test(tag)) ?? "en";
  if (/^en/i.test(wish)) return "en";
  return /^zh[-_](hant|tw|hk|mo)/i.test(wish) ? "zh-TW" : "zh-CN";
}

function t(key, values = {}) {
  const strings = data.strings[language];
  const text = (values.count === 1 && strings[`${key}.one`]) || strings[key];
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(language));
}

// Spells out control characters and direction marks, with which a contract could disguise its text.
function visible(text) {
  const shown = text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
  return shown.replace(/[\p{Cc}\p{Cf}]/gu, (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`);
}

const byId = (id) => document.getElementById(id);
const shortened = (hex) => `${hex.slice(0, 6)}…${hex.slice(-4)}`;

// el("p.quiet", {lang: "en"}, "text", child). The attributes are optional, and absent children are skipped.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name === "onclick") element.addEventListener("click", value);
      else element.setAttribute(name, value);
    }
  }
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

// Leaves equal content alone, so that a poll neither drops a selection nor makes a screen reader repeat itself.
function refill(element, ...children) {
  if (!fill(element.cloneNode(), ...children.flat(Infinity).map(copied)).isEqualNode(element)) fill(element, ...children);
}

const copied = (child) => (child instanceof Node ? child.cloneNode(true) : child);

function nodes(children) {
  const present = children.flat(Infinity).filter(Boolean);
  return present.map((child) => (child instanceof Node ? child : visible(child)));
}

// The judge writes its findings in English, whatever the page's language.
const english = (selector, ...children) => el(selector, { lang: "en" }, ...children);

function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return el("dl.facts", known.map(([key, value]) => [el("dt", t(key)), el("dd", el("code", String(value)))]));
}

const ruleNumber = (rule) => rule.split("_")[0];
const ruleName = (rule) => rule.replace("_", " ");
const ruleWords = (rule) => t(`rule.${ruleNumber(rule)}`);
