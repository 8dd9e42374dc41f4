// The connection to `rift web`. It comes back by itself.

/** @import { Command, Event, WindowEvent } from "./protocol.js" */
/** @typedef {(WindowEvent & { tab?: undefined }) | (Event & { tab: number })} Message */

const TOO_BIG = 1009;
const LONGEST_WAIT = 3000;

export class Socket {
  /** @type {WebSocket | undefined} */
  #socket;
  #key;
  #wait = 100;
  #refusals = 0;
  #listener;

  /**
   * @param {object} listener
   * @param {(message: Message) => void} listener.receive
   * @param {() => void} listener.lost
   * @param {() => void} listener.refused
   */
  constructor(listener) {
    this.#listener = listener;
    // The key comes in the fragment, which no server is sent, and leaves the address bar at once.
    this.#key = location.hash.slice(1) || (sessionStorage.getItem("token") ?? "");
    history.replaceState(null, "", location.pathname);
    addEventListener("hashchange", () => location.reload());
    if (/^[\w-]+$/.test(this.#key)) this.#connect();
    else listener.refused();
  }

  /** @param {Command} command */
  send(command) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(command));
    return true;
  }

  #connect() {
    this.#socket = new WebSocket(`ws://${location.host}/socket`, ["rift", `key.${this.#key}`]);
    this.#socket.addEventListener("message", ({ data }) => {
      /** @type {Message} */
      const message = JSON.parse(data);
      if (message.event === "welcome") {
        this.#key = message.token;
        this.#wait = 100;
        this.#refusals = 0;
        sessionStorage.setItem("token", message.token);
      }
      this.#listener.receive(message);
    });
    this.#socket.addEventListener("close", ({ code }) => {
      if (code === TOO_BIG) {
        this.#listener.receive({ event: "error", text: "That message was too large to send." });
      }
      this.#listener.lost();
      this.#retry();
    });
  }

  /** A browser does not say why a socket failed. If the files are still served, it is the key. */
  async #retry() {
    const isServed = await fetch("icon.svg").then(Boolean, () => false);
    this.#refusals = isServed ? this.#refusals + 1 : 0;
    if (this.#refusals > 2) return this.#listener.refused();
    setTimeout(() => this.#connect(), this.#wait);
    this.#wait = Math.min(this.#wait * 2, LONGEST_WAIT);
  }
}
