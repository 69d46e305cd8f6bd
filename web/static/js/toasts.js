// Short notices in the corner.

const SHOWN_MS = 6000;
const toasts = document.getElementById("toasts");

/** Returns the notice. One that is `lasting` stays until it is removed. */
export function toast(text, { lasting = false } = {}) {
  const notice = [...toasts.children].find((other) => other.textContent === text) ?? document.createElement("div");
  notice.className = "toast";
  notice.replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));
  toasts.append(notice);
  if (!lasting) setTimeout(() => notice.remove(), SHOWN_MS);
  return notice;
}

for (const notice of toasts.querySelectorAll(".toast:not(.lasting)")) setTimeout(() => notice.remove(), SHOWN_MS);
toasts.addEventListener("click", ({ target }) => target.closest("[data-dismiss]")?.closest(".toast").remove());
document.addEventListener("vault:failure", ({ detail }) => toast(detail));
