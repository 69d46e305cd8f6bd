// Unsaved text. The tab's own copy comes first, so that two tabs on one note do not take each other's.

export class Draft {
  #key;

  constructor(name) {
    this.#key = `draft:${document.body.dataset.vault}:${name}`;
  }

  read() {
    return JSON.parse(sessionStorage.getItem(this.#key) ?? localStorage.getItem(this.#key));
  }

  /** Returns whether the browser had room for it. */
  write(fields) {
    try {
      for (const storage of [sessionStorage, localStorage]) storage.setItem(this.#key, JSON.stringify(fields));
      return true;
    } catch {
      return false;
    }
  }

  clear() {
    if (localStorage.getItem(this.#key) === sessionStorage.getItem(this.#key)) localStorage.removeItem(this.#key);
    sessionStorage.removeItem(this.#key);
  }
}
