// Runs the cases of a module built from this package, each in a process of its own.
// Usage: node run.mjs MODULE [CASE]

import { spawnSync } from "node:child_process";
import { readFileSync, writeSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Worker, isMainThread, workerData } from "node:worker_threads";

const SCRIPT = fileURLToPath(import.meta.url);
const PATIENCE_MS = 120_000;
const PREFIX = "case_";

// Unlike the console, this needs no event loop, which a blocked main thread does not run.
const report = (text) => writeSync(2, `${text}\n`);

function instantiate(module, shared) {
  const host = {
    report(start, length) {
      const memory = shared ?? exports.memory;
      report(Buffer.from(new Uint8Array(memory.buffer, start, length)).toString());
    },
    start_thread(body, low, high) {
      new Worker(SCRIPT, { workerData: { module, shared, body, low, high } }).unref();
    },
  };
  const { exports } = new WebAssembly.Instance(module, { host, env: { memory: shared } });
  return exports;
}

// The thread's own memory holds its thread-locals at the low end, and its stack at the high one.
function runThread({ module, shared, body, low, high }) {
  try {
    const exports = instantiate(module, shared);
    const align = exports.__tls_align.value;
    exports.__stack_pointer.value = high;
    exports.__wasm_init_tls(Math.ceil(low / align) * align);
    exports.run_thread(body);
  } catch (error) {
    report(error.stack);
    // In a worker, `process.exit` would end only the worker.
    process.kill(process.pid);
  }
}

function runCase(module, name) {
  const threaded = WebAssembly.Module.imports(module).some(({ kind }) => kind === "memory");
  const shared = threaded
    ? new WebAssembly.Memory({ initial: 256, maximum: 16384, shared: true })
    : undefined;
  const exports = instantiate(module, shared);
  exports.report_panics();
  exports[PREFIX + name]();
}

function runAll(module, path) {
  const names = WebAssembly.Module.exports(module)
    .filter(({ name }) => name.startsWith(PREFIX))
    .map(({ name }) => name.slice(PREFIX.length));
  let passed = 0;
  for (const name of names) {
    const options = { stdio: "inherit", timeout: PATIENCE_MS, killSignal: "SIGKILL" };
    const { status, error } = spawnSync(process.execPath, [SCRIPT, path, name], options);
    const failure = error?.code === "ETIMEDOUT" ? "HANGS" : "FAILED";
    report(`case ${name} ... ${status === 0 ? "ok" : failure}`);
    if (status === 0) passed += 1;
  }
  report(`${passed} of ${names.length} passed`);
  process.exitCode = passed > 0 && passed === names.length ? 0 : 1;
}

if (isMainThread) {
  const [path, name] = process.argv.slice(2);
  const module = new WebAssembly.Module(readFileSync(path));
  if (name === undefined) runAll(module, path);
  else runCase(module, name);
} else {
  runThread(workerData);
}
