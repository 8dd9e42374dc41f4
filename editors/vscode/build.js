// Copies in what the package shares with rift itself: the chat page, and the licence.

import fs from "node:fs";
import path from "node:path";

const root = path.join(import.meta.dirname, "..", "..");
const media = path.join(import.meta.dirname, "media");

fs.rmSync(media, { recursive: true, force: true });
fs.cpSync(path.join(root, "agent", "rift", "hosts", "page"), media, { recursive: true });
fs.copyFileSync(path.join(root, "LICENSE"), path.join(import.meta.dirname, "LICENSE"));
