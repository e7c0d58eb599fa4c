"use strict";
const form = document.querySelector("#upload");
const input = document.querySelector("#notebook");
const stage = document.currentScript.dataset.stage;
let sending = false;

form?.addEventListener("submit", (event) => {
  if (sending) return event.preventDefault();  // a double tap
  setTimeout(() => { sending = false; }, 10000);  // the browser's Stop says nothing
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  const limit = Number(form.dataset.mb);
  sending = size <= limit * 2 ** 20;
  if (!sending) event.preventDefault();
  document.querySelector("#said").textContent = sending
    ? form.dataset.sending
    : `Not sent: the limit is ${limit} MB. Clear the notebook's outputs.`;
});

addEventListener("pageshow", (event) => { if (event.persisted) location.reload(); });

// A request stays in this tab until the page shows that the staff have it.
const ask = document.querySelector("#ask");
try {
  const key = `clusterlab-request ${ask?.dataset.key}`;
  const [question, text] = JSON.parse(sessionStorage.getItem(key)) ?? [];
  const isAsked = [...document.querySelectorAll(".asked")].some((one) => one.textContent === text?.trim());
  if (ask && text && !isAsked) [ask.question.value, ask.request.value] = [question, text];
  ask?.addEventListener("input", () =>
    sessionStorage.setItem(key, JSON.stringify([ask.question.value, ask.request.value])));
} catch {
  // The browser may allow no storage. A refusal still gives the text back.
}

// A file that is dropped anywhere on the page is sent, and the browser does not open it.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    form?.classList.toggle("over", name === "dragover");
    if (form && name === "drop" && event.dataTransfer.files.length) {
      input.files = event.dataTransfer.files;
      form.requestSubmit();
    }
  });
}

async function watch(pause) {
  const now = await fetch("progress").then((reply) => (reply.ok ? reply.text() : stage), () => stage);
  const same = now === stage || now === "running";
  // Reloading would drop a file that the student has chosen.
  if (!same && !sending && !input?.files.length) location.reload();
  else setTimeout(watch, pause, Math.min(pause * 1.15, 3000));
}
if (stage) watch(200);
