#!/usr/bin/env node
// @ts-check
// Writes npm tarballs to OUT: the launcher's, or one platform's.
//
//   node pack.mjs OUT
//   node pack.mjs OUT PLATFORM BINARY

import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// .github/workflows/release.yml and packaging/action/download list the same platforms.
const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"];
const HERE = dirname(fileURLToPath(import.meta.url));
const ROOT = join(HERE, "..", "..");

/**
 * A string field of Cargo.toml, where the version and the description stand once.
 * @param {string} key
 * @returns {string}
 */
function crateField(key) {
  const found = readFileSync(join(ROOT, "Cargo.toml"), "utf8").match(new RegExp(`^${key} = "(.*)"`, "m"));
  if (found === null) {
    throw new Error(`Cargo.toml has no ${key}`);
  }
  return found[1];
}

/**
 * @param {string} out
 * @param {Record<string, unknown>} fields
 * @param {string} program
 * @returns {void}
 */
function pack(out, fields, program) {
  mkdirSync(out, { recursive: true });
  const stage = mkdtempSync(join(out, "stage-"));
  const common = Object.fromEntries(["version", "description", "license"].map((key) => [key, crateField(key)]));
  writeFileSync(join(stage, "package.json"), `${JSON.stringify({ ...fields, ...common }, null, 2)}\n`);
  for (const name of ["README.md", "LICENSE"]) {
    copyFileSync(join(ROOT, name), join(stage, name));
  }
  const staged = join(stage, "bin", basename(program));
  mkdirSync(dirname(staged));
  copyFileSync(program, staged);
  chmodSync(staged, 0o755);
  const tarball = execSync("npm pack --silent", { cwd: stage, encoding: "utf8" }).trim();
  renameSync(join(stage, tarball), join(out, tarball));
  rmSync(stage, { recursive: true });
  console.log(join(out, tarball));
}

const [out, platform, binary] = process.argv.slice(2);
if (out && platform === undefined) {
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((each) => [`plan-doctor-${each}`, crateField("version")]));
  const fields = { name: "plan-doctor", bin: { "plan-doctor": "bin/plan-doctor.js" }, engines: { node: ">=18" }, optionalDependencies };
  pack(out, fields, join(HERE, "bin", "plan-doctor.js"));
} else if (PLATFORMS.includes(platform) && binary) {
  const [os, cpu] = platform.split("-");
  pack(out, { name: `plan-doctor-${platform}`, os: [os], cpu: [cpu], preferUnplugged: true }, binary);
} else {
  console.error(`usage: node pack.mjs OUT [PLATFORM BINARY], where PLATFORM is one of ${PLATFORMS.join(", ")}`);
  process.exit(2);
}
