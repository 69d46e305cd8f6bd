// Prints the command that a host makes of an unpacked bundle and the user's choices, by its makers' own code.
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const [folder, choices] = process.argv.slice(2);
const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
const options = { manifest, extensionPath: folder, systemDirs: {}, userConfig: JSON.parse(choices), pathSeparator: sep };
console.log(JSON.stringify(await getMcpConfigForManifest(options)));
