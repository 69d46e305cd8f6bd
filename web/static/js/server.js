// Talking to the server. A failure is an Error whose message can be shown as it is.

async function send(address, options) {
  let response;
  try {
    response = await fetch(address, { headers: { "X-Requested-With": "fetch" }, ...options });
  } catch {
    throw new Error("The server cannot be reached. Check that vault-memory serve is running.");
  }
  const isData = response.headers.get("Content-Type")?.startsWith("application/json");
  const body = await (isData ? response.json() : response.text());
  if (isData && !response.ok) throw new Error(body.error.message);
  return { body, address: response.url };
}

export async function get(address, query) {
  return (await send(query ? `${address}?${new URLSearchParams(query)}` : address)).body;
}

export async function post(address, fields) {
  // A multipart body is only for files: it is slower to read, and rewrites line endings.
  const body = Object.values(fields).some((value) => value instanceof Blob) ? new FormData() : new URLSearchParams();
  for (const [name, value] of Object.entries({ ...fields, csrf: document.body.dataset.csrf })) body.set(name, value);
  return (await send(address, { method: "POST", body })).body;
}

/** A whole page, parsed, and the address that it came from after any redirect. */
export async function getPage(address) {
  const answer = await send(address);
  return { page: new DOMParser().parseFromString(answer.body, "text/html"), address: answer.address };
}

/** Runs `work` one call at a time. Calls made meanwhile become one more run, with the last arguments. */
export function coalesced(work) {
  let running = null;
  let waiting = null;
  return (...values) => {
    waiting = values;
    running ??= (async () => {
      try {
        while (waiting) {
          const next = waiting;
          waiting = null;
          await work(...next);
        }
      } catch (error) {
        document.dispatchEvent(new CustomEvent("vault:failure", { detail: error.message }));
      } finally {
        running = null;
      }
    })();
    return running;
  };
}
