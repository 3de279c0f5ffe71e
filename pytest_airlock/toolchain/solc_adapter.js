#!/usr/bin/env node
// Gives solc-js the two parts of the native command line that forge and py-solc-x use.
const fs = require("node:fs");
const path = require("node:path");

const versionFile = path.join(__dirname, "version.txt");
const compiler = () => require(path.join(__dirname, "soljson.js"));

if (!process.argv.includes("--version")) {
  const compile = compiler().cwrap("solidity_compile", "string", ["string", "number", "number"]);
  const chunks = [];
  process.stdin.on("data", (chunk) => chunks.push(chunk));
  process.stdin.on("end", () => process.stdout.write(compile(Buffer.concat(chunks).toString(), 0, 0)));
} else if (fs.existsSync(versionFile)) {
  process.stdout.write(fs.readFileSync(versionFile));
} else {
  const version = compiler().cwrap("solidity_version", "string", [])();
  console.log(`solc, the solidity compiler commandline interface\nVersion: ${version}`);
}
