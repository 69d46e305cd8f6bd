// The editor. Typed text stays in a draft, with the version that it started from, until the server has it.

import { attachIn } from "./attaching.js";
import { completeIn } from "./completion.js";
import { Draft } from "./drafts.js";
import { previewOf } from "./preview.js";
import { coalesced, get, post } from "./server.js";
import { replaceText } from "./typing.js";

const form = document.getElementById("editor");
const { text: area, base, path } = form.elements;
const [state, refusal, draftNotice, elsewhere] = ["state", "refusal", "draft", "elsewhere"].map((id) =>
  document.getElementById(id),
);
const isNew = "new" in form.dataset;
const draft = new Draft(isNew ? `new:${path.defaultValue}` : path.value);
const currentPath = () => path.value;
const updatePreview = previewOf(area, currentPath);

/** The note as the server last gave it. */
let saved = { text: area.defaultValue, base: base.defaultValue };
let isKept = true;
let isSaving = false;

function changed(status = "") {
  const isDirty = area.value !== saved.text;
  if (isDirty) isKept = draft.write({ text: area.value, base: base.value, path: path.value });
  else {
    draft.clear();
    [isKept, base.value, draftNotice.hidden] = [true, saved.base, true];
  }
  state.textContent = isDirty ? "Unsaved" : status;
  elsewhere.hidden = base.value === saved.base || refusal.childElementCount > 0;
  updatePreview();
}

function adopt(note, status) {
  saved = note;
  replaceText(area, note.text);
  changed(status);
}

const save = coalesced(async ({ stay, over }) => {
  const sent = area.value;
  const fields = { text: sent, base: base.value, path: path.value, ...(over && { over }), ...(stay && { stay }) };
  isSaving = true;
  const answer = await post(form.action, fields).finally(() => (isSaving = false));
  refusal.innerHTML = answer.refusal ?? "";
  if (answer.refusal) {
    elsewhere.hidden = true;
    return refusal.scrollIntoView({ block: "nearest" });
  }
  const typedOn = area.value !== sent;
  if (typedOn) {
    // What was typed meanwhile lacks the merged changes, so it must still be merged from the old version.
    if (!answer.merged) base.value = answer.base;
    saved = answer;
    changed();
  } else adopt(answer, answer.outcome);
  draftNotice.hidden = true;
  if (!stay && !typedOn) location.assign(answer.url);
  else if (isNew || answer.path !== path.value) {
    if (typedOn) new Draft(answer.path).write({ text: area.value, base: base.value });
    draft.clear();
    location.replace(answer.editor);
  }
});

const follow = coalesced(async () => {
  // A note that has gone is dealt with on saving.
  const note = await get(form.action).catch(() => null);
  if (!note || isSaving || parseInt(note.base) <= parseInt(saved.base)) return;
  if (area.value === saved.text) return adopt(note, "Updated from elsewhere");
  saved = note;
  changed();
});

function discardDraft() {
  // Typed, not assigned, so that Ctrl-Z brings it back.
  area.focus();
  area.select();
  document.execCommand(saved.text ? "insertText" : "delete", false, saved.text);
  refusal.replaceChildren();
  adopt(saved);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  save({ over: event.submitter?.name === "over" && event.submitter.value });
});
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
  event.preventDefault();
  if (form.reportValidity()) save({ stay: event.key === "s" });
});
path.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  area.focus();
});
form.addEventListener("input", () => changed());
draftNotice.querySelector("button").addEventListener("click", discardDraft);
addEventListener("beforeunload", (event) => isKept || event.preventDefault());
if (!isNew) document.addEventListener("vault:change", () => follow());
completeIn(area, currentPath);
attachIn(area, currentPath);

const kept = draft.read();
if (kept && area.value === saved.text) {
  [area.value, base.value, draftNotice.hidden] = [kept.text, kept.base, false];
  if (isNew) path.value = kept.path;
  // It becomes this tab's own, so that it is cleared even if the note already has this text.
  draft.write(kept);
}
changed();
