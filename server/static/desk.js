// Choosing a row. For a suggestion, that lights up its words and shows its reasons.
import { renderFormulae } from "./formulae.js";

export const rowsOf = (parent) => [...parent.querySelectorAll("[data-row]")];
export const chosenRow = (parent) => parent.querySelector(".chosen");

export function choose(parent, row) {
  if (!row) return;
  for (const other of rowsOf(parent)) {
    other.classList.toggle("chosen", other === row);
    other.querySelector(".choose")?.setAttribute("aria-pressed", other === row);
  }
  const { column } = row.dataset;
  for (const reasons of parent.querySelectorAll("[data-reasons]")) reasons.hidden = reasons.dataset.reasons !== column;
  for (const mark of parent.querySelectorAll("[data-levels]")) mark.dataset.level = mark.dataset.levels[column] ?? "0";
}

// Shows the server's HTML, with the row named `name` chosen, or else the one at `place`.
export function fill(parent, html, name, place = 0) {
  parent.innerHTML = html;
  const rows = rowsOf(parent);
  choose(parent, rows.find((row) => row.dataset.row === name) ?? rows[place] ?? rows.at(-1));
  renderFormulae(parent);
}
