// Gives solc-js the two parts of the native command line that forge and py-solc-x use.
const solc = require("./soljson.js");
const isBefore05 = !solc._solidity_compile;

if (process.argv.includes("--version")) {
  const version = solc.cwrap(isBefore05 ? "version" : "solidity_version", "string", [])();
  console.log(`solc, the solidity compiler commandline interface\nVersion: ${version}`);
} else {
  const name = isBefore05 ? "compileStandard" : "solidity_compile";
  const compile = solc.cwrap(name, "string", ["string", "number", "number"]);
  const chunks = [];
  process.stdin.on("data", (chunk) => chunks.push(chunk));
  process.stdin.on("end", () => process.stdout.write(compile(Buffer.concat(chunks).toString(), 0, 0)));
}
