// Renders the formulae that the server has marked. One that KaTeX cannot read stays as it was typed.
import { root } from "./requests.js";

// Chromium ignores MathML's `mathvariant`, so these alphabets are spelt in Unicode: the capital A, and the exceptions.
const ALPHABETS = {
  bold: [0x1d400, {}],
  "double-struck": [0x1d538, { C: "ℂ", H: "ℍ", N: "ℕ", P: "ℙ", Q: "ℚ", R: "ℝ", Z: "ℤ" }],
  fraktur: [0x1d504, { C: "ℭ", H: "ℌ", I: "ℑ", R: "ℜ", Z: "ℨ" }],
  script: [0x1d49c, { B: "ℬ", E: "ℰ", F: "ℱ", H: "ℋ", I: "ℐ", L: "ℒ", M: "ℳ", R: "ℛ", e: "ℯ", g: "ℊ", o: "ℴ" }],
};
const OPTIONS = { output: "mathml", strict: "ignore", maxSize: 5, maxExpand: 200 };
// These write to the console.
const SILENCED = { "\\message": "", "\\errmessage": "", "\\show": "" };
const [CAPITAL_A, SMALL_A, LETTERS] = [65, 97, 26];
let loading;

export async function renderFormulae(parent) {
  const formulae = parent.querySelectorAll(".tex");
  if (!formulae.length) return;
  loading ??= new Promise((onload) => {
    const src = `${root}/static/vendor/katex/katex.min.js`;
    document.head.append(Object.assign(document.createElement("script"), { src, onload }));
  });
  await loading;
  for (const formula of formulae) {
    const typed = formula.textContent;
    const delimiter = typed[0] === "$" && typed[1] !== "$" ? 1 : 2; // Its length: only a single dollar sign is short.
    const source = typed.slice(delimiter, -delimiter);
    try {
      const markup = katex.renderToString(source, { ...OPTIONS, macros: { ...SILENCED } });
      formula.innerHTML = markup.replace(/ style="[^"]*"/g, ""); // The Content-Security-Policy would refuse them.
    } catch {
      continue;
    }
    formula.className = "";
    formula.querySelectorAll("mi[mathvariant]").forEach(respell);
  }
}

function respell(node) {
  const [first, exceptions] = ALPHABETS[node.getAttribute("mathvariant")] ?? [];
  if (!first || node.children.length) return;
  const place = (letter) => letter.charCodeAt(0) - (letter < "a" ? CAPITAL_A : SMALL_A - LETTERS);
  node.textContent = node.textContent.replace(/[A-Za-z]/g, (letter) => exceptions[letter] ?? String.fromCodePoint(first + place(letter)));
}
