// Ticking a task on the reading page.

import { refresh } from "./live.js";
import { post } from "./server.js";
import { toast } from "./toasts.js";

let queue = Promise.resolve();

document.addEventListener("change", ({ target }) => {
  const note = target.closest("[data-tick]");
  if (!note || !target.dataset.line) return;
  const fields = { line: target.dataset.line, done: target.checked, base: note.dataset.version };
  const last = (queue = queue
    .then(() => post(note.dataset.tick, fields))
    .catch((error) => toast(error.message))
    .then(() => void (last === queue && refresh())));
});
