// Another site can put this page under the second half of a double click. So Allow waits a moment whenever it comes up.

const allow = document.querySelector("button[value=allow]");
let timer;

function wait() {
  allow.setAttribute("aria-disabled", "true");
  clearTimeout(timer);
  timer = setTimeout(() => allow.removeAttribute("aria-disabled"), 600);
}

allow.addEventListener("click", (event) => allow.hasAttribute("aria-disabled") && event.preventDefault());
addEventListener("focus", wait);
document.addEventListener("visibilitychange", wait);
wait();
