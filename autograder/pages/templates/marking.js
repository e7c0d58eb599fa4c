"use strict";
const [form, points, comment, statusLine] = ["mark", "points", "comment", "status"].map((id) =>
  document.getElementById(id));
const boxes = [...form.querySelectorAll("input[type=checkbox]")];
const reusable = [...form.querySelectorAll(".reuse")];

const state = () => JSON.stringify({
  points: points.value,
  comment: comment.value,
  ticked: boxes.flatMap((box, index) => (box.checked ? [index] : [])),
});
let saved = state();
let saving = Promise.resolve(true);
let leaving = false;
let typing;

function show(text, look) {
  statusLine.textContent = text;
  statusLine.className = `pill ${look}`;
}

// Saves run one after another, because each needs the version that the last one returned.
function save(evenIfUnchanged = false) {
  clearTimeout(typing);
  keepDraft();
  saving = saving.then(async () => {
    const sent = state();
    if (sent === saved && !evenIfUnchanged) {
      if (statusLine.classList.contains("bad")) show("Unchanged", "");
      return true;
    }
    show("Saving…", "");
    try {
      const body = JSON.stringify({ ...JSON.parse(sent), version: form.dataset.version, visit: form.dataset.visit });
      const reply = await fetch(location.href, { method: "POST", body });
      const text = await reply.text();
      if (!reply.ok) throw new Error(text);
      [form.dataset.version, form.dataset.flagged, saved] = [text, "", sent];
      show("Saved", "good");
      document.getElementById("kept").hidden = true;
      keepDraft();
      return true;
    } catch (error) {
      show(`Not saved. ${error instanceof TypeError ? "The server does not answer." : error.message}`, "bad");
      return false;
    }
  });
  return saving;
}

function setPoints(value) {
  points.value = Math.min(Number(value.toFixed(4)), Number(form.dataset.most));
  save();
}

function addUp() {
  const ticked = boxes.filter((box) => box.checked);
  if (!ticked.length) {  // no tick is no mark yet. The key 0 gives none
    points.value = "";
    save();
  } else if (ticked.length === boxes.length) setPoints(Number(form.dataset.most));
  else setPoints(ticked.reduce((sum, box) => sum + Number(box.dataset.points), 0));
}

function tickAll(checked) {
  boxes.forEach((box) => { box.checked = checked; });
  setPoints(checked ? Number(form.dataset.most) : 0);
}

async function go(id) {
  leaving = true;
  if (await save(id === "next" && form.dataset.flagged !== "")) location.assign(document.getElementById(id).href);
  else leaving = false;
}

function scroll(event) {
  const pane = document.getElementById(event.shiftKey ? "asked" : "work");
  const step = { ArrowDown: 0.3, ArrowUp: -0.3, PageDown: 0.9, PageUp: -0.9 }[event.key];
  if (step) {
    event.preventDefault();
    pane.scrollBy(0, step * pane.clientHeight);
  }
}

const keys = {
  Enter: () => go("next"),
  ArrowLeft: () => go("back"),
  ArrowRight: () => go("forward"),
  n: () => go("names"),
  f: () => tickAll(true),
  0: () => tickAll(false),
  p: () => points.select(),
  c: () => comment.focus(),
  r: () => form.classList.add("reusing"),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.key === "Shift") return;
  let action = keys[event.key] ?? keys[event.key.toLowerCase()];
  const reusing = form.classList.contains("reusing");
  form.classList.remove("reusing");
  if (event.target === points || event.target === comment) {
    if (event.key === "Escape") action = () => event.target.blur();
    else if (event.key !== "Enter" || event.shiftKey) return;
  } else if (event.key === "Enter" && event.target.matches("a, button")) {
    return;
  } else if (reusing && /^[a-z0-9]$/i.test(event.key)) {
    action = () => reusable.find((button) => button.dataset.key === event.key.toLowerCase())?.click();
  } else if (/^[1-9]$/.test(event.key)) {
    const number = Number(event.key);
    action = () => (boxes.length ? boxes[number - 1]?.click() : ((points.value = number), save()));
  } else {
    scroll(event);
  }
  if (!action) return;
  event.preventDefault();
  // A key pressed while the next answer loads, or held down, must not mark this one.
  if (!leaving && !event.repeat) action();
});

boxes.forEach((box) => box.addEventListener("change", addUp));
reusable.forEach((button) => button.addEventListener("click", () => {
  if (!comment.value.includes(button.value)) comment.value = `${comment.value} ${button.value}`.trim();
  button.blur();
  save();
}));
// The points wait for the whole number: on the way to a refused 20, a 2 must not be saved.
[points, comment].forEach((field) => field.addEventListener("change", () => save()));
comment.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(save, 600);
});
form.addEventListener("submit", (event) => event.preventDefault());
document.querySelectorAll("footer a, #index").forEach((link) => link.addEventListener("click", (event) => {
  event.preventDefault();
  go(link.id);
}));
addEventListener("beforeunload", (event) => { if (state() !== saved) event.preventDefault(); });
addEventListener("pageshow", (event) => { if (event.persisted) location.reload(); });

// While this page is open, no other marker is sent to its answer.
const tell = (body) => fetch(location.href, { method: "PUT", body, keepalive: true }).catch(() => {});
const tellSoon = () => setTimeout(tell, 500, "here");  // after what a closing page has said
const tabs = new BroadcastChannel(`place-${form.dataset.place}`);
setInterval(tell, 30000, "here");
tellSoon();
tabs.addEventListener("message", tellSoon);  // another tab with this answer has gone
addEventListener("online", tellSoon);
addEventListener("pagehide", () => {
  tell("leaving");
  tabs.postMessage("gone");
});

// What the server does not have yet stays in this browser, and comes back with the page.
const draftKey = `clusterlab-draft-${form.dataset.place}`;

function keepDraft() {
  try {
    if (state() === saved) localStorage.removeItem(draftKey);
    else localStorage.setItem(draftKey, JSON.stringify([state(), saved].map((one) => JSON.parse(one))));
  } catch {
    // The browser may allow no storage. It still asks before the page is left.
  }
}

function restoreDraft() {
  const [typed, before] = JSON.parse(localStorage.getItem(draftKey)) ?? [];
  if (!typed) return;
  const said = [];
  if (typed.comment !== before.comment && !comment.value.includes(typed.comment.trim())) {
    const isAnothers = comment.value.trim() !== before.comment.trim();
    comment.value = isAnothers ? `${comment.value}\n${typed.comment}`.trim() : typed.comment;
    said.push(`Your comment is back${isAnothers ? ", below the one saved since" : ""}. It is not saved yet.`);
  }
  // The rubric or the mark may have changed, so the points are for the marker to give again.
  if (typed.points && typed.points !== before.points && typed.points !== points.value) {
    said.push(`Your mark of ${typed.points} was not saved.`);
  }
  Object.assign(document.getElementById("kept"), { textContent: said.join(" "), hidden: !said.length });
  keepDraft();
}

form.addEventListener("input", keepDraft);
try {
  restoreDraft();
} catch {
  // As above.
}
