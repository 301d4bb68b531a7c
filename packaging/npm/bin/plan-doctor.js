#!/usr/bin/env node
// @ts-check
// Starts the binary of this platform's package, and ends as it ends.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const COULD_NOT_RUN = 2;
/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`plan-doctor: ${message}`);
  // To a stop hook's caller, exit 2 means "keep working", which would hold the agent for ever.
  process.exit(process.argv.some((argument) => argument.endsWith("agent-hook")) ? 1 : COULD_NOT_RUN);
}

/** @returns {string} */
function findBinary() {
  const name = `plan-doctor-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/bin/plan-doctor${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${name} is not installed. Install again with optional dependencies, ` +
        "or build plan-doctor with cargo if this platform has no package.",
    );
  }
}

/** @returns {void} */
function main() {
  const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of FORWARDED) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("error", (error) => fail(`cannot start the binary: ${error.message}`));
  child.on("exit", (code, signal) => {
    if (signal === null) {
      process.exit(code ?? COULD_NOT_RUN);
    }
    // The exit code stands if Node ignores the signal, as it does SIGPIPE.
    process.exitCode = 128 + constants.signals[signal];
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

main();
