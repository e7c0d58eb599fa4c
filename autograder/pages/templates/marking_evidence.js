
// Pointing at a figure, tapping it or stepping to it with V shows where it is.
const notes = [...document.querySelectorAll("#figures li")];
const where = document.getElementById("where");
let pointed = -1;

function point(number) {
  pointed = number;
  document.querySelectorAll("#answer .figure").forEach((figure) =>
    figure.classList.toggle("pointed", Number(figure.dataset.figure) === number));
  const figure = document.querySelector("#answer .pointed");
  where?.replaceChildren(...(figure ? notes[number].cloneNode(true).childNodes : []));
  if (!figure) return;
  where.querySelector("a")?.remove();
  figure.scrollIntoView({ block: "nearest" });
  const { left, bottom } = figure.getBoundingClientRect();
  where.style.left = "0";
  where.style.left = `${Math.max(0, Math.min(left, innerWidth - where.offsetWidth - 8))}px`;
  where.style.top = `${bottom + 4}px`;
}

document.querySelectorAll("#answer .figure").forEach((figure) => {
  figure.removeAttribute("title");
  figure.addEventListener("mouseenter", () => point(Number(figure.dataset.figure)));
  figure.addEventListener("mouseleave", () => point(-1));
});
keys.v = () => point(pointed + 1 < notes.length ? pointed + 1 : -1);
keys.Escape = () => point(-1);

// The columns that do not fit go into a second table below, under the same row labels.
function wrap(table, piecesLeft = 12) {
  const box = (element) => element.getBoundingClientRect();
  const first = table.querySelector("td");
  if (!first || !piecesLeft || table.querySelector("[colspan]")) return;
  const [start, edge] = [box(first).left, box(table.closest(".output, .prose")).right];
  const cells = [...table.querySelectorAll("th, td")];
  const places = cells.map(box).map(({ left, right }) => (left < start ? "both" : left > start && right > edge ? "below" : "here"));
  if (!places.includes("below")) return;
  const below = table.cloneNode(true);
  below.querySelectorAll("th, td").forEach((cell, at) => places[at] === "here" && cell.remove());
  cells.forEach((cell, at) => places[at] === "below" && cell.remove());
  table.after(below);
  wrap(below, piecesLeft - 1);
}
document.querySelectorAll(".output table, #answer table").forEach((table) => wrap(table));
