"use strict";
// Links are made for the address at which this page was reached, with any proxy's prefix.
document.querySelectorAll("input[name=url]").forEach((field) => {
  field.value ||= location.href.replace(/\/staff\/[0-9a-f]{32}\/.*/, "");
});

let sending = false;
document.addEventListener("submit", (event) => {
  const size = event.target.querySelector("input[type=file]")?.files[0]?.size ?? 0;
  const limit = Number(document.querySelector("main").dataset.mb);
  const fits = size <= limit * 2 ** 20;
  if (sending || !fits) event.preventDefault();
  else setTimeout(() => { sending = false; }, 3000);  // the browser's Stop says nothing
  sending ||= fits;
  event.target.querySelector("[role=status]").textContent = fits ? "Sending…" : `The limit is ${limit} MB.`;
});
addEventListener("pageshow", (event) => { if (event.persisted) location.reload(); });
