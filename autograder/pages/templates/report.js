"use strict";
// A click on a heading of the grid sorts its rows by that column, and a second one reverses them.
const grid = document.querySelector("#grid table");
grid.querySelectorAll("thead th").forEach((heading, column) => {
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const key = (row) => row.cells[column].dataset.sort;
    const rows = [...grid.tBodies[0].rows];
    rows.sort((a, b) => sign * (column ? key(a) - key(b) : key(a).localeCompare(key(b))));
    grid.tBodies[0].append(...rows);
    grid.querySelectorAll("thead th").forEach((other) => { other.ariaSort = null; });
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
  });
});
